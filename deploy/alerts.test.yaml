# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a restart is no outage
    interval: 1m
    input_series:
      - {series: 'up{job="volks"}', values: '1 0 0 1 0x10'}
    alert_rule_test:
      - {eval_time: 2m, alertname: VolksDown, exp_alerts: []}
      - eval_time: 10m
        alertname: VolksDown
        exp_alerts:
          - exp_labels: {severity: critical, job: volks}
            exp_annotations:
              summary: The team does not answer. Its runs wait in Redis until `volks up` is back.

  - name: a team that is not scraped at all is down
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: '1x10'}
    alert_rule_test:
      - {eval_time: 2m, alertname: VolksDown, exp_alerts: []}
      - eval_time: 6m
        alertname: VolksDown
        exp_alerts:
          - exp_labels: {severity: critical, job: volks}
            exp_annotations:
              summary: The team does not answer. Its runs wait in Redis until `volks up` is back.

  - name: a Volk with no worker matters only when work waits
    interval: 1m
    input_series:
      - {series: 'volks_queue_depth{volk="U:Cd"}', values: '3x10'}
      - {series: 'volks_workers{volk="U:Cd"}', values: '0x10'}
      - {series: 'volks_queue_depth{volk="U:Qa"}', values: '0x10'}
      - {series: 'volks_workers{volk="U:Qa"}', values: '0x10'}
    alert_rule_test:
      - {eval_time: 4m, alertname: VolksNoWorker, exp_alerts: []}
      - eval_time: 6m
        alertname: VolksNoWorker
        exp_alerts:
          - exp_labels: {severity: critical, volk: "U:Cd"}
            exp_annotations:
              summary: "Work waits for U:Cd, which has no worker. See `volks doctor`."

  - name: a backlog is a queue that has workers
    interval: 1m
    input_series:
      - {series: 'volks_queue_oldest_age_seconds{volk="U:Cd"}', values: '0+60x30'}
      - {series: 'volks_workers{volk="U:Cd"}', values: '2x30'}
      - {series: 'volks_queue_oldest_age_seconds{volk="U:Qa"}', values: '0+60x30'}
      - {series: 'volks_workers{volk="U:Qa"}', values: '0x30'}
    alert_rule_test:
      - {eval_time: 15m, alertname: VolksBacklog, exp_alerts: []}
      - eval_time: 25m
        alertname: VolksBacklog
        exp_alerts:
          - exp_labels: {severity: warning, volk: "U:Cd"}
            exp_annotations:
              summary: "Work waits over ten minutes for U:Cd. Add replicas with `volks scale`."

  - name: one dead letter is enough, and is then forgotten
    interval: 1m
    input_series:
      - {series: 'volks_dead_letters_total', values: '0 0 1x30'}
    alert_rule_test:
      - {eval_time: 25m, alertname: VolksDeadLetters, exp_alerts: []}
      - eval_time: 3m
        alertname: VolksDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A message was given up. See `volks log --dead`.

  - name: a retry a minute is normal
    interval: 1m
    input_series:
      - {series: 'volks_retries_total', values: '0+1x40 45+5x30'}
    alert_rule_test:
      - {eval_time: 40m, alertname: VolksManyRetries, exp_alerts: []}
      - eval_time: 65m
        alertname: VolksManyRetries
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Work keeps being tried again. The logs say why.

  - name: failures count when they are both many and most
    interval: 1m
    input_series:
      - {series: 'volks_runs_total{status="failed",job="bad"}', values: '0+1x60'}
      - {series: 'volks_runs_total{status="succeeded",job="bad"}', values: '0x60'}
      - {series: 'volks_runs_total{status="failed",job="busy"}', values: '0+1x60'}
      - {series: 'volks_runs_total{status="succeeded",job="busy"}', values: '0+3x60'}
      - {series: 'volks_runs_total{status="failed",job="idle"}', values: '0 1x60'}
    alert_rule_test:
      - {eval_time: 3m, alertname: VolksRunsFailing, exp_alerts: []}
      - eval_time: 30m
        alertname: VolksRunsFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: bad}
            exp_annotations:
              summary: Most of the last hour's runs failed. See `volks status`.
