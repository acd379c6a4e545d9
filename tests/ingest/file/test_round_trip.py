import pytest

from streamer.files import write_table
from tests.files.test_writing import FIELDS, ROWS, TEXTS


@pytest.mark.parametrize(
    "name", ["a.csv", "a.TSV", "a.jsonl", "a.parquet", "a.csv.gz", "a.jsonl.gz", "a.parquet.gz"]
)
def test_what_is_written_reads_back_the_same(tmp_path, read, name):
    assert write_table(tmp_path / name, iter(ROWS), FIELDS) == len(ROWS)
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")
    outcome = read(tmp_path / name)
    assert outcome.values(*FIELDS) == [("-Kx", "007", text, 4.5) for text in TEXTS]
    assert outcome.reader.ignored == set()
