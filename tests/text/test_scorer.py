import dataclasses
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer.errors import StreamerError
from streamer.text import CONFIDENCE, DPL, PTC, READ, STARS, WORDS, Scorer
from tests.text import reference
from tests.text.samples import NEGATIVE, POSITIVE, cases, generated_reviews

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

OTHER_WORDS = "not never don't wasn’t cant table he'll free but very 3 1,000 abcdefgh Ｇｏｏｄ 良 cafe\u0301"
words = st.builds(
    lambda word, case: case(word),
    st.sampled_from(POSITIVE + NEGATIVE + OTHER_WORDS.split()) | st.text("abnot019", min_size=1, max_size=18),
    st.sampled_from([str.lower, str.upper, str.title]),
)
gaps = st.sampled_from([" "] * 6 + [*'.,!?-…。—\n\t"/\u00a0', ". ", ", ", "; ", "  ", ""])
prose = st.lists(st.tuples(words, gaps).map("".join), max_size=30).map("".join)


@pytest.mark.parametrize("confidence", ["ptd", "auto"])
@pytest.mark.parametrize("own", [False, True], ids=["default lexicon", "own lexicon"])
@pytest.mark.parametrize("case", cases("polarity.jsonl"), ids=lambda case: case["text"][:30])
def test_polarity_case_has_its_features_and_confidence(case, own, confidence, lexicon):
    [score] = Scorer(confidence=confidence, lexicon=lexicon if own else None).describe([case["text"]])
    for name in "words", "ptc", "dpl", "ptd", "confidence":
        assert score[name] == pytest.approx(case[name], abs=1e-6)


@pytest.mark.parametrize("case", cases("directions.jsonl"), ids=lambda case: case["trap"])
def test_tricky_text_is_read_in_the_right_direction(case):
    [score] = Scorer().describe([case["text"]])
    held = {
        "below 3": score["stars"] < 3,
        "above 3": score["stars"] > 3,
        "confidence 0.2": score["confidence"] == 0.2,
    }
    assert held[case["expect"]]


@seeded
@given(st.lists(prose, max_size=3))
def test_any_prose_has_the_features_of_the_plain_reference(lexicon, texts):
    polarities = {reference.fold(word): 1 if word in POSITIVE else -1 for word in POSITIVE + NEGATIVE}
    texts = [text.replace("-良", " 良").replace("良-", "良 ") for text in texts]
    for text, row in zip(texts, Scorer(confidence="ptd", lexicon=lexicon).score(texts), strict=True):
        assert tuple(row[[WORDS, PTC, DPL]]) == reference.features(text, polarities)
        by_table = reference.confidence(int(row[DPL]), int(row[WORDS]))
        assert row[CONFIDENCE] == round(10_000 * (by_table if row[READ] else 0.2))


@seeded
@given(st.lists(prose | st.text() | st.text(":)(<>/@ b3"), max_size=4))
def test_a_text_scores_the_same_alone_and_in_any_batch(model, texts):
    scorer = Scorer(confidence="learned", model=model)
    assert scorer.score(texts).tolist() == [scorer.score([text])[0].tolist() for text in texts]


@seeded
@given(prose | st.text())
def test_the_terms_of_any_text_add_up_to_its_features(text):
    polarities = [term["polarity"] for term in Scorer().terms(text)]
    assert Scorer().score([text])[0, [PTC, DPL]].tolist() == [len(polarities), abs(sum(polarities))]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("he'll see, we’ll see", []),
        ("not <b>good</b>", ["-good"]),
        ("not this<BR/>good<p>never</p>nice", ["+good", "+nice"]),
        ('<a href="great" title="best">awful</a>', ["-awful"]),
        ("5 < 6 and good > bad", ["+good", "-bad"]),
        ("I &lt;3 it, don&#x2019;t hate it", ["+<3", "+hate"]),
        ("not www.best.example/love. Good", ["+Good"]),
        ("see HTTP://x.example/awful,great @so_bad", []),
        ("great:) at 10:30 (see below): 1:3", ["+great", "+:)"]),
        ("not 👍🏽", ["+👍"]),
        ("not-so-good", ["-good"]),
        ("not cheap - good", ["+good"]),
        ("not 3.5 good", ["-good"]),
        ("𝐠𝐫𝐞𝐚𝐭 won\u00adderful", ["+𝐠𝐫𝐞𝐚𝐭", "+won\u00adderful"]),
        ("とてもgoodです", ["+good"]),
        ("bad\0good\ud800", ["-bad", "+good"]),
    ],
)
def test_markup_and_symbols_yield_the_terms_that_a_reader_sees(text, terms):
    assert [" +-"[term["polarity"]] + term["term"] for term in Scorer().terms(text)] == terms


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        ("good", "very good"),
        ("bad", "slightly bad"),
        ("good", "good!!"),
        ("great but dirty", "dirty but great"),
        ("not good", "not what we had in mind and still good"),
    ],
)
def test_emphasis_moves_the_untrained_stars(lower, higher):
    low, high = Scorer().score([lower, higher])[:, STARS]
    assert low < high


def test_no_texts_give_no_rows():
    rows = Scorer().score([])
    assert (rows.shape, rows.dtype) == ((0, 6), np.int32)


def test_the_longest_text_is_counted_in_full_and_disturbs_no_other():
    rows = Scorer().score(["bad", "good " * 20_000, "bad"])
    assert rows[:, PTC].tolist() == [1, 20_000, 1]


def test_each_setting_that_changes_scores_changes_the_fingerprint(lexicon, model):
    scorers = [
        Scorer(),
        Scorer("vader"),
        Scorer(confidence="none"),
        Scorer(confidence="ptd"),
        Scorer(confidence="interpolated"),
        Scorer(lexicon=lexicon),
        Scorer(model=model),
        Scorer(confidence="learned", model=model),
    ]
    fingerprints = {scorer.fingerprint for scorer in scorers}
    assert len(fingerprints) == len(scorers)
    assert all(re.fullmatch("[0-9a-f]{16}", fingerprint) for fingerprint in fingerprints)


def test_a_setting_without_effect_leaves_the_fingerprint(model):
    assert Scorer("vader", model=model).fingerprint == Scorer("vader").fingerprint
    assert Scorer(confidence="learned").fingerprint == Scorer(confidence="ptd").fingerprint


def test_another_process_has_the_same_fingerprint_and_loads_no_optimizer():
    code = "import sys, streamer.text as t; print(t.Scorer().fingerprint, 'scipy.optimize' in sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == [Scorer().fingerprint, "False"]


def test_an_unknown_converter_is_refused_by_name():
    with pytest.raises(StreamerError, match="one of auto, neural, vader, not 'bert'"):
        Scorer("bert")


def test_a_scorer_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Scorer().converter = "vader"


def test_threads_that_share_a_scorer_get_the_scores_of_one_thread(model):
    texts = generated_reviews(400)[0]
    batches = [texts[start:] for start in range(0, 400, 10)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(Scorer(model=model).score, batches))
    assert np.array_equal(np.vstack(together), np.vstack(list(map(Scorer(model=model).score, batches))))


def test_a_used_scorer_can_go_to_another_process():
    scorer = Scorer(confidence="none")
    said = scorer.describe(["not good"])
    assert pickle.loads(pickle.dumps(scorer)).describe(["not good"]) == said
