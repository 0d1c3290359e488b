apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gpushare-scheduler
subjects:
  {{- with .Values.scheduler.externalUser }}
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: {{ quote . }}
  {{- else }}
  - kind: ServiceAccount
    namespace: {{ .Release.Namespace }}
    name: gpushare-scheduler
  {{- end }}
