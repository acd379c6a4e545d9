"""A change to a row of a database table, as change data capture reports it."""

from typing import Any

from msgspec import Struct

from streamer.events.models import Event

UNCHANGED = "__debezium_unavailable_value"
"""What Debezium writes for a long value that an update left as it was."""


class RowChange(Struct, gc=False):
    """`event` is the row as it now is, or None if it is gone. `before` is what it was, where that is told.

    `source` and `id` name the row whatever it holds. `kind` is the kind of its event.
    """

    kind: str
    source: str
    id: str | None
    event: Event | None = None
    before: Event | None = None
    is_insert: bool = False
    time: int | None = None
    """When the database made the change. It dates a row that has no time."""
    revision: int = 0
    """Orders the changes of one row, as the row's own time often stays the same."""
    is_left_out: bool = False
    """Whether the row is gone only in that the source's filter leaves it out."""


def revision(milliseconds: int, position: int) -> int:
    """From when a change was reported and its offset or row number. Neither goes back within one stream."""
    return (milliseconds << 20) + position


def kind_of(event: Event | RowChange) -> str:
    return event.kind if isinstance(event, RowChange) else type(event).__name__.lower()


def shown(event: Event | RowChange) -> dict[str, Any]:
    """As a dry run prints it."""
    if not isinstance(event, RowChange):
        return event.model_dump(mode="json", exclude_defaults=True)
    if event.event:
        return shown(event.event)
    return {"deleted": True} | (shown(event.before) if event.before else {"id": event.id})
