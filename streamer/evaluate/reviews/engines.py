"""A temporary engine that holds some reviews, and the Doc2Vec encoder that the product would fit there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from streamer.engine import Engine
from streamer.evaluate.reviews.splits import Judgement
from streamer.events import Post, Vote
from streamer.reviews import Doc2VecEncoder


@contextmanager
def engine_with(posts: Sequence[Post], seen: Sequence[Judgement] = ()) -> Iterator[Engine]:
    with Engine() as engine:
        engine.add(posts, sync=False)
        votes = (Vote(user=reader, post=str(review), value=value) for reader, review, value in seen if value)
        engine.add(votes, sync=False)
        yield engine


def fit_doc2vec(posts: Sequence[Post], seed: int) -> Doc2VecEncoder:
    with engine_with(posts) as engine:
        engine.train_encoder(seed)
        return engine.trained_encoder()


def remembering(encoder: Doc2VecEncoder) -> Doc2VecEncoder:
    """An experiment meets each text once for every reader, and never has to forget one."""
    encoder.infer = cache(encoder.infer)  # type: ignore[method-assign]
    return encoder
