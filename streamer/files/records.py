"""Splits JSON Lines and JSON arrays into records. The caller gives what decodes each."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from streamer.errors import StreamerError
from streamer.files.rows import MAX_RECORD_BYTES, Row, Rows
from streamer.files.source import Source

_ONE_A_LINE = re.compile(r"^\ufeff?\{.*\}[ \t]*$", re.MULTILINE)
_DOCUMENT = re.compile(r"\s*(\[\s*([\[{]|\]\s*\Z|\Z)|\{\s*\n(?!\{))")
_SPACE = re.compile(r"[\s\ufeff]*")

Decode = Callable[[str], Row]


class Wrapper(NamedTuple):
    """`path` leads to the list. `shared` names what the wrapper says for all its records: their user or item."""

    path: list[str]
    shared: list[str]


def is_document(start: str) -> bool:
    """Whether text that starts so is a JSON array, or JSON objects that run over several lines."""
    after_a_title = start.lstrip().partition("\n")[2]
    return bool(_DOCUMENT.match(start) or (not is_json_lines(start) and _DOCUMENT.match(after_a_title)))


def is_json_lines(start: str) -> bool:
    """Whether text that starts so has an object on each line, even if its first line is damaged."""
    start = start.lstrip()
    return start.startswith(('{"', "{'", "{ ")) or any(map(_ONE_A_LINE.match, start.split("\n", 3)[:3]))


def json_lines(lines: Iterator[str], decode: Decode) -> Rows:
    """A record for each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if (line := line.removesuffix("\n").removeprefix("\ufeff")).strip():
            yield number, decode(line)


class Document:
    """Reads the values of JSON arrays, and objects that follow one another, through a sliding window."""

    def __init__(self, source: Source, pieces: Iterator[str], decode: Decode) -> None:
        self._source = source
        self._pieces = pieces
        self._decode = decode
        self._scan = json.JSONDecoder().raw_decode
        self._window = ""
        self._at = 0
        self._line = 1
        self._ended = False

    def rows(self, wrapper: Wrapper | None = None) -> Rows:
        while mark := self._peek():
            if wrapper and mark == "{":
                yield from self._unwrapped(wrapper)
            elif mark == "[":
                yield from (self._record() for _ in self._entries("]"))
            else:
                yield self._record()

    def _entries(self, closing: str) -> Iterator[None]:
        """Stops before each entry of the array or object that opens here, for the caller to read it."""
        self._at += 1
        while self._peek() != closing:
            yield
            if (mark := self._peek()) not in (",", closing):
                raise self._invalid(f"a comma or {closing} is missing" if mark else "it is cut short")
            self._at += mark == ","
        self._at += 1

    def _unwrapped(self, wrapper: Wrapper) -> Rows:
        path, shared, found, line = wrapper.path, {}, False, self._line
        for _ in self._entries("}"):
            name, _ = self._value()
            if self._peek() != ":":
                raise self._invalid("a colon is missing")
            self._at += 1
            if (name, self._peek()) != (path[0], "{" if path[1:] else "["):
                value, _ = self._value()
                if name in wrapper.shared:
                    shared[name] = value
                continue
            found = True
            records = (self._record() for _ in self._entries("]"))
            for number, row in self._unwrapped(Wrapper(path[1:], [])) if path[1:] else records:
                yield number, shared | row if isinstance(row, dict) else row
        if not found:
            raise self._source.fault(f"the object has no list {path[0]!r}, as the first one has.", line)

    def _peek(self) -> str:
        """The next character that is not a space, with a whole record's length in the window after it."""
        while True:
            if not self._ended and len(self._window) - self._at <= MAX_RECORD_BYTES:
                self._refill()
            space = _SPACE.match(self._window, self._at)
            if not space or space.end() == self._at:
                return self._window[self._at : self._at + 1]
            self._advance(space.end())

    def _refill(self) -> None:
        parts, size = [self._window[self._at :]], 0
        for piece in self._pieces:
            parts.append(piece)
            if (size := size + len(piece)) > 2 * MAX_RECORD_BYTES:
                break
        else:
            self._ended = True
        self._window, self._at = "".join(parts), 0

    def _advance(self, to: int) -> None:
        self._line += self._window.count("\n", self._at, to)
        self._at = to

    def _value(self) -> tuple[Any, str]:
        """The next value, and its text."""
        line, start = self._line, self._at
        try:
            value, end = self._scan(self._window, start)
        except RecursionError:
            raise self._invalid("it is nested too deeply") from None
        except json.JSONDecodeError as error:
            runs_on = error.pos - start > MAX_RECORD_BYTES or error.msg.startswith("Unterminated")
            if runs_on and not self._ended:
                raise self._source.fault("the record is too large: the limit is 1 MB.", line) from None
            self._advance(error.pos)
            raise self._invalid(error.msg.lower().removesuffix(" at").removesuffix(" starting")) from None
        except ValueError:
            raise self._invalid("a number has too many digits") from None
        self._advance(end)
        return value, self._window[start:end]

    def _record(self) -> tuple[int, Row]:
        """Parsed again, by the rules and limits of any other record."""
        return self._line, self._decode(self._value()[1])

    def _invalid(self, why: str) -> StreamerError:
        return self._source.fault(f"the JSON cannot be read: {why}.", self._line)
