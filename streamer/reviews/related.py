"""Items related to one item: equations 1 and 2 of Ushiama and Minami, over a plain co-reviewer order."""

from collections import Counter
from collections.abc import Mapping
from heapq import heapify, heappop
from itertools import chain, compress, islice

from streamer.reviews.blend import DECIMALS
from streamer.reviews.source import ReviewSource

AUDIENCE = 300
"""The newest people on the item whose other items are counted."""
HISTORY = 200
"""The newest items of each."""


def _judged(source: ReviewSource, item: str, trust: Mapping[str, float]) -> list[str]:
    weighty = [author for author, value in trust.items() if value]
    return list(compress(weighty, source.has_reviewed(item, weighty))) if weighty else []


def trust_by_item(source: ReviewSource, item: str, trust: Mapping[str, float]) -> dict[str, float]:
    """pred(u, b1, b2) = Σ trust(u, r) over the reviewers r of b1 who rated or visited b2."""
    sums: dict[str, float] = {}
    for author in _judged(source, item, trust):
        for other in source.history(author, HISTORY):
            if other != item:
                sums[other] = sums.get(other, 0.0) + trust[author]
    return sums


def related_items(
    source: ReviewSource, item: str, reader: str | None, trust: Mapping[str, float], k: int
) -> list[tuple[str, float]]:
    """The paper's order, by `trust_by_item`.

    Equal scores go by how many of b1's audience also had b2. If the reader has no trust or distrust in any
    reviewer of b1, that share of the audience is the score.
    """
    audience, judged = source.audience(item, AUDIENCE), _judged(source, item, trust)
    histories = {user: source.history(user, HISTORY) for user in dict.fromkeys(audience + judged)}
    shared = Counter(chain.from_iterable(histories.values()))
    del shared[item]

    scores = dict.fromkeys(shared, 0.0) if judged else {b2: n / len(histories) for b2, n in shared.items()}
    scores |= trust_by_item(source, item, trust)
    order = [(-round(score, DECIMALS), -shared[other], other) for other, score in scores.items()]
    heapify(order)
    ranked = (heappop(order) for _ in range(len(order)))
    shown = ((other, score) for score, _, other in ranked if not source.is_hidden(other, reader))
    return [(other, 0.0 - score) for other, score in islice(shown, k)]
