"""The whole path on a real broker."""

import asyncio
import json
import shutil
import subprocess
import time

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.partitioner import murmur2

from streamer import Engine
from streamer.sample import Community
from streamer.store.codec import unpack
from tests.support.basics import PATIENCE, cases, eventually, missing
from tests.support.broker import SCRIPT, need_jars
from tests.support.server import Server, streamer, streamer_json
from tests.support.topics import Topics

pytestmark = pytest.mark.xdist_group("worker")


@pytest.fixture(scope="module")
def topics(broker):
    return Topics(broker)


@pytest.fixture(scope="module")
def worker(topics, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("worker") / "state", *topics.flags, "--no-train") as running:
        yield running


def rated(worker, user):
    response = worker.http.get(f"/v1/users/{user}")
    return [rating["item"] for rating in response.json().get("ratings", [])]


def test_events_become_ratings_and_the_lists_that_the_brokerless_mode_gives(broker, server):
    topics, town = Topics(broker), Community(users=60, items=40)
    events = [*town.catalogue(), *town.history(2000)]
    worker = server(*topics.flags, "--no-train").start()
    topics.produce_events(events)
    with Engine() as local:
        local.add(events)
        expected = {user: local.recommend(user)["items"] for user in local.users()}
    lists = {user: [entry["item"] for entry in items] for user, items in expected.items()}
    eventually(lambda: topics.lists() == lists and worker.metric("streamer_consumer_lag") == 0)
    assert {user: worker.items(user) for user in expected} == expected

    posts = [event for event in events if getattr(event, "text", None)]
    ratings = topics.records("ratings")
    assert sorted(json.loads(record.value)["id"] for record in ratings) == sorted(post.id for post in posts)
    for record in ratings + topics.records("recommendations"):
        assert record.key.decode() == json.loads(record.value)["user"]
        assert record.partition == (murmur2(record.key) & 0x7FFFFFFF) % 4

    stored = worker.status()["posts"]
    for histogram in ("scoring", "applied"):
        assert worker.metric(f"streamer_{histogram}_seconds_count") == stored
    assert worker.metric("streamer_published_seconds_count") > 0
    # The posts are dated in 2025, so measuring from their own times would give months.
    assert worker.metric("streamer_applied_seconds_bucket", le="500.0") == stored
    eventually(lambda: worker.metric("streamer_oldest_list_age_seconds") == 0)

    published = len(topics.records("recommendations"))
    assert worker.stop() == 0
    with Engine(worker.data, read_only=True) as engine:
        (row,) = engine._state.store.tables.get("neighbors", [b"user-1"])
    assert set(unpack(row)[0]) <= set(town.users) and unpack(row)[0]
    worker.start()
    eventually(lambda: worker.metric("streamer_lists_total", outcome="unchanged") >= len(lists))
    assert (len(topics.records("ratings")), len(topics.records("recommendations"))) == (
        len(ratings),
        published,
    )

    erased = unpack(row)[0][0]
    worker.post("/v1/deletions", {"user": erased})
    eventually(lambda: not worker.metric("streamer_purge_pending"))
    with Engine(worker.data, read_only=True) as engine:
        rows = engine._state.store.tables.scan("neighbors")
        assert erased not in {name for key, row in rows for name in (key.decode(), *unpack(row)[0])}


def test_bad_records_go_to_dead_letters_with_their_cause_and_the_batch_goes_on(topics, worker):
    records = cases("records.jsonl")
    refused = [case["record"].encode() for case in records if case["expect"].startswith("refuse")]
    refused += [b"\xff\xfe", b"\x00\x00\x00\x00\x07avro", b"[" * 100_000, None]
    accepted = [case["record"].encode() for case in records if case["expect"].startswith("accept")]
    before = len(topics.records("ratings"))
    topics.produce("posts", [*refused, *accepted], key=b"original", headers=[("trace", b"7")])
    eventually(lambda: len(topics.records("ratings")) == before + len(accepted))
    letters = eventually(lambda: [each for each in topics.records("dead-letters") if each.key == b"original"])
    assert [letter.value for letter in letters] == refused
    headers = [dict(letter.headers) for letter in letters]
    assert all(
        each["trace"] == b"7" and each["__connect.errors.topic"].endswith(b".posts") for each in headers
    )
    reasons = [each["__connect.errors.exception.message"].decode() for each in headers]
    assert "no user" in reasons[3] and "Avro" in reasons[-3]
    assert {"verified", "style"} <= set(worker.status()["ignored_fields"])


def test_a_dead_letter_can_be_fixed_and_sent_again_and_twice_changes_nothing(topics, worker, tmp_path):
    topics.produce("checkins", [{"usr": "fixed", "item": "a"}])
    (letter,) = eventually(
        lambda: [
            row for row in streamer_json("dead-letters", *topics.flags) if "usr" in row.get("record", "")
        ]
    )
    assert letter["reason"] == "the record has no user"
    (tmp_path / "fixed.jsonl").write_text(json.dumps(letter).replace("usr", "user"))
    before = worker.metric("streamer_events_total", kind="checkin", outcome="accepted")
    for _ in range(2):
        streamer("dead-letters", *topics.flags, "--resend", tmp_path / "fixed.jsonl")
    eventually(
        lambda: worker.metric("streamer_events_total", kind="checkin", outcome="accepted") == before + 2
    )
    worker.post("/v1/deletions", {"user": "nobody"})
    eventually(lambda: worker.get("/v1/users/fixed")["visited"] == 1)
    with Engine(worker.data, read_only=True) as engine:
        assert len(list(engine._state.store.facts("posts", "fixed"))) == 1


def test_a_request_gets_its_answer_or_its_error_and_one_with_no_id_is_dead_lettered(topics, worker):
    worker.post("/v1/posts", [{"user": "critic", "item": item, "text": "lovely"} for item in "xy"])
    asked = {"user": "reader", "k": 1, "exclude": ["y"], "reviews": 1, "category": []}
    visitor = {"id": "3", "history": ["x"], "candidates": ["unknown", "y"]}
    topics.produce(
        "requests", [asked | {"id": 1}, {"id": "2", "user": "u", "k": 5000}, {"user": "anonymous"}, visitor]
    )
    answers = eventually(lambda: len(found := topics.latest("responses")) == 3 and found)
    assert [entry["item"] for entry in answers["3"]["items"]] == ["y", "unknown"]
    assert answers["1"]["items"] == worker.items("reader", k=1, exclude="y", reviews=1)
    assert answers["1"]["items"][0]["source"] != "neighbors" and answers["1"]["items"][0]["reviews"]
    assert set(answers["2"]) == {"id", "error"} and answers["2"]["error"].startswith("k should be")
    eventually(lambda: b'{"user": "anonymous"}' in [each.value for each in topics.records("dead-letters")])


def test_a_long_request_is_answered_after_a_later_short_one(topics, worker):
    items = [f"long{n}" for n in range(300)]
    worker.post(
        "/v1/posts", [{"user": f"w{n}", "item": item, "text": "Fine"} for item in items for n in range(5)]
    )
    long = {"id": "order", "candidates": items, "reviews": 5}
    topics.produce("requests", [long, {"id": "order", "k": 1}], partition=0)

    def sizes():
        return [len(each["items"]) for each in topics.values("responses") if each["id"] == "order"]

    assert eventually(lambda: len(found := sizes()) == 2 and found) == [1, 300]
    worker.post("/v1/deletions", [{"user": f"w{n}"} for n in range(5)])


def test_an_http_write_is_seen_at_once_and_reaches_the_topics(topics, worker):
    worker.post("/v1/posts", {"user": "web", "item": "a", "text": "The movie was good"})
    assert rated(worker, "web") == ["a"]
    (rating,) = [each for each in topics.values("ratings") if each["user"] == "web"]
    assert (
        rating.items()
        >= {"source": "text", "words": 4, "ptc": 1, "dpl": 1, "ptd": 0.25, "confidence": 1}.items()
    )
    eventually(lambda: "web" in topics.lists())


def test_an_erased_user_gets_a_tombstone_and_a_hidden_item_leaves_the_lists(topics, worker):
    worker.post("/v1/posts", [{"user": f"fan{n}", "item": "hit", "stars": 5} for n in range(20)])
    worker.post("/v1/posts", {"user": "leaver", "item": "b", "stars": 5})
    eventually(lambda: "hit" in topics.lists().get("leaver", ()))
    topics.produce("items", [{"item": "hit", "hidden": True}])
    eventually(lambda: not any("hit" in items for items in topics.lists().values()))
    topics.produce("deletions", [{"user": "leaver"}])
    eventually(lambda: "leaver" not in topics.lists())


def test_a_record_with_no_time_takes_its_kafka_timestamp(topics, worker):
    topics.produce(
        "posts",
        [{"user": "stamped", "item": "a", "stars": stars} for stars in (5, 1, 2)],
        key=b"k",
        timestamp_ms=(at := int(time.time() - 60) * 1000),
    )
    eventually(lambda: worker.get("/v1/users/stamped")["mean"] == 2)
    expected = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at / 1000))
    assert worker.get("/v1/users/stamped")["ratings"][0]["time"] == expected


@pytest.mark.parametrize("compression", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_records_are_read(topics, worker, compression):
    post = {"user": compression, "item": "a", "text": "good " * 200}
    topics.produce("posts", [post], compression, timestamp_ms=10**12)
    eventually(lambda: rated(worker, compression))
    assert worker.get(f"/v1/users/{compression}")["ratings"][0]["time"] == "2001-09-09T01:46:40Z"


def test_an_aborted_transaction_has_no_effect_and_leaves_no_lag(topics, worker):
    async def produce():
        async with AIOKafkaProducer(
            bootstrap_servers=topics.hosts, transactional_id=topics.prefix
        ) as producer:
            for item, end in (("aborted", producer.abort_transaction), ("kept", producer.commit_transaction)):
                await producer.begin_transaction()
                record = json.dumps({"user": "careful", "item": item, "stars": 4}).encode()
                await producer.send_and_wait(f"{topics.prefix}posts", record, partition=0)
                await end()

    asyncio.run(produce())
    assert eventually(lambda: rated(worker, "careful")) == ["kept"]
    eventually(lambda: worker.metric("streamer_consumer_lag") == 0)


@pytest.mark.parametrize("producer", ["console", "kcat"])
def test_kafkas_own_producer_and_kcat_both_work(topics, worker, producer):
    topic = f"{topics.prefix}posts"
    if producer == "console":
        need_jars()
        command = [SCRIPT, "produce", "--bootstrap-server", topics.hosts, "--topic", topic]
    else:
        command = [shutil.which("kcat") or missing("kcat"), "-P", "-b", topics.hosts, "-t", topic]
    line = json.dumps({"user": producer, "item": "café", "text": "I don’t like it"}, ensure_ascii=False)
    subprocess.run(command, input=f"{line}\n".encode(), check=True, timeout=PATIENCE)
    assert eventually(lambda: rated(worker, producer)) == ["café"]
    assert worker.get(f"/v1/users/{producer}")["mean"] < 3


def test_a_stray_record_on_the_facts_topic_is_skipped(topics, worker):
    topics.produce("facts", [{"user": "lost"}], key=b"k")
    topics.produce("posts", [{"user": "after", "item": "a", "stars": 3}])
    eventually(lambda: rated(worker, "after"))
    assert "Skipping offset" in worker.output
