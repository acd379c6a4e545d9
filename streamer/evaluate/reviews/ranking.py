"""How many of each method's top ten a reader finds sympathetic, and how many not."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np
from scipy.stats import ttest_1samp

from streamer.engine import Engine
from streamer.engine.reviews.source import MOST_POSTS
from streamer.evaluate.metrics import TOP
from streamer.evaluate.reviews.engines import engine_with
from streamer.evaluate.reviews.splits import MIN_CANDIDATES, Case, Split
from streamer.evaluate.reviews.svr import Regression
from streamer.evaluate.tables import Table
from streamer.events import ReviewMethod
from streamer.reviews import Encoder
from streamer.reviews.voters import share

DEFAULT, EMPATHY, DOC2VEC = "default", "empathy (stream)", "empathy (doc2vec)"
SHARE, VOTES, SVR, RANDOM = "shrunk vote share", "most votes", "SVR", "random"
_METHODS = DEFAULT, EMPATHY, DOC2VEC, SHARE, VOTES, SVR, RANDOM
_PAIRS = [(DEFAULT, other) for other in _METHODS[1:]] + [
    (ours, baseline) for ours in (EMPATHY, DOC2VEC) for baseline in (VOTES, SVR, RANDOM)
]

Scores = Sequence[float] | np.ndarray
Outcomes = dict[str, np.ndarray]
"""By method, a row for each reader: the percentages of their top ten that they voted for, and against."""


def _by_engine(engine: Engine, case: Case, method: ReviewMethod) -> Scores:
    """A review that misses the item's shortlist comes last."""
    ranked = {
        int(review["id"]): review["score"]
        for review in engine.reviews(case.item, case.reader, MOST_POSTS, method)["reviews"]
    }
    return [ranked.get(review, -np.inf) for review in case.hidden]


def _scores(split: Split, doc2vec: Encoder | None, seed: int) -> Iterator[tuple[Case, dict[str, Scores]]]:
    seen: dict[str, dict[int, int]] = defaultdict(dict)
    against_and_for = np.zeros((3, len(split.posts)))
    for reader, review, value in split.seen:
        seen[reader][review] = value
        against_and_for[value + 1, review] += 1
    shares = share(against_and_for[2], against_and_for[0])
    regression, rng = Regression([post.text or "" for post in split.posts]), Random(seed)
    with engine_with(split.posts, split.seen) as engine:
        for case in split.cases:
            yield (
                case,
                {
                    DEFAULT: _by_engine(engine, case, "default"),
                    EMPATHY: _by_engine(engine, case, "empathy"),
                    VOTES: _by_engine(engine, case, "votes"),
                    SHARE: shares[list(case.hidden)],
                    SVR: regression.scores(seen[case.reader], list(case.hidden)),
                    RANDOM: [rng.random() for _ in case.hidden],
                },
            )
        if doc2vec:
            engine.use_encoder(doc2vec)
            for case in split.cases:
                yield case, {DOC2VEC: _by_engine(engine, case, "empathy")}


def top_shares(hidden: dict[int, int], scores: Scores) -> tuple[float, float]:
    """The percentages for and against among the ten of highest score. The lesser number wins a tie."""
    values = np.array(list(hidden.values()))[np.lexsort((np.array(list(hidden)), np.negative(scores)))[:TOP]]
    return 100 * np.mean(values > 0), 100 * np.mean(values < 0)


def outcomes(
    splits: Sequence[Split], doc2vec: Encoder | None, seed: int, progress: Callable[[int, int], None]
) -> Outcomes:
    """A reader with several lists counts once, with their mean."""
    found: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    total = sum(len(split.cases) for split in splits) * (2 if doc2vec else 1)
    results = (result for split in splits if split.cases for result in _scores(split, doc2vec, seed))
    for done, (case, by_method) in enumerate(results, 1):
        for method, scores in by_method.items():
            found[method][case.reader].append(top_shares(case.hidden, scores))
        progress(done, total)
    return {
        method: np.array([np.mean(lists, axis=0) for lists in found[method].values()])
        for method in _METHODS
        if method in found
    }


def _p_value(differences: np.ndarray) -> float | None:
    return float(ttest_1samp(differences, 0).pvalue) if np.ptp(differences) > 1e-9 else None


def tables(title: str, note: str, found: Outcomes) -> list[Table]:
    """The mean shares, then paired t-tests over readers."""
    columns = ["method", "sympathetic %", "unsympathetic %"]
    if not found:
        reason = f"No reader has a vote to learn from and {MIN_CANDIDATES} hidden votes on one item."
        return [Table(title, columns, [], reason)]
    means = Table(title, columns, [], f"{note} Readers: {len(found[DEFAULT]):,}.", "bars")
    for method, shares in found.items():
        means.rows.append([method, *shares.mean(axis=0).round(2).tolist()])
    tests = Table(
        f"{title}: paired t-tests",
        [
            "method",
            "against",
            "sympathetic, points",
            "p (sympathetic)",
            "unsympathetic, points",
            "p (unsympathetic)",
        ],
        [],
        "Two-sided, over readers, with no correction for the number of tests. Equal differences give no p.",
    )
    for ours, other in _PAIRS:
        if ours in found and other in found:
            gain, loss = (found[ours] - found[other]).T
            tests.rows.append(
                [
                    ours,
                    other,
                    round(float(gain.mean()), 2),
                    _p_value(gain),
                    round(float(loss.mean()), 2),
                    _p_value(loss),
                ]
            )
    return [means, tests]
