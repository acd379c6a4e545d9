"""The questions that an index answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from streamer.events import Method, Query
from streamer.events.answers import Neighbor, Prediction, Recommendation
from streamer.index import tuning
from streamer.index.filters import Filter
from streamer.index.index import Index
from streamer.rank import kernels, ranking, stars
from streamer.rank.peers import DEFAULT, PAPER, PLAIN

NEIGHBOR = np.dtype([("user", "i4"), ("overlap", "i4"), ("similarity", "f4"), ("tie", "f4")])

_METHODS = {"default": DEFAULT, "paper": PAPER, "plain": PLAIN}


def subject(index: Index, user: str, method: Method, tie_weight: float | None) -> tuple[Any, ...]:
    """The arguments that every query kernel starts with."""
    index.settle()
    number = index.user_names.number(user)
    weight = tuning.TIE_WEIGHT if tie_weight is None else float(tie_weight)
    return index.tables, number, _METHODS[method], index.ties.of(number), weight


def _recommend(index: Index, user: str, query: Query) -> tuple[list[Recommendation], np.ndarray]:
    asked = subject(index, user, query.method, query.tie_weight)
    listed, peers = kernels.recommend(*asked, index.catalog.filter(query), query.offset, query.k)
    ids = index.item_ids
    return [
        {
            "item": ids[item],
            "score": score,
            "stars": predicted,
            "source": ranking.SOURCES[source],
            "because": {"items": [ids[own] for own in links if own], "neighbors": count, "friends": friends},
        }
        for item, score, predicted, source, count, friends, *links in listed.tolist()
    ], peers


def recommend(index: Index, user: str, query: Query) -> list[Recommendation]:
    """A page of the user's list, best first."""
    return _recommend(index, user, query)[0]


def recommend_with_neighbors(
    index: Index, user: str, query: Query, most: int | None = None
) -> tuple[list[Recommendation], np.ndarray]:
    """As `recommend`, with the `most` heaviest neighbours behind the list as `NEIGHBOR` rows."""
    listed, peers = _recommend(index, user, query)
    peers = _heaviest_first(peers, most)
    rows = np.empty(len(peers), NEIGHBOR)
    for field in ("user", "overlap", "similarity", "tie"):
        rows[field] = peers[field]
    return listed, rows


def neighbors(
    index: Index, user: str, method: Method = "default", tie_weight: float | None = None
) -> list[Neighbor]:
    """The users who weigh in this user's list, heaviest first."""
    _, peers = _recommend(index, user, Query(k=1, method=method, tie_weight=tie_weight))
    return [name_neighbor(index, peer) for peer in _heaviest_first(peers)]


def _heaviest_first(peers: np.ndarray, most: int | None = None) -> np.ndarray:
    return peers.take((-peers["weight"] - peers["tie_weight"] - peers["echo"]).argsort(kind="stable")[:most])


def name_neighbor(index: Index, peer: np.void) -> Neighbor:
    return {
        "user": index.user_ids[peer["user"]],
        "overlap": int(peer["overlap"]),
        "similarity": round(float(peer["similarity"]), 6),
        "tie": round(float(peer["tie"]), 6),
        "weight": float(peer["weight"] + peer["tie_weight"] + peer["echo"]),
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
        numbers = index.item_names.find([row["item"] for row in rows])
        values, sources = kernels.predict(*subject(index, user, method, tie_weight), numbers)
        for row, value, source in zip(rows, values.tolist(), sources.tolist(), strict=True):
            row["stars"], row["source"] = value, stars.SOURCES[source]
    return predictions


def trending(index: Index, user: str, k: int) -> list[str]:
    """The baseline that follows the trending chart, then the popular one, less what the user has seen."""
    return _chart(index, user, k, by_heat=True)


def popular(index: Index, user: str, k: int) -> list[str]:
    """The baseline that lists the most liked items of all time, less what the user has seen."""
    return _chart(index, user, k, by_heat=False)


def _chart(index: Index, user: str, k: int, *, by_heat: bool) -> list[str]:
    index.settle()
    places = kernels.chart(index.tables, index.user_names.number(user), Filter(False), by_heat, k)
    return [index.item_ids[item] for item in places["number"][:k].tolist()]
