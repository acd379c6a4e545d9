"""The public sets of texts with stars, as they lie in the data folder."""

import csv
import gzip
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

_PLAIN = "user", "text", "stars"
_AMAZON = "reviewerID", "reviewText", "overall"
SETS = {
    "Instruments": ("amazon-instruments/reviews.csv.gz", _AMAZON),  # He and McAuley, WWW 2016
    "TripAdvisor": ("tripadvisor/posts.jsonl.gz", _PLAIN),  # Wang, Lu and Zhai, KDD 2010
    "Authors": ("amazon-authors/posts.jsonl.gz", _PLAIN),  # Amazon reviews, from mhdbny/UserSent
    "Magazines": ("amazon-magazines/reviews.json.gz", _AMAZON),  # Ni, Li and McAuley, EMNLP 2019
    "B2W": ("b2w/posts.jsonl.gz", _PLAIN),  # Real, Oshiro and Mafra, 2019
}
TWEETS = "tweets/rated.jsonl.gz"  # Hutto and Gilbert, ICWSM 2014
LANGUAGES = "tweets-8-languages/posts.jsonl.gz"  # Barbieri, Espinosa Anke and Camacho-Collados, LREC 2022


class Reviews(NamedTuple):
    """Distinct (author, text) pairs, in the order that `train` takes them."""

    texts: np.ndarray
    stars: np.ndarray
    authors: np.ndarray

    def where(self, chosen: np.ndarray) -> "Reviews":
        return Reviews(*(column[chosen] for column in self))


def read_rows(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if ".csv" in path.name else map(json.loads, file))


def read_reviews(data: Path, name: str) -> Reviews:
    path, (author, text, stars) = SETS[name]
    rated = {(row[author], row[text]): float(row[stars]) for row in read_rows(data / path) if row.get(text)}
    authors, texts = np.array(list(rated), dtype=object).T
    return Reviews(texts, np.array(list(rated.values())), authors)


def read_sentences(path: Path) -> Reviews:
    """Lines of stars, a tab and a text. Each is its own author."""
    stars, texts = zip(*(line.split("\t") for line in path.read_text("utf-8").splitlines()), strict=True)
    return Reviews(np.array(texts, object), np.array(stars, float), np.array(texts, object))
