# A whole fleet on one machine. For Compose 2.23.1 or later:
#   docker compose -f examples/deploy/compose.yaml up --build
# It needs TURNOUT_TOKEN, TURNOUT_READ_TOKEN and FLEET_PASSWORD. The password
# goes into URLs, so keep it to letters and digits.
name: turnout

x-turnout: &turnout
  build: {context: ../.., dockerfile: examples/deploy/Dockerfile}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 768m
  stop_grace_period: 30s

x-pop-settings: &pop-settings
  TURNOUT_ORIGIN: http://origin:8090
  TURNOUT_TOKEN: ${TURNOUT_READ_TOKEN:?the token that POPs read with}
  TURNOUT_CLICKS: kafka://redpanda:9092/clicks.raw
  TURNOUT_SPOOL: /data/spool
  # For HTTPS and HTTP/3, whose ports are published below. To share certificates,
  # the POPs also need a pop token and an https origin.
  # TURNOUT_HTTPS: ":8443"

x-redis: &redis
  image: redis:7
  command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
  restart: unless-stopped

x-patience: &patience {interval: 2s, timeout: 5s, retries: 60}

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: turnout
      POSTGRES_PASSWORD: ${FLEET_PASSWORD:?a password for the databases and Grafana}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {<<: *patience, test: [CMD, pg_isready, -h, 127.0.0.1, -U, turnout]}
    restart: unless-stopped

  origin:
    <<: *turnout
    command: [origin, "--listen=:8090", "--redis=redis://redis-fra", "--redis=redis://redis-iad"]
    environment:
      TURNOUT_DB: postgres://turnout:${FLEET_PASSWORD}@postgres/turnout
      TURNOUT_TOKEN: ${TURNOUT_TOKEN:?the token that writes links}
      TURNOUT_READ_TOKEN: ${TURNOUT_READ_TOKEN}
    ports: ["127.0.0.1:8090:8090"]
    depends_on:
      postgres: {condition: service_healthy}

  redis-fra: *redis
  redis-iad: *redis

  # A POP waits for nothing: it serves whatever else is down.
  pop-fra:
    <<: *turnout
    command: [serve, --pop=fra, "--redis=redis://redis-fra"]
    environment: *pop-settings
    volumes: ["pop-fra:/data"]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8443:8443", "127.0.0.1:8443:8443/udp"]

  pop-iad:
    <<: *turnout
    command: [serve, --pop=iad, "--redis=redis://redis-iad"]
    environment: *pop-settings
    volumes: ["pop-iad:/data"]
    ports: ["127.0.0.1:8180:8080", "127.0.0.1:8543:8443", "127.0.0.1:8543:8443/udp"]

  redpanda:
    image: &redpanda redpandadata/redpanda:v24.3.1
    command:
      - redpanda
      - start
      # Not --mode=dev-container, which confirms clicks before they are on the disk.
      - --unsafe-bypass-fsync=false
      - --overprovisioned
      - --check=false
      - --reserve-memory=0M
      - --smp=1
      - --kafka-addr=0.0.0.0:9092
      - --advertise-kafka-addr=redpanda:9092
    volumes: ["redpanda:/var/lib/redpanda/data"]
    healthcheck: {<<: *patience, test: [CMD-SHELL, "rpk cluster health | grep -q 'Healthy:.*true'"]}
    restart: unless-stopped

  topic:
    image: *redpanda
    entrypoint: [sh, -c]
    command: ["rpk topic create clicks.raw --partitions 6 -c write.caching=false || rpk topic describe clicks.raw"]
    environment: {RPK_BROKERS: "redpanda:9092"}
    depends_on:
      redpanda: {condition: service_healthy}

  clickhouse:
    image: clickhouse/clickhouse-server:24.8
    environment:
      CLICKHOUSE_USER: turnout
      CLICKHOUSE_PASSWORD: ${FLEET_PASSWORD}
    volumes: ["clickhouse:/var/lib/clickhouse"]
    ports: ["127.0.0.1:8123:8123"]
    healthcheck: {<<: *patience, test: [CMD, wget, -q, --spider, "http://127.0.0.1:8123/ping"]}
    restart: unless-stopped

  ingest:
    <<: *turnout
    command: [ingest, "--kafka=kafka://redpanda:9092/clicks.raw"]
    environment:
      TURNOUT_CLICKHOUSE: http://turnout:${FLEET_PASSWORD}@clickhouse:8123
    depends_on:
      topic: {condition: service_completed_successfully}
      clickhouse: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v2.55.1
    configs:
      - {source: prometheus, target: /etc/prometheus/prometheus.yml}
    volumes: ["./alerts.yaml:/etc/prometheus/alerts.yaml:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.4.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${FLEET_PASSWORD}
    configs:
      - {source: grafana-source, target: /etc/grafana/provisioning/datasources/turnout.yaml}
      - {source: grafana-dashboards, target: /etc/grafana/provisioning/dashboards/turnout.yaml}
    volumes: ["./dashboard.json:/etc/grafana/dashboards/turnout.json:ro"]
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

configs:
  prometheus:
    content: |
      global: {scrape_interval: 10s, evaluation_interval: 10s}
      rule_files: [alerts.yaml]
      scrape_configs:
        - job_name: turnout
          static_configs:
            - {targets: ["pop-fra:8081"], labels: {region: fra}}
            - {targets: ["pop-iad:8081"], labels: {region: iad}}
            - {targets: ["origin:8081", "ingest:8081"], labels: {region: central}}
  grafana-source:
    content: |
      apiVersion: 1
      datasources:
        - {name: Prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true}
  grafana-dashboards:
    content: |
      apiVersion: 1
      providers:
        - {name: turnout, type: file, options: {path: /etc/grafana/dashboards}}

volumes:
  postgres:
  pop-fra:
  pop-iad:
  redpanda:
  clickhouse:
  prometheus:
