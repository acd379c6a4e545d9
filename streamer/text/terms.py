"""The words that say what a text is about, as hashed terms. It needs no word list, so it works in any language."""

from collections.abc import Sequence

import numpy as np

from streamer.text.lexical.characters import END, IDEOGRAPH, LETTER, SILENT, STOP, character, encode
from streamer.text.lexical.compiled import entry, kernel, signed, unsigned
from streamer.units import TERM_BITS

_CHARACTERS = 2_000
_SLOTS = 1 << 12
_NAME, _LONGEST, _IDEOGRAPHS = 14, 5, 3
"""What one use of a word is worth. Short words are the common ones, and a capital inside a sentence starts a name."""


@kernel
def _hashed(state: int, code: int) -> int:
    return signed((unsigned(state) ^ unsigned(code)) * unsigned(0x9E3779B97F4A7C15) >> unsigned(1))


@kernel
def _next_word(data: bytes, at: int) -> tuple[int, int, int]:
    """The next word's term and worth, and where it ends. A term of 0 ends the text. Ideographs go in pairs."""
    starts_sentence, start = at == 0 or data[at - 1] == 0xFF, at
    kind, code, at = character(data, at)
    while kind != LETTER and kind != IDEOGRAPH:
        if kind == END:
            return 0, 0, at
        starts_sentence, start = starts_sentence or (kind == STOP and code in (33, 46, 63)), at
        kind, code, at = character(data, at)
    state, length = _hashed(0, code), 1
    following, code, end = character(data, at)
    if kind == IDEOGRAPH:
        state, worth = _hashed(state, code * (following == IDEOGRAPH)), _IDEOGRAPHS
    else:
        while following in (LETTER, SILENT):
            if following == LETTER:
                state, length = _hashed(state, code), length + 1
            at = end
            following, code, end = character(data, at)
        is_name = 65 <= data[start] <= 90 and length > 2 and not starts_sentence
        worth = _NAME if is_name else max(min(length - 3, _LONGEST), 0)
    return max(state >> 63 - TERM_BITS, 1), worth, at


@entry
def _choose_terms(data: bytes, is_title: bool, out: np.ndarray) -> None:
    places, at = np.zeros(_SLOTS, np.int16), 0
    terms, worths = np.zeros(_SLOTS, np.int64), np.zeros(_SLOTS, np.int64)
    slots = np.zeros(_SLOTS, np.int64)
    for row in out:
        count = 0
        term, worth, at = _next_word(data, at)
        while term:
            slot = term & _SLOTS - 1
            while places[slot] and terms[places[slot]] != term:
                slot = slot + 1 & _SLOTS - 1
            if not places[slot]:
                count += 1
                places[slot], terms[count], worths[count], slots[count] = count, term, 1, slot
            worths[places[slot]] += worth
            term, worth, at = _next_word(data, at)
        worths[1] += 100 * is_title
        for column in range(min(count, len(row))):
            best, most = 0, 0
            for place in range(1, count + 1):
                if worths[place] > most:
                    best, most = place, worths[place]
            row[column], worths[best] = terms[best], 0
        for place in range(1, count + 1):
            places[slots[place]] = 0


def terms_of(texts: Sequence[str], width: int, is_title: bool = False) -> np.ndarray:
    """A row for each text: its `width` most telling terms, then zeros. Only the start of a long text is read.

    A title's first word, which is often a brand or a series, always comes first.

    >>> long, short = terms_of(["It is a hotel near the Louvre", "louvre"], 2).tolist()
    >>> long[0] == short[0], short[1]
    (True, 0)
    """
    out = np.zeros((len(texts), width), np.int64)
    _choose_terms(encode([text[:_CHARACTERS] for text in texts]), is_title, out)
    return out
