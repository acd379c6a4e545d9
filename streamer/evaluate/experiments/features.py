"""Which features of a text tell how well it converts (Margaris et al., section 4, figures 1 to 5)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from streamer.evaluate.data import Data, within_text_limit
from streamer.evaluate.metrics import mae, reduction, rmse
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import learn, remembered
from streamer.evaluate.splits import FOLDS, author_folds
from streamer.evaluate.tables import Table, Value, require
from streamer.text import DPL, MIN_POSTS, PAPER_TABLE, PTC, STARS, WORDS, Scorer, balanced_mae
from streamer.units import SCALE

MIN_REVIEWS = 20
"""An error is given only over this many reviews."""

_FEATURES = {
    "words": ("word count", range(0, 101, 10)),
    "ptc": ("polarity term count", (0, 2, 5, 10, 15, 20, 25, 30, 35, 40, 50)),
    "dpl": ("document polarity level", (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20)),
    "ptd %": ("polarity term density", range(0, 21, 2)),
}


def by_threshold(
    values: np.ndarray, thresholds: Sequence[int], misses: Sequence[np.ndarray]
) -> list[list[Value]]:
    """For the reviews at or above each threshold: their share, then each converter's MAE, then its fall."""
    rows: list[list[Value]] = []
    for threshold in thresholds:
        kept = values >= threshold
        errors: list[Value] = [None] * (2 * len(misses))
        if kept.sum() >= MIN_REVIEWS:
            errors = [mae(some[kept]) for some in misses]
            errors += [reduction(mae(some[kept]), mae(some)) for some in misses]
        rows.append([threshold, 100 * float(kept.mean()), *errors])
        if not kept.any():
            break
    return rows


def _densities(scores: np.ndarray) -> np.ndarray:
    """In percent. Multiplying first keeps a density that is on a threshold exactly on it."""
    return 100 * scores[:, DPL].astype(float) / np.maximum(scores[:, WORDS], 1)


def _spread(data: Data, plan: Plan) -> Table:
    texts = [post.text for post in data.posts if post.text]
    edges = [*(round(100 * start, 6) for start, _ in PAPER_TABLE.steps), 100]
    counts, _ = np.histogram(_densities(Scorer(lexicon=plan.lexicon).features(texts)), edges)
    rows: list[list[Value]] = [
        [f"{low:g}% to {high:g}%", count, 100 * count / len(texts)]
        for (low, high), count in zip(pairwise(edges), counts.tolist(), strict=True)
    ]
    note = "Each range includes its lower end."
    return Table(
        "The spread of polarity term density", ["ptd", "texts", "share %"], rows, note, "bars", ["share %"]
    )


def _errors(data: Data, plan: Plan) -> list[Table]:
    data, sampled = within_text_limit(data, plan)
    examples = [post for post in data.posts if post.is_example()]
    if len(examples) < MIN_REVIEWS:
        reason = f"Skipped: it needs {MIN_REVIEWS} posts with both text and stars.{sampled}"
        return [Table("Conversion error", [], [], reason)]
    tested, parts, trained = [], [], 0
    for train, test in plan.steps("Training the converter", author_folds(examples, plan)):
        if test:
            scorer = learn(train, plan)
            trained += scorer.model is not None
            tested += test
            parts.append(scorer.score([post.text for post in test]))
    scores, texts = np.concatenate(parts), [post.text for post in tested]
    stars = np.array([post.stars for post in tested]) / SCALE
    vader = remembered(Scorer("vader", lexicon=plan.lexicon), tested, plan)(texts)
    misses = {"vader": vader[:, STARS] / SCALE - stars, "auto": scores[:, STARS] / SCALE - stars}

    note = f"{len(tested):,} reviews. auto learns from other authors' reviews, in {FOLDS} folds.{sampled}"
    if trained < len(parts):
        note += f" It stayed untrained in {len(parts) - trained}: a model needs {MIN_POSTS} posts, and has to win."
    overall = misses | {"always the mean": stars.mean() - stars}
    rows: list[list[Value]] = [
        [name, balanced_mae(stars + some, stars), mae(some), rmse(some)] for name, some in overall.items()
    ]
    tables = [Table("Conversion error", ["converter", "balanced MAE", "MAE", "RMSE"], rows, note, "bars")]
    falls = [f"{name} MAE fall %" for name in misses]
    columns = ["coverage %", *(f"{name} MAE" for name in misses), *falls]
    note = f"Over the reviews at or above each threshold, where there are {MIN_REVIEWS} or more."
    features = scores[:, WORDS], scores[:, PTC], scores[:, DPL], _densities(scores)
    for (name, (title, thresholds)), values in zip(_FEATURES.items(), features, strict=True):
        rows = by_threshold(values, thresholds, list(misses.values()))
        plotted = [*falls, "coverage %"]
        tables.append(Table(f"Error by {title}", [f"{name} from", *columns], rows, note, "lines", plotted))
    return tables


def evaluate_features(data: Data, plan: Plan) -> list[Table]:
    require(sum(bool(post.text) for post in data.posts), MIN_REVIEWS, "posts with text")
    return [*_errors(data, plan), _spread(data, plan)]
