"""Answers depend on what the index holds, and on nothing about how it got there."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer.index import Index
from tests.rank.worlds import METHODS, Feedback, all_answers, index_of, listed, put, random_world, view


def describe(index, things, rng):
    for item in things:
        index.describe(item, "categories", rng.sample("abc", rng.randrange(3)))
        index.describe(item, "place", rng.choice([None, (rng.uniform(-0.1, 0.1), rng.uniform(-0.1, 0.1))]))
        index.describe(item, "hidden", rng.random() < 0.1)
        title = [rng.randrange(1, 30) for _ in range(rng.choice([0, 0, 3]))]
        index.set_terms([item], "title", np.array([title + [0] * (14 - len(title))]))


def with_views(world):
    people, things, feedbacks, contacts = world
    views = {pair: view(time=feedbacks[pair].time) for pair in list(feedbacks)[::4]}
    return people, things, feedbacks | views, contacts


def by_a_winding_road(world, noise, rng, batch):
    """Store other data first, replace or remove it in shuffled batches, and ask questions all along."""
    people, things, feedbacks, contacts = world
    index = Index()
    describe(index, noise[1][::-1], rng)
    index.add_interactions(noise[3])
    final = {pair: Feedback() for pair in noise[2]} | feedbacks
    for stage in (noise[2], final):
        pairs = rng.sample(list(stage), len(stage))
        for start in range(0, len(pairs), batch):
            put(index, {pair: stage[pair] for pair in pairs[start : start + batch]})
            listed(index, rng.choice(people), method=rng.choice(METHODS))
    changes = [(index.add_interactions, row) for row in contacts]
    changes += [(index.remove_interactions, row) for row in noise[3]]
    for change, row in rng.sample(changes, len(changes)):
        change([row])
        listed(index, rng.choice([row.user, row.to, *people[:2]]))
    describe(index, things, random.Random(0))
    return index


def assert_history_leaves_no_trace(seed, batch, **sizes):
    world = people, things, feedbacks, contacts = with_views(random_world(seed, **sizes))
    direct = index_of(feedbacks, contacts)
    describe(direct, things, random.Random(0))
    noise = with_views(random_world(seed + 1, **sizes))
    winding = by_a_winding_road(world, noise, random.Random(seed), batch)
    asked = people[:8] + noise[0][:2] + people[-2:]
    assert all_answers(winding, asked, things[:20]) == all_answers(direct, asked, things[:20])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 20))
def test_order_removals_and_queries_change_no_answer(seed, batch):
    assert_history_leaves_no_trace(seed, batch)


@pytest.mark.parametrize(("users", "items"), [(3000, 40), (40, 3000), (700, 700)])
def test_past_every_work_bound_they_change_no_answer_either(users, items):
    assert_history_leaves_no_trace(7, 500, users=users, items=items, feedbacks=30_000, contacts=4000)


def test_an_emptied_index_answers_like_a_new_one():
    people, things, feedbacks, contacts = random_world(3, users=300, feedbacks=2000)
    index = index_of(feedbacks, contacts)
    listed(index, people[0])
    put(index, dict.fromkeys(feedbacks, Feedback()))
    index.remove_interactions(contacts)
    assert all_answers(index, people[:5], things) == all_answers(Index(), people[:5], things)
