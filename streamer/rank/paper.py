"""The paper's equations: `paper`, and with every confidence at 1, `plain`. Nothing here is bounded."""

import numpy as np

from streamer.index import postings
from streamer.index.charts import read_present
from streamer.index.compiling import Row, Rows, entry, hot, inner, int64, leaf
from streamer.index.feedback import UNREAD_STARS, confidence_of, is_rating, stars_of
from streamer.index.tables import Tables
from streamer.index.ties import BLOCKED
from streamer.rank import top_k
from streamer.rank.candidates.charts import offer_charts
from streamer.rank.candidates.slots import add_candidate
from streamer.rank.context import HISTORY, NONE, Context, can_be_reason, slot_of, take_slot
from streamer.rank.evidence import CANDIDATE, NEIGHBOR, QUERY_TERM, STEP, SUPPORT, Evidence, blank_neighbor
from streamer.rank.filters import Filters, may_list
from streamer.rank.reasons import with_reasons
from streamer.rank.similarity import correlate, similarity
from streamer.units import SCALE

NEIGHBORS = 50

STAR_SOURCES = ("neighbors", "baseline", "user-mean", "global-mean")
FROM_NEIGHBORS, FROM_BASELINE, FROM_USER, FROM_ALL = range(4)

LOWEST, MIDDLE, HIGHEST = 1.0, 3.0, 5.0


@hot
def _mean(sums: Row, weighted: bool) -> float:
    """Equation 5, for a user or for all ratings; 0 without any."""
    if not weighted:
        return sums.stars / (max(sums.rated, 1) * SCALE)
    return (sums.weighted + sums.unread * UNREAD_STARS) / (max(sums.weight + sums.unread, 1) * SCALE)


@hot
def _confidence(opinion: int, weighted: bool) -> float:
    return confidence_of(opinion) if weighted else 1.0


@hot
def _deviation(opinion: int, mean: float, weighted: bool) -> float:
    return (stars_of(opinion) - mean) * _confidence(opinion, weighted)


@leaf
def clip(stars: float) -> float:
    return min(max(stars, LOWEST), HIGHEST)


@inner
def _ratings(tables: Tables, owner: Row) -> Rows:
    """All of a user's or an item's ratings and visits."""
    return postings.greatest(tables.pool, int64(owner.root), int64(owner.size - owner.browsed))


@hot
def _add_user(
    users: Rows, context: Context, weighted: bool, others: Rows, count: int, user: int
) -> tuple[int, int]:
    slot, grown = take_slot(context.user_marks, user, context.first_mark, count)
    if grown > count:
        blank_neighbor(others[slot], user, _mean(users[user], weighted))
    return slot, grown


@inner(inline="always")
def _compare(tables: Tables, context: Context, weighted: bool) -> Rows:
    """Everyone who shares a rated item or a tie with the user. Each `link` is an item, not yet a place."""
    users, own, count, reach = (
        tables.users,
        _ratings(tables, tables.users[context.user]),
        int64(0),
        len(context.ties),
    )
    for mine in own:
        reach += tables.items[mine.other].size
    others: Rows = np.empty(min(reach, len(users)), NEIGHBOR)
    for mine in own:
        opinion = int64(mine.value)
        if not is_rating(opinion):
            continue
        deviation = _deviation(opinion, _mean(users[context.user], weighted), weighted)
        for rater in _ratings(tables, tables.items[mine.other]):
            if rater.other != context.user and is_rating(int64(rater.value)):
                slot, count = _add_user(users, context, weighted, others, count, int64(rater.other))
                other = others[slot]
                other.overlap += 1
                added = correlate(other, deviation, _deviation(int64(rater.value), other.mean, weighted))
                if can_be_reason(opinion) and added > other.link_weight:
                    other.link, other.link_weight = mine.other, added
    for tie in context.ties:
        if tie.strength:
            slot, count = _add_user(users, context, weighted, others, count, tie.user)
            others[slot].tie = tie.strength
    return others[:count]


@inner
def _find_neighbors(tables: Tables, context: Context, weighted: bool) -> tuple[Rows, Rows]:
    """Heaviest first, and the user's items that link to them."""
    others, best = _compare(tables, context, weighted), top_k.new_heap(int64(NEIGHBORS))
    for other in others:
        other.similarity = similarity(other)
        other.weight = (
            0.0 if other.tie == BLOCKED else top_k.rounded(other.similarity + context.tie_weight * other.tie)
        )
        if other.weight > 0 and top_k.accepts(best, tables.user_bytes, other.weight, int64(other.user)):
            top_k.push(best, tables.user_bytes, other.weight, int64(other.user))
    neighbors: Rows = np.empty(top_k.sort(best, tables.user_bytes), NEIGHBOR)
    links: Rows = np.zeros(len(neighbors), HISTORY)
    for rank in range(len(neighbors)):
        neighbors[rank] = others[context.user_marks[best[rank].number] - context.first_mark]
        if neighbors[rank].link != NONE:
            links[rank].item, place = neighbors[rank].link, 0
            while links[place].item != links[rank].item:
                place += 1
            neighbors[rank].link = place
    return neighbors, links


@inner
def _gather(tables: Tables, context: Context, weighted: bool) -> Evidence:
    neighbors, links = _find_neighbors(tables, context, weighted)
    count, used, reach = int64(0), 0, 1
    for neighbor in neighbors:
        reach += tables.users[neighbor.user].size
    candidates: Rows = np.empty(reach, CANDIDATE)
    supports: Rows = np.empty(reach, SUPPORT)
    for place, neighbor in enumerate(neighbors):
        # A tie is inside the weight, and the least part of it is set apart to say so.
        social = 1e-30 * (neighbor.tie * context.tie_weight > 0)
        for posting in _ratings(tables, tables.users[neighbor.user]):
            if is_rating(int64(posting.value)):
                support, used = supports[used], used + 1
                support.slot, count = add_candidate(context, candidates, count, int64(posting.other))
                support.neighbor, support.opinion = place, posting.value
                support.alike, support.social = neighbor.weight, social
    steps, query = np.empty(0, STEP), np.zeros(1, QUERY_TERM)
    return Evidence(read_present(tables), links, neighbors, candidates[:count], supports[:used], steps, query)


@inner
def _stars(tables: Tables, context: Context, evidence: Evidence, weighted: bool) -> np.ndarray:
    """Equation 4 for each candidate, and last for any other item."""
    user, totals, count = tables.users[context.user], tables.totals[0], len(evidence.candidates) + 1
    mean = _mean(user, weighted) if user.rated else _mean(totals, weighted) if totals.rated else MIDDLE
    stars, weights = np.zeros(count), np.zeros(count)
    for support in evidence.supports:
        neighbor, opinion = evidence.neighbors[support.neighbor], int64(support.opinion)
        stars[support.slot] += neighbor.weight * _deviation(opinion, neighbor.mean, weighted)
        weights[support.slot] += neighbor.weight * _confidence(opinion, weighted)
    for slot in range(count):
        stars[slot] = top_k.rounded(clip(mean + stars[slot] / weights[slot]) if weights[slot] else mean)
    return stars


@entry
def recommend(
    tables: Tables, context: Context, weighted: bool, filters: Filters, offset: int, k: int
) -> tuple[Rows, Rows]:
    """A page of the user's list as `LISTED` rows, and their neighbours. Predicted stars are the score."""
    evidence = _gather(tables, context, weighted)
    stars, best = (
        _stars(tables, context, evidence, weighted),
        top_k.new_heap(min(offset + k, len(tables.items))),
    )
    for slot, candidate in enumerate(evidence.candidates):
        item = int64(candidate.item)
        if top_k.accepts(best, tables.item_bytes, stars[slot], item) and may_list(
            tables, context, filters, item
        ):
            top_k.push(best, tables.item_bytes, stars[slot], item)
    offer_charts(tables, context, evidence.present.trend, filters, best)
    listed = with_reasons(tables, context, evidence, best[offset : top_k.sort(best, tables.item_bytes)])
    for row in listed:
        row.stars = stars[slot_of(context, row.item)]
    return listed, evidence.neighbors


@entry
def predict(
    tables: Tables, context: Context, weighted: bool, items: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Rows, Rows]:
    """The user's stars for each item, their places in `STAR_SOURCES`, and the neighbours and supports behind them."""
    evidence = _gather(tables, context, weighted)
    by_slot, mean = (
        _stars(tables, context, evidence, weighted),
        FROM_USER if tables.users[context.user].rated else FROM_ALL,
    )
    stars, sources = np.empty(len(items)), np.empty(len(items), np.int64)
    for at, item in enumerate(items):
        slot = slot_of(context, item)
        stars[at], sources[at] = by_slot[slot], mean if slot == NONE else FROM_NEIGHBORS
    return stars, sources, evidence.neighbors, evidence.supports
