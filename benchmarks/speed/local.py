"""With no broker: file import, and top tens in process."""

import time

import numpy as np

from benchmarks.speed.measuring import calmest, megabytes, report, report_times
from streamer import Engine, Post
from tests.support.server import Server, streamer, streamer_json

PEER_ROWS = 10_000
ASKED = 30_000
SURPRISE_LIMIT = 100_000
"""Surprise's kNN holds a dense matrix of all pairs of users."""


def file_import(workload, folder, peers):
    """The whole command: start-up, reading, scoring, storing, training and scoring again."""
    path = folder.with_suffix(".csv")
    workload.write_csv(path)
    started = time.perf_counter()
    streamer("import", path, "--data", folder, timeout=7200)
    rate = workload.size / (time.perf_counter() - started)
    (status,) = streamer_json("status", "--data", folder)
    assert status["ratings"] == workload.size
    report("streamer import", rate, "posts/s", f"{status['bytes_on_disk'] / 1e6:,.0f} MB on disk")
    if peers:
        workload.write_csv(path, last=PEER_ROWS)
        peer = peers("pandas_vader", path)
        report("pandas and VADER", peer, "posts/s", f"{rate / peer:.1f} times slower")
    path.unlink()
    workload.write_items(path := folder.with_suffix(".jsonl"))
    streamer("import", path, "--data", folder, timeout=7200)


def restart(workload, folder):
    started = time.perf_counter()
    with Server(folder) as server:
        report("A server with no broker is ready in", time.perf_counter() - started, "s")
        assert server.status()["ratings"] == workload.size
        report("Its peak resident memory", megabytes(server.process.pid), "MB")
        server.stop()


def check_list(engine, answer):
    seen = set(engine._state.index.feedback_of(answer["user"])[0])
    listed = {entry["item"] for entry in answer["items"]}
    assert len(listed) == 10 and not listed & seen


def top_ten(workload, folder, peers):
    asked = workload.some_users(ASKED)
    new_items = workload.rng.choice(workload.items, len(asked))
    rated = list(zip(asked, new_items.tolist(), strict=True))[: workload.size // 10]
    with Engine(folder) as engine:

        def timed(name, work, inputs):
            seconds = []
            for each in inputs:
                started = time.perf_counter()
                answer = work(each)
                seconds.append(time.perf_counter() - started)
                check_list(engine, answer)
            report_times(name, seconds, "µs")
            report("  in its calmest tenth", calmest(seconds) * 1e6, "µs median")
            return calmest(seconds)

        engine.recommend("u0")
        reading = timed("Top 10", lambda user: engine.recommend(f"u{user}"), asked)
        timed(
            "Top 10 by the paper's method",
            lambda user: engine.recommend(f"u{user}", method="paper"),
            asked[:500],
        )

        def rate_and_top(pair):
            engine.add([Post(user=f"u{pair[0]}", item=f"i{pair[1]}", stars=5, time=now)], sync=False)
            return engine.recommend(f"u{pair[0]}")

        now = next(workload.rows(workload.size - 1))[-1]
        updating = timed("One new rating, stored, then the top 10", rate_and_top, rated)
    if not peers:
        return
    path = folder.with_suffix(".npz")
    np.savez(
        path,
        users=workload.users,
        items=workload.items,
        stars=workload.stars,
        asked=asked,
        new_items=new_items,
    )
    rivals = [
        ("LensKit's user kNN", "lenskit", reading),
        ("implicit's ALS: partial fit, top 10", "als", updating),
    ]
    if workload.size <= SURPRISE_LIMIT:
        rivals.append(("Surprise's kNN", "surprise", reading))
    for name, script, ours in rivals:
        seconds = peers("top_ten", path, script)
        report_times(name, seconds, "µs")
        report(
            "  in its calmest tenth",
            calmest(seconds) * 1e6,
            "µs median",
            f"{calmest(seconds) / ours:.1f} times slower",
        )
