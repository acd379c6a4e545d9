"""The life cycle that learned models share: a fit when enough is new, a held-out test, and adoption as a fact."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from streamer.engine.models.versions import Versions
from streamer.store.facts import ScorerFact


class Outcome(Protocol):
    """`model` holds the new weights if they beat those in use on held-out data. Lower errors are better."""

    @property
    def model(self) -> bytes | None: ...
    @property
    def posts(self) -> int: ...
    @property
    def error(self) -> float: ...
    @property
    def previous_error(self) -> float: ...


Result = TypeVar("Result", bound=Outcome, covariant=True)


class TrainingSet(Protocol[Result]):
    """A copy of what one fit needs, so that it can run in another process. `stored` counts all examples."""

    stored: int

    def fit(self) -> Result: ...


class LearnedModel(ABC, Generic[Result]):
    """A subclass says what its examples are. `least_examples` of them are needed for the first fit."""

    versions: Versions
    least_examples: int

    @abstractmethod
    def count_examples(self) -> int:
        """0 while the model is not in use."""

    @abstractmethod
    def gather(self) -> tuple[TrainingSet[Result], Iterator[None]]:
        """An empty training set, and the short steps that fill it."""

    def is_due(self) -> bool:
        """Each time that the examples have doubled, and at once for outdated weights."""
        versions = self.versions
        doubled = 0 if versions.outdated else 2 * versions.examples_at_last_training
        return versions.training and self.count_examples() >= max(self.least_examples, doubled)

    def facts_after(self, examples: TrainingSet[Result], result: Outcome) -> list[ScorerFact]:
        about = {"posts": result.posts, "error": result.error, "previous_error": result.previous_error}
        return self.versions.after_training(examples.stored, result.model, about)

    def fit_here(self) -> tuple[Result, list[ScorerFact]]:
        """Fit in this process. The facts are for the caller to apply or publish."""
        examples, steps = self.gather()
        for _ in steps:
            pass
        result = examples.fit()
        return result, self.facts_after(examples, result)
