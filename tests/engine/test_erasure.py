import time
from contextlib import closing

import pytest

from streamer import Checkin, Deletion, Engine, Interaction, Item, Post, Vote
from streamer.engine.state import State
from streamer.engine.writes.stamps import live_stamps
from streamer.store.store import Store
from tests.support.answers import facts
from tests.support.disk import SECRET, on_disk
from tests.support.facts import facts_for

T = 1_700_000_000


def test_erasing_a_user_takes_their_posts_votes_and_interactions_both_ways(engine):
    engine.add(
        [
            Post(user="u", item="a", stars=5),
            Checkin(user="u", item="b"),
            Vote(user="u", post="1", value=1),
            Interaction(user="u", to="v"),
            Interaction(user="v", to="u"),
            Interaction(user="v", to="w"),
            Post(user="uu", item="a", stars=5),
        ]
    )
    engine.add([Deletion(user="u")])
    status = engine.status()
    assert (status["posts"], status["votes"], status["interactions"]) == (1, 0, 1)
    assert engine.users() == ["uu", "v"]


def test_erasing_an_item_takes_every_post_on_it_and_its_description(engine):
    engine.add(
        [Post(user=user, item=item, stars=5) for user in "uv" for item in "ab"] + [Item(item="a", title="A")]
    )
    engine.add([Deletion(item="a")])
    assert [entry["item"] for entry in engine.recommend("w")["items"]] == ["b"]
    assert (engine.status()["posts"], engine._state.store.counts["items"]) == (2, 0)


def test_a_dated_deletion_spares_what_is_newer_and_erases_what_arrives_later(engine):
    engine.add([Post(user="u", item="newer", stars=5, time=T + 1), Deletion(user="u", time=T)])
    engine.add([Post(user="u", item="late", stars=5, time=T)])
    assert [rating["item"] for rating in engine.profile("u")["ratings"]] == ["newer"]


def test_a_deletion_with_no_time_erases_what_is_dated_ahead_but_not_what_is_written_next(engine):
    ahead = int(time.time()) + 3600
    early = [Post(user="u", item="a", stars=5, time=ahead), Interaction(user="v", to="u", time=ahead)]
    engine.add(early)
    engine.add([Deletion(user="u")])
    engine.add([*early, Post(user="u", item="b", stars=4)])
    assert [rating["item"] for rating in engine.profile("u")["ratings"]] == ["b"]
    assert engine.status()["interactions"] == 0


def test_a_deletion_that_is_delivered_late_spares_what_was_sent_after_it(engine):
    stamps = live_stamps(1)
    engine.add([Post(user="u", item="a", stars=5)])
    engine._state.apply(facts_for(engine._state, [Deletion(user="u")], stamps))
    assert engine.users() == ["u"]


@pytest.mark.parametrize("deletion", [Deletion(user="u"), Deletion(item="a"), Deletion(user="u", post="1")])
@pytest.mark.parametrize("crash", [False, True])
def test_erased_text_leaves_the_files_even_across_a_crash(tmp_path, deletion, crash):
    with Engine(tmp_path) as engine:
        engine.add([Post(user="u", item="a", id=1, text=SECRET), Post(user="v", item="b", text="kept")])
    with Engine(tmp_path) as engine:
        engine.add([Post(user="u", item="a", id=1, text=f"{SECRET} edited")])
    assert on_disk(tmp_path)
    engine = Engine(tmp_path)
    engine.add([deletion])
    if crash:
        engine._state.store.close()
        assert on_disk(tmp_path)
        engine = Engine(tmp_path)
    engine.close()
    assert not on_disk(tmp_path)
    with Engine(tmp_path) as engine:
        assert engine.users() == ["v"]


@pytest.mark.parametrize(
    "deletion", [Deletion(user="bot"), Deletion(item="hit"), Deletion(item="hit", time=T + 500)]
)
def test_a_large_deletion_in_steps_ends_as_it_would_at_once(deletion):
    posts = [Post(user=f"u{n}", item="hit", stars=5, time=T + n) for n in range(1200)]
    posts += [Post(user="bot", item=f"i{n}", text="good", time=T) for n in range(1200)]
    meanwhile = [
        Post(user="u0", item="hit", stars=2, time=T + 1),
        Post(user="u1", item="other", stars=4, time=T),
    ]
    with Engine() as stepwise, Engine() as at_once:
        for engine in (stepwise, at_once):
            engine.add(posts)
        erasing = facts_for(stepwise._state, [deletion], live_stamps(1))
        steps = stepwise._state.erase_in_steps(erasing)
        next(steps)
        listed = [entry["item"] for entry in stepwise.recommend("stranger")["items"]]
        assert ("hit" in listed) == (deletion != Deletion(item="hit"))
        stepwise.add(meanwhile)
        assert len(list(steps)) > 10
        at_once.add(meanwhile)
        for engine in (stepwise, at_once):
            engine._state.apply(erasing)
        assert facts(stepwise._state.store) == facts(at_once._state.store)
        assert stepwise._state.index.counts() == at_once._state.index.counts()
        assert stepwise.recommend("u1")["items"] == at_once.recommend("u1")["items"]


@pytest.mark.parametrize("until", [T + 150, T + 999])
def test_friends_votes_and_visits_to_one_place_are_erased_in_small_steps(until):
    events = [Post(user="ann", item="cafe", id="p", text="good", time=T)]
    for n in range(320):
        events += [
            Checkin(user="star", item="cafe", id=f"{n:03}", time=T + n),
            Vote(user="star", post=f"p{n or ''}", value=1, time=T + n),
            Interaction(user="star", to=f"u{n}", kind="friend", time=T + n),
            Interaction(user=f"u{n}", to="star", kind="like", time=T + n),
        ]
    with Engine() as stepwise, Engine() as at_once:
        sizes = []
        for engine in (stepwise, at_once):
            engine.add(events)
        erasing = facts_for(stepwise._state, [Deletion(user="star", time=until)], live_stamps(1))
        stepwise.subscribe(lambda change: sizes.append(sum(map(len, change.removed.values()))))
        list(stepwise.erase_in_steps(erasing))
        for engine in (stepwise, at_once):
            engine.apply(erasing)
        assert max(sizes) <= 100
        assert facts(stepwise._state.store) == facts(at_once._state.store)
        assert stepwise.item("cafe") == at_once.item("cafe")
        assert stepwise.users() == at_once.users()


def test_of_events_added_together_a_deletion_erases_those_before_it_and_not_those_after(engine):
    engine.add([Post(user="u", item="old", stars=1), Deletion(user="u"), Post(user="u", item="new", stars=5)])
    assert [rating["item"] for rating in engine.profile("u")["ratings"]] == ["new"]


def crowd():
    """An item and a user that are each erased in steps, and a post on each that is dated ahead."""
    ahead = int(time.time()) + 3600
    return [
        *(Post(user=f"u{n}", item="hit", id=n, text=SECRET, stars=5, time=T + n) for n in range(1300)),
        *(Post(user="bot", item=f"i{n}", text="good", time=T) for n in range(1300)),
        Post(user="early", item="hit", stars=5, time=ahead),
        Post(user="bot", item="other", stars=5, time=ahead),
        Post(user="u1", item="other", stars=4, time=T),
        Item(item="hit", title="A hit", time=T),
        Interaction(user="u1", to="bot", time=T),
        Vote(user="bot", post="999", value=1, time=T),
        Vote(user="u1", post="999", value=1, time=T),
        Deletion(item="hit", time=T - 1),
    ]


def outcome(engine):
    status = engine.status()
    return (
        facts(engine._state.store),
        [status[count] for count in ("users", "items", "ratings", "posts", "posts_with_text_and_stars")],
        [status[count] for count in ("interactions", "votes", "deletions")],
        [(engine.recommend(user)["items"], engine.profile(user)) for user in ("u1", "u999", "bot")],
        (engine.reviews("hit", "u1"), len(engine._state.store.posts_with_id("999"))),
    )


@pytest.mark.parametrize(
    ("deletion", "log"),
    [
        (Deletion(user="bot"), None),
        (Deletion(item="hit"), "a log"),
        (Deletion(item="hit", time=T + 1100), None),
    ],
)
def test_a_deletion_that_is_cut_short_twice_is_whole_for_readers_dumps_and_the_next_writer(
    tmp_path, monkeypatch, deletion, log
):
    writer, events = Engine(tmp_path, log=log), crowd()
    writer.add(events)
    list(writer._state.ratings.save())
    erasing = facts_for(writer._state, [deletion], live_stamps(1))
    with Engine() as at_once:
        at_once.add(events)
        at_once._state.apply(erasing)
        expected = outcome(at_once)

    def assert_whole_for_readers():
        with Engine(tmp_path, read_only=True) as reader, closing(Store(tmp_path, read_only=True)) as store:
            assert outcome(reader) == expected
            assert facts(store) == expected[0]

    next(writer._state.erase_in_steps(erasing))
    assert_whole_for_readers()
    writer._state.store.close()

    def killed_after_a_step(state, deletions, erode=State.erase_in_steps):
        next(erode(state, deletions))
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(State, "erase_in_steps", killed_after_a_step)
        Engine(tmp_path, log=log)
    assert_whole_for_readers()

    with Engine(tmp_path, log=log) as writer:
        assert outcome(writer) == expected
        assert not writer._state.store.unfinished.deletions
    assert_whole_for_readers()
    assert bool(on_disk(tmp_path)) == (deletion != Deletion(item="hit"))


def test_an_older_deletion_that_is_stored_meanwhile_does_not_cancel_one_that_is_begun(tmp_path):
    writer = Engine(tmp_path)
    writer.add(crowd())
    next(writer._state.erase_in_steps(facts_for(writer._state, [Deletion(item="hit")], live_stamps(1))))
    writer.add([Deletion(item="hit", time=T)])
    writer._state.store.close()
    with Engine(tmp_path) as engine:
        assert engine.users() == ["bot", "u1"]
