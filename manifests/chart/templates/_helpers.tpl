{{/* Names do not carry the release's name, because a cluster must run only one copy. */}}

{{- define "gpushare.scheduler.selector" -}}
app.kubernetes.io/name: gpushare-scheduler
{{- end }}

{{- define "gpushare.scheduler.labels" -}}
{{ include "gpushare.scheduler.selector" . }}
app.kubernetes.io/part-of: gpushare
{{- end }}

{{- define "gpushare.scheduler.metadata" -}}
name: gpushare-scheduler
labels:
  {{- include "gpushare.scheduler.labels" . | nindent 2 }}
{{- end }}
