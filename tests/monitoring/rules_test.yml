# For `promtool test rules`. Each rule is seen firing on host a, and quiet beforehand or on host b.
rule_files: [../../systemd/prometheus-rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="gimpsd", instance="a"}', values: 1 0x20}
      - {series: 'up{job="gimpsd", instance="b"}', values: 1 0x5 1x15}
      - {series: 'gimpsd_alerts{instance="a", kind="prime", severity="news"}', values: 0 1x20}
      - {series: 'gimpsd_alerts{instance="a", kind="low_disk", severity="critical"}', values: 0 1x20}
      - {series: 'gimpsd_alerts{instance="b", kind="low_disk", severity="critical"}', values: 0x21}
      - {series: 'gimpsd_device_state{instance="a", device="0", state="idle"}', values: 1x70}
      - {series: 'gimpsd_device_finishing{instance="a", device="0"}', values: 0x70}
      - {series: 'gimpsd_device_state{instance="b", device="0", state="idle"}', values: 1x70}
      - {series: 'gimpsd_device_finishing{instance="b", device="0"}', values: 1x70}
      - {series: 'gimpsd_device_errors_total{instance="a", device="0"}', values: 0+1x10}
      - {series: 'gimpsd_device_errors_total{instance="b", device="0"}', values: 50x5 51x5}
      - {series: 'gimpsd_uptime_seconds{instance="a"}', values: 70 10 70 10 70 10 70 10 70}
      - {series: 'gimpsd_uptime_seconds{instance="b"}', values: 70 10+60x8}
    alert_rule_test:
      - {alertname: GimpsdDown, eval_time: 5m}
      - alertname: GimpsdDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: gimpsd, instance: a, severity: critical}
            exp_annotations:
              summary: gimpsd on a is not answering
              description: Look at the host, and at `systemctl status gimpsd`.
      - {alertname: GimpsdPrime, eval_time: 0m}
      - alertname: GimpsdPrime
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, kind: prime, severity: critical}
            exp_annotations: {summary: gimpsd on a has found a prime, description: Its status page says what to do.}
      - alertname: GimpsdAlert
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, kind: low_disk, severity: critical}
            exp_annotations: {summary: gimpsd on a reports low_disk, description: Its status page says what to do.}
      - {alertname: GimpsdDeviceIdle, eval_time: 50m}
      - alertname: GimpsdDeviceIdle
        eval_time: 65m
        exp_alerts:
          - exp_labels: {instance: a, device: "0", state: idle, severity: warning}
            exp_annotations:
              summary: Device 0 on a has no work
              description: Check its queue and the connection to PrimeNet.
      - alertname: GimpsdDeviceErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, device: "0", severity: warning}
            exp_annotations:
              summary: Device 0 on a keeps making errors
              description: The checks undo them, at a cost in time. Look at its clocks, cooling and power supply.
      - alertname: GimpsdRestarting
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: gimpsd on a keeps restarting, description: "`journalctl -u gimpsd` says why."}
