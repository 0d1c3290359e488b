# Three replicas of 2 GiB each, which binpack puts on one card if one has the room.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
spec:
  replicas: 3
  selector:
    matchLabels: {app: inference}
  template:
    metadata:
      labels: {app: inference}
    spec:
      schedulerName: gpushare-scheduler
      tolerations:
        - {key: sku, value: gpu, effect: NoSchedule}
      containers:
        - name: server
          image: nvidia/cuda:12.4.1-base-ubuntu22.04
          command: [sleep, infinity]
          resources:
            limits:
              aliyun.com/gpu-mem: 2
