"""A list in a few bytes, which are enough to tell whether its user would notice that it has changed.

A summary is a digest, then a short code of each item, then how many friends speak for each.
"""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

from streamer.events.answers import Recommendation
from streamer.store.codec import pack

_DIGEST_BYTES = 8
UNREADABLE = bytes(_DIGEST_BYTES)


def codes_of(items: Iterable[str]) -> list[int]:
    return [zlib.crc32(item.encode()) for item in items]


def summary_of(method: str, entries: Sequence[Recommendation]) -> bytes:
    """The digest covers the items, their order, labels and reasons, but no score, stars or count of neighbours."""
    shown = [
        (
            entry["item"],
            entry.get("title"),
            entry.get("categories"),
            entry["source"],
            entry["reason"],
            entry["because"]["items"],
        )
        for entry in entries
    ]
    words = codes_of(entry["item"] for entry in entries) + [entry["because"]["friends"] for entry in entries]
    return blake2b(pack((method, shown)), digest_size=_DIGEST_BYTES).digest() + array("I", words).tobytes()


def is_small_change(
    summary: bytes, items: Sequence[str], friends: Sequence[int], *, same_items: bool
) -> bool:
    """Whether each item has the same friends, and its later place is at most half more than its earlier one.

    An item that only one of the lists holds is just past the end of the other, unless `same_items` forbids that.
    """
    words, size = array("I", summary[_DIGEST_BYTES:]), len(items)
    if len(words) != 2 * size:
        return False
    before = dict(zip(words, range(1, size + 1), strict=False))
    for place, code in enumerate(codes_of(items), 1):
        if was := before.pop(code, 0):
            if not _is_near(was, place) or friends[place - 1] != words[size + was - 1]:
                return False
        elif same_items or friends[place - 1] or not _is_near(size + 1, place):
            return False
    return all(_is_near(was, size + 1) for was in before.values())


def _is_near(one: int, other: int) -> bool:
    return 2 * one <= 3 * other and 2 * other <= 3 * one


def which_hold(summaries: Sequence[bytes], codes: Sequence[int]) -> np.ndarray:
    """The places of the summaries whose list holds any of these items, and now and then of one more."""
    words = np.frombuffer(b"".join(summaries), np.uint32)
    ends = np.fromiter(map(len, summaries), np.int64, len(summaries)).cumsum() // words.itemsize
    return np.unique(ends.searchsorted(np.flatnonzero(np.isin(words, codes)), "right"))
