#!/usr/bin/env bash
# A real Apache Kafka on loopback, from its own jars. Needs Java 17 and Maven; no Docker.
#
#   deploy/local-kafka.sh [start] [PORT] [DIR]   run a broker in the foreground (default: 9092, a cache folder)
#   deploy/local-kafka.sh produce ARGS...        Kafka's console producer
#   deploy/local-kafka.sh consume ARGS...        Kafka's console consumer
#   deploy/local-kafka.sh tool CLASS ARGS...     any other class in Kafka's jars
#   deploy/local-kafka.sh fetch                  only download the jars
#
# KAFKA_PROPERTIES holds more lines for server.properties; they override the ones below.
# KAFKA_CONTROLLER_PORT defaults to PORT + 1.
set -euo pipefail

pom="$(cd "$(dirname "$0")" && pwd)/kafka/pom.xml"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/streamer"
jars="$cache/kafka-jars-$(cksum <"$pom" | cut -d' ' -f1)"
classes="$jars/*${CLASSPATH:+:$CLASSPATH}"

need() {
  command -v "$1" >/dev/null || { echo "$0 needs $2." >&2; exit 1; }
}

fetch() {
  need java "Java 17 or later"
  [ -d "$jars" ] && return
  need mvn "Maven, to download Kafka"
  echo "Downloading Kafka's jars to $jars" >&2
  mvn -q -B -f "$pom" dependency:copy-dependencies -DoutputDirectory="$jars.$$" >&2
  mv "$jars.$$" "$jars"
}

tool() {
  exec java -XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$classes" "$@"
}

start() {
  local port="${1:-9092}"
  local dir="${2:-$cache/kafka-$port}"
  local controller="127.0.0.1:${KAFKA_CONTROLLER_PORT:-$((port + 1))}"
  mkdir -p "$dir"
  cat >"$dir/server.properties" <<PROPERTIES
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@$controller
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://$controller
advertised.listeners=PLAINTEXT://127.0.0.1:$port
log.dirs=$dir/log
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
${KAFKA_PROPERTIES:-}
PROPERTIES
  [ -f "$dir/log/meta.properties" ] ||
    (tool kafka.tools.StorageTool format -t c3RyZWFtZXItbG9jYWwtMQ -c "$dir/server.properties" >&2)
  echo "Starting Kafka on 127.0.0.1:$port with its log in $dir" >&2
  exec java -Xmx1g -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$classes" kafka.Kafka "$dir/server.properties"
}

fetch
command="${1:-start}"
case "$command" in
  fetch) ;;
  start) start "${@:2}" ;;
  produce) tool org.apache.kafka.tools.ConsoleProducer "${@:2}" ;;
  consume) tool org.apache.kafka.tools.consumer.ConsoleConsumer "${@:2}" ;;
  tool) tool "${@:2}" ;;
  [0-9]*) start "$@" ;;
  *) sed -n '2,11s/^# \{0,1\}//p' "$0" >&2; exit 2 ;;
esac
