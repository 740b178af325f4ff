# Prometheus alerts. docs/deploy.md says what to do about each.
# After an edit: promtool test rules alerts.test.yaml
groups:
  - name: turnout
    rules:
      - alert: TurnoutDown
        expr: up{job="turnout"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: TurnoutUnavailable
        expr: |
          sum by (region, instance) (rate(turnout_responses_total{status="503"}[5m]))
            / sum by (region, instance) (rate(turnout_responses_total[5m])) > 0.01
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} answers over 1% of requests with 503"

      - alert: TurnoutPubSubLost
        expr: turnout_cache_pubsub_up == 0
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gets no messages from Redis"

      # In seconds, because a process that is cut off cannot count what it misses.
      - alert: TurnoutRevisionLag
        expr: turnout_cache_revision_lag_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not keeping up with the origin"

      - alert: TurnoutL1NearlyFull
        expr: turnout_cache_l1_memory_bytes / turnout_cache_l1_budget_bytes >= 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has used 90% of its L1 budget"

      # Below one request a second, a few first visits would be over 1%.
      - alert: TurnoutOriginShareHigh
        expr: |
          sum by (region) (rate(turnout_redirect_duration_seconds_count{cache_tier="origin"}[5m]))
            / (sum by (region) (rate(turnout_redirect_duration_seconds_count[5m])) > 1) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of requests in {{ $labels.region }} wait for the origin"

      - alert: TurnoutSlow
        expr: |
          histogram_quantile(0.95, sum by (region, instance, le) (rate(turnout_redirect_duration_seconds_bucket[5m]))) > 0.015
            and sum by (region, instance) (rate(turnout_redirect_duration_seconds_count[5m])) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a p95 over 15 ms"

      - alert: TurnoutClicksDropped
        expr: increase(turnout_clicks_dropped_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is dropping clicks for {{ $labels.sink }}"

      - alert: TurnoutReloadFailed
        expr: turnout_last_reload_successful == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused an edit to its link files"

      - alert: TurnoutGeoReloadFailed
        expr: increase(turnout_geoip_reload_failures_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused a new geo database"

      # The built-in database may be old on the day it is installed, so it gets 90 days from the start.
      - alert: TurnoutGeoDatabaseOld
        expr: |
          time() - turnout_geoip_build_timestamp_seconds > 90 * 86400
            unless (turnout_geoip_embedded == 1 and time() - process_start_time_seconds < 90 * 86400)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a geo database over 90 days old"

      # Renewal begins with a third of a certificate's life left, so for one of 45 days it has failed for a week.
      - alert: TurnoutCertificateExpiring
        # A short-lived certificate is renewed when a third of its life is left, so it has until a quarter is.
        expr: |
          turnout_certificate_expiry_timestamp_seconds - time() < 7 * 86400
          unless turnout_certificate_expiry_timestamp_seconds - time()
            > (turnout_certificate_expiry_timestamp_seconds - turnout_certificate_start_timestamp_seconds) / 4
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has a certificate for {{ $labels.domain }} with under 7 days left"

      - alert: TurnoutCertificateOrderFailing
        expr: turnout_certificate_failed_orders > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot get a certificate for {{ $labels.domain }}"

      - alert: TurnoutConnectionsRefused
        expr: increase(turnout_connections_refused_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no room for new connections"

      # One attempt may take a minute, so the window holds more than one.
      - alert: TurnoutIngestFailing
        expr: increase(turnout_ingest_errors_total[3m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} keeps failing in {{ $labels.server }}"

      - alert: TurnoutIngestBehind
        expr: sum by (region, instance) (turnout_ingest_lag_records) > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is over 100,000 clicks behind"
