"""The rows of CSV and of tab- or space-separated text."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence

from streamer.errors import RefusedError
from streamer.files.header import WHOLE_LINE, Header, split
from streamer.files.rows import MAX_RECORD_BYTES, Broken, Row, Rows, check_size
from streamer.files.source import Source
from streamer.folding import fold

_ONE_WORD = re.compile(r"\S+\n?")
_INCHES = re.compile(r'(^|[ ,;|])\d+(\.\d+)?"')
_LONG = MAX_RECORD_BYTES // 4


class Table:
    """Splits lines into rows that are as wide as the header.

    A quote that is never closed makes a CSV parser run lines together. So the lines of the current row are
    held until it proves well formed. Tab-separated files are often written with no quoting at all: there a
    malformed row is split again with its quotes as plain text, and the lines after its first are put back.
    """

    def __init__(self, source: Source, header: Header) -> None:
        self._source = source
        self._first_name = header.names[0].lower()
        self._delimiter = header.delimiter
        self._width = len(header.names)
        self._folded = [fold(name) for name in header.names]
        self._held: list[str] = []
        self._put_back: deque[str] = deque()
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_BYTES))

    def rows(self, above: Sequence[str], lines: Iterator[str]) -> Rows:
        """The rows in `lines`. `above` is all that came before them, with the header."""
        yield from self._misplaced(above[:-1])
        held, width = self._held, self._width
        blank_or_header = {"", self._first_name, f"\ufeff{self._first_name}", f'\ufeff"{self._first_name}"'}
        number = len(above) + 1
        while True:
            held.clear()
            try:
                for cells in self._parse(self._feed(lines)):
                    if len(held) > 1 and self._spans_several_rows():
                        break
                    plain = len(cells) == width and cells[0].strip().lower() not in blank_or_header
                    if plain and len(held) == 1 and len(held[0]) < _LONG:
                        yield number, cells
                    elif row := self._checked(cells):
                        yield number, row
                    number += len(held)
                    held.clear()
                else:
                    return
            except csv.Error:
                pass
            if row := self._misquoted(number):
                yield number, row
            number += len(held)

    def _parse(self, lines: Iterator[str]) -> Iterator[list[str]]:
        if len(self._delimiter) > 1:
            return (line.rstrip("\n").split(self._delimiter) for line in lines)
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)

    def _feed(self, lines: Iterator[str]) -> Iterator[str]:
        held, put_back, size = self._held, self._put_back, 0
        while line := put_back.popleft() if put_back else next(lines, ""):
            size = size + len(line) if held else len(line)
            held.append(line)
            if size > MAX_RECORD_BYTES:
                raise csv.Error
            yield line

    def _misplaced(self, lines: Sequence[str]) -> Rows:
        """A title above the header is skipped, but what looks like data is not dropped in silence."""
        for number, line in enumerate(lines, 1):
            cells = split(line, self._delimiter)
            if len(cells) == self._width and all(cells) and any(cell[0].isdigit() for cell in cells):
                yield number, Broken(line.rstrip("\n"), RefusedError("the row stands above the header"))

    def _spans_several_rows(self) -> bool:
        """Whether the lines of one row each look like a row of their own, and not like prose."""
        rows = [line.split(self._delimiter) for line in self._held if line.strip()]
        if self._width == 1 or any(len(row) < self._width for row in rows):
            return False
        if self._delimiter == "\t":
            return True
        # A later quoted cell would not have parsed. So only a lone quote, as in 12", closes one by mistake.
        if not _INCHES.search(self._held[-1]):
            return False
        # Prose has commas too. But beside the cell whose quote opened, a row holds ids and numbers.
        opened = next((at for at, cell in enumerate(rows[0]) if cell.count('"') % 2), 0)
        beside = 0 if opened else 1
        return all(_ONE_WORD.fullmatch(row[beside]) and row[1][:1].strip(' \n"') for row in rows)

    def _checked(self, cells: list[str]) -> Row | None:
        """An unusual row as cells or as broken. None for a blank row or a repeated header."""
        text = "".join(self._held).rstrip("\n")
        try:
            check_size(text)
        except RefusedError as error:
            return Broken(text, error)
        if not any(map(str.strip, cells)):
            return None
        if len(cells) < self._width or any(map(str.strip, cells[self._width :])):
            found = f"{len(cells)} for {self._width} columns"
            amount = "few" if len(cells) < self._width else "many"
            return Broken(text, RefusedError(f"the row has too {amount} cells", found))
        cells = cells[: self._width]
        return None if [fold(cell.strip('\ufeff"')) for cell in cells] == self._folded else cells

    def _misquoted(self, number: int) -> Row | None:
        """What can be made of the held lines, which did not parse."""
        first, *rest = self._held
        if not rest and len(first) > MAX_RECORD_BYTES:
            return self._checked(split(first, self._delimiter))
        unpadded = re.sub(rf'" +(?={re.escape(self._delimiter)}|$)', '"', first)
        if unpadded != first and self._parses(unpadded):
            cells = split(first, self._delimiter)
        elif self._delimiter in ("\t", WHOLE_LINE):
            cells = first.rstrip("\n").split(self._delimiter)
        elif rest or first.count('"') % 2:
            raise self._source.fault(
                'a quote is not closed, so rows would run together: close it, or write it as "".', number
            )
        else:
            return Broken(first.rstrip("\n"), RefusedError('a quote inside a quoted cell is not written ""'))
        self._put_back.extendleft(reversed(rest))
        del self._held[1:]
        return self._checked(cells)

    def _parses(self, line: str) -> bool:
        try:
            return bool(list(self._parse(iter([line]))))
        except csv.Error:
            return False
