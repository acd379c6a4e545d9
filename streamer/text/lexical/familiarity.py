"""Which words a model knows, and so which languages it reads."""

from collections.abc import Iterable, Sequence

import numpy as np

from streamer.text.lexical.characters import encode
from streamer.text.lexical.lexicon import word_table
from streamer.text.lexical.model import COMMON, FOREIGN, KNOWN, WORD_SLOTS
from streamer.text.lexical.scanner import tokens_of, word_slots

_KNOWN_FROM, _COMMON_FROM = 2, 20
"""How many texts must use a word."""


def slots_of(texts: Iterable[str]) -> list[np.ndarray]:
    """The slots of each text's words."""
    table = word_table(None)
    return [word_slots(tokens_of(encode([text]), table)) for text in texts]


def is_familiar(slots: Sequence[np.ndarray], familiarity: np.ndarray) -> np.ndarray:
    """For each text, whether it is in a known language."""
    return np.array([familiarity[words].sum() >= 0 for words in slots], bool)


def extended(familiarity: np.ndarray, slots: Sequence[np.ndarray]) -> np.ndarray:
    """`familiarity` with the words that several of these texts use."""
    texts = np.zeros(WORD_SLOTS, np.int32)
    for words in slots:
        texts[words] += 1  # once for each text, however often it has the word
    learned = np.select([texts >= _COMMON_FROM, texts >= _KNOWN_FROM], [COMMON, KNOWN], FOREIGN)
    return np.maximum(familiarity, learned)
