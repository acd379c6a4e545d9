import pytest

from streamer import Deletion, Engine, Interaction, Post
from streamer.events import Query
from streamer.steps import complete

LIKES = {"ann": "abc", "twin": "abc", "stranger": "cxy", "other": "xyz", "loner": "q"}


def rank(engine, *users, is_author=False, method="default"):
    for user in users:
        engine.neighbor_table.put(engine.draft(user, Query(method=method)), is_author=is_author)
    engine.neighbor_table.save()


def touched(engine, *authors):
    complete(engine.neighbor_table.touch(authors))
    return list(iter(engine.neighbor_table.next_touched, None))


@pytest.fixture
def folder(tmp_path):
    with Engine(tmp_path) as engine:
        engine.add(Post(user=user, item=item, stars=5) for user, items in LIKES.items() for item in items)
        rank(engine, *LIKES)
    return tmp_path


def test_after_a_restart_a_post_touches_those_with_its_author_as_a_neighbour_the_closest_first(folder):
    with Engine(folder) as engine:
        assert touched(engine, "twin") == ["ann", "stranger"]
        assert touched(engine, "loner", "unknown") == []
        complete(engine.neighbor_table.touch(["twin"]))
        rank(engine, "ann")
        assert touched(engine) == ["stranger"]


def test_the_queue_tells_whether_a_closest_neighbour_posted(folder):
    with Engine(folder) as engine:
        table = engine.neighbor_table
        complete(table.touch(["twin"]))
        waiting = [(table.closest_posted, table.next_touched()) for _ in range(3)]
        assert waiting == [(True, "ann"), (False, "stranger"), (False, None)]


def test_an_author_touches_those_whose_neighbour_they_have_just_become(folder):
    with Engine(folder) as engine:
        engine.add([Post(user="new", item="q", stars=5)])
        rank(engine, "new", is_author=True)
        assert touched(engine, "new") == ["loner"]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_friend_who_shares_no_item_is_a_neighbour(folder, method):
    with Engine(folder) as engine:
        engine.add([Interaction(user="ann", to="loner", kind="friend")])
        rank(engine, "ann", method=method)
        assert touched(engine, "loner") == ["ann"]


@pytest.mark.parametrize("restart", [False, True])
def test_an_erased_user_is_left_in_no_row(folder, restart):
    engine = Engine(folder)
    complete(engine.neighbor_table.load())
    engine.add([Deletion(user="twin")])
    if restart:
        engine.close(purge=False)
        engine = Engine(folder)
    with engine:
        complete(engine.upkeep.forget_erased())
        rows = dict(engine._state.store.tables.scan("neighbors"))
        assert list(rows) == [b"other"] and b"twin" not in rows[b"other"]
        assert {"ann", "stranger"} <= set(touched(engine))
        assert touched(engine, "twin") == []


def test_the_recently_active_come_first():
    with Engine() as engine:
        years = {"a": 2001, "b": 2020, "c": 2010, "erased": 2021}
        engine.add(Post(user=user, item="x", stars=5, time=f"{year}-01-01") for user, year in years.items())
        engine.add([Post(user="a", item="y", stars=4), Deletion(user="erased")])
        engine.add([Interaction(user="no posts", to="a")])
        assert list(map(engine.user_id, complete(engine.users_by_activity()))) == ["a", "b", "c", "no posts"]
