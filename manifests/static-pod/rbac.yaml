# Rendered from manifests/chart by tools/render-manifests. Edit the chart, not this file.
---
# Source: gpushare/templates/scheduler-clusterrole.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpushare-scheduler
  labels:
    app.kubernetes.io/name: gpushare-scheduler
    app.kubernetes.io/part-of: gpushare
rules:
  # To know what every node has and what every pod holds.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  # For the namespace selectors of pod affinity, and to know where a pod's volumes can be.
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [list, watch]
  # To choose the node or the volume of a WaitForFirstConsumer claim.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [patch]
  # To place pods by tiers of nodes, as soon as the CRD is there.
  - apiGroups: [scheduling.alibabacloud.com]
    resources: [resourcepolicies]
    verbs: [list, watch]
  # To choose the least harmful victims.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # To preempt them.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  # To place a pod. The Binding carries the card, so no right to edit pods is needed.
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
  # To say why a pod waits or is preempted, and to set its deletion cost under a ResourcePolicy.
  # Unlike the pod itself, this cannot change a spec.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
# Source: gpushare/templates/scheduler-clusterrolebinding.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpushare-scheduler
  labels:
    app.kubernetes.io/name: gpushare-scheduler
    app.kubernetes.io/part-of: gpushare
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gpushare-scheduler
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: "gpushare-scheduler"}
