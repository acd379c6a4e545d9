"""The operator's account of one item on one user's list. It names other users: never show it to this one."""

import numpy as np
from typing_extensions import TypedDict

from streamer.errors import StreamerError
from streamer.events.answers import Because, Neighbor
from streamer.events.queries import MAX_OFFSET, Method, Query
from streamer.index import NEUTRAL, Index
from streamer.rank import filters, model, pipeline
from streamer.rank.answers import Weights, name_neighbor, recommend, run_prediction
from streamer.rank.context import Context, context_of, given_history
from streamer.rank.features.matrix import FEATURES
from streamer.rank.paper import STAR_SOURCES
from streamer.rank.rules import has_rules
from streamer.rank.scoring import CHARTED, squash
from streamer.units import SCALE

_SOURCES = ("neighbors", "friends", "together", "content", "browsed", "charted")
_GROUPS = np.array([name.partition(".")[0] for name in FEATURES])

_FILTERED = {
    filters.HIDDEN: "The item is hidden.",
    filters.SEEN: "The user has already rated, visited or returned the item.",
    filters.DISMISSED: "The user has dismissed the item.",
    filters.EXCLUDED: "The request excludes the item.",
    filters.OTHER_CATEGORY: "The item is in none of the requested categories.",
    filters.EXCLUDED_CATEGORY: "The item is in a category that the request leaves out.",
    filters.TOO_FAR: "The item is not known to be within the requested distance.",
    filters.UNKNOWN_ITEM: "Nobody has rated or visited the item.",
}


class Contribution(Neighbor):
    """What a neighbour adds to the item: their rating (None for a check-in), and their share of the sum."""

    stars: float | None
    confidence: float | None
    share: float


class Explanation(TypedDict):
    """`listed` says whether the item is on the requested page, and `reason` why, in a sentence.

    `rank` counts from 1. It is None, like `score`, `source` and `because`, for an item that is filtered
    out or lies beyond the last page. `sources` are those that put the item forward. `parts` adds up to `score`:
    `base` is what an average candidate would get in its place, and the others are how far each group of features
    moved it from there. `stars_source` is as in a prediction.
    """

    user: str
    item: str
    method: Method
    listed: bool
    rank: int | None
    reason: str
    score: float | None
    source: str | None
    sources: list[str]
    parts: dict[str, float]
    stars: float
    stars_source: str
    because: Because | None
    neighbors: list[Contribution]


def _context(index: Index, user: str, query: Query) -> Context:
    return context_of(
        index, index.user_map.number(user), query.tie_weight, given_history(index, query.history)
    )


def explain(index: Index, user: str, item: str, query: Query, weights: Weights = None) -> Explanation:
    """Why the item is, or is not, on the list that `recommend` gives for this query."""
    if query.candidates is not None or has_rules(query):
        raise StreamerError("An explanation takes no candidates, boost or max_per_category.")
    numbers, context = index.item_map.find([item]), _context(index, user, query)
    stars, sources, others, supports = run_prediction(index, context, query.method, numbers)
    supports = supports[supports["slot"] == context.item_marks[numbers[0]] - context.first_mark]
    amounts = supports["alike"].astype(float) + supports["social"]
    explanation: Explanation = {
        "user": user,
        "item": item,
        "method": query.method,
        "listed": False,
        "rank": None,
        "reason": "",
        "score": None,
        "source": None,
        "sources": [],
        "parts": {},
        "stars": stars.item(),
        "stars_source": STAR_SOURCES[sources.item()],
        "because": None,
        "neighbors": _contributions(index, item, others[supports["neighbor"]], amounts),
    }
    if failed := filters.check_each(
        index.tables, filters.filters_of(index, query), context.user, numbers
    ).item():
        explanation["reason"] = _FILTERED[failed]
    else:
        _place(index, explanation, query, model.from_bytes(None) if weights is None else weights)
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


def _place(index: Index, explanation: Explanation, query: Query, weights: np.ndarray) -> None:
    """Fill in the rank and the score of an item that passes the filters."""
    user, depth = explanation["user"], MAX_OFFSET + query.k
    rows = recommend(index, user, query.model_copy(update={"offset": 0, "k": depth}), weights)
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
    explanation["sources"] = [row["source"]]
    if score // 1 == CHARTED:
        explanation["parts"] = {row["source"]: score}
    elif query.method == "default":
        _attribute(index, explanation, query, weights, score)
    else:
        explanation["parts"] = {"stars": score}


def _attribute(
    index: Index, explanation: Explanation, query: Query, weights: np.ndarray, score: float
) -> None:
    """Share out the score's distance from the average candidate's, taking each unit as linear between the two."""
    item = index.item_map.number(explanation["item"])
    context = _context(index, explanation["user"], query)
    candidates, features = pipeline.shortlist_features(index.tables, context, item)
    [at] = np.flatnonzero(candidates["item"] == item)
    explanation["sources"] = [
        name.replace("charted", "charts") for name in _SOURCES if candidates[at][name] > 0
    ]
    ends = np.stack([features.mean(axis=1), features[:, at]], axis=1)
    outputs, inputs = (array.astype(float) for array in model.forward(weights, ends))
    rise = np.diff(inputs)[:, 0]
    slopes = np.divide(np.diff(inputs.clip(0))[:, 0], rise, out=np.zeros_like(rise), where=rise != 0)
    slopes[0] = 1
    moves = (slopes * weights[:, model.OUTPUT]) @ weights[:, : model.BIAS] * np.diff(ends)[:, 0]
    low, high = map(squash.py_func, outputs)
    moves *= (high - low) / ((outputs[1] - outputs[0]) or 1.0)
    parts = {str(group): round(float(moves[group == _GROUPS].sum()), 6) for group in dict.fromkeys(_GROUPS)}
    del parts["user"]  # the same for every candidate
    explanation["parts"] = {"base": round(score - sum(parts.values()), 6), **parts}
