groups:
  - name: streamer
    rules:
      - alert: StreamerWorkerDown
        expr: up{job="streamer"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot scrape a worker.
          action: Read the end of the worker's log. If it is running, check that Prometheus has its API key.

      - alert: StreamerWorkerNotReady
        expr: streamer_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A worker has not caught up on the facts topic, and answers 503.
          action: Wait if its lag on the facts topic is falling. If it is not, read its log.

      - alert: StreamerBrokerUnreachable
        expr: streamer_broker_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A worker cannot reach Kafka. Reads go on from its state, and writes fail.
          action: Check the broker, the network and the credentials. The worker reconnects by itself.

      - alert: StreamerFallingBehind
        expr: streamer_consumer_lag > 10000 and deriv(streamer_consumer_lag[5m]) >= 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Records are waiting, and their number is not falling.
          action: Restart the worker if /healthz fails. Otherwise add workers, or slow the producers if the topic is facts.

      - alert: StreamerRecordsRemovedUnread
        # A gap is mostly found before a worker's first scrape, where increase() would not see it.
        expr: streamer_removed_unread_total > 0 unless streamer_removed_unread_total == streamer_removed_unread_total offset 1h
        labels: {severity: critical}
        annotations:
          summary: Kafka removed records before they were read.
          action: Find the offsets in the worker's log, and send those records again.

      - alert: StreamerEventsRefused
        expr: |
          sum by (kind) (rate(streamer_events_total{outcome="refused"}[5m]))
            / sum by (kind) (rate(streamer_events_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one event in twenty of some kind is refused.
          action: Read the reasons on the dead-letters topic, or in the 422 answers, and fix the producer.

      - alert: StreamerRequestsFailing
        expr: |
          sum by (instance) (rate(streamer_requests_total{outcome="failed"}[5m]))
            / sum by (instance) (rate(streamer_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A worker fails more than one request in a hundred.
          action: Check that it is ready and reaches Kafka, then read its log.

      - alert: StreamerAnswersSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, le) (
            rate(streamer_request_seconds_bucket{route=~"kafka|.*/recommendations"}[5m])
          )) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one list in a hundred takes over 100 ms.
          action: Add workers if this one uses a whole core. Otherwise look for requests with a large k or with reviews.

      - alert: StreamerListsStale
        expr: streamer_oldest_list_age_seconds > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Some published lists are more than 15 minutes behind.
          action: Add workers, up to the number of partitions.

      - alert: StreamerTrainingFailed
        expr: increase(streamer_trainings_total{outcome="failed"}[1h]) > 0 or increase(streamer_ranker_trainings_total{outcome="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: Training the converter or the ranker failed. The previous one stays in use.
          action: Read the worker's log and check its memory, then try POST /v1/converter/train or /v1/ranker/train.
