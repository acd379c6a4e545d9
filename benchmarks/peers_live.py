"""Peers that follow a replay event by event, each with its settings chosen on a replay of the past alone."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from peers_lists import VALIDATION_USERS, fit_als
from peers_ratings import Settings
from scipy import sparse

from streamer.evaluate.metrics import TOP, quality
from streamer.evaluate.plan import Plan
from streamer.evaluate.splits import Replay, likes, replay
from streamer.store.facts import PostFact
from streamer.units import DAY

_DAYS = [20, 1, 3, 7, 60, 180, 540]
_HISTORY = {"input": ["all", "liked"], "half_life": [10, 1, 3, 30, math.inf]}
SEARCH: dict[str, dict[str, list[Any]]] = {
    "a decayed count of likes": {"days": _DAYS},
    "live item kNN": _HISTORY
    | {"own_power": [0.5, 0, 1], "power": [0.25, 0, 0.5, 0.75, 1], "shrinkage": [10, 0, 50, 250]}
    | {"days": [20, 180]},
    "ALS with fold-in": _HISTORY
    | {"regularization": [60, 3, 10, 250], "alpha": [12, 3, 40, 120], "factors": [64, 16, 128, 256]}
    | {"days": [20, 180]},
}
"""The search starts from each first value, and changes one setting at a time."""
ROUNDS = 2
FITS, VALIDATION_FITS = 10, 1
"""How often ALS is fitted along a replay."""


class Trending:
    """A count of likes, in which one that is `days` old weighs 1/e. It fills the other peers' lists too."""

    def __init__(self, items: Sequence[str], plan: Plan, settings: Settings) -> None:
        self._items, self._plan, self._settings = items, plan, settings
        self._numbers = {item: number for number, item in enumerate(items)}
        self._log_heat = np.full(len(items), -np.inf)
        self._seen: dict[str, list[int]] = defaultdict(list)
        self._histories: dict[str, list[int]] = defaultdict(list)
        """What a peer learns from, oldest first: all of a user's items, or the liked ones."""

    def fit(self) -> None:
        """Whatever is not kept up with each event."""

    def add(self, posts: Sequence[PostFact]) -> None:
        liked = likes(posts, self._plan)
        for post in sorted(posts, key=lambda post: post.time):
            item, good = self._numbers[post.item], liked[post.user, post.item]
            if good:
                age = post.time / DAY / self._settings["days"]
                self._log_heat[item] = np.logaddexp(self._log_heat[item], age)
            if item not in self._seen[post.user]:
                self._seen[post.user].append(item)
                if good or self._settings.get("input") == "all":
                    self._extend(self._histories[post.user], item)

    def ask(self, user: str) -> list[str]:
        listed: list[int] = []
        if self._histories[user]:
            listed = _best(self._scores(self._histories[user]), self._seen[user], above=0)
        if len(listed) < TOP:
            listed += _best(self._log_heat, self._seen[user] + listed, above=-np.inf)
        return [self._items[item] for item in listed[:TOP]]

    def _extend(self, history: list[int], item: int) -> None:
        history.append(item)

    def _scores(self, history: list[int]) -> np.ndarray:
        return np.zeros(len(self._items))

    def _row(self, history: list[int], weights: np.ndarray | float = 1) -> sparse.csr_matrix:
        """A history in which an item's weight halves with each `half_life` items that follow it."""
        recency = 0.5 ** (np.arange(len(history))[::-1] / self._settings["half_life"])
        kept = recency > 0.001
        values = (recency * weights)[kept].astype(np.float32)
        return sparse.csr_matrix((values, np.array(history)[kept], [0, len(values)]), (1, len(self._items)))


class ItemKnn(Trending):
    """Σ over the history of co-occurrences(i, j) / (users(i) ^ own_power × (users(j) + shrinkage) ^ power)."""

    def __init__(self, items: Sequence[str], plan: Plan, settings: Settings) -> None:
        super().__init__(items, plan, settings)
        self._together = np.zeros((len(items), len(items)), np.float32)
        self._users = np.zeros(len(items), np.float32)

    def _extend(self, history: list[int], item: int) -> None:
        others = np.array(history, int)
        self._together[item, others] += 1
        self._together[others, item] += 1
        self._users[item] += 1
        history.append(item)

    def _scores(self, history: list[int]) -> np.ndarray:
        settings = self._settings
        sums = (self._row(history, self._users[history] ** -settings["own_power"]) @ self._together)[0]
        return sums / np.maximum(self._users + settings["shrinkage"], 1) ** settings["power"]


class FoldedAls(Trending):
    """The items' factors are those of the last fit. A user's are solved afresh for each list."""

    def fit(self) -> None:
        histories = [history for history in self._histories.values() if history]
        columns, starts = np.concatenate(histories), np.cumsum([0, *map(len, histories)])
        matrix = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, starts), (len(histories), len(self._items))
        )
        self._model = fit_als(
            matrix, **{name: self._settings[name] for name in ("factors", "regularization", "alpha")}
        )

    def _scores(self, history: list[int]) -> np.ndarray:
        return self._model.item_factors @ self._model.recalculate_user(0, self._row(history))


_PEERS = dict(zip(SEARCH, (Trending, ItemKnn, FoldedAls), strict=True))


def _best(scores: np.ndarray, without: list[int], above: float) -> list[int]:
    scores = scores.copy()
    scores[without] = -np.inf
    able = np.flatnonzero(scores > above)
    if len(able) > TOP:
        able = able[np.argpartition(-scores[able], TOP)[:TOP]]
    return able[np.argsort(-scores[able], kind="stable")].tolist()


def _ndcg(peer: str, settings: Settings, history: Replay, plan: Plan, fits: int) -> float:
    later = [post for moment in history.moments for post in moment.posts]
    model = _PEERS[peer](sorted({post.item for post in history.past.posts + later}), plan, settings)
    model.add(history.past.posts)
    cases, lists, added, due = [], [], 0, 0.0
    for moment in history.moments:
        if added >= due:
            model.fit()
            due += len(later) / fits
        answers = {user: model.ask(user) for user in {case.user for case in moment.cases}}
        cases += moment.cases
        lists += [answers[case.user] for case in moment.cases]
        model.add(moment.posts)
        added += len(moment.posts)
    return quality(cases, lists, catalogue=1).ndcg


def search_of(peer: str) -> list[Any]:
    """All that a peer's result depends on, besides the replay."""
    return [SEARCH[peer], ROUNDS, FITS, VALIDATION_FITS, version("implicit")]


def in_replay(peer: str, history: Replay, plan: Plan) -> Settings:
    """The peer's `figure`, its nDCG on the cases, and the `settings` that it chose."""
    inner = replay(history.past, replace(plan, max_users=VALIDATION_USERS))
    validate = cache(lambda **settings: _ndcg(peer, settings, inner, plan, VALIDATION_FITS))
    best = {name: values[0] for name, values in SEARCH[peer].items()}
    for name, values in [*SEARCH[peer].items()] * ROUNDS:
        best = max((best | {name: value} for value in values), key=lambda settings: validate(**settings))
    return {"figure": _ndcg(peer, best, history, plan, FITS), "settings": best}
