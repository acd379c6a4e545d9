"""Records from Confluent's own serializers."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

from streamer.errors import RefusedError, RegistryAwayError
from streamer.events.changes import shown
from streamer.ingest.sources import SourceLayout
from streamer.settings import TopicSource
from streamer.units import now
from tests.support.registry import BY_TOPIC, CONTEXT, StandIn

POST = {"user": "ann", "item": "cafe", "stars": 4.5, "time": "2024-03-01T00:00:00Z"}
PERSON = """
name: "person.proto" syntax: "proto3"
message_type {name: "Person" field {name: "id" number: 1 type: TYPE_STRING}}"""
VISIT = """
name: "visit.proto" package: "shop" syntax: "proto3" dependency: ["person.proto", "google/protobuf/timestamp.proto"]
enum_type {name: "Action" value {name: "VIEW" number: 0}}
message_type {name: "Other"}
message_type {
  name: "Visit"
  field {name: "people" number: 1 label: LABEL_REPEATED type_name: ".Person"}
  field {name: "product_id" number: 2 type: TYPE_INT64}
  field {name: "action" number: 3 type_name: ".shop.Action"}
  field {name: "created_at" number: 4 type_name: ".google.protobuf.Timestamp"}
  field {name: "count" number: 5 type: TYPE_INT32}
}"""


@pytest.fixture
def registry():
    with StandIn() as stand_in:
        yield stand_in


def read(url, value, key=None, **settings):
    layout = SourceLayout(TopicSource("shop", registry=url, **settings))
    layout.registry.load(layout.registry.missing([key, value]))
    return [shown(event) for event in layout.events(value, key, 0, now())]


def test_avro_is_read_with_its_logical_types_and_its_key_names_a_tombstones_row(registry):
    stars = {"type": "bytes", "logicalType": "decimal", "precision": 2, "scale": 1}
    record = POST | {"stars": Decimal("4.5"), "time": date(2024, 3, 1)}
    value = registry.avro(record, stars=["null", stars], time={"type": "int", "logicalType": "date"})
    assert read(registry.url, value) == [POST]
    assert read(registry.url, None, registry.avro({"id": 7}, id="int")) == [{"deleted": True, "id": "7"}]


def test_protobuf_is_read_with_the_files_that_it_imports(registry):
    pool = descriptor_pool.Default()
    for file in (PERSON, VISIT):
        pool.AddSerializedFile(
            text_format.Parse(file, descriptor_pb2.FileDescriptorProto()).SerializeToString()
        )
    visit = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Visit"))
    message = visit(people=[{"id": "ann"}], product_id=7, created_at=datetime(2024, 3, 1, tzinfo=UTC))
    value = ProtobufSerializer(visit, registry.client, BY_TOPIC)(message, CONTEXT)
    assert read(registry.url, value, kind="checkin", mapping={"user": "people.0.id"}) == [
        {"user": "ann", "item": "7", "action": "view", "time": POST["time"]}
    ]


def test_json_schema_is_read_with_connects_decimals(registry):
    stars = {"title": "org.apache.kafka.connect.data.Decimal", "connect.parameters": {"scale": "2"}}
    schema = json.dumps({"title": "Review", "properties": {"stars": {"oneOf": [stars]}}})
    value = JSONSerializer(schema, registry.client, conf=BY_TOPIC)(POST | {"stars": "AcI="}, CONTEXT)
    assert read(registry.url, value) == [POST]
    assert read(registry.url, json.dumps(POST).encode()) == [POST]


def test_a_record_that_cannot_be_decoded_is_refused_with_the_cause(registry):
    value = registry.avro({"user": "ann"})
    for damaged, said in (
        (value[:-2], "does not fit"),
        (value + b"x", "left over"),
        (b"\0\0\0\1\0x", "not have"),
    ):
        with pytest.raises(RefusedError, match=said):
            read(registry.url, damaged)


def test_a_wrong_password_or_a_closed_port_refuses_no_record_and_shows_no_password():
    with StandIn() as registry:
        value = registry.avro({"user": "ann"})
        with pytest.raises(RegistryAwayError, match="status 401"):
            read(registry.url.replace("s3cret", "wrong"), value)
    with pytest.raises(RegistryAwayError) as away:
        read(registry.url, value)
    assert "s3cret" not in str(away.value)
