# After a change, run: promtool test rules alerts_test.yml
groups:
  - name: midstate
    rules:
      - alert: MinerDown
        expr: up{job="midstate"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      # A mean, so that a rig that works for a moment between two failures is caught too.
      - alert: MinerNotEarning
        expr: avg_over_time(midstate_working[10m]) < 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does no useful work; its /healthz says why"

      # Of 200 shares expected, luck alone loses a quarter once in about 10,000 tries.
      - alert: SharesProveTooLittle
        expr: |
          increase(midstate_proven_hashes_total[6h]) / increase(midstate_hashes_total[6h]) < 0.75
          and on (job, instance)
          sum by (job, instance) (increase(midstate_pool_shares_total[6h])) > 150
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} proves only {{ $value | humanizePercentage }} of its rate"

      - alert: SharesLost
        expr: |
          sum without (verdict) (increase(midstate_pool_shares_total{verdict=~"rejected|stale|unanswered"}[30m]))
            / sum without (verdict) (increase(midstate_pool_shares_total[30m])) > 0.05
          and
          sum without (verdict) (increase(midstate_pool_shares_total{verdict=~"rejected|stale|unanswered"}[30m])) >= 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} loses {{ $value | humanizePercentage }} of its shares at {{ $labels.name }}"

      - alert: FirstPoolUnused
        expr: rate(midstate_pool_active_seconds_total{pool="0"}[5m]) < 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not mining for {{ $labels.name }}"

      - alert: DeviceFailed
        expr: sum without (state) (midstate_device_state{state=~"hung|recovering|out"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} has failed"

      - alert: DeviceWrongResults
        expr: increase(midstate_device_false_hits_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} gives wrong results; ease its clocks"

      - alert: DeviceHot
        expr: midstate_device_temperature_celsius > 85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is at {{ $value }} C"
