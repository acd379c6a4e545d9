"""Neighbours, predicted stars and ranked lists. It reads the index and never writes to it.

Every answer is a function of the ratings, interactions and item descriptions that the index holds now:
not of their order of arrival, of what was removed, of earlier queries or of the clock.
"""

from streamer.rank.answers import neighbors, popular, predict, recommend, recommend_with_neighbors, trending
from streamer.rank.explaining import Explanation, explain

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
