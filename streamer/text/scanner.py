"""The compiled pass over a batch of texts. Every kernel that Python calls is in this file."""

import numpy as np

from streamer.text.compiled import batch_entry, entry, kernel, signed
from streamer.text.model import buckets, damping, predict, summary
from streamer.text.tally import Tally, tally
from streamer.text.tokens import TOKEN, tokenize
from streamer.text.vocabulary import add, key_of
from streamer.units import SCALE

REVISION = 2
"""Raise this with any change that can alter a score, so that stored texts are scored again."""

STARS, CONFIDENCE, WORDS, PTC, DPL, READ = range(6)

_HALF_CONFIDENT_VARIANCE = 0.5
_LEARNED_SHARE = 0.75


@kernel
def _table_confidence(segments: np.ndarray, dpl: int, words: int) -> float:
    """Exact at the steps: 7 / 40 and 0.175 are one number, so they round to one float."""
    ptd = dpl / words if words else 0.0
    row = len(segments) - 1
    while row > 0 and ptd < segments[row, 0]:
        row -= 1
    return segments[row, 1] + segments[row, 2] * (ptd - segments[row, 0])


@kernel
def _learned_confidence(variance: float, from_table: float) -> float:
    from_variance = _HALF_CONFIDENT_VARIANCE / (_HALF_CONFIDENT_VARIANCE + variance)
    return _LEARNED_SHARE * from_variance + (1 - _LEARNED_SHARE) * from_table


@kernel
def _units(value: float) -> int:
    return max(int(value * SCALE + 0.5), 1)


@kernel
def _read(data: bytes, at: int, table: np.ndarray, room: np.ndarray) -> tuple[int, Tally, int]:
    """Put the tokens of the text at `at` in `room`. Gives their count, their tally and the next text's start.

    A count above the size of `room` means that they did not fit.
    """
    count, stop = tokenize(data, at, table, room)
    return count, tally(room[:count], table), stop


@entry
def scan(
    table: np.ndarray,
    weights: np.ndarray,
    numbers: np.ndarray,
    segments: np.ndarray,
    learned: bool,
    data: bytes,
    rows: np.ndarray,
) -> None:
    """Fill in the rows. `data` must come from `encode`, with a text for each row."""
    room = np.empty(min(len(data) // 4, 1024), TOKEN)
    at = row = signed(0)
    while row < len(rows):
        count, counts, stop = _read(data, at, table, room)
        if count > len(room):
            room = np.empty(2 * count, TOKEN)
            continue
        stars = 3 + 2 * counts.compound
        confidence = _table_confidence(segments, counts.dpl, counts.words)
        if len(weights):
            stars, variance = predict(room[:count], counts, weights, numbers)
            confidence = _learned_confidence(variance, confidence) if learned else confidence
        rows[row, STARS], rows[row, CONFIDENCE] = _units(stars), _units(confidence)
        rows[row, WORDS], rows[row, PTC], rows[row, DPL] = counts.words, counts.ptc, counts.dpl
        rows[row, READ] = counts.ptc > 0 or len(weights) > 0
        at, row = stop, row + 1


@batch_entry
def scan_batch(tables: tuple, data: bytes, rows: np.ndarray) -> None:
    """`scan`, while other threads run."""
    table, weights, numbers, segments, learned = tables
    scan(table, weights, numbers, segments, learned, data, rows)


@entry
def tokens_of(data: bytes, table: np.ndarray) -> tuple[np.ndarray, Tally]:
    """The tokens and tally of one encoded text, which never has more tokens than twice its bytes."""
    room = np.empty(2 * len(data), TOKEN)
    count, counts, _ = _read(data, signed(0), table, room)
    return room[:count], counts


@entry
def model_inputs(data: bytes, table: np.ndarray) -> tuple[np.ndarray, float, tuple[float, ...]]:
    """What `predict` weighs in one encoded text: the buckets, the value of each, and the summary."""
    tokens, counts = tokens_of(data, table)
    found = np.empty(2 * len(tokens), np.int32)
    previous = 0
    for index, token in enumerate(tokens):
        found[2 * index], found[2 * index + 1] = buckets(previous, token.key, token.negated)
        previous = token.key
    return found, damping(len(tokens)), summary(counts, len(tokens))


@entry
def confidences(pairs: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """The confidence, in ten-thousandths, for each row of (dpl, words)."""
    found = np.empty(len(pairs), np.int32)
    for row in range(len(pairs)):
        found[row] = _units(_table_confidence(segments, pairs[row, 0], pairs[row, 1]))
    return found


@entry
def fill(table: np.ndarray, data: bytes, meanings: np.ndarray) -> None:
    """Add each word in `data`, which must come from `encode`, with its meaning."""
    start = word = signed(0)
    for stop in range(len(data)):
        if data[stop] == 0xFF:
            add(table, key_of(data, start, stop), meanings[word])
            start, word = stop + 1, word + 1
