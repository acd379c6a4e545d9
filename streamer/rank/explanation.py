"""The operator's account of one item on one user's list. It names other users: never show it to this one."""

import numpy as np
from typing_extensions import TypedDict

from streamer.events.answers import Because, Neighbor
from streamer.events.queries import MAX_OFFSET, Method, Query
from streamer.index import NEUTRAL, Index
from streamer.rank import filters, pipeline
from streamer.rank.answers import name_neighbor, predict, recommend
from streamer.rank.context import context_of
from streamer.rank.formula.score import PARTS
from streamer.units import SCALE

_FILTERED = {
    filters.HIDDEN: "The item is hidden.",
    filters.SEEN: "The user has already rated, visited or returned the item.",
    filters.DISMISSED: "The user has dismissed the item.",
    filters.EXCLUDED: "The request excludes the item.",
    filters.OTHER_CATEGORY: "The item is in none of the requested categories.",
    filters.TOO_FAR: "The item is not known to be within the requested distance.",
}


class Contribution(Neighbor):
    """What a neighbour adds to the item: their rating (None for a check-in), and their share of the sum."""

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
    number = index.item_map.number(item)
    context = context_of(index, user, query.method, query.tie_weight)
    wanted = filters.filters_of(index, query)
    failed, parts, others, terms, scale = pipeline.explain(index.tables, context, wanted, number)
    amounts = terms["support"] * scale + terms["social"]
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
        "neighbors": _contributions(index, item, others[terms["neighbor"]], amounts),
    }
    if failed != filters.DISMISSED and not index.tables.items["size"][number]:
        explanation["reason"] = "Nobody has rated or visited the item."
    elif failed != filters.PASSES:
        explanation["reason"] = _FILTERED[failed]
    else:
        _place(index, explanation, query, parts)
    return explanation


def _contributions(index: Index, item: str, others: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
    named = [name_neighbor(index, other) for other in others]
    rows = index.get([neighbor["user"] for neighbor in named], [item] * len(named))
    shares = amounts / (abs(amounts).sum() or 1.0)
    contributions: list[Contribution] = [
        {
            **neighbor,
            "stars": int(feedback["stars"]) / SCALE if feedback["grade"] >= NEUTRAL else None,
            "confidence": int(feedback["confidence"]) / SCALE if feedback["grade"] >= NEUTRAL else None,
            "share": share,
        }
        for neighbor, feedback, share in zip(named, rows, shares.tolist(), strict=True)
    ]
    return sorted(contributions, key=lambda term: (-abs(term["share"]), term["user"]))


def _place(index: Index, explanation: Explanation, query: Query, parts: tuple[float, ...]) -> None:
    """Fill in the rank and the score of an item that passes the filters."""
    user, depth = explanation["user"], MAX_OFFSET + query.k
    rows = recommend(index, user, query.model_copy(update={"offset": 0, "k": depth}))
    order = [row["item"] for row in rows]
    if explanation["item"] not in order:
        explanation["reason"] = f"More than {depth:,} items score higher."
        return
    before = order.index(explanation["item"])
    row = rows[before]
    first, last, score = query.offset + 1, query.offset + query.k, row["score"]
    explanation["rank"], explanation["listed"] = before + 1, first <= before + 1 <= last
    explanation["score"], explanation["source"], explanation["because"] = score, row["source"], row["because"]
    outside = "" if explanation["listed"] else f", outside ranks {first} to {last}"
    explanation["reason"] = f"The item is at rank {before + 1}, from {row['source']}{outside}."
    if 0 <= score < 1:
        explanation["parts"] = {row["source"]: score}
    elif query.method == "default":
        named = zip(PARTS, parts, strict=True)
        explanation["parts"] = {"base": float(score >= 1)} | {name: round(part, 6) for name, part in named}
    else:
        explanation["parts"] = {"stars": score}
