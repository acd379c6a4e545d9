"""A record of a user's own topic or file, in any format: unwrap it, filter it, and read the events in it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct

from streamer.errors import RefusedError, StreamerError
from streamer.events import MODELS, Deletion, Interaction, Post
from streamer.events.changes import UNCHANGED, RowChange, revision
from streamer.ingest.formats import bluesky, connect, debezium, mastodon, x
from streamer.ingest.formats.changes import Changes
from streamer.ingest.formats.debezium import Envelope
from streamer.ingest.mapping import FieldMap
from streamer.ingest.paths import Filter
from streamer.settings import FieldSettings

NETWORKS: dict[str, Any] = {"mastodon": mastodon, "bluesky": bluesky, "x": x}

_MARKS = debezium.MARKS.union({"op", "payload"}, *[network.MARKS for network in NETWORKS.values()])


class Origin(Struct, gc=False):
    """Where a record is: its offset or row number, its time in milliseconds, and its topic and key, or file."""

    position: int
    time: int
    topic: str = ""
    key: Callable[[], Any] | None = None
    file: str = ""


def format_of(record: Any) -> str:
    """The format that a record's shape tells, or else `plain`."""
    if type(record) is not dict or _MARKS.isdisjoint(record):
        return "plain"
    if connect.has_schema(record):
        return "connect"
    if debezium.is_envelope(record) or not debezium.MARKS.isdisjoint(record):
        return "debezium"
    return next((name for name, network in NETWORKS.items() if network.matches(record)), "plain")


def rows_in(
    record: dict[str, Any], settings: FieldSettings, schemas: connect.Schemas
) -> list[dict[str, Any]]:
    """What fields are looked for in, so that a file's first records show its columns."""
    record, columns = (record, {}) if settings.format == "plain" else schemas.unwrap(record)
    found = format_of(record) if settings.format == "auto" else settings.format
    with suppress(RefusedError):
        if found in NETWORKS:
            return [_posted(part, record, settings) for part in _parts(found, record) if type(part) is dict]
        if type(record) is dict:
            row = _opened(record).after if found == "debezium" else record
            return [_row(row, columns, record if _within_envelope(settings) else None)] if row else []
    return []


class SourceReader:
    """`read` makes an event of a record's picked values. A file's cleans them first."""

    def __init__(
        self, fields: FieldMap, settings: FieldSettings, read: Callable[[dict[str, Any]], Any]
    ) -> None:
        self._takes_posts = fields.model is Post or fields.model not in MODELS.values()
        if settings.format in NETWORKS and not self._takes_posts:
            raise StreamerError(f"The format {settings.format} holds posts, so its source's kind is post.")
        self.schemas = connect.Schemas()
        self.has_changes = settings.format == "debezium"
        """Whether rows are changes though they do not show it."""
        self._has_marks = False
        self._fields, self._settings, self._read = fields, settings, read
        self._filter = Filter(settings.filter) if settings.filter else None
        self._changes = Changes(fields, read, bool(settings.filter))
        self._nested = _within_envelope(settings)
        self.tells_deletes = False
        """Whether a delete has a record of its own, so that the tombstone after it says nothing."""
        # Erasing has to be asked for, so nothing is taken for a deletion by its shape.
        self._format = "plain" if fields.model is Deletion and settings.format == "auto" else settings.format

    def rows(self, record: dict[str, Any]) -> list[dict[str, Any]]:
        """As `rows_in`, less what the filter leaves out."""
        rows = [record] if format_of(record) == "plain" else rows_in(record, self._settings, self.schemas)
        with suppress(RefusedError):
            return [row for row in rows if not self._filter or self._filter.keeps(row)]
        return []

    def events(self, record: Any, origin: Callable[[], Origin], is_keyed: bool = False) -> Sequence[Any]:
        """The events and changes in a decoded record: none if it is passed over. Raises RefusedError.

        None is a tombstone, which Connect may also write as `null`.
        `is_keyed` says that its Kafka key may be a row's primary key.
        """
        found = format_of(record) if (given := self._format) in ("auto", "debezium") else given
        if found == "plain" and (given == "plain" or not (self.has_changes or is_keyed)):
            return self._plain(record, origin)
        columns: connect.Columns = {}
        if connect.has_schema(record):
            record, columns = self.schemas.unwrap(record)
            found = given if given in NETWORKS else format_of(record)
        if found in NETWORKS and given != "debezium":
            if self._takes_posts:
                return self._social(found, record, origin)
            if not _parts(found, record):  # it is not public
                return ()

        where, marked = origin(), found == "debezium"
        if marked:
            self._has_marks = True
            self.tells_deletes |= "op" in record or "__deleted" in record
        is_change = marked or self.has_changes or (record is None and self._has_marks)
        if is_change or (is_keyed and self._changes.is_key_of(self._key(where), record)):
            return self._changed(record, columns, where)
        row = _row(record, columns, record if self._nested else None) if type(record) is dict else record
        return self._plain(row, origin)

    def _plain(self, row: Any, origin: Callable[[], Origin]) -> Sequence[Any]:
        if row is None:
            raise RefusedError("the record is empty")
        if self._filter and type(row) is dict and not self._filter.keeps(row):
            return ()
        values = self._fields.pick(row)
        if values.get("text") == UNCHANGED and self._format == "auto":
            return self._changed(row, {}, origin())
        return (self._read(values),)

    def _social(self, network: str, record: Any, origin: Callable[[], Origin]) -> list[Any]:
        """A filter leaves out posts and interactions, and never a deletion."""
        events, settings = [], self._settings
        for part in _parts(network, record):
            if type(part) is RowChange:
                where = origin()
                part.revision = revision(where.time, where.position)
            elif type(part) is dict or type(part) is Interaction:
                if self._filter and not self._filter.keeps(record):
                    continue
                if type(part) is dict:
                    values = self._fields.pick(_posted(part, record, settings))
                    if "text" not in values and "stars" not in values:  # only a picture, say
                        continue
                    part = self._read(values)
                elif "user" in settings.mapping or "user" in settings.fixed:  # they would name other users
                    continue
            events.append(part)
        return events

    def _changed(self, record: Any, columns: connect.Columns, where: Origin) -> list[Any]:
        if record is None and self.tells_deletes:  # the record before this tombstone was the delete
            return []
        if record is not None and type(record) is not dict:
            raise RefusedError("the record is not an object")
        envelope = Envelope(None, None) if record is None else _opened(record)
        around = record if self._nested else None
        before = envelope.before and _row(envelope.before, columns, around)
        after = envelope.after and _row(envelope.after, columns, around)
        if is_left_out := bool(after and self._filter and not self._filter.keeps(after)):
            if envelope.op == "c":
                return []
            before, after = before or after, None  # it no longer passes, as when a review is taken down
        source = where.topic or envelope.table() or where.file
        envelope.before, envelope.after = before, after
        changes = self._changes.of(envelope, source, partial(self._key, where))
        # On a topic a tombstone has only Kafka's time, so that one orders them all.
        reported = where.time if where.topic else envelope.reported or where.time
        for change in changes:
            if type(change) is RowChange:
                change.revision, change.is_left_out = revision(reported, where.position), is_left_out
        return changes

    def _key(self, where: Origin) -> dict[str, Any]:
        with suppress(RefusedError):
            key, columns = connect.Schemas().unwrap(where.key() if where.key else None)
            if type(key) is dict:
                return connect.plain_row(key, columns)
        return {}


def _within_envelope(settings: FieldSettings) -> bool:
    """Whether a path names its column from the envelope down, as in `after.user_id`."""
    return any(
        path.startswith(("after.", "payload.", "source.", "ts_ms")) for path in settings.mapping.values()
    )


def _row(row: dict[str, Any], columns: connect.Columns, envelope: Any) -> dict[str, Any]:
    """A row with plain values. Given its envelope, paths from there lead into it too."""
    if columns or dict in map(type, row.values()):
        row = connect.plain_row(row, columns)
    if envelope:
        row = envelope | {"after": row} | row
        return {"payload": row} | row
    return row


def _opened(record: dict[str, Any]) -> Envelope:
    return debezium.open_envelope(record) if debezium.is_envelope(record) else debezium.open_flattened(record)


def _parts(network: str, record: Any) -> list[Any]:
    try:
        return NETWORKS[network].parts(record)
    except KeyError as error:
        raise RefusedError(f"the record is not in the format {network}", f"it has no {error}") from None
    except (TypeError, AttributeError, ValueError, IndexError) as error:
        raise RefusedError(f"the record is not in the format {network}", f"{error!s:.200}") from None


def _posted(post: dict[str, Any], record: dict[str, Any], settings: FieldSettings) -> dict[str, Any]:
    """The post, with the parts of its record that the source's own paths lead into."""
    mapped = {re.split(r"[.\[]", path)[0] for path in settings.mapping.values()}
    return {name: record[name] for name in mapped & record.keys()} | post | {"text": post["text"] or None}
