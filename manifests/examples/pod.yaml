# One pod with 3 GiB of one card.
apiVersion: v1
kind: Pod
metadata:
  name: notebook
spec:
  schedulerName: gpushare-scheduler
  tolerations:
    - {key: sku, value: gpu, effect: NoSchedule}  # the usual taint of an AKS GPU pool
  containers:
    - name: main
      image: nvidia/cuda:12.4.1-base-ubuntu22.04
      command: [sh, -c, nvidia-smi -L && exec sleep infinity]
      resources:
        limits:
          aliyun.com/gpu-mem: 3  # a plain count of GiB: 3, not 3Gi
