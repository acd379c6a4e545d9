"""From a Kafka record to an event and its stamp, or to a dead letter."""

from typing import Any

from streamer.engine.writes.stamps import Stamp
from streamer.errors import RefusedError
from streamer.events import MODELS, Deletion, Event, Kind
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


def read_value(value: bytes | None, layout: Layout[Any]) -> Any:
    if type(value) is Unreadable:
        limit = MAX_BATCH_BYTES // 1_000_000
        raise RefusedError(f"the compressed batch that ends here inflates past {limit} MB, or is damaged")
    return layout.read_bytes(value)


def times_of(record: Any, clock: int) -> tuple[int, int]:
    """What a record is dated, and when it arrived."""
    time = (record.created or record.timestamp) * 1000
    return time, record.arrived or (time if 0 < time < clock else clock)


def read_record(record: Any, layout: Layout[Any], clock: int) -> tuple[Event, Stamp]:
    """A redelivered record gets the time, order and id that it had, as those come from its timestamp and offset."""
    event = read_value(record.value, layout)
    time, arrived = times_of(record, clock)
    erases = type(event) is Deletion
    if erases and time <= 0:  # two deletions with one timestamp would be taken for a repeat
        time = record.offset
    stamp: Stamp = time, record.offset, arrived, (record.topic, record.partition, record.offset)
    for name, value in record.headers:
        if name == STAMP_HEADER:
            stamped, order, repeat, first_arrival = _read_stamp(value)
            if erases:  # one from a file counts from its stamp, less the error of its sender's clock
                arrived = max(UNDATED + 1, arrived + min(0, stamped - time))
            stamp = stamped, order, first_arrival or arrived, repeat
    if stamp[0] > clock + DAY and event.time is None and not erases:
        raise RefusedError("the record has no time, and its Kafka timestamp is more than a day in the future")
    return event, stamp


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
