# Rendered from manifests/chart by tools/render-manifests. Edit the chart, not this file.
---
# Source: gpushare/templates/scheduler-account.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: gpushare-system
  name: gpushare-scheduler
  labels:
    app.kubernetes.io/name: gpushare-scheduler
    app.kubernetes.io/part-of: gpushare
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
  # To say why a pod waits, or is preempted.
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
  - kind: ServiceAccount
    namespace: gpushare-system
    name: gpushare-scheduler
---
# Source: gpushare/templates/scheduler-deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: gpushare-system
  name: gpushare-scheduler
  labels:
    app.kubernetes.io/name: gpushare-scheduler
    app.kubernetes.io/part-of: gpushare
spec:
  # There is no leader election: two copies at once could book the same card.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: gpushare-scheduler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gpushare-scheduler
        app.kubernetes.io/part-of: gpushare
    spec:
      serviceAccountName: gpushare-scheduler
      priorityClassName: "system-cluster-critical"
      # The binds in flight get about 20 s to finish.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: scheduler
          image: "gpushare-scheduler:dev"
          args:
            - "--listen=:9410"
            - "--scheduler-name=gpushare-scheduler"
            - "--scheduler-name=aliyun"
            - "--scheduler-name=ack-co-scheduler"
            - "--policy=binpack"
            - "--preemption=on"
            - "--log-level=info"
            - "--log-format=text"
          ports:
            - name: http
              containerPort: 9410
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # A fatal error is one line on stderr; this shows it in `kubectl describe`.
          terminationMessagePolicy: FallbackToLogsOnError
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: kubernetes.azure.com/mode
                operator: In
                values:
                - system
            weight: 100
          - preference:
              matchExpressions:
              - key: node-role.kubernetes.io/control-plane
                operator: Exists
            weight: 100
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: kubernetes.azure.com/priority
                operator: NotIn
                values:
                - spot
              - key: kubernetes.azure.com/scalesetpriority
                operator: NotIn
                values:
                - spot
              - key: karpenter.sh/capacity-type
                operator: NotIn
                values:
                - spot
              - key: eks.amazonaws.com/capacityType
                operator: NotIn
                values:
                - SPOT
              - key: cloud.google.com/gke-spot
                operator: NotIn
                values:
                - "true"
      tolerations:
        - key: CriticalAddonsOnly
          operator: Exists
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
        - effect: NoExecute
          key: node.kubernetes.io/not-ready
          operator: Exists
          tolerationSeconds: 5
        - effect: NoExecute
          key: node.kubernetes.io/unreachable
          operator: Exists
          tolerationSeconds: 5
---
# Source: gpushare/templates/scheduler-service.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: gpushare-system
  name: gpushare-scheduler
  labels:
    app.kubernetes.io/name: gpushare-scheduler
    app.kubernetes.io/part-of: gpushare
spec:
  selector:
    app.kubernetes.io/name: gpushare-scheduler
  # The metrics matter most while the scheduler is not ready.
  publishNotReadyAddresses: true
  ports:
    - name: metrics
      port: 9410
      targetPort: http
