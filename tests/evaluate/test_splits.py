import numpy as np

from streamer.evaluate.data import gather, within_text_limit
from streamer.evaluate.plan import Plan
from streamer.evaluate.splits import (
    Case,
    author_folds,
    cases_of,
    folds,
    from_text,
    leave_last_out,
    random_split,
    replay,
)
from streamer.events import Checkin, Post

PLAN = Plan()
DAY = 86_400
START = 1_700_000_000


def pairs(posts):
    return {(post.user, post.item) for post in posts}


def test_a_random_split_holds_out_numpys_draws_over_the_distinct_rows():
    rows = [Post(user=f"u{n % 7}", item=f"i{n}", stars=3) for n in range(100)]
    _, test = random_split(gather([[rows + rows[:30]]]).posts, PLAN)
    assert [post.item for post in test] == [
        f"i{n}" for n in np.flatnonzero(np.random.default_rng(0).random(100) < 0.2)
    ]


def test_folds_test_every_post_once_and_never_share_a_pair_with_training(town):
    splits = folds(town.posts, PLAN)
    assert len(pairs(town.posts)) < len(town.posts)
    assert sorted(post.id for _, test in splits for post in test) == sorted(post.id for post in town.posts)
    assert not any(pairs(train) & pairs(test) for train, test in splits)


def test_author_folds_share_no_author(town):
    for train, test in author_folds(town.posts, PLAN):
        assert test
        assert not {post.user for post in train} & {post.user for post in test}


def test_the_last_item_that_a_user_came_to_is_left_out_with_all_that_follows():
    visits = [("ann", "z", 0), ("ann", "a", 2), ("ann", "a", 3), ("ann", "z", 4), ("bob", "only", 9)]
    events = [Checkin(user=user, item=item, time=START + day * DAY) for user, item, day in visits]
    undated = [Checkin(user="cy", item=item) for item in "az"]
    train, test = leave_last_out(gather([[events + undated]]).posts, PLAN)
    assert [(post.user, post.item) for post in test] == [("ann", "a")] * 2
    assert [(post.user, post.item) for post in train] == [
        ("ann", "z"),
        ("bob", "only"),
        ("cy", "a"),
        ("cy", "z"),
    ]


def test_the_seed_and_not_the_id_picks_the_last_of_items_of_one_time():
    posts = gather(
        [[[Checkin(user=f"u{n}", item=item, time=START) for n in range(300) for item in "abc"]]]
    ).posts
    first, again, other = (
        [post.item for post in leave_last_out(posts, Plan(seed)).test] for seed in (0, 0, 1)
    )
    assert first == again != other
    assert len(first) == 300
    assert all(70 < first.count(item) < 130 for item in "abc")


def test_of_a_repeated_text_only_the_authors_earliest_stays():
    data = gather(
        [
            [
                [
                    Post(user="ann", item="red", text="Great strings", stars=5, time=START + DAY),
                    Post(user="ann", item="blue", text="Great strings", stars=5, time=START),
                    Post(user="bob", item="red", text="Great strings", stars=4, time=START),
                ]
            ]
        ]
    )
    assert pairs(data.posts) == {("ann", "blue"), ("bob", "red")}
    assert data.repeats == 1


def test_an_edit_replaces_its_post():
    versions = [Post(user="ann", item="a", id="1", stars=n, time=START + n) for n in (2, 4, 3)]
    assert [post.stars for post in gather([[versions]]).posts] == [40_000]


def test_an_item_needs_enough_distinct_users():
    visits = [Checkin(user=user, item=item) for user, item in ("ax", "ax", "ay", "by")]
    assert pairs(gather([[visits]], min_item_ratings=2).posts) == {("a", "y"), ("b", "y")}


def test_a_share_of_posts_lose_their_stars_but_none_that_has_no_text(town):
    written = [post for post in from_text(town.posts, 0.9, PLAN) if post.text]
    assert 0.85 < np.mean([not post.stars for post in written]) < 0.95
    bare = gather([[[Post(user="ann", item="a", stars=2)]]]).posts
    assert from_text(bare, 1, PLAN) == bare


def test_liked_means_enough_stars_or_praise_or_a_visit():
    events = [
        Post(user="ann", item="four", stars=4),
        Post(user="ann", item="three", stars=3.9),
        Post(user="ann", item="praised", text="Wonderful, excellent food"),
        Post(user="ann", item="panned", text="Awful, disgusting food"),
        Checkin(user="ann", item="visited"),
        Post(user="bob", item="four", stars=1),
    ]
    assert cases_of(gather([[events]]).posts, PLAN) == [
        Case("ann", {"four", "praised", "visited"}, {"three", "panned"})
    ]


def test_the_limits_sample_whole_users_and_the_seed_picks_them(town):
    first, second = (cases_of(town.posts, Plan(seed, max_users=10)) for seed in (0, 1))
    assert len(first) == 10
    assert first != second
    assert set(first) <= set(cases_of(town.posts, PLAN))
    data, note = within_text_limit(town, Plan(max_texts=200))
    kept = {post.user for post in data.posts}
    assert 180 < sum(bool(post.text) for post in data.posts) <= 200
    assert data.posts == [post for post in town.posts if post.user in kept]
    assert "--max-texts" in note


def test_a_replay_asks_for_liked_items_that_are_new_to_their_user():
    past = [Checkin(user="ann", item=f"old{n}", time=START + n) for n in range(16)]
    later = [
        Post(user="ann", item="old0", stars=5, time=START + DAY),
        Post(user="ann", item="bad", stars=2, time=START + DAY),
        Post(user="ann", item="good", stars=5, time=START + 2 * DAY),
        Post(user="ann", item="bad", stars=5, time=START + 3 * DAY),
    ]
    history = replay(gather([[later + past]]), PLAN)
    assert len(history.past.posts) == 16
    assert [moment.cases for moment in history.moments] == [[], [Case("ann", {"good"})], []]
