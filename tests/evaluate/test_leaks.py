"""Nothing that is held out reaches the converter, the choice of a table, or a list that is asked for earlier."""

from dataclasses import replace

import pytest
from msgspec import structs

from streamer.evaluate import product
from streamer.evaluate.data import gather
from streamer.evaluate.experiments import confidence
from streamer.evaluate.experiments.features import evaluate_features
from streamer.evaluate.experiments.ranking import evaluate_ranking, in_replay
from streamer.evaluate.experiments.ratings import mixed
from streamer.evaluate.plan import Plan
from streamer.evaluate.splits import author_folds, folds, random_split, replay
from streamer.events import Interaction, Post
from streamer.text import Training, parse_table

PLAN = Plan()


@pytest.fixture(scope="module")
def copied(events):
    """Every author posts each text again on another item, as Amazon does for a product's variants."""
    posts = [event for event in events if type(event) is Post]
    copies = [post.model_copy(update={"item": f"{post.item}-large", "id": None}) for post in posts]
    return gather([[events + copies]])


@pytest.fixture
def lessons(monkeypatch):
    """The (author, text) pairs of each training, in order."""
    seen = []

    def train(texts, stars, authors):
        seen.append(set(zip(authors, texts, strict=True)))
        return Training(None, False, len(texts), 0, 0, 0, 0)

    monkeypatch.setattr(product, "train", train)
    monkeypatch.setattr(product, "MIN_POSTS", 1)
    return seen


def written(posts):
    return {(post.user, post.text) for post in posts}


def test_ratings_trains_on_no_text_of_its_test_fold(copied, lessons):
    mixed(copied, [0.1], PLAN)
    for lesson, (_, test) in zip(lessons, folds(copied.posts, PLAN), strict=True):
        assert len(lesson) > 300
        assert not lesson & written(test)


def test_features_trains_on_no_author_of_its_test_fold(copied, lessons):
    evaluate_features(copied, PLAN)
    splits = author_folds([post for post in copied.posts if post.text], PLAN)
    for lesson, (_, test) in zip(lessons, splits, strict=True):
        assert not {author for author, _ in lesson} & {post.user for post in test}


def test_ranking_trains_on_no_held_out_text(copied, lessons):
    evaluate_ranking(copied, PLAN)
    (lesson,) = lessons
    assert not lesson & written(random_split(copied.posts, PLAN).test)


def test_a_replay_trains_on_no_text_from_its_future(town, lessons):
    posts = [
        structs.replace(post, stars=0, confidence=0) if n % 2 else post for n, post in enumerate(town.posts)
    ]
    history = replay(replace(town, posts=posts), PLAN)
    in_replay(history, {}, PLAN)
    (lesson,) = lessons
    assert lesson <= written(history.past.posts)


def test_other_held_out_stars_change_the_report_but_not_the_search(copied, lessons, monkeypatch):
    monkeypatch.setattr(confidence, "SHARES", (0.5,))
    test = random_split(copied.posts, PLAN).test
    held = {post.id for post in test if post.stars}
    flipped = [
        structs.replace(post, stars=60_000 - post.stars) if post.id in held else post for post in copied.posts
    ]
    before, after = (
        confidence.evaluate_confidence(data, PLAN) for data in (copied, replace(copied, posts=flipped))
    )
    for old, new in zip(before, after, strict=True):
        assert (old == new) != old.title.startswith("Held out")
    assert lessons
    assert not any(lesson & written(test) for lesson in lessons)
    assert all(parse_table(table).steps for _, table in before[-1].rows)


def test_a_replayed_list_sees_all_earlier_posts_and_ties_and_none_of_its_own_time():
    events = []
    for day in range(20):
        time = 1_700_000_000 + day * 86_400
        for user in f"ann{day}", f"bob{day}":
            events += [
                Post(user=user, item=f"i{day}", stars=5, time=time),
                Interaction(user=user, to="eve", time=time),
            ]
    known = []

    def look(live, user):
        index = live.index
        known.append((user[3:], index.counts()["ratings"], len(index.contacts_of("eve"))))
        return []

    in_replay(replay(gather([[events[::-1]]]), PLAN), {"look": look}, PLAN)
    assert known == [(str(day), 2 * day, 2 * day) for day in range(16, 20) for _ in "ab"]
