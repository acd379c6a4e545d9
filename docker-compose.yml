# Kafka, two workers, Prometheus and Grafana on one machine. See docs/guides/running.md.
#
#   export STREAMER_API_KEY=$(openssl rand -hex 24)
#   docker compose up --build --wait

name: streamer

x-service: &service
  restart: unless-stopped
  stop_grace_period: 30s
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *service
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  cap_drop: [ALL]
  environment:
    STREAMER_BROKER: kafka:19092
    STREAMER_API_KEY: ${STREAMER_API_KEY:?set it to a secret of your own, such as the output of openssl rand -hex 24}
  depends_on:
    kafka:
      condition: service_healthy

x-check: &check
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # Containers reach the broker as kafka:19092, and the host as 127.0.0.1:9092.
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # Otherwise an early client could create a topic before the workers do, with the wrong settings.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    healthcheck:
      <<: *check
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]

  # A worker's health check is the image's own.
  worker-1:
    <<: *worker
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["worker-1:/data"]

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:8001:8000"]
    volumes: ["worker-2:/data"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    secrets:
      - source: api_key
        mode: 0444  # The image runs as nobody, and an older Compose lets only the file's owner read it.
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.1
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    environment:
      # Anyone on this machine may look. There is no account, and so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/streamer.json
    depends_on: [prometheus]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

secrets:
  api_key:
    environment: STREAMER_API_KEY

volumes:
  kafka:
  worker-1:
  worker-2:
  prometheus:
