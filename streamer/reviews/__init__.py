"""Ranks an item's reviews for one reader, and finds related items by that reader's trust. No I/O."""

from streamer.reviews.encoders.base import Encoder
from streamer.reviews.encoders.doc2vec import Doc2VecEncoder, UnreadableModelError
from streamer.reviews.encoders.stream import StreamEncoder
from streamer.reviews.ranker import Ranker
from streamer.reviews.source import EXCERPT, Key, ReviewSource, StoredPost
from streamer.reviews.vote_index import StoredVote

__all__ = [
    "EXCERPT",
    "Doc2VecEncoder",
    "Encoder",
    "Key",
    "Ranker",
    "ReviewSource",
    "StoredPost",
    "StoredVote",
    "StreamEncoder",
    "UnreadableModelError",
]
