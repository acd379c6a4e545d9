"""Reading topics that the user already has."""

import asyncio
import json
import time
from base64 import b64encode

import pytest

from streamer.kafka.agents.dead_letters import resend
from streamer.settings import Broker
from tests.support.basics import PATIENCE, eventually
from tests.support.registry import StandIn
from tests.support.server import streamer, streamer_json

AVRO = [b"\x00\x00\x00\x00\x01\x06ann\x08cafe\x0a"] * 3
PROTOBUF = [b"\x0a\x03ann\x12\x04cafe\x18\x05"] * 3


def review(user, score=10):
    return {"by": {"name": user}, "productId": "cafe", "verdict": score, "lang": "en"}


@pytest.fixture
def flags(topics):
    topics.create("shop", partitions=2)
    mapping = ["--map", "user=by.name", "--map", "stars=verdict", "--scale", "0:10"]
    return [*topics.flags, "--source", f"{topics.prefix}shop:post", *mapping]


def test_a_dry_run_shows_how_records_would_be_read_and_creates_nothing(topics, flags, tmp_path):
    topics.produce("shop", [review("ann", 5), review("bob", 11)], partition=0)
    read, refused = streamer_json("serve", *flags, "--dry-run", "--data", tmp_path / "state")
    assert (read["event"], read["ignored"]) == ({"user": "ann", "item": "cafe", "stars": 3}, ["lang"])
    assert "off the scale of 0 to 10" in refused["refused"]
    assert not (tmp_path / "state").exists()
    assert f"{topics.prefix}facts" not in topics.admin(lambda client: client.list_topics())


def test_a_source_is_read_from_its_start_and_one_stray_binary_record_is_a_dead_letter(topics, flags, server):
    topics.produce("shop", [review("ann"), AVRO[0], review("bob")])
    worker = server(*flags).start()
    eventually(lambda: worker.status()["users"] == 2)
    assert worker.get("/v1/users/ann")["mean"] == 5
    eventually(lambda: [letter.value for letter in topics.records("dead-letters")] == AVRO[:1])


def test_a_dry_run_that_refuses_every_record_fails(topics, flags):
    topics.produce("shop", [{"wrapped": review("ann")}])
    done = streamer("serve", *flags, "--dry-run", status=1)
    assert "has no user" in done.stdout and "shop would be refused" in done.stderr


def test_a_sources_deletion_erases_one_review_or_is_refused_for_a_field_that_is_not_understood(topics):
    for name in ("shop", "gone"):
        topics.create(name)
    topics.produce("gone", [{"user_id": "a", "reviewUuid": "r1", "reason": "spam"}])
    sources = [f"--source={topics.prefix}{each}" for each in ("shop:post", "gone:deletion")]
    command = ["serve", *topics.flags, *sources, "--dry-run"]
    (row,) = streamer_json(*command, "--ignore", "reason", status=1)
    assert "reviewUuid" in row["refused"]
    (row,) = streamer_json(*command, "--ignore", "reason", "--map", "id=reviewUuid")
    assert row["event"] == {"user": "a", "post": "r1"}


def test_from_latest_skips_only_what_was_there_the_first_time(topics, flags, server):
    for partition in (0, 1):
        topics.produce("shop", [review("past")], partition=partition)
    worker = server(*flags, "--from", "latest").start()
    assert worker.stop() == 0
    topics.rewind("sources", "shop", 1)  # it may have stopped before its first commit
    topics.add_partitions("shop", 3)
    topics.produce("shop", [review("removed"), review("after a gap")], partition=0)
    topics.remove_records("shop", before=2)
    topics.produce("shop", [review("meanwhile")], partition=1)
    topics.produce("shop", [review("new partition")], partition=2)
    worker = server(*flags, "--from", "latest", name="empty").start()
    eventually(lambda: topics.lists().keys() == {"after a gap", "meanwhile", "new partition"})
    assert worker.metric("streamer_removed_unread_total") == 1
    assert "shop[0], at offsets 1 to 1, were removed unread" in worker.output


def test_a_source_that_is_made_anew_is_read_from_its_start(topics, flags, server):
    topics.produce("shop", [review("ann")], partition=0)
    topics.rewind("sources", "shop", 50)
    worker = server(*flags, "--from", "latest").start()
    eventually(lambda: worker.status()["users"] == 1)
    assert "ends before offset 50" in worker.output and not worker.metric("streamer_removed_unread_total")


def test_a_fixed_letter_is_read_as_its_source_is_and_never_written_there(topics, flags, server, tmp_path):
    topics.create("visits")
    worker = server(*flags, "--source", f"{topics.prefix}visits:checkin").start()
    sent = int(time.time()) - 3600
    topics.produce("shop", [review("ann", 50)], timestamp_ms=sent * 1000)
    topics.produce("visits", [{"by": {"name": "ann"}, "itm": "bar"}])
    letters = eventually(lambda: len(found := streamer_json("dead-letters", *topics.flags)) == 2 and found)
    for letter in letters:
        letter["record"] = letter["record"].replace("50", "5").replace("itm", "item")
    stray = letters[0] | {"topic": f"{topics.prefix}facts"}
    (tmp_path / "fixed.jsonl").write_text("\n".join(map(json.dumps, [*letters, *letters, stray])))
    streamer("dead-letters", *topics.flags, "--resend", tmp_path / "fixed.jsonl")

    eventually(lambda: len(topics.records("dead-letters")) == 3)
    assert "no --source" in streamer_json("dead-letters", *topics.flags)[-1]["reason"]
    eventually(lambda: worker.status()["posts"] == 2 and not worker.metric("streamer_consumer_lag"))
    (rating,) = worker.get("/v1/users/ann")["ratings"]
    assert (rating["stars"], rating["time"]) == (3, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(sent)))
    assert [len(topics.records(name)) for name in ("shop", "visits")] == [1, 1]
    assert worker.status()["posts"] == 2


@pytest.mark.parametrize("records", [AVRO, PROTOBUF])
def test_a_binary_source_gets_one_error(topics, flags, tmp_path, records):
    topics.produce("shop", records)
    said = streamer("serve", *flags, "--port", 0, "--data", tmp_path / "state", status=1).stderr
    assert "Avro or Protobuf" in said.splitlines()[-1] and said.count("Avro") == 1
    assert not topics.records("dead-letters")


def test_a_source_that_turns_out_to_be_binary_stops_the_worker_with_no_dead_letter(topics, flags, server):
    worker = server(*flags).start()
    topics.produce("shop", AVRO)
    assert worker.process.wait(PATIENCE) == 1
    assert "Avro or Protobuf" in worker.output
    assert not topics.records("dead-letters")


def test_a_source_that_does_not_exist_is_named(topics, tmp_path):
    done = streamer(
        "serve", *topics.flags, "--source", "typo:post", "--port", 0, "--data", tmp_path, status=1
    )
    assert "typo does not exist" in done.stderr


def test_configured_sources_are_each_read_their_own_way_and_wait_for_their_registry(topics, server, tmp_path):
    for name in ("table", "avro", "feed"):
        topics.create(name)
    row = {"id": 1, "user_id": "ann", "product_id": "cafe", "rating": 5, "created_at": 1_709_287_200_000_000}
    changes = [("c", row), ("c", row | {"id": 2}), ("u", row | {"product_id": "bar", "rating": 2})]
    topics.produce("table", [{"op": op, "after": after} for op, after in changes])
    topics.produce("table", [{"op": "d", "before": {"id": 2}}, None], key=b'{"id": 2}')
    status = {
        "id": "9",
        "visibility": "public",
        "content": "Good",
        "account": {"acct": "cy"},
        "created_at": 1e9,
    }
    topics.produce("feed", [status, {"stream": ["public"], "event": "delete", "payload": "9"}])
    with StandIn() as registry:
        value = registry.avro({"user": "bob", "item": "cafe", "stars": "5"})
        topics.produce("avro", [value[:-1], value])
        sources = f"""
            [[source]]
            topic = "{topics.prefix}table"
            [[source]]
            topic = "{topics.prefix}feed"
            set.item = "cafe"
            [[source]]
            topic = "{topics.prefix}avro"
            registry = "{registry.url}"
            scale = "0:10"
        """
        (tmp_path / "sources.toml").write_text(sources)
        registry.away = True
        worker = server(*topics.flags, "--config", tmp_path / "sources.toml").start()
        eventually(lambda: "status 503" in worker.output)
        registry.away = False
        eventually(lambda: worker.scored() == 7 and not worker.metric("streamer_consumer_lag"))
    eventually(lambda: worker.status()["posts"] == 2)
    ratings = [worker.get(f"/v1/users/{user}")["ratings"] for user in ("ann", "bob")]
    assert [(each["item"], each["stars"]) for (each,) in ratings] == [("bar", 2), ("cafe", 3)]
    (letter,) = topics.records("dead-letters")
    assert b"does not fit its schema" in dict(letter.headers)["__connect.errors.exception.message"]
    fixed = {"topic": f"{topics.prefix}avro", "base64": b64encode(value).decode()}
    asyncio.run(resend(Broker(topics.hosts, topics.prefix), [json.dumps(fixed).encode()]))
    eventually(lambda: worker.scored() == 8)
