"""What the default method does with its starting weights."""

import pytest

from streamer.events.queries import Query
from streamer.index import TEXT
from streamer.index.ties import SENDERS
from streamer.rank import neighbors, popular, predict, recommend, trending
from streamer.rank.candidates.charts import MOST_SEEN
from streamer.units import DAY, UNDATED
from tests.rank.worlds import NOW, contact, index_of, listed, put, rating, visit

SHARED = {(user, "shared"): rating(5) for user in ("ann", "bob", "cy", "di")}


def crowd(item, size, feedback):
    return {(f"{item}-fan{n}", item): feedback for n in range(size)}


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [
        (rating(3), rating(5)),
        (rating(1), rating(3)),
        (rating(1), visit()),
        (rating(5, 0.2, grade=TEXT), rating(5, 0.9, grade=TEXT)),
        (rating(5, time=NOW - 400 * DAY), rating(5)),
        (rating(5, time=UNDATED), rating(5)),
    ],
)
def test_a_neighbours_stronger_opinion_comes_first(weaker, stronger):
    index = index_of(SHARED | {("bob", "a"): weaker, ("bob", "b"): stronger})
    assert listed(index, "ann") == ["b", "a"]


def test_many_neighbours_outweigh_one_enthusiast():
    index = index_of(SHARED | {("bob", "a"): rating(5), ("cy", "b"): rating(4), ("di", "b"): rating(4)})
    first, _ = recommend(index, "ann", Query())
    assert (first["item"], first["because"]) == ("b", {"items": ["shared"], "neighbors": 2, "friends": 0})


def test_what_neighbours_dislike_comes_after_what_they_do_not_know():
    feedbacks = SHARED | {("bob", "a"): rating(1), ("cy", "a"): rating(1)} | crowd("b", 1, rating(3))
    index = index_of(
        {
            pair: feedback._replace(last=UNDATED)
            for pair, feedback in (feedbacks | crowd("a", 9, rating(5))).items()
        }
    )
    assert listed(index, "stranger")[0] == "a"
    assert listed(index, "ann") == ["b", "a"]


def test_a_visit_passes_through_a_tie_while_it_is_mutual():
    index = index_of({("bob", "cafe"): visit()}, [contact("ann", "bob"), contact("bob", "ann")])
    assert recommend(index, "ann", Query())[0]["because"]["friends"] == 1
    index.add_interactions([contact("bob", "cy", time=NOW + 91 * DAY)])
    assert recommend(index, "ann", Query())[0]["because"]["friends"] == 0


def test_the_closer_of_two_friends_counts_for_more():
    ties = [contact("ann", "bob"), contact("ann", "cy", count=5)]
    assert listed(index_of({("bob", "a"): rating(5), ("cy", "b"): rating(5)}, ties), "ann") == ["b", "a"]


def test_a_follower_seconds_a_friend_but_puts_nothing_forward():
    feedbacks = {
        (user, item): rating(5)
        for user, items in (("bob", "ab"), ("fan", "bc"), ("di", "a"))
        for item in items
    }
    index = index_of(feedbacks, [contact("ann", "bob"), contact("fan", "ann")])
    assert [
        (row["item"], row["because"]["neighbors"], row["because"]["friends"])
        for row in recommend(index, "ann", Query())
    ] == [("b", 2, 1), ("a", 1, 1), ("c", 0, 0)]


def test_a_followers_visits_stay_private():
    index = index_of(
        {("bob", "a"): rating(5), ("fan", "a"): visit()}, [contact("ann", "bob"), contact("fan", "ann")]
    )
    assert recommend(index, "ann", Query())[0]["because"]["neighbors"] == 1


@pytest.mark.parametrize(
    "change",
    [
        [contact("ann", "fan", "block")],
        [contact("fan", "cy", time=NOW + 91 * DAY)],
        [contact("ann", "bob", "unfriend")],
        [contact(f"u{n}", "ann", time=NOW - DAY) for n in range(SENDERS)],
    ],
    ids=["blocked", "lapsed", "no friends", "one of a crowd"],
)
def test_a_follower_stops_counting(change):
    feedbacks = {("bob", "a"): rating(5), ("fan", "a"): rating(5)}
    index = index_of(feedbacks, [contact("ann", "bob", "friend"), contact("fan", "ann")])
    assert "fan" in [row["user"] for row in neighbors(index, "ann")]
    index.add_interactions(change)
    assert "fan" not in [row["user"] for row in neighbors(index, "ann")]


def test_trending_follows_recent_likes_and_popular_all_of_them():
    feedbacks = crowd("classic", 30, rating(5, time=NOW - 900 * DAY)) | crowd("new", 5, rating(5))
    index = index_of(
        feedbacks | crowd("undated", 9, rating(5, time=UNDATED)) | crowd("panned", 50, rating(1))
    )
    assert trending(index, "ann", 9) == ["new", "classic", "undated", "panned"]
    assert popular(index, "ann", 9) == ["classic", "undated", "new", "panned"]
    assert popular(index, "new-fan0", 2) == ["classic", "undated"]
    assert [row["source"] for row in recommend(index, "ann", Query(k=3))] == [
        "trending",
        "popular",
        "popular",
    ]


def test_of_two_very_busy_items_the_busier_trends_higher():
    feedbacks = {(f"u{n}", "a"): rating(5, time=NOW - n * DAY // 1000) for n in range(2000)}
    index = index_of(feedbacks | {(f"u{n}", "b"): rating(5, time=NOW - n * DAY // 2000) for n in range(4000)})
    put(index, {("early", "b"): rating(5, time=NOW + DAY)})
    assert trending(index, "ann", 2) == ["b", "a"]


@pytest.mark.parametrize("time", [NOW + DAY, NOW + 5000 * DAY, NOW - 15_000 * DAY, UNDATED])
def test_one_stray_date_leaves_recency_as_it_was(time):
    feedbacks = SHARED | {("bob", f"i{n}"): rating(5, time=NOW - (9 - n) * 10 * DAY) for n in range(10)}
    for n in range(4):
        feedbacks |= crowd(f"hot{n}", 9, rating(5))
    index = index_of(feedbacks)
    before = {row["item"]: row["score"] for row in recommend(index, "ann", Query(k=50))}
    put(index, {("loner", "stray"): rating(5, time=time)})
    after = {row["item"]: row["score"] for row in recommend(index, "ann", Query(k=50, exclude=("stray",)))}
    assert list(after) == list(before)
    assert after == pytest.approx(before)
    assert [item for item in trending(index, "ann", 5) if item != "stray"][:4] == [
        f"hot{n}" for n in range(4)
    ]


def test_only_the_newest_raters_of_a_viral_item_become_neighbours():
    index = index_of({(f"u{n}", "viral"): rating(5, time=NOW - n * DAY) for n in range(5000)})
    found = [int(row["user"][1:]) for row in neighbors(index, "u4999")]
    assert 0 < len(found) < 500
    assert max(found) < 1000


def test_stars_lean_towards_the_user_and_the_item_as_far_as_the_evidence_goes():
    feedbacks = crowd("good", 20, rating(5)) | crowd("bad", 20, rating(1)) | crowd("once", 1, rating(5))
    feedbacks |= crowd("unsure", 20, rating(5, 0.2, grade=TEXT))
    index = index_of(feedbacks | {("grump", f"i{n}"): rating(1) for n in range(9)})
    found = predict(index, ["ann"] * 5 + ["grump"], ["good", "unsure", "once", "unknown", "bad", "bad"])
    stars = [row["stars"] for row in found]
    assert stars == sorted(set(stars), reverse=True)
    assert [row["source"] for row in found[2:4]] == ["baseline", "global-mean"]


def test_a_user_who_has_seen_all_that_is_trending_still_gets_the_popular_items():
    own = {("bot", f"new{n}"): rating(5) for n in range(2 * MOST_SEEN)}
    classics = {(fan, f"old{n}"): rating(5, time=UNDATED) for n in range(10) for fan in ("ann", "bob")}
    assert listed(index_of(own | classics), "bot") == [f"old{n}" for n in range(10)]
