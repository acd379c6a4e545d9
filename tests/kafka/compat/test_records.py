"""Records that a broker accepts and that must not stop a worker."""

import shutil
import subprocess

from tests.support.basics import PATIENCE, eventually, missing

GOOD = b'{"user": "u", "item": "%s", "stars": 4}'


def test_strange_headers_and_bombs_do_not_stop_a_worker(topics, server):
    worker = server(*topics.prepare().flags).start()
    kcat = [
        shutil.which("kcat") or missing("kcat"),
        "-P",
        "-b",
        topics.hosts,
        "-t",
        f"{topics.prefix}posts",
        "-p",
        "0",
    ]
    for codec in ("none", "lz4"):
        latin = GOOD % codec.encode() + b" " * 500
        subprocess.run([*kcat, "-z", codec, "-H", b"cl\xe9=1"], input=latin, check=True, timeout=PATIENCE)
    topics.produce("posts", [b"bad"], "gzip", partition=0, headers=[("h" * 4_200_000, b"")])
    for codec in ("gzip", "zstd", "lz4"):
        topics.produce("posts", [b" " * 50_000_000], codec, partition=0)
    topics.produce("posts", [GOOD % b"last"], partition=0)

    eventually(lambda: worker.ready() and worker.status()["ratings"] == 3)
    letters = eventually(lambda: len(found := topics.records("dead-letters")) == 4 and found)
    reasons = [dict(letter.headers)["__connect.errors.exception.message"] for letter in letters]
    assert b"not JSON" in reasons[0] and all(b"32 MB" in reason for reason in reasons[1:])
