"""How long a plain request waits behind each of the largest requests, writes and erasures, and a list with reviews.

    python -m benchmarks.speed.stalls DATA [--state FOLDER]

It loads a worker through Kafka. With --state it serves a copy of that folder instead, with no broker. Beside each
longest wait is the most processor time that the worker's loop used during one, which a busy host changes less.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from itertools import count, cycle
from pathlib import Path

import numpy as np
import uvloop
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from benchmarks.speed.measuring import report, report_times
from benchmarks.speed.streaming import ingest
from benchmarks.speed.workload import Workload
from tests.support.basics import eventually
from tests.support.broker import JarBroker
from tests.support.server import Server
from tests.support.topics import Topics

MANY = 20_000
LISTS = 1_000


def send(server, path, body=None, method=None):
    """Returns the status. The answer is not parsed, which would hold up the thread that times."""
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=600)) as connection:
        connection.request(method or ("POST" if body else "GET"), path, body)
        (response := connection.getresponse()).read()
        assert response.status in (200, 422), (path, response.status)
        return response.status


def timed_gets(server, paths):
    """For each, the seconds that it took, and those for which the worker's loop ran meanwhile."""
    clock = Path(f"/proc/{server.process.pid}/schedstat")

    def now():
        return np.array([time.perf_counter(), int(clock.read_text().split()[0]) / 1e9])

    with closing(HTTPConnection("127.0.0.1", server.port, timeout=600)) as connection:
        for path in paths:
            started = now()
            connection.request("GET", path)
            (response := connection.getresponse()).read()
            assert response.status == 200
            yield now() - started


def behind(server, users, name, work):
    with ThreadPoolExecutor(1) as pool:
        started, running, waits = time.perf_counter(), pool.submit(work), []
        for wait in timed_gets(server, (f"/v1/users/u{user}/recommendations" for user in cycle(users))):
            waits.append(wait)
            if running.done():
                break
            time.sleep(0.002)
    longest, used = np.max(waits, axis=0) * 1e3
    refused = ", and was refused" * (running.result() == 422)
    report(
        name,
        longest,
        "ms",
        f"{used:4.0f} of processor time; it took {time.perf_counter() - started:.2f} s{refused}",
    )


def lists_with_reviews(server, workload):
    for name in ("A list with reviews=3, from a cold start", "The same for other users"):
        paths = [f"/v1/users/u{user}/recommendations?reviews=3" for user in workload.some_users(LISTS)]
        waits, used = np.array(list(timed_gets(server, paths))).T
        report_times(name, waits)
        report_times("  in processor time", used)


def writes(workload):
    """They also store the extremes that the reads and erasures meet."""
    texts, users = cycle(workload.texts), np.unique(workload.users)[:MANY].tolist()
    items, longest = [f"i{n}" for n in range(MANY)], " ".join(workload.texts)[:100_000]
    for name, kind, events in (
        (
            "reviews of one item",
            "posts",
            [{"user": f"u{n}", "item": "hit", "id": f"hit{n}", "text": next(texts)} for n in users],
        ),
        (
            "reviews by one user",
            "posts",
            [{"user": "bot", "item": item, "id": f"bot{item}", "text": next(texts)} for item in items],
        ),
        (
            "check-ins at one place",
            "checkins",
            [{"user": "regular", "item": "i1", "id": n} for n in range(MANY)],
        ),
        (
            "votes by one reader",
            "votes",
            [{"user": "voter", "post": f"hit{n}" if n % 2 else f"boti{n % MANY}", "value": 1} for n in users],
        ),
        (
            "friends of one user",
            "interactions",
            [
                {"user": one, "to": other, "kind": "friend"}
                for n in users
                for one, other in (("star", f"u{n}"), (f"u{n}", "star"))
            ],
        ),
        ("longest texts", "posts", [{"user": f"u{n}", "item": "saga", "text": longest} for n in users[:150]]),
        ("new items", "items", [{"item": f"new{n}", "title": next(texts)[:60]} for n in range(10_000)]),
    ):
        bodies = [json.dumps(events[at : at + 10_000]).encode() for at in range(0, len(events), 10_000)]
        yield f"Writing {len(events):,} {name}", f"/v1/{kind}", bodies


def reads(workload, user):
    items = [f"i{n}" for n in range(1_000)]
    for path in (
        f"/v1/users/{user}/recommendations?k=100&reviews=3",
        f"/v1/users/{user}/recommendations?k=1000&reviews=10",
        f"/v1/users/{user}/recommendations?k=1000&offset=10000",
        f"/v1/users/{user}/recommendations?k=1000&max_per_category=1",
        "/v1/users/voter/recommendations?k=30&reviews=3",
        "/v1/users/star/recommendations",
        "/v1/users/star/recommendations?method=paper",
        "/v1/users/star/neighbors?method=paper",
        "/v1/users/bot/recommendations?method=paper",
        "/v1/users/bot",
        "/v1/items/hit",
        "/v1/items/hit/reviews?k=1000&offset=500",
        "/v1/items/hit/reviews?reader=voter&method=empathy",
        "/v1/items/saga/reviews?k=1000",
        "/v1/items/hit/similar?reader=voter&k=1000",
        "/v1/items/hit/similar?reader=bot",
        "/v1/items/hit/similar?reader=voter&method=paper",
        "/v1/items?q=a&k=100",
        "/",
        "/user?id=bot",
        "/user?id=star",
        f"/item?id=i{np.bincount(workload.items).argmax()}&reader=voter",
        f"/why?user={user}&item=i7",
        "/search?q=the",
    ):
        yield path.removeprefix("/v1"), path, [None]
    for name, path, body in (
        ("1,000 lists", "recommendations", [{"user": f"u{n}"} for n in workload.some_users(1_000)]),
        ("1,000 each of history and candidates", "recommendations", {"history": items, "candidates": items}),
        (
            "1,000 such requests",
            "recommendations",
            [{"history": items, "candidates": items, "k": 10}] * 1_000,
        ),
        ("Scoring 150 of the longest texts", "score", [{"text": " ".join(workload.texts)[:100_000]}] * 150),
    ):
        yield name, f"/v1/{path}", [json.dumps(body).encode()]


def erasures(workload):
    yield "Erasing one of a user's 20,000 posts", "/v1/users/bot/posts/boti1", [None]
    for name, target in (
        ("friends", "users/star"),
        ("votes", "users/voter"),
        ("reviews", "users/bot"),
        ("check-ins at one place", "users/regular"),
        ("reviews, an item", "items/hit"),
    ):
        yield f"Erasing {MANY:,} {name}", f"/v1/{target}", [None]
    yield "Erasing 150 of the longest texts", "/v1/items/saga", [None]
    body = json.dumps([{"user": f"u{n}"} for n in range(workload.user_count)[-10_000:]]).encode()
    yield "Erasing 10,000 users", "/v1/deletions", [body]


async def behind_a_record(topics, users):
    """The round trips of plain records, on the same partition, until the long one is answered."""
    consumer = AIOKafkaConsumer(f"{topics.prefix}responses", bootstrap_servers=topics.hosts)
    async with consumer, AIOKafkaProducer(bootstrap_servers=topics.hosts) as producer:
        await consumer.seek_to_end()
        answered, numbers = set(), count()

        async def ask(**request):
            await producer.send(f"{topics.prefix}requests", json.dumps(request).encode(), partition=0)

        async def plain():
            started, number = time.perf_counter(), next(numbers)
            await ask(id=number, user=f"u{users[number % len(users)]}")
            while b"%d" % number not in answered:
                answered.add((await consumer.getone()).key)
            return time.perf_counter() - started

        usual = [await plain() for _ in range(300)][20:]
        await ask(id="long", user="voter", k=100, reviews=10)
        waits = [await plain()]
        while b"long" not in answered:
            waits.append(await plain())
    for name, seconds in (("A round trip through `requests`", usual), ("  behind a long record", waits)):
        report(
            name,
            max(seconds) * 1e3,
            "ms",
            f"at most; median {np.median(seconds) * 1e3:.1f}, of {len(seconds):,}",
        )


def stalls(workload, server, topics):
    users = [user for user in workload.some_users(2_000) if user < workload.user_count - 10_000] or [0]
    lists_with_reviews(server, workload)
    print("The longest wait of a plain list behind:")
    measure = partial(behind, server, users)

    def run(cases, method=None):
        for name, path, bodies in cases:
            verb = None if bodies[0] else method
            measure(name, lambda: max(send(server, path, body, verb) for body in bodies))  # noqa: B023

    measure("Nothing", partial(time.sleep, 3))
    run(writes(workload))
    run(reads(workload, f"u{users[0]}"))
    if topics:
        measure("A long record on `requests`", lambda: uvloop.run(behind_a_record(topics, users)))
    run(erasures(workload), "DELETE")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--state", type=Path, help="A folder that holds the workload of this size.")
    parser.add_argument("--size", type=int, default=1_000_000)
    arguments = parser.parse_args()
    workload, topics = Workload(arguments.data, arguments.size), None
    sys.setswitchinterval(0.0005)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="streamer-stalls-")))
        if arguments.state:
            server = stack.enter_context(Server(shutil.copytree(arguments.state, scratch / "state")))
        else:
            topics = Topics(stack.enter_context(JarBroker(scratch / "kafka")).hosts).prepare()
            stack.callback((server := Server(scratch / "state", *topics.flags)).kill)
            ingest(workload, topics, server)
            workload.write_items(items := scratch / "items.jsonl")
            topics.produce("items", items.read_bytes().splitlines())
            eventually(lambda: server.scored() == workload.size + workload.item_count, 600, every=0.5)
        stalls(workload, server, topics)


if __name__ == "__main__":
    main()
