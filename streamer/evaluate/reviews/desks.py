"""A review desk over a temporary state, and the Doc2Vec encoder that the product would fit there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from streamer.engine import Engine
from streamer.engine.review_model import load_doc2vec
from streamer.engine.reviews import ReviewRanking, train_doc2vec
from streamer.evaluate.reviews.splits import Judgement
from streamer.events import Post, Vote
from streamer.reviews import Doc2VecEncoder


@contextmanager
def desk_over(posts: Sequence[Post], seen: Sequence[Judgement] = ()) -> Iterator[ReviewRanking]:
    with Engine() as engine:
        engine.add(posts, sync=False)
        votes = (Vote(user=reader, post=str(review), value=value) for reader, review, value in seen if value)
        engine.add(votes, sync=False)
        yield ReviewRanking(engine.state)


def fit_doc2vec(posts: Sequence[Post], seed: int) -> Doc2VecEncoder:
    with Engine() as engine:
        engine.add(posts, sync=False)
        train_doc2vec(engine.state, seed)
        return load_doc2vec(engine.state)


def remembering(encoder: Doc2VecEncoder) -> Doc2VecEncoder:
    """An experiment meets each text once for every reader, and never has to forget one."""
    encoder.infer = cache(encoder.infer)  # type: ignore[method-assign]
    return encoder
