{{- if not .Values.scheduler.externalUser }}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
{{- end }}
