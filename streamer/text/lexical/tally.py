"""From a text's tokens to the polarity features of Margaris et al."""

from typing import NamedTuple

import numpy as np

from streamer.text.lexical.compiled import kernel
from streamer.text.lexical.tokens import COMPOUND, MARK, SYMBOL
from streamer.text.lexical.vocabulary import CUE, look_up, polarity_of, role_of


class Tally(NamedTuple):
    """`balance` is the positive terms less the negative ones, by the chosen lexicon. Its size is `dpl`."""

    words: int
    ptc: int
    balance: int


@kernel
def tally(tokens: np.ndarray, table: np.ndarray) -> Tally:
    """Count a text's terms, marking each token's meaning, polarity and negation.

    A cue flips the polarity of every term up to the next mark. Symbols are never negated.
    """
    words = ptc = balance = 0
    term_end = 0  # a known compound stands for the words in it
    negated = False
    for token in tokens:  # in a loop of their own, the look-ups wait for memory together
        token.meaning = look_up(table, token.key)
    for token in tokens:
        in_clause = token.kind < MARK
        token.negated = negated & (token.kind != SYMBOL)
        token.polarity = 0
        words += token.kind < COMPOUND
        negated = (negated | (role_of(token.meaning) == CUE)) & in_clause
        polarity = polarity_of(token.meaning) * in_clause
        if polarity and role_of(token.meaning) != CUE and token.start >= term_end:
            token.polarity = -polarity if token.negated else polarity
            ptc, balance, term_end = ptc + 1, balance + token.polarity, token.stop
    return Tally(words, ptc, balance)
