"""State is a function of the set of facts."""

import copy
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer import Checkin, Deletion, Engine, Interaction, Item, Post, Vote
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import live_stamps
from streamer.store.codec import decode, encode, log_key
from streamer.store.facts import FACT_TYPES
from tests.support.answers import answers, facts

USERS, ITEMS = ["u", "v", "w", "u/\0"], ["a", "b", "c"]
users, items = st.sampled_from(USERS), st.sampled_from(ITEMS)
# Few ids and few times, so that edits, colliding ids and draws are common.
ids = st.sampled_from([None, "1", "2"])
times = st.integers(0, 4).map(lambda step: 1_700_000_000 + step * 50 * 86_400)
texts = st.sampled_from(["great", "awful food", "we went there", "not bad at all"])
kinds = st.sampled_from(["like", "friend", "unfriend", "block", "unblock"])
on_item = {"user": users, "item": items, "id": ids, "time": times}
posts = st.one_of(
    st.builds(Post, **on_item, stars=st.integers(1, 5), text=st.none() | texts, helpful=st.integers(0, 2)),
    st.builds(Post, **on_item, text=texts),
    st.builds(Checkin, **on_item, text=st.none() | texts, count=st.integers(1, 2)),
)
others = st.one_of(
    st.builds(Interaction, user=users, to=users, kind=kinds, id=ids, time=times, count=st.integers(1, 3)),
    st.builds(
        Vote,
        user=users,
        post=st.sampled_from("12"),
        item=st.none() | items,
        value=st.integers(-1, 1),
        time=times,
    ),
    st.builds(Item, item=items, hidden=st.booleans(), time=times),
    st.one_of(
        st.builds(Deletion, user=users, time=times),
        st.builds(Deletion, item=items, time=times),
        st.builds(Deletion, user=users, post=st.sampled_from("12"), time=times),
    ),
)
histories = st.tuples(st.lists(posts, min_size=8, max_size=30), st.lists(others, max_size=14)).map(
    lambda parts: parts[0] + parts[1]
)


def as_facts(events):
    return facts_of(events, live_stamps(len(events)))


def outcome(engine):
    return facts(engine._state.store), answers(engine, ITEMS), +engine._state.store.counts


def at_once(some_facts):
    with Engine() as engine:
        engine._state.apply(copy.deepcopy(some_facts))
        return outcome(engine)


@settings(max_examples=25)
@given(histories, st.integers(0, 1000))
def test_shuffling_repeating_and_restarting_change_nothing(tmp_path_factory, events, seed):
    rng, given_facts = random.Random(seed), as_facts(events)
    arrivals = given_facts + rng.choices(given_facts, k=len(given_facts) // 2)
    rng.shuffle(arrivals)
    folder = tmp_path_factory.mktemp("state")
    engine = Engine(folder)
    while arrivals:
        size = rng.randint(1, 6)
        engine._state.apply(copy.deepcopy(arrivals[:size]))
        del arrivals[:size]
        engine.recommend(rng.choice(USERS), reviews=2)
        if rng.random() < 0.1:
            engine.close() if rng.random() < 0.5 else engine._state.store.close()  # the second saves nothing
            engine = Engine(folder)
    with engine:
        assert outcome(engine) == at_once(given_facts)


@settings(max_examples=15)
@given(histories, st.integers(0, 1000))
def test_a_compacted_log_gives_the_same_state_also_to_a_folder_that_was_away(events, seed):
    rng, given_facts = random.Random(seed), as_facts(events)
    rng.shuffle(given_facts)
    log = []
    with Engine(log="a log") as worker:
        for fact in given_facts + given_facts[:5]:
            log.append((log_key(fact), encode(fact)))
            worker._state.apply([decode(log[-1][1])], len(log))
            garbage = worker._state.store.garbage(b"", 1000)
            log += [(key, None) for key, _ in garbage]
            worker._state.store.forget_garbage(garbage)
        stored = sum(worker._state.store.counts[table] for table in FACT_TYPES)
    last = {key: offset for offset, (key, _) in enumerate(log)}
    compacted = [(offset, value) for offset, (key, value) in enumerate(log) if value and last[key] == offset]
    assert len(compacted) == stored  # no loser's text is left

    expected = at_once(given_facts)
    assert at_once([decode(value) for _, value in compacted]) == expected
    left_at = rng.randrange(len(log))
    with Engine() as away:
        away._state.apply([decode(value) for _, value in log[:left_at] if value])
        away._state.apply([decode(value) for offset, value in compacted if offset >= left_at])
        assert outcome(away) == expected


@settings(max_examples=12)
@given(histories, users)
def test_an_erased_user_is_as_if_never_sent(events, user):
    kept = [e for e in events if user not in (getattr(e, "user", None), getattr(e, "to", None))]
    with Engine() as erased, Engine() as never:
        erased.add(events, sync=False)
        answers(erased, ITEMS)
        erased.add([Deletion(user=user), *events], sync=False)
        never.add(kept, sync=False)
        assert answers(erased, ITEMS) == answers(never, ITEMS)


@pytest.mark.parametrize("change", [{"converter": "vader"}, {"confidence": "none"}])
@settings(max_examples=4)
@given(histories)
def test_a_scorer_set_late_gives_what_it_would_have_from_the_start(change, events):
    with Engine() as early, Engine() as late:
        early.configure(**change)
        early.add(events, sync=False)
        late.add(events, sync=False)
        late.configure(**change)
        assert answers(late, ITEMS) == answers(early, ITEMS)
