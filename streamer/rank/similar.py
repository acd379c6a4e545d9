"""Items like one item: the pipeline with that item as its whole history, and a fixed blend as its model."""

from collections.abc import Callable, Mapping

import numpy as np

from streamer.events.answers import RelatedItem
from streamer.events.queries import MAX_K, MAX_OFFSET, ListOptions
from streamer.index import Index
from streamer.index.compiling import Rows
from streamer.index.ids import UNKNOWN
from streamer.rank import model, pipeline, rules
from streamer.rank.context import context_of, given_history
from streamer.rank.features.matrix import FEATURES
from streamer.rank.filters import PASSES, Filters, check_each, narrowed
from streamer.rank.reasons import ALIKE, CONTENT, LISTED
from streamer.rank.sentences import Labeller, no_labels, titles_of

BLEND = {
    "content.words": 1.0,
    "content.categories": 1.0,
    "together.damped": 1.0,
    "rated.below": -0.5,
}
"""The learned weights foretell a user's next item, which is often just a bestseller. Chosen on Toys."""

TRUST = 0.025
"""What the item gains that a reader's trusted reviewers speak for most: about as much as a shared category."""


def weights_of(blend: Mapping[str, float]) -> np.ndarray:
    """A model with only its linear term."""
    weights = np.zeros(model.SHAPE, np.float32)
    weights[0, [*map(FEATURES.index, blend), model.OUTPUT]] = [*blend.values(), 1]
    return weights


_WEIGHTS = weights_of(BLEND)
_ALIKE = Filters(include_seen=True, include_new=True)


def similar(
    index: Index,
    item: str,
    query: ListOptions,
    reader: str | None = None,
    trust: Mapping[str, float] | None = None,
    labeller: Labeller = no_labels,
    weights: np.ndarray = _WEIGHTS,
) -> list[RelatedItem]:
    """Closest first. `trust` is by item: the sum of the reader's trust in this one's reviewers who had it too."""
    history, filters = given_history(index, [item]), narrowed(index, _ALIKE, query, (item,))

    def alike(count: int) -> Rows:
        context = context_of(index, UNKNOWN, None, history, is_item=True)
        return pipeline.recommend(index.settled(), context, weights, filters, 0, count)[0]

    def for_reader(count: int) -> Rows:
        """Any of their own items may be one that they have dismissed."""
        rows = alike(MAX_OFFSET + MAX_K if trust else count + index.size_of(reader or ""))
        number = index.user_map.number(reader or "")
        rows = rows[check_each(index.tables, filters, number, rows["item"].copy()) == PASSES]
        if trust:
            gains = np.array([trust.get(other, 0.0) for other in index.item_map.ids_of(rows["item"])])
            most = max(1.0, *map(abs, trust.values()))
            rows["score"] = (rows["score"] + TRUST * gains / most).round(6)
            rows = rows[np.argsort(-rows["score"], kind="stable")]
        return rows[:count]

    return _page(index, item, query, alike if reader is None else for_reader, labeller)


def by_paper(
    index: Index,
    item: str,
    query: ListOptions,
    related: Callable[[int], list[tuple[str, float]]],
    labeller: Labeller = no_labels,
) -> list[RelatedItem]:
    """The order that `related` gives, under the filters and rules."""
    filters = narrowed(index, _ALIKE, query, ())
    is_whole = filters is _ALIKE and not rules.has_rules(query)
    found = related(query.offset + query.k if is_whole else rules.DEPTH)
    rows = np.zeros(len(found), LISTED)
    rows["item"] = numbers = index.item_map.find([other for other, _ in found])
    rows["score"] = [score for _, score in found]
    rows = rows[check_each(index.settled(), filters, UNKNOWN, numbers) == PASSES]
    return _page(index, item, query, lambda count: rows[:count], labeller)


def _page(
    index: Index, item: str, query: ListOptions, best: Callable[[int], Rows], labeller: Labeller
) -> list[RelatedItem]:
    rows = rules.first_by_rules(index.catalog, query, best)[query.offset :]
    title = titles_of(labeller, [item])[item]
    alike, together = f"Similar to {title}", f"Goes with {title}"
    return [
        {
            "item": index.item_ids[other],
            "score": score,
            "reason": alike if source == CONTENT or reason == ALIKE else together,
        }
        for other, score, source, reason in rows[["item", "score", "source", "reason"]].tolist()
    ]
