"""The experiments by name."""

from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec

from streamer.errors import StreamerError
from streamer.evaluate.data import Data, sample, sample_users
from streamer.evaluate.experiments.confidence import evaluate_confidence
from streamer.evaluate.experiments.features import evaluate_features
from streamer.evaluate.experiments.ranking import evaluate_ranking
from streamer.evaluate.experiments.ratings import evaluate_ratings
from streamer.evaluate.plan import Plan
from streamer.evaluate.tables import Section, Table, require


def _evaluate_reviews(data: Data, plan: Plan) -> list[Table]:
    """A sample keeps whole items where there are votes to rank by, and else whole authors."""
    from streamer.evaluate.reviews import evaluate_reviews  # it imports scikit-learn, which takes a second

    require(len(data.reviews), 2, "posts with text")
    groups = [post.item if data.votes else post.user for post in data.reviews]
    kept = sample(Counter(groups), plan.max_texts, plan)
    voters = sample_users((vote.user for vote in data.votes), plan)
    posts = [post for post, group in zip(data.reviews, groups, strict=True) if group in kept]
    votes = [vote for vote in data.votes if vote.user in voters]
    doc2vec = find_spec("gensim") is not None
    tables = evaluate_reviews(posts, votes, seed=plan.seed, doc2vec=doc2vec, progress=plan.progress)
    if not votes:
        tables.insert(0, Table("Ranking reviews", [], [], "Skipped: it needs --votes."))
    if len(posts) < len(data.reviews) or len(votes) < len(data.votes):
        tables[-1].note += (
            f" This experiment uses {len(posts):,} of the reviews and {len(votes):,} of the votes;"
            " --max-texts and --max-users raise that."
        )
    if not doc2vec:
        tables[-1].note += " Doc2Vec needs the `papers` extra."
    return tables


EXPERIMENTS: dict[str, Callable[[Data, Plan], list[Table]]] = {
    "features": evaluate_features,
    "confidence": evaluate_confidence,
    "ratings": evaluate_ratings,
    "ranking": evaluate_ranking,
    "reviews": _evaluate_reviews,
}


def run(experiment: str, data: Data, plan: Plan) -> Section:
    """An experiment that the data does not allow is skipped, with the reason."""
    try:
        tables = EXPERIMENTS[experiment](data, plan)
    except StreamerError as error:
        return Section(experiment, [], str(error))
    if not any(table.rows for table in tables):
        reasons = (table.note.removeprefix("Skipped: ") for table in tables)
        return Section(
            experiment, [], " ".join(dict.fromkeys(text[:1].upper() + text[1:] for text in reasons))
        )
    return Section(experiment, tables)
