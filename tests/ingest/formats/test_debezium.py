import json

import pytest

from streamer.errors import RefusedError
from streamer.events import Post
from streamer.events.changes import RowChange
from streamer.ingest.formats.connect import Schemas
from streamer.ingest.sources import SourceLayout
from streamer.settings import TopicSource

ROW = {"id": 1, "user_id": "a", "product_id": "kettle", "rating": 5}
POST = {"id": "1", "user": "a", "item": "kettle", "stars": 5}
DECIMAL = {"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}}


def with_schema(column, value, **logical):
    after = {"type": "struct", "field": "after", "fields": [{"field": column, **logical}]}
    return {"schema": {"fields": [after]}, "payload": {"op": "c", "after": ROW | {column: value}}}


@pytest.mark.parametrize(
    ("name", "count", "time"),
    [
        ("Date", 19783, "2024-03-01T00:00:00Z"),
        ("Timestamp", 86_400_000, "1970-01-02T00:00:00Z"),
        ("MicroTimestamp", 1_709_287_200_000_001, "2024-03-01T10:00:00.000001Z"),
        ("NanoTimestamp", 1_709_287_200_000_001_999, "2024-03-01T10:00:00.000001Z"),
    ],
)
def test_a_time_is_read_by_its_logical_type_or_else_by_its_size(read, name, count, time):
    record = with_schema("created_at", count, name=f"io.debezium.time.{name}")
    assert read(record) == [("post", POST | {"time": time})]
    assert time < "1973" or read(record["payload"]) == read(record)


def test_a_decimal_needs_its_scale(read):
    assert read(with_schema("rating", "AcI=", **DECIMAL))[0][1]["stars"] == 4.5
    assert read({"op": "c", "after": ROW | {"rating": {"scale": 2, "value": "AcI="}}})[0][1]["stars"] == 4.5
    with pytest.raises(RefusedError, match=r"decimal\.handling\.mode"):
        read(with_schema("rating", "AcI=", **DECIMAL)["payload"])


def test_a_remembered_schema_is_not_used_for_a_record_with_another():
    schemas = Schemas()
    records = [with_schema("rating", value, **logical) for logical in (DECIMAL, {}) for value in ("AQ==", 2)]
    for record in [*records, records[0] | {"more": 1}, records[0], records[0] | {"more": 1}]:
        assert schemas.parse(json.dumps(record, separators=(",", ":")).encode()) == record


def test_paths_may_start_at_the_envelope(read):
    mapping = {"user": "after.by", "time": "source.ts_ms"}
    record = {"op": "c", "after": ROW | {"by": "b"}, "source": {"ts_ms": 1_709_287_200_000}}
    assert read(record, mapping=mapping) == [("post", POST | {"user": "b", "time": "2024-03-01T10:00:00Z"})]


def test_a_tombstone_deletes_only_where_its_key_is_the_id(read):
    assert read(None, key={"id": 1}) == [("post", {"deleted": True, "id": "1"})]
    layout = SourceLayout(TopicSource("shop"))
    for value in (b"null", b'{"schema": {}, "payload": null}'):
        assert layout.events(value, b'{"id": 1}', 0, 1) == layout.events(None, b'{"id": 1}', 0, 1)
    for key in (None, 1, {"user_id": "a"}):
        with pytest.raises(RefusedError, match="empty"):
            read(None, key=key)


def test_a_deleted_item_is_hidden_and_an_unchanged_field_is_left_as_it_is(read):
    assert read({"op": "d", "before": {"id": 7, "title": ""}}, kind="item") == [
        ("item", {"item": "7", "hidden": True})
    ]
    row = {"id": 7, "title": "Kettle", "description": "__debezium_unavailable_value"}
    assert read({"op": "u", "after": row}, kind="item") == [("item", {"item": "7", "title": "Kettle"})]


def test_an_item_is_hidden_only_while_it_fails_the_filter(read):
    for live in (False, True):
        ((_, item),) = read({"op": "u", "after": {"id": 7, "live": live}}, kind="item", filter="live")
        assert item["hidden"] is not live


def test_a_change_that_cannot_be_applied_is_refused_with_the_cause(read):
    with pytest.raises(RefusedError, match="truncated"):
        read({"op": "t", "source": {}})
    with pytest.raises(RefusedError, match="REPLICA IDENTITY FULL"):
        read({"op": "d", "before": {"id": 1}}, kind="vote")


def test_a_row_is_a_request_to_erase_only_where_the_source_says_so(read):
    record = {"op": "c", "after": {"user_id": "a"}}
    assert read(record, kind="deletion", format="debezium") == [("deletion", {"user": "a"})]
    with pytest.raises(RefusedError, match="not understood"):
        read(record, kind="deletion")


def test_a_record_whose_key_is_not_its_own_id_is_no_change():
    layout, row = SourceLayout(TopicSource("shop")), json.dumps(ROW).encode()
    assert [type(layout.events(row, b'{"id": %d}' % key, 0, 1)[0]) for key in (1, 2)] == [RowChange, Post]
