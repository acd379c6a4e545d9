"""The settings that all experiments share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def quietly(stage: str, done: int, total: int) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    lexicon: bytes | None = None
    threshold: float = 4
    """The least stars of a liked item."""
    max_users: int | None = None
    """How many users are asked for lists and predictions. The others still count as neighbours."""
    max_texts: int | None = None
    """How many texts an experiment that converts them again and again may work on."""
    progress: Callable[[str, int, int], None] = quietly
    starting_weights: bytes | None = None
    """The ranker's, in place of the shipped ones."""
    fits_ranker: bool = True

    def random(self, purpose: str = "") -> np.random.Generator:
        """Draws for different purposes are independent. With none, it is NumPy's `default_rng(seed)`."""
        return np.random.default_rng([self.seed, *purpose.encode()] if purpose else self.seed)

    def steps(self, stage: str, steps: Sequence[T]) -> Iterator[T]:
        """Each of the steps, with its progress reported."""
        for done, step in enumerate(steps):
            self.progress(stage, done, len(steps))
            yield step
