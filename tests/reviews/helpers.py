"""Short ways to build a state and to ask a ranking about it."""

from importlib.util import find_spec

from streamer.engine.reviews.ranking import ReviewRanking
from streamer.engine.state import State
from streamer.engine.writes.stamps import live_stamps
from streamer.events import Post, Vote
from tests.support.basics import missing
from tests.support.facts import facts_for

METHODS = ("default", "empathy", "votes")


def review(user, item, text="A fine read", **more):
    """Its id is `user/item` unless one is given."""
    return Post(**{"user": user, "item": item, "text": text, "id": f"{user}/{item}", **more})


def vote(user, post, value=1, **more):
    return Vote(user=user, post=post, value=value, **more)


class Shop:
    def __init__(self, path):
        self.path = path
        self.state = State(path)
        self.ranking = ReviewRanking(self.state)

    def add(self, *events):
        self.state.apply(facts_for(self.state, events, live_stamps(len(events))))

    def scores(self, item, reader=None, method="default", k=1000):
        """By author, best first."""
        return {row["user"]: row["score"] for row in self.ranking.rank(item, reader, k, method)}

    def order(self, item, reader=None, method="default", k=1000):
        return list(self.scores(item, reader, method, k))

    def related(self, item, reader=None, k=10):
        return self.ranking.related(item, reader, k)

    def reopen(self):
        self.state.close(purge=False)
        self.__init__(self.path)


def need_gensim():
    if not find_spec("gensim"):
        missing("gensim, from the extra `papers`")
