"""Search as one types, among generated titles whose words are as unevenly used as those of a language.

python -m benchmarks.speed.search [TITLES]
"""

import os
import random
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from benchmarks.speed.measuring import megabytes, report, report_times, times_of
from streamer import Checkin, Deletion, Engine, Item

WORDS, BATCH = 100_000, 5_000
LETTERS = "eeeeettttaaaooiiinnnsssrrhhlldcumfpgwybvk"


def titles(count, rng):
    """Of 2 to 9 words, by Zipf's law. The commonest word is in a fifth of them."""
    words = ["".join(rng.choices(LETTERS, k=rng.randint(3, 10))) for _ in range(WORDS)]
    weights = list(accumulate(1 / (rank + 2) for rank in range(WORDS)))
    return [
        " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(2, 9))).title() for _ in range(count)
    ]


def search(count, folder, seed=0):
    rng = random.Random(seed)
    names = titles(count, rng)
    with Engine(folder) as engine:
        started = time.perf_counter()
        for start in range(0, count, BATCH):
            some = enumerate(names[start : start + BATCH], start)
            engine.add([Item(item=f"sku-{n}", title=title) for n, title in some], sync=False)
        report(f"Storing {count:,} generated titles", count / (time.perf_counter() - started), "items/s")
        visited = [int(count * rng.random() ** 4) for _ in range(count // 10)]
        engine.add([Checkin(user=rng.randrange(10_000), item=f"sku-{n}") for n in visited], sync=False)
    report("The search file", (folder / "search.sqlite").stat().st_size / 1e6, "MB")
    started = time.perf_counter()
    with Engine(folder) as engine:
        report("Opening the folder", time.perf_counter() - started, "s")
        report(
            "The first searches, which fill the parts in memory",
            sum(times_of(engine.search, ["e", "zzz"])),
            "s",
        )
        typed = [title[:end] for title in rng.sample(names, 300) for end in range(1, min(len(title), 25) + 1)]
        report_times("A search for each keystroke of a title", times_of(engine.search, typed))
        engine.add([Deletion(item="sku-1")])
        started = time.perf_counter()
    report("Purging an erased item", time.perf_counter() - started, "s")
    report("Peak memory, with the generated titles", megabytes(os.getpid()), "MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="streamer-speed-") as temporary:
        search(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(temporary))
