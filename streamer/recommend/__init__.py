"""Neighbours, ties, predicted stars and ranked lists, from an index in memory. No I/O.

Every answer is a function of the cells, interactions and item descriptions that the index holds now:
not of their order of arrival, of what was removed, of earlier queries or of the clock.
"""

from streamer.recommend.answers import (
    neighbors,
    popular,
    predict,
    recommend,
    recommend_with_neighbors,
    trending,
)
from streamer.recommend.cells import ABSENT, CELL, NEUTRAL, STARS, TEXT, VISIT
from streamer.recommend.explaining import Explanation, explain
from streamer.recommend.index import Index
from streamer.recommend.ties import Contact

__all__ = [
    "ABSENT",
    "CELL",
    "NEUTRAL",
    "STARS",
    "TEXT",
    "VISIT",
    "Contact",
    "Explanation",
    "Index",
    "explain",
    "neighbors",
    "popular",
    "predict",
    "recommend",
    "recommend_with_neighbors",
    "trending",
]
