"""When the converter trains, what it trains on, and the facts that record the outcome."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from streamer.engine.scorers import LAST_TRAINING, part, weights_fact
from streamer.engine.state import State
from streamer.errors import StreamerError
from streamer.store.facts import ScorerFact
from streamer.text import MAX_CHARACTERS, MAX_POSTS, MIN_POSTS, Training, train
from streamer.units import SCALE

_SLICE_POSTS = 1_000


@dataclass
class Lesson:
    """A copy of what one training needs, so that it can run in another process."""

    stored: int
    current: bytes | None
    texts: list[str] = field(default_factory=list)
    stars: list[float] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)

    def learn(self) -> Training:
        return train(self.texts, np.array(self.stars), self.authors, self.current)


def training_is_due(state: State) -> bool:
    """At a few hundred posts with both text and stars, and again each time that they double.

    Outdated weights are fitted again at once.
    """
    scorers = state.scorers
    wanted = MIN_POSTS if scorers.outdated else max(MIN_POSTS, 2 * scorers.examples_at_last_training)
    return (
        scorers.training and scorers.current.converter == "auto" and state.store.counts["examples"] >= wanted
    )


def gather(state: State) -> tuple[Lesson, Iterator[None]]:
    """An empty lesson, and the short steps that fill it. Past MAX_POSTS, a hash picks the sample."""
    lesson = Lesson(state.store.counts["examples"], state.scorers.current.model)
    if lesson.stored < MIN_POSTS:
        raise StreamerError(
            f"Training needs {MIN_POSTS} posts with both text and stars, and the state holds {lesson.stored}."
        )
    threshold = 2**32 * MAX_POSTS / max(lesson.stored, 1)

    def steps() -> Iterator[None]:
        start: bytes | None = b""
        while start is not None:
            posts, start = state.store.page(
                "posts", start, _SLICE_POSTS, lambda key: zlib.crc32(key) < threshold
            )
            for post in posts:
                if post.is_example():
                    lesson.texts.append(post.text[:MAX_CHARACTERS])
                    lesson.stars.append(post.stars / SCALE)
                    lesson.authors.append(post.user)
            yield

    return lesson, steps()


def outcome_facts(state: State, lesson: Lesson, result: Training) -> list[ScorerFact]:
    """The attempt itself, so that no worker repeats it, and the new weights if they won."""
    facts = [part(LAST_TRAINING, str(lesson.stored))]
    if result.adopted and result.model:
        version = max(state.scorers.versions(), default=0) + 1
        about = {"posts": result.posts, "error": result.error, "previous_error": result.previous_error}
        facts += [weights_fact(version, result.model, about), part("version", str(version))]
    elif state.scorers.outdated:
        facts.append(part("version", "0"))
    return state.scorers.superseding(facts)


def learn_now(state: State) -> tuple[Training, list[ScorerFact]]:
    """Train in this process. The facts are for the caller to apply or publish."""
    lesson, steps = gather(state)
    for _ in steps:
        pass
    result = lesson.learn()
    return result, outcome_facts(state, lesson, result)
