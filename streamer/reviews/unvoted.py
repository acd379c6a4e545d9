"""The default order of the reviews that have no vote, for a reader who has cast none.

What memory holds of a reviewer sets a ceiling on their scores. Reviewers are read from the highest ceiling
down, until no other can reach the page. So three reviews of thousands take about three reads.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from heapq import heappush, heappushpop, merge
from typing import Any, NamedTuple

import numpy as np

from streamer.reviews import reasons
from streamer.reviews.blend import WEIGHTS, Ranked, impersonal, rounded
from streamer.reviews.cache import Cache, cached
from streamer.reviews.merit import Merits, length_of, merits
from streamer.reviews.source import Reviewers, ReviewSource
from streamer.reviews.votes import Votes
from streamer.units import UNDATED

REVIEWERS, REVIEWS, BY_ONE = 1_000, 3_000, 300
"""No more are ranked, beside a reader's neighbours."""

_REVIEWER_BYTES, _REVIEW_BYTES = 40, 1_000

_Prospect = tuple[float, str, float, int]
"""A reviewer's ceiling and name, and their `confidence` and `last` as in `Reviewers`."""


class _Prospects(NamedTuple):
    """Columns of `_Prospect`, from the highest ceiling down. `whole` says that they are all the item has."""

    columns: tuple[Any, ...]
    newest: int
    whole: bool


@dataclass
class Unvoted:
    source: ReviewSource
    cache: Cache
    votes: Votes

    def best(
        self, item: str, k: int, closeness: Mapping[str, float], rivals: Iterable[Ranked]
    ) -> tuple[list[Ranked], bool]:
        """Reviews that with `rivals` hold the `k` best, and whether they are all that have no vote."""
        columns, newest, whole = self.prospects(item)
        prospects: Iterable[_Prospect] = zip(*columns, strict=True)
        if closeness and (close := self._close(item, closeness, newest)):
            prospects = merge(close, (each for each in prospects if each[1] not in closeness), reverse=True)
        ranked: list[Ranked] = []
        top, voted = sorted([rival.score for rival in rivals])[-k:], self.votes.on(item)
        for ceiling, author, confidence, last in prospects:
            if len(ranked) >= REVIEWS or (len(top) == k and rounded(float(ceiling)) < top[0]):
                return ranked, False
            reviews, all_read = self._by(item, author, float(confidence), int(last), newest)
            gain, whole = WEIGHTS["neighbor"] * closeness.get(author, 0.0), whole and all_read
            for key, score, reason, post in reviews:
                if key not in voted:
                    ranked.append(Ranked(key, score := rounded(score + gain), reason, post))
                    (heappush if len(top) < k else heappushpop)(top, score)
        return ranked, whole

    def _close(self, item: str, closeness: Mapping[str, float], newest: int) -> list[_Prospect]:
        close = self.source.reviewers(item, list(closeness))
        if not (authors := close.names(slice(None))):
            return []
        ceilings = _ceilings(close, newest) + [WEIGHTS["neighbor"] * closeness[author] for author in authors]
        columns = ceilings.tolist(), authors, close.confidence.tolist(), close.last.tolist()
        return sorted(zip(*columns, strict=True), reverse=True)

    @cached
    def prospects(self, item: str) -> tuple[_Prospects, int]:
        self.cache.reads("item", item)
        reviewers = self.source.reviewers(item)
        newest = int(reviewers.rated.max(initial=UNDATED))
        ceilings = _ceilings(reviewers, newest)
        whole = len(ceilings) <= REVIEWERS
        least = -np.inf if whole else np.partition(ceilings, -REVIEWERS)[-REVIEWERS]
        rows = (ceilings >= least).nonzero()[0]
        rows = rows[(-ceilings[rows]).argsort(kind="stable")[:REVIEWERS]]
        columns = ceilings[rows], reviewers.names(rows), reviewers.confidence[rows], reviewers.last[rows]
        return _Prospects(columns, newest, whole), _REVIEWER_BYTES * len(rows)

    @cached
    def _by(
        self, item: str, author: str, confidence: float, last: int, newest: int
    ) -> tuple[tuple[list[Ranked], bool], int]:
        """Scored for anyone, and not yet rounded."""
        self.cache.reads("item", item)
        posts, whole = self.source.of(item, author, BY_ONE)
        reviews, size = [], 0
        for post in posts:
            helpful = max(post.helpful, 0)
            merit = Merits(
                *map(float, merits(length_of(post.text), confidence, min(post.time, last), newest))
            )
            reason = partial(reasons.by_default, {}, helpful, 0, merit.detail, merit.recency)
            reviews.append(Ranked(post.identity(), sum(impersonal(helpful, 0, merit).values()), reason, post))
            size += _REVIEW_BYTES + post.text.__sizeof__()
        return (reviews, whole), size


def _ceilings(reviewers: Reviewers, newest: int) -> np.ndarray:
    best = merits(reviewers.length, reviewers.confidence, reviewers.last, newest)
    return np.add(*impersonal(reviewers.helpful, 0, best).values())
