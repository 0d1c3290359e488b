# For `promtool test rules`. A check with no samples expects no alert.
rule_files: [../../../manifests/chart/monitoring/agent-alerts.yaml]
tests:
  - name: an agent that has gone, and one that never came up
    interval: 1m
    input_series:
      - {series: 'gpushare_card_capacity_units{node="served", card="0"}', values: 16x20}
      - {series: 'gpushare_card_capacity_units{node="deserted", card="0"}', values: 16x20}
      - {series: 'up{job="gpushare-agent", node="served"}', values: 1 0 1x20}
      - {series: 'up{job="gpushare-agent", node="deserted"}', values: 1 stale}
      - {series: 'up{job="node-exporter", node="deserted"}', values: 1x20}
      - {series: 'up{job="gpushare-agent", node="new"}', values: 0x20}
    promql_expr_test:
      - {expr: &firing 'sum without (alertstate, severity) (ALERTS{alertstate="firing"})', eval_time: 9m}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareAgentMissing", node="deserted"}'}
          - {value: 1, labels: '{alertname="GpushareAgentMissing", node="new"}'}

  - name: another plugin keeps a resource, and a broken driver is told once
    interval: 1m
    input_series:
      - {series: 'gpushare_agent_resource_served{node="a", resource="aliyun.com/gpu-mem"}', values: 1x40}
      - {series: 'gpushare_agent_resource_served{node="a", resource="nvidia.com/gpu"}', values: 0x40}
      - {series: 'gpushare_agent_resource_served{node="b", resource="aliyun.com/gpu-mem"}', values: 0x40}
      - {series: 'gpushare_agent_driver_working{node="a", version="550"}', values: 1x40}
      - {series: 'gpushare_agent_driver_working{node="b"}', values: 0x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m}
      - expr: *firing
        eval_time: 31m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareAgentNotServing", node="a", resource="nvidia.com/gpu"}'}
          - {value: 1, labels: '{alertname="GpushareDriverFails", node="b"}'}

  - name: a card that recovers, and one that does not
    interval: 1m
    input_series:
      - {series: 'gpushare_agent_card_healthy{node="a", card="0", uuid="GPU-0"}', values: 0 0 1x9}
      - {series: 'gpushare_agent_card_healthy{node="a", card="1", uuid="GPU-1"}', values: 0x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareCardUnhealthy", node="a", card="1", uuid="GPU-1"}'}

  - name: an upgrade of the driver that stops half way
    interval: 1m
    input_series:
      - {series: 'gpushare_agent_driver_working{node="a", version="550"}', values: 1x430}
      - {series: 'gpushare_agent_driver_working{node="b", version="550"}', values: 1x59 stale}
      - {series: 'gpushare_agent_driver_working{node="b", version="570"}', values: _x60 1x370}
    promql_expr_test:
      - {expr: *firing, eval_time: 6h30m}
      - expr: *firing
        eval_time: 7h5m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareDriverVersionsDiffer"}'}

  - name: a pod over its share, beside one within it
    interval: 1m
    input_series:
      - {series: 'gpushare_pod_memory_over_share_bytes{node="a", card="0", namespace="chat", pod="modest"}', values: 0x9}
      - {series: 'gpushare_pod_memory_over_share_bytes{node="a", card="0", namespace="chat", pod="greedy"}', values: 1e9x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="GpusharePodOverShare", node="a", card="0", namespace="chat", pod="greedy"}'}

  - name: a program with no share, beside a small monitor
    interval: 1m
    input_series:
      - {series: 'gpushare_agent_card_memory_stray_bytes{node="a", card="0"}', values: 3e7x20}
      - {series: 'gpushare_agent_card_memory_stray_bytes{node="a", card="1"}', values: 4e9x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareStrayUse", node="a", card="1"}'}
