"""The search for the table from polarity term density to confidence (Margaris et al., section 5.1)."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from statistics import fmean

import numpy as np

from streamer.evaluate.data import Data, within_text_limit
from streamer.evaluate.metrics import mae, reduction
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import Scoring, index_of, learn, misses, remembered
from streamer.evaluate.splits import Split, from_text, random_split, true_stars
from streamer.evaluate.tables import Table, Value, require
from streamer.events import Method
from streamer.text import (
    CONFIDENCE,
    DPL,
    PAPER_TABLE,
    READ,
    WORDS,
    ConfidenceTable,
    Scorer,
    format_table,
    parse_table,
)
from streamer.units import SCALE

MIN_EXAMPLES = 200
MIN_HELD_OUT = 10
SHARES = (0.1, 0.5, 0.9)
METHODS: tuple[Method, ...] = "default", "paper"

_PAPER_STARTS = tuple(start for start, _ in PAPER_TABLE.steps)
_STARTS = (
    _PAPER_STARTS,
    (0, 0.025, 0.05, 0.075, 0.1),
    (0, 0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.2, 0.225),
)
_RANGES = (0.05, 0.25), (0.05, 0.6), (0.05, 1), (0.25, 0.6), (0.25, 1), (0.6, 1)
_NAMED = "auto", "ptd", "interpolated", "learned"
_SHOWN = 8

Gains = dict[Method, dict[str, list[float]]]
"""By method and `--confidence` value, for each share: how many percent MAE is below that with `none`."""


def candidates() -> list[str]:
    """Equations 8 and 11 and tables that rise evenly, each stepped and interpolated; then flat ones."""
    rising = [PAPER_TABLE.steps, tuple(zip(_PAPER_STARTS, (0.3, 0.4, 0.5, 0.6, 0.7, 0.8), strict=True))]
    for starts, (low, high) in product(_STARTS, _RANGES):
        rising.append(tuple((start, round(low + (high - low) * start / starts[-1], 2)) for start in starts))
    tables = [ConfidenceTable(steps, interpolated) for steps in rising for interpolated in (False, True)]
    return [format_table(table) for table in (*(ConfidenceTable(((0, c),)) for c in (1, 0.6, 0.25)), *tables)]


def under_confidence(confidence: str, scorer: Scorer, score: Scoring, texts: Sequence[str]) -> np.ndarray:
    """What `scorer` would give with this confidence. A table needs no second pass over the texts."""
    if confidence in ("auto", "learned"):
        return Scorer(scorer.converter, confidence, scorer.lexicon, scorer.model).score(texts)
    rows, table = score(texts), parse_table(confidence)
    from_table = np.rint(table.apply(rows[:, DPL], rows[:, WORDS]) * SCALE)
    rows[:, CONFIDENCE] = np.where(rows[:, READ], from_table, table.lowest)
    return rows


def gains(split: Split, confidences: Sequence[str], stage: str, plan: Plan) -> Gains:
    """Equation 10, with ties left out."""
    truth = true_stars(split.test, plan)
    require(len(truth), MIN_HELD_OUT, "ratings in each held-out part")
    found: Gains = {method: {confidence: [] for confidence in confidences} for method in METHODS}
    for share in SHARES:
        mixture = from_text(split.train, share, plan)
        scorer = learn(mixture, plan)
        score = remembered(scorer, [post for post in mixture if not post.stars], plan)
        errors = {}
        for confidence in plan.steps(
            f"{stage}, {share:.0%} from text", list(dict.fromkeys(["none", *confidences]))
        ):
            index = index_of(mixture, partial(under_confidence, confidence, scorer, score))
            errors[confidence] = {method: mae(misses(index, truth, method)) for method in METHODS}
        for method, confidence in product(METHODS, confidences):
            found[method][confidence].append(
                reduction(errors[confidence][method], errors["none"][method]) or 0.0
            )
    return found


def _search_table(method: Method, found: dict[str, list[float]], ranked: list[str]) -> Table:
    """The best tables, each beside its counterpart with interpolation."""
    rows: list[list[Value]] = []
    for steps in list(dict.fromkeys(parse_table(confidence).steps for confidence in ranked))[:_SHOWN]:
        stepped, smooth = (
            format_table(ConfidenceTable(steps, interpolated)) for interpolated in (False, True)
        )
        rows.append([len(rows) + 1, fmean(found[stepped]), fmean(found.get(smooth, found[stepped])), stepped])
    note = f"The best of {len(found)} tables, by MAE reduction in % on a fifth of the training part."
    return Table(
        f"The search, for {method}", ["rank", "stepped", "interpolated", "table"], rows, note, "bars"
    )


def evaluate_confidence(data: Data, plan: Plan) -> list[Table]:
    data, sampled = within_text_limit(data, plan)
    require(sum(post.is_example() for post in data.posts), MIN_EXAMPLES, "posts with both text and stars")
    split = random_split(data.posts, plan)
    searched = gains(random_split(split.train, plan, "validation"), candidates(), "Searching", plan)
    ranked = {
        method: sorted(found, key=lambda each: -fmean(found[each])) for method, found in searched.items()
    }
    chosen = {method: ranked[method][0] for method in METHODS}
    tested = gains(split, list(dict.fromkeys([*_NAMED, *chosen.values()])), "Testing", plan)

    tables = [_search_table(method, searched[method], ranked[method]) for method in METHODS]
    columns = ["confidence", *(f"{share:.0%} from text" for share in SHARES), "mean"]
    for method, found in tested.items():
        named = {name: found[name] for name in _NAMED} | {"chosen": found[chosen[method]]}
        rows: list[list[Value]] = [[name, *values, fmean(values)] for name, values in named.items()]
        note = f"MAE reduction in % against --confidence none, on a fifth that the search never saw.{sampled}"
        tables.append(Table(f"Held out, for {method}", columns, rows, note, "bars"))
    rows = [[method, confidence] for method, confidence in chosen.items()]
    note = "Give one to `streamer serve --confidence`, if it beat auto on the held-out fifth."
    return [*tables, Table("The chosen tables", ["method", "--confidence"], rows, note)]
