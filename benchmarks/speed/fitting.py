"""What a fit of the ranker costs a server that goes on answering."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import httpx

from benchmarks.speed.measuring import megabytes, megabytes_with_children, report, report_times, times_of
from tests.support.server import Server


def ranker_fit(workload, folder):
    users = cycle(workload.some_users(10_000))
    with Server(folder, "--no-train") as server, ThreadPoolExecutor(1) as pool:

        def lists(count):
            return times_of(lambda _: server.items(f"u{next(users)}"), range(count))

        report_times("A list over HTTP", lists(2_000))
        report("The server's peak memory, with titles", megabytes(server.process.pid), "MB")
        before = peak = megabytes_with_children(server.process.pid)
        started, seconds = time.perf_counter(), []
        fit = pool.submit(httpx.post, f"{server.url}/v1/ranker/train", timeout=3600)
        while not fit.done():
            seconds += lists(20)
            peak = max(peak, megabytes_with_children(server.process.pid))
            time.sleep(0.2)
        examples = fit.result().raise_for_status().json()["examples"]
        report("A fit of the ranker", time.perf_counter() - started, "s", f"{examples:,} examples")
        report("  takes at most", peak - before, "MB more")
        report_times("  a list meanwhile", seconds)
        report("  the slowest", max(seconds) * 1e3, "ms")
        server.stop()
