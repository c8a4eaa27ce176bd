groups:
  - name: trainjob-apiserver
    rules:
      - alert: TrainJobAPIDown
        expr: absent(up{job="trainjob-apiserver"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is up. Running jobs continue, but no namespace in the cluster finishes deleting.
      - alert: TrainJobAPIErrors
        expr: >-
          sum(rate(apiserver_request_total{job="trainjob-apiserver",code=~"5.."}[5m]))
          / sum(rate(apiserver_request_total{job="trainjob-apiserver"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of requests fail in the server.
      - alert: TrainJobStoreFull
        expr: max(trainjob_store_full) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The store refuses writes. Delete finished jobs, or raise its quota or volume.
      - alert: TrainJobStoreFilling
        expr: trainjob_store_used_bytes / (trainjob_store_quota_bytes > 0) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The store has used 80% of its quota.
      - alert: TrainJobSnapshotsFailing
        expr: sum(increase(trainjob_store_snapshot_failures_total[3h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A scheduled snapshot failed. The server's log says why.
      - alert: TrainJobReconcileErrors
        expr: sum by (reason) (rate(trainjob_reconcile_errors_total[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The controller keeps failing ({{ $labels.reason }}).
      - alert: TrainJobJobSetsSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(trainjob_time_to_jobset_seconds_bucket[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One job in ten waits more than 30 seconds for its JobSet.
