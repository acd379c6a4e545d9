"""From Debezium's envelope to the change of one source's row."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from streamer.errors import RefusedError
from streamer.events import Checkin, Deletion, Item, Post
from streamer.events.changes import UNCHANGED, RowChange
from streamer.events.fields import read_id
from streamer.ingest.formats.debezium import Envelope
from streamer.ingest.mapping import FieldMap
from streamer.units import DAY, iso

_BASE64 = re.compile(r"[\w+/]{2,}==?")
_MOST_DAYS = 100_000
_UNCHANGED_VALUES = UNCHANGED, [UNCHANGED]


class Changes:
    """`read` makes an event of a row's picked values."""

    def __init__(self, fields: FieldMap, read: Callable[[dict[str, Any]], Any], is_filtered: bool) -> None:
        self._fields, self._read, self._is_filtered = fields, read, is_filtered
        self._model = fields.model
        self._kind = fields.model.__name__.lower()

    def is_key_of(self, key: dict[str, Any], row: Any) -> bool:
        """Whether a record's key holds just the id of its event, as a table's primary key would."""
        field = "item" if self._model is Item else "id"
        if len(key) != 1 or (id_ := self._fields.find(field, key)) is None:
            return False
        return row is None or (type(row) is dict and self._fields.find(field, row) == id_)

    def of(self, envelope: Envelope, source: str, key: Callable[[], dict[str, Any]]) -> list[Any]:
        """`key` gives the columns of the row's primary key, or none."""
        before, after, is_insert, made = envelope.before, envelope.after, envelope.op == "c", envelope.made
        if self._model is Deletion:  # a table of requests to erase
            return [self._read(self._fields.pick(after))] if after else []
        change = RowChange(self._kind, source, None, None, None, is_insert, made and made * 1000)
        if self._model is Item:
            change.time = envelope.reported and envelope.reported * 1000
            change.event = self._item(after, is_insert) if after else self._hidden(before or key())
            return [change]
        if after:
            try:
                change.event = self._event(after, key)
            except RefusedError:
                if envelope.op in ("c", "r") or not self._is_emptied(after):
                    raise
                before, after = before or after, None
        if before or not after:
            with suppress(RefusedError):  # most databases tell only the key
                change.before = self._event(before or key(), key)
        if self._model is Post or self._model is Checkin:
            told: Any = change.event or change.before
            change.id = told.id if told else self._id(before or key(), key)
        if not (after or change.before or change.id):
            raise RefusedError(
                f"the deleted row does not say which {self._kind} it was: "
                "have the database send whole rows, in PostgreSQL by REPLICA IDENTITY FULL"
            )
        return [change]

    def _event(self, row: dict[str, Any], key: Callable[[], dict[str, Any]]) -> Any:
        values = self._fields.pick(row)
        if type(time := values.get("time")) is int and abs(time) < _MOST_DAYS:
            values["time"] = iso(time * DAY)
        if "id" not in values and (id_ := self._id({}, key)):
            values["id"] = id_
        if type(stars := values.get("stars")) is str and _BASE64.fullmatch(stars):
            raise RefusedError(
                "stars is a decimal whose scale is not told: "
                "set decimal.handling.mode=string on the connector, or have it send schemas"
            )
        return self._read(values)

    def _is_emptied(self, row: dict[str, Any]) -> bool:
        """Whether an update took away what makes the row a post, as `ON DELETE SET NULL` does its author."""
        if self._model not in (Post, Checkin):
            return False
        values = {field: row[name] for field, name in self._fields.columns(list(row))}
        empty = {field for field, value in values.items() if value in (None, "")}
        held = (self._fields.pick(row).keys() - empty) | self._fields.fixed.keys()
        has_no_opinion = (
            self._model is Post and "stars" not in held and not empty.isdisjoint(("text", "stars"))
        )
        return "user" in empty or (
            "user" in held and "text" not in held and ("item" in empty or has_no_opinion)
        )

    def _id(self, row: dict[str, Any], key: Callable[[], dict[str, Any]]) -> str | None:
        """The row's id, or else its key with the names of its columns, which no other id is like."""
        if (id_ := self._fields.find("id", row)) is None:
            id_ = ",".join(f"{name}={value}" for name, value in key().items())
        try:
            return read_id(id_)
        except ValueError:
            return None

    def _item(self, row: dict[str, Any], is_insert: bool) -> Item:
        """It is dated by the change. It is shown again if a delete or the filter may have hidden it."""
        picked = self._fields.pick(row).items()
        values = {
            field: value for field, value in picked if field != "time" and value not in _UNCHANGED_VALUES
        }
        return self._read({"hidden": False} | values if is_insert or self._is_filtered else values)

    def _hidden(self, row: dict[str, Any]) -> Item:
        """An item that leaves the catalogue keeps its reviews, which are rows of their own."""
        item = self._read({} if (id_ := self._fields.find("item", row)) is None else {"item": id_})
        return Item(item=item.item, hidden=True)
