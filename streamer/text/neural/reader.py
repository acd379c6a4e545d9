"""Texts in; a transformer's verdicts out. A verdict depends on the text and the model alone."""

import html
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from streamer.text.converter import Verdict
from streamer.text.neural import DEFAULT_MODEL
from streamer.text.neural.blend import blend
from streamer.text.neural.download import download, languages_of
from streamer.text.neural.languages import Languages
from streamer.text.neural.transformer import Transformer

_ALSO_KNOWN = {DEFAULT_MODEL: ["pt"]}
"""Languages that a model reads well, though its card leaves them out."""
_NO_WORDS = re.compile(r"<[/a-zA-Z][^<>]{0,300}>|https?://\S+|www\.\S+|(?<!\w)@[\w.@-]*\w")
"""Tags, links and names."""


class Reader:
    def __init__(self, model: str, cores: int) -> None:
        folder = download(model)
        self.transformer = Transformer(folder)
        named = languages_of(folder)
        self._languages = Languages(named and named + _ALSO_KNOWN.get(model, []))
        self._threads = ThreadPoolExecutor(cores, "transformer")

    def read(self, texts: Iterable[str]) -> dict[str, Verdict]:
        distinct = sorted(set(texts), key=len, reverse=True)  # so that the threads end together
        found = zip(distinct, self._threads.map(self.probabilities, distinct), strict=True)
        return {
            text: Verdict(0, 0) if each is None else blend(text, each, self.transformer.stars)
            for text, each in found
        }

    def probabilities(self, text: str) -> np.ndarray | None:
        """Of each of the model's labels, unless the text has no words that it knows."""
        words = " ".join(_NO_WORDS.sub(" ", html.unescape(text)).split())
        if any(map(str.isalpha, words)) and self._languages.include(words):
            return self.transformer.probabilities(words)
        return None
