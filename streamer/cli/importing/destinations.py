"""Where a command's writes go: into a state folder, to Kafka, or nowhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streamer.cli.output import progress_bar, say
from streamer.cli.summaries import converter_summary, ranker_summary
from streamer.engine import Engine
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import Stamp
from streamer.errors import StreamerError
from streamer.events import Event
from streamer.events.changes import RowChange, shown
from streamer.settings import Broker
from streamer.store.facts import Fact, ScorerFact
from streamer.store.folder import FolderBusyError
from streamer.text.neural import all_cores

if TYPE_CHECKING:
    from streamer.kafka.producing import Producer

PREVIEW_ROWS = 5


def open_for_writing(data: Path, instead: str) -> Engine:
    """`instead` says what to do while a server holds the folder."""
    try:
        return Engine(data)
    except FolderBusyError:
        raise StreamerError(
            f"The state folder {data} is in use by another streamer process. Stop it first, or {instead}; "
            "if it is a Kafka worker, add --broker."
        ) from None


class ToFolder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.restored = False
        self.outdated = self.unnamed = 0

    def configure(self, settings: Iterable[ScorerFact]) -> None:
        self._engine.apply(self._engine.scorers.superseding(settings))

    def send_prepared(self, facts: list[Fact]) -> None:
        outdated = self._engine.apply(self._engine.resolve_deletions(self._linked(facts))).outdated
        self.outdated += len(outdated) - len(self._engine.readings.repeated(outdated))

    def send_changes(self, changes: Sequence[RowChange], stamps: Sequence[Stamp]) -> None:
        self._engine.apply(self._linked(self._engine.facts_of_changes(changes, stamps)))

    def _linked(self, facts: list[Fact]) -> list[Fact]:
        facts, unnamed = self._engine.links.link(facts)
        self.unnamed += len(unnamed)
        return facts

    def send_facts(self, facts: Sequence[Fact]) -> None:
        self.restored = True
        self._engine.apply(facts)

    def note_ignored(self, names: set[str]) -> None:
        self._engine.note_ignored(names)


class Preview:
    """Stores nothing, and keeps the first events to show."""

    def __init__(self) -> None:
        self.first: list[dict[str, Any]] = []

    @staticmethod
    def prepare(events: Sequence[Event], _: Sequence[Stamp]) -> list[dict[str, Any]]:
        return [shown(event) for event in events[:PREVIEW_ROWS]]

    def configure(self, settings: Iterable[ScorerFact]) -> None:
        pass

    def send_prepared(self, events: list[dict[str, Any]]) -> None:
        self.first = (self.first + events)[:PREVIEW_ROWS]

    def send_changes(self, changes: Sequence[RowChange], _: Sequence[Stamp]) -> None:
        taken = [change for change in changes if not change.is_left_out]
        self.send_prepared(list(map(shown, taken[:PREVIEW_ROWS])))

    def send_facts(self, facts: Sequence[Fact]) -> None:
        pass


def preparation(broker: Broker | None) -> Callable[[Sequence[Event], Sequence[Stamp]], Any]:
    """What makes events ready for the destination's `send_prepared`. It needs no state and no connection."""
    if not broker:
        return facts_of
    from streamer.kafka.producing import input_records

    return input_records


def _read_texts(engine: Engine) -> None:
    due = engine.readings.due
    try:
        with progress_bar() as report:
            for left in engine.readings.read_here(all_cores()):
                report("The transformer reads", due - left, due)
    except StreamerError as error:
        say(f"{error} The posts are stored, with the fast converter's scores.")
    if read := due - engine.readings.due:
        say(f"The transformer read {read:,} text{'s' * (read != 1)}.")


@contextmanager
def destination(data: Path, broker: Broker | None) -> "Iterator[ToFolder | Producer]":
    if broker:
        from streamer.kafka.producing import Producer

        with Producer(broker) as producer:
            yield producer
        return
    with open_for_writing(data, "POST the events to its HTTP API") as engine:
        yield (folder := ToFolder(engine))
        if folder.outdated:
            say(f"{folder.outdated:,} of them had no effect, being erased or replaced by a newer version.")
        if not folder.restored:
            _read_texts(engine)
        # A restored dump keeps its models, so that it gives the answers that it gave.
        if engine.converter.is_due() and (not folder.restored or engine.converter.versions.outdated):
            say(converter_summary(engine.train()))
        engine.finish_rescoring()
        if engine.ranker.is_due() and (not folder.restored or engine.ranker.versions.outdated):
            say(ranker_summary(engine.train_ranker()))
