"""The product's converter and index, put together as the engine does but with no state folder."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from streamer.engine.models.past import past_of
from streamer.engine.models.ranker import LEAST_POSTS
from streamer.engine.writes.descriptions import describe
from streamer.engine.writes.feedback import Pair, contacts, fold_all, put_feedbacks
from streamer.evaluate.data import Data
from streamer.evaluate.plan import Plan
from streamer.events import Method
from streamer.index import Index
from streamer.rank import model, predict
from streamer.rank.training import fitting
from streamer.rank.training.examples import examples_of
from streamer.store.facts import InteractionFact, PostFact, Score
from streamer.text import MIN_POSTS, Scorer, train
from streamer.units import SCALE

Scoring = Callable[[Sequence[str]], np.ndarray]
"""`Scorer.score`, or something that stands on it."""


def learn(posts: Iterable[PostFact], plan: Plan) -> Scorer:
    """The `auto` converter as it would be with these posts stored: trained, if that makes it better."""
    examples = [post for post in posts if post.is_example()]
    if len(examples) < MIN_POSTS:
        return Scorer(lexicon=plan.lexicon)
    stars = np.array([post.stars for post in examples]) / SCALE
    result = train([post.text for post in examples], stars, [post.user for post in examples])
    return Scorer(lexicon=plan.lexicon, model=result.model)


def converter_for(posts: Sequence[PostFact], plan: Plan) -> Scoring:
    """As `learn`, but put off until the first text: where every post has stars, that never comes."""
    scorer = cache(lambda: learn(posts, plan))
    return lambda texts: scorer().score(texts)


def remembered(scorer: Scorer, posts: Iterable[PostFact], plan: Plan) -> Scoring:
    """The scorer for the texts of these posts, which it scores once."""
    texts = list({post.text: None for post in posts if post.text})
    places = {text: place for place, text in enumerate(texts)}
    starts = plan.steps(f"Converting with {scorer.converter}", range(0, len(texts) + 1, 500))
    rows = np.concatenate([scorer.score(texts[start : start + 500]) for start in starts])
    return lambda wanted: rows[[places[text] for text in wanted]]


def scored(posts: Sequence[PostFact], score: Scoring) -> list[PostFact]:
    """The posts, with a scored copy in place of each that is rated from its text."""
    copies = list(posts)
    due = [place for place, post in enumerate(posts) if post.text and not post.stars]
    if due:
        for place, row in zip(due, score([posts[place].text for place in due]).tolist(), strict=True):
            copies[place] = replace(posts[place], score=Score._make(row))
    return copies


def index_of(
    posts: Sequence[PostFact], score: Scoring, interactions: Iterable[InteractionFact] = ()
) -> Index:
    """An index to predict stars from."""
    index = Index()
    put_feedbacks(index, fold_all(scored(posts, score)))
    index.add_interactions(contacts(interactions))
    return index


class LiveIndex:
    """An index that takes facts as they come, and the ranker's weights."""

    def __init__(self, score: Scoring, weights: np.ndarray) -> None:
        self.index, self.weights = Index(), weights
        self._score = score
        self._posts: dict[Pair, list[PostFact]] = defaultdict(list)

    def add(self, posts: Sequence[PostFact], interactions: Sequence[InteractionFact]) -> None:
        if posts := scored(posts, self._score):
            for post in posts:
                self._posts[post.user, post.item].append(post)
            pairs = {(post.user, post.item) for post in posts}
            put_feedbacks(self.index, fold_all(post for pair in pairs for post in self._posts[pair]))
        if interactions:
            self.index.add_interactions(contacts(interactions))


def deploy(data: Data, plan: Plan) -> LiveIndex:
    """The product once it has stored this data and learned from it. Every list is asked of one of these."""
    score, weights = converter_for(data.posts, plan), model.from_bytes(plan.starting_weights)
    if plan.fits_ranker and len(data.posts) >= LEAST_POSTS:
        plan.progress("Fitting the ranker", 0, 1)
        examples = examples_of(past_of([scored(data.posts, score)], data.interactions, data.items))
        weights = model.from_bytes(fitting.train(examples, weights, weights).model or plan.starting_weights)
    live = LiveIndex(score, weights)
    live.add(data.posts, data.interactions)
    describe(live.index, data.items)
    return live


def misses(index: Index, truth: dict[Pair, float], method: Method) -> np.ndarray:
    """Predicted minus true stars, for each pair."""
    predictions = predict(index, [user for user, _ in truth], [item for _, item in truth], method)
    return np.array([prediction["stars"] for prediction in predictions]) - np.array(list(truth.values()))
