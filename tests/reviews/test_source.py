from streamer.engine.reviews import source as review_source
from streamer.engine.reviews.source import StoredReviews
from streamer.events import Post
from streamer.reviews import EXCERPT
from tests.reviews.helpers import review, vote

T = 1_600_000_000


def source_of(shop):
    return StoredReviews(shop.state.store, shop.state.index)


def test_light_and_prolific_authors_both_give_their_newest_reviews(shop):
    for author, count in {"light": 6, "prolific": 300}.items():
        shop.add(*(review(author, f"i{n}", f"text {n}", time=T - n) for n in range(count)))
        shop.add(Post(user=author, item="rated", stars=3, time=T + 1))
        assert [post.item for post in source_of(shop).by(author, 3, 1000)] == ["i0", "i1", "i2"]
        assert [post.item for post in source_of(shop).by(author, 3, 10)] == ["i0", "i1"]


def test_one_authors_flood_leaves_room_for_the_others(shop, monkeypatch):
    monkeypatch.setattr(review_source, "MOST_POSTS", 20)
    shop.add(*(review("bot", "book", id=f"{n:03}") for n in range(200)), review("ann", "book"))
    reviews, whole = source_of(shop).on("book", ["bot", "ann"])
    assert not whole
    assert len(reviews) <= 20
    assert reviews[-1].user == "ann"
    shop.add(vote("reader", "199"))
    assert shop.ranking.rank("book", None, 1, "votes")[0]["id"] == "199"


def test_long_texts_are_cut_and_end_the_reading_early(shop, monkeypatch):
    monkeypatch.setattr(review_source, "MOST_CHARS", 25_000)
    shop.add(*(review(f"u{n}", "book", "x" * 10_000) for n in range(9)))
    reviews, whole = source_of(shop).on("book", [f"u{n}" for n in range(9)])
    assert not whole
    assert [len(post.text) for post in reviews] == [EXCERPT] * 3


def test_an_audience_is_the_newest_so_many(shop):
    shop.add(*(Post(user=f"u{n}", item="hit", stars=4, time=T + n) for n in range(500)))
    assert source_of(shop).audience("hit", 3) == ["u499", "u498", "u497"]
