"""Kafka with a policy that refuses the topic settings which the managed services do not let users set."""

import asyncio
import subprocess
from pathlib import Path

import pytest

from streamer.errors import StreamerError
from streamer.kafka.cluster import prepare
from streamer.settings import Broker
from tests.support.basics import PATIENCE
from tests.support.broker import JarBroker, need_jars

POLICY = """
public class Policy implements org.apache.kafka.server.policy.CreateTopicPolicy {
    public void validate(RequestMetadata topic) {
        String fixed = topic.topic().startsWith("serverless.") ? "unclean.*|max.compaction.*" : "unclean.*";
        for (String name : topic.configs().keySet())
            if (name.matches(fixed))
                throw new org.apache.kafka.common.errors.PolicyViolationException(name + " is not editable");
    }
    public void configure(java.util.Map<String, ?> settings) {}
    public void close() {}
}
"""


def test_a_fixed_election_setting_is_accepted_and_no_compaction_lag_is_refused(tmp_path, monkeypatch):
    need_jars()
    (tmp_path / "Policy.java").write_text(POLICY)
    jars = next((Path.home() / ".cache/streamer").glob("kafka-jars-*"))
    subprocess.run(["javac", "-proc:none", "-cp", f"{jars}/*", tmp_path / "Policy.java"], check=True)
    monkeypatch.setenv("CLASSPATH", str(tmp_path))
    with JarBroker(tmp_path / "kafka", "create.topic.policy.class.name=Policy") as broker:
        assert asyncio.run(prepare(Broker(broker.hosts, "cloud."), retry_seconds=PATIENCE)).log
        with pytest.raises(StreamerError, match=r"lag\.ms is not editable.*erased text"):
            asyncio.run(prepare(Broker(broker.hosts, "serverless.")))
