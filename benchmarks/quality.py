"""The default method's targets beside what is measured, with peers on the same splits.

    python benchmarks/quality.py DATA [--only text stars lists replay ties] [--cache DIR]

DATA holds the files that quality_sets.py names; docs/reference/quality.md credits their publishers.
The peers need `pip install scikit-surprise implicit pandas`.
"""

import argparse
import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import peers_lists
import peers_ratings
from quality_sets import load

from streamer.evaluate.data import Data
from streamer.evaluate.experiments.ranking import BASELINES, in_replay, lister, on_split
from streamer.evaluate.experiments.ratings import mixed
from streamer.evaluate.metrics import mae, rmse
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import converter_for, index_of, misses
from streamer.evaluate.splits import Case, cases_of, random_split, replay, true_stars
from streamer.store.facts import PostFact

PLAN = Plan()
DEFAULT = {"default": lister("default")}


class Target(NamedTuple):
    """Every target is a bound on the ratio of the product's figure to another."""

    what: str
    ratio: float
    bound: float
    lower_is_better: bool = False

    def __str__(self) -> str:
        met = self.ratio <= self.bound if self.lower_is_better else self.ratio >= self.bound
        wanted = f"{'at most' if self.lower_is_better else 'at least'} {self.bound:.2f}"
        return f"{self.what:70}{wanted:15}{self.ratio:8.3f}  {'met' if met else 'MISSED'}"


class Bench:
    def __init__(self, folder: Path, saved: Path | None) -> None:
        self.data: Callable[[str], Data] = cache(partial(load, folder))
        self._saved = saved

    def peer(self, parts: Sequence[Sequence[PostFact]], search: Any, run: Callable[[], Any]) -> Any:
        """A peer's result, which is kept under a hash of the split's parts and of the search."""
        if self._saved is None:
            return run()
        rows = [
            [(post.user, post.item, post.stars, post.visits, post.time) for post in part] for part in parts
        ]
        path = self._saved / f"{hashlib.sha256(json.dumps([rows, search]).encode()).hexdigest()[:24]}.json"
        if not path.exists():
            self._saved.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(run()))
        return json.loads(path.read_text())


def show(name: str, method: str, figure: float, settings: Any = "") -> float:
    print(f"  {name:23}{method:28}{figure:8.4f}  {settings}".rstrip(), flush=True)
    return figure


def text(bench: Bench) -> Iterator[Target]:
    """MAE in 5 folds, with 90% of ratings from text"""
    for name in "Instruments", "TripAdvisor":
        found = mixed(bench.data(name), [0.9], PLAN)[0.9]
        ours, plain = (show(name, method, mae(found[method])) for method in ("default, auto", "plain, vader"))
        yield Target(f"MAE from text / plain on VADER, {name}", ours / plain, 0.82, lower_is_better=True)


def stars(bench: Bench) -> Iterator[Target]:
    """RMSE from stars, on a random split"""
    for name in "Instruments", "TripAdvisor", "FilmTrust", "Ciao", "Toys":
        split = random_split(bench.data(name).posts, PLAN)
        search = [peers_ratings.SEARCH, version("scikit-surprise")]
        peers = bench.peer(split, search, partial(peers_ratings.surprise_errors, split, PLAN))
        best = min(show(name, peer, **result) for peer, result in peers.items())
        index = index_of(split.train, converter_for(split.train, PLAN))
        ours = show(name, "default", rmse(misses(index, true_stars(split.test, PLAN), "default")))
        yield Target(f"RMSE / the best of Surprise, {name}", ours / best, 1.01, lower_is_better=True)


def lists(bench: Bench) -> Iterator[Target]:
    """nDCG@10 on a random split, with no ties"""
    ratios = []
    for name in "Instruments", "Ciao", "FilmTrust", "Singapore":
        split = random_split(bench.data(name).posts, PLAN)
        cases, figures = cases_of(split.test, PLAN), []
        for peer in peers_lists.SEARCH:
            run = partial(peers_lists.on_split, peer, split.train, cases, PLAN)
            figures.append(show(name, peer, **bench.peer(split, peers_lists.search_of(peer), run)))
        found = on_split(
            Data(split.train), cases, {"most popular": BASELINES["most popular"]} | DEFAULT, PLAN
        )
        _, ours = (show(name, method, result.ndcg) for method, result in found.items())
        ratios.append(ours / max(figures))
        yield Target(f"nDCG@10 / the better of EASE and ALS, {name}", ratios[-1], 0.93)
    yield Target("nDCG@10 / the better of EASE and ALS, mean", fmean(ratios), 1)


def replayed(bench: Bench) -> Iterator[Target]:
    """nDCG@10 of each next liked item, over the last fifth in time order"""
    history = replay(bench.data("Toys"), PLAN)
    parts = history.past.posts, [post for moment in history.moments for post in moment.posts]
    search = [peers_lists.search_of("ALS"), peers_lists.REFITS]
    als = show(
        "Toys", "ALS", **bench.peer(parts, search, partial(peers_lists.refitted, "ALS", history, PLAN))
    )
    run = partial(peers_lists.decayed_count, history, PLAN)
    decayed = show("Toys", "a decayed count of likes", **bench.peer(parts, peers_lists.DECAY_DAYS, run))
    found = in_replay(history, {"trending": BASELINES["trending"]} | DEFAULT, PLAN)
    trending, ours = (show("Toys", method, result.ndcg) for method, result in found.items())
    yield Target("Replayed nDCG@10 / ALS refitted ten times, Toys", ours / als, 2.5)
    yield Target("Replayed nDCG@10 / the better live trending, Toys", ours / max(trending, decayed), 1.8)


def newcomers(train: Data, cases: Sequence[Case]) -> tuple[Data, list[Case]]:
    """A fifth of the tested users who have ties, and the training data with 1 to 4 ratings left to each."""
    random = PLAN.random("newcomers")
    able = {fact.user for fact in train.interactions} & {post.user for post in train.posts}
    chosen = [case for case in cases if case.user in able and random.random() < 0.2]
    allowed = {case.user: int(random.integers(1, 5)) for case in chosen}
    kept = []
    for place in random.permutation(len(train.posts)).tolist():
        post = train.posts[place]
        if post.user in allowed:
            allowed[post.user] -= 1
        if allowed.get(post.user, 0) >= 0:
            kept.append(post)
    return Data(kept, train.interactions), chosen


def ties(bench: Bench) -> Iterator[Target]:
    """nDCG@10 on a random split, with and without ties"""
    listers = {"no ties": lister("default", ties=False), "with ties": lister("default")}
    for name in "Ciao", "Epinions":
        data = bench.data(name)
        split = random_split(data.posts, PLAN)
        everyone = Data(split.train, data.interactions), cases_of(split.test, PLAN)
        for who, (train, cases), bound in (
            ("all users", everyone, 1),
            ("1 to 4 ratings", newcomers(*everyone), 1.1),
        ):
            found = on_split(train, cases, listers, PLAN)
            without, with_ = (
                show(name, f"{who}, {method}", result.ndcg, f"{len(cases):,} users")
                for method, result in found.items()
            )
            yield Target(f"nDCG@10 with ties / without, {name}, {who}", with_ / without, bound)


MEASURES = {"text": text, "stars": stars, "lists": lists, "replay": replayed, "ties": ties}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the peers' results here")
    arguments = parser.parse_args()
    bench, targets = Bench(arguments.data, arguments.cache), []
    for name in arguments.only:
        print(MEASURES[name].__doc__, flush=True)
        start = time.process_time()
        targets += MEASURES[name](bench)
        print(f"  {time.process_time() - start:.0f} s of CPU\n", flush=True)
    print(f"{'Ratio':70}{'target':15}measured", *targets, sep="\n")


if __name__ == "__main__":
    main()
