"""The kernels: the keys of names, and one pass over texts for the names in them."""

import numpy as np

from streamer.text.lexical.compiled import entry, kernel, signed, unsigned
from streamer.text.linking.evidence import ENOUGH, IN_A_LIST, points_for
from streamer.text.linking.roles import ARTICLE, COUNTED, SEQUEL, assign_roles
from streamer.text.linking.table import MOST_WORDS, SHORT, may_hold, probe
from streamer.text.linking.words import AFTER_MARK, CAPITAL, DOMAIN, EXACT, FIRST, HASHTAG, split

IN_FULL = -1
"""In place of a slot: a handle, hashtag or link starts here, and has to be looked up as it is written."""


@entry
def read_words(
    codes: np.ndarray,
    starts: np.ndarray,
    roles: np.ndarray,
    spellings: np.ndarray,
    words: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Fill `words` for all the texts, and `ends` with where each text's end."""
    count = 0
    for text in range(len(ends)):
        ends[text] = count = count + split(codes, starts[text], starts[text + 1] - 2, words[count:])
    assign_roles(words, count, roles, spellings)


@entry
def name_keys(words: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    first = 0
    for text in range(len(ends)):
        key = unsigned(0)
        for at in range(first, ends[text]):
            key = key * words[at]["power"] + words[at]["hash"]
        keys[text], first = signed(key), ends[text]


@kernel
def _longest_name(
    words: np.ndarray, first: int, enough: int, keys: np.ndarray, forms: np.ndarray, seen: np.ndarray
) -> tuple[int, int]:
    """The end and the slot of the longest name at `first` that has enough evidence. The end is 0 for none."""
    key, end, found = unsigned(0), 0, 0
    for at in range(first, min(first + MOST_WORDS, len(words))):
        if words[at]["flags"] & EXACT:
            break
        key = key * words[at]["power"] + words[at]["hash"]
        if may_hold(seen, signed(key)):
            slot = probe(keys, signed(key))
            form = signed(forms[slot])
            if form and points_for(words, len(words), first, at + 1, form % SHORT, form >= SHORT) >= enough:
                end, found = at + 1, slot
    return end, found


@kernel
def _is_sequel(words: np.ndarray, at: int) -> bool:
    """The words "Frozen 3" are not "Frozen", but "Frozen 3 times" and "Frozen 3/5" are."""
    if at == len(words) or not words[at]["role"] & SEQUEL or words[at]["flags"] & AFTER_MARK:
        return False
    return at + 1 == len(words) or not words[at + 1]["role"] & COUNTED


@entry
def find_names(
    all_words: np.ndarray,
    ends: np.ndarray,
    keys: np.ndarray,
    forms: np.ndarray,
    seen: np.ndarray,
    found: np.ndarray,
) -> int:
    """Fill rows of `found` with a text's number, a start, a stop and a slot. Gives the number of rows."""
    rows = 0
    for text in range(len(ends)):
        words, first = all_words[ends[text - 1] if text else 0 : ends[text]], 0
        last = -2
        while first < len(words):
            word = words[first]
            if word["flags"] & (EXACT | DOMAIN | HASHTAG):
                rows = _put(found, rows, text, word["start"], word["stop"], IN_FULL)
            enough = (
                ENOUGH - IN_A_LIST
                if first - last < 2 and word["flags"] & (CAPITAL | FIRST) == CAPITAL
                else ENOUGH
            )
            end, slot = _longest_name(words, first, enough, keys, forms, seen)
            if (
                end
                and word["role"] & ARTICLE
                and _longest_name(words, first + 1, enough, keys, forms, seen)[0] > end
            ):
                end = 0  # "the Avengers Endgame" is not "The Avengers"
            if end and not _is_sequel(words, end):
                rows = _put(found, rows, text, word["start"], words[end - 1]["stop"], slot)
                last = end
            first = max(end, first + 1)
    return rows


@kernel
def _put(found: np.ndarray, row: int, text: int, start: int, stop: int, slot: int) -> int:
    found[row, 0], found[row, 1], found[row, 2], found[row, 3] = text, start, stop, slot
    return row + 1
