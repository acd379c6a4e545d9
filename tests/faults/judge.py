"""The one judge of every fault: after a quiet pass, all is as in a clean run under the same scorer."""

from contextlib import closing, contextmanager
from itertools import zip_longest

from streamer import Engine
from streamer.store.store import Store
from tests.support.answers import facts
from tests.support.basics import eventually


def stored(folder, table=None):
    with closing(Store(folder, read_only=True)) as store:
        return list(store.facts(table)) if table else facts(store)


@contextmanager
def clean_run(events, folder, extra_facts=()):
    """An engine that got the events once and in order, under the scorer that is stored in `folder`."""
    with Engine() as engine:
        engine._state.apply([*stored(folder, "scorers"), *extra_facts])
        engine.add(events, sync=False)
        engine.read_texts()
        engine._state.finish_rescoring()
        yield engine


def assert_like_clean(server, clean):
    assert stored(server.data) == facts(clean._state.store)
    for user in clean.users():
        served, expected = server.items(user, reviews=1), clean.recommend(user, reviews=1)["items"]
        assert served == expected, next(pair for pair in zip_longest(served, expected) if pair[0] != pair[1])
        assert server.get(f"/v1/users/{user}") == clean.profile(user)


def quiet(worker):
    busy = ("consumer_lag", "oldest_list_age_seconds", "rescoring")
    return not any(worker.metric(f"streamer_{name}") for name in busy)


def judge(topics, workers, load):
    def check():
        assert all(worker.ready() and quiet(worker) for worker in workers)
        # Visits with no time take their ids and times from Kafka, so only their number is known beforehand.
        visits = [post for post in stored(workers[0].data, "posts") if post.user == "regular"]
        assert len(visits) == load.untimed_visits
        with clean_run(load.events, workers[0].data, visits) as clean:
            for worker in workers:
                assert_like_clean(worker, clean)
            lists = {
                user: [entry["item"] for entry in clean.recommend(user)["items"]] for user in clean.users()
            }
        assert topics.lists() == lists
        assert {letter.value for letter in topics.records("dead-letters")} == load.bad
        return lists

    eventually(check, every=1)
    print(
        f"Equal to a clean run: {len(load.events) + load.untimed_visits:,} events, {len(load.bad)} bad records."
    )
