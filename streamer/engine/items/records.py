"""What is stored of an item, and its record as an answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from streamer.engine.state import State
from streamer.events.answers import ItemRecord
from streamer.index import STARS, TEXT, Index
from streamer.index.tables import TERMS_PER_ITEM
from streamer.store.codec import pack
from streamer.store.store import Store
from streamer.units import SCALE


def fields_of(store: Store, items: Sequence[str], *names: str) -> list[dict[str, Any]]:
    """For each item, those of the named fields that are stored."""
    found: list[dict[str, Any]] = [{} for _ in items]
    if store.counts["items"]:
        for at, fact in enumerate(
            store.get("items", [pack((item, name)) for item in items for name in names])
        ):
            if fact:
                found[at // len(names)][fact.field] = getattr(fact, fact.field)
    return found


def audience_sizes(index: Index, items: Sequence[str]) -> list[int]:
    """How many users have rated, visited or browsed each item."""
    return index.item_map.rows["size"][index.item_map.find(items)].tolist()


def items_with_feedback(index: Index, most: int | None = None, *, untitled: bool = False) -> list[str]:
    """The busiest last. `untitled` leaves out those of which the index knows a word of the title."""
    sizes = index.item_map.rows["size"]
    numbers = np.flatnonzero(sizes)
    if untitled:
        numbers = numbers[index.tables.terms[numbers * TERMS_PER_ITEM] == 0]
    return index.item_map.ids_of(numbers[np.argsort(sizes[numbers])][-most if most else None :])


def is_stored(state: State, item: str) -> bool:
    row = state.index.item_map.row(item)
    return bool(row["size"] or row["rejected"] or row["described"]) or any(state.store.facts("items", item))


def record_of(state: State, item: str, reviews: int | None) -> ItemRecord:
    """Each user counts once, with the rating that counts for them. Text that could not be read is no rating."""
    record: Any = {"item": item, "hidden": False}
    for fact in state.store.facts("items", item):
        if fact.field == "place":
            record["lat"], record["lon"] = fact.place
        elif value := getattr(fact, fact.field):
            record[fact.field] = list(value) if type(value) is tuple else value
    _, feedback = state.index.feedback_on(item)
    rated = feedback[feedback["grade"] >= TEXT]
    stars = rated["stars"] / SCALE
    return record | {
        "users": len(feedback),
        "ratings": len(rated),
        "starred": int(np.count_nonzero(rated["grade"] == STARS)),
        "reviews": reviews,
        "visits": int(feedback["visits"].sum()),
        "mean": round(float(stars.mean()), 4) if len(rated) else None,
        "spread": round(float(stars.std()), 4) if len(rated) else None,
        "histogram": np.bincount((stars + 0.5).astype(int), minlength=6)[1:].tolist(),
    }
