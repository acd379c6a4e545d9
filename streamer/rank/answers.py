"""The Python side of each query: ids in, one call of the pipeline, and ids out."""

from collections.abc import Sequence

import numpy as np

from streamer.events import Method, Query
from streamer.events.answers import Neighbor, Prediction, Recommendation
from streamer.index import Index
from streamer.rank import pipeline
from streamer.rank.context import context_of
from streamer.rank.filters import Filters, filters_of
from streamer.rank.paper import STAR_SOURCES
from streamer.rank.reasons import SOURCES

SHORT_NEIGHBOR = np.dtype([("user", "i4"), ("overlap", "i4"), ("similarity", "f4"), ("tie", "f4")])


def _recommend(index: Index, user: str, query: Query) -> tuple[list[Recommendation], np.ndarray]:
    context, filters = context_of(index, user, query.method, query.tie_weight), filters_of(index, query)
    listed, others = pipeline.recommend(index.tables, context, filters, query.offset, query.k)
    ids = index.item_ids
    return [
        {
            "item": ids[item],
            "score": score,
            "stars": predicted,
            "source": SOURCES[source],
            "because": {"items": [ids[own] for own in links if own], "neighbors": count, "friends": friends},
        }
        for item, score, predicted, source, count, friends, *links in listed.tolist()
    ], others


def recommend(index: Index, user: str, query: Query) -> list[Recommendation]:
    """A page of the user's list, best first."""
    return _recommend(index, user, query)[0]


def recommend_with_neighbors(
    index: Index, user: str, query: Query, most: int | None = None
) -> tuple[list[Recommendation], np.ndarray]:
    """As `recommend`, with the `most` heaviest neighbours behind the list as `SHORT_NEIGHBOR` rows."""
    listed, others = _recommend(index, user, query)
    return listed, _heaviest_first(others, most)[["user", "overlap", "similarity", "tie"]].astype(
        SHORT_NEIGHBOR
    )


def neighbors(
    index: Index, user: str, method: Method = "default", tie_weight: float | None = None
) -> list[Neighbor]:
    """The users who weigh in this user's list, heaviest first."""
    _, others = _recommend(index, user, Query(k=1, method=method, tie_weight=tie_weight))
    return [name_neighbor(index, other) for other in _heaviest_first(others)]


def _heaviest_first(others: np.ndarray, most: int | None = None) -> np.ndarray:
    return others.take(
        (-others["weight"] - others["tie_weight"] - others["follower_weight"]).argsort(kind="stable")[:most]
    )


def name_neighbor(index: Index, other: np.void) -> Neighbor:
    return {
        "user": index.user_ids[other["user"]],
        "overlap": int(other["overlap"]),
        "similarity": round(float(other["similarity"]), 6),
        "tie": round(float(other["tie"]), 6),
        "weight": float(other["weight"] + other["tie_weight"] + other["follower_weight"]),
    }


def predict(
    index: Index,
    users: Sequence[str],
    items: Sequence[str],
    method: Method = "default",
    tie_weight: float | None = None,
) -> list[Prediction]:
    """Predicted stars for each pair. A user's neighbours are found once, wherever their pairs stand."""
    predictions: list[Prediction] = []
    by_user: dict[str, list[Prediction]] = {}
    for user, item in zip(users, items, strict=True):
        predictions.append({"user": user, "item": item, "stars": 0.0, "source": ""})
        by_user.setdefault(user, []).append(predictions[-1])
    for user, rows in by_user.items():
        numbers = index.item_map.find([row["item"] for row in rows])
        values, sources = pipeline.predict(index.tables, context_of(index, user, method, tie_weight), numbers)
        for row, value, source in zip(rows, values.tolist(), sources.tolist(), strict=True):
            row["stars"], row["source"] = value, STAR_SOURCES[source]
    return predictions


def trending(index: Index, user: str, k: int) -> list[str]:
    """The baseline that follows the trending chart, then the popular one, less what the user has seen."""
    return _chart(index, user, k, by_trend=True)


def popular(index: Index, user: str, k: int) -> list[str]:
    """The baseline that lists the most liked items of all time, less what the user has seen."""
    return _chart(index, user, k, by_trend=False)


def _chart(index: Index, user: str, k: int, *, by_trend: bool) -> list[str]:
    index.settle()
    places = pipeline.chart(index.tables, index.user_map.number(user), Filters(False), by_trend, k)
    return index.item_map.ids_of(places["number"][:k])
