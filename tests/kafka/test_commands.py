"""Commands that work through the broker."""

import asyncio
from unittest.mock import ANY

import pytest

from streamer import Engine, StreamerError
from streamer.kafka import cluster
from streamer.sample import Community
from streamer.settings import Broker
from tests.support.answers import answers
from tests.support.basics import eventually, free_ports
from tests.support.broker import JarBroker
from tests.support.server import streamer, streamer_json
from tests.support.topics import Topics, as_bytes


def test_files_and_dumps_through_kafka_give_what_they_give_without(topics, server, tmp_path):
    (tmp_path / "posts.csv").write_text("user,item,text\nu,a,awful\nu,a,great\nv,a,good\nv,b,nice place\n")
    (tmp_path / "visits.csv").write_text("user,item,count\nw,a,1\nw,a,1\nw,c,2\n")
    files = [tmp_path / "posts.csv", tmp_path / "visits.csv", "--confidence", "interpolated"]
    streamer("import", *files, "--data", tmp_path / "local")
    for _ in range(2):  # before any worker has run
        streamer("import", *files, *topics.flags)
    streamer("export", "dump", tmp_path / "dump.jsonl.gz", "--data", tmp_path / "local")
    restored = Topics(topics.hosts)
    streamer("import", tmp_path / "dump.jsonl.gz", *restored.flags)

    def same(worker):
        with (
            Engine(worker.data, read_only=True) as engine,
            Engine(tmp_path / "local", read_only=True) as local,
        ):
            return answers(engine, "abc") == answers(local, "abc") and engine.status()["posts"] == 7

    workers = [server(*each.flags, name=each.prefix).start() for each in (topics, restored)]
    eventually(lambda: len(topics.records("ratings")) == 8 and all(map(same, workers)))
    assert {rating["time"] for rating in topics.values("ratings")} == {None}


def test_workers_train_once_share_the_model_and_go_back_together(topics, server):
    workers = [server(*topics.flags, name=name).start() for name in "ab"]
    topics.produce_events(Community(users=60, items=40).history(2000, starred=0.6))

    def on_version(version):
        scorers = [worker.status()["scorer"] for worker in workers]
        agreed = all(each["version"] == version and not each["rescoring"] for each in scorers)
        return (
            agreed and scorers[0] == scorers[1] and workers[0].items("user-1") == workers[1].items("user-1")
        )

    eventually(lambda: on_version(1))
    assert [worker.metric("streamer_converter_version") for worker in workers] == [1, 1]
    assert streamer_json("train", "--use", 0, "--data", workers[1].data, *topics.flags) == [
        {"version": 0, "training": False, "ranker": ANY}
    ]
    eventually(lambda: on_version(0))


@pytest.mark.parametrize(
    ("configs", "said"),
    [
        ({}, "cleanup.policy=delete"),
        ({"cleanup_policy": "compact,delete"}, "cleanup.policy=compact,delete"),
        ({"cleanup_policy": "compact"}, "max.compaction.lag.ms"),
    ],
)
def test_a_facts_topic_that_would_lose_or_keep_too_much_is_refused(topics, tmp_path, configs, said):
    topics.create("facts", **configs)
    assert (
        said in streamer("serve", "--port", 0, "--data", tmp_path / "state", *topics.flags, status=1).stderr
    )


def test_a_folder_of_another_log_is_refused(topics, tmp_path):
    Engine(tmp_path, log="another").close()
    said = streamer("serve", "--port", 0, "--data", tmp_path, *topics.flags, status=1).stderr
    assert "follows the Kafka log another" in said


def test_a_broker_that_is_not_there_is_one_sentence(tmp_path):
    (tmp_path / "posts.jsonl").write_bytes(as_bytes({"user": "u", "item": "a", "stars": 5}))
    said = streamer(
        "import", tmp_path / "posts.jsonl", "--broker", f"127.0.0.1:{free_ports(1)[0]}", status=1
    ).stderr
    assert said.startswith("streamer: Cannot connect to Kafka") and said.count("\n") == 1


@pytest.mark.kafka
@pytest.mark.long
def test_a_worker_says_why_it_waits_and_starts_once_its_broker_does(server, tmp_path):
    late = JarBroker(tmp_path / "kafka")
    worker = server("--broker", late.hosts).launch()
    eventually(lambda: "Cannot connect to Kafka" in worker.output)
    impatient = server("--broker", late.hosts, name="other").launch()
    eventually(lambda: "Cannot connect to Kafka" in impatient.output)
    assert impatient.stop() == 0 and "Traceback" not in impatient.output
    with late:
        eventually(worker.ready)
    assert "Trying again for up to 10 minutes" in worker.output


def test_topics_are_not_created_while_a_named_broker_is_missing(topics, monkeypatch):
    monkeypatch.setattr(cluster, "_SLOW_SECONDS", 0)
    broker = Broker(f"{topics.prepare().hosts},127.0.0.1:{free_ports(1)[0]}", f"{topics.prefix}new.")
    with pytest.raises(StreamerError, match="names 2 brokers and the cluster has 1 running"):
        asyncio.run(cluster.prepare(broker))


def test_a_log_that_has_lost_records_is_refused_every_time_and_not_written_to(topics, tmp_path):
    (first,) = topics.prepare().records("facts")
    with Engine(tmp_path, log=first.value.decode()) as engine:
        engine._state.apply([], offset=2)
    for _ in range(2):
        assert (
            "lost records"
            in streamer("serve", "--port", 0, "--data", tmp_path, *topics.flags, status=1).stderr
        )
    assert len(topics.records("facts")) == 1
