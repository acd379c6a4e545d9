import pytest

from streamer import Checkin, Deletion, Engine, Post, StreamerError
from streamer.engine.models.scorers import checked
from streamer.sample import Community
from streamer.store.dump import dump, read_dump
from tests.support.answers import answers, facts


@pytest.fixture(scope="module")
def original():
    town = Community(users=40, items=30)
    with Engine() as engine:
        engine.add([*town.catalogue(), *town.history(1500, starred=0.8), Deletion(user="user-1")])
        engine.add([Checkin(user="user-2", item="pizza-1", action="dismiss")])
        engine.configure(confidence="learned")
        assert engine.train().adopted
        yield engine


def test_a_dump_restores_the_facts_the_scorer_and_the_deletions(original):
    with Engine() as restored:
        restored._state.apply(checked(read_dump(dump(original._state.store))))
        restored._state.finish_rescoring()
        restored.add([Post(user="user-1", item="x", stars=5, time="2020-01-01")])
        assert facts(restored._state.store) == facts(original._state.store)
        assert answers(restored, ["pizza-1"]) == answers(original, ["pizza-1"])


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda lines: lines[:-5], "incomplete"),
        (lambda lines: lines[:20] + lines[21:], "incomplete"),
        (lambda lines: [*lines[:9], b'{"table": "posts"}', *lines[9:]], "Line 10"),
        (lambda lines: [b'{"streamer_dump": 99}', *lines[1:]], "format 99"),
        (lambda lines: [line.replace(b'"learned"', b'"nonsense"') for line in lines], "confidence"),
    ],
)
def test_a_damaged_dump_is_refused_with_the_cause(original, damage, said):
    with pytest.raises(StreamerError, match=said):
        list(checked(read_dump(damage(list(dump(original._state.store))))))
