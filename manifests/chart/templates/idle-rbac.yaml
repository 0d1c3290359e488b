{{- $roles := include "gpushare.idle.roles" . | fromJsonArray }}
{{- if $roles }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
rules:
  # To know what a hold or a stand-in looks like.
  - apiGroups: [""]
    resources: [podtemplates]
    resourceNames:
      {{- range $roles }}
      - gpushare-{{ . }}
      {{- end }}
    verbs: [list, watch]
  # To keep them. The admission policy allows no other pods.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gpushare-scheduler
subjects:
  - {{ include "gpushare.scheduler.subject" . }}
{{- end }}
