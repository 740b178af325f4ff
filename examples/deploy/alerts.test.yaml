# Unit tests of alerts.yaml. Run them with: promtool test rules alerts.test.yaml
# In each, the process "bad" sets the alert off, and the others come close.
rule_files: [alerts.yaml]
evaluation_interval: 10s

tests:
  - name: down for a minute, not a restart or another job
    interval: 10s
    input_series:
      - series: up{job="turnout", instance="bad"}
        values: 0x8 1x3
      - series: up{job="turnout", instance="restarted"}
        values: 1x4 0 0 1x5
      - series: up{job="node", instance="other"}
        values: 0x12
    alert_rule_test:
      - {alertname: TurnoutDown, eval_time: 50s, exp_alerts: []}
      - alertname: TurnoutDown
        eval_time: 70s
        exp_alerts:
          - exp_labels: {job: turnout, instance: bad, severity: critical}
            exp_annotations: {summary: bad does not answer}
      - {alertname: TurnoutDown, eval_time: 100s, exp_alerts: []}

  - name: 503 for 2% of requests, not 0.5%
    interval: 1m
    input_series:
      - series: turnout_responses_total{instance="bad", status="503"}
        values: 0+20x5
      - series: turnout_responses_total{instance="bad", status="302"}
        values: 0+980x5
      - series: turnout_responses_total{instance="good", status="503"}
        values: 0+5x5
      - series: turnout_responses_total{instance="good", status="404"}
        values: 0+995x5
    alert_rule_test:
      - {alertname: TurnoutUnavailable, eval_time: 2m, exp_alerts: []}
      - alertname: TurnoutUnavailable
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: bad answers over 1% of requests with 503}

  - name: pub/sub lost for 30 s, not 20
    interval: 10s
    input_series:
      - series: turnout_cache_pubsub_up{instance="bad"}
        values: 1 0 0 0 0 1
      - series: turnout_cache_pubsub_up{instance="blip"}
        values: 1 0 0 1 0 1
    alert_rule_test:
      - {alertname: TurnoutPubSubLost, eval_time: 30s, exp_alerts: []}
      - alertname: TurnoutPubSubLost
        eval_time: 40s
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad gets no messages from Redis}
      - {alertname: TurnoutPubSubLost, eval_time: 50s, exp_alerts: []}

  - name: lag that lasts, not a slow poll
    interval: 10s
    input_series:
      - series: turnout_cache_revision_lag_seconds{instance="bad"}
        values: 1+10x8 1
      - series: turnout_cache_revision_lag_seconds{instance="good"}
        values: 1 9x8
    alert_rule_test:
      - {alertname: TurnoutRevisionLag, eval_time: 60s, exp_alerts: []}
      - alertname: TurnoutRevisionLag
        eval_time: 70s
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: bad is not keeping up with the origin}
      - {alertname: TurnoutRevisionLag, eval_time: 90s, exp_alerts: []}

  - name: L1 at 90%, not 89%
    interval: 1m
    input_series:
      - series: turnout_cache_l1_memory_bytes{instance="bad"}
        values: 900x11
      - series: turnout_cache_l1_budget_bytes{instance="bad"}
        values: 1000x11
      - series: turnout_cache_l1_memory_bytes{instance="good"}
        values: 1780x11
      - series: turnout_cache_l1_budget_bytes{instance="good"}
        values: 2000x11
    alert_rule_test:
      - {alertname: TurnoutL1NearlyFull, eval_time: 9m, exp_alerts: []}
      - alertname: TurnoutL1NearlyFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad has used 90% of its L1 budget}

  - name: origin share of 1.1%, not 0.9% or an idle region
    interval: 1m
    input_series:
      - series: turnout_redirect_duration_seconds_count{region="bad", cache_tier="origin"}
        values: 0+11x15
      - series: turnout_redirect_duration_seconds_count{region="bad", cache_tier="l1"}
        values: 0+989x15
      - series: turnout_redirect_duration_seconds_count{region="good", cache_tier="origin"}
        values: 0+9x15
      - series: turnout_redirect_duration_seconds_count{region="good", cache_tier="l2"}
        values: 0+991x15
      - series: turnout_redirect_duration_seconds_count{region="idle", cache_tier="origin"}
        values: 0+5x15
    alert_rule_test:
      - {alertname: TurnoutOriginShareHigh, eval_time: 9m, exp_alerts: []}
      - alertname: TurnoutOriginShareHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: {region: bad, severity: warning}
            exp_annotations: {summary: Over 1% of requests in bad wait for the origin}

  - name: 6% of requests over 15 ms, not 4% or an idle process
    interval: 1m
    input_series:
      - series: turnout_redirect_duration_seconds_bucket{instance="bad", le="0.015"}
        values: 0+940x10
      - series: turnout_redirect_duration_seconds_bucket{instance="bad", le="0.025"}
        values: 0+1000x10
      - series: turnout_redirect_duration_seconds_bucket{instance="bad", le="+Inf"}
        values: 0+1000x10
      - series: turnout_redirect_duration_seconds_count{instance="bad"}
        values: 0+1000x10
      - series: turnout_redirect_duration_seconds_bucket{instance="good", le="0.015"}
        values: 0+960x10
      - series: turnout_redirect_duration_seconds_bucket{instance="good", le="0.025"}
        values: 0+1000x10
      - series: turnout_redirect_duration_seconds_bucket{instance="good", le="+Inf"}
        values: 0+1000x10
      - series: turnout_redirect_duration_seconds_count{instance="good"}
        values: 0+1000x10
      - series: turnout_redirect_duration_seconds_bucket{instance="idle", le="0.015"}
        values: 0+0x10
      - series: turnout_redirect_duration_seconds_bucket{instance="idle", le="0.025"}
        values: 0+5x10
      - series: turnout_redirect_duration_seconds_bucket{instance="idle", le="+Inf"}
        values: 0+5x10
      - series: turnout_redirect_duration_seconds_count{instance="idle"}
        values: 0+5x10
    alert_rule_test:
      - {alertname: TurnoutSlow, eval_time: 4m, exp_alerts: []}
      - alertname: TurnoutSlow
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad has a p95 over 15 ms}

  - name: one dropped click, not old drops or a restart
    interval: 1m
    input_series:
      - series: turnout_clicks_dropped_total{instance="bad", sink="kafka"}
        values: 0 0 0 1x7
      - series: turnout_clicks_dropped_total{instance="good", sink="kafka"}
        values: 7 7 7 0x7
    alert_rule_test:
      - {alertname: TurnoutClicksDropped, eval_time: 2m, exp_alerts: []}
      - alertname: TurnoutClicksDropped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {sink: kafka, instance: bad, severity: critical}
            exp_annotations: {summary: bad is dropping clicks for kafka}
      - {alertname: TurnoutClicksDropped, eval_time: 10m, exp_alerts: []}

  - name: a refused edit, not one that was soon mended
    interval: 10s
    input_series:
      - series: turnout_last_reload_successful{instance="bad"}
        values: 1 0x7 1
      - series: turnout_last_reload_successful{instance="mended"}
        values: 1 0x3 1x4
    alert_rule_test:
      - {alertname: TurnoutReloadFailed, eval_time: 60s, exp_alerts: []}
      - alertname: TurnoutReloadFailed
        eval_time: 70s
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad refused an edit to its link files}
      - {alertname: TurnoutReloadFailed, eval_time: 90s, exp_alerts: []}

  - name: a refused geo database, not an old refusal
    interval: 1m
    input_series:
      - series: turnout_geoip_reload_failures_total{instance="bad"}
        values: 0 0 1x65
      - series: turnout_geoip_reload_failures_total{instance="good"}
        values: 3x67
    alert_rule_test:
      - {alertname: TurnoutGeoReloadFailed, eval_time: 1m, exp_alerts: []}
      - alertname: TurnoutGeoReloadFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad refused a new geo database}
      - {alertname: TurnoutGeoReloadFailed, eval_time: 65m, exp_alerts: []}

  # The clock starts at 0, so these were built 90 days less a minute, and 89 days, ago.
  - name: a geo database past 90 days, not 89
    interval: 1m
    input_series:
      - series: turnout_geoip_build_timestamp_seconds{instance="bad"}
        values: -7775940x2
      - series: turnout_geoip_build_timestamp_seconds{instance="good"}
        values: -7689600x2
    alert_rule_test:
      - {alertname: TurnoutGeoDatabaseOld, eval_time: 1m, exp_alerts: []}
      - alertname: TurnoutGeoDatabaseOld
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad has a geo database over 90 days old}

  - name: an old built-in geo database after 90 days of running, not on a new install
    interval: 1m
    input_series:
      - {series: 'turnout_geoip_build_timestamp_seconds{instance="bad"}', values: -40000000x2}
      - {series: 'turnout_geoip_embedded{instance="bad"}', values: 1x2}
      - {series: 'process_start_time_seconds{instance="bad"}', values: -7776000x2}
      - {series: 'turnout_geoip_build_timestamp_seconds{instance="new"}', values: -40000000x2}
      - {series: 'turnout_geoip_embedded{instance="new"}', values: 1x2}
      - {series: 'process_start_time_seconds{instance="new"}', values: 0x2}
      - {series: 'turnout_geoip_build_timestamp_seconds{instance="own"}', values: -40000000x2}
      - {series: 'turnout_geoip_embedded{instance="own"}', values: 0x2}
      - {series: 'process_start_time_seconds{instance="own"}', values: 0x2}
    alert_rule_test:
      - alertname: TurnoutGeoDatabaseOld
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: bad has a geo database over 90 days old}
          - exp_labels: {instance: own, severity: warning}
            exp_annotations: {summary: own has a geo database over 90 days old}

  - name: a certificate with six days left, not one with a month or one that is renewed at once
    interval: 1m
    input_series:
      - series: turnout_certificate_expiry_timestamp_seconds{instance="a", domain="bad.test"}
        values: 518400x20
      - series: turnout_certificate_expiry_timestamp_seconds{instance="a", domain="good.test"}
        values: 2592000x20
      - series: turnout_certificate_expiry_timestamp_seconds{instance="a", domain="renewed.test"}
        values: 518400x2 7776000x17
    alert_rule_test:
      - {alertname: TurnoutCertificateExpiring, eval_time: 14m, exp_alerts: []}
      - alertname: TurnoutCertificateExpiring
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: a, domain: bad.test, severity: critical}
            exp_annotations: {summary: a has a certificate for bad.test with under 7 days left}

  - name: a certificate that lives six days, only once its renewal is late
    interval: 1m
    input_series:
      - series: turnout_certificate_start_timestamp_seconds{instance="a", domain="fresh.test"}
        values: 0x20
      - series: turnout_certificate_expiry_timestamp_seconds{instance="a", domain="fresh.test"}
        values: 518400x20
      - series: turnout_certificate_start_timestamp_seconds{instance="a", domain="late.test"}
        values: -432000x20
      - series: turnout_certificate_expiry_timestamp_seconds{instance="a", domain="late.test"}
        values: 86400x20
    alert_rule_test:
      - alertname: TurnoutCertificateExpiring
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: a, domain: late.test, severity: critical}
            exp_annotations: {summary: a has a certificate for late.test with under 7 days left}

  - name: orders that keep failing, not one that works at the second try
    interval: 1m
    input_series:
      - series: turnout_certificate_failed_orders{instance="a", domain="bad.test"}
        values: 1x2 2x12
      - series: turnout_certificate_failed_orders{instance="a", domain="mended.test"}
        values: 1x2 stale
    alert_rule_test:
      - {alertname: TurnoutCertificateOrderFailing, eval_time: 9m, exp_alerts: []}
      - alertname: TurnoutCertificateOrderFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: a, domain: bad.test, severity: warning}
            exp_annotations: {summary: a cannot get a certificate for bad.test}

  - name: a refused connection
    interval: 1m
    input_series:
      - series: turnout_connections_refused_total{instance="bad"}
        values: 0 0 0 4x10
    alert_rule_test:
      - {alertname: TurnoutConnectionsRefused, eval_time: 2m, exp_alerts: []}
      - alertname: TurnoutConnectionsRefused
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: bad has no room for new connections}

  - name: ingest failing for five minutes, not through a restart of ClickHouse
    interval: 1m
    input_series:
      - series: turnout_ingest_errors_total{instance="bad", server="clickhouse"}
        values: 0+1x10 10x5
      - series: turnout_ingest_errors_total{instance="good", server="clickhouse"}
        values: 0 0 0 0 30x11
    alert_rule_test:
      - {alertname: TurnoutIngestFailing, eval_time: 5m, exp_alerts: []}
      - alertname: TurnoutIngestFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: bad, server: clickhouse, severity: critical}
            exp_annotations: {summary: bad keeps failing in clickhouse}
      - {alertname: TurnoutIngestFailing, eval_time: 15m, exp_alerts: []}

  - name: ingest far behind for a quarter of an hour, not catching up
    interval: 1m
    input_series:
      - series: turnout_ingest_lag_records{instance="bad", partition="0"}
        values: 60000x20
      - series: turnout_ingest_lag_records{instance="bad", partition="1"}
        values: 60000x20
      - series: turnout_ingest_lag_records{instance="good", partition="0"}
        values: 1000000-100000x10 0x9
    alert_rule_test:
      - {alertname: TurnoutIngestBehind, eval_time: 14m, exp_alerts: []}
      - alertname: TurnoutIngestBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "bad is over 100,000 clicks behind"}
