import random
import zlib

import pytest

from streamer.errors import StreamerError
from streamer.text import Scorer, read_lexicon
from tests.text.samples import write_lexicon


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_lexicon_saved_in_any_usual_way_reads_the_same(tmp_path, encoding, newline):
    stored = read_lexicon(write_lexicon(tmp_path, ["Sturdy ", "fine"], ["naïve"], encoding, newline))
    assert stored[0] == 1
    assert zlib.decompress(stored[1:]).decode() == "fine\nsturdy\0naïve"


def test_a_word_in_both_lists_is_no_term(tmp_path):
    scorer = Scorer(lexicon=read_lexicon(write_lexicon(tmp_path, ["sturdy", "envious"], ["envious"])))
    assert scorer.terms("envious of sturdy, good things") == [
        {"term": "sturdy", "polarity": 1, "negated": False}
    ]


def test_a_listed_compound_stands_for_its_parts(lexicon):
    terms = Scorer(lexicon=lexicon).terms("trouble-free, but trouble-prone")
    assert [(term["term"], term["polarity"]) for term in terms] == [("trouble-free", 1), ("trouble", -1)]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StreamerError, match=r"Cannot read .*positive-words\.txt"):
        read_lexicon(tmp_path)


@pytest.mark.parametrize(
    ("positive", "encoding", "cause"),
    [
        ([], "utf-8", "lists no words"),
        (["bad"], "utf-8", "the same words"),
        (["good\t1.9"], "utf-8", "one word on each line"),
        (["good"], "utf-16-le", "Save it as UTF-8"),
        (["good"], "utf-32", "Save it as UTF-8"),
    ],
)
def test_files_that_would_be_misread_are_refused(tmp_path, positive, encoding, cause):
    with pytest.raises(StreamerError, match=cause):
        read_lexicon(write_lexicon(tmp_path, positive, ["bad"], encoding))


def test_a_lexicon_too_large_for_one_record_is_refused(tmp_path):
    words = random.Random(0).randbytes(1_000_000).hex(" ", 25).split()
    with pytest.raises(StreamerError, match="too large"):
        read_lexicon(write_lexicon(tmp_path, words, ["bad"]))


@pytest.mark.parametrize("setting", ["lexicon", "model"])
def test_stored_bytes_that_are_newer_or_damaged_are_refused(request, setting):
    stored = request.getfixturevalue(setting)
    with pytest.raises(StreamerError, match="newer version"):
        Scorer(**{setting: b"\x03" + stored[1:]})
    for damaged in b"", stored[:-1], stored + b"x", stored[:1] + zlib.compress(bytes(9_000_000)):
        with pytest.raises(StreamerError, match=f"stored {setting} is damaged"):
            Scorer(**{setting: damaged})
