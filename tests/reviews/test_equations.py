"""Equations 1 to 6 on an example that is small enough to follow on paper.

The reader votes on the item `known`: for ann's review, against bob's. cat reviewed it twice and has no vote.

    text  vector        conf   by            author  portrait
    a     (1, 0)        0.8    ann           ann     (1, 0)
    b     (0, 1)        0.5    bob           bob     (0, 1)
    c     (0.8, 0.6)    0.5    cat           cat     (0.6, 0.8)
    cc    (1, 0)        0.3    cat           dan     (0.8, 0.6)
                                             eve     (-0.6, 0.8)

eq. 3  trust(ann) = 0.8   trust(bob) = -0.5
eq. 4  trust(cat) = ((0.8 - 0.6) · 0.5 + (1 - 0) · 0.3) / 2 = 0.2
eq. 5  dan: (0.8 · 0.8 - 0.5 · 0.6 + 0.2 · 0.96) / (0.8 + 0.6 + 0.96) = 0.532 / 2.36
       eve: (0.8 · -0.6 - 0.5 · 0.8 + 0.2 · 0.28) / (0.6 + 0.8 + 0.28) = -0.824 / 1.68
"""

import numpy as np
import pytest

from streamer.events import Checkin, Item, Post
from streamer.reviews.encoders.base import fixed
from tests.reviews.helpers import review, vote

VECTORS = {
    "a": (1, 0),
    "b": (0, 1),
    "c": (0.8, 0.6),
    "cc": (1, 0),
    "cc\nc": (0.6, 0.8),
    "d": (0.8, 0.6),
    "e": (-0.6, 0.8),
}
CONFIDENCE = {("a", "ann"): 0.8, ("b", "bob"): 0.5, ("c", "cat"): 0.5, ("cc", "cat"): 0.3}


class TableEncoder:
    def encode(self, texts):
        return fixed(np.array([VECTORS[text] for text in texts], np.float32).reshape(-1, 2))

    def authorship(self, texts, authors, styles):
        return np.array([[CONFIDENCE.get((text, author), 0.01) for author in authors] for text in texts])


def close_to(expected):
    return pytest.approx(expected, abs=1e-3)


@pytest.fixture
def example(shop):
    shop.ranking.ranker.use(TableEncoder())
    shop.add(
        review("ann", "known", "a"),
        review("bob", "known", "b"),
        review("cat", "known", "c", id="c1", time=1_600_000_000),
        review("cat", "known", "cc", id="c2", time=1_600_000_001),
        review("dan", "new", "d"),
        review("eve", "new", "e"),
        vote("reader", "ann/known", 1),
        vote("reader", "bob/known", -1),
        Post(user="ann", item="atlas", stars=1),
        Post(user="cat", item="atlas", stars=5),
        Post(user="bob", item="bible", stars=5),
        Post(user="ann", item="comic", stars=4),
        Post(user="bob", item="comic", stars=4),
        Checkin(user="cat", item="comic"),
    )
    return shop


def test_trust_covers_the_reviewers_of_voted_items_and_follows_equations_3_and_4(example):
    assert example.ranking.ranker.trust("reader") == close_to({"ann": 0.8, "bob": -0.5, "cat": 0.2})


def test_a_vote_on_one_of_an_authors_reviews_puts_them_under_equation_3(example):
    example.add(vote("reader", "c1", -1))
    assert example.ranking.ranker.trust("reader")["cat"] == close_to(-0.5)
    example.add(vote("reader", "c2", 1))
    assert example.ranking.ranker.trust("reader")["cat"] == close_to(-0.5 + 0.3)


def test_empathy_follows_equation_5(example):
    assert example.scores("new", "reader", "empathy") == close_to({"dan": 0.532 / 2.36, "eve": -0.824 / 1.68})


def test_related_items_follow_equations_1_and_2_with_a_visit_as_having_read(example):
    related = example.related("known", "reader")
    assert [item for item, _ in related] == ["atlas", "comic", "bible"]
    assert [score for _, score in related] == close_to([0.8 + 0.2, 0.8 - 0.5 + 0.2, -0.5])


@pytest.mark.parametrize("reader", [None, "stranger"])
def test_without_trust_related_items_go_by_the_share_of_the_audience(example, reader):
    assert example.related("known", reader) == [("comic", 1), ("atlas", 0.666667), ("bible", 0.333333)]


def test_trust_in_someone_who_only_rated_the_item_does_not_count(example):
    assert example.related("bible", "reader") == example.related("bible")


def test_a_hidden_item_is_left_out_and_the_list_is_still_full(example):
    example.add(Item(item="atlas", hidden=True))
    assert [item for item, _ in example.related("known", "reader", k=2)] == ["comic", "bible"]
