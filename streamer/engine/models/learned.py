"""The life cycle that learned models share: a fit when enough is new, a held-out test, and adoption as a fact."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from streamer.engine.models.versions import Versions
from streamer.errors import StreamerError
from streamer.store.facts import ScorerFact


class Outcome(Protocol):
    """`model` holds the new weights if they beat those in use on held-out data."""

    @property
    def model(self) -> bytes | None: ...


Result = TypeVar("Result", bound=Outcome)
Fitted = TypeVar("Fitted", bound=Outcome, covariant=True)


class TrainingSet(Protocol[Fitted]):
    """What one fit needs, so that it can run in another process. `stored` counts all examples."""

    stored: int

    def fit(self) -> Fitted: ...


class LearnedModel(ABC, Generic[Result]):
    """A subclass says what its examples are. `least_examples` of them are needed for the first fit."""

    versions: Versions
    least_examples: int
    examples_are: str

    @abstractmethod
    def count_examples(self) -> int:
        """How many are stored."""

    @abstractmethod
    def gather(self) -> tuple[TrainingSet[Result], Iterator[None]]:
        """An empty training set, and the short steps that fill it."""

    @abstractmethod
    def about(self, result: Result) -> dict[str, float]:
        """What is kept with a version, and shown in `status`."""

    def can_fit(self) -> bool:
        return self.count_examples() >= self.least_examples

    def checked_count(self) -> int:
        if not self.can_fit():
            raise StreamerError(
                f"Training the {self.versions.model} needs {self.least_examples} {self.examples_are}, "
                f"and the state holds {self.count_examples()}."
            )
        return self.count_examples()

    def is_due(self) -> bool:
        """Each time that the examples have doubled, and at once for outdated weights."""
        versions = self.versions
        doubled = 0 if versions.outdated else 2 * versions.examples_at_last_training
        return versions.training and self.count_examples() >= max(self.least_examples, doubled)

    def facts_after(self, examples: TrainingSet[Result], result: Result) -> list[ScorerFact]:
        return self.versions.after_training(examples.stored, result.model, self.about(result))

    def fit_here(self) -> tuple[Result, list[ScorerFact]]:
        """Fit in this process. The facts are for the caller to apply or publish."""
        examples, steps = self.gather()
        for _ in steps:
            pass
        result = examples.fit()
        return result, self.facts_after(examples, result)
