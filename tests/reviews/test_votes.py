from itertools import permutations

import pytest

from streamer.events import Checkin, Deletion, Post, Vote
from tests.reviews.helpers import METHODS, review, vote

T = 1_600_000_000


def counts(shop, item="book"):
    return shop.scores(item, method="votes")


@pytest.mark.parametrize("method", METHODS)
def test_a_vote_changes_the_very_next_answer_and_withdrawing_it_restores_the_last(shop, method):
    shop.add(review("ann", "book", "A gripping plot"), review("bob", "book", "Such lovely drawings"))
    before = shop.ranking.rank("book", "reader", 10, method)
    shop.add(vote("reader", "bob/book"))
    assert shop.order("book", "reader", method) == ["bob", "ann"]
    shop.add(vote("reader", "bob/book", -1))
    assert shop.order("book", "reader", method) == ["ann", "bob"]
    shop.add(vote("reader", "bob/book", 0))
    assert shop.ranking.rank("book", "reader", 10, method) == before


def test_a_vote_that_came_before_its_post_counts_once_the_post_is_there(shop):
    shop.add(review("ann", "book"), vote("reader", "bob/book"))
    assert shop.scores("book", "reader", "empathy") == {"ann": 0}
    shop.add(review("bob", "book", "Dull"))
    assert counts(shop) == {"bob": 1, "ann": 0}
    assert shop.order("book", "reader", "empathy")[0] == "bob"


@pytest.mark.parametrize("method", METHODS)
def test_a_vote_on_ones_own_post_has_no_effect(shop, method):
    shop.add(review("ann", "book"), review("bob", "book", "Dull"), vote("cat", "bob/book"))
    before = [shop.scores("book", reader, method) for reader in ("bob", "cat")]
    shop.add(vote("bob", "bob/book"))
    assert [shop.scores("book", reader, method) for reader in ("bob", "cat")] == before


def test_a_vote_with_no_item_counts_for_every_post_with_that_id(shop):
    shop.add(review("ann", "book", id="1"), review("bob", "film", id="1"))
    shop.add(vote("cat", "1"), vote("dan", "1", item="film"))
    assert (counts(shop), counts(shop, "film")) == ({"ann": 1}, {"bob": 2})


@pytest.mark.parametrize(("named_at", "expected"), [(T - 1, 1), (T + 1, 0)])
def test_of_a_vote_with_an_item_and_one_without_the_later_wins(shop, named_at, expected):
    shop.add(review("ann", "book", id="1"), review("bob", "film", id="1"))
    shop.add(vote("cat", "1", 0, item="book", time=named_at), vote("cat", "1", 1, time=T))
    assert (counts(shop), counts(shop, "film")) == ({"ann": expected}, {"bob": 1})
    assert ("ann" in shop.ranking.ranker.trust("cat")) == bool(expected)


@pytest.mark.parametrize("times", [*permutations(range(3))])
def test_where_authors_share_an_id_the_latest_vote_that_fits_each_review_counts(shop, times):
    shop.add(review("ann", "book", id="1"), review("bob", "book", id="1"))
    named = [{}, {"item": "book"}, {"item": "book", "post_author": "ann"}]
    for values in ((1, -1, 1), (0, 1, -1), (1, 1, 0), (-1, 0, 1)):
        times = [time + 3 for time in times]
        for fields, value, time in zip(named, values, times, strict=True):
            shop.add(Vote(user="cat", post="1", value=value, time=T + time, **fields))
        cast = list(zip(times, values, strict=True))
        expected = {"ann": max(cast)[1], "bob": max(cast[:2])[1]}
        assert {r["user"]: r["vote"] for r in shop.ranking.rank("book", "cat", 2, "votes")} == expected
        assert counts(shop) == {user: max(value, 0) for user, value in expected.items()}


@pytest.mark.parametrize("erased", ["ann", "cat"])
def test_a_vote_that_names_an_author_is_erased_with_either_of_the_two(shop, erased):
    named = Vote(user="cat", post="1", item="book", post_author="ann", value=1, time=T)
    shop.add(review("ann", "book", id="1"), named)
    shop.reopen()
    assert counts(shop) == {"ann": 1}
    for event in (Deletion(user=erased), named):
        shop.add(event)
        assert not list(shop.state.store.facts("votes"))
        assert not list(shop.state.store.tables.scan("meta", b"voted/"))


def test_most_votes_adds_helpful_counts_and_ignores_votes_against(shop):
    shop.add(review("ann", "book", helpful=2), review("bob", "book", helpful=1))
    shop.add(vote("cat", "bob/book"), vote("dan", "bob/book"), vote("eve", "bob/book", -1))
    assert counts(shop) == {"bob": 3, "ann": 2}


def test_erasing_a_voter_takes_their_votes_away(shop):
    shop.add(review("ann", "book"), vote("cat", "ann/book"))
    assert counts(shop) == {"ann": 1}
    shop.add(Deletion(user="cat"))
    assert counts(shop) == {"ann": 0}


def test_stored_votes_count_after_a_restart(shop):
    shop.add(review("ann", "book"), vote("cat", "ann/book"), vote("cat", "bob/book"))
    shop.reopen()
    shop.add(review("bob", "book"))
    assert counts(shop) == {"ann": 1, "bob": 1}


def test_only_posts_and_checkins_with_text_are_reviews(shop):
    shop.add(
        Post(user="ann", item="cafe", id="1", stars=5),
        Checkin(user="bob", item="cafe", id="2"),
        Checkin(user="cat", item="cafe", id="3", text="Wonderful cake"),
        review("dan", "cafe", "Wonderful cake", stars=2),
        vote("eve", "1"),
    )
    cat, dan = shop.ranking.rank("cafe", "eve", 10, "votes")
    assert (cat["id"], cat["stars"]) == (
        "3",
        shop.state.scorers.current.describe(["Wonderful cake"])[0]["stars"],
    )
    assert dan.items() >= {"id": "dan/cafe", "user": "dan", "text": "Wonderful cake", "stars": 2}.items()
