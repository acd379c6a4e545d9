"""The two halves of an import: one process reads and validates, while another stores what it has read."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from streamer.cli.output import progress_bar
from streamer.cli.reading import Reading
from streamer.engine.models.scorers import checked
from streamer.engine.writes.stamps import FileStamps, Stamp
from streamer.events import MODELS, Event
from streamer.events.changes import RowChange, kind_of
from streamer.files import Rereadable
from streamer.ingest.file import Reader, Refusal
from streamer.service.jobs import Job
from streamer.settings import FileSource
from streamer.store.dump import read_dump

if TYPE_CHECKING:
    from streamer.cli.importing.destinations import Preview, ToFolder
    from streamer.kafka.producing import Producer

DUMP = "fact"
"""The kind of a dump's rows."""
PASSED_OVER = "passed_over"


class Heading(NamedTuple):
    """What a file holds, and the column that each field is read from."""

    kind: str
    columns: dict[str, str]


class _Changes(NamedTuple):
    changes: list[RowChange]
    stamps: list[Stamp]


class _Part(NamedTuple):
    kind: str
    rows: int
    content: Any
    progress: tuple[int, int | None]


Prepare = Callable[[Sequence[Event], Sequence[Stamp]], Any]


def read_files(
    sources: Sequence[FileSource],
    time: int | None,
    prepare: Prepare,
    pipe: Connection,
) -> None:
    """Check the columns and the scale of every file, and only then send each."""
    send = pipe.send
    with ExitStack() as stack:
        inputs = [
            (
                stack.enter_context(closing(Rereadable(source.path)))
                if _is_pipe(source.path)
                else source.path,
                MODELS[source.kind] if source.kind else None,
                source.options,
            )
            for source in sources
        ]
        for each, model, options in inputs:
            Reader(each, model, options, send).check_scale()
        for each, model, options in inputs:
            if isinstance(each, Rereadable):
                each.keeps = False
            _send_file(Reader(each, model, options, send), time, prepare, send)


def _is_pipe(path: Path) -> bool:
    return str(path) == "-" or not (path.is_file() or path.is_dir())


def _send_file(reader: Reader, time: int | None, prepare: Prepare, send: Callable[[Any], None]) -> None:
    """Send the file's heading, then its parts and refusals, then the names of the columns that it ignored."""
    with reader:
        send(Heading(DUMP if reader.is_dump else reader.model.__name__.lower(), reader.columns))
        if reader.is_dump:
            facts = checked(read_dump(reader.lines()))
            while some := list(islice(facts, 1000)):
                send(_Part(DUMP, len(some), some, reader.progress))
        else:
            stamps = FileStamps(time)
            for events in reader.batches(mixed=True):
                if type(events[0]) is RowChange:
                    content = _Changes(events, stamps(events))
                else:
                    content = prepare(events, stamps(events))
                send(_Part(kind_of(events[0]), len(events), content, reader.progress))
            send(_Part(PASSED_OVER, reader.passed_over, None, reader.progress))
        send(reader.ignored)


def store_file(
    path: Path, kind: str, reader: Job, reading: Reading, sink: "ToFolder | Producer | Preview"
) -> tuple[Counter[str], set[str]]:
    """Take what `read_files` sends after a heading. Returns the rows of each kind, and the ignored names."""
    counts: Counter[str] = Counter()
    store = sink.send_facts if kind == DUMP else sink.send_prepared
    with progress_bar() as report:
        while not isinstance(message := reader.receive(), set):
            if isinstance(message, Refusal):
                reading.refuse(path, message)
            else:
                if isinstance(message.content, _Changes):
                    sink.send_changes(*message.content)
                    left_out = sum(change.is_left_out for change in message.content.changes)
                    counts.update({message.kind: -left_out, PASSED_OVER: left_out})
                elif message.content is not None:
                    store(message.content)
                counts[message.kind] += message.rows
                report(path.name, *message.progress)
    return counts, message
