# Rendered from manifests/chart by tools/render-manifests. Edit the chart, not this file.
---
# Source: gpushare/templates/agent-daemonset.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  namespace: gpushare-system
  name: gpushare-agent
  labels:
    app.kubernetes.io/name: gpushare-agent
    app.kubernetes.io/part-of: gpushare
spec:
  updateStrategy:
    # A second copy on a node would stand by, and never turn ready.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}
  selector:
    matchLabels:
      app.kubernetes.io/name: gpushare-agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gpushare-agent
        app.kubernetes.io/part-of: gpushare
    spec:
      serviceAccountName: gpushare-agent
      priorityClassName: system-node-critical
      hostPID: true
      securityContext:
        # The kubelet's sockets are root's. It needs no capability.
        runAsUser: 0
        runAsGroup: 0
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: agent
          image: "gpushare-agent:dev"
          imagePullPolicy: IfNotPresent
          args:
            - "--listen=:9411"
            - "--reserve=0"
            - "--device-mode=environment"
            - "--cdi-kind=nvidia.com/gpu"
            - "--device-folder=/dev"
            - "--policy=binpack"
            - "--log-level=info"
            - "--log-format=text"
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            # NVIDIA's runtime then brings in NVML and every card's device nodes.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
          ports:
            - name: http
              containerPort: 9411
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
      volumes:
        - name: device-plugins
          hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}
        - name: pod-resources
          hostPath: {path: "/var/lib/kubelet/pod-resources", type: Directory}
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: gpushare, operator: In, values: ["true"]}
              - matchExpressions:
                  - {key: ack.node.gpu.schedule, operator: In, values: [share, cgpu]}
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
        - effect: NoSchedule
          key: sku
          value: gpu
        - effect: NoSchedule
          key: kubernetes.azure.com/scalesetpriority
          value: spot
        - key: CriticalAddonsOnly
          operator: Exists
---
# Source: gpushare/templates/agent-policy.yaml
# RBAC cannot say "its own node", but the token of a pod names the pod's node.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpushare-agent
  labels:
    app.kubernetes.io/name: gpushare-agent
    app.kubernetes.io/part-of: gpushare
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [nodes/status, pods/status]
  matchConditions:
    - name: by-the-agent
      expression: request.userInfo.username == 'system:serviceaccount:gpushare-system:gpushare-agent'
  variables:
    - {name: after, expression: dyn(object)}
    - {name: before, expression: dyn(oldObject)}
    - {name: isNode, expression: "request.resource.resource == 'nodes'"}
    - name: node
      expression: "variables.isNode ? request.name : variables.before.spec.?nodeName.orValue('')"
    - name: annotations
      expression: variables.after.metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: variables.before.metadata.?annotations.orValue({})
    - name: ownAnnotations
      expression: >-
        variables.isNode ? ['gpushare.dev/inventory', 'gpushare.dev/agent', 'gpushare.dev/usage'] : [
        'gpushare.dev/allocation', 'gpushare.dev/evict', 'scheduler.framework.gpushare.allocation',
        'ALIYUN_COM_GPU_MEM_IDX', 'ALIYUN_COM_GPU_MEM_POD', 'ALIYUN_COM_GPU_MEM_DEV',
        'ALIYUN_COM_GPU_MEM_ASSIGNED', 'ALIYUN_COM_GPU_MEM_ASSUME_TIME']
    - name: ownStatus
      expression: "variables.isNode ? ['capacity', 'allocatable'] : []"
    - name: ownResources
      expression: "['aliyun.com/gpu-count', 'gpushare.dev/memory']"
  validations:
    - message: gpushare-agent may change only its own node and that node's pods
      reason: Forbidden
      expression: >-
        variables.node in request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])
    - message: gpushare-agent may change no metadata but its own annotations
      reason: Forbidden
      expression: >-
        variables.after.metadata.all(key, key in ['annotations', 'managedFields'] || key in variables.before.metadata && variables.after.metadata[key] == variables.before.metadata[key]) && variables.before.metadata.all(key, key in ['annotations', 'managedFields'] || key in variables.after.metadata) &&
        variables.annotations.all(key, key in variables.ownAnnotations || key in variables.oldAnnotations && variables.annotations[key] == variables.oldAnnotations[key]) && variables.oldAnnotations.all(key, key in variables.ownAnnotations || key in variables.annotations)
    - message: gpushare-agent may change no status but its node's count of cards and their memory
      reason: Forbidden
      expression: >-
        variables.after.status.all(key, key in variables.ownStatus || key in variables.before.status && variables.after.status[key] == variables.before.status[key]) && variables.before.status.all(key, key in variables.ownStatus || key in variables.after.status) &&
        variables.ownStatus.all(list,
        variables.after.status[list].all(key, key in variables.ownResources || key in variables.before.status[list] && variables.after.status[list][key] == variables.before.status[list][key]) && variables.before.status[list].all(key, key in variables.ownResources || key in variables.after.status[list]))
---
# Source: gpushare/templates/agent-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpushare-agent
  labels:
    app.kubernetes.io/part-of: gpushare
spec:
  policyName: gpushare-agent
  validationActions: [Deny]
---
# Source: gpushare/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpushare-agent
  labels:
    app.kubernetes.io/name: gpushare-agent
    app.kubernetes.io/part-of: gpushare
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
# Source: gpushare/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpushare-agent
  labels:
    app.kubernetes.io/name: gpushare-agent
    app.kubernetes.io/part-of: gpushare
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gpushare-agent
subjects:
  - kind: ServiceAccount
    namespace: gpushare-system
    name: gpushare-agent
---
# Source: gpushare/templates/agent-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: gpushare-system
  name: gpushare-agent
  labels:
    app.kubernetes.io/name: gpushare-agent
    app.kubernetes.io/part-of: gpushare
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
  # To say why a pod waits or is preempted, and to write a ResourcePolicy's labels and deletion cost.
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
  - {kind: ServiceAccount, namespace: "gpushare-system", name: gpushare-scheduler}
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
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: scheduler
          image: "gpushare-scheduler:dev"
          imagePullPolicy: IfNotPresent
          args:
            - "--listen=:9410"
            - "--scheduler-name=gpushare-scheduler"
            - "--scheduler-name=aliyun"
            - "--scheduler-name=ack-co-scheduler"
            - "--policy=binpack"
            - "--preemption=on"
            - "--page=loopback"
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
            capabilities: {drop: [ALL]}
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
