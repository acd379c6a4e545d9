import gzip
import io
import json
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamer.errors import StreamerError
from streamer.events import Post
from streamer.files import open_lines
from streamer.ingest.file import Reader, ReadOptions
from streamer.units import iso

RECORDS = [{"user": f"u{n}", "item": n, "text": f"Café {n}"} for n in range(5)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


FORMATS = {
    "csv": ("user,item,text\n" + "".join(f"u{n},{n},Café {n}\n" for n in range(5))).encode(),
    "json lines": LINES.encode(),
    "json lines from windows": ("\ufeff" + LINES.replace("\n", "\r\n\r\n")).encode(),
    "json array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2).encode(),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "parquet": parquet(pa.Table.from_pylist(RECORDS)),
}


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    return "-"


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_is_told_by_content_zipped_or_piped(tmp_path, monkeypatch, form, zipped, piped):
    data = gzip.compress(FORMATS[form]) if zipped else FORMATS[form]
    (path := tmp_path / "misnamed.txt").write_bytes(data)
    reader = Reader(pipe(monkeypatch, data) if piped else path, None, ReadOptions(), pytest.fail)
    batches = list(reader.batches(size=2))
    assert [len(batch) for batch in batches] == [2, 2, 1]
    assert [event for batch in batches for event in batch] == [Post(**record) for record in RECORDS]
    assert reader.progress == (len(data), None if piped else len(data))


def test_a_large_file_is_read_a_little_at_a_time(tmp_path):
    (path := tmp_path / "large.csv").write_text("user,item,stars\n" + "u,i,5\n" * 500_000)
    with Reader(path, Post, ReadOptions(), pytest.fail) as reader:
        next(reader.batches())
        done, total = reader.progress
    assert done < total / 10


def test_an_array_on_one_line_may_be_far_larger_than_a_record(read):
    records = [{"user": n, "item": "i", "text": "x" * 9_000} for n in range(700)]
    assert read(json.dumps(records)).values("user") == [str(n) for n in range(700)]


def test_bad_json_lines_are_refused_and_the_rest_are_read(read):
    outcome = read('oops\n{"user": "a", "item": "b", "stars": 4}\n[1]\n{"user": "a", "stars": 4}\n')
    assert len(outcome.events) == 1
    assert [(r.line, r.cause, r.record) for r in outcome.refused] == [
        (1, "the record is not JSON", "oops"),
        (3, "the record is not an object", "[1]"),
        (4, "the record has no item", {"user": "a", "stars": 4}),
    ]


def test_a_refusal_in_an_array_gives_its_line_and_can_be_saved(read):
    records = [RECORDS[0], {"user": "a", "item": "b", "text": "\ud83d"}, 7]
    refused = read(json.dumps(records, indent=1)).refused
    assert [refusal.line for refusal in refused] == [7, 12]
    assert "ud83d" in json.dumps(refused[0].record, ensure_ascii=False).encode().decode()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (json.dumps(RECORDS)[:-1], "cut short"),
        ('[\n{"user": "a"}\n{"user": "b"}]', "line 3: the JSON cannot be read: a comma"),
        ("// exported today\n" + json.dumps(RECORDS, indent=1), "line 1: the JSON cannot be read"),
    ],
)
def test_a_damaged_array_is_a_fault_of_the_file(fault, content, said):
    assert said in fault(content)


def test_parquet_types_become_the_values_they_stand_for(read):
    columns = {
        "user": pa.array([42.0, 7.0]),
        "item": pa.array([b"a", b"b"]),
        "text": pa.array(["Good", "Bad"]).dictionary_encode(),
        "stars": pa.array([4.3, float("nan")], pa.float32()),
        "helpful": pa.array([Decimal("3.00"), None]),
        "time": pa.array([datetime(2020, 1, 2, 3, tzinfo=UTC), None], pa.timestamp("ns", "Asia/Tokyo")),
    }
    first, second = read(parquet(pa.table(columns))).values("user", "item", "stars", "helpful", "time")
    assert (*first[:4], iso(first[4])) == ("42", "a", 4.3, 3, "2020-01-02T03:00:00Z")
    assert second == ("7", "b", None, 0, None)


@pytest.mark.parametrize("user", [pa.array([1.1e20]), pa.array([1384719342.0], pa.float32())])
def test_a_float_id_that_has_lost_digits_is_refused(read, user):
    table = pa.table({"user": user, "item": ["i"], "stars": [4], "date": [date(2020, 1, 2)]})
    [refusal] = read(parquet(table)).refused
    assert "export the column as text" in refusal.cause
    assert "2020-01-02" in json.dumps(refusal.record)


def test_a_dump_is_recognised_and_loses_no_line_on_a_pipe(monkeypatch):
    lines = [b'{"streamer_dump": 1}\n', b"x" * 2_000_000 + b"\n", b"last"]
    reader = Reader(pipe(monkeypatch, gzip.compress(b"".join(lines))), None, ReadOptions(), pytest.fail)
    assert reader.is_dump
    assert list(reader.lines()) == lines


def test_a_dump_has_no_events(fault):
    assert "is a dump" in fault('{"streamer_dump": 1}\n', Post)


def test_binary_lines_have_a_limit_too(tmp_path):
    (path := tmp_path / "lines").write_bytes(b"short\n" + b"x" * 5_000_000)
    lines = open_lines(path)
    assert next(lines) == b"short\n"
    with pytest.raises(StreamerError, match="line 2"):
        next(lines)
