{{- if .Values.agent.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.agent.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "gpushare.agent.metadata" . | nindent 2 }}
rules:
  # To see cordons, and whether the inventory is still there.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # To know which pod the kubelet asks for, and what the others hold.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  # To publish the cards and their use, to record the card of a pod that came with none, and to mark a
  # pod for eviction. Unlike the objects themselves, these cannot change a spec. The admission policy
  # narrows them further.
  - apiGroups: [""]
    resources: [nodes/status, pods/status]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "gpushare.agent.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gpushare-agent
subjects:
  - kind: ServiceAccount
    namespace: {{ .Release.Namespace }}
    name: gpushare-agent
{{- end }}
