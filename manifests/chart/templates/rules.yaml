{{- if .Values.monitoring.rules }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.metadata" "gpushare" | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    {{- range list "scheduler" (ternary "agent" "" .Values.agent.enabled) | compact }}
    {{- ($.Files.Get (printf "monitoring/%s-alerts.yaml" .) | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
{{- end }}
