"""The transformer's verdicts, mostly on a tiny stand-in for a model."""

import json
import sys

import pytest

from streamer import StreamerError
from streamer.text import Scorer
from streamer.text.neural import DEFAULT_MODEL, MissingExtraError, load_reader, model_name
from tests.support.models import write_model

GOOD = "O produto é ótimo, chegou ontem"


def scores(tiny_model, *texts, **settings):
    verdicts = load_reader(str(tiny_model), 2).read(texts)
    return Scorer(**{"converter": "neural"} | settings).describe(texts, map(verdicts.get, texts))


def test_a_known_language_is_read_and_others_are_not(tiny_model):
    praise, complaint, plain, finnish, japanese = scores(
        tiny_model,
        GOOD,
        "O produto é péssimo, não comprem",
        "O produto chegou ontem",
        "Tuote on todella huono, en suosittele kenellekään, ótimo",
        "とても良い商品でした",
    )
    assert praise["stars"] > 4.5 > 1.5 > complaint["stars"] and praise["confidence"] > 0.9
    for score in plain, finnish, japanese:
        assert (score["read"], score["stars"], score["confidence"]) == (False, 3, 0.2)


def test_the_end_of_a_long_review_counts(tiny_model):
    (score,) = scores(
        tiny_model, "É ótimo. " + "Chegou ontem na minha casa. " * 300 + "Quebrado, péssimo, odiei."
    )
    assert score["stars"] < 1.5


def test_the_fast_converter_has_the_last_word_on_emoji_and_idioms(tiny_model):
    emoji, idiom = scores(tiny_model, "Returned to it 😍😍", "Returned, and I couldn't be happier")
    assert emoji["stars"] > 3 and idiom["stars"] > 3


def test_names_and_links_are_no_opinion(tiny_model):
    (score,) = scores(tiny_model, "O produto chegou ontem @adorei https://example.org/excelente")
    assert not score["read"]


@pytest.mark.parametrize("junk", [f"&#{'9' * 5000};", "@" * 50_000, "@." * 25_000], ids=len)
def test_junk_does_not_stop_the_reader(tiny_model, junk):
    assert scores(tiny_model, f"{GOOD} " * 200 + junk)[0]["stars"] > 4.5


def test_a_text_on_which_the_model_fails_stays_unread(tiny_model, caplog):
    tokenizer = json.loads((file := tiny_model / "tokenizer.json").read_text())
    tokenizer["model"]["vocab"]["hoje"] = 99  # for which it has no weights
    file.write_text(json.dumps(tokenizer))
    texts = GOOD, f"{GOOD} ou hoje", f"{GOOD} e hoje"
    verdicts = load_reader(str(tiny_model), 1).read(texts)
    assert [verdicts[text].stars > 0 for text in texts] == [True, False, False]
    assert caplog.text.count("failed on a text") == 1


def test_the_papers_confidence_and_converter_stay_as_they_are(tiny_model):
    assert scores(tiny_model, GOOD, confidence="ptd")[0]["confidence"] == 0.2
    assert scores(tiny_model, GOOD, converter="vader") == Scorer("vader").describe([GOOD])


def test_polarities_count_as_stars(tiny_model, tmp_path):
    binary = write_model(tmp_path / "binary", ["POSITIVE", "NEGATIVE"], sign=-1)
    assert scores(binary, GOOD)[0]["stars"] == 5


def test_a_model_that_cannot_be_used_is_refused_in_a_sentence(tiny_model, tmp_path):
    with pytest.raises(StreamerError, match=r"labels \(cat, dog\) are neither stars nor polarities\.$"):
        load_reader(str(write_model(tmp_path / "pets", ["cat", "dog"])), 1)
    (tiny_model / "config.json").write_text('{"id2label": {"0": "negative", "1": "positive"}}')
    with pytest.raises(StreamerError, match="2 labels, but 5 outputs"):
        load_reader(str(tiny_model), 1)
    (tiny_model / "model.onnx").rename(tiny_model / "pytorch_model.bin")
    with pytest.raises(StreamerError, match=r"neither model\.safetensors nor model\.onnx"):
        load_reader(str(tiny_model), 1)
    with pytest.raises(StreamerError, match="there is no such folder"):
        load_reader(model_name("./absent"), 1)


def test_a_missing_extra_is_named(tiny_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "streamer.text.neural.reader", None)
    with pytest.raises(MissingExtraError, match=r"\[neural\]"):
        load_reader(str(tiny_model), 1)


@pytest.mark.long
@pytest.mark.parametrize(
    "name", [DEFAULT_MODEL, "distilbert/distilbert-base-uncased-finetuned-sst-2-english"]
)
def test_a_real_model_is_downloaded_converted_and_read(name):
    pytest.importorskip("torch", reason="it needs the extra `neural`")
    long = "We arrived on a Tuesday. " * 200 + "I will never go back: the worst stay of my life. " * 8
    texts = "The strap fell off on day two", long, "El hotel es una maravilla, volveremos", "太差了"
    broken, ending, spanish, chinese = scores(name, *texts)
    assert broken["stars"] < 2.5 and ending["stars"] < 2.5 and not chinese["read"]
    assert spanish["stars"] > 4.5 if name == DEFAULT_MODEL else not spanish["read"]
