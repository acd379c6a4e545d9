"""A top ten's time and nDCG beside LensKit's user kNN, on a random split of real ratings with no dates or ties.

    python -m benchmarks.speed.beside_lenskit DATA PYTHON

PYTHON has benchmarks/peers.txt installed. The shipped starting weights saw Toys, though not MovieLens.
"""

import argparse
import json
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.quality_sets import load
from benchmarks.speed.measuring import Peers, report
from streamer.evaluate.data import Data
from streamer.evaluate.experiments.ranking import lister
from streamer.evaluate.metrics import quality
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import deploy
from streamer.evaluate.splits import cases_of, random_split, without_dates
from streamer.units import SCALE

USERS = 2_000


def timed_lists(ask, users):
    lists, seconds = [], []
    for user in users:
        started = time.perf_counter()
        lists.append(ask(user))
        seconds.append(time.perf_counter() - started)
    return lists, seconds


def compare(posts, peers, path):
    plan = Plan()
    train, test = random_split(posts, plan)
    known = {post.user for post in train}
    cases = [case for case in cases_of(test, plan) if case.user in known][:USERS]
    users, live = [case.user for case in cases], deploy(without_dates(Data(train)), plan)
    ratings = [(post.user, post.item, post.stars / SCALE) for post in train]
    path.write_text(json.dumps({"ratings": ratings, "users": users}))

    def show(name, lists, seconds):
        report(name, np.median(seconds) * 1e3, "ms median", f"nDCG@10 {quality(cases, lists, 1).ndcg:.4f}")

    for method in "default", "paper":
        show(method, *timed_lists(partial(lister(method), live), users))
    for feedback, neighbours in product(("explicit", "implicit"), (20, 50)):
        show(
            f"LensKit, {feedback}, {neighbours} neighbours",
            *peers("lenskit_lists", path, feedback, neighbours),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("python")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="streamer-speed-") as folder:
        for name in "MovieLens", "Toys":
            posts = load(arguments.data, name).posts
            print(f"{name}: {len(posts):,} ratings", flush=True)
            compare(posts, Peers(arguments.python, folder), Path(folder, "split.json"))


if __name__ == "__main__":
    main()
