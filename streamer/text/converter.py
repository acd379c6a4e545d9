"""What a converter is, and which there are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from streamer.text.compiled_converter import CompiledConverter
from streamer.text.vader import VaderConverter


class Verdict(NamedTuple):
    """A transformer's stars and confidence for a text, in ten-thousandths. Both are 0 if it could not read it."""

    stars: int
    confidence: int


class Converter(Protocol):
    """Turns texts into ratings. Several threads may use one at once."""

    fingerprint: str
    """Differs whenever scores can, so that stored texts are scored again."""
    cost: int
    """About how many times as long as the compiled converter it takes."""

    def score(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text: STARS and CONFIDENCE in ten-thousandths, WORDS, PTC, DPL and READ."""

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """As `score`, for posts that have stars: only WORDS, PTC and DPL are to be used."""


CONVERTERS: dict[str, Callable[[str, bytes | None, bytes | None], Converter]] = {
    "auto": CompiledConverter,
    "neural": CompiledConverter,
    "vader": VaderConverter,
}
"""By name, what makes one from a confidence, a lexicon and a model.

With `neural`, a transformer's verdicts come later, and replace these scores.
"""
