# These need the labels job and node, which the chart's monitors give to the agent's series.
groups:
  - name: gpushare-agent
    rules:
      - alert: GpushareAgentMissing
        expr: >-
          group by (node) (gpushare_card_capacity_units or up{job="gpushare-agent"})
          unless on (node) up{job="gpushare-agent"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No agent answers on {{ $labels.node }}, so no pod with a share can start there.
          remedy: Run `kubectl gpushare doctor`. The agent must select the node and tolerate its taints.

      - alert: GpushareAgentNotServing
        # A node with no working driver has an alert of its own.
        expr: >-
          max by (node, resource) (gpushare_agent_resource_served) == 0
          unless on (node) gpushare_agent_driver_working == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The agent on {{ $labels.node }} does not serve {{ $labels.resource }}.
          remedy: Remove the other device plugin from the node. If there is none, the agent's log names the cause.

      - alert: GpushareCardUnhealthy
        expr: max by (node, card, uuid) (gpushare_agent_card_healthy) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Card {{ $labels.card }} of {{ $labels.node }} is unhealthy, and gets no new pods.
          remedy: The node's event CardUnhealthy has the cause. Drain and reboot the node; if it comes back, replace the node.

      - alert: GpushareDriverFails
        expr: max by (node) (gpushare_agent_driver_working) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: NVIDIA's driver on {{ $labels.node }} is missing, fails, or does not match its library.
          remedy: Run `kubectl gpushare doctor` for the cause. After an upgrade of the driver, reboot the node.

      - alert: GpushareDriverVersionsDiffer
        expr: count(group by (version) (gpushare_agent_driver_working == 1)) > 1
        for: 6h
        labels: {severity: info}
        annotations:
          summary: The nodes have {{ $value }} versions of NVIDIA's driver, so an image may run on one and fail on another.
          remedy: Upgrade the older nodes' image; `kubectl gpushare doctor` lists them.

      - alert: GpusharePodOverShare
        expr: max by (namespace, pod, node, card) (gpushare_pod_memory_over_share_bytes) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.namespace }}/{{ $labels.pod }} uses {{ $value | humanize1024 }}B more than its share
            of card {{ $labels.card }} of {{ $labels.node }}.
          remedy: Raise its request to the peak that `kubectl gpushare top` shows, or cap its framework.

      - alert: GpushareStrayUse
        # Less than this is a monitor or a display server, and no program with a CUDA context.
        expr: max by (node, card) (gpushare_agent_card_memory_stray_bytes) > 256 * 2^20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanize1024 }}B of card {{ $labels.card }} of {{ $labels.node }} is used by
            no pod that holds the card.
          remedy: Find the user with `kubectl gpushare top -A` or nvidia-smi on the node, and give it a share or stop it.
