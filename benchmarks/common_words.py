"""Fits streamer/text/linking/common.weights: the hashes of the words that are too usual to pass for a name.

    python benchmarks/common_words.py DATA

They are the words that many authors in Instruments, TripAdvisor and Authors use, mostly in lower case.
DATA holds those sets at the paths in review_sets.py.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from review_sets import read_reviews

from streamer.text.linking.roles import COMMON_WORDS, short_hash

FEWEST_AUTHORS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    uses, authors = Counter(), defaultdict(set)
    for name in ("Instruments", "TripAdvisor", "Authors"):
        reviews = read_reviews(data, name)
        for text, author in zip(reviews.texts, reviews.authors, strict=True):
            words = re.findall(r"(?<=[a-z,] )[A-Za-z]+", text.replace("'", ""))
            uses.update(words)
            for word in words:
                authors[word].add(author)
    common = [
        word
        for word, count in uses.items()
        if word.islower() and len(authors[word]) >= FEWEST_AUTHORS and count > uses[word.capitalize()]
    ]
    common.sort(key=lambda word: (-len(authors[word]), word))
    np.array(list(map(short_hash, common)), "<u4").tofile(COMMON_WORDS)
    print(f"{len(common):,} words")


if __name__ == "__main__":
    main()
