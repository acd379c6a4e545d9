"""Similar items, visitors' lists and the ordering of candidates, on Amazon Toys with the starting weights.

    python benchmarks/answers.py DATA

DATA holds the files that quality_sets.py names. Times are of the processor, and the least of five runs.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median

import numpy as np
from quality_sets import in_published_order, load

from streamer import Engine, rank
from streamer.evaluate.data import Data
from streamer.evaluate.metrics import ndcg
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import deploy
from streamer.evaluate.splits import leave_last_out
from streamer.events import Query
from streamer.store.facts import PostFact
from streamer.units import DAY, SCALE, SECOND

PLAN = replace(Plan(), fits_ranker=False)
SAMPLE = 2_000
VISITORS = 4_000


def histories_of(posts: Sequence[PostFact]) -> dict[str, list[PostFact]]:
    histories = defaultdict(list)
    for post in sorted(posts, key=lambda post: post.time):
        histories[post.user].append(post)
    return histories


def judge_similar(toys: Data, pairs: list[tuple[str, str]], similar: Callable[[str], list[str]]) -> str:
    """Of the top five for a random item, and of the top ten for the item before a user's held-out one."""
    narrowest = {fact.item: fact.categories[-1] for fact in toys.items if fact.categories}
    items = random.Random(0).sample(sorted(narrowest), SAMPLE)
    alike = fmean(narrowest.get(other) == narrowest[item] for item in items for other in similar(item)[:5])
    found = fmean(later in similar(item) for item, later in pairs)
    return f"{alike:.1%} share the narrowest category; {found:.1%} hold the user's next item"


def similar_items(toys: Data, engine: Engine, train: list[PostFact], test: list[PostFact]) -> None:
    histories = histories_of(train)
    pairs = [(histories[post.user][-1].item, post.item) for post in random.Random(0).sample(test, 2 * SAMPLE)]

    def similar(method: str, item: str) -> list[str]:
        return [entry["item"] for entry in engine.similar(item, method=method)["items"]]

    for method in ("paper", "default"):
        print(f"Similar, {method}: {judge_similar(toys, pairs, partial(similar, method))}", flush=True)


def visitors(toys: Data) -> None:
    """Nothing later than the last tenth's start is stored. Each user's next item after it is to be found."""
    cut = sorted(post.time for post in toys.posts)[len(toys.posts) * 9 // 10]
    past = [post for post in toys.posts if post.time < cut]
    histories, later = histories_of(past), histories_of([post for post in toys.posts if post.time >= cut])
    users = random.Random(0).sample(sorted(histories.keys() & later.keys()), VISITORS)
    live, figures = deploy(replace(toys, posts=past), PLAN), defaultdict(list)

    def judge(name: str, user: str, asked_as: str, query: Query) -> None:
        listed = [entry["item"] for entry in rank.recommend(live.index, asked_as, query)]
        figures[name].append(ndcg(listed, {later[user][0].item}))

    for user in users:
        items = [post.item for post in histories[user]]
        judge("stored, with their stars and dates", user, user, Query())
        judge("trending", user, "", Query(exclude=items))
        own, feedback = live.index.feedback_of(user)
        likes = feedback.copy()
        likes["stars"] = 5 * SCALE
        likes["time"] = likes["last"] = cut - DAY - np.arange(len(own)) * 60 * SECOND
        live.index.put([user] * len(own), own, likes)
        judge("stored, as likes of just now", user, user, Query())
        live.index.put([user] * len(own), own, np.zeros_like(feedback))  # or they are their own neighbour
        judge("a visitor with that history", user, "", Query(history=items))
        live.index.put([user] * len(own), own, feedback)
    for name, values in figures.items():
        print(f"nDCG@10, {name}: {fmean(values):.4f}", flush=True)


def milliseconds(ask: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.thread_time()
        ask()
        times.append(time.thread_time() - start)
    return min(times) * 1e3


def speed(toys: Data, engine: Engine) -> None:
    draw, items = random.Random(0), sorted({post.item for post in toys.posts})
    asks: dict[str, Callable[[str], Callable[[], object]]] = {
        "a list": lambda user: partial(engine.recommend, user),
        "a visitor's list": lambda _: partial(engine.recommend, history=draw.sample(items, 8)),
        "the best 10 of 1,000 candidates": lambda user: partial(
            engine.recommend, user, candidates=draw.sample(items, 1000), k=10
        ),
        "all of 1,000 candidates": lambda user: partial(
            engine.recommend, user, candidates=draw.sample(items, 1000)
        ),
        "a list with a boost and a cap": lambda user: partial(
            engine.recommend, user, boost={"Games": 2}, max_per_category=2
        ),
        "similar items": lambda _: partial(engine.similar, draw.choice(items)),
    }
    users = draw.sample(engine.users(), 100)
    for name, ask in asks.items():
        print(f"Median ms, {name}: {median(milliseconds(ask(user)) for user in users):.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    toys = in_published_order(folder, load(folder, "Toys"))
    train, test = leave_last_out(toys.posts, PLAN)
    with Engine() as engine:
        engine.apply([*train, *toys.items])
        speed(toys, engine)
        similar_items(toys, engine, train, test)
    visitors(toys)


if __name__ == "__main__":
    main()
