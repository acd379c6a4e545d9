"""What the deletions among the files erase. An engine decides, so that the rule is an import's."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from streamer.engine import Engine
from streamer.engine.offline import dump_lines
from streamer.store.deletions import targets
from streamer.store.dump import read_dump
from streamer.store.facts import DeletionFact, Fact


class Batch(NamedTuple):
    facts: Sequence[Fact]
    restored: bool
    """Whether they were stored before, so that their deletions have already named all that they erase."""


def stored_facts(folder: Path) -> Iterator[Fact]:
    """Every fact of a state folder, which is only read and may be in use."""
    with dump_lines(folder) as lines:
        yield from read_dump(lines)


def without_erased(batches: Sequence[Batch]) -> list[Fact]:
    """The facts that no deletion erases. Only the deletions, and what they name, pass through the engine."""
    facts = [fact for batch in batches for fact in batch.facts]
    deleted = {fact.identity() for fact in facts if type(fact) is DeletionFact}
    if not deleted:
        return facts

    def is_concerned(fact: Fact) -> bool:
        return type(fact) is DeletionFact or not deleted.isdisjoint(targets(fact))

    with Engine() as engine:
        for some, restored in batches:
            if concerned := list(filter(is_concerned, some)):
                engine.apply(concerned if restored else engine.resolve_deletions(concerned))
        engine.sync()
        left = list(stored_facts(engine.folder))
    return [fact for fact in facts if not is_concerned(fact)] + left
