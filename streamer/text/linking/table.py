"""A hash table from names to the items that go by them. It keeps no names, only their 64-bit keys."""

from typing import Any

import numpy as np

from streamer.text.lexical.compiled import entry, kernel, signed, unsigned

MOST_WORDS = 12
SHORT = 16
"""A name's form is its number of words, plus this if it is only a part of a title."""

_MIX = 0xD6E8FEB86659FD93
_FILTER_BITS = 25


@kernel
def _mixed(key: int) -> int:
    return (unsigned(key) ^ unsigned(key) >> unsigned(32)) * unsigned(_MIX)


@kernel
def may_hold(seen: np.ndarray, key: int) -> bool:
    """`seen` is a Bloom filter that is small enough for the processor's cache, which the keys are not."""
    bit = signed(_mixed(key) >> unsigned(64 - _FILTER_BITS))
    return seen[bit >> 3] >> (bit & 7) & 1 != 0


@kernel
def probe(keys: np.ndarray, key: int) -> int:
    """The key's slot, or the free one that it would take."""
    slot = signed(_mixed(key) >> unsigned(20)) & len(keys) - 1
    while keys[slot] != 0 and keys[slot] != key:
        slot = slot + 1 & len(keys) - 1
    return slot


@entry
def slot_in(keys: np.ndarray, key: int) -> int:
    return probe(keys, key)


@entry
def _slots(keys: np.ndarray, seen: np.ndarray, wanted: np.ndarray, enter: bool) -> None:
    """Replace each wanted key by its slot."""
    for at in range(len(wanted)):
        key = wanted[at]
        wanted[at] = slot = probe(keys, key)
        if enter:
            bit = signed(_mixed(key) >> unsigned(64 - _FILTER_BITS))
            keys[slot] = key
            seen[bit >> 3] |= 1 << (bit & 7)


class NameTable:
    """A slot's owner is None, an item, or the forms of several by item. `forms` has the best, and 0 for none."""

    def __init__(self) -> None:
        self._allocate(1024)

    def _allocate(self, size: int) -> None:
        self.keys, self.forms = np.zeros(size, np.int64), np.zeros(size, np.int8)
        self.owners: Any = np.empty(size, object)
        self.seen = np.zeros(1 << _FILTER_BITS - 3, np.uint8)
        self._used = 0

    def slots(self, keys: Any, *, enter: bool = False) -> np.ndarray:
        _slots(self.keys, self.seen, slots := np.array(keys, np.int64), enter)
        return slots

    def _make_room(self, count: int) -> None:
        """Names that lost their last item are left behind."""
        if self._used + count > 0.75 * len(self.keys):
            live = self.forms != 0
            keys, forms, owners = self.keys[live], self.forms[live], self.owners[live]
            del self.keys, self.forms, self.owners
            self._allocate(max(1024, 1 << int(1.5 * (len(keys) + count)).bit_length()))
            slots = self.slots(keys, enter=True)
            self.forms[slots], self.owners[slots], self._used = forms, owners, len(keys)

    def add(self, keys: list[int], forms: list[int], items: list[str]) -> None:
        self._make_room(len(keys))
        best, owners = self.forms, self.owners
        for slot, form, item in zip(self.slots(keys, enter=True).tolist(), forms, items, strict=True):
            if (owner := owners[slot]) is None:
                owners[slot], best[slot] = item, form
                self._used += 1
                continue
            if type(owner) is str and owner != item:
                owners[slot] = owner = {owner: int(best[slot])}
            if type(owner) is dict:
                owner[item] = min(form, owner.get(item, form))
            best[slot] = min(form, best[slot])

    def remove(self, keys: list[int], items: list[str]) -> None:
        best, owners = self.forms, self.owners
        for slot, item in zip(self.slots(keys).tolist(), items, strict=True):
            if (owner := owners[slot]) == item:
                owners[slot], best[slot] = None, 0
            elif type(owner) is dict and owner.pop(item, 0):
                if len(owner) == 1:
                    owners[slot], best[slot] = owner.popitem()
                elif best[slot] not in owner.values():
                    best[slot] = min(owner.values())
