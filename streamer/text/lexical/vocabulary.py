"""The hash table of known words: one 64-bit slot holds a word's key and all that is known of it."""

import numpy as np

from streamer.text.lexical.characters import END, SILENT, character
from streamer.text.lexical.compiled import kernel, signed, unsigned

# The roles that a word can play.
CUE, CONTRAST, BOOSTER, DAMPENER, EMOTICON, CONJUNCTION, ALTERNATIVE, WISH, CONCESSION = range(1, 10)

# The flags of a meaning in the trie of phrases. A phrase has no polarity, so two of them take its bits.
IF_NEGATED, NODE, PHRASE = 1 << 8, 1 << 9, 1 << 14

_MULTIPLIER = 0x5851F42D4C957F2D
_MEANING = 0x7FFF
_PASSED = 0x8000  # some key found this slot taken and went on to the next
_KEY = ~0xFFFF


@kernel
def _scramble(number: int) -> int:
    return signed(unsigned(number) * unsigned(_MULTIPLIER))


@kernel
def mix(key: int) -> int:
    """Spread a key over the high bits."""
    return _scramble(key ^ key >> 29)


@kernel
def extend(key: int, code: int) -> int:
    """The key of a word after one more character. Up to eight ASCII characters are their own key."""
    return key << 8 | code if 0 <= key < 1 << 56 and code < 0x80 else mix(key ^ _scramble(code))


@kernel
def key_of(data: bytes, at: int, stop: int) -> int:
    """The key of the characters from `at` up to `stop`."""
    key = 0
    while at < stop:
        kind, code, at = character(data, at)
        if kind != SILENT and kind != END:
            key = extend(key, code)
    return key


@kernel
def look_up(table: np.ndarray, key: int) -> int:
    """A word's meaning, or 0 if it is unknown. The table's size is a power of two, and it is never full."""
    mixed = mix(key)
    slot = mixed >> 40
    while True:
        held = table[unsigned(slot & len(table) - 1)]
        difference = (held ^ mixed) & _KEY
        if (held & _PASSED) * signed(difference != 0) == 0:  # one branch, which nearly always goes one way
            return held & _MEANING * signed(difference == 0)
        slot += 1


@kernel
def add(table: np.ndarray, key: int, meaning: int) -> None:
    """Add the given parts to a word's meaning."""
    mixed = mix(key)
    slot = mixed >> 40 & len(table) - 1
    while table[slot] != 0 and (table[slot] ^ mixed) & _KEY != 0:
        table[slot] |= _PASSED
        slot = slot + 1 & len(table) - 1
    table[slot] |= mixed & _KEY | meaning


def pack(valence: float = 0, polarity: float = 0, role: int = 0) -> int:
    """A meaning: the valence in tenths in 8 bits, a bit each for positive and negative, and the role."""
    return round(valence * 10) & 0xFF | (polarity > 0) << 8 | (polarity < 0) << 9 | role << 10


@kernel
def valence_of(meaning: int) -> float:
    return ((meaning & 0xFF ^ 0x80) - 0x80) / 10


@kernel
def polarity_of(meaning: int) -> int:
    """A word that is both positive and negative is neither."""
    return (meaning >> 8 & 1) - (meaning >> 9 & 1)


@kernel
def role_of(meaning: int) -> int:
    return meaning >> 10 & 15
