"""One order over all items, of which a list is a slice.

Scores fall in bands: from 1 up, what the method itself ranks; from 0.5, the trending chart; from 0, the
popular chart; below 0, what the user's neighbours speak against.
"""

import numpy as np

from streamer.index.compiling import Row, Rows, hot, inner, int64
from streamer.index.tables import Tables
from streamer.rank import paper, top_k
from streamer.rank.candidates.charts import chart_score, offer_charts
from streamer.rank.context import DEFAULT
from streamer.rank.evidence import Evidence
from streamer.rank.filters import PASSES, Filters, check_filters
from streamer.rank.formula.score import Blend, blend_of, parts_of, set_ceilings, total


@hot
def _own_score(tables: Tables, evidence: Evidence, candidate: Row, blend: Blend) -> float:
    if evidence.method != DEFAULT:
        return top_k.rounded(paper.stars_for(tables, evidence, int64(candidate.item))[0])
    item, top = tables.items[candidate.item], evidence.present.top
    parts = parts_of(blend, candidate, item)
    if total(parts) < 0:
        return top_k.rounded(total(parts) - 1e-6)
    # That a neighbour has an item is no reason to put it above the charts, unless they like it.
    if parts[0] + parts[1] > 0 or (len(top) > 0 and item.trend >= top[-1].key):
        return top_k.rounded(total(parts) + 1)
    return chart_score(tables, evidence.present.trend, item)


@inner
def _offer_candidates(tables: Tables, evidence: Evidence, filters: Filters, best: Rows) -> None:
    """Only a candidate whose ceiling reaches the top k is scored."""
    id_bytes, blend = tables.item_bytes, blend_of(tables, evidence)
    ceilings = np.full(len(evidence.candidates), np.inf)
    if evidence.method == DEFAULT:
        set_ceilings(tables.items, evidence.candidates, blend, ceilings)
    for slot, candidate in enumerate(evidence.candidates):
        if ceilings[slot] < best[0].score:
            continue
        number, score = int64(candidate.item), _own_score(tables, evidence, candidate, blend)
        if (
            top_k.accepts(best, id_bytes, score, number)
            and check_filters(tables, filters, evidence.user, number) == PASSES
        ):
            top_k.push(best, id_bytes, score, number)


@inner
def rank(tables: Tables, evidence: Evidence, filters: Filters, count: int) -> Rows:
    """The best `count` items that pass the filters, as `SCORED` rows."""
    best = top_k.new_heap(min(count, tables.totals[0].items))
    _offer_candidates(tables, evidence, filters, best)
    if best[0].score < 1:
        offer_charts(tables, evidence, filters, best)
    return best[: top_k.sort(best, tables.item_bytes)]
