"""Reading files for a command: progress, and an account of the rows that were refused."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self

import msgspec
import typer
from pydantic import BaseModel

from streamer.choices import Kind
from streamer.cli.options import FileFlags
from streamer.cli.output import progress_bar, say
from streamer.errors import StreamerError
from streamer.files import open_output
from streamer.files.writing import reporting_write_errors
from streamer.ingest.config import file_sources
from streamer.ingest.file import Reader, Refusal
from streamer.settings import FileSource, ReadOptions

SOME_REFUSED = 3
"""The exit status when the work was done but for some rows."""


def files_to_read(
    paths: Sequence[Path], kind: Kind | None, options: ReadOptions, config: Path | None
) -> list[FileSource]:
    """With a configuration, `paths` choose among its files."""
    if not config:
        if not paths:
            raise StreamerError("Name the files to read, or give --config.")
        return [FileSource(path, kind, options) for path in paths]
    if kind or replace(options, link=False) != FileFlags().options():
        raise StreamerError(f"With --config, how to read a file is said in its [[source]] in {config}.")
    sources, chosen = file_sources(config, link=options.link), {path.resolve() for path in paths}
    if unknown := chosen - {source.path.resolve() for source in sources}:
        raise StreamerError(f"{config} has no source for {min(unknown)}.")
    return [source for source in sources if not chosen or source.path.resolve() in chosen]


class Reading:
    """On leaving the block, reports refused rows by cause and exits with SOME_REFUSED if there were any."""

    def __init__(self, flags: FileFlags) -> None:
        self.options = flags.options()
        self._save_to = flags.refused
        self._saved: IO[bytes] | None = None
        self._stack = ExitStack()
        self._first: dict[str, str] = {}
        self.refused: Counter[str] = Counter()

    def __enter__(self) -> Self:
        if self._save_to:
            self._saved = self._stack.enter_context(open_output(self._save_to))
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: Any) -> None:
        # Not the failure itself, or the file of refused rows would be named as the cause of any OSError.
        self._stack.__exit__(*((StreamerError, StreamerError(), None) if failure else (None, None, None)))
        for cause, count in self.refused.most_common():
            say(f"Refused {count:,} {'row' if count == 1 else 'rows'}: {cause}. {self._first[cause]}")
        if self.refused and not failure:
            say(
                f"They are saved in {self._save_to}."
                if self._save_to
                else "--refused FILE saves refused rows."
            )
            raise typer.Exit(SOME_REFUSED)

    def check_not_overwritten(self, path: Path) -> None:
        if self._save_to and self._save_to.resolve() == path.resolve():
            raise StreamerError(f"--refused would overwrite {path}, which is being read. Name another file.")

    def refuse(self, path: Path, refusal: Refusal) -> None:
        line, cause, message, record = refusal
        self.refused[cause] += 1
        if cause not in self._first:
            detail = message.removeprefix(cause) if message.startswith(cause) else ""
            self._first[cause] = f"The first is on line {line:,} of {path}{detail}."
        if self._saved:
            row = record.encode(errors="replace") if isinstance(record, str) else msgspec.json.encode(record)
            with reporting_write_errors(self._save_to):
                self._saved.write(row.rstrip(b"\r\n") + b"\n")

    def open(self, path: Path, model: type[BaseModel] | None) -> Reader:
        self.check_not_overwritten(path)

        def refuse(refusal: Refusal) -> None:
            if refusal.cause.startswith("stars is off the scale") and not self.options.scale:
                refusal = refusal._replace(cause=f"{refusal.cause}; give --scale if the file has another")
            self.refuse(path, refusal)

        return Reader(path, model, self.options, refuse)

    def batches(self, reader: Reader, path: Path) -> Iterator[list[Any]]:
        with progress_bar() as report:
            for batch in reader.batches():
                report(path.name, *reader.progress)
                yield batch

    def rows(self, path: Path, model: type[BaseModel]) -> Iterator[list[Any]]:
        return self.batches(self.open(path, model), path)
