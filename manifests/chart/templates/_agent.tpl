{{- define "gpushare.agent.selector" -}}
app.kubernetes.io/name: gpushare-agent
{{- end }}

{{- define "gpushare.agent.labels" -}}
{{ include "gpushare.agent.selector" . }}
app.kubernetes.io/part-of: gpushare
{{- end }}

{{- define "gpushare.agent.metadata" -}}
name: gpushare-agent
labels:
  {{- include "gpushare.agent.labels" . | nindent 2 }}
{{- end }}

{{/* CEL: whether two maps agree in all but some keys. Takes the two expressions and the keys. */}}
{{- define "gpushare.agreeExcept" -}}
{{- $new := index . 0 }}{{ $old := index . 1 }}{{ $keys := index . 2 -}}
{{ $new }}.all(key, key in {{ $keys }} || key in {{ $old }} && {{ $new }}[key] == {{ $old }}[key]) && {{ $old }}.all(key, key in {{ $keys }} || key in {{ $new }})
{{- end }}
