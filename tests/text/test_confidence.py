import numpy as np
import pytest

from streamer.errors import StreamerError
from streamer.text import CONFIDENCE, DPL, PAPER_TABLE, WORDS, Scorer, format_table, parse_table
from tests.text import reference

TEXTS = ["good" + " table" * count for count in range(45)]


def test_the_papers_table_is_exact_at_every_density():
    pairs = [(dpl, words) for words in range(241) for dpl in range(words // 4 + 1)]
    assert PAPER_TABLE.apply(*zip(*pairs, strict=True)).tolist() == [reference.confidence(*p) for p in pairs]


def test_an_interpolated_table_joins_its_steps_with_lines():
    dpl = np.arange(1001)
    expected = np.interp(dpl / 1000, *zip(*PAPER_TABLE.steps, strict=True))
    assert parse_table("interpolated").apply(dpl, np.full(1001, 1000)) == pytest.approx(expected, abs=6e-5)


@pytest.mark.parametrize("name", ["ptd", "interpolated", "none", "0:0.2,0.2:1", "interpolated:0:1,0.5:0.1"])
def test_a_formatted_table_scores_as_the_table_applies(name):
    table = parse_table(name)
    assert parse_table(format_table(table)) == table
    rows = Scorer(confidence=format_table(table)).score(TEXTS)
    assert (rows[:, CONFIDENCE] / 10_000).tolist() == table.apply(rows[:, DPL], rows[:, WORDS]).tolist()


def test_none_trusts_every_text():
    assert set(Scorer(confidence="none").score(TEXTS)[:, CONFIDENCE]) == {10_000}


def test_a_tiny_confidence_never_rounds_to_zero():
    assert set(Scorer(confidence="0:0.000001").score(TEXTS)[:, CONFIDENCE]) == {1}


@pytest.mark.parametrize(("confidence", "lowest"), [("auto", 0.2), ("none", 1), ("0:0.6,0.1:0.4", 0.4)])
@pytest.mark.parametrize("converter", ["auto", "vader"])
def test_an_unread_text_has_three_stars_at_the_lowest_confidence(converter, confidence, lowest):
    for score in Scorer(converter, confidence).describe(
        ["", "We went there on Tuesday", "とても良かったです"]
    ):
        assert (score["read"], score["stars"], score["confidence"]) == (False, 3, lowest)


def test_a_clear_verdict_with_no_polarity_term_is_trusted_by_default_and_not_by_the_paper():
    text = ["It fell apart after a week and I had to send it back"]
    [default], [paper] = Scorer().describe(text), Scorer(confidence="ptd").describe(text)
    assert (default["ptc"], paper["confidence"]) == (0, 0.2)
    assert default["confidence"] > 0.7


def test_terms_that_lean_against_the_stars_give_no_confidence():
    text = ["I wish it was good"]
    [default], [paper] = Scorer().describe(text), Scorer(confidence="ptd").describe(text)
    assert default["stars"] < 3
    assert default["confidence"] < 0.9 < paper["confidence"]


def test_learned_without_a_model_is_ptd():
    assert Scorer(confidence="learned").describe(TEXTS) == Scorer(confidence="ptd").describe(TEXTS)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "or a table such as"),
        ("high", "or a table such as"),
        ("0:0.2:1", "or a table such as"),
        ("0.1:0.5", "start at a density of 0"),
        ("0:0.2,0.2:0.5,0.1:1", "must rise"),
        ("0:0.2,20:1", "must rise"),
        ("0:0.2,nan:1", "must rise"),
        ("0:0", "above 0 and at most 1"),
        ("0:nan", "above 0 and at most 1"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(table, cause):
    with pytest.raises(StreamerError, match=cause):
        Scorer(confidence=table)
