"""Each item's terms, and each term's items.

An item's terms come from its title, categories and description. With no title and no description, the keywords of
its newest reviews stand in. A term lists its busiest items first, since a query reads only the start of a long list.
"""

import math

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Rows, entry, hot, int64, leaf, prefetch, rough_log2
from streamer.index.feedback import KEYWORDS, SALT_BITS, is_rating, keyword
from streamer.index.liking import liking
from streamer.index.tables import TERMS_PER_ITEM, Tables, mark_stale
from streamer.index.writes import find_pair, prefetch_pair
from streamer.units import TERM_BITS

FIELDS = {"title": (0, 14), "categories": (14, 18), "description": (18, TERMS_PER_ITEM)}
"""Where each field lies among an item's terms."""
CATEGORIES, DESCRIPTION = FIELDS["categories"][0], FIELDS["description"][0]

REVIEWS = 32
_SLOTS = 256
WORKSPACE = TERMS_PER_ITEM + _SLOTS + KEYWORDS * REVIEWS
"""The item's terms, a hash table of keywords that is all zeros between calls, and a list of them."""
_ONE_USE = 1 << TERM_BITS
_WEIGHT_BITS = 8
_TITLE_WEIGHT, _DESCRIPTION_WEIGHT = 16, 8


@hot(inline="always")  # a `leaf` cannot return a slice
def terms_of(tables: Tables, item: int) -> np.ndarray:
    """An item's weighted terms, with 0 in the unused places."""
    return tables.terms[item * TERMS_PER_ITEM : (item + 1) * TERMS_PER_ITEM]


@hot
def term_of(weighted: int) -> int:
    return int64(weighted) >> _WEIGHT_BITS


@hot
def weight_of(weighted: int) -> int:
    return int64(weighted) & (1 << _WEIGHT_BITS) - 1


@hot
def rarity(tables: Tables, term: int) -> float:
    """The inverse document frequency."""
    return rough_log2(tables.totals[0].with_terms + 1) - rough_log2(tables.term_lists[term].size + 0.5)


@leaf
def _holds(terms: np.ndarray, count: int, term: int) -> bool:
    found = False
    for place in range(count):
        found |= term_of(terms[np.uint64(place)]) == term
    return found


@leaf
def _replace(tables: Tables, item: int, new: np.ndarray) -> None:
    """Given `has_room`. The item moves within its terms' lists whenever its audience has doubled."""
    row, old, pool = tables.items[item], terms_of(tables, item), tables.pool
    key = int(math.log2(row.size + 1)) << SALT_BITS | row.salt
    staying = TERMS_PER_ITEM * (key == row.term_key)
    had_terms = has_terms = False
    for place in range(TERMS_PER_ITEM):
        term = term_of(old[place])
        had_terms |= term != 0
        if term and not (_holds(new, staying, term) or _holds(old, place, term)):
            listed = tables.term_lists[term]
            listed.root = postings.remove(pool, tables.item_bytes, int64(listed.root), row.term_key, item)
            listed.size -= 1
    for place in range(TERMS_PER_ITEM):
        term = term_of(new[place])
        has_terms |= term != 0
        if term and not (_holds(old, staying, term) or _holds(new, place, term)):
            listed = tables.term_lists[term]
            listed.root = postings.insert(pool, tables.item_bytes, int64(listed.root), key, item, int64(0))
            listed.size += 1
    for place in range(TERMS_PER_ITEM):
        old[place] = new[place]
    row.term_key = key
    tables.totals[0].with_terms += int(has_terms) - int(had_terms)


@leaf
def _copy_given(tables: Tables, item: int, out: np.ndarray) -> None:
    """An item's terms, less those of its reviews."""
    old, end = terms_of(tables, item), TERMS_PER_ITEM if tables.items[item].described else DESCRIPTION
    for place in range(TERMS_PER_ITEM):
        out[place] = old[place] if place < end else 0


@leaf
def _add_keywords(tables: Tables, item: int, raters: Rows, workspace: np.ndarray) -> None:
    """The keywords that most of these raters' reviews use, each weighted by the root of that number."""
    tallies, found, count, read = workspace[TERMS_PER_ITEM:], workspace[TERMS_PER_ITEM + _SLOTS :], 0, 0
    for rater in raters[:REVIEWS]:
        prefetch_pair(tables.pairs, tables.buckets, int64(rater.other), item)
    for rater in raters:
        # A complaint's words would put the item forward.
        if read == REVIEWS or not is_rating(int64(rater.value)) or liking(int64(rater.value)) < 0:
            continue
        read += 1
        keywords = tables.pairs[
            find_pair(tables.pairs, tables.buckets, int64(rater.other), item)
        ].feedback.keywords
        for number in range(KEYWORDS):
            term = keyword(keywords, number)
            if term:
                slot = term % _SLOTS
                while tallies[slot] and tallies[slot] % _ONE_USE != term:
                    slot = (slot + 1) % _SLOTS
                found[count] = slot
                count += tallies[slot] == 0
                tallies[slot] = (tallies[slot] | term) + _ONE_USE
    for place in range(count):
        slot = found[place]
        found[place], tallies[slot] = tallies[slot], 0
    last = (KEYWORDS * REVIEWS + 1) * _ONE_USE
    for column in range(DESCRIPTION, min(DESCRIPTION + count, TERMS_PER_ITEM)):
        best = 0
        for place in range(count):
            best = max(best, found[np.uint64(place)] * (found[np.uint64(place)] < last))
        uses, term = divmod(last := best, _ONE_USE)
        workspace[column] = term << _WEIGHT_BITS | int(_DESCRIPTION_WEIGHT * math.sqrt(uses))


@leaf
def settle_terms(tables: Tables, item: int, newest: Rows, workspace: np.ndarray) -> None:
    """Bring an item's terms up to date with its newest postings."""
    _copy_given(tables, item, workspace)
    if tables.items[item].texts and not tables.items[item].described:
        _add_keywords(tables, item, newest, workspace)
    _replace(tables, item, workspace)


@entry
def set_terms(tables: Tables, items: np.ndarray, first: int, terms: np.ndarray) -> int:
    """Set the field that starts at `first`, until the pool needs room. Returns for how many items."""
    new, weight = np.empty(TERMS_PER_ITEM, np.int64), _DESCRIPTION_WEIGHT if first else _TITLE_WEIGHT
    for done, item in enumerate(items):
        if not postings.has_room(tables.pool):
            return done
        _copy_given(tables, item, new)
        for place, term in enumerate(terms[done]):
            new[first + place] = term << _WEIGHT_BITS | weight if term else 0
            prefetch(tables.term_lists, term)
        tables.items[item].described = new[0] != 0 or new[DESCRIPTION] != 0
        _replace(tables, item, new)
        mark_stale(tables, item)
    return len(items)
