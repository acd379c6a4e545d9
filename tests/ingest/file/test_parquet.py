import io
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamer.events import Item

POST = {"user": ["a"], "item": ["k"], "stars": [4]}
NANOSECONDS = 1_709_287_200_123_456_789


def parquet(columns, **options):
    pq.write_table(pa.table(columns), file := io.BytesIO(), compression="zstd", store_schema=False, **options)
    return file.getvalue()


def repeated(value, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), times), [value])


def in_one_row(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


@pytest.mark.parametrize(
    "unused",
    [
        pa.array([NANOSECONDS], pa.timestamp("ns")),
        pa.array([123_456_789], pa.time64("ns")),
        pa.array([123_456_789], pa.duration("ns")),
        pa.array([[NANOSECONDS]], pa.list_(pa.timestamp("ns"))),
        pa.array([{"at": NANOSECONDS}], pa.struct([("at", pa.timestamp("ns"))])),
        pa.array([2**62], pa.timestamp("us")),
    ],
    ids=lambda column: str(column.type),
)
@pytest.mark.parametrize("name", ["loaded", "created"])
def test_a_column_that_python_cannot_hold_does_no_harm_if_it_is_not_used(read, unused, name):
    pq.write_table(pa.table(POST | {"time": ["2024-03-01"], name: unused}), file := io.BytesIO())
    outcome = read(file.getvalue())
    assert outcome.values("stars") == [4]
    assert outcome.reader.ignored == {name}


def test_nested_columns_are_read_where_they_are_used(read):
    by = pa.array(
        [{"id": "a", "at": NANOSECONDS}], pa.struct([("id", pa.string()), ("at", pa.timestamp("ns"))])
    )
    assert read(parquet({"by": by, "item": ["k"], "stars": [4]}), mapping={"user": "by.id"}).values(
        "user"
    ) == ["a"]
    items = parquet({"item": ["k", "t"], "categories": [["Tea", "Home"], None], "sizes": [[1], [2]]})
    assert read(items).values("categories") == [["Tea", "Home"], None]


def test_a_list_of_delta_encoded_strings_is_read(read):
    encoding = {"use_dictionary": False, "column_encoding": {"tags.list.element": "DELTA_BYTE_ARRAY"}}
    assert read(parquet({"item": ["k"], "tags": [["Tea"]]}, **encoding)).values("categories") == [["Tea"]]


def test_a_folder_keeps_the_column_that_it_is_partitioned_by(read, tmp_path):
    table = pa.table({"user": ["a", "b"], "item": ["tea/pot", "007"], "stars": [4, 2]})
    pq.write_to_dataset(table, tmp_path / "parts", partition_cols=["item"])
    assert sorted(read(tmp_path / "parts").values("user", "item")) == [("a", "tea/pot"), ("b", "007")]


@pytest.mark.parametrize(
    ("name", "length", "ignore"),
    [("description", 50_000, []), ("title", 50_000, []), ("photo", 2_000_000, ["photo"])],
)
def test_an_unused_column_does_not_count_towards_the_limit(read, name, length, ignore):
    posts = {field: values * 2000 for field, values in POST.items()}
    data = parquet(posts | {name: repeated("x" * length, 2000)}, dictionary_pagesize_limit=10**8)
    assert read(data, ignore=ignore).values("stars") == [4] * 2000


BOMBS = {
    "one long text in every row": lambda: {
        "item": repeated("k", 2000),
        "title": repeated("x" * 900_000, 2000),
    },
    "one huge text": lambda: {"item": repeated("k", 300), "title": repeated("x" * 20_000_000, 300)},
    "a list of one long text": lambda: {"item": ["k"], "tags": in_one_row(repeated("x" * 500_000, 2000))},
    "a long list": lambda: {"item": ["k"], "tags": in_one_row(pa.nulls(10_000_000, pa.int8()))},
    "endless rows": lambda: {"item": repeated("k", 5_000_000), "title": repeated("x", 5_000_000)},
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_file_that_unpacks_past_the_limit_is_refused_in_little_memory(fault, bomb):
    data = parquet(BOMBS[bomb](), dictionary_pagesize_limit=10**8)
    assert len(data) < 200_000
    tracemalloc.start()
    try:
        assert "limit" in fault(data, Item)
        assert tracemalloc.get_traced_memory()[1] < 150_000_000
    finally:
        tracemalloc.stop()
