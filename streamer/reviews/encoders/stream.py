"""The streaming encoder. It has nothing to fit, so it knows an author from their first review on."""

from collections.abc import Sequence

import numpy as np

from streamer.reviews.encoders.base import Styles, cosines, fixed, softmax
from streamer.reviews.encoders.ngrams import roots, sketches

_TOPIC_WIDTH = 512
_TOPIC_LETTERS = 3, 4
_STYLE_WIDTH = 8192
_STYLE_LETTERS = 3
_RARE = 4.0  # keeps an n-gram that no author uses from weighing without limit
_RIDGE = 1.0
_INVERSE_TEMPERATURE = 120.0


class StreamEncoder:
    """Similarity comes from the lower-case n-grams that texts share; authorship from how often each is used."""

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return fixed(sketches([f" {text.lower()} " for text in texts], *_TOPIC_LETTERS, _TOPIC_WIDTH))

    def authorship(self, texts: Sequence[str], authors: Sequence[str], styles: Styles) -> np.ndarray:
        """A softmax over `authors` of a ridge regression of each text on their styles.

        What the authors have in common is taken away, and the n-grams that they seldom use weigh more.
        The regression keeps a subject that several of them write about from counting for each.
        """
        known = np.array([styles(author, style_of) for author in authors], np.float32)
        written = style_features(texts)
        usual = known.mean(axis=0)
        weights = 1 / np.sqrt(usual + _RARE)
        for vectors in (known, written):
            vectors -= usual
            vectors *= weights
            fixed(vectors)
        among = cosines(known, known) + _RIDGE * np.eye(len(known))
        return softmax(_INVERSE_TEMPERATURE * np.linalg.solve(among, cosines(known, written)).T)


def style_features(texts: Sequence[str]) -> np.ndarray:
    """How each text is written: the roots of its n-gram counts, with case and punctuation kept."""
    return roots(texts, _STYLE_LETTERS, _STYLE_WIDTH)


def style_of(texts: Sequence[str]) -> np.ndarray:
    """An author as the mean of their texts."""
    return fixed(style_features(texts).sum(axis=0, keepdims=True))[0].astype(np.int16)
