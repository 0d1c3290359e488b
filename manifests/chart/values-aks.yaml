# For Azure Kubernetes Service, with GPU pools that have NVIDIA's driver and no device plugin.

agent:
  # AKS gives every NVIDIA pool this label, so a pool that is added later needs no upgrade of the chart.
  nodeLabels:
    kubernetes.azure.com/accelerator: nvidia
  # Whoever creates a pool chooses its taints.
  tolerations:
    - operator: Exists

# The cluster autoscaler counts a GPU node that offers no nvidia.com/gpu as broken.
wholeCards:
  enabled: true

# And it adds a GPU node only for a pod that asks for nvidia.com/gpu.
standIns:
  enabled: true
