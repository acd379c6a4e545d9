"""How close predicted stars come, as more of the ratings come from text (Margaris et al., section 5.2)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from streamer.evaluate.data import Data, within_text_limit
from streamer.evaluate.metrics import mae, reduction, rmse
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import converter_for, index_of, learn, misses, remembered
from streamer.evaluate.splits import FOLDS, folds, from_text, true_stars
from streamer.evaluate.tables import Table, Value, require
from streamer.events import Method
from streamer.text import Scorer

MIN_RATINGS = 50
SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
METHODS: tuple[Method, ...] = "plain", "paper", "default"

Misses = dict[str, np.ndarray]
"""Predicted minus true stars over all folds, by the name of what predicted them."""


def as_given(data: Data, plan: Plan) -> Misses:
    """Every post keeps its stars."""
    found = defaultdict(list)
    for train, test in plan.steps("Predicting stars", folds(data.posts, plan)):
        if truth := true_stars(test, plan):
            index = index_of(train, converter_for(train, plan), data.interactions)
            for method in METHODS:
                found[method].append(misses(index, truth, method))
    return {name: np.concatenate(parts) for name, parts in found.items()}


def mixed(data: Data, shares: Sequence[float], plan: Plan) -> dict[float, Misses]:
    """For each share of ratings from text. `auto` learns from the training posts that kept their stars.

    `paper` gets the paper's confidence, and `default` the default one.
    """
    vader = remembered(Scorer("vader", lexicon=plan.lexicon), data.posts, plan)
    found: dict[float, dict[str, list[np.ndarray]]] = {share: defaultdict(list) for share in shares}
    rounds = list(product(shares, folds(data.posts, plan)))
    for share, (train, test) in plan.steps("Predicting stars from text", rounds):
        if truth := true_stars(test, plan):
            mixture = from_text(train, share, plan)
            scorer = learn(mixture, plan)
            by_vader, by_paper, by_default = (
                index_of(mixture, score, data.interactions)
                for score in (vader, replace(scorer, confidence="ptd").score, scorer.score)
            )
            for method in METHODS:
                found[share][f"{method}, vader"].append(misses(by_vader, truth, method))
            for method in METHODS:
                index = by_default if method == "default" else by_paper
                found[share][f"{method}, auto"].append(misses(index, truth, method))
    return {share: {name: np.concatenate(parts) for name, parts in found[share].items()} for share in shares}


def _mixture_tables(results: dict[float, Misses], sampled: str) -> list[Table]:
    def table(title: str, values: dict[float, dict[str, float | None]], note: str) -> Table:
        rows: list[list[Value]] = [[f"{share:.0%}", *row.values()] for share, row in values.items()]
        return Table(title, ["from text", *values[SHARES[0]]], rows, note + sampled, "lines")

    def gains(found: Misses) -> dict[str, float | None]:
        pairs = {
            "confidence, vader": ("paper, vader", "plain, vader"),
            "confidence, auto": ("paper, auto", "plain, auto"),
            "all defaults": ("default, auto", "plain, vader"),
        }
        return {name: reduction(mae(found[new]), mae(found[old])) for name, (new, old) in pairs.items()}

    tables = [
        table(
            f"{title} by the share of ratings from text",
            {
                share: {name: measure(some) for name, some in found.items()}
                for share, found in results.items()
            },
            f"Each column is a method and a converter, over {FOLDS} folds, against the held-out stars.",
        )
        for title, measure in (("MAE", mae), ("RMSE", rmse))
    ]
    note = "Confidence is paper against plain. All defaults is default on auto against plain on vader."
    return [
        *tables,
        table("MAE reduction, %", {share: gains(found) for share, found in results.items()}, note),
    ]


def evaluate_ratings(data: Data, plan: Plan) -> list[Table]:
    require(
        len({(post.user, post.item) for post in data.posts if post.stars}), MIN_RATINGS, "ratings with stars"
    )
    results = as_given(data, plan)
    rows: list[list[Value]] = [[name, mae(some), rmse(some)] for name, some in results.items()]
    note = f"{len(results['default']):,} ratings, in {FOLDS} folds."
    given = Table("Predicted stars", ["method", "MAE", "RMSE"], rows, note, "bars")
    data, sampled = within_text_limit(data, plan)
    if sum(post.is_example() for post in data.posts) < MIN_RATINGS:
        reason = f"Skipped: it needs {MIN_RATINGS} posts with both text and stars.{sampled}"
        return [given, Table("Predicted stars, with ratings from text", [], [], reason)]
    return [given, *_mixture_tables(mixed(data, SHARES, plan), sampled)]
