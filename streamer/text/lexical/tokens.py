"""Cuts a text's bytes into words, symbols and punctuation marks. No choice here depends on `--lexicon`."""

import numpy as np

from streamer.text.lexical.characters import (
    APOSTROPHE,
    EMOJI,
    END,
    IDEOGRAPH,
    LETTER,
    PLAIN,
    SIGN,
    SILENT,
    STOP,
    character,
    plain_run,
    to_blank,
)
from streamer.text.lexical.compiled import kernel, signed, unsigned
from streamer.text.lexical.vocabulary import EMOTICON, extend, key_of, look_up, role_of

# The kinds of token. A symbol is an emoji or an emoticon. A compound spans the hyphenated words after it.
WORD, SYMBOL, COMPOUND, MARK, EXCLAMATION, NOTHING = range(6)

TOKEN = np.dtype(
    [
        ("key", np.int64),
        ("start", np.int64),
        ("stop", np.int64),
        ("meaning", np.int16),
        ("kind", np.int8),
        ("polarity", np.int8),
        ("negated", np.bool_),
        ("shifted", np.bool_),
    ],
    align=True,
)
"""The meaning, polarity and negation are filled in by `tally`, and `shifted` by `sum_valences`."""

_LONGEST_TAG = 300
_LONGEST_EMOTICON = 6
_BLANK, _HYPHEN, _DOT, _COMMA, _COLON, _SLASH, _BANG, _AT, _OPEN, _CLOSE, _LOW = b" -.,:/!@<>_"
_EYES = tuple(b":;=<")
_BLOCK_INITIALS = tuple(b"dhlpt")  # div, h1, hr, li, p, td, tr
_B, _R, _W = b"brw"


@kernel
def _is_digit(byte: int) -> bool:
    return 0x30 <= byte <= 0x39


@kernel
def _is_letter(byte: int) -> bool:
    return PLAIN[byte] > 0x39


@kernel
def _word(data: bytes, at: int, key: int) -> tuple[int, int]:
    """Read on to a word's end, extending its key. It may hold apostrophes, and a number its separators."""
    while True:
        while PLAIN[data[unsigned(at)]]:
            key = extend(key, signed(PLAIN[data[unsigned(at)]]))
            at += 1
        if data[at] == _BLANK:
            return key, at
        kind, code, after = character(data, at)
        if kind == APOSTROPHE:
            inside = character(data, after)[0] == LETTER
        elif code in (_DOT, _COMMA):
            inside = _is_digit(data[at - 1]) and _is_digit(data[after])
        else:
            inside = kind <= SILENT
        if not inside:
            return key, at
        key, at = key if kind == SILENT else extend(key, code), after


@kernel
def _ends_clause(data: bytes, at: int) -> bool:
    """A comma or full stop, then a blank. The two marks differ in one bit."""
    return (data[unsigned(at)] | _DOT ^ _COMMA == _DOT) & (data[unsigned(at + 1)] == _BLANK)


@kernel
def _hyphen_follows(data: bytes, at: int) -> bool:
    return data[at] == _HYPHEN and character(data, at + 1)[0] == LETTER


@kernel
def _is_link(data: bytes, start: int, stop: int) -> bool:
    """Whether this word is followed by `://`, or is the `www` of `www.`."""
    if data[stop] == _COLON:
        return data[stop + 1] == _SLASH and data[stop + 2] == _SLASH
    if data[stop] != _DOT or stop - start != 3:
        return False
    return PLAIN[data[start]] == PLAIN[data[start + 1]] == PLAIN[data[start + 2]] == _W


@kernel
def _link_end(data: bytes, at: int) -> int:
    """A link is ASCII, and punctuation after its last letter belongs to the sentence."""
    stop = at
    while _BLANK < data[at] < 0x7F and data[at] != _OPEN:
        at += 1
        if PLAIN[data[at - 1]] or data[at - 1] == _SLASH:
            stop = at
    return stop


@kernel
def _mention_end(data: bytes, at: int) -> int:
    while PLAIN[data[at]] or data[at] == _LOW:
        at += 1
    return at


@kernel
def _tag(data: bytes, at: int) -> tuple[int, int]:
    """After a `<`: the end of the tag, or 0. A tag that starts a new line is a mark, and others nothing."""
    name = at + (data[at] == _SLASH)
    if not _is_letter(data[name]):
        return NOTHING, 0
    initial = PLAIN[data[name]]
    breaks = initial in _BLOCK_INITIALS or (initial == _B and PLAIN[data[name + 1]] == _R)
    for stop in range(name, name + _LONGEST_TAG):
        if data[stop] == _CLOSE:
            return MARK if breaks else NOTHING, stop + 1
        if data[stop] == _OPEN or data[stop] == 0xFF:
            break
    return NOTHING, 0


@kernel
def _emoticon_end(data: bytes, at: int, table: np.ndarray) -> int:
    """The end of the longest emoticon at `at`, or 0. Only one that starts with eyes may touch a word."""
    before = data[at - 1]  # at the very start this is the padding
    if _BLANK < before < 0x80 and (data[at] not in _EYES or _is_digit(before)):
        return 0
    key = found = 0
    for stop in range(at + 1, at + 1 + _LONGEST_EMOTICON):
        if not _BLANK < data[stop - 1] < 0x80:
            break
        key = extend(key, character(data, stop - 1)[1])
        if not PLAIN[data[stop]] and role_of(look_up(table, key)) == EMOTICON:
            found = stop
    return found


@kernel
def _punctuation(data: bytes, at: int, table: np.ndarray) -> tuple[int, int]:
    """The kind and end of what starts with a sign or a punctuation mark."""
    kind, code, after = character(data, at)
    if data[after] != _BLANK:
        stop = _emoticon_end(data, at, table)
        if stop:
            return SYMBOL, stop
        if code == _AT:
            return NOTHING, _mention_end(data, after)
        if code == _OPEN:
            tag, stop = _tag(data, after)
            return tag, max(stop, after)
        if code == _HYPHEN and character(data, after)[0] == LETTER and data[at - 1] != _HYPHEN:
            return NOTHING, after
    if kind != STOP:
        return NOTHING, after
    return EXCLAMATION if code == _BANG else MARK, after


@kernel
def _put(tokens: np.ndarray, count: int, kind: int, key: int, start: int, stop: int) -> int:
    """Count a token, and keep it if there is room."""
    if count < len(tokens):
        token = tokens[unsigned(count)]
        token.kind, token.key, token.start, token.stop = kind, key, start, stop
    return count + 1


@kernel
def tokenize(data: bytes, at: int, table: np.ndarray, tokens: np.ndarray) -> tuple[int, int]:
    """Read the text at `at` into `tokens`. Gives its number of tokens and the start of the next text."""
    count = compound_end = 0
    while True:
        key, size = plain_run(data, at)
        if size and data[unsigned(at + size)] == _BLANK:
            count, at = _put(tokens, count, WORD, key, at, at + size), at + to_blank(data, at) + 1
            continue
        if size and _ends_clause(data, at + size):
            count, at = _put(tokens, count, WORD, key, at, at + size), at + size
            count, at = _put(tokens, count, MARK, signed(data[at]), at, at + 1), at + 2
            continue
        kind, code, stop = character(data, at)
        if kind == LETTER:
            key, stop = _word(data, at + size, key)
            if stop > compound_end and _hyphen_follows(data, stop):
                compound_end = stop
                while _hyphen_follows(data, compound_end):
                    compound_end = _word(data, compound_end + 1, key)[1]
                count = _put(tokens, count, COMPOUND, key_of(data, at, compound_end), at, compound_end)
            if _is_link(data, at, stop):
                stop = max(stop, _link_end(data, stop))
            else:
                count = _put(tokens, count, WORD, key, at, stop)
        elif kind in (STOP, SIGN):
            found, stop = _punctuation(data, at, table)
            if found != NOTHING:
                count = _put(tokens, count, found, key_of(data, at, stop), at, stop)
        elif kind in (IDEOGRAPH, EMOJI):
            count = _put(tokens, count, SYMBOL if kind == EMOJI else WORD, extend(0, code), at, stop)
        elif kind == END:
            return count, stop
        at = stop + (data[stop] == _BLANK)
