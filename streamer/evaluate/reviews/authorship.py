"""How often each encoder names the author of a review that it has not seen."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from streamer.evaluate.reviews.engines import engine_with, fit_doc2vec
from streamer.evaluate.tables import Table
from streamer.events import Post
from streamer.reviews import EXCERPT, Encoder, StreamEncoder

MAX_AUTHORS = 100
MIN_REVIEWS, MAX_REVIEWS = 5, 200
_HELD_OUT = 5  # one review in so many


def split_by_author(posts: Sequence[Post], seed: int) -> tuple[list[Post], list[Post]]:
    """The busiest authors' distinct texts: most to learn from, and a fifth of each author's to test on."""
    distinct: dict[str, dict[str, Post]] = defaultdict(dict)
    for post in posts:
        if post.text:
            distinct[post.user][post.text[:EXCERPT]] = post
    rng = Random(f"authorship {seed}")
    known: list[Post] = []
    hidden: list[Post] = []
    for author in sorted(distinct, key=lambda author: (-len(distinct[author]), author))[:MAX_AUTHORS]:
        if len(written := list(distinct[author].values())) >= MIN_REVIEWS:
            written = rng.sample(written, min(len(written), MAX_REVIEWS))
            hidden += written[: len(written) // _HELD_OUT]
            known += written[len(written) // _HELD_OUT :]
    return known, hidden


def authorship_table(
    posts: Sequence[Post], seed: int, doc2vec: bool, progress: Callable[[int, int], None]
) -> Table:
    known, hidden = split_by_author(posts, seed)
    authors = sorted({post.user for post in known})
    table = Table("Naming the author", ["encoder", "right %", "in the first five %"], [])
    if len(authors) < 2:
        table.note = f"It takes two authors with {MIN_REVIEWS} different reviews each."
        return table
    table.plot = "bars"
    table.note = (
        f"{len(hidden):,} held-out reviews by the {len(authors)} busiest authors, "
        f"after learning from {len(known):,} others. Chance is {100 / len(authors):.1f}%."
    )
    progress(0, 1)
    encoders: dict[str, Encoder] = {"stream": StreamEncoder()}
    if doc2vec:
        encoders["doc2vec"] = fit_doc2vec(known, seed)
    texts = [(post.text or "")[:EXCERPT] for post in hidden]
    truth = np.array([authors.index(post.user) for post in hidden])
    with engine_with(known) as engine:
        for name, encoder in encoders.items():
            engine.use_encoder(encoder)
            guesses = np.argsort(-engine.authorship(texts, authors), axis=1, kind="stable")
            right = guesses == truth[:, None]
            table.rows.append(
                [name, *(round(100 * float(right[:, :n].sum()) / len(texts), 2) for n in (1, 5))]
            )
    progress(1, 1)
    return table
