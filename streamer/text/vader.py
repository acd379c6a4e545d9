"""The `vader` converter: the vaderSentiment library, on normalised text in pieces of bounded size."""

import math
import re
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from unicodedata import ucd_3_2_0 as unicode

import numpy as np

from streamer.text.compiled_converter import CompiledConverter
from streamer.text.confidence import parse_table
from streamer.text.lexical.characters import APOSTROPHES, unescape
from streamer.text.lexical.lexicon import analyzer
from streamer.text.lexical.scanner import CONFIDENCE, READ, STARS
from streamer.units import SCALE

_PIECE_WORDS = 200
_MAX_PIECES = 100
_TAG = re.compile(r"</?[A-Za-z][^<>]{0,300}>")
_STRAIGHT = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


@cache
def _emoji_names() -> dict[int, str]:
    return {ord(emoji): f" {name}" for emoji, name in analyzer().emojis.items() if len(emoji) == 1}


def _words(text: str) -> list[str]:
    """Emoji are spelled out here, as the library would, so that their names count towards a piece's size."""
    text = _TAG.sub(" ", unescape(text))
    if not text.isascii() or "`" in text:
        text = unicode.normalize("NFKC", text.translate(_STRAIGHT)).translate(_emoji_names())
    return text.split()


class VaderConverter:
    """The features and the confidence come from the compiled scan. It has nothing to train, so `model` is unused."""

    cost = 50

    def __init__(self, confidence: str, lexicon: bytes | None, model: bytes | None) -> None:
        scan = CompiledConverter(confidence, lexicon, None, rates=False)
        self.features, self.fingerprint = scan.features, scan.fingerprint
        self._lowest = parse_table(confidence).lowest

    def score(self, texts: Sequence[str]) -> np.ndarray:
        rows = self.features(texts)
        rows[:, STARS] = [round(vader_stars(text) * SCALE) for text in texts]
        rows[:, READ] = rows[:, STARS] != 3 * SCALE
        rows[rows[:, READ] == 0, CONFIDENCE] = self._lowest
        return rows


def vader_stars(text: str) -> float:
    """3 + 2 × compound, averaged over equal pieces, since the library's time is quadratic in words.

    A text of more than 20,000 words is sampled at even intervals.

    >>> vader_stars("I don’t like it") < 3 < vader_stars("I like it")
    True
    """
    words = _words(text)
    pieces = max(1, math.ceil(len(words) / _PIECE_WORDS))
    compounds = []
    for piece in range(0, pieces, math.ceil(pieces / _MAX_PIECES)):
        part = words[piece * len(words) // pieces : (piece + 1) * len(words) // pieces]
        compounds.append(analyzer().polarity_scores(" ".join(part))["compound"])
    return 3 + 2 * fmean(compounds)
