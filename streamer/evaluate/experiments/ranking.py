"""How good the lists are (Margaris et al., section 5.3): a random split, leave-last-out and a replay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from streamer import rank
from streamer.evaluate.data import Data
from streamer.evaluate.metrics import TOP, Quality, quality
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import LiveIndex, deploy
from streamer.evaluate.splits import (
    Case,
    Replay,
    cases_of,
    from_text,
    leave_last_out,
    random_split,
    replay,
    without_dates,
)
from streamer.evaluate.tables import Table, Value, require
from streamer.events import Method, Query

Lister = Callable[[LiveIndex, str], list[str]]

MIN_CASES = 10
TEXT_SHARE = 0.9

_NDCG, _JUDGED = f"nDCG@{TOP}", "liked of rated %"
_COLUMNS = ["method", _NDCG, "recall %", "precision %", _JUDGED, "coverage %"]


def lister(method: Method, *, ties: bool = True) -> Lister:
    query = Query(k=TOP, method=method, tie_weight=None if ties else 0)
    return lambda live, user: [
        entry["item"] for entry in rank.recommend(live.index, user, query, live.weights)
    ]


BASELINES: dict[str, Lister] = {
    "most popular": lambda live, user: rank.popular(live.index, user, TOP),
    "trending": lambda live, user: rank.trending(live.index, user, TOP),
}


def _listers(data: Data) -> dict[str, Lister]:
    """With no interactions, the paper's four variants are two."""
    methods: tuple[Method, ...] = "plain", "paper", "default"
    if not data.interactions:
        return {method: lister(method) for method in methods} | BASELINES
    return {
        f"{method}, {'with' if ties else 'no'} ties": lister(method, ties=ties)
        for method in methods
        for ties in (False, True)
    } | BASELINES


def _catalogue(data: Data) -> int:
    return len({post.item for post in data.posts})


def on_split(
    train: Data, cases: Sequence[Case], listers: Mapping[str, Lister], plan: Plan
) -> dict[str, Quality]:
    """Each method's quality when all that the product knows is `train`."""
    live = deploy(train, plan)
    catalogue = _catalogue(train)
    return {
        name: quality(
            cases, [ask(live, case.user) for case in plan.steps(f"Listing: {name}", cases)], catalogue
        )
        for name, ask in listers.items()
    }


def in_replay(history: Replay, listers: Mapping[str, Lister], plan: Plan) -> dict[str, Quality]:
    """Each method's quality when a list is asked for just before each moment. Both models learn from the past."""
    live = deploy(history.past, plan)
    lists: dict[str, list[list[str]]] = {name: [] for name in listers}
    for moment in plan.steps("Replaying", history.moments):
        for name, ask in listers.items():
            answers = {user: ask(live, user) for user in {case.user for case in moment.cases}}
            lists[name] += [answers[case.user] for case in moment.cases]
        live.add(moment.posts, moment.interactions)
    cases = [case for moment in history.moments for case in moment.cases]
    return {name: quality(cases, lists[name], live.index.counts()["items"]) for name in listers}


def _table(title: str, note: str, results: dict[str, Quality], cases: Sequence[Case]) -> Table:
    """Where no case has an item that was not liked, all that was rated was liked, and that column says nothing."""
    judged = any(case.unliked for case in cases)
    kept = [place for place, name in enumerate(_COLUMNS) if judged or name != _JUDGED]
    rows: list[list[Value]] = []
    for name, (ndcg, *shares) in results.items():
        row: list[Value] = [name, ndcg, *(None if share is None else 100 * share for share in shares)]
        rows.append([row[place] for place in kept])
    return Table(title, [_COLUMNS[place] for place in kept], rows, note, "bars", [_NDCG])


def _last_left_out(data: Data, plan: Plan) -> Table:
    title = "Lists with each user's last item left out"
    train, test = leave_last_out(data.posts, plan)
    cases = cases_of(test, plan)
    if len(cases) < MIN_CASES:
        reason = f"Skipped: it needs {MIN_CASES} users with two items or more, the last dated and liked."
        return Table(title, [], [], reason)
    note = (
        f"Users who liked their last item: {len(cases):,}. All items are ranked, and equal times are shuffled. "
        "Other users' later posts are known, as in published results."
    )
    return _table(title, note, on_split(replace(data, posts=train), cases, _listers(data), plan), cases)


def _replayed(data: Data, plan: Plan) -> Table:
    title, history = "Lists replayed in time order", replay(data, plan)
    cases = [case for moment in history.moments for case in moment.cases]
    if len(cases) < MIN_CASES or not history.past.posts:
        reason = (
            f"Skipped: it needs posts of different times, with {MIN_CASES} liked items in the last fifth."
        )
        return Table(title, [], [], reason)
    note = f"A list just before each of {len(cases):,} liked items in the last fifth, from strictly earlier events."
    return _table(title, note, in_replay(history, _listers(data), plan), cases)


def evaluate_ranking(data: Data, plan: Plan) -> list[Table]:
    train, test = random_split(data.posts, plan)
    cases = cases_of(test, plan)
    require(len(cases), MIN_CASES, "users who liked an item in the held-out fifth")
    require(len(train), MIN_CASES, "posts or check-ins to learn from")
    note = f"A fifth is held out, and dates are not used. Users: {len(cases):,}."
    note += f" Liked means {plan.threshold:g} stars or more, or a visit."
    if not data.interactions:
        note += " The variants with ties need --interactions."
    variants = {"Lists on a random split": train}
    if any(post.is_example() for post in train):
        variants[f"Lists on a random split, {TEXT_SHARE:.0%} of ratings from text"] = from_text(
            train, TEXT_SHARE, plan
        )
    tables = [
        _table(
            title,
            note,
            on_split(without_dates(replace(data, posts=posts)), cases, _listers(data), plan),
            cases,
        )
        for title, posts in variants.items()
    ]
    return [*tables, _last_left_out(data, plan), _replayed(data, plan)]
