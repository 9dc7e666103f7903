# For promtool: each alert is silent while all is well, and fires once it isn't.
rule_files: [../../packaging/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy server raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="saveslot"}', values: 1+0x60}
      - {series: saveslot_storage_full, values: 0+0x60}
      - {series: saveslot_disk_free_bytes, values: 31+0x60}
      - {series: saveslot_disk_reserve_bytes, values: 10+0x60}
      - {series: saveslot_stored_bytes, values: 79+0x60}
      - {series: saveslot_max_stored_bytes, values: 100+0x60}
      - {series: 'saveslot_requests_total{status="200"}', values: 0+1000x60}
      - {series: 'saveslot_requests_total{status="503"}', values: 0+9x60}
      - {series: 'saveslot_requests_total{status="500"}', values: 1+0x60}
      - {series: saveslot_backup_age_seconds, values: 86400+60x60}
      - {series: 'saveslot_log_shipping{state="working"}', values: 1+0x60}
      - {series: 'saveslot_log_shipping{state="failing"}', values: 0+0x60}
      - {series: 'saveslot_log_shipping{state="off"}', values: 0+0x60}
      - {series: 'saveslot_cold_storage{state="failing"}', values: 0+0x60}
      - {series: 'saveslot_cold_storage{state="paused"}', values: 1+0x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 1h, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="saveslot"}', values: 0+0x60}
      - {series: saveslot_storage_full, values: 1+0x60}
      - {series: saveslot_disk_free_bytes, values: 29+0x60}
      - {series: saveslot_disk_reserve_bytes, values: 10+0x60}
      - {series: saveslot_stored_bytes, values: 81+0x60}
      - {series: saveslot_max_stored_bytes, values: 100+0x60}
      - {series: 'saveslot_requests_total{status="200"}', values: 0+1000x60}
      - {series: 'saveslot_requests_total{status="503"}', values: 0+11x60}
      - {series: 'saveslot_requests_total{status="500"}', values: 1+0x55 2+0x5}
      - {series: saveslot_backup_age_seconds, values: 93600+60x60}
      - {series: 'saveslot_log_shipping{state="failing"}', values: 1+0x60}
      - {series: 'saveslot_cold_storage{state="failing"}', values: 1+0x60}
      - {series: 'saveslot_cold_storage{state="not_live"}', values: 1+0x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="SaveslotDown"}', value: 1}
          - {labels: '{alertname="SaveslotRefusesWrites"}', value: 1}
          - {labels: '{alertname="SaveslotDiskIsFilling"}', value: 1}
          - {labels: '{alertname="SaveslotNearItsStorageLimit"}', value: 1}
          - {labels: '{alertname="SaveslotFaults"}', value: 1}
          - {labels: '{alertname="SaveslotOverloaded"}', value: 1}
          - {labels: '{alertname="SaveslotHasNoRecentBackup"}', value: 1}
          - {labels: '{alertname="SaveslotLogIsNotShipped"}', value: 1}
          - {labels: '{alertname="SaveslotColdStorageFails"}', value: 1}
          - {labels: '{alertname="SaveslotIsNotTheLiveDatabase"}', value: 1}

  - name: the very first fault, no backup ever, and nothing shipped
    interval: 1m
    input_series:
      - {series: 'saveslot_requests_total{status="500"}', values: _x1497 1+0x5}
      - {series: saveslot_backup_age_seconds, values: Inf+0x1500}
      - {series: 'saveslot_log_shipping{state="off"}', values: 1+0x1500}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25h
        exp_samples:
          - {labels: '{alertname="SaveslotFaults"}', value: 1}
          - {labels: '{alertname="SaveslotHasNoRecentBackup"}', value: 1}
          - {labels: '{alertname="SaveslotKeepsEverythingOnOneMachine"}', value: 1}
