"""What is known of items, as the index keeps it."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any
from zlib import crc32

import numpy as np

from streamer.index import Index
from streamer.index.content import FIELDS
from streamer.store.facts import ItemFact
from streamer.text.terms import terms_of
from streamer.units import TERM_BITS

_AT_ONCE = 10_000


def _terms(field: str, values: Sequence[str | tuple[str, ...]]) -> np.ndarray:
    """A category is one term. Of many, the last are kept, as paths end in the narrowest."""
    first, end = FIELDS[field]
    if field != "categories":
        return terms_of(list(map(str, values)), end - first, field == "title")
    terms = np.zeros((len(values), end - first), np.int64)
    for row, names in zip(terms, values, strict=True):
        last = names[first - end :]
        row[: len(last)] = [crc32(name.casefold().encode()) >> 32 - TERM_BITS for name in last]
    return terms


def describe(index: Index, facts: Iterable[ItemFact], *, remove: bool = False) -> None:
    facts = iter(facts)
    while some := list(islice(facts, _AT_ONCE)):
        by_field: dict[str, dict[str, Any]] = {}
        for fact in some:
            by_field.setdefault(fact.field, {})[fact.item] = "" if remove else getattr(fact, fact.field)
        for field, values in by_field.items():
            if field in ("categories", "place", "hidden"):
                index.describe_each(field, values)
            if field in FIELDS:
                index.set_terms(list(values), field, _terms(field, list(values.values())))
