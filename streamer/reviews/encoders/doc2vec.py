"""The paper's encoder: Doc2Vec vectors, and an authorship network on them and on character counts."""

import io
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from streamer.errors import StreamerError
from streamer.reviews.encoders.base import Styles, fixed
from streamer.reviews.encoders.network import Network
from streamer.reviews.encoders.ngrams import roots

FORMAT = 1
MAX_AUTHORS = 1_000
"""The network knows so many of the busiest authors."""

_SIZE, _EPOCHS, _WORDS = 100, 20, 50_000
_FIRST_RATE, _LAST_RATE = 0.05, 0.001
_CHARACTERS = 256
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|([^\W{_UNSPACED}]+|[^\w\s])")


class UnreadableModelError(StreamerError):
    """Bytes that `to_bytes` of this version did not write."""


def tokens(text: str) -> list[str]:
    """Words and punctuation. Japanese and Chinese, which have no spaces, give pairs of characters.

    >>> tokens("Great, 面白い!")
    ['great', ',', '面白', '白い', '!']
    """
    found = []
    for run, word in _TOKEN.findall(text.lower()):
        found += [first + second for first, second in pairwise(run)] or [run or word]
    return found


def _gensim() -> Any:
    try:
        from gensim.models import doc2vec
    except ImportError:
        raise StreamerError(
            "The doc2vec encoder needs gensim. Install the `papers` extra: pip install 'streamer[papers]'."
        ) from None
    return doc2vec


def _blank(words: dict[str, int], seed: int) -> Any:
    """An untrained distributed-bag-of-words model. The same words in the same order give the same model."""
    model = _gensim().Doc2Vec(dm=0, vector_size=_SIZE, min_count=1, sample=1e-3, workers=1, seed=seed)
    model.build_vocab_from_freq(words)
    return model


class Doc2VecEncoder:
    """Fitted in a batch. For an author whom the network does not know, conf is its mean on those it does."""

    def __init__(self, words: dict[str, int], model: Any) -> None:
        self.words = words
        self._model = model
        self.authors: dict[str, int] = {}
        self._network = Network([])
        self._usual = 1.0

    @classmethod
    def fit(cls, texts: Sequence[str], authors: Sequence[str], seed: int = 0) -> Self:
        gensim, documents = _gensim(), [tokens(text) for text in texts]
        frequent = Counter(word for document in documents for word in document).most_common(_WORDS)
        words = {word: count for word, count in frequent if count > 1}
        busiest = [author for author, _ in Counter(authors).most_common(MAX_AUTHORS)]
        if len(busiest) < 2 or len(words) < 2:
            raise StreamerError("Doc2Vec needs reviews by two authors or more, with some words that repeat.")

        model = _blank(words, seed)
        model.dv.add_vectors(list(range(len(texts))), np.vstack([_start(row) for row in range(len(texts))]))
        model.train(
            [gensim.TaggedDocument(document, [row]) for row, document in enumerate(documents)],
            total_examples=len(texts),
            epochs=_EPOCHS,
            start_alpha=_FIRST_RATE,
            end_alpha=_LAST_RATE,
        )
        encoder = cls(words, model)
        encoder.authors = {author: number for number, author in enumerate(busiest)}
        known = [row for row, author in enumerate(authors) if author in encoder.authors]
        features = encoder._features([texts[row] for row in known])
        labels = np.array([encoder.authors[authors[row]] for row in known])
        encoder._network = Network.fit(features, labels, seed)
        encoder._usual = float(encoder._network(features)[np.arange(len(labels)), labels].mean())
        return encoder

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return fixed(np.array([self.infer(text) for text in texts], np.float32).reshape(-1, _SIZE))

    def infer(self, text: str) -> np.ndarray:
        """gensim's `infer_vector` varies with the process and with earlier calls. This does not."""
        words = [word for word in tokens(text) if word in self.words]
        if not words:
            return np.zeros(_SIZE, np.float32)
        seed = zlib.crc32(" ".join(words).encode("utf-8", "surrogatepass"))
        vector, work, unlocked = _start(seed), np.zeros(_SIZE, np.float32), np.ones(1, np.float32)
        self._model.random.seed(seed)
        step = _gensim().train_document_dbow
        for rate in np.linspace(_FIRST_RATE, _LAST_RATE, _EPOCHS).tolist():
            step(
                *(self._model, words, [0], rate, work),
                learn_words=False,
                learn_hidden=False,
                doctag_vectors=vector,
                doctags_lockf=unlocked,
            )
        return vector[0]

    def _features(self, texts: Sequence[str]) -> np.ndarray:
        return np.hstack([self.encode(texts), roots(texts, 1, _CHARACTERS)])

    def authorship(self, texts: Sequence[str], authors: Sequence[str], styles: Styles) -> np.ndarray:
        columns = np.array([self.authors.get(author, -1) for author in authors])
        return np.where(columns < 0, self._usual, self._network(self._features(texts))[:, columns])

    def to_bytes(self) -> bytes:
        """A NumPy archive of plain arrays, so reading one runs no code."""
        about = {"format": FORMAT, "words": self.words, "authors": list(self.authors), "usual": self._usual}
        file = io.BytesIO()
        header = np.frombuffer(json.dumps(about).encode(), np.uint8)
        np.savez(file, header, self._model.syn1neg, *self._network.arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            header, output, *layers = np.load(io.BytesIO(data), allow_pickle=False).values()
            about = json.loads(header.tobytes())
            if about["format"] != FORMAT:
                raise UnreadableModelError(
                    f"it has format {about['format']}, and this version reads format {FORMAT}"
                )
            encoder = cls(about["words"], _blank(about["words"], 0))
            encoder._model.syn1neg[:] = output
            encoder.authors = {author: number for number, author in enumerate(about["authors"])}
            encoder._network, encoder._usual = Network(layers), float(about["usual"])
        except (zipfile.BadZipFile, EOFError, KeyError, TypeError, AttributeError, ValueError):
            raise UnreadableModelError("it is damaged") from None
        return encoder


def _start(seed: int) -> np.ndarray:
    return (np.random.default_rng(seed).random((1, _SIZE), np.float32) - 0.5) / _SIZE
