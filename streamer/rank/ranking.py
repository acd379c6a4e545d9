"""One order over all items, of which a list is a slice.

Scores fall in bands: from 1 up, what the method itself ranks; from 0.5, the trending chart; from 0, the
popular chart; below 0, what the user's neighbours speak against.
"""

import numpy as np

from streamer.index import lists, tuning
from streamer.index.charts import COLD, is_trending, top_key
from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf
from streamer.index.filters import DISMISSED, PASSES, SEEN, Filter, is_in_any, obstacle
from streamer.index.tables import Tables
from streamer.rank import podium
from streamer.rank.blend import Blend, blend_of, ceiling, parts_of, total
from streamer.rank.evidence import END, Evidence, slot_of
from streamer.rank.peers import DEFAULT
from streamer.rank.stars import paper_stars

SOURCES = ("neighbors", "trending", "popular")
NEIGHBORS, TRENDING, POPULAR = range(3)


@hot
def _own_score(tables: Tables, evidence: Evidence, candidate: Row, blend: Blend) -> float:
    if evidence.method != DEFAULT:
        return podium.rounded(paper_stars(tables, evidence, int64(candidate.item))[0])
    item, leaders = tables.items[candidate.item], evidence.present.leaders
    parts = parts_of(blend, candidate, item)
    if total(parts) < 0:
        return podium.rounded(total(parts) - 1e-6)
    # That a neighbour has an item is no reason to put it above the charts, unless they like it.
    if parts[0] + parts[1] > 0 or (len(leaders) > 0 and item.heat >= leaders[-1].key):
        return podium.rounded(total(parts) + 1)
    return _chart_score(tables, evidence.present.heat, item)


@leaf
def _set_ceilings(items: Rows, candidates: Rows, blend: Blend, ceilings: np.ndarray) -> None:
    for slot, candidate in enumerate(candidates):
        ceilings[slot] = 1.001 + ceiling(blend, candidate, items[np.uint64(candidate.item)])


@inner
def _offer_candidates(tables: Tables, evidence: Evidence, sieve: Filter, best: Rows) -> None:
    """Only a candidate whose ceiling reaches the podium is scored."""
    spelling, blend = tables.item_spelling, blend_of(tables, evidence)
    ceilings = np.full(len(evidence.candidates), np.inf)
    if evidence.method == DEFAULT:
        _set_ceilings(tables.items, evidence.candidates, blend, ceilings)
    for slot, candidate in enumerate(evidence.candidates):
        if ceilings[slot] < best[0].score:
            continue
        number, score = int64(candidate.item), _own_score(tables, evidence, candidate, blend)
        if (
            podium.admits(best, spelling, score, number)
            and obstacle(tables, sieve, evidence.user, number) == PASSES
        ):
            podium.admit(best, spelling, score, number)


@leaf
def _chart_score(tables: Tables, full_heat: int, item: Row) -> float:
    """Strictly rising with the item's key in its chart, so that charts and scores agree on the order."""
    totals = tables.totals[0]
    if is_trending(full_heat, item.heat):
        floor = full_heat - COLD
        return 0.5 + 0.5 * (item.heat - floor) / (top_key(tables.pool, totals.trending) - floor + 1)
    return 0.5 * item.popularity / (top_key(tables.pool, totals.popular) + 1)


@leaf
def _offer_chart(tables: Tables, evidence: Evidence, sieve: Filter, source: int, best: Rows) -> None:
    """Offer a chart's items in order, until they are no longer good enough or the user has seen too many."""
    pool, totals, full_heat = tables.pool, tables.totals[0], evidence.present.heat
    root = totals.trending if source == TRENDING else totals.popular
    user = tables.users[evidence.user]
    counting, seen = user.size + user.rejected > tuning.CHART_SEEN, 0
    for block in range(lists.count_blocks(pool, root)):
        for place in lists.block_places(pool, root, block):
            number = int64(pool[place].other)
            if counting and obstacle(tables, sieve, evidence.user, number) in (SEEN, DISMISSED):
                seen += 1
                if seen > tuning.CHART_SEEN:
                    return
            elif is_trending(full_heat, tables.items[number].heat) == (source == TRENDING):
                if not _offer_fallback(tables, evidence, sieve, number, best):
                    return
            elif source == TRENDING:
                return


@leaf
def _offer_fallback(tables: Tables, evidence: Evidence, sieve: Filter, number: int, best: Rows) -> bool:
    """Offer an item at its chart score, unless it has a score of its own. False if that is too low."""
    score = _chart_score(tables, evidence.present.heat, tables.items[number])
    if not podium.admits(best, tables.item_spelling, score, number):
        return False
    unscored = slot_of(tables.items, evidence, number) == END
    if unscored and obstacle(tables, sieve, evidence.user, number) == PASSES:
        podium.admit(best, tables.item_spelling, score, number)
    return True


@leaf
def _offer_shortlist(tables: Tables, evidence: Evidence, sieve: Filter, best: Rows) -> None:
    """Offer every item of the shortlist's groups, each as a member of the first that holds it."""
    pool, roots = tables.pool, sieve.shortlist
    for group, root in enumerate(roots):
        for block in range(lists.count_blocks(pool, root)):
            for place in lists.block_places(pool, root, block):
                number = int64(pool[place].other)
                item = tables.items[number]
                if (
                    item.size
                    and _chart_score(tables, evidence.present.heat, item) >= best[0].score
                    and not is_in_any(pool, tables.item_spelling, roots[:group], number)
                ):
                    _offer_fallback(tables, evidence, sieve, number, best)


@leaf
def _offer_charts(tables: Tables, evidence: Evidence, sieve: Filter, best: Rows) -> None:
    if len(sieve.shortlist):
        _offer_shortlist(tables, evidence, sieve, best)
        return
    for source in range(TRENDING, POPULAR + 1):
        if source == TRENDING or best[0].score < 0.5:
            _offer_chart(tables, evidence, sieve, source, best)


@inner
def rank(tables: Tables, evidence: Evidence, sieve: Filter, count: int) -> Rows:
    """The best `count` items that pass the filters, as podium places."""
    best = podium.new_podium(min(count, tables.totals[0].items))
    _offer_candidates(tables, evidence, sieve, best)
    if best[0].score < 1:
        _offer_charts(tables, evidence, sieve, best)
    return best[: podium.close(best, tables.item_spelling)]
