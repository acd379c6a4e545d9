"""Deletions with no time, from producers whose clocks are wrong."""

import json
import time

import pytest

from tests.support.basics import eventually
from tests.support.server import streamer, streamer_json

SKEWS = {"right": 0, "slow": -5, "very slow": -(10**8), "fast": 60, "very fast": 10**6}


def clock(skew):
    return int((time.time() + skew) * 1000)


def post(user, item):
    return {"user": user, "item": item, "stars": 4}


def rated(worker, user):
    return {rating["item"] for rating in worker.http.get(f"/v1/users/{user}").json().get("ratings", [])}


def drain(topics, worker, *names):
    """Waits until what is in these topics has taken effect, by sending one more record through each."""
    for name in names:
        user = f"marker {time.time()}"
        worker.post("/v1/posts", post(user, "a"))
        deletes = name in ("deletions", "gone")
        record = {"user": user, "time": time.time() + 1} if deletes else post(user, "b")
        topics.produce(name, [record], partition=0)
        eventually(lambda: rated(worker, user) == (set() if deletes else {"a", "b"}))  # noqa: B023
    eventually(lambda: not worker.metric("streamer_consumer_lag"))


@pytest.fixture
def worker(topics, server):
    topics.create("shop", retention_ms=-1)
    topics.create("gone", retention_ms=-1, message_timestamp_after_max_ms=2**62)
    topics.create("stamped", message_timestamp_type="LogAppendTime")
    sources = [
        f"--source={topics.prefix}{each}" for each in ("shop:post", "gone:deletion", "stamped:deletion")
    ]
    return server(*topics.flags, *sources, "--no-train").start()


@pytest.mark.parametrize(
    ("posts", "deletions", "group"), [("posts", "deletions", "scoring"), ("shop", "gone", "sources")]
)
def test_it_erases_what_came_before_it_and_no_more_however_often_it_comes(
    topics, worker, server, posts, deletions, group
):
    drain(topics, worker, posts, deletions)
    sent = {}
    for user, skew in SKEWS.items():
        topics.produce(posts, [post(user, "before")], partition=0)
        topics.produce(
            posts, [post(user, "before, same clock")], partition=0, timestamp_ms=clock(min(skew, 60))
        )
        worker.post("/v1/posts", post(user, "before, by HTTP"))
        eventually(lambda: len(rated(worker, user)) == 3)  # noqa: B023
        sent[user] = clock(skew)
        topics.produce(deletions, [{"user": user}], timestamp_ms=sent[user])
        eventually(lambda: not rated(worker, user))  # noqa: B023
        worker.post("/v1/posts", post(user, "after, by HTTP"))
        topics.produce(
            posts, [post(user, "after, same clock")], partition=0, timestamp_ms=clock(min(skew, 60))
        )

    def check(worker):
        drain(topics, worker, deletions, posts)
        left = {user: rated(worker, user) for user in SKEWS}
        assert left == {user: {"after, by HTTP", "after, same clock"} for user in SKEWS}

    check(worker)
    for user in SKEWS:  # as a producer that retries
        topics.produce(deletions, [{"user": user}], timestamp_ms=sent[user])
    check(worker)
    assert worker.stop() == 0
    for name in (posts, deletions):
        topics.rewind(group, name)
    flags = worker.command[worker.command.index("--broker") :]
    check(server(*flags, name="empty").start())


def test_it_keeps_its_place_in_a_backlog(topics, worker):
    exact = [
        (f"{name} {user}", name, skew) for name in ("deletions", "stamped") for user, skew in SKEWS.items()
    ]
    estimated = [("gone right", "gone", 0), ("gone slow", "gone", -600)]
    worker.post("/v1/posts", [post(user, "stored") for user, _, _ in exact + estimated])
    assert worker.stop() == 0
    time.sleep(0.2)
    topics.produce("posts", [post(user, "waiting") for user, _, _ in exact], partition=0)
    topics.produce("shop", [post("one clock", "before")], timestamp_ms=clock(60))
    for user, name, skew in [*exact, *estimated, ("one clock", "gone", 60)]:
        topics.produce(name, [{"user": user}], timestamp_ms=clock(skew))
    topics.produce("posts", [post(user, "after") for user, _, _ in exact + estimated], partition=0)
    topics.produce("shop", [post("one clock", "after")], timestamp_ms=clock(60))
    worker.start()
    users = ["one clock", *(user for user, _, _ in exact + estimated)]
    eventually(lambda: all(rated(worker, user) == {"after"} for user in users))
    drain(topics, worker, "posts", "shop", "deletions", "gone")
    assert {user: rated(worker, user) for user in users} == {user: {"after"} for user in users}
    assert worker.output.count("its arrival is an estimate") == 2


def test_fixed_letters_keep_their_places_before_and_after_it(topics, worker, tmp_path):
    topics.produce("posts", [post("ann", "before") | {"stars": "typo"}], timestamp_ms=clock(60))
    topics.produce("deletions", [{"user": "ann"}], timestamp_ms=clock(-5))
    worker.post("/v1/posts", post("bob", "before"))
    topics.produce("deletions", [{"typo": "bob"}], timestamp_ms=clock(-5))
    letters = eventually(lambda: len(found := streamer_json("dead-letters", *topics.flags)) == 2 and found)
    worker.post("/v1/posts", post("bob", "after"))
    for letter in letters:
        letter["record"] = letter["record"].replace(': "typo"', ": 4").replace("typo", "user")
    (tmp_path / "fixed.jsonl").write_text("\n".join(map(json.dumps, letters)))
    streamer("dead-letters", *topics.flags, "--resend", tmp_path / "fixed.jsonl")
    drain(topics, worker, "posts", "deletions")
    assert (rated(worker, "ann"), rated(worker, "bob")) == (set(), {"after"})
