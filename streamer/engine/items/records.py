"""An item's own record, and the title and categories that it carries in a list."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from streamer.engine.state import State
from streamer.events.answers import ItemRecord, Listed
from streamer.index import STARS, TEXT, Index
from streamer.store.codec import pack
from streamer.store.store import Store
from streamer.units import SCALE

Entry = TypeVar("Entry", bound=Listed)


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


def label(store: Store, entries: list[Entry]) -> list[Entry]:
    """Give each entry of a list its item's title and categories, where they are known. Returns the list."""
    described = fields_of(store, [entry["item"] for entry in entries], "title", "categories")
    for entry, fields in zip(entries, described, strict=True):
        if title := fields.get("title"):
            entry["title"] = title
        if categories := fields.get("categories"):
            entry["categories"] = list(categories)
    return entries


def audience_sizes(index: Index, items: Sequence[str]) -> list[int]:
    """How many users have rated, visited or browsed each item."""
    return index.item_map.rows["size"][index.item_map.find(items)].tolist()


def items_with_feedback(index: Index, most: int | None = None) -> list[str]:
    """The busiest last."""
    sizes = index.item_map.rows["size"]
    numbers = np.flatnonzero(sizes)
    return index.item_map.ids_of(numbers[np.argsort(sizes[numbers])][-most if most else None :])


def is_stored(state: State, item: str) -> bool:
    row = state.index.item_map.row(item)
    return bool(row["size"] or row["rejected"]) or any(state.store.facts("items", item))


def record_of(state: State, item: str, reviews: int) -> ItemRecord:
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
