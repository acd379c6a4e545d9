"""How close the converter comes to people's own ratings, beside vaderSentiment.

    python benchmarks/converter.py DATA [--cache DIR]

DATA holds the sets at the paths in review_sets.py. A set that the shipped weights were fitted to is read with
starting weights that were fitted without it; --cache keeps those.
"""

import argparse
import time
import zlib
from pathlib import Path

import numpy as np
from review_sets import TWEETS, Reviews, read_reviews, read_rows, read_sentences
from starting_weights import SHARES, starting_weights
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from streamer.text import CONFIDENCE, READ, STARS, Scorer, balanced_mae, train
from streamer.text.lexical.model import starting_model
from streamer.units import SCALE

SHIFTERS = Path(__file__).parent.parent / "tests/cases/shifters.tsv"
SMALL_SHOP = 750, 30
"""Reviews, and the complaints among them."""
SMALL_SHOPS = 5
HEADER = f"  {'':26}bal. MAE      r  1-2 below  4-5 above  unread  5 under 2.5  sure  sure, wrong"


def library_scores(texts: np.ndarray) -> np.ndarray:
    analyzer = SentimentIntensityAnalyzer()
    rows = np.zeros((len(texts), READ + 1))
    rows[:, STARS] = [(3 + 2 * analyzer.polarity_scores(text)["compound"]) * SCALE for text in texts]
    rows[:, READ] = 1
    return rows


def report(label: str, rows: np.ndarray, given: np.ndarray, note: str = "") -> None:
    """A text is sure at a confidence of 0.9, and wrong if it is read on the other side of 3 from 1-2 or 4-5."""
    stars, sure = rows[:, STARS] / SCALE, rows[:, CONFIDENCE] >= 0.9 * SCALE
    wrong = (given < 2.5) & (stars > 3) | (given > 3.5) & (stars < 3)

    def share(chosen: np.ndarray) -> str:
        return f"{chosen.mean():.1%}" if len(chosen) else "-"

    print(
        f"  {label:26}{balanced_mae(stars, given):8.3f}{np.corrcoef(stars, given)[0, 1]:7.3f}"
        f"{share(stars[given < 2.5] < 3):>11}{share(stars[given > 3.5] > 3):>11}{share(rows[:, READ] == 0):>8}"
        f"{share(stars[given == 5] < 2.5):>13}{share(sure):>6}{share(wrong[sure]):>13}  {note}",
        flush=True,
    )


def compare_untrained(title: str, texts: list[str], stars: list[float]) -> None:
    print(f"\n{title}: {len(texts):,} texts\n{HEADER}")
    report("vaderSentiment", library_scores(np.array(texts, object)), np.array(stars))
    report("untrained", Scorer().score(texts), np.array(stars))


def start_without(name: str, data: Path, cache: Path | None) -> bytes:
    if name not in SHARES:
        return starting_model()
    if cache and (cache / name).exists():
        return (cache / name).read_bytes()
    start = starting_weights(data, without=name)
    if cache:
        cache.mkdir(exist_ok=True)
        (cache / name).write_bytes(start)
    return start


def small_shop(reviews: Reviews, seed: int) -> Reviews:
    rng, (size, complaints) = np.random.default_rng(seed), SMALL_SHOP
    low, high = (rng.permutation(np.flatnonzero(side)) for side in (reviews.stars < 2.5, reviews.stars > 2.5))
    return reviews.where(np.append(low[:complaints], high[: size - complaints]))


def compare_on_reviews(name: str, reviews: Reviews, start: bytes) -> None:
    """Test on a fifth of the authors, and train on the others."""
    tested = np.array([zlib.crc32(author.encode()) % 5 == 0 for author in reviews.authors])
    test, rest = reviews.where(tested), reviews.where(~tested)
    texts, shifters = test.texts.tolist(), read_sentences(SHIFTERS)

    def report_model(label: str, model: bytes, note: str = "") -> None:
        scorer = Scorer(model=model)
        right = (scorer.score(shifters.texts.tolist())[:, STARS] / SCALE - 3) * (shifters.stars - 3) > 0
        report(label, scorer.score(texts), test.stars, f"shifters {right.mean():.1%}{note}")

    print(f"\n{name}: {len(texts):,} reviews by held-out authors\n{HEADER}")
    report("vaderSentiment", library_scores(test.texts), test.stars)
    report_model("untrained", start)
    for examples in *(small_shop(rest, seed) for seed in range(SMALL_SHOPS)), rest:
        began = time.process_time()
        model = train(*examples, start=start).model
        note = f", {time.process_time() - began:.0f} s" + (
            f", {len(model) // 1000} KB" if model else ", not adopted"
        )
        report_model(f"trained on {len(examples.stars):,}", model or start, note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    data = arguments.data

    tweets, shifters, magazines = (
        read_rows(data / TWEETS),
        read_sentences(SHIFTERS),
        read_reviews(data, "Magazines"),
    )
    compare_untrained("Tweets", [row["text"] for row in tweets], [3 + row["valence"] / 2 for row in tweets])
    compare_untrained("Valence shifters, model-labelled", shifters.texts.tolist(), shifters.stars.tolist())
    compare_untrained("Magazines", magazines.texts.tolist(), magazines.stars.tolist())
    for name in "Instruments", "TripAdvisor", "B2W":
        compare_on_reviews(name, read_reviews(data, name), start_without(name, data, arguments.cache))


if __name__ == "__main__":
    main()
