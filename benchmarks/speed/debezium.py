"""The processor time that a worker takes for the same backlog as plain JSON and as Debezium's.

    python -m benchmarks.speed.debezium DATA [POSTS]

DATA is as for benchmarks.speed. The time is that of the worker and its second process, with no training.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.measuring import report
from benchmarks.speed.streaming import fill
from benchmarks.speed.workload import Workload
from tests.support.basics import eventually
from tests.support.broker import JarBroker
from tests.support.server import Server
from tests.support.topics import Topics

# As Debezium 3 writes them for PostgreSQL.
SOURCE = {
    "version": "3.4.3.Final",
    "connector": "postgresql",
    "name": "shop",
    "snapshot": "false",
    "db": "shop",
}
SOURCE |= {"sequence": '["26741936","26741992"]', "schema": "public", "table": "reviews", "txId": 731}
SOURCE |= {"lsn": 26741992, "xmin": None}


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


def schema_of(value, field=None):
    if type(value) is dict:
        return {
            "type": "struct",
            "fields": [schema_of(each, name) for name, each in value.items()],
            "field": field,
        }
    logical = {"name": "io.debezium.time.MicroTimestamp", "version": 1} if field == "created_at" else {}
    return {"type": "int64" if type(value) is int else "string", "optional": True, **logical, "field": field}


def records(workload, form):
    schemas = None
    for number, (user, item, review, stars, time) in enumerate(workload.rows()):
        row = {"id": number, "user_id": f"u{user}", "product_id": f"i{item}", "rating": stars}
        row |= {"body": workload.texts[review], "created_at": time if form == "plain" else time * 10**6}
        times = {"ts_ms": time * 10**3, "ts_us": time * 10**6, "ts_ns": time * 10**9}
        key, value = (
            {"id": number},
            {"before": None, "after": row, "source": SOURCE | times, "transaction": None},
        )
        value |= {"op": "r" if form == "snapshot" else "c", **times}
        if form == "plain":
            yield b"%d" % number, compact(row)
        elif form == "schemas":
            schemas = schemas or [compact(schema_of(each)) for each in (key, value | {"before": row})]
            yield tuple(
                b'{"schema":%s,"payload":%s}' % pair
                for pair in zip(schemas, map(compact, (key, value)), strict=True)
            )
        else:
            yield compact(key), compact(value)


def processor_seconds(pid):
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    stats = [Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split() for each in (pid, *children)]
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def rate(workload, form, hosts, folder):
    topics = Topics(hosts)
    topics.create("shop", partitions=4)
    fill(topics, "shop", records(workload, form))
    with Server(folder, *topics.flags, "--source", f"{topics.prefix}shop", "--no-train") as worker:
        before, first = processor_seconds(worker.process.pid), worker.status()["posts"]
        eventually(lambda: worker.status()["posts"] == workload.size, 3600, every=0.25)
        return (workload.size - first) / (processor_seconds(worker.process.pid) - before)


def main():
    workload = Workload(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200_000)
    with tempfile.TemporaryDirectory() as scratch, JarBroker(Path(scratch) / "kafka") as broker:
        rates = {}
        for form in ("plain", "envelopes", "schemas", "snapshot"):
            rates[form] = rate(workload, form, broker.hosts, Path(scratch) / form)
            report(
                form, rates[form], "posts a processor second", f"{rates[form] / rates['plain']:.0%} of plain"
            )


if __name__ == "__main__":
    main()
