import gzip
import json

import pytest

from streamer.events import Post

HEADER = "user,item,text\n"
GOOD = {"user": "a", "item": "b", "text": "ok"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (gzip.compress(b"", mtime=0), "is empty"),
        (b"PK\x03\x04....", "save the sheet as CSV"),
        (b"\x01\x02\x00\x03", "is binary"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (gzip.compress(HEADER.encode(), mtime=0)[:-6], "cut short"),
        (gzip.compress(HEADER.encode(), mtime=0)[:-8] + b"\0" * 8, "damaged gzip"),
        (HEADER.encode("utf-16"), "--encoding"),
        (HEADER.encode("utf-16-le"), "--encoding"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(fault, tmp_path, content, said):
    message = fault(content)
    assert message.startswith(str(tmp_path / "input"))
    assert said in message


def test_a_missing_file_and_a_folder_are_errors(fault, tmp_path):
    assert fault(tmp_path / "gone.csv").endswith("gone.csv does not exist.")
    assert "is a folder" in fault(tmp_path)


def test_a_wrong_encoding_names_the_line_and_the_flag(fault):
    message = fault((HEADER + "a,b,fine\n" * 20_000 + "a,b,café\n").encode("latin-1"))
    assert "line 20002" in message
    assert "--encoding" in message


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "gbk"])
def test_the_given_encoding_is_used(read, encoding):
    assert read((HEADER + "a,b,café\n").encode(encoding), encoding=encoding).values("text") == ["café"]


def test_an_unknown_encoding_is_an_error(fault):
    assert "--encoding klingon is not known" in fault(HEADER, encoding="klingon")


@pytest.mark.parametrize("filler", ["x" * 1_000_001, "x" * 3_000_000, "é" * 600_000], ids=len)
@pytest.mark.parametrize("form", ["csv", "json lines"])
def test_a_record_past_a_megabyte_is_refused_and_the_next_is_read(read, form, filler):
    if form == "csv":
        content = f'user,item,text,note\na,b,ok,"{filler}"\na,b,ok,\na,,ok,\n'
    else:
        records = [GOOD, GOOD | {"note": filler}, GOOD | {"item": None}]
        content = "\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n"
    outcome = read(content)
    assert len(outcome.events) == 1
    assert (outcome.refused[0].line, outcome.refused[0].cause) == (
        2,
        "the record is too large: the limit is 1 MB",
    )
    assert outcome.refused[1].line == (4 if form == "csv" else 3)


def test_an_endless_record_in_an_array_stops_the_file(fault):
    assert "too large" in fault('[{"text": "' + "x" * 6_000_000)


def test_an_endless_line_stops_the_file(fault):
    assert "line 2: the line does not end" in fault(gzip.compress(HEADER.encode() + b"x" * 20_000_000, 1))


def test_a_gzip_bomb_of_empty_lines_stops_the_file(fault):
    assert "gzip bomb" in fault(gzip.compress(HEADER.encode() + b"\n" * 20_000_000))


def test_deep_nesting_is_refused(read, fault):
    deep = "[" * 100_000
    assert "nested too deeply" in fault(deep)
    outcome = read(f"{{\"a\": {deep}\n{{'a': {deep}\n{json.dumps(GOOD)}\n", Post)
    assert [refusal.cause for refusal in outcome.refused] == ["the record is not JSON"] * 2
    assert len(outcome.events) == 1
