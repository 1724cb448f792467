# Prometheus rules for `volks up`, scraped as the job "volks". alerts.test.yaml has an example of each.
groups:
  - name: volks
    rules:
      - alert: VolksDown
        expr: up{job="volks"} == 0 or absent(up{job="volks"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The team does not answer. Its runs wait in Redis until `volks up` is back.

      - alert: VolksNoWorker
        expr: volks_queue_depth > 0 and volks_workers == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Work waits for {{ $labels.volk }}, which has no worker. See `volks doctor`."

      - alert: VolksBacklog
        expr: volks_queue_oldest_age_seconds > 600 and volks_workers > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Work waits over ten minutes for {{ $labels.volk }}. Add replicas with `volks scale`."

      - alert: VolksDeadLetters
        expr: increase(volks_dead_letters_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A message was given up. See `volks log --dead`.

      - alert: VolksManyRetries
        expr: increase(volks_retries_total[15m]) > 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Work keeps being tried again. The logs say why.

      - alert: VolksRunsFailing
        expr: |
          sum without (status) (increase(volks_runs_total{status="failed"}[1h])) >= 5
          > sum without (status) (increase(volks_runs_total[1h])) / 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most of the last hour's runs failed. See `volks status`.
