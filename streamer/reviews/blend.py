"""The default ranking: a review's share of the votes, moved by what is known of the reader."""

import numpy as np

WEIGHTS = {
    "share": 1.0,  # the shrunk share of votes in favour, with `helpful` counted in
    "merit": 0.06,  # detail, confidence and recency, fading as votes come; all of it weighs less than one vote
    "voters": 2.1,  # how far readers who vote alike, or else rate alike, depart from that share
    "empathy": 0.1,  # eq. 5 less the reader's mean trust, over the size of that trust
    "similarity": 0.2,  # the cosine of the text and the reader's taste
    "author": 0.02,  # eq. 3 for the review's own author, squashed into -1 to 1
    "neighbor": 0.1,  # the author's weight as a rating neighbour, over the heaviest one's
    "own": 0.25,  # the reader's own vote on it
}
"""Rounded from a regression on a validation part of the pol.is training votes. Those sets cannot tell
`merit`, `neighbor` and `own`, which are set by judgement."""


def weighted(signals: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The signals that apply, as the parts of each review's score."""
    return {name: weight * signals[name] for name, weight in WEIGHTS.items() if name in signals}
