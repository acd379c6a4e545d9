"""The default method's targets beside what is measured, with peers on the same splits.

    python benchmarks/quality.py DATA [--only text stars lists replay last ties actions] [--sets Toys ...] [--cache DIR]

DATA holds the files that quality_sets.py names; docs/reference/quality.md credits their publishers.
The peers need `pip install scikit-surprise implicit pandas`.
"""

import argparse
import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import peers_lists
import peers_live
import peers_ratings
from msgspec import structs
from quality_sets import SOURCES, in_published_order, load, only_ordered
from starting_ranker import fitter

from streamer import rank
from streamer.choices import Action
from streamer.evaluate.data import Data
from streamer.evaluate.experiments.ranking import BASELINES, in_replay, lister, on_split
from streamer.evaluate.experiments.ratings import mixed
from streamer.evaluate.metrics import TOP, mae, ndcg, rmse
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import converter_for, deploy, index_of, misses
from streamer.evaluate.splits import (
    Case,
    Replay,
    cases_of,
    leave_last_out,
    random_split,
    replay,
    true_stars,
    without_dates,
)
from streamer.events import Query
from streamer.rank.model import STARTING_PATH
from streamer.store.facts import PostFact
from streamer.units import UNDATED

PLAN = Plan()
DEFAULT = {"default": lister("default")}
REPLAY_BOUNDS = {"Toys": 0.050, "TripAdvisor": 0.036, "Instruments": 0.078, "MovieLens": 1.25 * 0.0388}
"""MovieLens' is 1.25 times the figure of the fixed formula that the learned ranker replaced."""


class Target(NamedTuple):
    """A bound on the product's figure, or on its ratio to another."""

    what: str
    figure: float
    bound: float
    lower_is_better: bool = False

    def __str__(self) -> str:
        met = self.figure <= self.bound if self.lower_is_better else self.figure >= self.bound
        wanted = f"{'at most' if self.lower_is_better else 'at least'} {self.bound:g}"
        return f"{self.what:70}{wanted:16}{self.figure:8.4f}  {'met' if met else 'MISSED'}"


class Bench:
    def __init__(self, folder: Path, saved: Path | None, sets: Sequence[str]) -> None:
        self.folder = folder
        self.data: Callable[[str], Data] = cache(partial(load, folder))
        self._saved, self._sets = saved, sets
        self._fit_without = cache(fitter(self.data))

    def plan(self, name: str) -> Plan:
        """With starting weights that were fitted without this set. They are kept under the shipped ones' hash."""
        if name in ("MovieLens", "Tmall"):
            return PLAN
        key = [name, hashlib.sha256(STARTING_PATH.read_bytes()).hexdigest()]
        return replace(
            PLAN, starting_weights=bytes.fromhex(self.peer([], key, lambda: self._fit_without(name).hex()))
        )

    def chosen(self, *names: str) -> Iterator[str]:
        """Those of these sets that were asked for. The time that each takes is printed."""
        for name in filter(self._sets.__contains__, names):
            start = time.process_time()
            yield name
            print(f"  {name:23}{time.process_time() - start:.0f} s of CPU", flush=True)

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
    for name in bench.chosen("Instruments", "TripAdvisor"):
        found = mixed(bench.data(name), [0.9], PLAN)[0.9]
        ours, plain = (show(name, method, mae(found[method])) for method in ("default, auto", "plain, vader"))
        yield Target(f"MAE from text / plain on VADER, {name}", ours / plain, 0.82, lower_is_better=True)


def stars(bench: Bench) -> Iterator[Target]:
    """RMSE from stars, on a random split"""
    for name in bench.chosen("Instruments", "TripAdvisor", "FilmTrust", "Ciao", "Toys"):
        split = random_split(bench.data(name).posts, PLAN)
        search = [peers_ratings.SEARCH, version("scikit-surprise")]
        peers = bench.peer(split, search, partial(peers_ratings.surprise_errors, split, PLAN))
        best = min(show(name, peer, **result) for peer, result in peers.items())
        index = index_of(split.train, converter_for(split.train, PLAN))
        ours = show(name, "default", rmse(misses(index, true_stars(split.test, PLAN), "default")))
        yield Target(f"RMSE / the best of Surprise, {name}", ours / best, 1.01, lower_is_better=True)


def lists(bench: Bench) -> Iterator[Target]:
    """nDCG@10 on a random split, with no ties and, as for the peers, no dates"""
    ratios = []
    for name in bench.chosen("Instruments", "Ciao", "FilmTrust", "Singapore"):
        split = random_split(bench.data(name).posts, PLAN)
        cases, figures = cases_of(split.test, PLAN), []
        for peer in peers_lists.SEARCH:
            run = partial(peers_lists.on_split, peer, split.train, cases, PLAN)
            figures.append(show(name, peer, **bench.peer(split, peers_lists.search_of(peer), run)))
        train = replace(bench.data(name), posts=split.train, interactions=[])
        ours = show(
            name, "default", on_split(without_dates(train), cases, DEFAULT, bench.plan(name))["default"].ndcg
        )
        if any(post.time != UNDATED for post in train.posts):
            show(
                name, "default, with dates", on_split(train, cases, DEFAULT, bench.plan(name))["default"].ndcg
            )
        untrained = replace(bench.plan(name), fits_ranker=False)
        show(
            name,
            "default, before any fit",
            on_split(without_dates(train), cases, DEFAULT, untrained)["default"].ndcg,
        )
        ratios.append(ours / max(figures))
        yield Target(f"nDCG@10 / the better of EASE and ALS, {name}", ratios[-1], 0.95)
    if ratios:
        yield Target(f"nDCG@10 / the better of EASE and ALS, mean of {len(ratios)}", fmean(ratios), 1)


def replayed(bench: Bench) -> Iterator[Target]:
    """nDCG@10 of each next liked item, over the last fifth in time order"""
    ratios = []
    for name in bench.chosen(*REPLAY_BOUNDS):
        history, figures = replay(bench.data(name), PLAN), []
        parts = history.past.posts, [post for moment in history.moments for post in moment.posts]
        for peer in peers_live.SEARCH:
            run = partial(peers_live.in_replay, peer, history, PLAN)
            figures.append(show(name, peer, **bench.peer(parts, peers_live.search_of(peer), run)))
        found = in_replay(history, {"trending": BASELINES["trending"]} | DEFAULT, bench.plan(name))
        trending, ours = (show(name, method, result.ndcg) for method, result in found.items())
        untrained = replace(bench.plan(name), fits_ranker=False)
        show(name, "default, before any fit", in_replay(history, DEFAULT, untrained)["default"].ndcg)
        ratios.append(ours / max(trending, *figures))
        yield Target(f"Replayed nDCG@10, {name}", ours, REPLAY_BOUNDS[name])
        yield Target(f"Replayed nDCG@10 / the best live peer, {name}", ratios[-1], 1)
    if ratios:
        yield Target(f"Replayed nDCG@10 / the best live peer, mean of {len(ratios)}", fmean(ratios), 2)


def last(bench: Bench) -> Iterator[Target]:
    """nDCG@10 of each user's last item, whatever its stars, with all items ranked"""

    def measure(name: str, order: str, data: Data) -> float:
        train, test = leave_last_out(data.posts, PLAN)
        cases = [Case(post.user, frozenset([post.item])) for post in test]
        found = on_split(replace(data, posts=train), cases, DEFAULT, bench.plan(name))["default"]
        return show(name, order, found.ndcg, f"{len(cases):,} users")

    for name in bench.chosen("Toys"):
        dated = in_published_order(bench.folder, bench.data(name))
        published = measure(name, "published order, no dates", only_ordered(dated))
        measure(name, "shuffled, no dates", only_ordered(bench.data(name)))
        measure(name, "published order, with dates", dated)
        measure(name, "shuffled, with dates", bench.data(name))
        yield Target(f"Leave-last-out nDCG@10 in the published order, {name}", published, 0.09)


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
    return replace(train, posts=kept), chosen


def ties(bench: Bench) -> Iterator[Target]:
    """nDCG@10 on a random split, with and without ties"""
    listers = {"no ties": lister("default", ties=False), "with ties": lister("default")}
    for name in bench.chosen("Ciao", "Epinions"):
        data = bench.data(name)
        split = random_split(data.posts, PLAN)
        everyone = replace(data, posts=split.train), cases_of(split.test, PLAN)
        for who, (train, cases), bound in (
            ("all users", everyone, 1),
            ("1 to 4 ratings", newcomers(*everyone), 1.2),
        ):
            found = on_split(train, cases, listers, bench.plan(name))
            without, with_ = (
                show(name, f"{who}, {method}", result.ndcg, f"{len(cases):,} users")
                for method, result in found.items()
            )
            yield Target(f"nDCG@10 with ties / without, {name}, {who}", with_ / without, bound)


def _next_purchase(history: Replay, action: Action | None) -> tuple[float, int]:
    """The nDCG of each first purchase of an item by a user, and their number. `action` replaces every action."""

    def told(posts: list[PostFact]) -> list[PostFact]:
        return [structs.replace(post, action=action or post.action) for post in posts]

    def purchases(posts: list[PostFact]) -> list[tuple[str, str]]:
        return sorted({(post.user, post.item) for post in posts if post.action == "purchase"})

    live = deploy(replace(history.past, posts=told(history.past.posts)), PLAN)
    bought: dict[str, set[str]] = defaultdict(set)
    for user, item in purchases(history.past.posts):
        bought[user].add(item)
    gains = []
    for moment in history.moments:
        first = [(user, item) for user, item in purchases(moment.posts) if item not in bought[user]]
        for user, item in first:
            query = Query(k=TOP, exclude=tuple(bought[user]), include_seen=action == "visit")
            gains.append(
                ndcg(
                    [entry["item"] for entry in rank.recommend(live.index, user, query, live.weights)], {item}
                )
            )
        for user, item in first:
            bought[user].add(item)
        live.add(told(moment.posts), moment.interactions)
    return fmean(gains), len(gains)


def actions(bench: Bench) -> Iterator[Target]:
    """nDCG@10 of each first purchase, over the last fifth in time order, without what the user has bought"""
    variants: dict[str, Action | None] = {
        "all as views": "view",
        "all as visits": "visit",
        "with actions": None,
    }
    for name in bench.chosen("Tmall"):
        history, figures = replay(bench.data(name), PLAN), []
        for method, action in variants.items():
            figure, count = _next_purchase(history, action)
            figures.append(show(name, method, figure, f"{count:,} purchases"))
        *alike, ours = figures
        yield Target(f"Next purchase, with actions / all treated alike, {name}", ours / max(alike), 1.15)


MEASURES = {
    "text": text,
    "stars": stars,
    "lists": lists,
    "replay": replayed,
    "last": last,
    "ties": ties,
    "actions": actions,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--sets", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the peers' results here")
    arguments = parser.parse_args()
    bench, targets = Bench(arguments.data, arguments.cache, arguments.sets), []
    for name in arguments.only:
        print(MEASURES[name].__doc__, flush=True)
        targets += MEASURES[name](bench)
        print()
    print(f"{'':70}{'target':16}measured", *targets, sep="\n")


if __name__ == "__main__":
    main()
