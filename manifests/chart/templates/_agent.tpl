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

{{- define "gpushare.agent.user" -}}
system:serviceaccount:{{ .Release.Namespace }}:gpushare-agent
{{- end }}
