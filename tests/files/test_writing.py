import csv
import json

import pyarrow.parquet as pq
import pytest

from streamer.errors import StreamerError
from streamer.files import open_output, write_table
from streamer.files.parquet import WRITE_ROWS

FIELDS = ["user", "item", "text", "stars"]
TEXTS = ["=1+1", "+1", "-ish", "@all", "'=quoted", "'tis", 'Two\nlines, "é"']
ROWS = [{"user": "-Kx", "item": "007", "text": text, "stars": 4.5, "left out": 1} for text in TEXTS]


def test_text_is_no_formula_and_numbers_stay_numbers(tmp_path):
    row = {"a": "=cmd()", "b": "\t=1", "c": " @x", "d": -1.5, "e": None, "f": {"items": ["=x"]}}
    write_table(path := tmp_path / "a.csv", [row], list(row))
    with path.open(newline="") as file:
        assert list(csv.reader(file))[1] == ["'=cmd()", "'\t=1", "' @x", "-1.5", "", '{"items":["=x"]}']


def test_standard_output_takes_json_lines(capsysbinary):
    write_table("-", ROWS[:2], ["text"])
    assert [json.loads(line) for line in capsysbinary.readouterr().out.splitlines()] == [
        {"text": "=1+1"},
        {"text": "+1"},
    ]


def test_a_parquet_column_may_be_empty_for_a_whole_row_group(tmp_path):
    rows = [{"time": None, "items": []}] * WRITE_ROWS + [{"time": "2020-01-02", "items": ["a"]}]
    write_table(path := tmp_path / "a.parquet", rows, ["time", "items"])
    assert pq.read_table(path).to_pylist() == rows


def test_no_rows_still_give_the_columns(tmp_path):
    assert write_table(path := tmp_path / "a.parquet", [], FIELDS) == 0
    assert pq.read_table(path).column_names == FIELDS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl.gz", "a.parquet"])
def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, name):
    def rows():
        yield ROWS[0]
        raise KeyboardInterrupt

    (path := tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, rows(), FIELDS)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    with open_output(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize(
    ("name", "said"), [("a.xlsx", "names no format"), ("gone/a.csv", "cannot be written")]
)
def test_a_name_that_cannot_be_written_is_an_error(tmp_path, name, said):
    with pytest.raises(StreamerError, match=said):
        write_table(tmp_path / name, ROWS, FIELDS)
