"""A real Apache Kafka: in a container where a Docker engine answers, otherwise from Kafka's own jars."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.basics import PATIENCE, ROOT, eventually, free_ports, missing

SCRIPT = str(ROOT / "deploy/local-kafka.sh")
_PROPERTIES = f"""
log.cleaner.backoff.ms=200
log.initial.task.delay.ms=0
log.retention.check.interval.ms=500
log.cleaner.dedupe.buffer.size=8000000
initial.broker.registration.timeout.ms={PATIENCE * 1000}
"""


class JarBroker:
    """One node, run by deploy/local-kafka.sh, that a test can kill and start again."""

    def __init__(self, folder, properties="", ports=None):
        need_jars()
        self.folder = folder
        self.port, self.controller_port = ports or free_ports(2)
        self.hosts = f"127.0.0.1:{self.port}"
        self.properties = _PROPERTIES + properties
        self.process = None

    def launch(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        settings = {"KAFKA_PROPERTIES": self.properties, "KAFKA_CONTROLLER_PORT": str(self.controller_port)}
        with (self.folder / "output").open("ab") as output:
            command = [SCRIPT, "start", str(self.port), str(self.folder)]
            self.process = subprocess.Popen(command, env=os.environ | settings, stdout=output, stderr=output)

    def wait(self):
        def listening():
            if self.process.poll() is not None:
                raise RuntimeError((self.folder / "output").read_text())
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(listening)

    def start(self):
        self.launch()
        self.wait()
        return self

    def tool(self, name, *arguments):
        command = [SCRIPT, "tool", name, "--bootstrap-server", self.hosts, *arguments]
        subprocess.run(command, check=True, timeout=PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


def need_jars():
    if not (shutil.which("java") and shutil.which("mvn")):
        missing("Java 17 and Maven, which run Kafka from its jars")
    subprocess.run([SCRIPT, "fetch"], check=True)


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException:
        return False


@contextmanager
def any_broker(folder):
    """Yields a broker's host:port."""
    if docker_answers():
        from testcontainers.kafka import KafkaContainer

        container = KafkaContainer("confluentinc/cp-kafka:7.9.0").with_kraft()
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR", "1")
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_MIN_ISR", "1")
        container.with_env("KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS", "500")
        with container.with_env("KAFKA_LOG_CLEANER_BACKOFF_MS", "200"):
            yield container.get_bootstrap_server()
    elif shutil.which("java") and shutil.which("mvn"):
        with JarBroker(folder) as broker:
            yield broker.hosts
    else:
        missing("a real Kafka: install Docker, or Java 17 and Maven")
