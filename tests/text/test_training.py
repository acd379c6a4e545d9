import random
import zlib

import numpy as np
import pytest

from streamer.errors import StreamerError
from streamer.sample.phrases import review
from streamer.text import CONFIDENCE, MIN_POSTS, READ, STARS, Scorer, balanced_mae, train
from streamer.text.learning import training
from streamer.text.lexical.model import BUCKETS, KNOTS, SUMMARY, WORD_SLOTS, Fit, pack_model
from tests.text.samples import TELLING, generated_reviews

pytestmark = pytest.mark.filterwarnings("error")


def error_on_new_reviews(model):
    texts, stars, _ = generated_reviews(500, seed=99)
    return balanced_mae(Scorer(model=model).score(texts)[:, STARS] / 10_000, stars)


def test_words_that_no_lexicon_knows_are_learned(model):
    assert error_on_new_reviews(model) < 0.65 < 1 < error_on_new_reviews(None)


def test_the_result_reports_both_errors_on_held_out_posts():
    result = train(*generated_reviews(600))
    assert (result.adopted, result.posts) == (True, 600)
    assert 0 < result.error < result.previous_error


def test_word_order_is_learned_from_pairs():
    texts, stars, authors = generated_reviews(600)
    texts = [f"{n} {'tip top' if given == 5 else 'top tip'}" for n, given in enumerate(stars)]
    high, low = Scorer(model=train(texts, stars, authors).model).score(["x tip top", "x top tip"])[:, STARS]
    assert high > low + 10_000


def test_order_and_repeats_change_nothing():
    texts, stars, authors = generated_reviews(500)
    texts, stars, authors = texts + texts[:9], np.append(stars, 6 - stars[:9]), authors + authors[:9]
    order = np.random.default_rng(0).permutation([*range(509), *range(200)])
    shuffled = train([texts[i] for i in order], stars[order], [authors[i] for i in order])
    assert shuffled == train(texts, stars, authors)
    assert (shuffled.adopted, shuffled.posts) == (True, 500)


def test_a_better_model_replaces_the_current_one_and_a_worse_one_does_not():
    texts, stars, authors = generated_reviews(1000)
    upside_down = train(texts, 6 - stars, authors).model
    better = train(texts, stars, authors, upside_down)
    assert better.adopted
    worse = train([text[:25] for text in texts[:400]], stars[:400], authors[:400], better.model)
    assert worse.error > worse.previous_error
    assert (worse.model, worse.adopted) == (None, False)


def test_the_same_examples_again_give_no_new_model(model):
    again = train(*generated_reviews(1500), model)
    assert (again.adopted, again.error) == (False, again.previous_error)


@pytest.mark.parametrize("seed", range(5))
def test_stars_that_are_noise_give_no_model(seed):
    texts, stars, authors = generated_reviews(600, seed)
    result = train(texts, np.random.default_rng(seed).permutation(stars), authors)
    assert (result.model, result.adopted) == (None, False)


def test_one_star_value_gives_no_model():
    texts, _, authors = generated_reviews(400)
    assert not train(texts, np.full(400, 5.0), authors).adopted


@pytest.mark.parametrize("text", ["same", "@nobody"])
def test_one_text_from_everybody_gives_no_model(text):
    _, stars, _ = generated_reviews(400)
    assert not train([text] * 400, stars, [str(n) for n in range(400)]).adopted


@pytest.mark.parametrize("authors", [1, 2, 3])
def test_very_few_authors_are_enough(authors):
    assert error_on_new_reviews(train(*generated_reviews(800, authors=authors)).model) < 0.75


@pytest.mark.parametrize("count", [0, 1, MIN_POSTS - 1])
def test_too_few_examples_give_no_model(count):
    assert train(*generated_reviews(count))[:3] == (None, False, count)


@pytest.mark.parametrize(("limit", "value"), [("MAX_POSTS", 400), ("_MAX_TOTAL_CHARACTERS", 26_000)])
def test_too_many_examples_are_sampled(monkeypatch, limit, value):
    monkeypatch.setattr(training, limit, value)
    assert MIN_POSTS < train(*generated_reviews(1000)).posts < 500


@pytest.mark.parametrize("stars", [[0.0], [np.nan], [3.0, 3.0]])
def test_stars_that_cannot_be_right_are_refused(stars):
    with pytest.raises(StreamerError, match="Training needs stars"):
        train(["good"], np.array(stars), ["ann"])


def test_a_model_fits_one_record_and_holds_no_words(model):
    content = zlib.decompress(model[1:])
    assert len(model) < 900_000
    assert not any(word.encode() in content for words in TELLING.values() for word in words.split())


def test_another_lexicon_leaves_a_models_stars(model, lexicon):
    texts = ["not good, quorish but trouble-free :)", "naïve zorbid", "happy blen"]
    own, default = (Scorer(lexicon=chosen, model=model).score(texts) for chosen in (lexicon, None))
    assert own[:, STARS].tolist() == default[:, STARS].tolist()
    assert own.tolist() != default.tolist()


def test_learned_confidence_is_lower_where_the_model_errs_and_higher_with_terms(model):
    texts, stars, _ = generated_reviews(500, seed=99)
    confidence = Scorer(confidence="learned", model=model).score(texts)[:, CONFIDENCE]
    assert confidence[stars <= 3].mean() < 0.8 * confidence[stars == 5].mean()
    with_terms = Scorer(confidence="learned", model=model).score([text + " good" * 4 for text in texts])
    assert with_terms[:, CONFIDENCE].mean() > confidence.mean()


def test_a_stored_model_keeps_its_meaning():
    """If this fails, the tokens or buckets have changed under stored models: they need a new version byte."""
    coefficients = np.append(np.arange(BUCKETS) % 101 / 50 - 1, np.full(SUMMARY, 0.1))
    model = pack_model(Fit(coefficients, KNOTS / 7, 0), np.ones(WORD_SLOTS))
    texts = ["It wasn't very good, but extraordinarily well-made!", "とても良い 😍 :) café"]
    assert Scorer(confidence="learned", model=model).score(texts)[:, :2].tolist() == [
        [32251, 4403],
        [37247, 6133],
    ]


def shop(reviews, complaints, seed=0):
    """Generated reviews in which complaints are rare."""
    rng = random.Random(seed)
    stars = [rng.choice([1, 2]) for _ in range(complaints)] + rng.choices(
        [3, 4, 5], [1, 4, 12], k=reviews - complaints
    )
    return (
        [review(rng, "pizza", given) for given in stars],
        np.array(stars, float),
        list(map(str, range(reviews))),
    )


def test_complaints_read_as_complaints_after_training_on_mostly_praise():
    result = train(*shop(750, complaints=30))
    assert result.adopted
    scorer, (texts, stars, _) = Scorer(model=result.model), shop(1000, complaints=500, seed=1)
    read = scorer.score(texts)[:, STARS] / 10_000
    assert np.mean(read[stars < 3] < 3) > 0.85
    assert np.mean(read[stars > 3] > 3) > 0.85
    hate, love = scorer.describe(["I hate it", "I love it"])
    assert hate["stars"] < 2 < 4 < love["stars"]


def test_praise_alone_teaches_nothing():
    result = train(*shop(750, complaints=3))
    assert (result.adopted, result.complaints) == (False, 3)


def in_kana(texts):
    return [
        text.translate({letter: letter - ord("a") + ord("ぁ") for letter in range(97, 123)}) for text in texts
    ]


def test_a_language_is_read_once_it_has_enough_examples_and_not_before():
    texts, stars, authors = generated_reviews(900)
    new, new_stars, _ = generated_reviews(200, seed=5)
    few = train(in_kana(texts[:40]) + texts[40:], stars, authors).model
    assert Scorer(model=few).score(new)[:, READ].mean() > 0.9
    assert not Scorer(model=few).score(in_kana(new))[:, READ].any()

    rows = Scorer(model=train(in_kana(texts), stars, authors).model).score(in_kana(new))
    assert np.mean(rows[new_stars == 5, STARS] > 30_000) > 0.9
    assert np.mean(rows[new_stars == 1, STARS] < 30_000) > 0.8
    assert np.median(rows[new_stars == 5, CONFIDENCE]) > 5_000
