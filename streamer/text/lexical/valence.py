"""Sums a text's valences, under the words and phrases that shift them."""

import math
from typing import NamedTuple

import numpy as np

from streamer.text.lexical.compiled import kernel
from streamer.text.lexical.tokens import COMPOUND, EXCLAMATION, MARK, NOTHING, SYMBOL
from streamer.text.lexical.vocabulary import (
    ALTERNATIVE,
    BOOSTER,
    CONCESSION,
    CONJUNCTION,
    CONTRAST,
    CUE,
    DAMPENER,
    IF_NEGATED,
    PHRASE,
    WISH,
    role_of,
    valence_of,
)

# VADER's constants (Hutto and Gilbert, ICWSM 2014).
_REACH = 3
_NEGATION = -0.74
_BOOST = 0.293
_EXCLAMATION = 0.292
_BEFORE_CONTRAST, _AFTER_CONTRAST = 0.5, 1.5
_SATURATION = 15

_CUE_REACH = 7
_WISHED, _CONCEDED = -0.3, 0.3


class Valence(NamedTuple):
    """The sums of positive and of negative valence, the part of their balance that phrases give, and the verdict.

    `evaluative` says whether the text has a valence, a negation, a wish or a set phrase.
    """

    positive: float
    negative: float
    phrases: float
    compound: float
    evaluative: bool


@kernel
def _compound(positive: float, negative: float, exclamations: int) -> float:
    """VADER's compound in (-1, 1), but for one term that keeps a long, mixed review away from the ends."""
    valence = positive - negative
    if abs(valence) < 1e-9:
        return 0.0
    valence += math.copysign(_EXCLAMATION * min(exclamations, 4), valence)
    return valence / math.sqrt(valence * valence + _SATURATION + positive * negative)


@kernel
def sum_valences(tokens: np.ndarray) -> Valence:
    """Also marks as `shifted` the tokens that follow a negation or a wish in their clause.

    A negation turns the next valence within its reach, and one more after each "or". It never turns a symbol.
    """
    words = exclamations = 0
    compound_end = 0  # a known compound stands for the words in it
    cue_reach = boost_reach = 0  # the last word that each affects
    positive = negative = phrases = boost = 0.0
    emphasis = mood = 1.0
    negated = evaluative = False
    for token in tokens:
        token.shifted = (negated | (mood < 0)) & (token.kind != SYMBOL)
        evaluative |= token.shifted | (token.kind == NOTHING)
        words += token.kind < COMPOUND
        if token.kind >= MARK:
            if token.kind != NOTHING:
                exclamations += token.kind == EXCLAMATION
                cue_reach, boost_reach, mood, negated = 0, 0, 1.0, False
            continue
        if token.meaning == 0 or token.start < compound_end:
            continue

        role, valence = role_of(token.meaning), valence_of(token.meaning)
        if role == CUE and words <= cue_reach and token.meaning & PHRASE:  # "no dish that wasn't great"
            cue_reach, negated = 0, False
            continue
        if role == CUE or (role == ALTERNATIVE and negated):
            cue_reach, negated = words + _CUE_REACH, True
            continue
        if role in (BOOSTER, DAMPENER):
            boost, boost_reach = _BOOST if role == BOOSTER else -_BOOST, words + _REACH
            continue
        if role in (CONJUNCTION, CONTRAST):
            cue_reach, negated = 0, False
        if role == CONTRAST:
            mood = 1.0
            if emphasis == 1:
                positive, negative = positive * _BEFORE_CONTRAST, negative * _BEFORE_CONTRAST
                phrases, emphasis = phrases * _BEFORE_CONTRAST, _AFTER_CONTRAST

        turned = token.shifted and words <= cue_reach and negated
        is_phrase = token.meaning & PHRASE != 0
        if is_phrase and token.meaning & IF_NEGATED:
            valence *= turned
        elif turned:
            valence *= _NEGATION
        if valence != 0:
            valence += math.copysign(1, valence) * boost * (words <= boost_reach)
            valence *= emphasis * (abs(mood) if valence < 0 else mood)
            positive, negative = positive + max(valence, 0), negative + max(-valence, 0)
            phrases += valence * is_phrase
            compound_end = token.stop
            if turned and abs(valence) > 1:
                cue_reach = 0
        if role in (WISH, CONCESSION):
            mood = _WISHED if role == WISH else _CONCEDED
    compound = _compound(positive, negative, exclamations)
    return Valence(positive, negative, phrases, compound, evaluative or positive + negative > 0)
