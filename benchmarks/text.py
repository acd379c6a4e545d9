"""Text to stars and confidence, timed beside vaderSentiment.

    python benchmarks/text.py DATA

DATA is as for `converter.py`. Times are CPU time from Python strings, the best of a few rounds. A trained model
has the same size as the starting weights, and takes the same steps.
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from review_sets import TWEETS, read_reviews, read_rows
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from streamer.text import Scorer

SAMPLE = 4_000
BATCH = 500
ROUNDS = 3
TYPOGRAPHIC = str.maketrans({"'": "’", '"': "”", "!": "! 😊"})


def microseconds(work: Callable, inputs: list) -> float:
    start = time.process_time()
    for each in inputs:
        work(each)
    return (time.process_time() - start) * 1e6


def compare(name: str, texts: list[str]) -> None:
    scorer, analyzer = Scorer(), SentimentIntensityAnalyzer()
    texts = random.Random(0).sample(texts, SAMPLE)
    batches = [texts[start : start + BATCH] for start in range(0, SAMPLE, BATCH)]
    singles = [[text] for text in texts]
    np.testing.assert_array_equal(*(np.vstack(list(map(scorer.score, cut))) for cut in (batches, singles)))

    runs = [(analyzer.polarity_scores, texts), (scorer.score, batches), (scorer.score, singles)]
    peer, batched, alone = np.min([[microseconds(*run) for run in runs] for _ in range(ROUNDS)], 0) / SAMPLE
    print(f"{name:26}{peer:9.1f}{batched:12.2f}{peer / batched:7.0f}{alone:10.2f}{peer / alone:7.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print(f"{'':26} VADER µs  batched µs  times  alone µs  times")
    for name in "Instruments", "TripAdvisor":
        reviews = read_reviews(data, name)
        compare(name, reviews.texts.tolist())
        compare(f"{name}, non-ASCII", [f"“{text.translate(TYPOGRAPHIC)}” café" for text in reviews.texts])
    compare("Tweets", [row["text"] for row in read_rows(data / TWEETS)])
    print("\nThe non-ASCII rows are the same reviews, given curly quotes, emoji and an accent.")


if __name__ == "__main__":
    main()
