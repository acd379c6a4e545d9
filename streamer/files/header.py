"""Finds the delimiter and the column names of delimited text, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from streamer.errors import StreamerError
from streamer.files.source import Source
from streamer.folding import fold
from streamer.settings import ReadOptions

WHOLE_LINE = "\x1f"
"""The delimiter of a file with one column, whose commas are all text."""

_DELIMITERS = ("\t", "::", ",", ";", "|", " ")
_ANY_DELIMITER = re.compile(r"[\t,;|]")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)


class Header(NamedTuple):
    """A table's form. `start` is how many lines come before its first row."""

    delimiter: str
    names: list[str]
    start: int


class _Candidate(NamedTuple):
    """A line read as a header. The greatest is the best."""

    known_names: int
    fits_rows: bool
    earliness: int
    width: int
    header: Header


def split(line: str, delimiter: str) -> list[str]:
    """The trimmed cells of one line, whatever is wrong with its quotes."""
    if len(delimiter) > 1 or ('"' not in line and delimiter != " "):
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        cells = next(csv.reader([line.strip("\n ")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def find_header(source: Source, lines: Sequence[str], options: ReadOptions, known: Set[str]) -> Header:
    """`known` holds the folded names that a header may use. The line with the most of them is the header."""
    filled = [(at, line) for at, line in enumerate(lines) if line.strip()]
    if hint := _EXCEL_HINT.fullmatch(filled[0][1]) if filled else None:
        del filled[0]
    if not filled:
        raise source.fault("is empty.")
    given = _given(options.delimiter) or (hint and hint[1])
    delimiters = (given,) if given else _DELIMITERS
    if options.columns:
        return _named(source, filled, [name.strip() for name in options.columns], delimiters, known)

    best = max(found for d in delimiters if given or d != " " for found in _candidates(filled, d, known))
    if not best.known_names and not given:
        # Any sentence splits at its spaces, so they come last, and only for rows of equal width.
        spaced = _candidates(
            [(at, line) for at, line in filled if not _ANY_DELIMITER.search(line)], " ", known
        )
        best = max([best, *(found for found in spaced if found.fits_rows)])
    header = best.header
    if len(header.names) == 1 and not given and not _ANY_DELIMITER.search(lines[header.start - 1]):
        return header._replace(delimiter=WHOLE_LINE)
    return header


def _given(delimiter: str | None) -> str | None:
    if delimiter and set(delimiter) & set('"\r\n'):
        raise StreamerError("--delimiter cannot be a quote or a line end.")
    return _DELIMITER_NAMES.get(delimiter or "", delimiter)


def _without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _candidates(lines: list[tuple[int, str]], delimiter: str, known: Set[str]) -> Iterator[_Candidate]:
    rows = [split(line, delimiter) for _, line in lines]
    widths = Counter(map(len, rows))
    for (at, _), row in zip(lines, rows, strict=True):
        fits = len(row) > 1 and 2 * widths[len(row)] > len(rows)
        names = _without_empty_end(row) or [""]
        count = len(known & set(map(fold, names)))
        yield _Candidate(count, fits, -at, len(names), Header(delimiter, names, at + 1))


def _named(
    source: Source, lines: list[tuple[int, str]], names: list[str], delimiters: Sequence[str], known: Set[str]
) -> Header:
    """The form of a table whose names come from --columns. A header that it has after all is skipped."""

    def widths(delimiter: str) -> Counter[int]:
        rows = (split(line, delimiter) for _, line in lines)
        return Counter(max(len(_without_empty_end(row[:])), min(len(row), len(names))) for row in rows)

    if len(names) == 1 and len(delimiters) > 1:
        delimiters = (WHOLE_LINE,)
    seen = {delimiter: widths(delimiter) for delimiter in delimiters}
    delimiter = max(seen, key=lambda delimiter: seen[delimiter][len(names)])
    if 2 * seen[delimiter][len(names)] < len(lines):
        usual = (count.most_common(1)[0] for count in seen.values())
        width = next((width for width, times in usual if width > 1 and 2 * times > len(lines)), None)
        if not seen[delimiter][len(names)] or width:
            raise source.fault(
                f"does not have the {len(names)} columns that --columns names"
                f"{f', but {width}' if width else ''}: name each, with _ for one to ignore, "
                "or give the --delimiter."
            )
    at, first = lines[0]
    is_header = len(known & set(map(fold, split(first, delimiter)))) >= min(2, len(names))
    return Header(delimiter, names, at + is_header)
