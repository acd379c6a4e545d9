import random

import numpy as np
import pytest
from msgspec.structs import replace

from streamer import Checkin, Interaction, Item, Post
from streamer.engine.models.past import past_of
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import FileStamps
from streamer.evaluate.product import scored
from streamer.rank import model
from streamer.rank.features.matrix import FEATURES
from streamer.rank.training import fitting
from streamer.rank.training.examples import by_hiding, examples_of, in_time
from streamer.text import Scorer
from streamer.units import SECOND, UNDATED

DAY = 86_400
START = 1_600_000_000
WORDS = ["Lisbon", "Oslo", "Cairo", "Quito", "Hanoi", "Perth"]


def past(events, change=lambda post: post):
    facts = facts_of(events, FileStamps()(events))
    posts, interactions, items = (
        [fact for fact in facts if fact.table == table] for table in ("posts", "interactions", "items")
    )
    return past_of([scored(list(map(change, posts)), Scorer().score)], interactions, items)


def anything(seed, days):
    """Generated events of every kind, many of them on pairs that already have some."""
    rng = random.Random(seed)
    for day in days:
        for _ in range(25):
            pair = {
                "user": f"u{rng.randrange(30)}",
                "item": f"i{rng.randrange(60)}",
                "time": START + day * DAY,
            }
            yield rng.choice(
                [
                    Post(stars=rng.randint(1, 5), text=f"In {rng.choice(WORDS)}", **pair),
                    Checkin(action=rng.choice(["view", "cart", "purchase", "return", "dismiss"]), **pair),
                    Interaction(user=pair["user"], to=f"u{rng.randrange(30)}", time=pair["time"]),
                ]
            )


@pytest.mark.parametrize("user", ["u1", "u2", "u3"])
def test_changing_later_events_leaves_an_examples_features_as_they_were(user):
    titles = [Item(item=f"i{n}", title=WORDS[n % 6]) for n in range(20)]
    earlier = [*titles, *anything(0, range(20))]
    targets = [
        Post(user=user, item=f"i{n}", stars=5, text="In Oslo", time=START + 20 * DAY) for n in range(60)
    ]

    def features(earlier, later):
        timeline = past([*earlier, *targets, *later])
        events, number = timeline.events, timeline.index.user_map.number(user)
        moment = np.flatnonzero((events["user"] == number) & (events["time"] == (START + 20 * DAY) * SECOND))
        [example] = in_time(timeline, [moment])
        return example.features

    alone = features(earlier, [])
    assert {FEATURES[row].split(".")[0] for row in np.flatnonzero(alone.any(axis=1))} >= {
        *("neighbors", "friends", "together", "content", "trending", "browsed")
    }
    for seed in 1, 2:
        assert np.array_equal(features(earlier, anything(seed, range(20, 30))), alone)
    assert not np.array_equal(features([*earlier, *anything(1, [19])], []), alone)


def shop(buys, days=60):
    """A generated shop in which only one of two actions leads to a purchase."""
    rng = random.Random(0)
    for user in range(1500):
        time = START + rng.randrange(days * DAY)
        items = dict(zip(("save", "click"), rng.sample(range(20), 2), strict=True))
        for action, item in items.items():
            yield Checkin(user=f"u{user}", item=f"i{item}", action=action, time=time)
        yield Checkin(user=f"u{user}", item=f"i{items[buys]}", action="purchase", time=time + 60)


def test_a_purchase_that_is_hidden_keeps_the_browsing_that_led_to_it():
    examples = by_hiding(past(list(shop("click", days=1))), np.random.default_rng(0), 200)
    clicked = [each.features[FEATURES.index("browsed.click"), each.targets].tolist() for each in examples]
    assert clicked == [[1]] * len(clicked) != []


@pytest.mark.parametrize("buys", ["save", "click"])
def test_the_model_learns_which_action_leads_to_a_purchase(buys):
    examples, start = examples_of(past(list(shop(buys, days=2)))), model.from_bytes(None)
    weights = fitting.fit(
        [each for each in examples if not each.is_held_out], start, fitting.Schedule(steps=100, rate=0.03)
    )
    assert fitting.gains([each for each in examples if each.is_held_out], weights).mean() > 0.95


def test_a_fit_that_is_no_better_than_the_weights_in_use_is_not_adopted():
    examples, start = examples_of(past(list(shop("click")))), model.from_bytes(None)
    first = fitting.train(examples, start, start)
    assert first.adopted
    assert first.ndcg > first.previous_ndcg
    assert not fitting.train(examples, model.from_bytes(first.model), start).adopted


@pytest.mark.parametrize(
    ("time", "hides"),
    [
        (lambda post: post.time, False),
        (lambda post: post.time if post.user > "u2" else UNDATED, False),
        (lambda post: UNDATED, True),
        (lambda post: START * SECOND + post.time // 10**6, True),
    ],
    ids=["dated", "mixed", "undated", "a backfill dated by its arrival"],
)
def test_only_data_with_no_usable_dates_is_learned_by_hiding(time, hides):
    rng = random.Random(0)
    posts = [
        Post(user=f"u{rng.randrange(300)}", item=f"i{rng.randrange(80)}", stars=5, time=START + n * 3600)
        for n in range(3000)
    ]
    held_out = [
        each.is_held_out for each in examples_of(past(posts, lambda post: replace(post, time=time(post))))
    ]
    assert 0.1 < np.mean(held_out) < 0.3
    assert (held_out != sorted(held_out)) == hides


def test_the_starting_weights_were_fitted_to_todays_features():
    assert not model.is_outdated(model.STARTING_PATH.read_bytes())
