"""What a transformer's reading costs a Kafka backlog. It needs the extra `neural`.

python -m benchmarks.speed.reading DATA
"""

import argparse
import signal
import tempfile
import time
from pathlib import Path

from benchmarks.speed.measuring import report
from benchmarks.speed.streaming import fill
from benchmarks.speed.workload import Workload
from tests.support.basics import eventually
from tests.support.broker import JarBroker
from tests.support.server import Server
from tests.support.topics import Topics

FIRST = 20_000
"""These keep the transformer busy before the backlog comes."""


def texts_read(worker):
    neural = worker.status()["scorer"]["neural"]
    return round(neural["backlog"] * neural["read_share"] / (1 - neural["read_share"]))


def backlog_rate(workload, hosts, folder, converter):
    topics = Topics(hosts).prepare()
    fill(topics, "posts", workload.records(last=FIRST))
    with Server(folder, *topics.flags, "--no-train", "--converter", converter) as worker:
        eventually(lambda: worker.status()["posts"] == FIRST)
        if converter == "neural":
            eventually(lambda: texts_read(worker), 600)
        worker.process.send_signal(signal.SIGSTOP)
        fill(topics, "posts", workload.records(FIRST))
        worker.process.send_signal(signal.SIGCONT)
        started, before = time.perf_counter(), converter == "neural" and texts_read(worker)
        eventually(lambda: worker.status()["posts"] == workload.size, 600, every=0.1)
        seconds = time.perf_counter() - started
        if converter == "neural":
            report("Texts read during the backlog", (texts_read(worker) - before) / seconds, "a second")
    return (workload.size - FIRST) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=500_000)
    arguments = parser.parse_args()
    workload = Workload(arguments.data, arguments.size)
    with (
        tempfile.TemporaryDirectory(prefix="streamer-speed-") as folder,
        JarBroker(Path(folder, "kafka")) as broker,
    ):
        for turn, converter in enumerate(("auto", "neural") * 2):
            rate = backlog_rate(workload, broker.hosts, Path(folder, str(turn)), converter)
            report(f"Kafka to applied state, under {converter}", rate, "posts/s")


if __name__ == "__main__":
    main()
