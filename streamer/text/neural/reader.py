"""Texts in; a transformer's verdicts out. A verdict depends on the text and the model alone."""

import logging
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from streamer.text.converter import Verdict
from streamer.text.lexical.characters import unescape
from streamer.text.neural import DEFAULT_MODEL, cause_of
from streamer.text.neural.blend import blend
from streamer.text.neural.download import download, languages_of
from streamer.text.neural.languages import Languages
from streamer.text.neural.transformer import Transformer

log = logging.getLogger("streamer")

_ALSO_KNOWN = {DEFAULT_MODEL: ["pt"]}
"""Languages that a model reads well, though its card leaves them out."""
_NO_WORDS = re.compile(r"<[/a-zA-Z][^<>]{0,300}>|https?://\S+|www\.\S+|(?<!\w)@[\w.@-]{0,300}\w")
"""Tags, links and names."""


class Reader:
    def __init__(self, model: str, cores: int) -> None:
        folder = download(model)
        self.transformer = Transformer(folder)
        named = languages_of(folder)
        self._languages = Languages(named and named + _ALSO_KNOWN.get(model, []))
        self._threads = ThreadPoolExecutor(cores, "transformer")
        self._has_warned = False

    def read(self, texts: Iterable[str]) -> dict[str, Verdict]:
        distinct = sorted(set(texts), key=len, reverse=True)  # so that the threads end together
        return dict(zip(distinct, self._threads.map(self._verdict, distinct), strict=True))

    def _verdict(self, text: str) -> Verdict:
        try:
            if (probabilities := self.probabilities(text)) is not None:
                return blend(text, probabilities, self.transformer.stars)
        except Exception as error:  # trying again would hold up every other text
            if not self._has_warned:
                self._has_warned = True
                log.warning(
                    "The transformer failed on a text (%s), and leaves such texts unread.", cause_of(error)
                )
        return Verdict(0, 0)

    def probabilities(self, text: str) -> np.ndarray | None:
        """Of each of the model's labels, unless the text has no words that it knows."""
        words = " ".join(_NO_WORDS.sub(" ", unescape(text)).split())
        if any(map(str.isalpha, words)) and self._languages.include(words):
            return self.transformer.probabilities(words)
        return None
