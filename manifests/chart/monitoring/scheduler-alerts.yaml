groups:
  - name: gpushare-scheduler
    rules:
      - alert: GpushareSchedulerDown
        expr: absent(gpushare_view_current)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The scheduler does not answer, so no new pod gets a card.
          remedy: Run `kubectl gpushare doctor`, and read the events and the log of the scheduler's pod.

      - alert: GpushareViewStale
        expr: max(gpushare_view_current) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The scheduler has lost sight of the cluster, and binds nothing.
          remedy: Its log names the cause. Give back the missing permission, or its way to the API server.

      - alert: GpusharePodWaitsLong
        expr: max(gpushare_longest_wait_seconds) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A pod has waited for {{ $value | humanizeDuration }}.
          remedy: Find it with `kubectl gpushare pods -A`; `kubectl gpushare why POD` says what to change.

      - alert: GpushareCardOverfilled
        expr: max by (node, card) (gpushare_card_allocated_units - gpushare_card_capacity_units) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Pods have booked more of card {{ $labels.card }} of {{ $labels.node }} than it has.
          remedy: Delete one of the card's pods, and stop whatever else binds shares, such as a second copy of the scheduler.

      # A killed copy's write lands before the new one's first scrape, so that counter is never seen to rise.
      - alert: GpushareSecondScheduler
        expr: >-
          max(increase(gpushare_foreign_binds_total[30m]) > 0
              or gpushare_foreign_binds_total > 0 unless last_over_time(gpushare_foreign_binds_total[1d] offset 30m))
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Somebody else has bound pods that waited for the scheduler, and so may overfill cards.
          remedy: "`kubectl get events -A --field-selector reason=ForeignBind` names them. Stop the second copy; a few just after a crash are the killed copy's last writes."

      - alert: GpushareStandInsCapped
        expr: max(gpushare_stand_ins_capped) == 1
        for: 30m
        labels: {severity: info}
        annotations:
          summary: The waiting pods need more cards than the autoscaler is shown.
          remedy: Raise `standIns.most`, if the pool has not reached its own limit.
