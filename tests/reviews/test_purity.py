"""Answers depend on the facts alone: not on their order or repeats, on earlier queries, or on the cache."""

from random import Random

import pytest

from streamer import steps
from streamer.engine.reviews import source as review_source
from streamer.engine.writes.stamps import live_stamps
from streamer.events import Checkin, Deletion, Item, Post
from streamer.reviews import authors, items, ranker, readers, unvoted
from tests.reviews.helpers import METHODS, vote
from tests.support.facts import facts_for

USERS = [f"u{n}" for n in range(7)]
ITEMS = ["book", "film", "game"]
IDS = [str(n) for n in range(8)]
WORDS = ["great", "awful", "plot", "art", "not", "slow", "物語", "綺麗", "!"]
QUESTIONS = [(item, reader) for item in ITEMS for reader in (None, *USERS[:4])]


def some_event(rng):
    user, item, post = rng.choice(USERS), rng.choice(ITEMS), rng.choice(IDS)
    time, text = 1_600_000_000 + rng.randrange(40), " ".join(rng.choices(WORDS, k=4))
    choices = [
        Post(user=user, item=item, id=post, text=text, helpful=rng.randrange(3), time=time),
        Post(user=user, item=item, id=post, stars=rng.randint(1, 5), time=time),
        Checkin(user=user, item=item, id=post, text=rng.choice([text, None]), time=time),
        vote(user, post, rng.choice([1, 1, -1, 0]), item=rng.choice([item, None]), time=time),
        Deletion(
            **rng.choice([{"user": user}, {"item": item}, {"user": user, "post": post}]), time=time - 15
        ),
        Item(item=item, hidden=rng.random() < 0.5, time=time),
    ]
    return rng.choices(choices, [10, 3, 2, 22, 1, 1])[0]


def answers(shop, questions):
    return [
        [
            shop.ranking.related(item, reader, 5),
            *(shop.ranking.rank(item, reader, 50, method) for method in METHODS),
        ]
        for item, reader in questions
    ]


@pytest.fixture(params=["roomy", "tight"])
def limits(request, monkeypatch):
    """With tight limits, every shortlist and cut-off is reached."""
    if request.param == "tight":
        for module, values in {
            items: {"SHORTLIST": 3, "EXTRA": 1, "LEADING": 2, "VOTERS": 4, "_FEW_VOTES": 1},
            readers: {"OPINIONS": 5, "RATED": 3, "ITEMS": 1, "UNRATED": 2},
            authors: {"VECTOR_REVIEWS": 1, "STYLE_REVIEWS": 2},
            review_source: {"MOST_POSTS": 9, "_FEW_POSTS": 2},
            ranker: {"_FEW": 1},
            unvoted: {"REVIEWERS": 3, "REVIEWS": 4, "BY_ONE": 2},
        }.items():
            for name, value in values.items():
                monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("limits")
def test_order_repeats_and_queries_along_the_way_change_no_answer(new_shop, seed):
    rng, direct, winding = Random(seed), new_shop(), new_shop()
    events = [some_event(rng) for _ in range(130)]
    facts = facts_for(direct.state, events, live_stamps(len(events)))
    direct.state.apply(facts)
    expected = answers(direct, QUESTIONS)
    assert any(row["score"] for _, _, by_empathy, _ in expected for row in by_empathy)

    winding.ranking.ranker.cache.limit = rng.choice([60_000, 10**8])
    arrivals = rng.sample(facts * 2, 2 * len(facts))
    while arrivals:
        size = rng.randint(1, 6)
        winding.state.apply(arrivals[:size])
        del arrivals[:size]
        answers(winding, rng.sample(QUESTIONS, 2))
    assert answers(winding, QUESTIONS) == expected
    winding.reopen()
    assert answers(winding, QUESTIONS) == expected


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.usefixtures("limits")
def test_after_any_one_event_cached_answers_equal_fresh_ones(shop, seed):
    rng = Random(seed)
    shop.add(*(some_event(rng) for _ in range(50)))
    questions = rng.sample(QUESTIONS, 5)
    for _ in range(60):
        shop.add(some_event(rng))
        cached = answers(shop, questions)
        shop.ranking.ranker.cache.clear()
        assert answers(shop, questions) == cached


@pytest.mark.parametrize("cache_bytes", [0, 10**8])
@pytest.mark.parametrize("method", METHODS)
def test_a_read_in_slices_with_writes_between_answers_for_the_state_at_its_end(
    shop, monkeypatch, method, cache_bytes
):
    rng = Random(1)
    shop.add(*(some_event(rng) for _ in range(80)))
    shop.ranking.ranker.cache.limit = cache_bytes
    monkeypatch.setattr(steps, "SLICE_SECONDS", 0)
    reading, slices = shop.ranking.rank_in_steps("book", "u1", 10, method), 0
    with pytest.raises(StopIteration) as done:
        while True:
            steps.run_slice(reading)
            shop.add(some_event(rng))
            slices += 1
    shop.ranking.ranker.cache.clear()
    assert slices > 3 and done.value.value == shop.ranking.rank("book", "u1", 10, method)
