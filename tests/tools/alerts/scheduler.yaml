# For `promtool test rules`. A check with no samples expects no alert.
rule_files: [../../../manifests/chart/monitoring/scheduler-alerts.yaml]
tests:
  - name: a restart is no alarm, but an absence is
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1 stale _ 0 1x5 stale}
    promql_expr_test:
      - {expr: &firing 'sum without (alertstate, severity) (ALERTS{alertstate="firing"})', eval_time: 4m}
      - {expr: *firing, eval_time: 9m}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareSchedulerDown"}'}

  - name: a view that stays stale
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1 0x2 1 0x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareViewStale"}'}

  - name: a pod waits for half an hour
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1x60}
      - {series: 'gpushare_longest_wait_seconds', values: 0+60x40 0}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m}
      - expr: *firing
        eval_time: 37m
        exp_samples:
          - {value: 1, labels: '{alertname="GpusharePodWaitsLong"}'}
      - {expr: *firing, eval_time: 41m}

  - name: a full card is fine, and an overfilled one is not
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1x60}
      - {series: 'gpushare_card_capacity_units{node="a", card="0"}', values: 16x9}
      - {series: 'gpushare_card_capacity_units{node="a", card="1"}', values: 16x9}
      - {series: 'gpushare_card_allocated_units{node="a", card="0"}', values: 16x9}
      - {series: 'gpushare_card_allocated_units{node="a", card="1"}', values: 16.5x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareCardOverfilled", node="a", card="1"}'}

  - name: a foreign bind is an alarm for half an hour, and not again after a gap in the scrapes
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1x200}
      - {series: 'gpushare_foreign_binds_total', values: 0x39 1x59 _x9 1x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 39m}
      - expr: *firing
        eval_time: 42m
        exp_samples: &second_scheduler
          - {value: 1, labels: '{alertname="GpushareSecondScheduler"}'}
      - {expr: *firing, eval_time: 72m}
      - {expr: *firing, eval_time: 138m}

  - name: a late write is counted before the first scrape of the new pod
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1x90}
      - {series: 'gpushare_foreign_binds_total{pod="killed"}', values: 0x39 stale}
      - {series: 'gpushare_foreign_binds_total{pod="new"}', values: _x41 1x49}
    promql_expr_test:
      - {expr: *firing, eval_time: 44m, exp_samples: *second_scheduler}
      - {expr: *firing, eval_time: 75m}

  - name: the cap on stand-ins cuts the demand for long
    interval: 1m
    input_series:
      - {series: 'gpushare_view_current', values: 1x60}
      - {series: 'gpushare_stand_ins_capped', values: 0x9 1x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 35m}
      - expr: *firing
        eval_time: 41m
        exp_samples:
          - {value: 1, labels: '{alertname="GpushareStandInsCapped"}'}
