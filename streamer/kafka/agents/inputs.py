"""From a Kafka record to its events and their stamp, or to a dead letter."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from streamer.engine.writes.stamps import Stamp
from streamer.errors import RefusedError
from streamer.events import MODELS, Deletion, Event, Kind
from streamer.events.changes import RowChange
from streamer.events.models import lacks_item
from streamer.ingest import Layout
from streamer.kafka.compat.aiokafka_fetcher import MAX_BATCH_BYTES, Unreadable
from streamer.kafka.sender import Headers
from streamer.kafka.topics import INPUTS
from streamer.settings import Broker
from streamer.units import DAY, UNDATED, now

STAMP_HEADER = "streamer.stamp"
"""Carries a file row's stamp, so that a row with no time is as undated through Kafka as it is without."""


def own_layouts(broker: Broker) -> dict[str, tuple[Kind, Layout[Any]]]:
    return {broker.topic(name): (kind, Layout(MODELS[kind])) for name, kind in INPUTS.items()}


def times_of(record: Any, clock: int) -> tuple[int, int]:
    """What a record is dated, and when it arrived."""
    time = (record.created or record.timestamp) * 1000
    return time, record.arrived or (time if 0 < time < clock else clock)


def read_record(record: Any, layout: Layout[Any], clock: int) -> tuple[Sequence[Any], Stamp]:
    """A redelivered record gets the time, order and id that it had, as those come from its timestamp and offset."""
    if type(record.value) is Unreadable:
        limit = MAX_BATCH_BYTES // 1_000_000
        raise RefusedError(f"the compressed batch that ends here inflates past {limit} MB, or is damaged")
    time, arrived = times_of(record, clock)
    erases = layout.model is Deletion
    if erases and time <= 0:  # two deletions with one timestamp would be taken for a repeat
        time = record.offset
    stamp: Stamp = time, record.offset, arrived, (record.topic, record.partition, record.offset)
    for name, value in record.headers:
        if name == STAMP_HEADER:
            stamped, order, repeat, first_arrival = _read_stamp(value)
            if erases:  # one from a file counts from its stamp, less the error of its sender's clock
                arrived = max(UNDATED + 1, arrived + min(0, stamped - time))
            stamp = stamped, order, first_arrival or arrived, repeat
    sent = stamp[0] if 0 < stamp[0] <= clock + DAY else arrived
    events = layout.events(record.value, record.key, stamp[1], sent)
    if stamp[0] > clock + DAY and not erases and any(event.time is None for event in events):
        raise RefusedError("the record has no time, and its Kafka timestamp is more than a day in the future")
    return events, stamp


@dataclass
class Read:
    """What some records hold. `accepted` and `passed_over` count records."""

    events: list[Event] = field(default_factory=list)
    stamps: list[Stamp] = field(default_factory=list)
    changes: list[RowChange] = field(default_factory=list)
    change_stamps: list[Stamp] = field(default_factory=list)
    changing: list[Any] = field(default_factory=list)
    """The record of each of `changes`."""
    refused: list[tuple[Any, RefusedError]] = field(default_factory=list)
    raw: list[Any] = field(default_factory=list)
    """The record of each of `events` that has no item."""
    needs_links: bool = False
    accepted: int = 0
    passed_over: int = 0
    seconds: float = 0

    def needs_rows(self) -> bool:
        """Whether a change may replace a row that is stored."""
        return not all(change.is_insert for change in self.changes)


def read_records(records: Sequence[Any], layout: Layout[Any]) -> Read:
    read, started, clock = Read(), perf_counter(), now()
    for record in records:
        try:
            events, stamp = read_record(record, layout, clock)
            for event in events:
                if type(event) is RowChange:
                    read.changes.append(event)
                    read.change_stamps.append(stamp)
                    read.changing.append(record)
                    read.passed_over += event.is_left_out
                    read.needs_links |= lacks_item(event.event)
                else:
                    read.events.append(event)
                    read.stamps.append(stamp)
                    if lacks_item(event):
                        read.raw.append(record)
                        read.needs_links = True
        except RefusedError as error:
            read.refused.append((record, error))
        else:
            read.passed_over += not events
    read.accepted = len(records) - len(read.refused) - read.passed_over
    read.seconds = perf_counter() - started
    return read


def stamp_header(stamp: Stamp) -> Headers:
    time, order, _, repeat = stamp
    return [(STAMP_HEADER, b"%d %d %d" % (time, order, repeat))]


def _read_stamp(value: bytes | None) -> tuple[int, int, int, int]:
    """Time, order, repeat, and for a dead letter its first arrival, or else 0."""
    try:
        time, order, repeat, *rest = map(int, (value or b"").split())
        (arrived,) = rest or [0]
        if (
            time >= UNDATED
            and 0 <= order < -UNDATED
            and 0 <= repeat < -UNDATED
            and 0 <= arrived <= now() + DAY
        ):
            return time, order, repeat, arrived
    except ValueError:
        pass
    raise RefusedError(f"the {STAMP_HEADER} header is damaged")
