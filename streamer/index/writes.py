"""Storing, finding and removing feedback. Every sum is an integer, so a removal undoes a write exactly."""

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Row, Rows, entry, int64, leaf, prefetch
from streamer.index.feedback import (
    ABSENT,
    NEUTRAL,
    SALT_BITS,
    TEXT,
    VISIT,
    is_only_browsed,
    is_only_rejected,
    opinion_of,
    stamp_of,
)
from streamer.index.ids import IdBytes
from streamer.index.liking import liking
from streamer.index.tables import Tables, mark_stale


@leaf
def _bucket(buckets: np.ndarray, user: int, item: int) -> int:
    mixed = np.uint64(user << 32 | item) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return int64(mixed >> np.uint64(32)) & len(buckets) - 1


@leaf
def find_pair(pairs: Rows, buckets: np.ndarray, user: int, item: int) -> int:
    """The row of a user's feedback on an item, or 0."""
    row = buckets[_bucket(buckets, user, item)]
    while row and (pairs[row].user != user or pairs[row].item != item):
        row = pairs[row].next
    return int64(row)


@leaf
def prefetch_pair(pairs: Rows, buckets: np.ndarray, user: int, item: int) -> None:
    prefetch(pairs, buckets[_bucket(buckets, user, item)])


@leaf
def _chain(pairs: Rows, buckets: np.ndarray, row: int) -> None:
    bucket = _bucket(buckets, int64(pairs[row].user), int64(pairs[row].item))
    pairs[row].next, buckets[bucket] = buckets[bucket], row


@leaf
def _add_pair(pairs: Rows, buckets: np.ndarray, totals: Row, user: int, item: int) -> int:
    row = totals.vacant
    if row:
        totals.vacant = pairs[row].next
    else:
        row = totals.pairs = totals.pairs + 1
    pairs[row].user, pairs[row].item = user, item
    _chain(pairs, buckets, row)
    return row


@leaf
def _drop_pair(pairs: Rows, buckets: np.ndarray, totals: Row, row: int) -> None:
    pair = pairs[row]
    bucket = _bucket(buckets, int64(pair.user), int64(pair.item))
    before = buckets[bucket]
    if before == row:
        buckets[bucket] = pair.next
    else:
        while pairs[before].next != row:
            before = pairs[before].next
        pairs[before].next = pair.next
    pair.user, pair.next, totals.vacant = 0, totals.vacant, row


@leaf
def _squares(weight: int, weighted: int) -> int:
    """Weight × mean², in millionths."""
    return int(weighted / max(weight, 1) * weighted / 1e6)


@leaf
def _shift_mean(sums: Row, weight: int, stars: int) -> tuple[int, int]:
    """Add a rating to a user's or an item's mean. Returns the changes to their side's groups and squares."""
    had_one, squares = sums.weight > 0, _squares(sums.weight, sums.weighted)
    sums.weight += weight
    sums.weighted += weight * stars
    return int(sums.weight > 0) - int(had_one), _squares(sums.weight, sums.weighted) - squares


@leaf
def _count(totals: Row, user: Row, item: Row, feedback: Row, sign: int) -> None:
    """Add a pair's feedback to every sum, or with a sign of -1 take it out."""
    totals.users += sign * (user.size + user.rejected == (sign < 0) and user.contacts == 0)
    totals.visited += sign * (feedback.grade == VISIT and feedback.visits > 0)
    if is_only_rejected(feedback):
        totals.rejected += sign
        user.rejected += sign
        item.rejected += sign
        return
    totals.items += sign * (item.size == (sign < 0))
    totals.size += sign
    user.size += sign
    item.size += sign
    user.browsed += sign * is_only_browsed(feedback)
    item.browsed += sign * is_only_browsed(feedback)
    item.texts += sign * (feedback.keywords != 0)
    item.likes += sign * int(1000 * max(liking(opinion_of(feedback)), 0.0))
    stars, weight = int64(feedback.stars), sign * int64(feedback.confidence)
    if feedback.grade >= NEUTRAL:
        totals.rated += sign
        totals.stars += sign * stars
        user.rated += sign
        user.stars += sign * stars
    if feedback.grade == NEUTRAL:
        totals.unread += weight
        user.unread += weight
    if feedback.grade >= TEXT:
        totals.verdicts += sign
        totals.read += sign * (feedback.grade == TEXT)
        totals.squares += sign * _squares(abs(weight), abs(weight) * stars)
        totals.weight += weight
        totals.weighted += weight * stars
        groups, squares = _shift_mean(user, weight, stars)
        totals.user_groups += groups
        totals.user_squares += squares
        groups, squares = _shift_mean(item, weight, stars)
        totals.item_groups += groups
        totals.item_squares += squares


@leaf
def key_in_history(key: int, user: Row, item: Row) -> int:
    """A pair's key in its user's list, from that in its item's.

    Among equal times, every item favours the same users, so that their overlaps are seen whole.
    Each user favours different items, or those would gain support from everyone.
    """
    mixed = (int64(user.salt) ^ item.salt) * 0x9E3779B1 >> 16 & (1 << SALT_BITS) - 1
    return key >> SALT_BITS << SALT_BITS | mixed


@leaf
def _post(pool: Rows, id_bytes: IdBytes, owner: Row, feedback: Row, key: int, other: int, sign: int) -> None:
    """Enter a pair in one of a user's or an item's lists, or with a sign of -1 take it out."""
    rejected, browsed = is_only_rejected(feedback), is_only_browsed(feedback)
    root = int64(owner.rejected_root if rejected else owner.browsed_root if browsed else owner.root)
    if sign > 0:
        root = postings.insert(pool, id_bytes, root, key, other, opinion_of(feedback))
    else:
        root = postings.remove(pool, id_bytes, root, key, other)
    if rejected:
        owner.rejected_root = root
    elif browsed:
        owner.browsed_root = root
    else:
        owner.root = root


@leaf
def _enter(tables: Tables, u: int, i: int, feedback: Row, sign: int) -> None:
    user, item = tables.users[u], tables.items[i]
    _count(tables.totals[0], user, item, feedback, sign)
    key = stamp_of(feedback.last, int64(user.salt))
    _post(tables.pool, tables.item_bytes, user, feedback, key_in_history(key, user, item), i, sign)
    _post(tables.pool, tables.user_bytes, item, feedback, key, u, sign)
    mark_stale(tables, i)


@leaf
def _look_ahead(tables: Tables, users: np.ndarray, items: np.ndarray, done: int) -> None:
    """Prefetch for two later pairs: the rows of one, and what the rows of the nearer point to."""
    if done + 12 < len(users):
        far, near = done + 12, done + 6
        user, item = tables.users[users[near]], tables.items[items[near]]
        prefetch(tables.users, users[far])
        prefetch(tables.items, items[far])
        prefetch(tables.buckets, _bucket(tables.buckets, users[far], items[far]))
        prefetch_pair(tables.pairs, tables.buckets, users[near], items[near])
        postings.prefetch_newest(tables.pool, user, int64(8))
        postings.prefetch_newest(tables.pool, item, int64(8))


@entry
def put_feedback(tables: Tables, users: np.ndarray, items: np.ndarray, rows: Rows) -> int:
    """Store feedback until the pool needs room. Returns for how many pairs."""
    return _put_feedback(tables, users, items, rows)


@leaf
def _put_feedback(tables: Tables, users: np.ndarray, items: np.ndarray, rows: Rows) -> int:
    pool, pairs, buckets, totals = tables.pool, tables.pairs, tables.buckets, tables.totals[0]
    for done in range(len(rows)):
        if not postings.has_room(pool):
            return done
        _look_ahead(tables, users, items, done)
        u, i, feedback = users[done], items[done], rows[done]
        row = find_pair(pairs, buckets, u, i)
        if row:
            _enter(tables, u, i, pairs[row].feedback, int64(-1))
            _drop_pair(pairs, buckets, totals, row)
        if feedback.grade != ABSENT:
            pairs[_add_pair(pairs, buckets, totals, u, i)].feedback = feedback
            _enter(tables, u, i, feedback, int64(1))
    return len(rows)


@entry
def get_feedback(pairs: Rows, buckets: np.ndarray, users: np.ndarray, items: np.ndarray, out: Rows) -> None:
    for place in range(len(out)):
        out[place] = pairs[find_pair(pairs, buckets, users[place], items[place])].feedback


@entry
def rehash(pairs: Rows, buckets: np.ndarray) -> None:
    """Chain every stored pair into empty buckets."""
    for row in range(len(pairs)):
        if pairs[row].user:
            _chain(pairs, buckets, row)


@entry
def list_others(pool: Rows, root: int, count: int) -> np.ndarray:
    """The first `count` numbers in a posting list, newest first."""
    return postings.greatest(pool, root, count)["other"].astype(np.int64)


@entry
def list_all_others(pool: Rows, owners: Rows) -> np.ndarray:
    """The numbers in all three lists of each of these users or items, end to end."""
    count = 0
    for owner in owners:
        count += owner.size + owner.rejected
    entries: Rows = np.empty(count, postings.ENTRY)
    count = 0
    for owner in owners:
        for root in owner.root, owner.browsed_root, owner.rejected_root:
            count += postings.copy_greatest(pool, int64(root), entries[count:])
    return entries["other"].astype(np.int64)
