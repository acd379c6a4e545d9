"""What lists must do whatever the weights, seen through the engine."""

import csv
import json
import random
import zlib
from pathlib import Path

import numpy as np
import pytest

from streamer import Checkin, Deletion, Engine, Interaction, Item, Post
from streamer.engine.writes.stamps import FileStamps
from streamer.events import Query
from streamer.rank import model
from tests.support.facts import facts_for

CASES = Path(__file__).parent / "cases"
METHODS = ["default", "paper", "plain"]
BROWSING = ["view", "click", "save", "cart"]
UNREAD = "qzx vlorp"
DAY = 86_400
PAST = 1_400_000_000
LATER = PAST + 3000 * DAY

every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(params=["starting weights", "random weights"])
def engine(request, monkeypatch):
    if request.param == "random weights":
        weights = np.random.default_rng(zlib.crc32(request.node.name.encode())).normal(0, 0.5, model.SHAPE)
        monkeypatch.setattr(model, "_starting", lambda: weights.astype(np.float32))
    with Engine() as opened:
        yield opened


def rows(engine, user, **options):
    return engine.recommend(user, **options)["items"]


def listed(engine, user, **options):
    return [row["item"] for row in rows(engine, user, **options)]


def reasons(engine, user, **options):
    return {item for row in rows(engine, user, **options) for item in row["because"]["items"]}


def crowd(item, size, event=Post, **fields):
    return [event(user=f"{item}-{n}", item=item, **fields) for n in range(size)]


def acts(user, item, *actions):
    """A day apart."""
    return [Checkin(user=user, item=item, action=a, time=PAST + n * DAY) for n, a in enumerate(actions)]


def with_a_shared_like(posts):
    """The posts, by users who are all ann's neighbours."""
    return posts + [Post(user=user, item="shared", stars=5) for user in {"ann", *(p.user for p in posts)}]


@pytest.mark.parametrize("user", ["ann", "stranger"])
@pytest.mark.parametrize(
    "said",
    [{"text": UNREAD}, {"stars": 2.9, "confidence": 0.2}, {"stars": 2.9}, {"stars": 2, "confidence": 0.5}],
    ids=str,
)
def test_many_complaints_or_unread_posts_do_not_outrank_five_raves(engine, user, said):
    engine.add(with_a_shared_like(crowd("diner", 50, **said) + crowd("trattoria", 5, text="Wonderful food!")))
    for method in METHODS:
        assert listed(engine, user, method=method, exclude=["shared"]) == ["trattoria", "diner"]


@pytest.mark.parametrize("said", [{"text": UNREAD}, {"stars": 2.9, "confidence": 0.2}], ids=str)
def test_a_neighbours_complaint_or_unread_post_lifts_no_item_over_a_more_popular_one(engine, said):
    engine.add(with_a_shared_like([Post(user="bob", item="diner", **said)]))
    engine.add(
        Post(user=f"{item}-{n}", item=item, stars=5, time=PAST + n * DAY)
        for item, size in {"diner": 7, **{f"liked-{n}": 8 for n in range(40)}}.items()
        for n in range(size)
    )
    assert listed(engine, "ann", k=50)[-1] == "diner"


def test_unread_text_marks_the_item_as_seen_and_moves_no_predicted_stars(engine):
    engine.add(crowd("good", 5, stars=5) + crowd("bad", 5, stars=1) + [Post(user="ann", item="bad", stars=2)])
    pairs = [(user, item) for user in ("ann", "stranger") for item in ("good", "bad", "unknown")]
    before = engine.predict(pairs)
    engine.add(Post(user=user, item="good", text=UNREAD) for user in ("ann", "bob", "cy"))
    assert engine.predict(pairs) == before
    assert listed(engine, "ann") == []
    assert reasons(engine, "ann", include_seen=True) == set()


def test_a_check_in_with_unread_text_is_the_visit_that_it_was(engine):
    engine.add(
        crowd("a", 4, Checkin, count=3, time=PAST) + crowd("b", 4, Checkin, count=3, time=PAST, text=UNREAD)
    )
    first, second = rows(engine, "stranger")
    assert first["score"] == second["score"]


def test_a_trained_converters_verdict_counts_with_no_lexicon_term(engine):
    said = {5: "zorp blick", 1: "gnash wumple"}
    engine.add(
        Post(user=f"u{n % 100}", item=f"i{n}", text=f"{said[stars]} {n}", stars=stars)
        for n, stars in enumerate(random.Random(0).choices([1, 5], k=1200))
    )
    engine.train()
    engine.add(crowd("diner", 10, text=said[1]) + crowd("trattoria", 5, text=said[5]))
    order = listed(engine, "stranger", k=1000)
    assert order[0] == "trattoria"
    assert "diner" not in order[:500]


def test_a_disliked_item_does_not_pull_in_its_companions(engine):
    with (CASES / "disliked-item.csv").open() as file:
        engine.add(Post(user=u, item=i, stars=s, time=t) for u, i, s, t in list(csv.reader(file))[1:])
    first, second = rows(engine, "a")
    assert (first["item"], first["because"]["items"]) == ("comedy-2", ["comedy-1"])
    assert (second["item"], second["because"]["neighbors"]) == ("horror-2", 0)


@every_method
@pytest.mark.parametrize("stars", [1, 2.9])
def test_a_shared_dislike_is_not_given_as_a_reason(engine, method, stars):
    for user in "ann", "bob":
        engine.add(Post(user=user, item=i, stars=s) for i, s in {"bad": stars, "a": 5, "b": 5}.items())
    engine.add([Post(user="bob", item="tip", stars=5)])
    assert {"a", "b"} >= reasons(engine, "ann", method=method) != set()


@every_method
@pytest.mark.parametrize("action", ["dismiss", "return"])
def test_an_item_that_was_liked_and_then_rejected_is_no_reason(engine, method, action):
    for user in "ann", "bob":
        engine.add([Post(user=user, item="a", stars=5), Post(user=user, item="b", stars=1)])
    engine.add([Post(user="bob", item="tip", stars=5), Checkin(user="ann", item="a", action=action)])
    assert reasons(engine, "ann", method=method) == set()


@every_method
def test_a_thrice_dismissed_item_is_listed_for_nobody(engine, method):
    sent = map(json.loads, (CASES / "checkin-dismiss.jsonl").read_text().splitlines())
    engine.add(Checkin(action=row.pop("type"), **row) for row in sent)
    assert listed(engine, "z", method=method) == ["cafe"]
    assert (engine.users(), engine.status()["visits"]) == (["a", "b", "c"], 1)


@pytest.mark.parametrize("text", [None, "Lovely, thanks"])
@pytest.mark.parametrize(
    "actions", [["dismiss"], ["return"], ["view", "dismiss"], ["purchase", "return"]], ids=str
)
def test_dismissals_and_returns_change_no_other_answer(engine, actions, text):
    engine.add(with_a_shared_like(crowd("a", 4, stars=5, time=PAST) + crowd("b", 3, stars=4, time=PAST)))

    def answers():
        lists = [rows(engine, user, method=method) for user in ("ann", "stranger") for method in METHODS]
        return lists, engine.similar("shared"), engine.status()["visits"]

    before = answers()
    for user, item in [(f"a-{n}", i) for n in range(4) for i in "bc"] + [("ann", f"x{n}") for n in range(50)]:
        *first, last = acts(user, item, *actions)
        engine.add([*first, last.model_copy(update={"text": text})], sync=False)
    assert answers() == before


@every_method
@pytest.mark.parametrize("earlier", [[], [Post(user="ann", item="tip", stars=5, time=PAST - DAY)]])
@pytest.mark.parametrize("options", [{}, {"include_seen": True}, {"include_seen": True, "category": ["c"]}])
def test_a_dismissed_item_is_not_listed_until_a_later_action(engine, method, earlier, options):
    engine.add([*crowd("tip", 7, stars=5), Item(item="tip", categories=["c"]), *earlier])
    engine.add([Interaction(user="ann", to="tip-0", kind="friend"), Post(user="tip-0", item="x", stars=5)])
    engine.add(acts("ann", "tip", "view", "dismiss"))
    engine.add([Checkin(user="ann", item="tip", action="click", time=PAST + DAY)])  # a draw
    assert "tip" not in listed(engine, "ann", method=method, **options)
    assert "dismissed" in engine.explain("ann", "tip", Query(method=method, **options))["reason"]
    assert [len(engine.similar("x", reader)["items"]) for reader in ("ann", "bob")] == [0, 1]
    engine.add([Checkin(user="ann", item="tip", action="view", time=PAST + 2 * DAY)])
    assert ("tip" in listed(engine, "ann", method=method, **options)) == bool(options or not earlier)


@pytest.mark.parametrize(
    ("actions", "seen"),
    [
        *(([action] * 3, False) for action in BROWSING),
        (["purchase"], True),
        (["visit", "view"], True),
        (["purchase", "return", "view"], True),
    ],
    ids=str,
)
def test_only_browsing_leaves_an_item_recommendable(engine, actions, seen):
    engine.add(crowd("a", 1, stars=5) + acts("ann", "a", *actions))
    for method in METHODS:
        assert listed(engine, "ann", method=method) == ([] if seen else ["a"])
        assert listed(engine, "ann", method=method, include_seen=True) == ["a"]


@pytest.mark.parametrize("action", BROWSING)
def test_browsing_is_interest_but_less_than_a_purchase(engine, action):
    engine.add(crowd("a", 2, text=UNREAD) + crowd("b", 2, Checkin, action=action, count=50))
    engine.add(crowd("c", 2, Checkin, action="purchase"))
    assert listed(engine, "stranger") == ["c", "b", "a"]
    engine.add([*acts("ann", "b", action), *acts("b-0", "tip", "purchase")])
    assert reasons(engine, "ann") == {"b"}


@pytest.mark.parametrize("action", BROWSING)
def test_browsing_neither_erases_nor_renews_a_rating(engine, action):
    engine.add(crowd("old", 7, text="Wonderful", time=PAST) + crowd("new", 7, stars=5, time=PAST + 30 * DAY))
    before = rows(engine, "stranger"), engine.profile("old-0")
    engine.add(crowd("old", 7, Checkin, action=action, text="Awful", time=LATER))
    assert (rows(engine, "stranger"), engine.profile("old-0")) == before


@pytest.mark.parametrize("seed", range(3))
def test_order_repeats_deletions_and_a_restart_change_no_answer_with_actions(engine, tmp_path, seed):
    rng, users = random.Random(seed), ["ann", "bob", "cy", "di", "ed"]

    def some_event(name):
        fields = {"user": rng.choice(users), "item": rng.choice("abcdef"), "id": name}
        fields["time"] = PAST + rng.randrange(6) * DAY
        if rng.random() < 0.1:
            return Post(stars=rng.randint(1, 5), **fields)
        action = rng.choice(["visit", "purchase", "return", "dismiss", *BROWSING])
        return Checkin(action=action, text=rng.choice([None] * 6 + [UNREAD, "Awful"]), **fields)

    def answers(engine):
        queries = [Query(method=method, include_seen=seen) for method in METHODS for seen in (False, True)]
        lists = [engine.recommend(user, query)["items"] for user in users for query in queries]
        return lists, [engine.profile(user) for user in users], engine.status()["visits"]

    kept, erased = [some_event(f"kept{n}") for n in range(90)], [some_event(f"gone{n}") for n in range(40)]
    engine.add(kept)
    with Engine(tmp_path) as other:
        events = kept + kept[:30] + erased
        for event in rng.sample(events, len(events)):
            other.add([event], sync=False)
        other.add(Deletion(user=event.user, post=event.id) for event in erased)
        assert answers(other) == answers(engine)
    with Engine(tmp_path) as other:
        assert answers(other) == answers(engine)
        other.add([Deletion(item=item) for item in "abcdef"])
        assert other.users() == []


STRAYS = {
    "one check-in": [("stray", "i99")],
    "one user on three items": [("stray", f"i{n}") for n in (97, 98, 99)],
    "one user on every item": [("stray", f"i{n}") for n in range(100)],
    "one user again and again": [("stray", "i99")] * 300,
    "five users on an item each": [(f"stray{n}", f"i{95 + n}") for n in range(5)],
    "five users on one item": [(f"stray{n}", "i99") for n in range(5)],
}
TOWN = [f"u{n}" for n in range(300)]


@pytest.fixture(params=["dated", "undated"])
def town(request, engine):
    """A generated history in which i99 is the least known item."""
    rng = random.Random(0)
    posts = [
        Post(
            user=user, item=f"i{int(100 * rng.random() ** 3)}", stars=5, time=PAST - rng.randrange(200 * DAY)
        )
        for user in TOWN * 8
    ]
    if request.param == "dated":
        engine.add(posts)
    else:
        posts = [post.model_copy(update={"time": None}) for post in posts]
        engine._state.apply(facts_for(engine._state, posts, FileStamps()(posts)))
    return engine


@pytest.mark.parametrize("strays", STRAYS)
def test_a_few_users_with_late_dates_do_not_move_everyones_lists(town, strays, request):
    if "random weights" in request.node.name and strays == "one user on every item":
        pytest.skip(
            "Dates aside, that is one more like of every item, and random weights reorder on any change."
        )
    before = {user: listed(town, user) for user in ["stranger", *TOWN]}
    town.add(Checkin(user=u, item=i, time=LATER + n) for n, (u, i) in enumerate(STRAYS[strays]))
    after = {user: listed(town, user) for user in before}
    assert after["stranger"][:3] == before["stranger"][:3]
    assert sum(after[user][0] != before[user][0] for user in TOWN) < 0.1 * len(TOWN)
    assert sum(len({*after[user]} - {*before[user]}) for user in TOWN) < 0.1 * 10 * len(TOWN)


def test_trending_follows_a_wave_of_several_users(town):
    town.add(crowd("i99", 8, Checkin, time=LATER))
    first = rows(town, "stranger")[0]
    assert (first["item"], first["source"]) == ("i99", "trending")


def test_a_few_page_views_start_no_trend(town):
    before = listed(town, "stranger")
    for item in "i97", "i98", "i99":
        town.add(crowd(item, 6, Checkin, action="view", time=LATER))
    assert listed(town, "stranger") == before


def test_a_returned_item_is_no_reason_although_it_is_viewed_again(engine):
    engine.add(Post(user=f"u{n}", item=item, stars=5) for n in range(5) for item in "ab")
    engine.add(acts("ann", "a", "purchase", "return", "view"))
    assert reasons(engine, "ann") == set()


def test_a_flood_of_views_leaves_a_users_ratings_and_purchases_in_what_is_read(engine):
    engine.add(Post(user=user, item="rated", stars=5, time=PAST) for user in ("ann", "bob"))
    engine.add(acts("ann", "bought", "purchase") + acts("cy", "bought", "purchase"))
    engine.add([Post(user="bob", item="a", stars=5, time=PAST), *acts("cy", "b", "purchase")])
    for user in "ann", "bob":
        engine.add(Checkin(user=user, item=f"{user}{n}", action="view", time=LATER + n) for n in range(500))
    engine.add(crowd("rated", 1000, Checkin, action="view", time=LATER))
    because = {row["item"]: row["because"]["items"] for row in rows(engine, "ann", k=1000)}
    assert (because["a"], because["b"]) == (["rated"], ["bought"])


def test_a_described_item_with_no_feedback_is_listed_for_those_who_liked_its_kind(engine):
    texts = {"old": "Copper kettle", "new": "Steel kettle", "other": "Wool scarf", "bad": "Wool hat"}
    engine.add(Item(item=item, description=text) for item, text in texts.items())
    engine.add([Post(user="ann", item="old", stars=5), Post(user="ann", item="bad", stars=1)])
    found = [(row["item"], row["source"], row["because"]["items"]) for row in rows(engine, "ann")]
    assert found == [("new", "content", ["old"]), ("other", "new", [])]
    assert engine.explain("ann", "new")["sources"][0] == "content"
    assert listed(engine, "ann", method="paper") == []
    engine.add([Deletion(item="new")])
    assert listed(engine, "ann") == ["other"]


def test_the_words_of_reviews_stand_in_for_a_title_until_they_are_erased(engine):
    said = {"ann": ("a", "Lisbon"), "bob": ("b", "Lisbon"), "cy": ("c", "Oslo")}
    engine.add(Post(user=user, item=item, stars=5, text=city) for user, (item, city) in said.items())
    engine.add([Post(user="di", item="b", stars=5)])

    def alike():
        return [row["item"] for row in rows(engine, "ann") if row["source"] == "content"]

    assert alike() == ["b"]
    engine.add([Deletion(user="bob")])
    assert alike() == []


def test_an_item_that_most_raters_disliked_stays_below_the_shortlist(engine):
    posts = crowd("diner", 30, stars=1) + crowd("trattoria", 2, stars=5)
    engine.add(with_a_shared_like([*posts, *(Post(user=f"fan{n}", item="diner", stars=5) for n in range(9))]))
    assert listed(engine, "ann") == ["trattoria", "diner"]


def test_views_leave_a_rated_items_words_in_what_is_read(engine):
    engine.add([Item(item="old", title="Copper kettle"), Item(item="new", title="Steel kettle")])
    engine.add([Post(user="ann", item="old", stars=5, time=PAST)])
    for n in range(30):
        engine.add([Item(item=f"x{n}", title=f"x{n}"), *acts("ann", f"x{n}", "view", "view")], sync=False)
    assert "new" in [row["item"] for row in rows(engine, "ann", k=50) if row["source"] == "content"]


def test_the_words_of_a_complaint_put_nothing_forward(engine):
    said = [("ann", "a", 5, "Great sushi"), ("bob", "a", 5, None), ("bob", "diner", 1, "Worst sushi")]
    engine.add([*(Post(user=u, item=i, stars=s, text=t) for u, i, s, t in said), *crowd("b", 1, stars=3)])
    assert listed(engine, "ann") == ["b", "diner"]


def test_a_one_way_tie_to_someone_with_an_item_in_common_shows_none_of_their_visits(engine):
    engine.add(
        [*with_a_shared_like([]), *crowd("shared", 100, stars=5), Post(user="vic", item="shared", stars=5)]
    )
    engine.add(Checkin(user="vic", item=f"clinic{n}") for n in range(30))
    engine.add([Interaction(user="ann", to="vic", kind="friend")])
    assert {row["because"]["neighbors"] for row in rows(engine, "ann")} == {0}
