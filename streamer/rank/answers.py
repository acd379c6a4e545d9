"""The Python side of each query: ids in, one call of the pipeline, and ids out."""

from collections.abc import Sequence

import numpy as np

from streamer.events import Method, Query
from streamer.events.answers import Neighbor, Prediction, Recommendation
from streamer.index import Index
from streamer.rank import model, paper, pipeline
from streamer.rank.context import Context, context_of
from streamer.rank.filters import Filters, filters_of
from streamer.rank.paper import STAR_SOURCES
from streamer.rank.reasons import SOURCES

SHORT_NEIGHBOR = np.dtype([("user", "i4"), ("overlap", "i4"), ("similarity", "f4"), ("tie", "f4")])


Weights = np.ndarray | None
"""The model's. None stands for the starting weights."""


def _context(index: Index, user: str, tie_weight: float | None) -> Context:
    return context_of(index, index.user_map.number(user), tie_weight)


def _recommend(
    index: Index, user: str, query: Query, weights: Weights
) -> tuple[list[Recommendation], np.ndarray]:
    tables, context, filters = (
        index.settled(),
        _context(index, user, query.tie_weight),
        filters_of(index, query),
    )
    if query.method == "default":
        weights = model.from_bytes(None) if weights is None else weights
        listed, others = pipeline.recommend(tables, context, weights, filters, query.offset, query.k)
    else:
        listed, others = paper.recommend(
            tables, context, query.method == "paper", filters, query.offset, query.k
        )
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


def recommend(index: Index, user: str, query: Query, weights: Weights = None) -> list[Recommendation]:
    """A page of the user's list, best first."""
    return _recommend(index, user, query, weights)[0]


def recommend_with_neighbors(
    index: Index, user: str, query: Query, most: int | None = None, weights: Weights = None
) -> tuple[list[Recommendation], np.ndarray]:
    """As `recommend`, with the `most` heaviest neighbours behind the list as `SHORT_NEIGHBOR` rows."""
    listed, others = _recommend(index, user, query, weights)
    return listed, _heaviest_first(others, most)[["user", "overlap", "similarity", "tie"]].astype(
        SHORT_NEIGHBOR
    )


def neighbors(
    index: Index, user: str, method: Method = "default", tie_weight: float | None = None
) -> list[Neighbor]:
    """The users who weigh in this user's list, heaviest first."""
    _, _, others, _ = run_prediction(
        index, _context(index, user, tie_weight), method, index.item_map.find([])
    )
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


def run_prediction(
    index: Index, context: Context, method: Method, items: np.ndarray
) -> tuple[np.ndarray, ...]:
    """As `pipeline.predict`, by any method."""
    if method == "default":
        return pipeline.predict(index.settled(), context, items)
    return paper.predict(index.settled(), context, method == "paper", items)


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
        values, sources, _, _ = run_prediction(index, _context(index, user, tie_weight), method, numbers)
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
    places = pipeline.chart(index.settled(), _context(index, user, None), Filters(False, False), by_trend, k)
    return index.item_map.ids_of(places["number"][:k])
