"""The default ranking: a review's share of the votes, moved by what is known of the reader."""

from collections.abc import Callable
from typing import Any, NamedTuple

from streamer.reviews.merit import Merits
from streamer.reviews.source import Key, StoredPost
from streamer.reviews.voters import PRIOR_VOTES, share

DECIMALS = 6

WEIGHTS = {
    "share": 1.0,  # the shrunk share of votes in favour, with `helpful` counted in
    "merit": 0.06,  # detail, confidence and recency, fading as votes come; all of it weighs less than one vote
    "voters": 2.1,  # how far readers who vote alike, or else rate alike, depart from that share
    "empathy": 0.1,  # eq. 5 less the reader's mean trust, over the size of that trust
    "similarity": 0.2,  # the cosine of the text and the reader's taste
    "author": 0.02,  # eq. 3 for the review's own author, squashed into -1 to 1
    "neighbor": 0.1,  # the author's weight as a rating neighbour, over the heaviest one's
    "own": 0.25,  # the reader's own vote on it
}
"""Rounded from a regression on a validation part of the pol.is training votes. Those sets cannot tell
`merit`, `neighbor` and `own`, which are set by judgement."""


class Ranked(NamedTuple):
    """`reason` is worded only for the reviews that are shown."""

    key: Key
    score: float
    reason: Callable[[], str]
    post: StoredPost


def by_id(key: Key) -> tuple[str, Key]:
    """The order among reviews of equal score."""
    return key[3], key


def first(reviews: list[Ranked], k: int) -> list[Ranked]:
    return sorted(reviews, key=lambda ranked: (-ranked.score, by_id(ranked.key)))[:k]


def rounded(score: float) -> float:
    return round(score, DECIMALS) + 0.0  # never -0.0


def impersonal(up: Any, down: Any, merits: Merits) -> dict[str, Any]:
    """The parts that are the same for every reader, of one review or of arrays. Their sum rises with `up`."""
    unvoted = PRIOR_VOTES / (PRIOR_VOTES + up + down)
    return weighted({"share": share(up, down), "merit": unvoted * (merits.overall() - 0.5)})


def weighted(signals: dict[str, Any]) -> dict[str, Any]:
    """The signals that apply, as the parts of each review's score."""
    return {name: WEIGHTS[name] * signal for name, signal in signals.items()}
