"""Topics with a low max.message.bytes."""

import asyncio

import pytest

from streamer.kafka.agents.dead_letters import read_dead_letters, send_dead_letters
from streamer.kafka.clients import started
from streamer.kafka.compat.aiokafka_fetcher import ConsumerRecord
from streamer.kafka.sender import Sender
from streamer.settings import Broker
from tests.support.basics import eventually
from tests.support.server import streamer_json

COMPACT = {"cleanup_policy": "compact", "max_compaction_lag_ms": 86_400_000}
LIMITS = {"facts": 3000, "ratings": 600, "recommendations": 600, "responses": 600, "dead-letters": 900}


def limit(topics, name, size):
    compact = COMPACT if name in ("facts", "recommendations") else {}
    topics.configure(name, max_message_bytes=size, **compact)
    eventually(lambda: topics.settings(name)["max.message.bytes"] == str(size))


@pytest.mark.parametrize("lowered", ["before the start", "while it runs"])
def test_what_fits_is_stored_and_the_rest_is_refused_with_its_cause(topics, server, lowered):
    worker = server(*topics.prepare().flags, "--no-train")
    if lowered == "while it runs":
        worker.start()
    for name, size in LIMITS.items():
        limit(topics, name, size)
    long_text = {"user": "wordy", "item": "a", "text": "good " * 1000}
    long_ids = {"user": "u" * 250, "item": "i" * 250, "stars": 4}
    posts = [{"user": f"u{n % 20}", "item": f"item {n}", "text": "good"} for n in range(200)]
    topics.produce("posts", [*posts[:100], long_text, long_ids, *posts[100:]], partition=0)
    if lowered == "before the start":
        worker.start()
    eventually(lambda: worker.ready() and worker.status()["posts"] >= 200)
    letters = eventually(lambda: len(found := streamer_json("dead-letters", *topics.flags)) == 2 and found)
    for letter, offset, name in zip(letters, (100, 101), ("facts", "ratings"), strict=True):
        assert letter["offset"] == offset and letter["truncated"]
        assert f"max.message.bytes of {topics.prefix}{name}" in letter["reason"]
    assert {rating["item"] for rating in topics.values("ratings")} >= {post["item"] for post in posts}
    assert worker.status()["posts"] == 200

    answer = worker.http.post("/v1/posts", json=[{"user": "brief", "item": "a", "stars": 5}, long_text])
    assert answer.status_code == 422 and "max.message.bytes" in answer.text
    assert worker.status()["posts"] == 200

    topics.produce("requests", [{"id": "many", "user": "u1", "k": 50}, {"id": "one", "user": "u1", "k": 1}])
    answers = eventually(lambda: len(found := topics.latest("responses")) == 2 and found)
    assert "max.message.bytes" in answers["many"]["error"] and answers["one"]["items"]

    def list_is_its_start():
        listed = topics.lists().get("u1", [])
        return 0 < len(listed) < 10 and listed == [each["item"] for each in worker.items("u1")][: len(listed)]

    eventually(list_is_its_start)
    assert worker.metric("streamer_too_large_total", topic=f"{topics.prefix}recommendations")
    assert f"max.message.bytes of {topics.prefix}recommendations" in worker.output

    limit(topics, "facts", 1_000_000)
    eventually(lambda: worker.http.post("/v1/posts", json=long_text).status_code == 200)


@pytest.mark.parametrize(("size", "letters"), [(400, 1), (100, 0)])
def test_a_dead_letter_with_little_room_still_says_where_and_why(topics, caplog, size, letters):
    limit(topics.prepare(), "dead-letters", size)
    broker = Broker(topics.hosts, topics.prefix)
    record = ConsumerRecord("shop", 2, 7, 10**12, 0, b"key", b"x" * 5000, None, 0, 0, ())

    async def run():
        async with started(Sender(broker, {})) as sender:
            await send_dead_letters(sender, [(record, "it is bad")])
        return [letter async for letter in read_dead_letters(broker)]

    found = [
        (each["topic"], each["partition"], each["offset"], each["reason"]) for each in asyncio.run(run())
    ]
    assert found == [("shop", 2, 7, "it is bad")] * letters
    assert ("shop[2]@7 is refused: it is bad" in caplog.text) == (not letters)


def test_a_request_whose_reviews_pass_the_answer_limit_gets_an_error(topics, server):
    worker = server(*topics.prepare().flags, "--no-train")
    worker.start()
    long = {"text": "\x01" * 100_000, "stars": 5}  # six bytes each in JSON
    for item in "abc":
        worker.post("/v1/posts", [long | {"user": f"{item}{n}", "item": item} for n in range(10)])
    topics.produce("requests", [{"id": "huge", "user": "new", "reviews": 10}, {"id": "bare", "user": "new"}])
    answers = eventually(lambda: len(found := topics.latest("responses")) == 2 and found)
    assert "over 16,000,000 bytes: ask for fewer items or reviews" in answers["huge"]["error"]
    assert len(answers["bare"]["items"]) == 3
