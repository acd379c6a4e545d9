"""The best few of many scored numbers. Of equal scores, the earlier id is the better."""

import numpy as np

from streamer.index.compiling import Rows, hot, inner, leaf
from streamer.index.ids import UNKNOWN, IdBytes, precedes

SCORED = np.dtype([("score", "f8"), ("number", "i8")], align=True)


@inner
def new_heap(size: int) -> Rows:
    """A heap with its worst entry first, filled with entries that anything beats."""
    heap: Rows = np.empty(max(size, 1), SCORED)
    for place in heap:
        place.score, place.number = -np.inf, UNKNOWN
    return heap


@hot
def _beats(id_bytes: IdBytes, score: float, number: int, other: Rows) -> bool:
    return precedes(id_bytes, number, other.number) if score == other.score else score > other.score


@hot
def accepts(heap: Rows, id_bytes: IdBytes, score: float, number: int) -> bool:
    return _beats(id_bytes, score, number, heap[0])


@leaf
def _sift_down(heap: Rows, size: int, id_bytes: IdBytes, score: float, number: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _beats(id_bytes, heap[child].score, heap[child].number, heap[child + 1])
        if not _beats(id_bytes, score, number, heap[child]):
            break
        heap[at] = heap[child]
        at = child
    heap[at].score, heap[at].number = score, number


@leaf
def push(heap: Rows, id_bytes: IdBytes, score: float, number: int) -> None:
    """Put a number that the heap `accepts` in place of its worst."""
    _sift_down(heap, len(heap), id_bytes, score, number)


@leaf
def sort(heap: Rows, id_bytes: IdBytes) -> int:
    """Sort the heap, best first. Returns how many entries are real."""
    taken = 0
    for last in range(len(heap) - 1, -1, -1):
        taken += heap[0].number != UNKNOWN
        score, number = heap[last].score, heap[last].number
        heap[last] = heap[0]
        if last:
            _sift_down(heap, last, id_bytes, score, number)
    return taken


@leaf
def rounded(value: float) -> float:
    """To six decimals, so that equal sums are equal however they were added up."""
    return np.rint(value * 1e6) / 1e6


@inner
def roughly_greatest(values: np.ndarray, count: int) -> np.ndarray:
    """The places, rising, of `count` of the greatest positive float32 values. Within 4%, the earlier is taken."""
    bits, sizes = values.view(np.int32), np.zeros(1 << 12, np.int32)
    for pattern in bits:
        sizes[np.uint64(max(pattern, 0) >> 19)] += 1
    level, left = len(sizes) - 1, count
    while level > 1 and sizes[level] < left:
        level, left = level - 1, left - sizes[level]
    places, taken = np.empty(count + 1, np.int64), 0
    for place, pattern in enumerate(bits):
        on_level = (pattern >> 19 == level) & (left > 0)
        places[np.uint64(taken)] = place
        taken, left = taken + (pattern >> 19 > level) + on_level, left - on_level
    return places[:taken]
