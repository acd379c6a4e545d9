"""The public data sets of the quality benchmark, read as `streamer evaluate` reads them."""

import gzip
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from streamer.evaluate.data import Data, gather
from streamer.ingest.file import Reader, ReadOptions
from streamer.units import SECOND

_RATINGS = ["user", "item", "stars"]


class Source(NamedTuple):
    files: dict[str, ReadOptions]
    min_item_ratings: int = 1


SOURCES = {
    "Instruments": Source({"amazon-instruments/reviews.csv.gz": ReadOptions()}),
    "TripAdvisor": Source({"tripadvisor/posts.jsonl.gz": ReadOptions()}),
    "Toys": Source({"amazon-toys/posts.csv.gz": ReadOptions(), "amazon-toys/items.jsonl.gz": ReadOptions()}),
    "MovieLens": Source(
        {"movielens/ratings.csv.gz": ReadOptions(scale=(0.5, 5)), "movielens/movies.csv.gz": ReadOptions()}
    ),
    "Tmall": Source({"tmall/checkins.csv.gz": ReadOptions()}),
    "Ciao": Source(
        {
            "ciao/ratings.txt.gz": ReadOptions(columns=_RATINGS),
            "ciao/trust.txt.gz": ReadOptions(columns=["user", "to", "_"], fixed={"kind": "friend"}),
        },
        min_item_ratings=10,
    ),
    "Epinions": Source(
        {"epinions/posts.csv.gz": ReadOptions(), "epinions/interactions.csv.gz": ReadOptions()},
        min_item_ratings=10,
    ),
    "FilmTrust": Source({"filmtrust/ratings.txt.gz": ReadOptions(columns=_RATINGS, scale=(0.5, 4))}),
    "Singapore": Source(
        {"foursquare-singapore/checkins.txt": ReadOptions(columns=["user", "item", "count"])}
    ),
    "Singapore with places": Source(
        {
            "foursquare-singapore/checkins.txt": ReadOptions(columns=["user", "item", "count"]),
            "foursquare-singapore/places.txt": ReadOptions(columns=["item", "lat", "lon"]),
        }
    ),
}


def load(folder: Path, name: str) -> Data:
    """Refused rows, such as Ciao's ratings of 0, are left out."""
    files, min_item_ratings = SOURCES[name]
    readers = (Reader(folder / path, None, options, lambda _: None) for path, options in files.items())
    return gather((reader.batches() for reader in readers), min_item_ratings)


def in_published_order(folder: Path, toys: Data) -> Data:
    """Each rating keeps its day, and gains a second for each item before it in its user's published sequence."""
    with gzip.open(folder / "amazon-toys/sequences.txt.gz", "rt") as lines:
        places = {
            (user, item): place for user, *items in map(str.split, lines) for place, item in enumerate(items)
        }
    posts = [
        structs.replace(post, time=post.time + places[post.user, post.item] * SECOND) for post in toys.posts
    ]
    return replace(toys, posts=posts)


def only_ordered(data: Data) -> Data:
    """As published sequences are: each user's posts a second apart within an hour, with equal times shuffled."""
    counts: Counter[str] = Counter()
    shuffled = [data.posts[at] for at in np.random.default_rng(0).permutation(len(data.posts))]
    posts = []
    for post in sorted(shuffled, key=lambda post: post.time):
        counts[post.user] += 1
        posts.append(structs.replace(post, time=counts[post.user] * SECOND))
    return replace(data, posts=posts)
