apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
rules:
  # To know what every node has and what every pod holds.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  # To place a pod. The Binding carries the card, so no right to edit pods is needed.
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
  # To say why a pod waits.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
