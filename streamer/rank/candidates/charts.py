"""The fallback: trending and popular items fill a list that has too few good candidates."""

from streamer.index import postings
from streamer.index.charts import TREND_RANGE, is_trending
from streamer.index.compiling import Row, Rows, int64, leaf
from streamer.index.tables import Tables
from streamer.rank import top_k
from streamer.rank.context import NONE, Context, slot_of
from streamer.rank.filters import DISMISSED, SEEN, Filters, check_filters, is_in_any, may_list

TRENDING, POPULAR = range(2)

MOST_SEEN = 3_000
"""A chart is left once so many of its items turn out to be the user's own."""


@leaf
def chart_score(tables: Tables, full_trend: int, item: Row) -> float:
    """Strictly rising with the item's key in its chart, so that charts and scores agree on the order."""
    totals = tables.totals[0]
    if is_trending(full_trend, item.trend):
        floor = full_trend - TREND_RANGE
        return 0.5 + 0.5 * (item.trend - floor) / (postings.top_key(tables.pool, totals.trending) - floor + 1)
    return 0.5 * max(item.popularity - 1, 0) / max(postings.top_key(tables.pool, totals.popular), 1)


@leaf(inline="always")
def _offer_chart(
    tables: Tables, context: Context, full_trend: int, filters: Filters, source: int, best: Rows
) -> None:
    """Offer a chart's items in order, until they are no longer good enough or the user has seen too many."""
    pool, totals = tables.pool, tables.totals[0]
    root = totals.trending if source == TRENDING else totals.popular
    user = tables.users[context.user]
    counting, seen = user.size + user.rejected > MOST_SEEN, 0
    for block in range(postings.count_blocks(pool, root)):
        for place in postings.block_places(pool, root, block):
            number = int64(pool[place].other)
            if counting and check_filters(tables, filters, context.user, number) in (SEEN, DISMISSED):
                seen += 1
                if seen > MOST_SEEN:
                    return
            elif is_trending(full_trend, tables.items[number].trend) == (source == TRENDING):
                if not _offer_fallback(tables, context, full_trend, filters, number, best):
                    return
            elif source == TRENDING:
                return


@leaf
def _offer_fallback(
    tables: Tables, context: Context, full_trend: int, filters: Filters, number: int, best: Rows
) -> bool:
    """Offer an item at its chart score, unless it has a score of its own. False if that is too low."""
    score = chart_score(tables, full_trend, tables.items[number])
    if not top_k.accepts(best, tables.item_bytes, score, number):
        return False
    if slot_of(context, number) == NONE and may_list(tables, context, filters, number):
        top_k.push(best, tables.item_bytes, score, number)
    return True


@leaf(inline="always")
def _offer_groups(tables: Tables, context: Context, full_trend: int, filters: Filters, best: Rows) -> None:
    """Offer every item of the filters' groups, each as a member of the first that holds it."""
    pool, roots = tables.pool, filters.groups
    for group, root in enumerate(roots):
        for block in range(postings.count_blocks(pool, root)):
            for place in postings.block_places(pool, root, block):
                number = int64(pool[place].other)
                item = tables.items[number]
                if (
                    item.popularity
                    and chart_score(tables, full_trend, item) >= best[0].score
                    and not is_in_any(pool, tables.item_bytes, roots[:group], number)
                ):
                    _offer_fallback(tables, context, full_trend, filters, number, best)


@leaf
def offer_charts(tables: Tables, context: Context, full_trend: int, filters: Filters, best: Rows) -> None:
    if best[0].score >= 1 or context.is_item:
        return
    if len(context.candidates):
        for number in context.candidates:
            _offer_fallback(tables, context, full_trend, filters, number, best)
        return
    if len(filters.groups):
        _offer_groups(tables, context, full_trend, filters, best)
        return
    for source in range(TRENDING, POPULAR + 1):
        if source == TRENDING or best[0].score < 0.5:
            _offer_chart(tables, context, full_trend, filters, source, best)
