"""Cuts texts into words, each with a hash of its letters and flags for how it is written."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from streamer.text.lexical.characters import APOSTROPHE, CLASSES, EMOJI, FOLDED, IDEOGRAPH, LETTER, SILENT
from streamer.text.lexical.compiled import kernel, signed, unsigned

WORD = np.dtype(
    [
        ("hash", np.uint64),
        ("power", np.uint64),
        ("start", np.int64),
        ("stop", np.int64),
        ("flags", np.int32),
        ("role", np.int32),
    ]
)
"""A run of words hashes as its letters would with no blanks: each step is `hash * word.power + word.hash`."""

CAPITAL, SHOUTED, CASELESS, DIGITS, YEAR = 1, 2, 4, 8, 16
FIRST, AFTER_MARK, QUOTE_BEFORE, QUOTE_AFTER, ENDING = 32, 64, 128, 256, 512
"""FIRST opens a sentence. ENDING is the s of `'s`."""
HASHTAG, EXACT, DOMAIN = 1024, 2048, 4096
"""EXACT is a whole handle or link. DOMAIN may start a link."""

BASE = 0x9E3779B97F4A7C15
_CAPITALS = np.array([CAPITAL * chr(c).isupper() or CASELESS * (not chr(c).islower()) for c in range(0x2000)])
_QUOTES = tuple(map(ord, "\"'“”„«»*_「」『』《》"))
_FULL_STOPS = tuple(map(ord, ".!?\n…。"))
_INSIDE_QUOTES, _IN_HANDLES = tuple(b".,!?"), tuple(b".-@_")
_BLANK, _AT, _HASH, _DOT, _COLON, _SLASH, _AND, _HYPHEN, _LOW, _S = b" @#.:/&-_s"


def hash_of(word: str) -> int:
    """Of a folded word.

    >>> hash_of("ab") == (hash_of("a") * BASE + hash_of("b")) % 2**64
    True
    """
    return sum(ord(char) * BASE**place for place, char in enumerate(reversed(word), 1)) % 2**64


_WWW = np.uint64(hash_of("www"))


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts' characters, with blanks after each so that looking ahead is safe, and where each text starts."""
    joined = "  ".join([*texts, ""]).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(joined, np.uint32), np.array([0, *accumulate([len(text) + 2 for text in texts])])


@kernel
def _class(code: int) -> int:
    return signed(CLASSES[code]) if code < len(CLASSES) else IDEOGRAPH if code < 0x40000 else SILENT


@kernel
def _folded(code: int) -> int:
    return signed(FOLDED[code]) if code < len(FOLDED) else signed(code)


@kernel
def _is_possessive(codes: np.ndarray, at: int) -> bool:
    return _folded(codes[at + 1]) == _S and _class(codes[at + 2]) != LETTER


@kernel
def _read_word(codes: np.ndarray, at: int, word: np.ndarray) -> int:
    """Hash the word at `at`, and give its end. An ideograph is a word by itself."""
    key, power, alone = unsigned(0), unsigned(1), _class(codes[at]) != LETTER
    while True:
        kind = _class(codes[at])
        if kind == LETTER or alone:
            key, power = (key + unsigned(_folded(codes[at]))) * unsigned(BASE), power * unsigned(BASE)
        elif kind != SILENT and (
            kind != APOSTROPHE or _class(codes[at + 1]) != LETTER or _is_possessive(codes, at)
        ):
            break
        at += 1
        if alone:
            break
    word["hash"], word["power"] = key, power
    return at


@kernel
def _exact_end(codes: np.ndarray, at: int, is_handle: bool) -> int:
    """A link ends at a blank, and a handle also at any mark that it cannot hold."""
    while _BLANK < codes[at] < 0x7F or _class(codes[at]) == LETTER:
        if is_handle and _class(codes[at]) != LETTER and codes[at] not in _IN_HANDLES:
            break
        at += 1
    return at


@kernel
def _case(code: int) -> int:
    return signed(_CAPITALS[code]) if code < len(_CAPITALS) else CASELESS


@kernel
def _flags_of_mark(codes: np.ndarray, at: int, ends_word: bool) -> int:
    """What the mark says of the next word; and with QUOTE_AFTER, of the one before."""
    sign, kind, following = _folded(codes[at]), _class(codes[at]), _class(codes[at + 1])
    if ends_word and kind == APOSTROPHE and _is_possessive(codes, at):
        return ENDING
    if kind == SILENT or (ends_word and sign == _HYPHEN and following == LETTER):
        return 0
    flags = AFTER_MARK | (FIRST if sign in _FULL_STOPS or kind == EMOJI else 0)
    if ends_word and (sign in _QUOTES or (sign in _INSIDE_QUOTES and _folded(codes[at + 1]) in _QUOTES)):
        flags |= QUOTE_AFTER
    if following in (LETTER, IDEOGRAPH):
        flags |= HASHTAG if sign == _HASH else QUOTE_BEFORE if sign in _QUOTES else 0
    return flags


@kernel
def _flags_of_word(codes: np.ndarray, at: int, stop: int) -> int:
    goes_on = codes[stop] in (_DOT, _HYPHEN) and ord("a") <= codes[stop + 1] <= ord("z")
    flags = DOMAIN if goes_on and codes[at - 1] not in _IN_HANDLES and codes[at - 1] != _SLASH else 0
    if ord("0") <= codes[at] <= ord("9"):
        return flags | DIGITS | (YEAR if stop - at == 4 and ord("1") <= codes[at] <= ord("2") else 0)
    if _class(codes[at]) not in (LETTER, IDEOGRAPH):
        return flags
    return flags | _case(codes[at]) | (SHOUTED if stop - at > 1 and _case(codes[stop - 1]) == CAPITAL else 0)


@kernel
def split(codes: np.ndarray, at: int, end: int, words: np.ndarray) -> int:
    """Read the text between `at` and `end` into `words`, and give their number."""
    count, flags, last_stop = 0, FIRST | AFTER_MARK, -1
    while at < end:
        code = codes[at]
        is_handle = (
            code == _AT and at != last_stop and (_class(codes[at + 1]) == LETTER or codes[at + 1] == _LOW)
        )
        if _class(code) not in (LETTER, IDEOGRAPH) and code != _AND and not is_handle:
            if code != _BLANK:
                marked = _flags_of_mark(codes, at, at == last_stop)
                flags |= marked & ~QUOTE_AFTER
                if marked & QUOTE_AFTER:
                    words[count - 1]["flags"] |= QUOTE_AFTER
            at += 1
            continue
        word = words[count]
        stop = _read_word(codes, at, word)
        has_scheme = codes[stop] == _COLON and codes[stop + 1] == _SLASH
        if is_handle or has_scheme or (codes[stop] == _DOT and word["hash"] == _WWW):
            stop, flags = _exact_end(codes, stop, is_handle), flags | EXACT
        else:
            flags |= _flags_of_word(codes, at, stop)
        if count and flags & words[count - 1]["flags"] & SHOUTED:  # then capitals mean nothing
            flags &= ~CAPITAL
            words[count - 1]["flags"] &= ~CAPITAL
        word["start"], word["stop"], word["flags"] = at, stop, flags
        # A sentence starts after the handles that it is addressed to.
        flags = FIRST | AFTER_MARK if flags & EXACT and (flags & FIRST or codes[stop - 1] == _DOT) else 0
        count, at, last_stop = count + 1, stop, stop
    return count
