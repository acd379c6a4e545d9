"""Why an item is listed, in terms that are safe to show to the user."""

import numpy as np

from streamer.index.charts import is_trending
from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf
from streamer.index.feedback import is_rejected, is_silent
from streamer.index.ids import UNKNOWN
from streamer.index.liking import liking
from streamer.index.tables import Tables
from streamer.rank.context import DEFAULT
from streamer.rank.evidence import END, Evidence, first_term

SOURCES = ("neighbors", "trending", "popular")
NEIGHBORS, TRENDING, POPULAR = range(3)

LISTED = np.dtype(
    [
        ("item", "i8"),
        ("score", "f8"),
        ("stars", "f8"),
        ("source", "i8"),
        ("neighbors", "i8"),
        ("friends", "i8"),
        ("first", "i8"),  # the user's own items that weighed most, or UNKNOWN
        ("second", "i8"),
        ("third", "i8"),
    ],
    align=True,
)

_LINK = np.dtype([("item", "i8"), ("credit", "f8")], align=True)


@hot
def can_be_reason(opinion: int) -> bool:
    """Whether a user with this opinion of an item may want more like it."""
    return not (is_silent(opinion) or is_rejected(opinion) or liking(opinion) < 0)


@leaf
def _number_links(neighbors: Rows, links: Rows, link_of: np.ndarray) -> int:
    """List the distinct own items that link the user to a neighbour. Returns how many."""
    count = 0
    for rank, neighbor in enumerate(neighbors):
        links[count].item, place = neighbor.link, 0
        while links[place].item != neighbor.link:
            place += 1
        link_of[rank], count = place, max(count, place + 1)
    return count


@leaf
def _take_heaviest(links: Rows, listed: int) -> int:
    heaviest, most = END, 0.0
    for place, link in enumerate(links):
        if link.credit > most and link.item != UNKNOWN and link.item != listed:
            heaviest, most = place, link.credit
    if heaviest == END:
        return UNKNOWN
    links[heaviest].credit = 0
    return links[heaviest].item


@leaf
def _fill_in(
    tables: Tables, evidence: Evidence, ties_on: bool, links: Rows, link_of: np.ndarray, row: Row
) -> None:
    """Count the neighbours who speak for an item, and credit each one's support to the item that links them."""
    row.neighbors = row.friends = 0
    for link in links:
        link.credit = 0
    at = first_term(tables.items, evidence, row.item)
    while at != END:
        term = evidence.terms[at]
        if term.support + term.social > 0:
            tied = ties_on and evidence.neighbors[term.neighbor].tie > 0
            row.neighbors += 1
            row.friends += tied and (term.social > 0 or evidence.method != DEFAULT)
            links[link_of[term.neighbor]].credit += term.support
        at = int64(term.next)
    row.first = _take_heaviest(links, row.item)
    row.second = _take_heaviest(links, row.item)
    row.third = _take_heaviest(links, row.item)
    if row.neighbors and row.score >= 1:
        row.source = NEIGHBORS
    elif is_trending(evidence.present.trend, tables.items[row.item].trend):
        row.source = TRENDING
    else:
        row.source = POPULAR


@inner
def with_reasons(tables: Tables, evidence: Evidence, ties_on: bool, places: Rows, stars: np.ndarray) -> Rows:
    """`SCORED` rows and their stars as `LISTED` rows."""
    links, link_of = np.empty(len(evidence.neighbors), _LINK), np.empty(len(evidence.neighbors), np.int64)
    links = links[: _number_links(evidence.neighbors, links, link_of)]
    listed: Rows = np.empty(len(places), LISTED)
    for rank, row in enumerate(listed):
        row.item, row.score, row.stars = places[rank].number, places[rank].score, stars[rank]
        _fill_in(tables, evidence, ties_on, links, link_of, row)
    return listed
