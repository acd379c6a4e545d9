"""The compiled pass over a batch of texts. Every kernel that Python calls is in this file."""

import numpy as np

from streamer.text.lexical.compiled import batch_entry, entry, kernel, signed
from streamer.text.lexical.model import (
    Model,
    buckets,
    damping,
    in_known_language,
    predict,
    summary,
    variance_at,
    word_slot,
)
from streamer.text.lexical.phrases import Phrases, add_phrase, join_phrases
from streamer.text.lexical.tally import Tally, tally
from streamer.text.lexical.tokens import COMPOUND, NOTHING, TOKEN, tokenize
from streamer.text.lexical.valence import sum_valences
from streamer.text.lexical.vocabulary import add, key_of
from streamer.units import SCALE

REVISION = 2
"""Raise this with any change that can alter a score, so that stored texts are scored again."""

STARS, CONFIDENCE, WORDS, PTC, DPL, READ = range(6)

# How the confidence follows from its table.
TABLE, BOUNDED, LEARNED = range(3)

_SURE_FROM = 0.9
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
def _bounded_confidence(stars: float, counts: Tally, segments: np.ndarray) -> float:
    """The table's confidence if the terms lean the way that the stars do, within bounds that the stars set.

    Stars near 3 are often on the wrong side. Those far from it seldom are, unless many terms cancel out.
    """
    distance, lowest = abs(stars - 3), segments[0, 1]
    agreeing = abs(counts.balance) if counts.balance * (stars - 3) > 0 else 0
    cancelled = (counts.ptc - abs(counts.balance)) / max(counts.words, 1)
    floor, ceiling = (distance - _SURE_FROM) * (1 - cancelled), max(distance / _SURE_FROM, lowest)
    return min(max(_table_confidence(segments, agreeing, counts.words), floor), ceiling, 1.0)


@kernel
def _learned_confidence(variance: float, from_table: float) -> float:
    from_variance = _HALF_CONFIDENT_VARIANCE / (_HALF_CONFIDENT_VARIANCE + variance)
    return _LEARNED_SHARE * from_variance + (1 - _LEARNED_SHARE) * from_table


@kernel
def _units(value: float) -> int:
    return max(int(value * SCALE + 0.5), 1)


@kernel
def _convert(tokens: np.ndarray, phrases: Phrases, model: Model) -> tuple[float, bool]:
    """The stars of tokens that `tally` has marked, and whether there was anything to go on."""
    if not in_known_language(tokens, model.familiarity):
        return 3.0, False
    join_phrases(tokens, phrases)
    return predict(tokens, sum_valences(tokens), model)


@entry
def scan(
    table: np.ndarray,
    trie: np.ndarray,
    openings: np.ndarray,
    weights: np.ndarray,
    familiarity: np.ndarray,
    numbers: np.ndarray,
    segments: np.ndarray,
    rule: int,
    data: bytes,
    rows: np.ndarray,
) -> None:
    """Fill in the rows. `data` must come from `encode`, with a text for each row."""
    phrases, model = Phrases(trie, openings), Model(weights, familiarity, numbers)
    room = np.empty(min(len(data) // 4, 1024), TOKEN)
    at = row = signed(0)
    while row < len(rows):
        count, stop = tokenize(data, at, table, room)
        if count > len(room):
            room = np.empty(2 * count, TOKEN)
            continue
        counts = tally(room[:count], table)
        stars, read = _convert(room[:count], phrases, model) if len(weights) else (3.0, True)
        dpl = abs(counts.balance)
        confidence = _table_confidence(segments, dpl, counts.words)
        if not read:
            confidence = segments[:, 1].min()
        elif rule == BOUNDED:
            confidence = _bounded_confidence(stars, counts, segments)
        elif rule == LEARNED:
            confidence = _learned_confidence(variance_at(stars, model), confidence)
        rows[row, STARS], rows[row, CONFIDENCE], rows[row, READ] = _units(stars), _units(confidence), read
        rows[row, WORDS], rows[row, PTC], rows[row, DPL] = counts.words, counts.ptc, dpl
        at, row = stop, row + 1


@batch_entry
def scan_batch(tables: tuple, data: bytes, rows: np.ndarray) -> None:
    """`scan`, while other threads run."""
    table, trie, openings, weights, familiarity, numbers, segments, rule = tables
    scan(table, trie, openings, weights, familiarity, numbers, segments, rule, data, rows)


@entry
def tokens_of(data: bytes, table: np.ndarray) -> np.ndarray:
    """The tallied tokens of one encoded text, which never has more tokens than twice its bytes."""
    room = np.empty(2 * len(data), TOKEN)
    count, _ = tokenize(data, signed(0), table, room)
    tally(room[:count], table)
    return room[:count]


@entry
def word_slots(tokens: np.ndarray) -> np.ndarray:
    """Where `in_known_language` looks for each word."""
    return np.array([word_slot(token.key) for token in tokens if token.kind < COMPOUND], np.int32)


@entry
def model_inputs(
    tokens: np.ndarray, trie: np.ndarray, openings: np.ndarray
) -> tuple[np.ndarray, float, tuple[float, ...]]:
    """What `predict` weighs in a text: the buckets, the value of each, and the summary."""
    join_phrases(tokens, Phrases(trie, openings))
    valence = sum_valences(tokens)
    found = np.empty(2 * len(tokens), np.int32)
    count = previous = 0
    for token in tokens:
        if token.kind != NOTHING:
            found[count], found[count + 1] = buckets(previous, token.key, token.shifted)
            count, previous = count + 2, token.key
    return found[:count], damping(len(tokens)), summary(valence, len(tokens))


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


@entry
def fill_phrases(phrases: Phrases, data: bytes, meanings: np.ndarray) -> None:
    """Add each phrase in `data`, which must come from `encode`, with its meaning."""
    room, no_words = np.empty(64, TOKEN), np.zeros(1, np.int64)
    at = signed(0)
    for meaning in meanings:
        count, at = tokenize(data, at, no_words, room)
        add_phrase(phrases, room[:count], meaning)
