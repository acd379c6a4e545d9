"""Texts in; stars, confidence and polarity features out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import blake2b
from typing import Any, get_args

import numpy as np
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from streamer.choices import Converter
from streamer.errors import StreamerError
from streamer.events.answers import TextScore
from streamer.text.characters import encode
from streamer.text.compiled import specialized
from streamer.text.confidence import parse_table
from streamer.text.lexicon import word_table
from streamer.text.model import Model, starting_model, unpack_model
from streamer.text.phrase_list import phrase_tables
from streamer.text.scanner import (
    BOUNDED,
    CONFIDENCE,
    LEARNED,
    READ,
    REVISION,
    STARS,
    TABLE,
    scan,
    scan_batch,
    tokens_of,
)
from streamer.text.vader import analyzer, vader_stars
from streamer.units import SCALE

CONVERTERS = get_args(Converter)

_INT32 = np.dtype(np.int32)
_BATCH_BYTES = 16_384
"""Less is scanned with the GIL, which a busy thread would take milliseconds to give back."""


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
            raise StreamerError(f"The converter must be {' or '.join(CONVERTERS)}, not {self.converter!r}.")
        _ = self._tables  # a bad value is refused now, not at the first text

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Without what is cached, since compiled code cannot be pickled."""
        return Scorer, (self.converter, self.confidence, self.lexicon, self.model)

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        """The first arguments of `scan`, which are all that a score depends on."""
        model, rule = unpack_model(starting_model() if self.model is None else self.model), TABLE
        if self.converter == "vader":
            model = Model(*(table[:0] for table in model))
        elif self.confidence == "auto":
            rule = BOUNDED
        elif self.confidence == "learned" and self.model:
            rule = LEARNED
        return (
            word_table(self.lexicon),
            *phrase_tables(),
            *model,
            parse_table(self.confidence).segments(),
            rule,
        )

    @cached_property
    def _scans(self) -> list[Callable[[bytes, np.ndarray], None]]:
        """For a few texts, and for a batch."""
        tables, examples = self._tables, (b"", np.empty((0, 6), _INT32))
        return [
            partial(specialized(scan, *tables, *examples), *tables),
            partial(specialized(scan_batch, tables, *examples), tables),
        ]

    @cached_property
    def fingerprint(self) -> str:
        """16 hex digits that differ whenever scores can. The word table holds VADER's valences."""
        *arrays, rule = self._tables
        header = f"{REVISION} {self.converter} {rule} {[len(array) for array in arrays]} {analyzer().emojis}"
        digest = blake2b(header.encode(), digest_size=8)
        for array in arrays:
            digest.update(array.data)
        return digest.hexdigest()

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """As `score`, for posts that have stars: only the columns WORDS, PTC and DPL are to be used."""
        rows = np.empty((len(texts), 6), _INT32)
        data = encode(texts)
        self._scans[len(data) >= _BATCH_BYTES](data, rows)
        return rows

    def score(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text: STARS and CONFIDENCE in ten-thousandths, WORDS, PTC, DPL and READ."""
        rows = self.features(texts)
        if self.converter == "vader":
            rows[:, STARS] = [round(vader_stars(text) * SCALE) for text in texts]
            rows[:, READ] = rows[:, STARS] != 3 * SCALE
            rows[rows[:, READ] == 0, CONFIDENCE] = parse_table(self.confidence).lowest
        return rows

    def describe(self, texts: Sequence[str]) -> list[TextScore]:
        """The scores as consumers see them."""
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
            for stars, confidence, words, ptc, dpl, read in self.score(texts).tolist()
        ]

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
