"""What each character is to the scanner, and the bytes that the scanner reads."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import ucd_3_2_0 as unicode  # the one Unicode version that every Python has

import numpy as np

from streamer.text.lexical.compiled import kernel, leading_zeros, signed, trailing_zeros, unsigned

# The classes of character. A word is a run of the first two.
LETTER, SILENT, APOSTROPHE, SPACE, SIGN, STOP, IDEOGRAPH, EMOJI, END = range(9)

SEPARATOR = b"\xff"
"""Ends each text. UTF-8 never holds this byte, so it is the sentinel that stops every look ahead."""

PADDING = bytes(8)
"""Follows the last text, so that eight bytes can be read at once anywhere in a text."""

_EACH = 0x0101010101010101
_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,31};")
APOSTROPHES = "'’‘`´ʼ′＇"
_STOPS = ".,;:!?()[]{}-–—―…。、¡¿،؛؟।"
_SILENT = "\u00ad\u200c\u200d\u2060\ufeff"
_DESCRIBED = [(0, 0x3100), (0xFB00, 0x10000), (0x1D400, 0x1D800)]
_RANGES = [
    (0x0300, 0x0370, SILENT),  # accents
    (0x0E01, 0x0F00, IDEOGRAPH),  # Thai and Lao
    (0x2600, 0x27C0, EMOJI),
    (0x2B00, 0x2C00, EMOJI),
    (0x3041, 0x3100, IDEOGRAPH),  # kana
    (0x3400, 0xA000, IDEOGRAPH),
    (0xE000, 0xF900, SPACE),  # private use
    (0xF900, 0xFB00, IDEOGRAPH),
    (0xFE00, 0xFE10, SILENT),  # variation selectors
    (0xFF66, 0xFF9E, IDEOGRAPH),  # half-width kana
    (0x1F000, 0x1FB00, EMOJI),
    (0x1F3FB, 0x1F400, SILENT),  # skin tones
]


def _fold(char: str) -> str:
    """Lower case, without width, style or accent."""
    plain = unicode.normalize("NFKD", char).lower()
    return plain[0] if all("\u0300" <= mark < "\u0370" for mark in plain[1:]) else char


def _describe(char: str) -> tuple[int, int]:
    if char in APOSTROPHES:
        return ord("'"), APOSTROPHE
    if char in "‐‑":
        return ord("-"), STOP
    folded = _fold(char)
    category = unicode.category(folded)
    if folded in _STOPS:
        return ord(folded), STOP
    if char in _SILENT:
        return ord(char), SILENT
    if category[0] in "LMN" or category == "Cn":
        return ord(folded), LETTER
    return ord(folded), SIGN if category[0] in "PS" else SPACE


def _characters() -> tuple[np.ndarray, np.ndarray]:
    folded = np.arange(0x20000, dtype=np.int32)
    classes = np.full(0x20000, LETTER, np.uint8)
    for first, stop in _DESCRIBED:
        folded[first:stop], classes[first:stop] = np.transpose(
            [_describe(chr(c)) for c in range(first, stop)]
        )
    for first, stop, kind in _RANGES:
        classes[first:stop] = kind
    return folded, classes


FOLDED, CLASSES = _characters()

PLAIN = np.zeros(256, np.uint8)
"""By byte: the folded form of an ASCII letter or digit, and 0 for any other."""
PLAIN[:128] = np.where(CLASSES[:128] == LETTER, FOLDED[:128], 0)


_entity = lru_cache(maxsize=256)(html.unescape)


def unescape(text: str) -> str:
    """Replace HTML entities. Unlike `html.unescape`, this asks for the semicolon.

    >>> unescape("don&#39;t, this&nothing")
    "don't, this&nothing"
    """
    return _ENTITY.sub(lambda entity: _entity(entity[0]), text)


def encode(texts: Sequence[str]) -> bytes:
    """The texts in UTF-8, each followed by the separator."""
    parts = []
    for text in texts:  # quicker than a comprehension for a single text
        plain = unescape(text) if "&" in text else text
        try:
            parts.append(plain.encode())  # quicker without arguments
        except UnicodeEncodeError:
            parts.append(plain.encode(errors="replace"))
    parts.append(PADDING)
    return SEPARATOR.join(parts)


@kernel
def character(data: bytes, at: int) -> tuple[int, int, int]:
    """The class and folded code point of the character at `at`, and where the next one starts."""
    code = signed(data[at])
    if code < 0x80:
        return signed(CLASSES[code]), signed(FOLDED[code]), at + 1
    if code == 0xFF:
        return END, 0, at + 1
    size = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> size
    for offset in range(1, size):
        code = code << 6 | data[at + offset] & 0x3F
    if code >= len(CLASSES):
        return IDEOGRAPH if code < 0x40000 else SILENT, code, at + size
    return signed(CLASSES[code]), signed(FOLDED[code]), at + size


@kernel
def _between(eight: int, low: int, high: int) -> int:
    """The top bit of each 7-bit byte that is in the range."""
    from_low = unsigned(eight) + unsigned(0x80 - low) * unsigned(_EACH)
    above_high = unsigned(eight) + unsigned(0x7F - high) * unsigned(_EACH)
    return signed(from_low & ~above_high)


@kernel
def plain_run(data: bytes, at: int) -> tuple[int, int]:
    """Up to eight ASCII letters and digits at `at`, as one folded big-endian number, and how many.

    This finds the end of most words without a branch. A mispredicted one costs more than the rest of a word.
    """
    eight = 0
    for offset in range(8):
        eight = eight << 8 | data[unsigned(at) + unsigned(offset)]
    low_bits, lower_case = eight & 0x7F * _EACH, 0x20 * _EACH
    plain = (_between(low_bits | lower_case, 0x61, 0x7A) | _between(low_bits, 0x30, 0x39)) & ~eight
    size = leading_zeros(~plain & ~(0x7F * _EACH)) >> 3
    return (low_bits | lower_case) >> 32 - 4 * size >> 32 - 4 * size, size


@kernel
def to_blank(data: bytes, at: int) -> int:
    """The size of the `plain_run` at `at`, given that a blank follows it.

    It takes half as many steps, and the next word cannot be read until they are done.
    """
    eight = 0
    for offset in range(8):
        eight |= signed(data[unsigned(at) + unsigned(offset)]) << 8 * offset
    return trailing_zeros(signed(unsigned(eight) - unsigned(0x21 * _EACH)) & ~(0x7F * _EACH)) >> 3
