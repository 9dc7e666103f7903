# Prometheus's rules for saveslot, scraped as the job "saveslot". docs/operations.md is the runbook.
groups:
  - name: saveslot
    rules:
      # /metrics needs the database, so this covers its outage too.
      - alert: SaveslotDown
        expr: up{job="saveslot"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: The server or its database does not answer.}

      - alert: SaveslotRefusesWrites
        expr: saveslot_storage_full == 1
        labels: {severity: critical}
        annotations: {summary: Saves are refused for want of room.}

      - alert: SaveslotDiskIsFilling
        expr: saveslot_disk_free_bytes < 3 * saveslot_disk_reserve_bytes
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The database's disk is nearly full.}

      - alert: SaveslotNearItsStorageLimit
        expr: saveslot_stored_bytes > 0.8 * saveslot_max_stored_bytes
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Over 80% of --max-storage is used.}

      # A series appears with its first request, which increase() alone would miss.
      - alert: SaveslotFaults
        expr: >-
          sum by (job, instance) (
            increase(saveslot_requests_total{status="500"}[10m]) > 0
            or saveslot_requests_total{status="500"} unless saveslot_requests_total{status="500"} offset 10m)
        labels: {severity: warning}
        annotations: {summary: A request met a fault or damaged data.}

      - alert: SaveslotOverloaded
        expr: >-
          sum by (job, instance) (rate(saveslot_requests_total{status="503"}[5m]))
          > 0.01 * sum by (job, instance) (rate(saveslot_requests_total[5m]))
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Over 1% of requests get 503.}

      - alert: SaveslotHasNoRecentBackup
        expr: min by (job) (saveslot_backup_age_seconds) > 26 * 3600
        for: 15m
        labels: {severity: warning}
        annotations: {summary: No backup was made in the last 26 hours.}

      - alert: SaveslotLogIsNotShipped
        expr: max by (job) (saveslot_log_shipping{state="failing"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: New saves are not reaching the continuous backup.}

      - alert: SaveslotColdStorageFails
        expr: saveslot_cold_storage{state="failing"} == 1
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Cold content can't be reached.}

      - alert: SaveslotIsNotTheLiveDatabase
        expr: max by (job) (saveslot_cold_storage{state="not_live"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Cold storage belongs to another copy of this database.}

      - alert: SaveslotKeepsEverythingOnOneMachine
        expr: max by (job) (saveslot_log_shipping{state="off"}) == 1
        for: 1d
        labels: {severity: info}
        annotations: {summary: Nothing leaves the database's machine by itself.}
