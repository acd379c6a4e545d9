"""The Python side of each query: ids in, one call of the pipeline, and ids out."""

from collections.abc import Callable, Sequence

import numpy as np

from streamer.events import Method, Query
from streamer.events.answers import Neighbor, Prediction, Recommendation
from streamer.index import Index
from streamer.index.compiling import Rows
from streamer.rank import model, paper, pipeline, rules, sentences
from streamer.rank.context import NO_ITEMS, NONE, Context, context_of, given_history
from streamer.rank.filters import PASSES, UNKNOWN_ITEM, Filters, check_each, filters_of
from streamer.rank.paper import STAR_SOURCES
from streamer.rank.reasons import LISTED, SOURCES, STANDING, UNKNOWN_SOURCE
from streamer.rank.sentences import Labeller, no_labels

_COLUMNS = (
    *("item", "score", "stars", "is_rated", "source", "reason", "detail"),
    *("neighbors", "friends", "third", "second", "first"),
)

_UNKNOWN = np.zeros(1, LISTED)
"""A candidate of which nothing is known. Its score is below every band."""
_UNKNOWN[["score", "source", "reason", "detail"]] = -2.0, UNKNOWN_SOURCE, STANDING, NONE

Weights = np.ndarray | None
"""The model's. None stands for the starting weights."""


def _context(index: Index, user: str, tie_weight: float | None) -> Context:
    return context_of(index, index.user_map.number(user), tie_weight)


def _ranker(
    index: Index,
    user: int,
    query: Query,
    weights: Weights,
    filters: Filters,
    candidates: np.ndarray = NO_ITEMS,
) -> Callable[[int, int], tuple[Rows, Rows]]:
    """Gives, for an offset and a count, that part of the list as `LISTED` rows, and the neighbours."""
    tables, history = index.settled(), given_history(index, query.history)
    weights = model.from_bytes(None) if weights is None else weights

    def run(offset: int, k: int) -> tuple[Rows, Rows]:
        context = context_of(index, user, query.tie_weight, history, candidates)
        if query.method == "default":
            return pipeline.recommend(tables, context, weights, filters, offset, k)
        return paper.recommend(tables, context, query.method == "paper", filters, offset, k)

    return run


def page_of(index: Index, user: str, query: Query, weights: Weights) -> tuple[Rows, Rows]:
    """The asked part of a list with no candidates as `LISTED` rows, and the neighbours behind it."""
    run = _ranker(index, index.user_map.number(user), query, weights, filters_of(index, query))
    if not rules.has_rules(query):
        return run(query.offset, query.k)
    others = None

    def best(count: int) -> Rows:
        nonlocal others
        rows, others = run(0, count)
        return rows

    return rules.first_by_rules(index.catalog, query, best)[query.offset :], others


def entries_of(
    index: Index, rows: Rows, query: Query, labeller: Labeller, unknown: Sequence[str] = ()
) -> list[Recommendation]:
    """The last rows are of the `unknown` items, which may have no number."""
    ids, asked = index.item_ids, set(map(str.casefold, query.category))
    numbers, *columns = [rows[name].tolist() for name in _COLUMNS]
    items = [ids[number] for number in numbers[: len(rows) - len(unknown)]] + [*unknown]
    titles = sentences.titles_of(labeller, [ids[first] for first in set(columns[-1]) if first])
    by_standing, by_evidence, entries = sentences.by_standing, sentences.by_evidence, []
    for (
        item, (title, categories), score, stars, is_rated, source, reason, detail, count, friends, third, second, first
    ) in zip(items, labeller(items), *columns, strict=True):  # fmt: skip
        own = [ids[first], ids[second], ids[third]][: 3 if third else 2 if second else 1] if first else []
        entry: Recommendation = {
            "item": item,
            "score": score,
            "stars": stars if is_rated else None,
            "source": SOURCES[source],
            "reason": by_standing(detail, categories, asked)
            if reason == STANDING
            else by_evidence(reason, detail, titles[own[0]] if own else ""),
            "because": {"items": own, "neighbors": count, "friends": friends},
        }
        if title:
            entry["title"] = title
        if categories:
            entry["categories"] = [*categories]
        entries.append(entry)
    return entries


def _reorder(
    index: Index, user: str, query: Query, weights: Weights, labeller: Labeller
) -> list[Recommendation]:
    """The caller's candidates. Those of which nothing is known, not even a category, come last in the order given."""
    filters, items, number = filters_of(index, query), query.candidates or (), index.user_map.number(user)
    numbers = index.item_map.find(items)
    outcomes = check_each(index.settled(), filters, number, numbers)
    left_out = {*query.exclude, *(() if query.include_seen else query.history)}
    unknown: dict[str, None] = {}
    for place in np.flatnonzero(outcomes == UNKNOWN_ITEM).tolist():
        if index.catalog.categories_of(numbers[place]):
            outcomes[place] = PASSES
        elif items[place] not in left_out:
            unknown[items[place]] = None
    rows = np.zeros(0, LISTED)
    if len(known := np.sort(numbers[outcomes == PASSES])):
        run = _ranker(index, number, query, weights, filters, known[np.append(True, known[1:] != known[:-1])])
        rows = rules.first_by_rules(index.catalog, query, lambda count: run(0, min(count, len(known)))[0])
    last = [*unknown][max(query.offset - len(rows), 0) : query.offset + query.k - len(rows)]
    rows = (
        np.concatenate((rows[query.offset :], _UNKNOWN.repeat(len(last)))) if last else rows[query.offset :]
    )
    return entries_of(index, rows, query, labeller, last)


def recommend(
    index: Index, user: str, query: Query, weights: Weights = None, labeller: Labeller = no_labels
) -> list[Recommendation]:
    """A page of the user's list, best first. The user "" is nobody. `labeller` gives titles and categories."""
    if query.candidates is not None:
        return _reorder(index, user, query, weights, labeller)
    return entries_of(index, page_of(index, user, query, weights)[0], query, labeller)


def neighbors(
    index: Index, user: str, method: Method = "default", tie_weight: float | None = None
) -> list[Neighbor]:
    """The users who weigh in this user's list, heaviest first."""
    _, _, others, _ = run_prediction(
        index, _context(index, user, tie_weight), method, index.item_map.find([])
    )
    weights = others["weight"] + others["tie_weight"] + others["follower_weight"]
    return [name_neighbor(index, other) for other in others[(-weights).argsort(kind="stable")]]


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
