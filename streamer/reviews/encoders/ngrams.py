"""Hashed character n-grams, counted in compiled code. No word splitter is needed, so any script works."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from streamer.reviews.encoders.base import LENGTH

_MIX = np.uint64(0x9E3779B97F4A7C15)
_SEEN_BITS = 14
_SIGNS = np.resize(np.array([1, -1], np.int8), 1 << _SEEN_BITS)
_KANA, _IDEOGRAPHS, _HANGUL = 0x3000, 0x3400, 0xAC00


@njit(inline="always")
def _letters(char: int) -> int:
    """How many letters of an alphabet a character is worth, so that n-grams say as much in any script."""
    if char < _KANA:
        return 1
    return 3 if _IDEOGRAPHS <= char < _HANGUL else 2


@njit(cache=True)
def _hashes(chars: np.ndarray, shortest: int, longest: int, out: np.ndarray) -> int:
    """Write the hash of each n-gram of `shortest` to `longest` letters, and return how many there are."""
    count = 0
    for start in range(len(chars)):
        code, letters, end = _MIX, 0, start
        while letters < longest and end < len(chars):
            char = chars[np.uint64(end)]
            code = (code ^ np.uint64(char)) * _MIX
            letters += _letters(char)
            end += 1
            out[np.uint64(count)] = code >> np.uint64(32)
            count += letters >= shortest
    return count


@njit(cache=True)
def _roots(chars: np.ndarray, ends: np.ndarray, longest: int, hashes: np.ndarray, out: np.ndarray) -> None:
    width = np.uint64(out.shape[1])
    for row in range(len(out)):
        vector = out[row]
        total = _hashes(chars[ends[row] : ends[row + 1]], 1, longest, hashes)
        for n in range(total):
            vector[(hashes[n] * width) >> np.uint64(32)] += np.float32(1)
        scale = np.float32(LENGTH**2 / max(total, 1))
        for column in range(len(vector)):
            vector[column] = np.rint(np.sqrt(vector[column] * scale))


@njit(cache=True)
def _sketch(
    chars: np.ndarray, ends: np.ndarray, shortest: int, longest: int, hashes: np.ndarray, out: np.ndarray
) -> None:
    width = np.uint64(out.shape[1])
    unseen = np.empty(1 << _SEEN_BITS, np.int8)
    for row in range(len(out)):
        vector = out[row]
        for place in range(len(unseen)):
            unseen[place] = _SIGNS[place]
        for n in range(_hashes(chars[ends[row] : ends[row + 1]], shortest, longest, hashes)):
            slot = hashes[n] >> np.uint64(32 - _SEEN_BITS)
            vector[(hashes[n] * width) >> np.uint64(32)] += np.float32(unseen[slot])
            unseen[slot] = 0


def _code_points(texts: Sequence[str], longest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The code points of all the texts, where each text ends, and room for the hashes of any one."""
    lengths = [0, *map(len, texts)]
    chars = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return chars, np.cumsum(lengths), np.empty(max(lengths) * longest + 1, np.uint32)


def roots(texts: Sequence[str], longest: int, width: int) -> np.ndarray:
    """The roots of how often each text has each n-gram of up to `longest` letters, as `fixed` vectors.

    >>> int(np.count_nonzero(roots(["abc"], 2, 4096)))  # a, b, c, ab, bc
    5
    """
    chars, ends, hashes = _code_points(texts, longest)
    out = np.zeros((len(texts), width), np.float32)
    _roots(chars, ends, longest, hashes, out)
    return out


def sketches(texts: Sequence[str], shortest: int, longest: int, width: int) -> np.ndarray:
    """Each distinct n-gram adds 1 or -1 to one column, so a product of rows estimates how many they share."""
    chars, ends, hashes = _code_points(texts, longest)
    out = np.zeros((len(texts), width), np.float32)
    _sketch(chars, ends, shortest, longest, hashes, out)
    return out
