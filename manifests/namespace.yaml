apiVersion: v1
kind: Namespace
metadata:
  name: gpushare-system
  labels:
    # No stricter level admits the host paths by which the agent reaches the kubelet.
    pod-security.kubernetes.io/enforce: privileged
