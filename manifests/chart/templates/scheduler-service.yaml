{{- if not .Values.scheduler.externalUser }}
apiVersion: v1
kind: Service
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "gpushare.scheduler.selector" . | nindent 4 }}
  # The metrics matter most while the scheduler is not ready.
  publishNotReadyAddresses: true
  ports:
    - name: metrics
      port: 9410
      targetPort: http
{{- end }}
