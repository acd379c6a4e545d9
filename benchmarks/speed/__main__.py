"""The product beside its peers, on real text, at several sizes.

    python -m benchmarks.speed DATA --peers PYTHON

DATA holds the public sets that docs/reference/quality.md names, and `tweets/rated.jsonl.gz`.
PYTHON has benchmarks/peers.txt installed; without it only the product is timed. Run it on an idle Linux
machine. Ten million posts need about 30 GB of disk. Each row starts with the time of a fixed loop just then:
compare only rows where that is alike.
"""

import argparse
import gc
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import commands, local, streaming
from benchmarks.speed.fitting import ranker_fit
from benchmarks.speed.hostile import hostile
from benchmarks.speed.measuring import Peers
from benchmarks.speed.search import search
from benchmarks.speed.workload import Workload
from streamer.engine.warming import warm_up
from tests.support.basics import ROOT
from tests.support.broker import JarBroker
from tests.support.server import Server
from tests.support.topics import Topics

PARTS = (
    "text",
    "starts",
    "sets",
    "search",
    "import",
    "top",
    "fit",
    "commands",
    "hostile",
    "ingest",
    "reads",
    "freshness",
    "workers",
)
MILLION = 1_000_000


def without_broker(workload, parts, peers, scratch):
    folder = scratch / "local"
    if parts & {"import", "top", "fit", "commands", "hostile"}:
        local.file_import(workload, folder, "import" in parts and peers)
    if "top" in parts:
        local.restart(workload, folder)
        local.top_ten(workload, folder, peers)
    if "fit" in parts:
        ranker_fit(workload, folder)
    if "commands" in parts and workload.size <= MILLION:
        commands.commands(workload, folder)
        commands.routes(workload, folder)
    if "hostile" in parts and workload.size == MILLION:
        hostile(workload, folder)


def with_broker(workload, parts, peers, scratch):
    if not parts & {"ingest", "reads", "freshness", "workers"}:
        return
    with JarBroker(scratch / "kafka", "log.cleaner.backoff.ms=15000") as broker:
        topics = Topics(broker.hosts).prepare()
        worker = Server(scratch / "worker", *topics.flags)
        try:
            rate = streaming.ingest(workload, topics, worker)
            streaming.restart(workload, worker)
            for name, part in (
                ("freshness", streaming.freshness),
                ("reads", streaming.reads),
                ("workers", streaming.second_worker),
            ):
                if name in parts and MILLION // 10 <= workload.size <= MILLION:
                    part(workload, topics, worker)
        finally:
            worker.kill()
        if peers and "ingest" in parts:
            streaming.peer_ingest(workload, broker.hosts, peers, rate)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, MILLION, 10 * MILLION])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    parts = set(arguments.only)
    warm_up(training=True)
    gc.set_threshold(1_000_000)  # a pause of the load generator would count as the server's
    if "text" in parts:
        subprocess.run([sys.executable, ROOT / "benchmarks/text.py", arguments.data], check=True)
    with tempfile.TemporaryDirectory(prefix="streamer-speed-") as temporary:
        if "starts" in parts:
            commands.starts(Path(temporary))
        if "sets" in parts:
            commands.real_sets(arguments.data.resolve(), Path(temporary))
        if "search" in parts:
            search(MILLION, Path(temporary) / "search", arguments.seed)
        for size in arguments.sizes:
            print(f"\n{size:,} generated ratings with real text", flush=True)
            workload = Workload(arguments.data, size, arguments.seed)
            for run in (without_broker, with_broker):
                (scratch := Path(temporary) / "run").mkdir()
                run(workload, parts, Peers(arguments.peers, scratch), scratch)
                shutil.rmtree(scratch)


main()
