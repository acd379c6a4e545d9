"""implicit's ALS and EASE on a random split, each with its settings chosen within the training part."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
from peers_ratings import Settings, grid
from scipy import linalg, sparse

from streamer.evaluate.metrics import TOP, quality
from streamer.evaluate.plan import Plan
from streamer.evaluate.splits import Case, cases_of, likes, random_split
from streamer.store.facts import PostFact

SEARCH: dict[str, dict[str, list[Any]]] = {
    "EASE": {"input": ["all", "liked", "counts"], "regularization": [10, 40, 150, 600, 2500]},
    "ALS": {
        "input": ["all", "liked", "counts"],
        "factors": [16, 64],
        "regularization": [10, 60, 250],
        "alpha": [3, 12, 40],
    },
}
FURTHER = {"ALS": [{"factors": 2}, {"regularization": 3, "alpha": 3}]}
"""The best of a grid may lie on its edge, so settings are then multiplied by these up to twice, if that helps."""
VALIDATION_USERS = 3_000

Scores = Callable[[np.ndarray], np.ndarray]
"""From the numbers of users to their score for every item."""


def _ease(matrix: sparse.csr_matrix, regularization: float) -> Scores:
    gram = (matrix.T @ matrix).toarray()
    gram[np.diag_indices_from(gram)] += regularization
    weights = linalg.inv(gram, overwrite_a=True, check_finite=False)
    weights = np.ascontiguousarray(weights / -weights.diagonal())
    np.fill_diagonal(weights, 0)
    return lambda users: matrix[users] @ weights


def fit_als(matrix: sparse.csr_matrix, **settings: Any) -> Any:
    from implicit.als import AlternatingLeastSquares

    model = AlternatingLeastSquares(**settings, iterations=15, random_state=0, num_threads=1, use_gpu=False)
    model.fit(matrix, show_progress=False)
    return model


def _als(matrix: sparse.csr_matrix, **settings: Any) -> Scores:
    model = fit_als(matrix, **settings)
    return lambda users: model.user_factors[users] @ model.item_factors.T


class Known:
    """What a peer may learn from: all pairs, the liked ones, or visits weighed by their logarithm."""

    def __init__(self, posts: Sequence[PostFact], plan: Plan) -> None:
        liked = likes(posts, plan)
        visits: Counter[tuple[str, str]] = Counter()
        for post in posts:
            visits[post.user, post.item] += post.visits
        users, rows = np.unique([user for user, _ in liked], return_inverse=True)
        self._items, columns = np.unique([item for _, item in liked], return_inverse=True)
        self._users = {user: number for number, user in enumerate(users.tolist())}
        values = {
            "all": np.ones(len(liked)),
            "liked": np.array(list(liked.values())),
            "counts": 1 + np.log([max(visits[pair], 1) for pair in liked]),
        }
        self._inputs = {}
        for name, some in values.items():
            self._inputs[name] = sparse.csr_matrix((some.astype(np.float32), (rows, columns)))
            self._inputs[name].eliminate_zeros()
        self.distinct_inputs = [name for name, some in values.items() if name == "all" or (some != 1).any()]

    def lister(self, peer: str, settings: Settings) -> Callable[[str, set[str]], list[str]]:
        """Lists for a user, without what they have seen. One whom the model does not know gets the most liked."""
        options = dict(settings)
        matrix = self._inputs[options.pop("input")]
        scores = (_ease if peer == "EASE" else _als)(matrix, **options)
        popularity = self._inputs["liked"].getnnz(axis=0)

        def ask(user: str, seen: set[str]) -> list[str]:
            number = self._users.get(user)
            known = number is not None and matrix.indptr[number + 1] > matrix.indptr[number]
            row = scores(np.array([number]))[0] if known else popularity
            count = min(TOP + len(seen), len(row))
            best = np.argpartition(-row, count - 1)[:count]
            ranked = self._items[best[np.argsort(-row[best], kind="stable")]].tolist()
            return [item for item in ranked if item not in seen][:TOP]

        return ask


def _tester(
    train: Sequence[PostFact], cases: Sequence[Case], known: Known
) -> Callable[[str, Settings], float]:
    seen: dict[str, set[str]] = {}
    for post in train:
        seen.setdefault(post.user, set()).add(post.item)

    def test(peer: str, settings: Settings) -> float:
        ask = known.lister(peer, settings)
        lists = {user: ask(user, seen.get(user, set())) for user in {case.user for case in cases}}
        return quality(cases, [lists[case.user] for case in cases], catalogue=1).ndcg

    return test


def _choose(peer: str, train: Sequence[PostFact], cases: Sequence[Case], plan: Plan) -> Settings:
    known = Known(train, plan)
    validate = _tester(train, cases, known)
    tried = [(validate(peer, each), each) for each in grid(SEARCH[peer] | {"input": known.distinct_inputs})]
    figure, best = max(tried, key=lambda entry: entry[0])
    for factors in FURTHER.get(peer, ()):
        for _ in range(2):
            further = best | {name: best[name] * factor for name, factor in factors.items()}
            if (found := validate(peer, further)) <= figure:
                break
            figure, best = found, further
    return best


def search_of(peer: str) -> list[Any]:
    """All that a peer's result depends on, besides the split."""
    return [SEARCH[peer], *FURTHER.get(peer, ()), version("implicit")]


def on_split(peer: str, train: Sequence[PostFact], cases: Sequence[Case], plan: Plan) -> Settings:
    """The peer's `figure`, its nDCG on the cases, and the `settings` that it chose."""
    inner = random_split(train, plan, "validation")
    settings = _choose(
        peer, inner.train, cases_of(inner.test, replace(plan, max_users=VALIDATION_USERS)), plan
    )
    return {"figure": _tester(train, cases, Known(train, plan))(peer, settings), "settings": settings}
