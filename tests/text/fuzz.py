"""Feeds the scanner seeded rubbish, and damaged lexicons and models. Run it with NUMBA_BOUNDSCHECK=1."""

import random
import zlib

import numpy as np

from streamer.errors import StreamerError
from streamer.text import CONFIDENCE, DPL, PTC, STARS, WORDS, Scorer
from streamer.text.lexical.model import BUCKETS, KNOTS, SUMMARY, WORD_SLOTS, Fit, pack_model
from streamer.text.lexical.scanner import scan

PIECES = [
    *"<>/&#;:=@.,-'’!() \n\0_3aé良😡\ufe0f\u0301\ud800\U0010ffff\U00020000",
    *[
        "<b",
        "</",
        "<br",
        "&#",
        "&#x",
        "&amp;",
        "&#0;",
        "www",
        "http:",
        "://",
        ":-",
        "not",
        "good",
        "but",
        "a-a",
        " never ",
        " so ",
        " couldn't be ",
    ],
]


def rubbish(rng):
    size = rng.choice([0, 1, 2, 3, 5, 9, 40])
    return "".join(
        rng.choice(PIECES) if rng.random() < 0.9 else chr(rng.randrange(0x110000)) for _ in range(size)
    )


def check(scorer, texts):
    rows = scorer.score(texts)
    assert np.all((rows[:, STARS] >= 10_000) & (rows[:, STARS] <= 50_000))
    assert np.all((rows[:, CONFIDENCE] >= 1) & (rows[:, CONFIDENCE] <= 10_000))
    assert np.all((rows[:, DPL] <= rows[:, PTC]) & (rows[:, PTC] <= rows[:, WORDS]))
    assert len(scorer.terms(texts[0])) == rows[0, PTC]


def damaged(rng, stored):
    """Half the time the damage is inside a sound envelope, where no checksum finds it."""
    inside = rng.random() < 0.5
    content = bytearray(zlib.decompress(stored[1:]) if inside else stored)
    for _ in range(rng.randint(1, 4)):
        content[rng.randrange(min(len(content), 1000))] = rng.choice([0, 0x7F, 0xFF, rng.randrange(128)])
    if rng.random() < 0.2:
        del content[rng.randrange(len(content)) :]
    return stored[:1] + zlib.compress(content, 1) if inside else bytes(content)


def bounds_are_checked():
    try:
        scan(*Scorer()._converter._tables, b"no separator", np.empty((1, 6), np.int32))
    except IndexError:
        return True
    return False


def main():
    assert bounds_are_checked()
    rng = random.Random(0)
    model = pack_model(Fit(np.arange(BUCKETS + SUMMARY) % 7 - 3.0, KNOTS, 0.4), np.ones(WORD_SLOTS))
    lexicon = b"\x01" + zlib.compress("good\na-a\n良\n!\n\0not\n😡\né\n\u0301".encode())
    for scorer in Scorer(), Scorer("auto", "learned", lexicon, model):
        for _ in range(5_000):
            check(scorer, [rubbish(rng) for _ in range(rng.choice([1, 1, 4]))])
        for piece in PIECES:
            check(scorer, [piece * (100_000 // len(piece))])
    refused = 0
    for setting, stored in [("lexicon", lexicon)] * 60 + [("model", model)] * 200:
        try:
            scorer = Scorer(confidence="learned", **{setting: damaged(rng, stored)})
        except StreamerError:
            refused += 1
        else:
            check(scorer, [rubbish(rng) for _ in range(50)])
    assert 0 < refused < 260


if __name__ == "__main__":
    main()
