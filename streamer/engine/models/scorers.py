"""The scorer as a function of its facts, and scoring posts with it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from streamer.engine.models.versions import Versions, part, training_part
from streamer.engine.writes.feedback import is_rating
from streamer.errors import StreamerError
from streamer.events.answers import Rating
from streamer.rank import model as ranker
from streamer.store.facts import Fact, PostFact, Score, ScorerFact
from streamer.text import READ, Scorer, Verdict, is_outdated, read_lexicon
from streamer.text.neural import DEFAULT_MODEL, model_name
from streamer.units import SCALE, iso_or_none

_CONVERTER, _RANKER = "", "ranker/"
"""What the names of each learned model's parts start with."""

_NO_TEXT = (0, 0, 0, 0, 0, 0)


def setting_facts(
    *,
    converter: str | None = None,
    confidence: str | None = None,
    lexicon: str | Path | None = None,
    training: bool | None = None,
    model: str | Path | None = None,
    budget: float | None = None,
) -> list[ScorerFact]:
    """Facts that change the given parts of the scorer and leave the rest. `lexicon` is a folder, or `vader`."""
    words = b"" if lexicon in (None, "vader") else read_lexicon(Path(str(lexicon)))
    Scorer(converter or "auto", confidence or "auto", words or None)  # refuses what no worker could build
    if model is not None and converter != "neural":
        raise StreamerError("A model is for the converter `neural`; choose that too.")
    if budget is not None and not 0 <= budget <= 1:
        raise StreamerError(f"The budget is a share of the texts, from 0 to 1, not {budget}.")
    model = None if model is None else model_name(model)
    values = {"converter": converter, "confidence": confidence, "model": model, "budget": budget}
    facts = [part(name, value) for name, value in values.items() if value is not None]
    if training is not None:
        facts += [training_part(prefix, training) for prefix in (_CONVERTER, _RANKER)]
    return facts if lexicon is None else [*facts, part("lexicon", "", words)]


def checked(facts: Iterable[Fact]) -> Iterator[Fact]:
    """Facts from outside. A part of the scorer that cannot be used would stop every worker that met it."""
    scorers = Scorers()
    for fact in facts:
        if type(fact) is ScorerFact:
            try:
                scorers.update([fact])
                for versions in scorers.versions, scorers.ranker_versions:
                    versions.history(), versions.examples_at_last_training, versions.beaten_by_start
                if fact.name.startswith(f"{_RANKER}weights/") and not ranker.is_outdated(fact.data):
                    ranker.from_bytes(fact.data)
                if fact.name.startswith("weights/") and not is_outdated(fact.data):
                    Scorer(model=fact.data)
            except (ValueError, TypeError):
                raise StreamerError(f"The scorer's {fact.name} is damaged in the dump.") from None
        yield fact


class Scorers:
    """The stored parts of the scorer and the ranker, which make `current` and `ranker_weights`."""

    def __init__(self, parts: Iterable[ScorerFact] = ()) -> None:
        self._parts: dict[str, ScorerFact] = {}
        self.versions = Versions("converter", _CONVERTER, self._parts, is_outdated)
        self.ranker_versions = Versions("ranker", _RANKER, self._parts, ranker.is_outdated)
        self._parts.update((fact.name, fact) for fact in parts)
        self._build_scorer()
        self.ranker_weights = ranker.from_bytes(self.ranker_versions.weights)

    def update(self, parts: Iterable[ScorerFact]) -> None:
        self._parts.update(news := {fact.name: fact for fact in parts})
        of_ranker = {name.startswith(_RANKER) for name in news}
        if False in of_ranker:
            self._build_scorer()
        if True in of_ranker:
            self.ranker_weights = ranker.from_bytes(self.ranker_versions.weights)

    def _build_scorer(self) -> None:
        converter, confidence = self._value("converter", "auto"), self._value("confidence", "auto")
        self.current = Scorer(converter, confidence, self._data("lexicon"), self.versions.weights)
        self.model = self._value("model", DEFAULT_MODEL) if converter == "neural" else None
        """The transformer that is to read texts, if any."""
        self.budget = float(self._value("budget", "1"))

    def parts(self) -> list[ScorerFact]:
        return list(self._parts.values())

    def per_slice(self, usual: int) -> int:
        """How many texts take as long as `usual` of them take the compiled converter."""
        return max(usual // self.current.cost, 1)

    def _value(self, name: str, default: str) -> str:
        return self._parts[name].value if name in self._parts else default

    def _data(self, name: str) -> bytes | None:
        return (self._parts[name].data or None) if name in self._parts else None

    def superseding(self, facts: Iterable[ScorerFact]) -> list[ScorerFact]:
        """Those that say something new, dated after what they replace even if that came from a faster clock."""
        news = []
        for fact in facts:
            old = self._parts.get(fact.name)
            if old is None or old.content() != fact.content():
                fact.time = max(fact.time, old.time + 1) if old else fact.time
                news.append(fact)
        return news

    def score(self, posts: Iterable[PostFact]) -> None:
        """Bring the cached score of each post that is rated from its text up to date."""
        scorer = self.current
        fingerprint = scorer.fingerprint
        due = [post for post in posts if not post.stars and post.scorer != fingerprint and post.text]
        if due:
            verdicts = [(row, Verdict(*post.reading[2:])) for row, post in enumerate(due) if post.reading]
            scores = scorer.score([post.text for post in due], verdicts).tolist()
            for post, score in zip(due, scores, strict=True):
                post.scorer, post.score = fingerprint, Score._make(score)

    def may_be_opinions(self, texts: Sequence[str]) -> list[bool]:
        """Those that are read, and those that only the transformer could tell, for their language."""
        read = self.current.score(texts)[:, READ] > 0
        return (read | ~self.current.knows_language(texts) if self.model else read).tolist()

    def ratings(self, posts: Sequence[PostFact]) -> list[Rating]:
        """Each post as a rating. A bare visit is none."""
        self.score(posts)
        starred = [post.text for post in posts if post.stars and post.text]
        features = iter(self.current.features(starred).tolist() if starred else ())
        fingerprint = self.current.fingerprint
        ratings: list[Rating] = []
        for post in posts:
            if post.stars:
                stars, confidence, read = post.stars, post.confidence, 1
                _, _, words, ptc, dpl, _ = next(features) if post.text else _NO_TEXT
            elif post.score and (post.action == "visit" or is_rating(post)):
                stars, confidence, words, ptc, dpl, read = post.score
            else:
                continue
            ratings.append(
                {
                    "id": post.id,
                    "user": post.user,
                    "item": post.item,
                    "time": iso_or_none(post.time),
                    "stars": stars / SCALE,
                    "confidence": confidence / SCALE,
                    "read": bool(read),
                    "source": "stars" if post.stars else "text",
                    "words": words,
                    "ptc": ptc,
                    "dpl": dpl,
                    "ptd": dpl / words if words else 0.0,
                    "scorer": fingerprint,
                }
            )
            if post.reading and post.reading.stars and self.current.takes_verdicts:
                ratings[-1]["model"] = post.reading.model
        return ratings
