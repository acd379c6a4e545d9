"""Neighbours, predicted stars and ranked lists. It only reads the index, but for the
scratch `mark` in each row (see `index.tables.take_slot`), on which no later answer depends.

A request enters at `answers`, and `pipeline` takes it through these steps:

    context      the user, their ties and the method
    candidates/  neighbours, then their items; a new source is called from `candidates.gather`
    filters      seen, dismissed, hidden, category, place; tested during scoring, before the cut
    scoring      the top k by `paper` or `formula/`; a new feature is one of `formula.score.PARTS`
    stars        predicted for the top k
    reasons      likewise

Every answer is a function of the ratings, interactions and item descriptions that the index holds now:
not of their order of arrival, of what was removed, of earlier queries or of the clock.
"""

from streamer.rank.answers import neighbors, popular, predict, recommend, recommend_with_neighbors, trending
from streamer.rank.explanation import Explanation, explain

__all__ = [
    "Explanation",
    "explain",
    "neighbors",
    "popular",
    "predict",
    "recommend",
    "recommend_with_neighbors",
    "trending",
]
