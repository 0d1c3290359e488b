{{/* Puts a ValidatingAdmissionPolicy into effect. Takes its name and Deny or Warn. */}}
{{- define "gpushare.policyBinding" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "gpushare.metadata" (first .) | nindent 2 }}
spec:
  policyName: {{ first . }}
  validationActions: [{{ last . }}]
{{- end }}

{{/* CEL: a YAML map. The API server wants the values of a literal to be of one type. */}}
{{- define "gpushare.cel.map" -}}
{{- $entries := list }}
{{- range $key, $value := fromYaml . }}
{{- $entries = append $entries (printf "%q: dyn(%s)" $key (toJson $value)) }}
{{- end }}
{{- printf "{%s}" (join ", " $entries) }}
{{- end }}

{{/* CEL: whether two maps agree in all but some keys. Takes the two expressions and the keys. */}}
{{- define "gpushare.cel.agreeExcept" -}}
{{- $new := index . 0 }}{{ $old := index . 1 }}{{ $keys := index . 2 -}}
{{ $new }}.all(key, key in {{ $keys }} || key in {{ $old }} && {{ $new }}[key] == {{ $old }}[key]) && {{ $old }}.all(key, key in {{ $keys }} || key in {{ $new }})
{{- end }}
