"""How fresh the pushed lists are, on real Kafka: a pass after a restart, then under a steady stream of posts.

    python -m benchmarks.speed.pushing DATA

It takes about six minutes on an idle machine, with training off. `--size 10000000 --seconds 0` has a million users.
"""

import argparse
import asyncio
import gc
import json
import tempfile
import time
from bisect import bisect
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import numpy as np
import uvloop
from aiokafka import AIOKafkaConsumer, TopicPartition

from benchmarks.speed.measuring import megabytes, report, report_times, times_of
from benchmarks.speed.streaming import TICK, as_records, fill, produce_live
from benchmarks.speed.workload import Workload
from streamer.engine.pushing.neighbors import KEPT
from tests.support.basics import eventually
from tests.support.broker import JarBroker
from tests.support.server import Server
from tests.support.topics import Topics

AGE, LISTS = "streamer_oldest_list_age_seconds", "streamer_lists_total"
WATCHED, COMPARED = 2_000, 300
PROBE_EVERY = 20
PASS_SECONDS = 100
NEIGHBOR_SECONDS = 30
"""Only the posts of the first seconds are traced to lists, as who is whose neighbour drifts."""


def load(workload, topics, worker, scratch):
    workload.write_items(items := scratch / "items.jsonl")
    fill(topics, "posts", workload.records())
    topics.produce("items", items.read_bytes().splitlines())
    worker.start()
    started = time.perf_counter()
    eventually(lambda: worker.status()["posts"] == workload.size, 7200, every=0.25)
    report("A backlog, with titles and no reads", workload.size / (time.perf_counter() - started), "posts/s")
    report("Peak resident memory", megabytes(worker.process.pid), "MB")
    for name in "after it", "again":
        report(f"Stop, {name}", *times_of(lambda _: worker.stop(), [0]), "s")
        assert worker.process.returncode == 0
        report("Ready after a restart", *times_of(lambda _: worker.start(), [0]), "s")
    report("Resident memory then", megabytes(worker.process.pid), "MB")
    report("On disk", worker.status()["bytes_on_disk"] / 1e6, "MB")


def first_pass(worker):
    """Nearly every list is new, as a backlog leaves little time for them. A long pass is timed by its start."""
    eventually(lambda: worker.metric(LISTS), 600, every=0.1)
    started, used = time.perf_counter(), worker.metric("process_cpu_seconds_total")
    eventually(lambda: not worker.metric(AGE) or time.perf_counter() > started + PASS_SECONDS, 600, every=0.5)
    seconds, lists = time.perf_counter() - started, worker.metric(LISTS)
    each = (worker.metric("process_cpu_seconds_total") - used) / lists
    report(
        f"A pass over {lists:,.0f} users", seconds, "s", f"{seconds / lists / 60e-6:.1f} minutes a million"
    )
    report("Processor time for each", each * 1e3, "ms")


def live_posts(workload, worker, count):
    """Now and then a probe: an author's only post, on the first item of their list, which must then leave it."""
    posts, probes = [workload.live_post() for _ in range(count)], {}
    for post in posts[::PROBE_EVERY]:
        if post["user"] not in probes:
            probes[post["user"]] = post["item"] = worker.items(post["user"], k=1)[0]["item"]
            post["id"] = "probe"
    return posts, probes


async def stream(topics, worker, posts, probes, watched, rate):
    """By user: when each post was due; and for probes and the watched, when each list came, and the list."""
    posted, lists, ages, pairs = defaultdict(list), defaultdict(list), [], []
    wanted = {user.encode() for user in (*probes, *watched)}

    async def consume(consumer):
        while True:
            for records in (await consumer.getmany(timeout_ms=100)).values():
                for record in records:
                    if record.key in wanted:
                        lists[record.key.decode()].append((time.time(), record.value))

    async with AIOKafkaConsumer(bootstrap_servers=topics.hosts) as consumer:
        consumer.assign([TopicPartition(f"{topics.prefix}recommendations", number) for number in range(4)])
        await consumer.seek_to_end()
        reading, start = asyncio.create_task(consume(consumer)), {}
        records = as_records(posts)
        records[0] = (b"first", records[0][1])
        writing = asyncio.create_task(
            produce_live(topics.hosts, f"{topics.prefix}posts", records, start, rate)
        )
        end = time.time() + len(posts) / rate
        while time.time() < end - 8:
            await asyncio.sleep(2)
            metrics = (await asyncio.to_thread(worker.http.get, "/metrics")).text
            ages.append(float(metrics.partition(f"\n{AGE} ")[2].split()[0]))
        for user in list(watched)[:COMPARED]:
            live = await asyncio.to_thread(worker.items, user)
            pairs.append((live, json.loads(lists[user][-1][1])["items"] if lists[user] else watched[user]))
        await writing
        await asyncio.sleep(1)
        reading.cancel()
    for number, post in enumerate(posts):
        posted[post["user"]].append((start[b"first"] + number / rate // TICK * TICK, post.get("id")))
    return posted, lists, ages, pairs


def author_waits(probes, posted, lists, end):
    for user, item in probes.items():
        due = next(due for due, is_probe in posted[user] if is_probe)
        answers = [(came, json.loads(value)) for came, value in lists[user]]
        before = [answer for came, answer in answers if came < due]
        if before and all(entry["item"] != item for entry in before[-1]["items"]):
            continue  # the item had left by itself
        new = (
            came
            for came, answer in answers
            if datetime.fromisoformat(answer["time"]).timestamp() > due
            and all(entry["item"] != item for entry in answer["items"])
        )
        yield next(new, end) - due


def neighbor_waits(neighbors, posted, lists, end):
    """Until the user's next record. A list that did not change noticeably counts as waiting."""
    until = min(posts[0][0] for posts in posted.values() if posts) + NEIGHBOR_SECONDS
    for user, others in neighbors.items():
        came = [*(came for came, _ in lists[user]), end]
        yield from (
            came[bisect(came, due)] - due for other in others for due, _ in posted[other] if due < until
        )


def under_posts(workload, topics, worker, rate, seconds):
    users = [f"u{user}" for user in dict.fromkeys(workload.some_users(WATCHED))]
    watched = {user: worker.items(user) for user in users}
    neighbors = {
        user: [other["user"] for other in worker.get(f"/v1/users/{user}/neighbors")["neighbors"]]
        for user in users
    }
    posts, probes = live_posts(workload, worker, rate * seconds)
    counts = [(LISTS, {}), (LISTS, {"outcome": "published"}), ("process_cpu_seconds_total", {})]
    before = [worker.metric(name, **labels) for name, labels in counts]
    posted, lists, ages, pairs = uvloop.run(stream(topics, worker, posts, probes, watched, rate))
    end = time.time()
    ranked, sent, used = (
        np.subtract([worker.metric(name, **labels) for name, labels in counts], before) / seconds
    )

    report(
        f"Lists ranked, at {rate:,} posts/s", ranked, "a second", f"{sent:,.0f} sent; {used:.0%} of a core"
    )
    report_times("From a post to its author's list", list(author_waits(probes, posted, lists, end)))
    for name, some in (
        ("the closest neighbour", slice(1)),
        ("the second to fourth", slice(1, 4)),
        (f"any of the closest {KEPT}", slice(KEPT)),
    ):
        chosen = {user: others[some] for user, others in neighbors.items()}
        report_times(f"From a post by {name} to a new list", list(neighbor_waits(chosen, posted, lists, end)))
    report("The oldest list, at its oldest", max(ages), "s")
    items = [[[entry["item"] for entry in entries] for entries in pair] for pair in pairs]
    for name, shares in (
        (
            "Lists whose items or order differ from the live answer",
            [live != pushed for live, pushed in items],
        ),
        ("Lists whose first item differs", [live[0] != pushed[0] for live, pushed in items]),
        ("Live items that the pushed list lacks", [len({*live} - {*pushed}) / 10 for live, pushed in items]),
    ):
        report(name, 100 * np.mean(shares), "%")
    report("Peak resident memory", megabytes(worker.process.pid), "MB")


def topic_sizes(broker, topics):
    for name in ("facts", "recommendations"):
        logs = broker.folder.glob(f"**/{topics.prefix}{name}-*/*.log")
        report(f"The topic {name}, on disk", sum(log.stat().st_size for log in logs) / 1e6, "MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--rate", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    workload = Workload(arguments.data, arguments.size, arguments.seed)
    gc.set_threshold(1_000_000)  # a pause of the load generator would count as the server's
    with (
        tempfile.TemporaryDirectory(prefix="streamer-speed-") as folder,
        JarBroker((scratch := Path(folder)) / "kafka", "log.cleaner.backoff.ms=15000") as broker,
    ):
        topics = Topics(broker.hosts).prepare()
        worker = Server(scratch / "worker", *topics.flags, "--no-train")
        try:
            load(workload, topics, worker, scratch)
            first_pass(worker)
            if arguments.seconds:
                under_posts(workload, topics, worker, arguments.rate, arguments.seconds)
            topic_sizes(broker, topics)
        finally:
            worker.kill()


if __name__ == "__main__":
    main()
