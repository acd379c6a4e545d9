"""From a file of any supported format to validated events."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from streamer.errors import RefusedError
from streamer.events import Deletion, Interaction, Post
from streamer.events.actions import ACTION_FIELDS, action_named
from streamer.events.changes import UNCHANGED, RowChange
from streamer.events.models import NO_ITEM, lacks_item
from streamer.files.rows import Broken, Row
from streamer.files.source import Rereadable, Source
from streamer.ingest.file.ambiguity import Ambiguities
from streamer.ingest.file.cleaning import ID_FIELDS, Cleaners, OtherScaleError
from streamer.ingest.file.dates import DateOrderError, Dates, is_time_of_day
from streamer.ingest.file.formats import Opened, open_rows, take
from streamer.ingest.file.kinds import (
    check_columns,
    check_repeats,
    friends_column,
    implied_mapping,
    tell_kind,
)
from streamer.ingest.file.scale import scale_fault
from streamer.ingest.formats.connect import Schemas
from streamer.ingest.formats.reader import NETWORKS, Origin, SourceReader, format_of, rows_in
from streamer.ingest.layout import Layout
from streamer.ingest.names import ALIAS_FIELDS
from streamer.settings import ReadOptions, field_settings
from streamer.units import now

BATCH_BYTES = 16_000_000
DATE_SEARCH_ROWS = 50_000

_LISTS = {"categories", "aliases", "handle", "hashtag", "description", "image"}
_HAS_CLOCK = re.compile(r":|\d{9}")
_DUMP = re.compile(rb'(\xef\xbb\xbf)?\{\s*"streamer_dump"\s*:')


class Refusal(NamedTuple):
    """A row that was left out. `record` is a string where the row could not be split into named values."""

    line: int
    cause: str
    message: str
    record: dict[str, Any] | str


class Reader:
    """Reads one file, or standard input for `-`, once.

    With no `model`, the kind of event is told from the columns. A row that cannot be accepted goes to
    `on_refused`, and reading goes on. A fault of the whole file raises StreamerError, here if it shows in the
    first lines and otherwise from `batches`. A dump has no model and no batches: hand on its `lines`.
    """

    model: type[BaseModel]

    def __init__(
        self,
        path: str | Path | Rereadable,
        model: type[BaseModel] | None,
        options: ReadOptions,
        on_refused: Callable[[Refusal], None],
    ) -> None:
        self._source = Source(path)
        self._options = options
        self._on_refused = on_refused
        self._targets: dict[str, Any] = {}
        self._clock = ""
        self._started, self._count = now() // 1000, count()
        self.passed_over = 0
        """The records that held nothing to take, such as those that the filter left out."""
        self._position: Callable[[], int] | None = None
        self.is_dump = bool(_DUMP.match(self._source.head))
        self.ignored: set[str] = set()
        """The names of the columns that were met and not used."""
        self.columns: dict[str, str] = {}
        """The column that each field is read from."""
        try:
            if not self.is_dump:
                self._prepare(model)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Only needed where the file is not read to its end."""
        self._source.close()

    @property
    def progress(self) -> tuple[int, int | None]:
        """The bytes read so far, and the size of the file unless it is a pipe."""
        return self._position() if self._position else self._source.position, self._source.size

    def lines(self) -> Iterator[bytes]:
        """The lines of a dump, from its first."""
        return self._source.binary_lines()

    def batches(self, size: int = 2000, *, mixed: bool = False) -> Iterator[list[Any]]:
        """The events in file order, `size` at a time, or fewer where they are large.

        With `mixed` there are also batches of changes, and of the other kinds that a social network's records hold.
        """
        with self:
            if self.is_dump:
                raise self._source.fault("is a dump, which only `streamer import` and `evaluate` read.")
            events = self._events(mixed)
            while batch := take(self._source, events, size, BATCH_BYTES):
                # Changes come last, as they look up the rows before them.
                for kind in sorted(dict.fromkeys(map(type, batch)), key=lambda kind: kind is RowChange):
                    yield [event for event in batch if type(event) is kind]

    def check_scale(self) -> None:
        """Reads only the stars, to the end of the file, and raises if they are on another scale."""
        with self:
            if "stars" in self.columns and (
                fault := scale_fault(Counter(self._stars()), self._options, "text" in self.columns)
            ):
                raise self._source.fault(
                    f"has ratings in {self.columns['stars']!r} {fault}. Nothing was stored."
                )

    def _stars(self) -> Iterator[float]:
        at = next((at for field, at, _ in self._cells if field == "stars"), 0)
        clean, pick = self._cleaner("stars"), self._fields.pick
        for _, record in self._rows:
            for row in self._taken(record):
                try:
                    value = clean(row[at] if type(row) is list else pick(row).get("stars"))
                except RefusedError as error:
                    value = error.top if isinstance(error, OtherScaleError) else None
                if type(value) is float or type(value) is int:
                    yield value

    def _taken(self, record: Row) -> list[Any]:
        """What a record's fields are read from, if it is."""
        if isinstance(record, Broken):
            return []
        if isinstance(record, list) and not self._by_name:
            return [record]
        return self._records.rows(record if isinstance(record, dict) else self._named(record))

    def _named(self, row: list[str]) -> dict[str, Any]:
        return dict(zip(self._header, row, strict=True))

    def _unwrapped(self, opened: Opened, model: type[BaseModel] | None) -> Opened:
        """With the names and the sample of the rows that its records hold."""
        options = self._options
        self._formats = set(map(format_of, opened.sample)) if options.format == "auto" else {options.format}
        if model is Deletion and options.format == "auto":
            self._formats = set()
        self._by_name = bool(options.filter or self._formats - {"plain"})
        if not self._formats - {"plain"}:
            return opened
        schemas = Schemas()
        sample = [row for record in opened.sample for row in rows_in(record, options, schemas)]
        return opened._replace(names=list(dict.fromkeys(chain(*sample))), sample=sample, without=None)

    def _prepare(self, model: type[BaseModel] | None) -> None:
        source, options = self._source, self._options
        opened = open_rows(source, options, model)
        self._header, opened = opened.names, self._unwrapped(opened, model)
        if self._formats & NETWORKS.keys():
            model = model or Post
        self._rows, self._names, self._position = opened.rows, opened.names, opened.position
        self._ahead: deque[tuple[int, Row]] = deque()
        if model is None and not self._names:
            raise source.fault("holds no record that tells its kind: give --kind.")
        if model in (None, Post):
            options = replace(options, mapping=implied_mapping(self._names, options) | dict(options.mapping))
        self.model = model or tell_kind(source, self._names, opened.sample, options)
        has_lists = self.model is Interaction and not self._formats - {"plain"}
        self._friends = friends_column(self._names, options) if has_lists else None
        if self._friends:
            options = replace(options, format="plain")
        self._layout = self._find_layout(opened, options)
        self._fields = self._layout.fields
        self._records = SourceReader(self._fields, options, self._read)
        self._records.has_changes |= options.format == "auto" and any(
            UNCHANGED in row.values() for row in opened.sample
        )
        self.ignored = self._fields.ignored
        columns = self._fields.columns(self._names)

        self._dates = Dates(options.time_format)
        lists, top = {"to"} if self._friends else _LISTS, options.scale[1] if options.scale else 5
        self._cleaner = cache(Cleaners(opened.delimiter, self._dates, lists, top).cleaner)
        self._cells = [(field, self._names.index(name), self._cleaner(field)) for field, name in columns]
        self._describe(dict(columns), opened.sample)
        self._check_columns(opened)
        # With dates of its own, so that a column that is not read settles no order of day and month.
        cleaners = Cleaners(opened.delimiter, Dates(options.time_format), lists, top)
        ambiguities = Ambiguities(self._fields, self._names, opened.sample, cleaners)
        for ambiguity in chain(() if model else ambiguities.of_kind(), ambiguities.of_columns()):
            raise source.fault(ambiguity)
        self.ignored -= {"", "_", self._clock}
        if opened.without and not options.filter:
            self._rows = opened.without(frozenset(self.ignored))

    def _find_layout(self, opened: Opened, options: ReadOptions) -> Layout[Any]:
        mapping, fixed = dict(options.mapping), dict(options.fixed)
        if self._friends:
            mapping, fixed = {"to": self._friends} | mapping, {"kind": "friend"} | fixed
        ignore = [*options.ignore, "_"] if options.columns else options.ignore

        shared: dict[str, Any] = field_settings(options) | {"mapping": {}, "fixed": fixed, "ignore": ignore}
        layout = partial(Layout, self.model, **shared)

        # A column that holds only the time of day goes with the column that holds the date.
        times = layout().fields.candidates("time", self._names)
        clocks = [name for name in times if _holds_times_of_day(opened.sample, name)]
        mapped = layout(mapping=mapping).fields.candidates("time", self._names)
        dates = [name for name in mapped if name not in clocks]
        if (
            clocks
            and dates
            and not any(
                _HAS_CLOCK.search(str(row.get(dates[0])).removesuffix(" 00:00:00")) for row in opened.sample
            )
        ):
            self._clock = clocks[0]
        return layout(mapping=mapping | {"time": dates[0]} if clocks and dates else mapping)

    def _describe(self, columns: dict[str, str], sample: list[dict]) -> None:
        self.columns = self._fields.mapping | columns
        for field in ACTION_FIELDS:
            if (name := self.columns.pop(field, None)) and any(action_named(row.get(name)) for row in sample):
                self.columns.setdefault("action", name)
        if aliases := [
            self.columns.pop(field) for field in ("aliases", *ALIAS_FIELDS) if field in self.columns
        ]:
            self.columns["aliases"] = " and ".join(aliases)
        if self._clock:
            self.columns["time"] += f" and {self._clock}"

    def _check_columns(self, opened: Opened) -> None:
        source, fields, names = self._source, self._fields, self._names
        if names:
            found = {field for field, _, _ in self._cells}.union(*map(fields.followed, opened.sample))
            check_columns(source, fields, names, found, self._options.link)
        if opened.delimiter or opened.position:
            check_repeats(source, fields, names)
            if self.model is Deletion:
                try:
                    self._targets = fields.named_targets(dict.fromkeys(names))
                except RefusedError as error:
                    raise source.fault(f"is refused: {error}.") from None

    def _events(self, mixed: bool) -> Iterator[Any]:
        ahead, rows = self._ahead, self._rows
        while entry := ahead.popleft() if ahead else next(rows, None):
            line, row = entry
            try:
                events = self._events_in(row)
                if not mixed:
                    events = self._of_one_kind(events)
                if not self._options.link:
                    _check_items(events)
                self.passed_over += not events
                yield from events
            except RefusedError as error:
                self._refuse(line, row, error)
            except DateOrderError as error:
                self._settle_dates(line, error)
                ahead.appendleft(entry)

    def _events_in(self, row: Row) -> Sequence[Any]:
        if isinstance(row, Broken):
            if self._records.tells_deletes and row.text.strip() == "null":  # a tombstone
                return ()
            raise row.error
        if self._by_name and isinstance(row, list):
            row = self._named(row)
        if self._clock:
            row = self._with_clock(row)
        if isinstance(row, dict):
            events = self._records.events(row, self._origin)
            return [each for friends in events for each in friends] if self._friends else events
        values = self._targets.copy()
        for field, at, clean in self._cells:
            if (value := clean(row[at])) is not None:
                values[field] = value
        return self._befriended(values) if self._friends else (self._layout.read_picked(values),)

    def _origin(self) -> Origin:
        return Origin(next(self._count), self._started, file=self._source.name.rpartition("/")[2])

    def _read(self, picked: dict[str, Any]) -> Any:
        values = dict.fromkeys(picked.keys() - {"time"}) if self.model is Deletion else {}
        for field, raw in picked.items():
            if (value := self._cleaner(field)(raw)) is not None:
                values[field] = value
        return self._befriended(values) if self._friends else self._layout.read_picked(values)

    def _befriended(self, values: dict[str, Any]) -> list[Any]:
        return [self._layout.read_picked(values | {"to": friend}) for friend in _several(values.get("to"))]

    def _of_one_kind(self, events: Sequence[Any]) -> Sequence[Any]:
        if not events or type(change := events[0]) is not RowChange:
            return [event for event in events if type(event) is self.model]
        if change.before or not change.event or getattr(change.event, "text", None) == UNCHANGED:
            raise RefusedError("the record changes an earlier one, which only `streamer import` applies")
        return [change.event]

    def _with_clock(self, row: Any) -> Any:
        """A copy of the row whose date has the time of day too."""
        names = self._fields.mapping["time"], self._clock
        date, clock = map(self._names.index, names) if isinstance(row, list) else names
        row = row.copy()
        with suppress(KeyError):
            if row[date] and is_time_of_day(row[clock]):
                row[date] = f"{str(row[date]).strip().removesuffix(' 00:00:00')} {row[clock].strip()}"
        return row

    def _settle_dates(self, line: int, error: DateOrderError) -> None:
        """Looks ahead for a date that shows whether day or month comes first, and raises if none does."""
        if self._dates.day_first is None:
            self._ahead += take(self._source, self._rows, DATE_SEARCH_ROWS, BATCH_BYTES)
            for _, row in self._ahead:
                with suppress(RefusedError, DateOrderError):
                    self._events_in(row)
                if self._dates.day_first is not None:
                    return
        raise self._source.fault(
            f"{error}: give --time-format, such as %d/%m/%Y or %m/%d/%Y.", line
        ) from None

    def _refuse(self, line: int, row: Row, error: RefusedError) -> None:
        self._on_refused(Refusal(line, error.cause, str(error), self._record(row)))

    def _record(self, row: Row) -> dict[str, Any] | str:
        """The row in a form that JSON can hold, and that names the same people and items when read again."""
        if isinstance(row, Broken):
            return row.text
        if isinstance(row, dict):
            try:
                return to_jsonable_python(row, bytes_mode="base64", serialize_unknown=True)
            except ValueError:
                return ascii(row)
        record = self._named(row)
        if self._by_name:
            return record
        for field, at, clean in self._cells:
            if field in ID_FIELDS:
                with suppress(RefusedError):
                    record[self._names[at]] = clean(row[at])
        return record


def _check_items(events: Sequence[Any]) -> None:
    for event in events:
        if lacks_item(event.event if type(event) is RowChange else event):
            raise RefusedError(NO_ITEM)


def _holds_times_of_day(sample: list[dict], name: str) -> bool:
    cells = [row[name] for row in sample if row.get(name)]
    return 2 * sum(map(is_time_of_day, cells)) > len(cells)


def _several(friends: Any) -> list[Any]:
    """Yelp lists friends in one string, which is "None" for none; its older exports hold a list."""
    if type(friends) is str:
        return [name for part in friends.split(",") if (name := part.strip()) not in ("", "None")]
    return friends if type(friends) is list else [] if friends is None else [friends]
