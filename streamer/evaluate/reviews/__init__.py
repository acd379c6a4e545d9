"""Experiments on review ranking and authorship, run on the product's own engine."""

from collections.abc import Callable, Sequence
from functools import partial

from streamer.errors import StreamerError
from streamer.evaluate.plan import quietly
from streamer.evaluate.reviews.authorship import authorship_table
from streamer.evaluate.reviews.engines import fit_doc2vec, remembering
from streamer.evaluate.reviews.ranking import outcomes, tables
from streamer.evaluate.reviews.splits import across_items, held_out, match
from streamer.evaluate.tables import Table
from streamer.events import Post, Vote

__all__ = ["evaluate_reviews"]

_ACROSS = (
    "The paper's way: a reader's votes on other items rank this one's reviews. A lone item is cut in two."
)


def evaluate_reviews(
    posts: Sequence[Post],
    votes: Sequence[Vote],
    *,
    seed: int = 0,
    doc2vec: bool = True,
    progress: Callable[[str, int, int], None] = quietly,
) -> list[Table]:
    """The top ten of each method under three ways of hiding votes, then authorship. With no votes, only that.

    Each method orders the reviews on which the reader's vote is hidden. A vote of 0 is a review that the
    reader saw and took no side on. `progress` hears a stage, the steps done and the steps in all.
    """
    if not any(post.text for post in posts):
        raise StreamerError("None of the posts has text, so there are no reviews to rank.")
    reviews, judgements = match(posts, votes, seed)
    if votes and not judgements:
        raise StreamerError(
            "No vote is on a review by someone else. A vote's `post` must be the `id` of a post with text."
        )
    found = []
    if judgements:
        experiments = {
            "Held-out votes": ("Half of the votes are hidden.", [held_out(reviews, judgements, seed)]),
            "Another item, with other people's votes": (
                _ACROSS,
                across_items(reviews, judgements, seed, others=True),
            ),
            "Another item, with no votes there": (
                _ACROSS,
                across_items(reviews, judgements, seed, others=False),
            ),
        }
        encoder = None
        if doc2vec and any(split.cases for _, splits in experiments.values() for split in splits):
            progress("Fitting Doc2Vec", 0, 1)
            encoder = remembering(fit_doc2vec(reviews, seed))
            progress("Fitting Doc2Vec", 1, 1)
        for title, (note, splits) in experiments.items():
            found += tables(title, note, outcomes(splits, encoder, seed, partial(progress, title)))
    return [*found, authorship_table(reviews, seed, doc2vec, partial(progress, "Naming authors"))]
