"""`streamer import`."""

from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from streamer.choices import Kind
from streamer.cli.options import (
    CONFIG,
    DEFAULT_DATA,
    BrokerFlags,
    Data,
    FileFlags,
    Json,
    ScorerFlags,
    Training,
    with_groups,
)
from streamer.errors import StreamerError


@with_groups
def import_files(
    reading: FileFlags,
    scorer: ScorerFlags,
    kafka: BrokerFlags,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files of events, or a dump; - is standard input.")
    ] = None,
    config: Annotated[Path | None, typer.Option("--config", **CONFIG)] = None,
    data: Data = DEFAULT_DATA,
    kind: Annotated[Kind | None, typer.Option(help="What the rows are, if the columns do not tell.")] = None,
    time: Annotated[str | None, typer.Option(help="The time of the rows that have none.")] = None,
    train: Training = None,
    link: Annotated[
        bool, typer.Option("--link", help="Find the items of rows that have none, in their text.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files would be read, and store nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Load files into the state folder, or publish them with --broker.

    Importing a file again changes nothing, so an import that was cut short can simply be repeated.
    The exit status is 3 if some rows were refused.
    """
    from streamer.cli.importing.destinations import Preview, ToFolder, destination, preparation
    from streamer.cli.importing.loading import DUMP, PASSED_OVER, read_files, store_file
    from streamer.cli.output import print_json, printable, say
    from streamer.cli.reading import Reading, files_to_read
    from streamer.events.fields import read_time
    from streamer.service.jobs import Job

    try:
        dated = None if time is None else read_time(time)
    except ValueError as error:
        raise StreamerError(f"--time {error}.") from None
    sources = files_to_read(files or [], kind, replace(reading.options(), link=link), config)
    files, unread = [source.path for source in sources], []
    if absent := [path for path in files if str(path) != "-" and not path.exists()]:
        raise StreamerError(f"{absent[0]} does not exist.")
    settings = scorer.facts(train)

    broker = kafka.settings()
    rows, prepare = Reading(reading), Preview.prepare if dry_run else preparation(broker)
    for path in files:
        rows.check_not_overwritten(path)

    read = partial(read_files, sources, dated, prepare)
    target = nullcontext(Preview()) if dry_run else destination(data, broker)
    with closing(Job("reads the input", read, start="fork")) as reader, rows, target as sink:
        for path in files:
            refused, (what, columns) = rows.refused.total(), reader.receive()
            if what != DUMP:  # first, so that each text is scored once
                sink.configure(settings)
            counts, names = store_file(path, what, reader, rows, sink)
            passed_over, accepted = counts.pop(PASSED_OVER, 0), counts.pop(what, 0)
            unread += [] if accepted or counts else [path]
            if what == DUMP:  # last, so that the flags win over the dump's own scorer
                sink.configure(scorer.facts(train))
            if isinstance(sink, ToFolder):
                sink.note_ignored(names)
                passed_over, accepted, sink.unnamed = passed_over + sink.unnamed, accepted - sink.unnamed, 0
            summary = {"file": str(path), "kind": what, "accepted": accepted}
            summary |= {
                "refused": rows.refused.total() - refused,
                "columns": columns,
                "ignored_fields": sorted(names),
            }
            summary |= {PASSED_OVER: passed_over} if passed_over else {}
            summary |= {"also": dict(counts)} if counts else {}
            if isinstance(sink, Preview):
                summary["first_rows"], sink.first = sink.first, []
            if as_json:
                print_json([summary])
            else:
                print(*map(printable, _lines(summary)), sep="\n")
        if dry_run:
            say("Nothing was stored, as this is a dry run.")
            if unread and not rows.refused:
                raise StreamerError(f"Nothing can be read from {unread[0]}.")


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    accepted, ignored = summary["accepted"], summary["ignored_fields"]
    unused = f" Ignored columns: {', '.join(ignored)}." if ignored else ""
    yield f"{summary['file']}: {accepted:,} {summary['kind']}{'s' * (accepted != 1)}.{unused}"
    for kind, count in summary.get("also", {}).items():
        yield f"  Also {count:,} {kind}{'s' * (count != 1)}."
    if passed_over := summary.get("passed_over"):
        yield f"  Passed over {passed_over:,} with nothing to take, or that name no known item."
    if columns := summary["columns"]:
        yield f"  Read {', '.join(f'{field} from {name}' for field, name in columns.items())}."
    for row in summary.get("first_rows", ()):
        yield "  " + ", ".join(f"{field}={value!r:.80}" for field, value in row.items())
