"""Runs the compiled kernels once, so that no request or heartbeat waits for the compiler."""

from typing import get_args

from streamer import rank
from streamer.engine.engine import Engine
from streamer.events import Deletion, Interaction, Item, Method, Post, Query, ReviewMethod, Vote
from streamer.index import Index


def warm_up_lists() -> None:
    """The default method takes the longest to compile and needs no other kernel, so another process can do it."""
    rank.recommend(Index(), "", Query())


def warm_up(*, training: bool = False) -> None:
    """With `training`, also those that only the ranker's fit uses. A server leaves them to the fit's own process."""
    with Engine() as engine:
        posts = [
            Post(user=user, item=item, id=user + item, text=text)
            for user in "uvw"
            for item, text in zip("ab" + user, ("good", "bad", "très good"), strict=True)
        ]
        place = Item(item="v", title="t", categories=["c"], lat=0, lon=0)
        engine.add(
            [*posts, place, Interaction(user="u", to="v"), Vote(user="u", post="va", value=1)], sync=False
        )
        engine.scorers.current.terms("good")
        engine.scorers.current.features(["good"])
        for method in get_args(Method):
            engine.recommend("u", method=method)
            engine.recommend("u", method=method, category=["c"], near=(0, 0), exclude=["w"])
            engine.predict([("u", "v")], method)
            engine.neighbors("u", method)
            engine.explain("u", "v", Query(method=method))
        for ranking in get_args(ReviewMethod):
            engine.reviews("a", "u", method=ranking)
        engine.explain("u", "w")
        engine.similar("a", "u")
        engine.profile("u")
        if training:
            engine.ranker.least_examples = 0
            engine.train_ranker()
        engine.add([Deletion(user="v"), Deletion(item="b")], sync=False)
        engine.recommend("u")


def warm_up_pushing() -> None:
    """Those that only a Kafka worker's publisher uses."""
    with Engine() as engine:
        engine.add([Post(user="u", item="a", stars=5)], sync=False)
        engine.neighbor_table.put(engine.draft("u", Query()), is_author=True)
        list(engine.neighbor_table.touch(["u"]))
        list(engine.users_by_activity())
