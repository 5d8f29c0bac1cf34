# Alert rules for Prometheus. They expect the scrape job to be named gimpsd: see docs/monitoring.md.
groups:
  - name: gimpsd
    rules:
      - alert: GimpsdDown
        expr: up{job="gimpsd"} == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "gimpsd on {{ $labels.instance }} is not answering"
          description: "Look at the host, and at `systemctl status gimpsd`."

      # These two pass on the service's own alerts, which it raises only after due patience.
      - alert: GimpsdPrime
        expr: sum without (severity) (gimpsd_alerts{kind="prime"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "gimpsd on {{ $labels.instance }} has found a prime"
          description: "Its status page says what to do."

      - alert: GimpsdAlert
        expr: gimpsd_alerts{kind!="prime", severity!="news"} > 0
        annotations:
          summary: "gimpsd on {{ $labels.instance }} reports {{ $labels.kind }}"
          description: "Its status page says what to do."

      - alert: GimpsdDeviceIdle
        expr: gimpsd_device_state{state="idle"} == 1 unless ignoring (state) gimpsd_device_finishing == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} on {{ $labels.instance }} has no work"
          description: "Check its queue and the connection to PrimeNet."

      - alert: GimpsdDeviceErrors
        expr: increase(gimpsd_device_errors_total[1d]) > 3
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} on {{ $labels.instance }} keeps making errors"
          description: "The checks undo them, at a cost in time. Look at its clocks, cooling and power supply."

      - alert: GimpsdRestarting
        expr: resets(gimpsd_uptime_seconds[1h]) > 3
        labels: {severity: warning}
        annotations:
          summary: "gimpsd on {{ $labels.instance }} keeps restarting"
          description: "`journalctl -u gimpsd` says why."
