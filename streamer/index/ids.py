"""Dense numbers for ids, and the ids' own order, which breaks every tie."""

import secrets
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from streamer.index.compiling import entry, int64, leaf, prefetch
from streamer.index.feedback import SALT_BITS

UNKNOWN = 0
"""The number of every id that was never stored. Its row stays empty, so kernels need no special case."""

_END = 0xFF  # in no UTF-8 text
_SEPARATOR = bytes([_END])
_NUMBER = 0xFFFF_FFFF


class IdBytes(NamedTuple):
    """Ids in UTF-8, end to end: number n is `text[starts[n] : starts[n + 1]]`."""

    text: np.ndarray
    starts: np.ndarray


@leaf
def precedes(id_bytes: IdBytes, a: int, b: int) -> bool:
    """Whether id `a` sorts before id `b`, as Python would have it."""
    text, starts = id_bytes
    at_a, at_b = starts[a], starts[b]
    size_a, size_b = starts[a + 1] - at_a, starts[b + 1] - at_b
    for step in range(min(size_a, size_b)):
        if text[at_a + step] != text[at_b + step]:
            return text[at_a + step] < text[at_b + step]
    return size_a < size_b


def reserve(array: np.ndarray, size: int) -> None:
    """Lengthen an array with zeros, in place, so that memory never holds it twice. Keep no view across this."""
    if size > len(array):
        array.resize(size + size // 32, refcheck=False)


@leaf
def _hash(text: Any, start: int, stop: int, seed: int) -> int:
    """31 bits. The seed is secret, so that nobody can choose ids that collide."""
    state = np.uint64(seed)
    for at in range(start, stop):
        state = (state ^ np.uint64(text[at])) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return int64(state * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(33))


@leaf
def _matches(id_bytes: IdBytes, number: int, data: bytes, start: int) -> bool:
    size = id_bytes.starts[number + 1] - id_bytes.starts[number]
    for step in range(size):
        if id_bytes.text[id_bytes.starts[number] + step] != data[start + step]:
            return False
    return data[start + size] == _END


@entry
def _look_up(
    slots: np.ndarray, text: np.ndarray, starts: np.ndarray, seed: int, data: bytes, out: np.ndarray
) -> None:
    """The number of each id in `data`. It takes three passes, so that the cache misses of each overlap."""
    mask, ends = len(slots) - 1, np.empty(len(out) + 1, np.int64)
    ends[0] = stop = -1
    for row in range(len(out)):
        start = stop = stop + 1
        while data[stop] != _END:
            stop += 1
        ends[row + 1], out[row] = stop, _hash(data, start, stop, seed)
        prefetch(slots, out[row] & mask)
    for code in out:
        prefetch(text, starts[slots[code & mask] & _NUMBER])
    for row, code in enumerate(out):
        at = code & mask
        while slots[at] and not (
            slots[at] >> 32 == code
            and _matches(IdBytes(text, starts), slots[at] & _NUMBER, data, ends[row] + 1)
        ):
            at = at + 1 & mask
        out[row] = slots[at] & _NUMBER


@entry
def _insert(
    slots: np.ndarray, text: np.ndarray, starts: np.ndarray, seed: int, first: int, stop: int
) -> None:
    for number in range(first, stop):
        at = code = _hash(text, starts[number], starts[number + 1], seed)
        while slots[at & len(slots) - 1]:
            at += 1
        slots[at & len(slots) - 1] = code << 32 | number


def _encoded(ids: Sequence[str]) -> list[bytes]:
    try:
        return list(map(str.encode, ids))  # three times as quick
    except UnicodeEncodeError:
        return [id_.encode("utf-8", "surrogatepass") for id_ in ids]


class IdMap:
    """The ids of one kind, each with a row of `dtype`.

    A dict would take four cache misses for each id, one after another, and five times the memory.
    """

    def __init__(self, dtype: np.dtype) -> None:
        self.ids = [""]
        self.rows = np.zeros(1, dtype)
        self.id_bytes = IdBytes(np.zeros(1, np.uint8), np.zeros(2, np.int64))
        self._slots = np.zeros(16, np.int64)
        """A hash table, at most half full. A slot holds an id's hash above its number."""
        self._seed = secrets.randbits(63)

    def number(self, id_: str) -> int:
        return self.find((id_,)).item()

    def row(self, id_: str) -> np.void:
        return self.rows[self.number(id_)]

    def ids_of(self, numbers: np.ndarray) -> list[str]:
        return [self.ids[number] for number in numbers.tolist()]

    def find(self, ids: Sequence[str]) -> np.ndarray:
        numbers, data = np.empty(len(ids), np.int64), _SEPARATOR.join(_encoded(ids)) + _SEPARATOR
        _look_up(self._slots, *self.id_bytes, self._seed, data, numbers)
        return numbers

    def add(self, ids: Sequence[str], wanted: np.ndarray | bool = True) -> np.ndarray:
        """As `find`, first numbering the new ids where `wanted`."""
        numbers = self.find(ids)
        if np.count_nonzero(numbers) < len(numbers):
            places = ((numbers == UNKNOWN) & wanted).nonzero()[0]
            missing = [ids[place] for place in places.tolist()]
            self._append(list(dict.fromkeys(missing)))
            numbers[places] = self.find(missing)
        return numbers

    def _append(self, ids: list[str]) -> None:
        first, stop = len(self.ids), len(self.ids) + len(ids)
        encoded = _encoded(ids)
        text, starts = self.id_bytes
        reserve(starts, stop + 1)
        starts[first + 1 : stop + 1] = np.fromiter(map(len, encoded), np.int64).cumsum() + starts[first]
        reserve(text, int(starts[stop]))
        text[starts[first] : starts[stop]] = np.frombuffer(b"".join(encoded), np.uint8)
        reserve(self.rows, stop)
        self.rows["salt"][first:stop] = [zlib.crc32(id_) >> 32 - SALT_BITS for id_ in encoded]
        if 2 * stop > len(self._slots):
            self._slots, first = np.zeros(2 << stop.bit_length(), np.int64), 1
        _insert(self._slots, text, starts, self._seed, first, stop)
        self.ids += ids
