"""Whether words that spell a name are meant as one: films are called "It" and "Up".

The points were chosen on the first half of INSPIRED's conversations; benchmarks/linking.py reports on the other.
"""

import numpy as np

from streamer.text.lexical.compiled import kernel
from streamer.text.linking.roles import ARTICLE, CALENDAR, COMMON, CUE_AFTER, CUE_BEFORE, FUNCTION, KNOWN
from streamer.text.linking.words import (
    AFTER_MARK,
    CAPITAL,
    CASELESS,
    DIGITS,
    ENDING,
    FIRST,
    HASHTAG,
    QUOTE_AFTER,
    QUOTE_BEFORE,
    YEAR,
)

ENOUGH = 4
IN_A_LIST = 2
"""For a capitalised word that follows another name."""


@kernel
def _is_proper(word: np.ndarray) -> bool:
    """A capital that neither the start of a sentence nor "I" explains."""
    return word["flags"] & (CAPITAL | FIRST) == CAPITAL and not word["role"] & FUNCTION


@kernel
def _of_words(words: np.ndarray, first: int, stop: int) -> int:
    """For capitals, for rare words, and for length."""
    points = content = 0
    for at in range(first, stop):
        flags, role = words[at]["flags"], words[at]["role"]
        is_letter = words[at]["stop"] - words[at]["start"] == 1
        if flags & CASELESS:
            points += 2 if is_letter else 4
        elif flags & CAPITAL and not is_letter:
            points += 1 if flags & FIRST else 2 if role & FUNCTION else 3
        if not role & FUNCTION and not flags & CASELESS:
            content += 1
            points += 0 if role & COMMON or flags & DIGITS or is_letter else 1 if role & KNOWN else 3
            points -= 4 if role & CALENDAR and stop - first == 1 else 0
    return points + max(content - 1, 0) + max(stop - first - 2, 0)


@kernel
def _of_context(words: np.ndarray, count: int, first: int, stop: int) -> int:
    """For quotes, cue words and a year; against, for what makes it part of a longer name."""
    opening, points = words[first]["flags"], 0
    in_longer = 8 if stop - first == 1 else 4  # "Morgan Freeman" is never "Morgan"
    if opening & QUOTE_BEFORE and words[stop - 1]["flags"] & QUOTE_AFTER:
        points += 2
    if opening & CAPITAL and opening & AFTER_MARK and (stop == count or words[stop]["flags"] & AFTER_MARK):
        points += 1
    if opening & HASHTAG and stop - first == 1:
        points += 1
    if first and not opening & AFTER_MARK:
        before = words[first - 1]
        points -= in_longer if _is_proper(before) and not before["role"] & (CUE_BEFORE | CALENDAR) else 0
        if before["role"] & ARTICLE and first > 1:
            before = words[first - 2]
        points += 2 if before["role"] & CUE_BEFORE else 0
    if stop < count:
        after = words[stop]
        if after["flags"] & (YEAR | FIRST) == YEAR:
            points += 3 if after["flags"] & AFTER_MARK else 1
        elif not after["flags"] & (AFTER_MARK | ENDING):
            is_grammar = stop - first == 1 and after["role"] & words[first]["role"] & FUNCTION  # "It was"
            if after["role"] & CUE_AFTER and not is_grammar:
                points += 2 if opening & CAPITAL else 1
            elif _is_proper(after) and not after["role"] & CALENDAR:
                points -= in_longer
    return points


@kernel
def points_for(words: np.ndarray, count: int, first: int, stop: int, length: int, is_short: bool) -> int:
    """`length` is the number of words in the name as the catalogue has it. A short name is part of a title."""
    points = _of_words(words, first, stop) + _of_context(words, count, first, stop)
    if stop - first != length:
        points += length if words[first]["flags"] & HASHTAG else -1
    return points - 2 if is_short and words[first]["role"] & (KNOWN | COMMON | FUNCTION) else points
