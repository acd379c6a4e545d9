import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer import Checkin, Deletion, Engine, Interaction, Item, Post, StreamerError, Vote
from streamer.engine.writes.intake import facts_of
from streamer.store.codec import FORMAT, NotAFactError, decode, encode, is_log_key, key_prefix, log_key, pack
from streamer.store.facts import PostFact

EVENTS = [
    Post(user="u", item="a", text="très good", stars=4.5, helpful=2, time=1_700_000_000),
    Post(user="u", item="b", text="bad"),
    Checkin(user="v", item="a", count=3),
    Interaction(user="u", to="v", kind="like"),
    Vote(user="v", post="1", value=-1),
    Item(item="a", title="A", categories=["x"], lat=1, lon=2, hidden=False),
    Item(item="b", description="Blue.", url="/b", image="/b.png", aliases=["@b"]),
    Deletion(user="w", post="1"),
]
CHECKIN_OF_FORMAT_1 = (
    "0195a5706f73747394a175a161a7636865636b696ea131cf00060a24181e400000c410bb97c516b009689a60ea254aacfa21d0",
    "019f01cf00060a24181e40000001a175a161a7636865636b696ea131a4676f6f6400000001a16695cd9c40cd2710010101",
)
"""Its log key and its value, as the release with that format wrote them."""
TITLE_OF_FORMAT_1 = (
    "0195a56974656d7392a161a57469746c65cf00060a24181e400000c41034b474d08e138df493aee6dc7a43348e",
    "019a04cf00060a24181e40000001a161a57469746c65a1419092cb0000000000000000cb0000000000000000c2",
)


def some_facts():
    return facts_of(EVENTS, [(1_700_000_000_000_000, 7, 1, 0)] * len(EVENTS))


def test_every_kind_of_fact_comes_back_whole():
    assert [decode(encode(fact)) for fact in some_facts()] == some_facts()


def test_the_log_key_ignores_the_score_and_the_arrival_and_nothing_else():
    def key(**changed):
        fields = {"time": 1, "order": 0, "arrived": 5, "user": "u", "item": "a", "kind": "post", "id": "1"}
        return log_key(
            PostFact(
                **fields | {"text": "x", "stars": 0, "confidence": 0, "helpful": 0, "visits": 0} | changed
            )
        )

    assert key() == key(arrived=9, scorer="f", score=(1, 1, 1, 1, 1))
    changes = [
        {"time": 2},
        {"order": 1},
        {"text": "y"},
        {"stars": 10_000, "confidence": 1},
        {"helpful": 1},
        {"kind": "checkin"},
        {},
    ]
    assert len({key(**change) for change in changes}) == len(changes)


@given(st.text(max_size=40), st.text(max_size=40), st.text(max_size=5))
def test_one_ids_prefix_never_matches_another(user, other, rest):
    assert pack((other, rest, rest, rest)).startswith(key_prefix(4, user)) == (user == other)


def test_a_fact_of_a_later_format_is_refused_by_name_and_text_is_no_fact():
    with pytest.raises(StreamerError, match=f"format {FORMAT + 1}") as caught:
        decode(bytes([FORMAT + 1]) + encode(some_facts()[0])[1:])
    assert not isinstance(caught.value, NotAFactError)
    for junk in (b"", b'{"user": 1}', b"\x01", b"\x00\x00\x00\x00\x01avro"):
        with pytest.raises(NotAFactError):
            decode(junk)


def test_a_fact_of_format_1_is_read_and_keeps_its_log_key():
    key, value = map(bytes.fromhex, CHECKIN_OF_FORMAT_1)
    fact = decode(value)
    assert (fact.text, fact.action, log_key(fact)) == ("good", "visit", key)
    assert is_log_key(key)
    assert encode(fact)[0] == FORMAT  # which is what makes a reader of format 1 stop


def test_an_items_title_of_format_1_keeps_its_log_key():
    key, value = map(bytes.fromhex, TITLE_OF_FORMAT_1)
    assert (decode(value).title, log_key(decode(value))) == ("A", key)


@settings(max_examples=4)
@given(st.integers(0, 10**6))
def test_damaged_records_are_refused_or_can_be_applied_and_queried(seed):
    """CI runs this with NUMBA_BOUNDSCHECK=1, where reading outside an array raises."""
    rng, records, survivors = random.Random(seed), [encode(fact) for fact in some_facts()], []
    for _ in range(1500):
        record = bytearray(rng.choice(records))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(1, len(record))
            record[at : at + rng.choice([1, 1, 1, 0, 2])] = rng.randbytes(1)
        try:
            survivors.append(decode(bytes(record)))
        except NotAFactError:
            continue
    assert 0 < len(survivors) < 1500
    with Engine() as engine:
        engine._state.apply(survivors)
        for user in [user for user in engine.users() if user.strip()][:20]:
            for method in ("default", "paper"):
                entries = engine.recommend(user, method=method, reviews=1, near=(1, 2), within_km=1e5)[
                    "items"
                ]
                assert all(1 <= entry["stars"] <= 5 for entry in entries)
            assert engine.profile(user)["user"] == user
