import pytest

from streamer.files.source import Source


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_letters_and_line_ends_that_span_two_blocks_stay_whole(tmp_path, encoding, end):
    (path := tmp_path / "input").write_bytes((f"€é{end}" * 30_000 + "last").encode(encoding))
    source = Source(path)
    assert list(source.pieces(encoding)) == ["€é\n"] * 30_000 + ["last"]
    source.close()
