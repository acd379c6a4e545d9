import pytest

from streamer.events import Deletion
from streamer.reviews.cache import Cache
from tests.reviews.helpers import review, vote


def put(cache, key, author, size=0):
    def build():
        cache.reads("author", author)
        return key, size

    return cache.get(key, build)


def test_the_entry_used_longest_ago_makes_room():
    cache = Cache(25_000)
    for key in "abac":
        put(cache, key, "ann", 10_000)
    assert [key in cache for key in "abc"] == [True, False, True]
    assert cache.size <= cache.limit


def test_a_value_leaves_with_its_source_even_if_the_value_between_them_was_evicted():
    cache = Cache(5_000)
    cache.get("outer", lambda: (put(cache, "inner", "ann", 10_000), 0))
    assert "outer" in cache
    assert "inner" not in cache
    cache.changed("author", ["bob"])
    assert "outer" in cache
    cache.changed("author", ["ann"])
    assert (len(cache), cache.size) == (0, 0)


def test_a_failed_build_stores_nothing():
    cache = Cache(5_000)
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: (1 / 0, 0))
    assert "key" not in cache


def test_erased_posts_and_votes_leave_nothing_behind(shop):
    shop.add(review("ann", "book"), review("ann", "film"), vote("bob", "ann/book"))
    assert shop.order("film", "bob") == ["ann"]
    ranker = shop.ranking.ranker
    assert len(ranker.cache)
    shop.add(Deletion(user="ann"), Deletion(user="bob"))
    assert (len(ranker.cache), ranker.votes.index.numbers) == (0, {})
