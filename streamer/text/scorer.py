"""Texts in; stars, confidence and polarity features out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from streamer.errors import StreamerError
from streamer.events.answers import TextScore
from streamer.text.converter import CONVERTERS, Converter, Verdict
from streamer.text.lexical.characters import encode
from streamer.text.lexical.familiarity import is_familiar, slots_of
from streamer.text.lexical.lexicon import word_table
from streamer.text.lexical.model import starting_model, unpack_model
from streamer.text.lexical.scanner import CONFIDENCE, READ, STARS, tokens_of
from streamer.units import SCALE


class Term(TypedDict):
    """A polarity term as it was written. `polarity` is 1 or -1, after negation."""

    term: str
    polarity: int
    negated: bool


@dataclass(frozen=True)
class Scorer:
    """A converter and a confidence, with a lexicon from `read_lexicon` and a model from `train`.

    Without a model it uses the starting weights. Several threads may use one scorer at once.

    >>> [score] = Scorer().describe(["The movie was not good"])
    >>> score["stars"] < 3, score["confidence"], score["ptd"]
    (True, 1.0, 0.2)
    """

    converter: str = "auto"
    confidence: str = "auto"
    lexicon: bytes | None = field(default=None, repr=False)
    model: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.converter not in CONVERTERS:
            raise StreamerError(
                f"The converter must be one of {', '.join(CONVERTERS)}, not {self.converter!r}."
            )
        _ = self._converter  # a bad value is refused now, not at the first text

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Without what is cached, since compiled code cannot be pickled."""
        return Scorer, (self.converter, self.confidence, self.lexicon, self.model)

    @cached_property
    def _converter(self) -> Converter:
        return CONVERTERS[self.converter](self.confidence, self.lexicon, self.model)

    @property
    def fingerprint(self) -> str:
        return self._converter.fingerprint

    @property
    def cost(self) -> int:
        return self._converter.cost

    def features(self, texts: Sequence[str]) -> np.ndarray:
        return self._converter.features(texts)

    def score(self, texts: Sequence[str], verdicts: Iterable[tuple[int, Verdict]] = ()) -> np.ndarray:
        """The rows that `Converter.score` describes. A transformer's `verdicts` replace those in the rows they name.

        The paper's converter, and its confidences, stay as they are.
        """
        rows = self._converter.score(texts)
        for row, (stars, confidence) in verdicts if self.takes_verdicts else ():
            if stars:
                rows[row, STARS], rows[row, READ] = stars, 1
                if self.confidence in ("auto", "learned"):
                    rows[row, CONFIDENCE] = confidence
        return rows

    @property
    def takes_verdicts(self) -> bool:
        return self.converter != "vader"

    def describe(self, texts: Sequence[str], verdicts: Iterable[Verdict] = ()) -> list[TextScore]:
        """The scores as consumers see them. `verdicts` has one for each text, or none."""
        return [
            TextScore(
                stars=stars / SCALE,
                confidence=confidence / SCALE,
                read=bool(read),
                words=words,
                ptc=ptc,
                dpl=dpl,
                ptd=dpl / words if words else 0.0,
            )
            for stars, confidence, words, ptc, dpl, read in self.score(texts, enumerate(verdicts)).tolist()
        ]

    def knows_language(self, texts: Sequence[str]) -> np.ndarray:
        return is_familiar(slots_of(texts), unpack_model(self.model or starting_model()).familiarity)

    def terms(self, text: str) -> list[Term]:
        """The terms that `ptc` counts, in order.

        >>> Scorer().terms("Not GOOD")
        [{'term': 'GOOD', 'polarity': -1, 'negated': True}]
        """
        data = encode([text])
        tokens = tokens_of(data, word_table(self.lexicon))
        found = tokens[tokens["polarity"] != 0][["start", "stop", "polarity", "negated"]]
        return [
            Term(term=data[start:stop].decode(), polarity=polarity, negated=negated)
            for start, stop, polarity, negated in found.tolist()
        ]
