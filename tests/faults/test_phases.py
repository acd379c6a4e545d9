"""kill -9 inside a chosen phase of a worker's work."""

import asyncio
import json
import tarfile
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from streamer import Checkin, Engine, Post
from streamer.kafka.clients import started
from streamer.kafka.sender import Sender
from streamer.sample import Community
from streamer.settings import Broker
from streamer.store.codec import decode, is_log_key
from streamer.store.store import Store
from streamer.store.tables import Tables
from tests.faults.judge import judge, quiet, stored
from tests.faults.traps import kill_in, killed_in
from tests.rank.test_training import shop
from tests.support.answers import answers, facts
from tests.support.basics import ROOT, eventually
from tests.support.models import portuguese_reviews
from tests.support.topics import Topics, as_bytes

pytestmark = pytest.mark.long

T = 1_750_000_000


def sent(events, untimed_visits=0, bad=()):
    return SimpleNamespace(events=events, untimed_visits=untimed_visits, bad=set(bad))


def parts(folder):
    return {fact.name: fact.content() for fact in stored(folder, "scorers")}


def test_a_kill_in_the_rankers_fit_ends_in_the_weights_of_one_whole_fit(topics, server):
    events, worker = list(shop("click")), server(*topics.prepare().flags)
    events += [Checkin(user="ann", item="i1", action="save", time=events[0].time)]
    topics.produce_events(events[:-100])
    with killed_in(worker, "streamer.rank.training.fitting._gradient", "call == 20") as held:
        assert held() != worker.process.pid
        topics.produce_events(events[-100:])
        topics.produce("checkins", [{"user": "regular", "item": "i1"}] * 5)
        eventually(lambda: worker.status()["posts"] == len(events) + 5)
    assert not parts(worker.data)

    worker.start()
    eventually(lambda: worker.status()["ranker"]["version"])
    judge(topics, [worker], sent(events, untimed_visits=5))
    with Engine() as clean:
        clean.apply(post for post in stored(worker.data, "posts") if post.user == "regular")
        clean.add(events)
        assert clean.train_ranker().adopted
        assert parts(worker.data) == parts(clean.folder)


def first_releases_worker(topics, server, name):
    """On the sample of format 1. That is a local folder, so it is given a log that it has read to the end."""
    worker = server(*topics.prepare().flags, name=name)
    with tarfile.open(ROOT / "tests/store/formats/1/generated.tar.xz") as archive:
        archive.extractall(sample := worker.data.with_name(f"{name}-sample"), filter="data")
    (sample / "state").rename(worker.data)
    logged = [map(bytes.fromhex, line.split()) for line in (sample / "facts.hex").read_text().splitlines()]

    async def fill():
        async with started(Sender(Broker(topics.hosts, topics.prefix), {})) as sender:
            await sender.send("facts", [(key, value, []) for key, value in logged])

    asyncio.run(fill())
    log = topics.records("facts")
    (worker.data / "streamer.json").write_text(json.dumps({"format": 1, "log": log[0].value.decode()}))
    with closing(Tables(worker.data / "rocksdb")) as tables, tables.batch() as batch:
        batch.note("offset", len(log))
    return worker


def migrated(topics, worker):
    """What a worker answers once it has fitted the converter again, and what it leaves for its next start."""
    worker.start()
    eventually(lambda: worker.status()["scorer"]["version"] == 2 and quiet(worker))
    with Engine(worker.data, read_only=True) as engine:
        users = engine.users()
    served = {
        user: (worker.items(user, reviews=1), worker.get(f"/v1/users/{quote(user, safe='')}"))
        for user in users
    }
    lists = {user: [entry["item"] for entry in items] for user, (items, _) in served.items()}
    eventually(lambda: topics.lists() == lists)
    found = worker.get("/v1/items", q="title")
    assert found["items"] and worker.stop() == 0
    with Engine(worker.data, read_only=True) as engine:
        store = engine._state.store
        assert store.tables.noted("derived")
        return {
            "served": served,
            "found": found,
            "facts": [row for row in facts(store) if row["table"] != "scorers"],
            "scorer": parts(worker.data),
            "counts": +store.counts,
            "post_ids": list(store.tables.scan("post_ids")),
            "answers": answers(engine, ["0042", "pizza-1"]),
        }


def test_kills_in_each_step_of_a_migration_end_as_one_that_was_not_killed(topics, server):
    worker, ratings = first_releases_worker(topics, server, "killed"), "streamer.engine.ratings"
    small_steps = {f"{ratings}._LOAD_POSTS": 50, f"{ratings}._SLICE_POSTS": 50, f"{ratings}._SLICE_USERS": 10}

    def rows(table):
        with closing(Store(worker.data, read_only=True)) as store:
            return len(list(store.tables.scan(table)))

    all_ids, all_users = rows("post_ids"), rows("users")
    kill_in(worker, "streamer.store.store.Store._count_texts")
    assert json.loads((worker.data / "streamer.json").read_text())["format"] == 2
    kill_in(worker, f"{ratings}.Ratings._refold", "call == 3", small_steps)
    assert 0 < rows("post_ids") < all_ids and not rows("users")
    kill_in(worker, "streamer.engine.items.word_index.put", "'0042' in args[1]")
    kill_in(worker, "streamer.text.learning.fitting._regress")
    assert "weights/2" not in parts(worker.data)
    kill_in(worker, f"{ratings}.Ratings._refold", "args[0].rescored == 3", small_steps)
    assert "weights/2" in parts(worker.data)
    kill_in(
        worker,
        f"{ratings}.Ratings._save_slice",
        "args[0]._store.folder.log and len(args[1]) < 30",
        small_steps,
    )
    assert 0 < rows("users") < all_users

    others = Topics(topics.hosts)
    outcome = migrated(topics, worker)
    for name, expected in migrated(others, first_releases_worker(others, server, "clean")).items():
        assert outcome[name] == expected, name


def test_kills_while_posts_are_linked_leave_each_once_on_its_items(topics, server, rng):
    town = Community(users=60, items=40, seed=rng.random())
    catalogue, worker = town.catalogue(), server(*topics.prepare().flags, "--no-train")
    posts = [
        Post(user=(post := town.next_raw_post()).user, text=post.text, id=f"p{number}", time=T + number)
        for number in range(1500)
    ]
    edits = [
        Post(user=post.user, text=town.next_raw_post().text, id=post.id, time=T + 2000)
        for post in posts[::10]
    ]
    visit = {"user": "regular", "text": f"Lovely evening at {catalogue[0].title}"}
    unnamed = as_bytes({"user": "ann", "text": "Good morning"})

    def linked():
        return {post.id for post in stored(worker.data, "posts")}

    with killed_in(worker, "streamer.engine.items.links._on", "args[0].id == 'p1000'"):
        topics.produce_events(catalogue)
        eventually(lambda: worker.scored() == len(catalogue))
        topics.produce_events(posts[:500])
        eventually(lambda: len(linked()) == 500)
        topics.produce_events([*posts[500:], *edits])
    assert "p1000" not in linked()

    # A batch is counted after Kafka has its facts, and before its offsets are committed.
    topics.produce("checkins", [visit] * 20)
    topics.produce("posts", [unnamed])
    kill_in(worker, "prometheus_client.Counter.inc", "args[0]._labelvalues == ('checkin', 'accepted')")

    def visits_rated():
        return [rating["id"] for rating in topics.values("ratings") if rating["user"] == "regular"]

    before = visits_rated()
    assert before
    worker.start()
    eventually(lambda: all(visits_rated().count(visit) > 1 for visit in before))
    judge(topics, [worker], sent([*catalogue, *posts, *edits], untimed_visits=20, bad=[unnamed]))


def test_kills_while_the_transformer_reads_leave_each_text_read_once(topics, server, tiny_model, rng):
    events = [
        Post(user=f"u{number % 41}", item=f"i{rng.randrange(30)}", text=text, time=T + number)
        for number, (text, _) in enumerate(portuguese_reviews(400, rng))
    ]
    flags = ["--no-train", "--converter", "neural", "--model", tiny_model, "--neural-cores", 1]
    worker = server(*topics.prepare().flags, *flags)
    topics.produce_events(events)

    def read():
        return sum(bool(post.reading) for post in stored(worker.data, "posts"))

    def published():
        return {rating["id"] for rating in topics.values("ratings") if "model" in rating}

    with killed_in(
        worker, "streamer.text.neural.transformer.Transformer.probabilities", "call == 100"
    ) as held:
        assert held() != worker.process.pid
    before = read()
    assert 0 < before < len(events)

    # Kafka has these readings, and the folder does not.
    is_new = "any(getattr(post, 'reading', None) for post in args[1].added['posts'].values())"
    kill_in(worker, "streamer.engine.state.State._commit", is_new)
    log = {record.key: record.value for record in topics.records("facts") if is_log_key(record.key)}
    logged = sum(bool(getattr(decode(value), "reading", None)) for value in log.values() if value)
    assert before <= read() < logged < len(events)

    worker.start()
    eventually(lambda: read() == len(events))
    judge(topics, [worker], sent(events))
    assert len(published()) == len(events)
