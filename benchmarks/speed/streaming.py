"""Through Kafka, with the broker on the same machine: ingest, restart, reads under writes, and freshness."""

import asyncio
import json
import time
from datetime import datetime
from itertools import islice

import numpy as np
import uvloop
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from benchmarks.speed.http_load import list_paths, load
from benchmarks.speed.measuring import megabytes, megabytes_with_children, report, report_times, times_of
from streamer.kafka.clients import started
from streamer.kafka.sender import Sender
from streamer.settings import Broker
from tests.support.basics import eventually
from tests.support.server import Server
from tests.support.topics import Topics

POSTS_PER_SECOND = 1_000
SECONDS = 10
TICK = 0.005
"""The live producer sends what is due this often, as a producer with a short linger does."""


def fill(topics, name, records):
    async def run():
        async with started(Sender(Broker(topics.hosts, topics.prefix), {topics.prefix + name: 4})) as sender:
            while some := [(key, value, []) for key, value in islice(records, 20_000)]:
                await sender.send_by_key(name, some)

    uvloop.run(run())


def ingest(workload, topics, worker):
    """From the first post that is applied to the last, with a full backlog waiting."""
    fill(topics, "posts", workload.records())
    worker.start()
    timeline, waits, sizes = [], [], []
    eventually(worker.scored, 120, every=0.01)
    timeline.append((time.perf_counter(), worker.status()["posts"]))
    while timeline[-1][1] < workload.size:
        time.sleep(0.01 if workload.size < 100_000 else 0.25)
        waits += times_of(worker.items, [f"u{workload.users[len(waits)]}"])
        timeline.append((time.perf_counter(), worker.status()["posts"]))
        if timeline[-1][0] - timeline[0][0] >= len(sizes) + 1:
            sizes.append(megabytes_with_children(worker.process.pid))
        assert timeline[-1][0] - timeline[0][0] < 7200
    times, counts = np.array(timeline).T
    rate = (counts[-1] - counts[0]) / (times[-1] - times[0])
    last_fifth = workload.size / 5 / (times[-1] - np.interp(0.8 * workload.size, counts, times))
    report("Kafka to applied state", rate, "posts/s", f"{last_fifth:,.0f} in the last fifth")
    if waits:
        report_times("A recommendation during that backlog", waits)
    assert worker.status()["ratings"] == workload.size == worker.scored()

    def settled():
        sizes.append(megabytes_with_children(worker.process.pid))
        scorer = worker.status()["scorer"]
        return (
            worker.metric("streamer_trainings_total")
            and not scorer["rescoring"]
            and not worker.metric("streamer_training")
        )

    time.sleep(3)
    eventually(settled, 1800, every=0.5)
    report("Trained and scored again, after", time.perf_counter() - times[-1], "s")
    report("Peak resident memory", megabytes(worker.process.pid), "MB")
    report("The same with its helper processes, sampled each second", max(sizes), "MB")
    return rate


def peer_ingest(workload, hosts, peers, ours):
    topics = Topics(hosts)
    topics.create("peers", partitions=4)
    fill(topics, "peers", workload.records(last=400_000))
    for name, count, script, *more in (
        ("Faust, textbook", 15_000, "faust_app"),
        ("Quix Streams with VADER", 30_000, "quix_app", "vader"),
        ("Quix Streams with this scorer", 400_000, "quix_app", "streamer"),
    ):
        rate = peers(script, hosts, f"{topics.prefix}peers", min(count, workload.size), *more)
        report(name, rate, "posts/s", f"streamer is {ours / rate:.2f} times that")


def restart(workload, worker):
    before = worker.items(f"u{workload.users[0]}")
    started_at = time.perf_counter()
    assert worker.stop() == 0
    report("Stop", time.perf_counter() - started_at, "s")
    started_at = time.perf_counter()
    worker.start()
    report("Ready after a restart", time.perf_counter() - started_at, "s")
    report("Resident memory after it", megabytes(worker.process.pid), "MB")
    assert worker.items(f"u{workload.users[0]}") == before
    worker.post("/v1/posts", workload.live_post())
    eventually(
        lambda: worker.metric("streamer_lists_total")
    )  # so it has joined its groups and read its lists


async def produce_live(hosts, topic, posts, sent_at=None, rate=POSTS_PER_SECOND):
    """Open-loop: each post goes when it is due, whatever became of those before it."""
    async with AIOKafkaProducer(bootstrap_servers=hosts, acks="all") as producer:
        await producer.partitions_for(topic)
        start, deliveries = time.time(), []
        for number, (user, value) in enumerate(posts):
            due = start + number / rate // TICK * TICK
            if (wait := due - time.time()) > 0:
                await asyncio.sleep(wait)
            if sent_at is not None:
                sent_at[user] = due
            deliveries.append(await producer.send(topic, value, key=user))
        await asyncio.gather(*deliveries)


def as_records(posts):
    return [(post["user"].encode(), json.dumps(post).encode()) for post in posts]


def reads(workload, topics, worker):
    paths = list_paths(workload.some_users(50_000))

    def under_writes(workers, asked, rate=None, seconds=SECONDS):
        posts = as_records(workload.live_post() for _ in range((seconds + 1) * POSTS_PER_SECOND))

        async def run():
            writing = asyncio.create_task(produce_live(topics.hosts, f"{topics.prefix}posts", posts))
            await asyncio.sleep(1)
            latencies = await load([each.port for each in workers], asked, seconds, rate)
            await writing
            return latencies

        return uvloop.run(run())

    under_writes([worker], paths, 500, seconds=5)
    empty = len(under_writes([worker], [b"/readyz"], seconds=6)) / 6
    full = len(under_writes([worker], paths, seconds=6)) / 6
    report("An empty route, with 1,000 posts/s arriving", empty, "requests/s")
    report("Recommendations, the same", full, "requests/s", f"{full / empty:.2f} of the empty route")
    for rate in (1000, 2000):
        report_times(f"Recommendations at {rate:,} requests/s, the same", under_writes([worker], paths, rate))
    return paths


def second_worker(workload, topics, worker):
    paths = list_paths(workload.some_users(50_000))
    report(
        "Recommendations from one worker, no writes",
        len(uvloop.run(load([worker.port], paths, 8))) / 8,
        "requests/s",
    )
    started_at = time.perf_counter()
    with Server(worker.data.with_name("second"), *topics.flags) as second:
        report("A new worker rebuilds from the log and is ready in", time.perf_counter() - started_at, "s")
        eventually(lambda: not second.status()["scorer"]["rescoring"], 600, every=0.5)
        assert second.items(f"u{workload.users[0]}") == worker.items(f"u{workload.users[0]}")
        time.sleep(8)
        answered = len(uvloop.run(load([worker.port, second.port], paths, 8)))
        report("Recommendations from two workers, no writes", answered / 8, "requests/s")
        assert second.stop() == 0


async def _round_trips(hosts, source, sink, posts, is_answer):
    sent_at, latencies = {}, []
    async with AIOKafkaConsumer(bootstrap_servers=hosts) as consumer:
        consumer.assign([TopicPartition(sink, number) for number in range(4)])
        await consumer.seek_to_end()
        writing = asyncio.create_task(produce_live(hosts, source, posts, sent_at))
        deadline = time.time() + len(posts) / POSTS_PER_SECOND + 5
        while len(latencies) < len(posts) and time.time() < deadline:
            for records in (await consumer.getmany(timeout_ms=100)).values():
                now = time.time()
                for record in records:
                    if record.key in sent_at and is_answer(record, sent_at[record.key]):
                        latencies.append(now - sent_at.pop(record.key))
        await writing
    return latencies + [deadline - due for due in sent_at.values()]  # what never came counts as very late


def freshness(workload, topics, worker):
    """Each author posts once, on the first item of their list; the answer is a later list without that item."""
    users = [f"u{user}" for user in dict.fromkeys(workload.some_users(2 * SECONDS * POSTS_PER_SECOND))]
    first = {user: worker.items(user, k=1)[0]["item"] for user in users[: SECONDS * POSTS_PER_SECOND]}
    posts = as_records(workload.live_post(user, item) for user, item in first.items())

    def is_new_list(record, sent):
        answer = json.loads(record.value)
        gone = all(entry["item"] != first[answer["user"]] for entry in answer["items"])
        return gone and datetime.fromisoformat(answer["time"]).timestamp() > sent

    topics.create("echo", partitions=4)
    echo, source, sink = (topics.prefix + name for name in ("echo", "posts", "recommendations"))
    ours = uvloop.run(_round_trips(topics.hosts, source, sink, posts, is_new_list))
    report_times("Post produced to its author's new list consumed", ours)
    report_times(
        "A bare Kafka round trip", uvloop.run(_round_trips(topics.hosts, echo, echo, posts, lambda *_: True))
    )
