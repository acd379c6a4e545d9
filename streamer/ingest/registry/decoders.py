"""For each type of schema, what makes a decoder of framed records from its text and those that it refers to."""

import json
from base64 import b64decode
from collections.abc import Callable
from io import BytesIO
from typing import Any

import confluent_kafka.schema_registry.protobuf  # noqa: F401  loads the types that schemas import without a reference
import fastavro
from confluent_kafka.schema_registry.serde import SchemaId
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from streamer.events.values import plain
from streamer.ingest.decode import parse_json

Decoder = Callable[[bytes], Any]

_FRAME = 5


def _avro(text: str, referred: dict[str, str]) -> Decoder:
    named: dict[str, Any] = {}
    *_, schema = [fastavro.parse_schema(json.loads(each), named) for each in (*referred.values(), text)]

    def decode(data: bytes) -> Any:
        record = fastavro.schemaless_reader(rest := BytesIO(data[_FRAME:]), schema, None)
        if rest.read(1):
            raise ValueError("bytes are left over")
        return _plain(record)

    return decode


def _plain(value: Any) -> Any:
    if type(value) is dict:
        return {name: _plain(inner) for name, inner in value.items()}
    return value if value is None or type(value) in (str, int) else plain(value)


def _json(text: str, _: dict[str, str]) -> Decoder:
    """As Connect's own JSON, whose schema names the logical types."""
    schema = json.loads(text)
    return lambda data: {"schema": schema, "payload": parse_json(data[_FRAME:])}


def _protobuf(text: str, referred: dict[str, str]) -> Decoder:
    pool, added = descriptor_pool.DescriptorPool(), set()

    def add(name: str, serialized: bytes) -> Any:
        file = descriptor_pb2.FileDescriptorProto.FromString(serialized)
        file.name = name
        added.add(name)
        for needed in file.dependency:
            if needed in referred and needed not in added:
                add(needed, b64decode(referred[needed]))
            elif needed not in added:
                add(needed, descriptor_pool.Default().FindFileByName(needed).serialized_pb)
        pool.Add(file)
        return file

    file = add("the record's schema", b64decode(text))

    def decode(data: bytes) -> Any:
        frame, names, messages = SchemaId("PROTOBUF"), [file.package], file.message_type
        payload = frame.from_bytes(BytesIO(data)).read()
        for index in frame.message_indexes or [0]:
            names.append(messages[index].name)
            messages = messages[index].nested_type
        kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(".".join(filter(None, names))))
        return _message(kind.FromString(payload))

    return decode


def _message(message: Any) -> Any:
    """Proto3 cannot tell 0 or an empty string from no value, so they are none. An enum's first name counts."""
    name = message.DESCRIPTOR.full_name
    if name == "confluent.type.Decimal":
        return {"scale": message.scale, "value": message.value}
    if message.DESCRIPTOR.file.name == "google/protobuf/wrappers.proto":
        return message.value
    if name.startswith("google.protobuf."):
        return json_format.MessageToDict(message)
    fields = message.DESCRIPTOR.fields
    enums = [(each, 0) for each in fields if each.enum_type and not (each.has_presence or each.is_repeated)]
    return {field.name: _field(field, value) for field, value in [*enums, *message.ListFields()]}


def _field(field: Any, value: Any) -> Any:
    if field.message_type and field.message_type.GetOptions().map_entry:
        entry = field.message_type.fields_by_name["value"]
        return {str(key): _single(entry, inner) for key, inner in value.items()}
    return [_single(field, each) for each in value] if field.is_repeated else _single(field, value)


def _single(field: Any, value: Any) -> Any:
    if field.enum_type and value in field.enum_type.values_by_number:
        return field.enum_type.values_by_number[value].name
    return _message(value) if field.message_type else value


DECODERS: dict[str, Callable[[str, dict[str, str]], Decoder]] = {
    "AVRO": _avro,
    "JSON": _json,
    "PROTOBUF": _protobuf,
}
