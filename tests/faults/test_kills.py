"""kill -9 at random moments."""

import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import httpx
import pytest

from streamer import Engine, Post
from streamer.sample import Community
from streamer.store.store import Store
from tests.faults.judge import assert_like_clean, clean_run, judge, stored
from tests.faults.load import KafkaLoad, dated_events, topic_of
from tests.support.answers import answers
from tests.support.basics import PATIENCE, eventually
from tests.support.server import streamer, streamer_json
from tests.support.topics import as_bytes


def test_workers_that_are_killed_under_load_lose_nothing(topics, server, rng, long):
    workers = [server(*topics.flags, name=name).start() for name in "ab"]
    kills = 50 if long else 2
    with KafkaLoad(topics, rng, rate=100 if long else 300) as load:
        for _ in range(kills):
            victim = rng.choice(workers)
            if rng.random() < 0.8:  # otherwise it may die while starting, or in a rebalance
                scored = victim.scored()
                eventually(lambda: victim.scored() > scored)  # noqa: B023
            time.sleep(rng.uniform(0, 1.5))
            victim.kill()
            victim.launch()
    print(f"{kills} kills.")
    judge(topics, workers, load)


def test_a_server_with_no_broker_keeps_every_write_that_it_answered(server, rng, long):
    local, events = server(), dated_events(rng)
    answered, unanswered = [], []

    def write():
        try:
            for _ in range(100_000):
                unanswered[:] = [event := next(events)]
                assert local.http.post(f"/v1/{topic_of(event)}", content=as_bytes(event)).status_code == 200
                answered.append(unanswered.pop())
        except httpx.TransportError:
            return

    kills = 50 if long else 3
    for number in range(kills + 1):
        local.start()
        for event in unanswered:  # only what was not answered is sent again
            local.http.post(f"/v1/{topic_of(event)}", content=as_bytes(event)).raise_for_status()
        answered += unanswered
        if number < kills:
            writer = threading.Thread(target=write)
            writer.start()
            time.sleep(rng.uniform(0.2, 1.5))
            local.kill()
            writer.join()

    def check():
        with clean_run(answered, local.data) as clean:
            assert_like_clean(local, clean)
        return answered

    eventually(check, every=1)
    print(f"{kills} kills; {len(answered):,} answered writes all kept.")


@pytest.mark.parametrize("on_kafka", [False, pytest.param(True, marks=[pytest.mark.kafka, pytest.mark.long])])
def test_a_kill_while_a_large_item_is_erased_leaves_none_of_it(request, server, on_kafka):
    topics = request.getfixturevalue("topics") if on_kafka else None
    victim, size = server(*topics.flags if topics else (), "--no-train").start(), 30_000
    for start in range(0, size, 1000):
        victim.post("/v1/posts", [{"user": n, "item": "hit", "stars": 5} for n in range(start, start + 1000)])
    victim.post("/v1/posts", {"user": "u", "item": "other", "stars": 5})

    def erase():
        with suppress(httpx.TransportError):
            victim.http.delete("/v1/items/hit")

    (eraser := threading.Thread(target=erase)).start()
    eventually(lambda: victim.status()["posts"] <= size, every=0.001)
    victim.post("/v1/posts", {"user": "v", "item": "other", "stars": 5})
    victim.kill()
    eraser.join()
    with closing(Store(victim.data, read_only=True)) as store:
        assert store.counts["posts"] > 2, "the erasure held up the other requests, or ended before the kill"

    assert streamer_json("status", "--data", victim.data)[0]["posts"] == 2
    assert streamer("export", "dump", "--data", victim.data).stdout.count('"hit"') == 1
    status = victim.start().status()
    assert (status["posts"], status["deletions"]) == (2, 1)
    assert [entry["item"] for entry in victim.items("w")] == ["other"]


ENDLESS = """
import time
from streamer import Engine
from streamer.cli import main
Engine.close = lambda *_, **__: time.sleep(600)  # so that it cannot finish before it is killed
main()
"""


@pytest.mark.long
def test_an_import_that_is_killed_and_repeated_equals_one_that_was_not(tmp_path, rng, long):
    rows = (
        f"u{rng.randrange(300)},i{rng.randrange(200)},{rng.choice(['good', 'bad', ''])}\n"
        for _ in range(60_000)
    )
    (tmp_path / "visits.csv").write_text("user,item,text\n" + "".join(rows))
    importing = ["import", tmp_path / "visits.csv", "--kind", "checkin", "--data"]
    streamer(*importing, tmp_path / "clean")
    killed = tmp_path / "killed"

    def logged_bytes():
        with suppress(FileNotFoundError):
            return sum(path.stat().st_size for path in set(killed.glob("rocksdb/*.log")) - old_logs)
        return 0

    for _ in range(10 if long else 2):
        old_logs, after = set(killed.glob("rocksdb/*.log")), rng.randrange(1, 3_000_000)
        process = subprocess.Popen(
            [sys.executable, "-c", ENDLESS, *map(str, importing), killed], stdout=subprocess.PIPE
        )
        try:
            eventually(lambda: logged_bytes() > after, every=0.005)  # noqa: B023
        finally:
            process.kill()
        process.communicate(timeout=PATIENCE)  # which also waits for the process that reads the files
        assert process.returncode == -9
    streamer(*importing, killed)
    with Engine(killed) as repeated, Engine(tmp_path / "clean") as clean:
        assert repeated.status()["posts"] == 60_000
        assert answers(repeated) == answers(clean)


@pytest.mark.long
def test_a_kill_in_training_and_one_in_rescoring_end_in_one_model_and_its_scores(server, rng):
    events = Community(users=60, items=40).history(1500, starred=0.7)
    # Enough texts for the re-scoring to be caught in the act.
    events += [
        Post(user="bulk", item=f"b{number}", text="The salsa was fine.", time=10**9)
        for number in range(40_000)
    ]
    local = server()
    with Engine(local.data) as engine:
        engine.add(events)
        engine.configure(ranker_version=0)  # so that only the converter trains
    settings = stored(local.data, "scorers")

    def training():
        children = subprocess.run(
            ["pgrep", "-P", str(local.process.pid), "-f", "spawn_main"], capture_output=True, check=False
        )
        return children.stdout

    local.start()
    eventually(training, every=0.02)
    local.kill()
    assert stored(local.data, "scorers") == settings
    local.start()
    eventually(lambda: local.status()["scorer"]["rescoring"], every=0.01)
    local.kill()
    local.start()
    assert [each["version"] for each in local.status()["scorer"]["versions"]] == [1]
    with clean_run(events, local.data) as clean:
        assert_like_clean(local, clean)
