"""Brokers that restart, stay away, refuse a write or hand over their partitions."""

import time
from contextlib import ExitStack

import pytest

from streamer import Deletion, Item
from tests.faults.judge import judge
from tests.faults.load import KafkaLoad
from tests.support.basics import PATIENCE, eventually, free_ports
from tests.support.broker import JarBroker
from tests.support.topics import Topics


def wait_for_progress(worker):
    offset = worker.status()["offset"]
    eventually(lambda: worker.status()["offset"] > offset + 200)


@pytest.mark.kafka
def test_a_worker_outlasts_a_restart_and_an_outage_of_its_broker(tmp_path, server, rng, long):
    with JarBroker(tmp_path / "kafka") as broker:
        topics = Topics(broker.hosts).prepare()
        topics.create("gone")
        source = f"--source={topics.prefix}gone:deletion"
        worker = server(*topics.flags, source, "--stall-seconds", 20).start()
        late = {"item": "x", "title": "Sent in an outage", "time": 1}
        with KafkaLoad(topics, rng) as load:
            for away in (0, 30, 90) if long else (0,):
                wait_for_progress(worker)
                broker.kill()
                until = time.monotonic() + away
                eventually(lambda: worker.metric("streamer_broker_up") == 0)
                assert worker.http.post("/v1/items", json=late).status_code == 503
                time.sleep(max(0, until - time.monotonic()))
                assert worker.items("user-1") and worker.http.get("/healthz").status_code == 200
                broker.start()
                eventually(lambda: worker.http.post("/v1/items", json=late).status_code == 200)
        load.events.append(Item(**late))
        topics.produce("gone", [{"user": "user-2", "time": 1_750_000_100}])
        load.events.append(Deletion(user="user-2", time=1_750_000_100))
        judge(topics, [worker], load)


@pytest.mark.long
def test_a_refused_write_stops_the_worker_with_its_cause_and_loses_nothing(topics, server, rng):
    worker = server(*topics.flags).start()
    settings = {"cleanup_policy": "compact", "max_compaction_lag_ms": 86_400_000}
    with KafkaLoad(topics, rng) as load:
        eventually(worker.scored)
        topics.configure("facts", **settings, max_message_bytes=100)
        assert worker.process.wait(PATIENCE) == 1
        assert f"Kafka refused a write to {topics.prefix}facts" in worker.output
        assert "Traceback" not in worker.output
        topics.configure("facts", **settings)
        worker.start()
    judge(topics, [worker], load)


@pytest.mark.kafka
@pytest.mark.long
def test_losing_the_leader_of_the_facts_topic_among_three_brokers_loses_nothing(tmp_path, server, rng, long):
    ports = free_ports(6)
    voters = ",".join(f"{node + 1}@127.0.0.1:{ports[node + 3]}" for node in range(3))
    shared = f"""
controller.quorum.voters={voters}
offsets.topic.replication.factor=3
broker.session.timeout.ms=9000
broker.heartbeat.interval.ms=500
"""
    brokers = [
        JarBroker(tmp_path / f"kafka{node}", f"{shared}node.id={node + 1}", ports[node::3])
        for node in range(3)
    ]
    with ExitStack() as stack:
        for broker in brokers:
            broker.launch()
            stack.callback(broker.kill)
        for broker in brokers:
            broker.wait()
        topics = Topics(",".join(broker.hosts for broker in brokers))
        eventually(lambda: len(topics.admin(lambda client: client.describe_cluster())["brokers"]) == 3)
        worker = server(*topics.flags).start()

        def facts_partition():
            (topic,) = topics.admin(lambda client: client.describe_topics([f"{topics.prefix}facts"]))
            return topic["partitions"][0]

        assert len(facts_partition()["replicas"]) == 3
        with KafkaLoad(topics, rng) as load:
            for round_ in range(3 if long else 1):
                wait_for_progress(worker)
                leader = eventually(lambda: len((found := facts_partition())["isr"]) == 3 and found)["leader"]
                brokers[leader - 1].kill()
                eventually(lambda: facts_partition()["leader"] not in (leader, -1))  # noqa: B023
                if long and round_ < 2:
                    brokers[leader - 1].start()
                    eventually(lambda: len(facts_partition()["isr"]) == 3)
                    time.sleep(5)  # for the other topics to regain their third replica too
        judge(topics, [worker], load)


@pytest.mark.kafka
@pytest.mark.long
def test_sigterm_in_an_outage_ends_a_worker_cleanly(tmp_path, server):
    with JarBroker(tmp_path / "kafka") as broker:
        topics = Topics(broker.hosts).prepare()
        worker = server(*topics.flags).start()
        topics.produce("posts", [{"user": f"u{n}", "item": "a", "stars": 4} for n in range(20_000)])
        eventually(worker.scored, every=0.01)
    assert worker.stop() == 0
    assert "Traceback" not in worker.output
