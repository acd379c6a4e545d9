import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from streamer.text import CONFIDENCE, STARS, WORDS, Scorer
from streamer.text.vader import analyzer

VADER = Scorer("vader")


@pytest.fixture
def pieces(monkeypatch):
    """The texts given to the library, which finds each neutral."""
    given = []
    monkeypatch.setattr(analyzer(), "polarity_scores", lambda text: given.append(text) or {"compound": 0})
    return given


@pytest.mark.parametrize("text", ["", "The food was GREAT, but not cheap!!", "so sad😢 :(", "Tuesday"])
def test_a_short_text_gets_the_librarys_own_score(text):
    compound = SentimentIntensityAnalyzer().polarity_scores(text)["compound"]
    assert VADER.describe([text])[0]["stars"] == pytest.approx(3 + 2 * compound)


@pytest.mark.parametrize("text", ["I don’t like it", "I don&#39;t like it", "I don't<br/>ｌｉｋｅ it"])
def test_typography_and_markup_are_normalised_first(text):
    assert VADER.score([text])[0, STARS] == VADER.score(["I don't like it"])[0, STARS] < 30_000


def test_a_long_text_gets_the_mean_of_its_pieces():
    first, second = "good " + "table " * 199, "awful " + "table " * 199
    whole, *halves = VADER.score([first + second, first, second])[:, STARS]
    assert whole == pytest.approx(sum(halves) / 2, abs=1)


@pytest.mark.parametrize("unit", ["good ", "😂", "a ", "ﷺ", "<b>x"])
def test_the_library_gets_bounded_work_from_the_longest_text(pieces, unit):
    VADER.score([unit * (100_000 // len(unit))])
    assert 1 < len(pieces) <= 100
    assert max(len(piece.split()) for piece in pieces) <= 200
    assert not set("".join(pieces)) & set(analyzer().emojis)


def test_features_never_call_the_library(pieces):
    assert VADER.features(["very good"])[0, WORDS:-1].tolist() == [2, 1, 1]
    assert pieces == []


def test_confidence_does_not_depend_on_the_converter(model):
    texts = ["good", "a table"]
    assert Scorer("vader", "learned", model=model).score(texts)[:, CONFIDENCE].tolist() == [10_000, 2_000]
