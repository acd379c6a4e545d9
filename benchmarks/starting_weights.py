"""Fits the weights that ship in streamer/text/lexical/starting.weights.

    python benchmarks/starting_weights.py DATA

DATA holds the sets at the paths in review_sets.py. Stars are learnt from Instruments, TripAdvisor and Authors, and
from generated-sentences.tsv, which a model wrote and labelled. The tweets in eight languages only show which words
are not English. Run it again after any change to the tokens, the phrases or the features.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
from review_sets import LANGUAGES, read_reviews, read_rows, read_sentences

from streamer.text import MAX_CHARACTERS
from streamer.text.learning.fitting import FAINT, fit, level_weights
from streamer.text.lexical.familiarity import extended, slots_of
from streamer.text.lexical.lexicon import valences
from streamer.text.lexical.model import BUCKETS, FOREIGN, KNOWN, UNKNOWN, WORD_SLOTS, pack_model
from streamer.text.lexical.phrase_list import listed_phrases

HERE = Path(__file__).parent
SHARES = {"Instruments": 0.6, "TripAdvisor": 0.3, "Authors": 0.6}
"""What one review of each set weighs, so that the sets weigh about the same."""
SENTENCE_SHARE = 1.0
LEXICON_ALONE = 3.0, 1.0, 0.0, 0.0, 0.0, 0.0
"""The slopes that the fit starts from."""

FUNCTION_WORDS = """
het een en van niet zijn voor met ook maar zeer heel erg goed geen ik wij naar bij dit deze wel nog
och att det inte ett som med mycket var jag på är ikke og meget veldig har til af av fra
nie się jest bardzo że na ale jak po dla tak je se velmi jsem ze
ve bir bu çok için ama değil gibi daha yang dan tidak ini itu dengan sangat untuk saya ada sudah
ja ei oli erittäin että nagyon nem egy az hogy și este foarte nu cu pentru ang ng mga sa ako
"""
"""Common words of other languages in the Latin script, model-labelled."""


def rates(slots: list[np.ndarray]) -> np.ndarray:
    words = np.concatenate(slots)
    return np.bincount(words, minlength=WORD_SLOTS) / len(words)


def english(data: Path, texts: list[str]) -> np.ndarray:
    """A word that some other language uses far more than English does is foreign, like "die" and "war"."""
    tweets: dict[str, list[str]] = {}
    for row in read_rows(data / LANGUAGES):
        tweets.setdefault(row["language"], []).append(row["text"])
    slots = slots_of([*texts, *tweets.pop("en")])
    foreign = np.max([rates(slots_of(language)) for language in tweets.values()], axis=0)
    foreign[symbols()] = 0
    ratio = np.where(foreign > 6e-4, foreign / (rates(slots) + 1e-9), 0)
    ratio[slots_of([FUNCTION_WORDS])[0]] = np.inf

    slots = [
        words for words in slots if np.sum(ratio[words] > 20) <= len(words) / 20
    ]  # a few are not English
    familiarity = extended(np.full(WORD_SLOTS, UNKNOWN), slots)
    listed = np.concatenate(slots_of([*valences(), *listed_phrases()]))
    familiarity[listed] = np.maximum(familiarity[listed], KNOWN)
    familiarity[slots_of([" ".join(map(str, range(2100)))])[0]] = 0
    return np.select([ratio > 20, ratio > 4], [FOREIGN, 0], familiarity)


def symbols() -> np.ndarray:
    """Emoji and emoticons belong to every language."""
    return np.concatenate(slots_of(word for word in valences() if not word.isalnum()))


def starting_weights(data: Path, without: str | None = None) -> bytes:
    parts = [(read_reviews(data, name), share) for name, share in SHARES.items() if name != without]
    parts.append((read_sentences(HERE / "generated-sentences.tsv"), SENTENCE_SHARE))
    texts = [text[:MAX_CHARACTERS] for reviews, _ in parts for text in reviews.texts]
    stars = np.concatenate([reviews.stars for reviews, _ in parts])
    weights = np.concatenate([share * level_weights(reviews.stars) for reviews, share in parts])
    folds = np.array([zlib.crc32(author.encode()) % 5 for reviews, _ in parts for author in reviews.authors])
    fitted, _ = fit(texts, stars, weights, folds, np.append(np.zeros(BUCKETS), LEXICON_ALONE))
    return pack_model(fitted._replace(faint=FAINT), english(data, texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    target = HERE.parent / "streamer/text/lexical/starting.weights"
    print(f"Wrote {target.write_bytes(starting_weights(parser.parse_args().data)):,} bytes to {target}.")


if __name__ == "__main__":
    main()
