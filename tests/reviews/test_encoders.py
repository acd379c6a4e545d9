import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from streamer.engine.reviews.doc2vec import MODEL_FILE, load_doc2vec, train_doc2vec
from streamer.engine.state import State
from streamer.errors import StreamerError
from streamer.reviews import Doc2VecEncoder, StreamEncoder
from streamer.reviews.encoders import doc2vec
from streamer.reviews.encoders.base import cosines
from tests.reviews.generated import reviews, text_by
from tests.reviews.helpers import need_gensim, review, vote

AUTHORS = [f"w{n}" for n in range(6)]
UNSEEN = [text_by(author, Random(99)) for author in AUTHORS]


def fit(posts):
    need_gensim()
    return Doc2VecEncoder.fit([post.text for post in posts], [post.user for post in posts])


@pytest.fixture(scope="module")
def fitted():
    return fit(reviews())


@pytest.fixture(params=["stream", "doc2vec"])
def encoder(request):
    return StreamEncoder() if request.param == "stream" else request.getfixturevalue("fitted")


def test_a_vector_does_not_depend_on_the_texts_around_it(encoder):
    texts = [*UNSEEN, "", "?", "😊 \ud800"]
    together = encoder.encode(texts)
    assert np.isfinite(together).all()
    assert np.array_equal(together[::-1], np.vstack([encoder.encode([text]) for text in reversed(texts)]))


def test_the_author_of_an_unseen_review_is_the_likeliest(shop, encoder):
    shop.add(*reviews())
    shop.ranking.ranker.use(encoder)
    confidence = shop.ranking.ranker.authors.authorship(UNSEEN, AUTHORS)
    assert confidence.argmax(axis=1).tolist() == list(range(6))
    assert confidence.sum(axis=1) == pytest.approx(1)


def test_empathy_puts_first_the_author_who_was_voted_for(shop, encoder):
    shop.add(*reviews(), vote("reader", "4-0"), vote("reader", "1-0", -1))
    shop.ranking.ranker.use(encoder)
    order = shop.order("i7", "reader", "empathy")
    assert (order[0], order[-1]) == ("w4", "w1")


def test_the_streaming_likeness_ignores_case_and_is_low_for_other_words():
    vectors = StreamEncoder().encode(["Warm valve tone", "WARM VALVE TONE", "Quick shipping, good box"])
    same, other = cosines(vectors[:1], vectors[1:])[0]
    assert same == pytest.approx(1, abs=0.01)
    assert abs(other) < 0.2


def test_doc2vec_gives_a_later_author_its_usual_confidence(fitted):
    assert 1 / 6 < fitted.authorship(UNSEEN[:1], ["newcomer"], None).item() <= 1


def test_a_network_over_two_authors_gives_each_a_probability():
    confidence = fit(reviews(authors=2)).authorship(UNSEEN[:2], AUTHORS[:2], None)
    assert confidence.argmax(axis=1).tolist() == [0, 1]


def test_a_saved_model_gives_the_same_vectors_in_another_process(fitted, tmp_path):
    (tmp_path / "model").write_bytes(fitted.to_bytes())
    script = (
        "import sys; from streamer.reviews import Doc2VecEncoder as E;"
        "e = E.from_bytes(open(sys.argv[1], 'rb').read()); print(e.encode(sys.argv[2:]).tolist())"
    )
    command = [sys.executable, "-c", script, tmp_path / "model", *UNSEEN]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "7"}, text=True)
    assert printed.strip() == str(fitted.encode(UNSEEN).tolist())


def test_training_works_read_only_beside_a_server_which_can_then_use_the_model(shop):
    need_gensim()
    shop.add(*reviews(), vote("reader", "4-0"))
    by_stream = shop.scores("i7", "reader", "empathy")
    beside = State(shop.path, read_only=True)
    try:
        report = train_doc2vec(beside)
    finally:
        beside.close()
    assert (report["reviews"], report["authors"]) == (120, 6)
    assert [path.name for path in shop.path.glob("doc2vec*")] == [MODEL_FILE]
    shop.ranking.use_encoder("doc2vec")
    assert shop.scores("i7", "reader", "empathy") != by_stream
    shop.ranking.use_encoder("stream")
    assert shop.scores("i7", "reader", "empathy") == by_stream


def test_a_missing_model_says_how_to_make_one(shop):
    with pytest.raises(StreamerError, match="Run `streamer train --reviews`"):
        shop.ranking.use_encoder("doc2vec")


@pytest.mark.parametrize("keep", [0, 3, 5_000])
def test_a_truncated_model_is_called_damaged(shop, fitted, keep):
    (shop.path / MODEL_FILE).write_bytes(fitted.to_bytes()[:keep])
    with pytest.raises(StreamerError, match=r"damaged.*train --reviews"):
        load_doc2vec(shop.state)


def test_a_model_of_another_format_is_refused(shop, fitted, monkeypatch):
    (shop.path / MODEL_FILE).write_bytes(fitted.to_bytes())
    monkeypatch.setattr(doc2vec, "FORMAT", 0)
    with pytest.raises(StreamerError, match="has format 1"):
        load_doc2vec(shop.state)


def test_training_on_one_author_is_refused(shop):
    need_gensim()
    shop.add(review("ann", "book", "so so good good"))
    with pytest.raises(StreamerError, match="two authors"):
        train_doc2vec(shop.state)


def test_without_gensim_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(StreamerError, match="`papers` extra"):
        fit(reviews())
