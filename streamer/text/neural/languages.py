"""Whether a text is in a language that a model knows."""

from collections.abc import Iterable

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_OF_CHANCE = 0.6
"""A word or an emoji tells no language, so a text is foreign only if the known ones are less likely than by chance."""


class Languages:
    """With no language named, or "multilingual", every text passes."""

    def __init__(self, named: Iterable[str]) -> None:
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        codes, every = {name.lower().partition("-")[0] for name in named}, set(self._identifier.labels)
        self._known = codes & every if codes & every and "multilingual" not in codes else every
        self._least = _OF_CHANCE * len(self._known) / len(every)

    def include(self, text: str) -> bool:
        ranked = self._identifier.rank(text)
        return sum(chance for language, chance in ranked if language in self._known) >= self._least
