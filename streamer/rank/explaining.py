"""The operator's account of one item on one user's list. It names other users: never show it to this one."""

import numpy as np
from typing_extensions import TypedDict

from streamer.events.answers import Because, Neighbor
from streamer.events.queries import MAX_OFFSET, Method, Query
from streamer.index import filters
from streamer.index.feedback import NEUTRAL
from streamer.index.index import Index
from streamer.rank import kernels
from streamer.rank.answers import name_neighbor, predict, recommend, subject
from streamer.units import SCALE

_OBSTACLES = {
    filters.HIDDEN: "The item is hidden.",
    filters.SEEN: "The user has already rated, visited or returned the item.",
    filters.DISMISSED: "The user has dismissed the item.",
    filters.EXCLUDED: "The request excludes the item.",
    filters.OTHER_CATEGORY: "The item is in none of the requested categories.",
    filters.TOO_FAR: "The item is not known to be within the requested distance.",
}


class Contribution(Neighbor):
    """A neighbour's say on the item: their rating (None for a check-in), and its share of all that was said."""

    stars: float | None
    confidence: float | None
    share: float


class Explanation(TypedDict):
    """`listed` says whether the item is on the requested page, and `reason` why, in a sentence.

    `rank` counts from 1. It is None, like `score`, `source` and `because`, for an item that is filtered
    out or lies beyond the last page. `parts` adds up to `score`. `stars_source` is as in a prediction.
    """

    user: str
    item: str
    method: Method
    listed: bool
    rank: int | None
    reason: str
    score: float | None
    source: str | None
    parts: dict[str, float]
    stars: float
    stars_source: str
    because: Because | None
    neighbors: list[Contribution]


def explain(index: Index, user: str, item: str, query: Query) -> Explanation:
    """Why the item is, or is not, on the list that `recommend` gives for this query."""
    number = index.item_names.number(item)
    asked, sieve = subject(index, user, query.method, query.tie_weight), index.catalog.filter(query)
    obstacle, parts, peers, voices, scale = kernels.account(*asked, sieve, number)
    [prediction] = predict(index, [user], [item], query.method, query.tie_weight)
    explanation: Explanation = {
        "user": user,
        "item": item,
        "method": query.method,
        "listed": False,
        "rank": None,
        "reason": "",
        "score": None,
        "source": None,
        "parts": {},
        "stars": prediction["stars"],
        "stars_source": prediction["source"],
        "because": None,
        "neighbors": [],
    }
    explanation["neighbors"] = _contributions(
        index, item, peers[voices["neighbor"]], voices["support"] * scale + voices["circle"]
    )
    if obstacle != filters.DISMISSED and not index.tables.items["size"][number]:
        explanation["reason"] = "Nobody has rated or visited the item."
    elif obstacle != filters.PASSES:
        explanation["reason"] = _OBSTACLES[obstacle]
    else:
        _place(index, explanation, query, parts)
    return explanation


def _contributions(index: Index, item: str, peers: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
    named = [name_neighbor(index, peer) for peer in peers]
    feedbacks = index.get([neighbor["user"] for neighbor in named], [item] * len(named))
    shares = amounts / (abs(amounts).sum() or 1.0)
    contributions: list[Contribution] = [
        {
            **neighbor,
            "stars": int(feedback["stars"]) / SCALE if feedback["grade"] >= NEUTRAL else None,
            "confidence": int(feedback["confidence"]) / SCALE if feedback["grade"] >= NEUTRAL else None,
            "share": share,
        }
        for neighbor, feedback, share in zip(named, feedbacks, shares.tolist(), strict=True)
    ]
    return sorted(contributions, key=lambda voice: (-abs(voice["share"]), voice["user"]))


def _place(index: Index, explanation: Explanation, query: Query, parts: tuple[float, ...]) -> None:
    """Fill in the rank and the score of an item that passes the filters."""
    user, depth = explanation["user"], MAX_OFFSET + query.k
    whole = query.model_copy(update={"offset": 0, "k": depth})
    order = [row["item"] for row in recommend(index, user, whole)]
    if explanation["item"] not in order:
        explanation["reason"] = f"More than {depth:,} items score higher."
        return
    before = order.index(explanation["item"])
    [row] = recommend(index, user, query.model_copy(update={"offset": before, "k": 1}))
    first, last, score = query.offset + 1, query.offset + query.k, row["score"]
    explanation["rank"], explanation["listed"] = before + 1, first <= before + 1 <= last
    explanation["score"], explanation["source"], explanation["because"] = score, row["source"], row["because"]
    outside = "" if explanation["listed"] else f", outside ranks {first} to {last}"
    explanation["reason"] = f"The item is at rank {before + 1}, from {row['source']}{outside}."
    if 0 <= score < 1:
        explanation["parts"] = {row["source"]: score}
    elif query.method == "default":
        named = zip(("neighbors", "friends", "trending", "popular"), parts, strict=True)
        explanation["parts"] = {"base": float(score >= 1)} | {name: round(part, 6) for name, part in named}
    else:
        explanation["parts"] = {"stars": score}
