# Six tasks of 4 GiB, two at a time. A pod's share is free again as soon as it finishes.
apiVersion: batch/v1
kind: Job
metadata:
  name: batch
spec:
  completions: 6
  parallelism: 2
  template:
    spec:
      schedulerName: gpushare-scheduler
      restartPolicy: Never
      tolerations:
        - {key: sku, value: gpu, effect: NoSchedule}
      containers:
        - name: task
          image: nvidia/cuda:12.4.1-base-ubuntu22.04
          command: [nvidia-smi]
          resources:
            limits:
              aliyun.com/gpu-mem: 4
