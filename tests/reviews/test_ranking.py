from random import Random

import pytest

from streamer.errors import StreamerError
from streamer.events import Post
from streamer.reviews import EXCERPT, items
from tests.reviews.helpers import METHODS, review, vote


def test_a_good_share_beats_many_votes_and_a_single_vote(shop):
    shop.add(*(review(user, "book") for user in ("lucky", "loud", "sound")))
    shop.add(vote("v0", "lucky/book"), *(vote(f"v{n}", "sound/book") for n in range(9)))
    shop.add(*(vote(f"v{n}", "loud/book", 1 if n < 12 else -1) for n in range(24)))
    assert shop.order("book") == ["sound", "lucky", "loud"]
    assert shop.order("book", method="votes") == ["loud", "sound", "lucky"]


def test_readers_who_voted_alike_decide_between_equal_reviews(shop):
    shop.add(review("ann", "new"), review("bob", "new"), *(review(f"w{n}", "old") for n in range(10)))
    for voter, side in {"left": 1, "l2": 1, "l3": 1, "right": -1, "r2": -1, "r3": -1}.items():
        shop.add(*(vote(voter, f"w{n}/old", side * (-1) ** n) for n in range(10)))
        if len(voter) == 2:
            shop.add(vote(voter, "ann/new", side), vote(voter, "bob/new", -side))
    assert shop.order("new", "left") == ["ann", "bob"]
    assert shop.order("new", "right") == ["bob", "ann"]


def test_a_reader_who_never_voted_gets_helpful_reviews_and_those_of_rating_neighbours(shop):
    shop.add(
        review("ann", "book"),
        review("bob", "book", helpful=30),
        review("twin", "book"),
        review("zed", "book"),
    )
    for item, stars in {"x": 5, "y": 1, "z": 4}.items():
        shop.add(*(Post(user=user, item=item, stars=stars) for user in ("reader", "twin")))
    shop.add(vote("twin", "zed/book"), vote("stranger", "ann/book"))
    assert shop.order("book") == ["bob", "ann", "zed", "twin"]
    scores = shop.scores("book", "reader")
    assert scores["bob"] > scores["zed"] > scores["ann"]
    assert scores["twin"] > shop.scores("book")["twin"]


@pytest.mark.parametrize("method", ["default", "empathy"])
def test_japanese_reviews_on_what_the_reader_cares_for_come_first(shop, method):
    shop.add(
        review("aki", "manga", "作画がとても綺麗で、背景の描き込みに見とれました。"),
        review("ken", "manga", "物語の伏線が見事で、結末の展開に驚かされた。"),
        review("art", "other", "背景の描き込みが細かく、作画も綺麗です。"),
        review("plot", "other", "伏線の回収と結末の展開がすごい物語だった。"),
        review("post", "other", "配送が遅く、箱も潰れていた。"),
    )
    for reader, value in {"looker": 1, "thinker": -1}.items():
        shop.add(vote(reader, "aki/manga", value), vote(reader, "ken/manga", -value))
    looker, thinker = (shop.order("other", reader, method) for reader in ("looker", "thinker"))
    assert (looker[0], looker[-1]) == ("art", "plot")
    assert (thinker[0], thinker[-1]) == ("plot", "art")


@pytest.mark.parametrize("method", METHODS)
def test_an_item_without_reviews_gives_an_empty_list(shop, method):
    shop.add(review("ann", "book"), vote("bob", "ann/book"), Post(user="ann", item="rated", stars=3))
    assert shop.order("rated", "bob", method) == shop.order("unknown", "bob", method) == []
    assert shop.related("unknown", "bob") == []


def test_equal_scores_go_by_id_and_k_cuts_the_list(shop):
    shop.add(review("ann", "book", id="c"), review("bob", "book", id="a"), review("cat", "book", id="b"))
    assert shop.order("book", k=2) == ["bob", "cat"]


def test_a_long_text_is_returned_whole(shop):
    text = "long " * EXCERPT + "end"
    shop.add(review("ann", "book", text), vote("bob", "ann/book"))
    assert shop.ranking.rank("book", "bob", 1, "default")[0]["text"] == text


def test_an_unknown_method_or_encoder_is_refused_by_name(shop):
    with pytest.raises(StreamerError, match=r"'best'.*default, empathy, votes"):
        shop.ranking.rank("book", None, 1, "best")
    with pytest.raises(StreamerError, match=r"'bert'.*stream, doc2vec"):
        shop.ranking.use_encoder("bert")


def test_a_shortlist_keeps_the_helpful_the_voted_the_newest_and_the_trusted(shop, monkeypatch):
    monkeypatch.setattr(items, "SHORTLIST", 4)
    monkeypatch.setattr(items, "EXTRA", 2)
    shop.add(*(review(f"u{n}", "hit", time=1_600_000_000 + n, helpful=9 * (n == 1)) for n in range(60)))

    def shortlist(reader="someone"):
        return [ranked.key[0] for ranked in shop.ranking.ranker.rank("hit", reader, 100, "empathy", {})[0]]

    shop.add(review("x", "film"), vote("someone", "x/film"))
    assert "u2" not in shortlist()
    shop.add(vote("fan", "u2/hit"), review("u3", "other"), vote("reader", "u3/other"))
    listed = shortlist()
    assert {"u1", "u2", "u58", "u59"} <= set(listed)
    assert "u3" not in listed
    assert "u3" in shortlist("reader")
    assert len(listed) <= 4 + 2 + 2
    assert shop.order("hit", "someone", "empathy")[: len(listed)] == listed


@pytest.mark.parametrize("reader", [None, "u0"])
def test_a_short_page_reads_few_reviews_and_is_the_start_of_the_whole_order(shop, reader):
    rng = Random(0)
    shop.add(*(Post(user=f"u{n}", item="other", stars=5) for n in range(0, 200, 9)))
    for n in range(260):
        text = " ".join(f"word{rng.randrange(rng.choice([2, 999]))}" for _ in range(rng.randrange(1, 150)))
        time, helpful = 1_600_000_000 + rng.randrange(10**8), rng.random() < 0.02
        shop.add(review(f"u{n % 200}", "hit", text, id=n, time=time, helpful=int(helpful)))
    shop.add(vote("u9", "5"), vote("u9", "7", -1))
    first = shop.ranking.rank("hit", reader, 3, "default")
    assert len(shop.ranking.ranker.cache) < 40
    assert first == shop.ranking.rank("hit", reader, 1000, "default")[:3]

    ranker, closeness = shop.ranking.ranker, shop.ranking._neighbors(reader) if reader else {}
    all_at_once = ranker._best_of(ranker.items.candidates("hit"), reader, 1000, "default", closeness)
    one_by_one, whole = ranker.rank("hit", reader, 1000, "default", closeness)
    assert whole and [each[:2] for each in one_by_one] == [each[:2] for each in all_at_once]


def test_a_voter_gets_a_trusted_authors_review_from_beyond_the_leading_ones(shop, monkeypatch):
    monkeypatch.setattr(items, "LEADING", 3)
    shop.add(
        *(review(f"u{n}", "hit", f"Review number {n}", time=1_600_000_000 + n * 10**6) for n in range(20))
    )
    text = "Sturdy hinges, and a quiet whistle"
    shop.add(review("old", "hit", text, time=10**9), review("old", "pot", text), vote("reader", "old/pot"))
    anyone, personal = shop.order("hit"), shop.order("hit", "reader")
    assert anyone[-1] == personal[0] == "old"
    assert personal[4:] == anyone[3:-1]
    assert all(shop.order("hit", "reader", k=k) == personal[:k] for k in (2, 4, 9))
