"""From a Kafka record to an event and its stamp, or to a dead letter."""

import re
from typing import Any

from streamer.engine.stamps import Stamp
from streamer.errors import RefusedError, StreamerError
from streamer.events import MODELS, Event, Kind, Layout, parse_json
from streamer.kafka.records import MAX_BATCH_BYTES, Unreadable
from streamer.kafka.sender import Headers
from streamer.kafka.topics import INPUTS
from streamer.settings import Broker, Sources
from streamer.units import DAY, UNDATED

STAMP_HEADER = "streamer.stamp"
"""Carries a file row's stamp, so that a row with no time is as undated through Kafka as it is without."""

_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


class BinaryError(RefusedError):
    """A record in some binary encoding."""


def own_layouts(broker: Broker) -> dict[str, tuple[Kind, Layout[Any]]]:
    return {broker.topic(name): (kind, Layout(MODELS[kind])) for name, kind in INPUTS.items()}


def source_layouts(sources: Sources) -> dict[str, tuple[Kind, Layout[Any]]]:
    """With sources of several kinds, each takes those of the mapped fields that it has."""
    kinds: dict[str, Any] = dict(sources.topics)
    if unknown := set(kinds.values()) - MODELS.keys():
        raise StreamerError(f"A source's kind is one of {', '.join(MODELS)}, and not {min(unknown)!r}.")
    known = {field for kind in kinds.values() for field in MODELS[kind].model_fields}

    def layout(kind: Kind) -> Layout[Any]:
        others = known - MODELS[kind].model_fields.keys()
        mapping = {field: name for field, name in sources.mapping.items() if field not in others}
        fixed = {field: value for field, value in sources.fixed.items() if field not in others}
        return Layout(MODELS[kind], mapping=mapping, fixed=fixed, scale=sources.scale)

    return {topic: (kind, layout(kind)) for topic, kind in kinds.items()}


def read_value(value: bytes | None, layout: Layout[Any]) -> Any:
    try:
        parsed = parse_json(value)
    except RefusedError:
        if type(value) is Unreadable:
            limit = MAX_BATCH_BYTES // 1_000_000
            raise RefusedError(
                f"the compressed batch that ends here inflates past {limit} MB, or is damaged"
            ) from None
        if value and _CONTROL_BYTE.search(value, 0, 200) and not value.lstrip().startswith((b"{", b"[")):
            raise BinaryError("the record is not JSON", "it is binary, such as Avro or Protobuf") from None
        raise
    return layout.read(parsed)


def read_record(record: Any, layout: Layout[Any], clock: int) -> tuple[Event, Stamp]:
    """A redelivered record gets the stamp that it had, as that comes from its timestamp and offset."""
    event = read_value(record.value, layout)
    time = record.timestamp * 1000
    arrived = time if 0 < time < clock else clock
    for name, value in record.headers:
        if name == STAMP_HEADER:
            return event, _read_stamp(value, arrived, clock)
    if time > clock + DAY and event.time is None:
        raise RefusedError("the record has no time, and its Kafka timestamp is more than a day in the future")
    return event, (time, record.offset, arrived, (record.topic, record.partition, record.offset))


def stamp_header(stamp: Stamp) -> Headers:
    time, order, _, repeat = stamp
    return [(STAMP_HEADER, b"%d %d %d" % (time, order, repeat))]


def _read_stamp(value: bytes | None, arrived: int, clock: int) -> Stamp:
    try:
        time, order, repeat = map(int, (value or b"").split())
        if UNDATED <= time <= clock + DAY and 0 <= order < -UNDATED and 0 <= repeat < -UNDATED:
            return time, order, arrived, repeat
    except ValueError:
        pass
    raise RefusedError(f"the {STAMP_HEADER} header is damaged")
