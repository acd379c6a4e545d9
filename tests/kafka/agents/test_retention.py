"""Retention, and the gaps in offsets that it does and does not make."""

import asyncio
import json

import pytest
from aiokafka import AIOKafkaProducer

from tests.support.basics import eventually
from tests.support.broker import JarBroker
from tests.support.server import streamer
from tests.support.topics import Topics

OLD = 10**12
AS_RELEASED = {"retention_ms": 604_800_000, "segment_ms": 86_400_000}


def post(user):
    return {"user": user, "item": "a", "stars": 4}


def test_old_records_outlast_retention_on_new_and_upgraded_topics_and_keep_their_dates(topics, server):
    topics.create("posts", **AS_RELEASED, max_message_bytes=500_000, compression_type="gzip")
    topics.create("control", **AS_RELEASED)
    settings = topics.settings("posts") | {"message.timestamp.type": "LogAppendTime"}
    topics.prepare()
    eventually(lambda: topics.settings("posts") == settings)

    async def backfill():
        async with AIOKafkaProducer(bootstrap_servers=topics.hosts, linger_ms=50) as producer:
            for name in ("posts", "checkins", "control"):
                for day in range(3):
                    value = json.dumps(post("ann") | {"item": f"{name} {day}", "text": "good"}).encode()
                    await producer.send(topics.prefix + name, value, timestamp_ms=OLD + day * 86_400_000)

    asyncio.run(backfill())
    eventually(lambda: not topics.records("control"))
    worker = server(*topics.flags).start()
    eventually(lambda: worker.status()["posts"] == 6)
    dates = {each["item"]: each["time"][:10] for each in worker.get("/v1/users/ann")["ratings"]}
    assert dates == {f"{name} {n}": f"2001-09-{9 + n:02}" for name in ("posts", "checkins") for n in range(3)}
    assert not worker.metric("streamer_removed_unread_total")


def test_removed_records_are_reported_and_compaction_and_transactions_are_not(topics, server):
    topics.create("expiring", **AS_RELEASED)
    topics.create("compacted", cleanup_policy="compact", segment_ms=1, min_cleanable_dirty_ratio=0)
    sources = [f"--source={topics.prefix}{name}" for name in ("expiring", "compacted")]
    worker = server(*topics.flags, *sources).start()
    assert worker.stop() == 0

    topics.produce("expiring", [post("lost")] * 5, timestamp_ms=OLD)
    eventually(lambda: not topics.records("expiring"))
    topics.produce("posts", [post("lost"), post("lost"), post("kept")], partition=0)
    topics.remove_records("posts", before=2)

    def compacted():
        topics.produce("compacted", [post("edited")], key=b"k")
        return topics.records("compacted")[0].offset > 1

    async def transactions():
        async with AIOKafkaProducer(
            bootstrap_servers=topics.hosts, transactional_id=topics.prefix
        ) as producer:
            for end in (producer.abort_transaction, producer.commit_transaction):
                await producer.begin_transaction()
                await producer.send_and_wait(f"{topics.prefix}expiring", json.dumps(post("careful")).encode())
                await end()

    eventually(compacted)
    asyncio.run(transactions())
    worker.start()
    eventually(lambda: topics.lists().keys() == {"kept", "edited", "careful"})
    counts = [
        worker.metric("streamer_removed_unread_total", topic=topics.prefix + name)
        for name in ("expiring", "posts", "compacted")
    ]
    assert counts == [5, 2, 0]
    assert worker.output.count("removed unread") == 2 and "offsets 0 to 4" in worker.output


@pytest.mark.kafka
def test_an_account_that_may_not_change_a_topic_is_told_what_to_run(tmp_path):
    acls = """
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
allow.everyone.if.no.acl.found=true
"""
    with JarBroker(tmp_path / "kafka", acls) as broker:
        topics = Topics(broker.hosts)
        topics.create("posts", **AS_RELEASED)
        rights = [f"--operation={each}" for each in ("Read", "Write", "Describe", "DescribeConfigs")]
        grant = ["--add", "--allow-principal", "User:ANONYMOUS", "--topic", f"{topics.prefix}posts", *rights]
        broker.tool("org.apache.kafka.tools.AclCommand", *grant)
        (tmp_path / "posts.jsonl").write_text(json.dumps(post("ann")))
        said = streamer("import", tmp_path / "posts.jsonl", *topics.flags).stderr
        assert f"--entity-name {topics.prefix}posts --add-config message.timestamp.type=LogAppendTime" in said
        assert len(topics.records("posts")) == 1
