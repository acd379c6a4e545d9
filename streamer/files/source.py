"""The bytes and lines of a file or of standard input, unzipped, with guards against endless ones."""

import codecs
import gzip
import io
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self

from streamer.errors import StreamerError
from streamer.files.rows import MAX_RECORD_BYTES

CHUNK = 1 << 16
MAX_DUMP_LINE = 4 * MAX_RECORD_BYTES
ENDLESS_LINE = 16 * MAX_RECORD_BYTES
_PIECE = MAX_RECORD_BYTES + 2

# Real exports unpack to about ten times their size. Small files are harmless at any ratio.
BOMB_RATIO, BOMB_BYTES, BOMB_LINES = 200, 64_000_000, 200_000

_OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive: save the sheet as CSV, or unpack the archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet: save the sheet as CSV",
    b"%PDF-": "a PDF document: export the data as CSV",
    b"SQLite format 3": "an SQLite database: export the table as CSV",
    b"Obj\x01": "an Avro file: convert it to JSON Lines or Parquet",
    b"BZh91AY": "packed with bzip2: unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz: unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd: unpack it, or use gzip",
    b"\x1f\x8b": "gzipped twice: unpack it once",
}


class _Peeked(io.RawIOBase):
    """A stream whose first bytes are known and still to be read, even from a pipe. Counts what is read."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self.head = self._waiting = read(CHUNK)
        self.count = 0
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = len(buffer)
        data, self._waiting = self._waiting[:size] or self._read(size), self._waiting[size:]
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class Rereadable:
    """Standard input or a pipe, which several Sources can read in turn. What has been read waits in a file."""

    def __init__(self, path: str | Path) -> None:
        self.path = path
        self._pipe = sys.stdin.buffer if str(path) == "-" else open(path, "rb")  # noqa: SIM115
        self._kept = tempfile.TemporaryFile()  # noqa: SIM115
        self.keeps = True
        """Set it to False before the last reading."""

    def rewound(self) -> Self:
        self._kept.seek(0)
        return self

    def read(self, size: int) -> bytes:
        kept = self._kept.read(size)
        fresh = self._pipe.read(size - len(kept))
        if self.keeps:
            self._kept.write(fresh)
        return kept + fresh

    def close(self) -> None:
        self._kept.close()
        if self._pipe is not sys.stdin.buffer:
            self._pipe.close()


class Source:
    """One input, read once from start to end. `head` holds its first bytes after unzipping.

    A folder stands for the Parquet files in it, which are its `parts`.
    """

    def __init__(self, path: "str | Path | Rereadable") -> None:
        pipe, path = (path.rewound(), path.path) if isinstance(path, Rereadable) else (None, path)
        self._owned = str(path) != "-" and not pipe
        self._copy: IO[bytes] | None = None
        self.name = str(path) if str(path) != "-" else "Standard input"
        try:
            self.parts = self._parts_in(Path(path)) if self._owned and Path(path).is_dir() else []
            path = self.parts[0] if self.parts else path
            self._file: Any = open(path, "rb") if self._owned else pipe or sys.stdin.buffer  # noqa: SIM115
        except OSError as error:
            raise self._unreadable(error) from None
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    def _parts_in(self, folder: Path) -> list[Path]:
        if (folder / "_delta_log").exists():
            raise self.fault("is a Delta table, whose files also hold deleted rows: export it as Parquet.")
        files = (path for path in sorted(folder.rglob("*")) if path.is_file())
        parts = [
            path for path in files if not any(step[0] in "._" for step in path.relative_to(folder).parts)
        ]
        if not parts or not all(map(_is_parquet, parts)):
            raise self.fault(
                f"is a folder, and not one of Parquet files: name its files, as in {folder}/*.csv."
            )
        return parts

    def _start(self) -> None:
        self.size: int | None = None
        if self._owned and stat.S_ISREG((status := os.fstat(self._file.fileno())).st_mode):
            self.size = sum(part.stat().st_size for part in self.parts) or status.st_size
        self._packed = self._unpacked = _Peeked(self._read)
        if self._packed.head.startswith(b"\x1f\x8b"):
            self._unzipped_lines = 0
            self._unpacked = _Peeked(partial(self._unzip, gzip.GzipFile(fileobj=self._packed)))
        self.head = self._unpacked.head
        self.stream = io.BufferedReader(self._unpacked, CHUNK)
        if not self.head:
            raise self.fault("is empty.")
        for magic, what in _OTHER_FORMATS.items():
            if self.head.startswith(magic):
                raise self.fault(f"is {what}.")
        if self.head.startswith((b"ustar\0", b"ustar  \0"), 257):
            raise self.fault("is a tar archive: unpack it, and name the files in it.")

    @property
    def position(self) -> int:
        """How many bytes of the file have been read."""
        return self._packed.count

    @property
    def unpacked(self) -> int:
        """How many bytes those came to after unzipping."""
        return self._unpacked.count

    def count_unpacked(self, size: int) -> None:
        """For a format that unpacks its own content."""
        self._unpacked.count += size

    def seekable(self) -> IO[bytes]:
        """The file itself, or a temporary copy of what is zipped or piped."""
        if self.size and self._packed is self._unpacked:
            return self._file
        if self._copy is None:
            self._copy = tempfile.TemporaryFile()  # noqa: SIM115
            shutil.copyfileobj(self.stream, self._copy)
        return self._copy

    def fault(self, said: str, line: int | None = None) -> StreamerError:
        """The error for a fault of the whole file."""
        return StreamerError(f"{self.name}, line {line}: {said}" if line else f"{self.name} {said}")

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        if self._owned:
            self._file.close()

    def binary_lines(self) -> Iterator[bytes]:
        """The lines as they are, with their ends. Closes the file after the last."""
        try:
            for number, line in enumerate(iter(partial(self.stream.readline, MAX_DUMP_LINE + 1), b""), 1):
                if len(line) > MAX_DUMP_LINE:
                    raise self.fault(f"the line is longer than {MAX_DUMP_LINE:,} bytes.", number)
                yield line.removeprefix(codecs.BOM_UTF8)
        finally:
            self.close()

    def pieces(self, encoding: str) -> Iterator[str]:
        """The text line by line, each ended by a line feed. A line past the record limit comes in pieces."""
        blocks = map(io.StringIO, self._blocks(encoding))
        pieces = chain.from_iterable(iter(partial(block.readline, _PIECE), "") for block in blocks)
        if "\0" in (first := next(pieces, "")):
            raise self.fault(f"is binary, or text that is not {encoding}: if so, give its --encoding.")
        return chain([first.removeprefix("\ufeff")], pieces)

    def _blocks(self, encoding: str) -> Iterator[str]:
        """Many lines at a time, which is three times as fast as a TextIOWrapper over a stream like this."""
        rest, line = "", 1
        try:
            "".encode(encoding)  # refuses the codecs that are not for text
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
            while data := self.stream.read(io.DEFAULT_BUFFER_SIZE):
                lines, end, rest = (rest + decoder.decode(data)).rpartition("\n")
                if len(rest) >= _PIECE:
                    end, rest = end + rest, ""
                yield (block := lines + end)
                line += block.count("\n")
            yield rest + decoder.decode(b"", final=True)
        except LookupError:
            raise StreamerError(f"--encoding {encoding} is not known: try utf-8, cp1252 or utf-16.") from None
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            advice = "give the file's --encoding, such as cp1252, latin-1 or utf-16"
            raise self.fault(f"the bytes are not {encoding} text: {advice}.", line) from None

    def whole_lines(self, pieces: Iterator[str]) -> Iterator[str]:
        """One string a line. Of a line past the record limit, only enough is kept to refuse it."""
        for number, line in enumerate(pieces, 1):
            if len(line) > MAX_RECORD_BYTES:
                piece, length = line, len(line)
                while not piece.endswith("\n") and (piece := next(pieces, "")):
                    if (length := length + len(piece)) > ENDLESS_LINE:
                        raise self.fault("the line does not end, and a record holds at most 1 MB.", number)
            yield line

    def _unreadable(self, error: OSError) -> StreamerError:
        if isinstance(error, FileNotFoundError):
            return self.fault("does not exist.")
        return self.fault(f"cannot be read: {(error.strerror or str(error)).lower()}.")

    def _read(self, size: int) -> bytes:
        try:
            return self._file.read(size)
        except OSError as error:
            raise self._unreadable(error) from None

    def _unzip(self, zipped: gzip.GzipFile, size: int) -> bytes:
        try:
            data = zipped.read(size)
        except EOFError:
            raise self.fault("is a gzip file that is cut short: copy or download it again.") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self.fault(f"is a damaged gzip file ({error}): copy or download it again.") from None
        if self.unpacked > BOMB_RATIO * self.position:
            self._unzipped_lines += data.count(b"\n")
            if self.unpacked > BOMB_BYTES or self._unzipped_lines > BOMB_LINES:
                raise self.fault(
                    f"unpacks to over {BOMB_RATIO} times its size, like a gzip bomb: "
                    "if you trust it, unpack it first."
                )
        return data


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def open_lines(path: str | Path) -> Iterator[bytes]:
    """The binary lines of a file, gzipped or not, or of standard input for `-`."""
    return Source(path).binary_lines()
