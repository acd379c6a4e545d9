"""The Python side of each query: ids in, one call of the pipeline, and ids out."""

from collections.abc import Sequence

import numpy as np

from streamer.events import Method, Query
from streamer.events.answers import Neighbor, Prediction, Recommendation
from streamer.index import Index
from streamer.index.compiling import Rows
from streamer.rank import model, paper, pipeline, rules, sentences
from streamer.rank.context import NONE, Context, context_of, given_history
from streamer.rank.filters import PASSES, UNKNOWN_ITEM, Filters, check_each, filters_of
from streamer.rank.paper import STAR_SOURCES
from streamer.rank.reasons import BROWSED, LISTED, SOURCES
from streamer.rank.sentences import Labeller, no_labels

UNKNOWN_SCORE = -2.0
"""Below every band."""

SHORT_NEIGHBOR = np.dtype([("user", "i4"), ("overlap", "i4"), ("similarity", "f4"), ("tie", "f4")])


Weights = np.ndarray | None
"""The model's. None stands for the starting weights."""


def _context(index: Index, user: str, tie_weight: float | None) -> Context:
    return context_of(index, index.user_map.number(user), tie_weight)


def _rows(index: Index, user: str, query: Query, weights: Weights, filters: Filters) -> tuple[Rows, Rows]:
    """The page as `LISTED` rows, and the neighbours. With candidates, the pages before it too."""
    tables, number, history = (
        index.settled(),
        index.user_map.number(user),
        given_history(index, query.history),
    )
    weights = model.from_bytes(None) if weights is None else weights
    others = None

    def run(k: int, offset: int = 0) -> Rows:
        nonlocal others
        context = context_of(index, number, query.tie_weight, history)
        if query.method == "default":
            rows, others = pipeline.recommend(tables, context, weights, filters, offset, k)
        else:
            rows, others = paper.recommend(tables, context, query.method == "paper", filters, offset, k)
        return rows

    if query.candidates is not None:
        rows = rules.first_by_rules(index.catalog, query, run)
    elif rules.has_rules(query):
        rows = rules.first_by_rules(index.catalog, query, run)[query.offset :]
    else:
        rows = run(query.k, query.offset)
    return rows, others


def _entries(index: Index, rows: Rows, query: Query, labeller: Labeller) -> list[Recommendation]:
    ids, asked, listed = index.item_ids, set(map(str.casefold, query.category)), rows.tolist()
    labels = labeller({ids[number] for row in listed for number in (row[0], row[-3]) if number})
    entries: list[Recommendation] = []
    for (
        item,
        score,
        stars,
        source,
        count,
        friends,
        liking,
        visiting,
        deed,
        standing,
        is_rated,
        *links,
    ) in listed:
        own = [ids[link] for link in links if link] if links[0] else []
        if source == BROWSED:
            reason = sentences.by_own_item(deed, "it")
        elif not (friends and (reason := sentences.by_friends(liking, visiting))):
            if own:
                reason = sentences.by_own_item(deed, sentences.title_of(labels, own[0]))
            else:
                reason = sentences.by_standing(standing, labels[ids[item]], asked)
        entries.append(
            {
                "item": ids[item],
                "score": score,
                "stars": stars if is_rated else None,
                "source": SOURCES[source],
                "reason": reason,
                "because": {"items": own, "neighbors": count, "friends": friends},
            }
        )
    return entries


def _unknown(item: str) -> Recommendation:
    return {
        "item": item,
        "score": UNKNOWN_SCORE,
        "stars": None,
        "source": "unknown",
        "reason": sentences.by_standing(NONE, {}, ()),
        "because": {"items": [], "neighbors": 0, "friends": 0},
    }


def _reorder(
    index: Index, user: str, query: Query, weights: Weights, labeller: Labeller
) -> list[Recommendation]:
    """The caller's candidates. Those of which nothing is known come last, in the order given."""
    filters, items = filters_of(index, query), query.candidates or ()
    numbers = index.item_map.find(items)
    outcomes = check_each(index.settled(), filters, index.user_map.number(user), numbers)
    rows = np.zeros(0, LISTED)
    if len(only := np.sort(numbers[outcomes == PASSES])):
        only = only[np.append(True, only[1:] != only[:-1])]
        rows, _ = _rows(index, user, query, weights, filters._replace(only=only))
    left_out = {*query.exclude, *(() if query.include_seen else query.history)}
    unknown = dict.fromkeys(items[place] for place in np.flatnonzero(outcomes == UNKNOWN_ITEM).tolist())
    last = [item for item in unknown if item not in left_out][: query.offset + query.k - len(rows)]
    return _entries(index, rows[query.offset :], query, labeller) + [
        _unknown(item) for item in last[max(query.offset - len(rows), 0) :]
    ]


def recommend(
    index: Index, user: str, query: Query, weights: Weights = None, labeller: Labeller = no_labels
) -> list[Recommendation]:
    """A page of the user's list, best first. The user "" is nobody. `labeller` gives reasons their titles."""
    if query.candidates is not None:
        return _reorder(index, user, query, weights, labeller)
    return _entries(index, _rows(index, user, query, weights, filters_of(index, query))[0], query, labeller)


def recommend_with_neighbors(
    index: Index,
    user: str,
    query: Query,
    most: int | None = None,
    weights: Weights = None,
    labeller: Labeller = no_labels,
) -> tuple[list[Recommendation], np.ndarray]:
    """As `recommend`, with the `most` heaviest neighbours behind the list as `SHORT_NEIGHBOR` rows."""
    rows, others = _rows(index, user, query, weights, filters_of(index, query))
    listed = _entries(index, rows, query, labeller)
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
