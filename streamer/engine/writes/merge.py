"""Which arriving facts win. The outcome depends on the set of facts, never on their order or repeats."""

from collections.abc import Iterable
from itertools import compress

from streamer.engine.deletions.erasures import Erasures
from streamer.index import Index
from streamer.store.codec import pack
from streamer.store.facts import DeletionFact, Fact, PostFact
from streamer.store.store import Change, Store


def merge(facts: Iterable[Fact], store: Store, index: Index, erasures: Erasures) -> Change:
    """What `facts` change. New deletions enter `erasures` at once; nothing else is touched."""
    change = Change()
    _keep_newest(facts, change)

    _compare_with_stored("deletions", list(change.added["deletions"]), store, change)
    for deletion in change.added["deletions"].values():
        erasures.add(deletion)
        _erase_stored(deletion, erasures, change)
    if linked := [post for post in change.added["posts"].values() if post.written and not post.source]:
        _keep_newest_links(linked, store, change)

    for table, added in change.added.items():
        if not added or table == "deletions":
            continue
        if store.counts["deletions"] or change.added["deletions"]:
            change.outdated += [added.pop(key) for key, fact in list(added.items()) if erasures.cover(fact)]
        keys = list(added)
        if table == "posts":  # most posts are a user's first on the item, which memory can tell
            posts = added.values()
            feedbacks = index.get([post.user for post in posts], [post.item for post in posts])
            keys = list(compress(keys, feedbacks["grade"].tolist()))
            change.known = set(keys)
        _compare_with_stored(table, keys, store, change)
    return change


def _erase_stored(deletion: DeletionFact, erasures: Erasures, change: Change) -> None:
    erased: set[tuple[str, str]] = set()
    spared: set[tuple[str, str]] = set()
    for fact in erasures.stored_for(deletion):
        if goes := deletion.reaches(fact):
            change.removed[fact.table][pack(fact.identity())] = fact
        if type(fact) is PostFact:
            (erased if goes else spared).add((fact.user, fact.item))
    if not (deletion.post or deletion.row):  # these see only some of a pair's posts
        change.emptied |= erased - spared


def _keep_newest(facts: Iterable[Fact], change: Change) -> None:
    added = change.added
    for fact in facts:
        rows, key = added[fact.table], pack(fact.identity())
        rival = rows.setdefault(key, fact)
        if rival is not fact and rival.version() != fact.version():
            loser, rows[key] = (rival, fact) if rival.version() < fact.version() else (fact, rival)
            change.outdated.append(loser)


def _keep_newest_links(arrivals: list[PostFact], store: Store, change: Change) -> None:
    """An edit may name other items than before, so a linked post competes with its versions on every item.

    A database's changes bring their own deletions instead.
    """
    by_post: dict[tuple[str, str, str], list[PostFact]] = {}
    for post in arrivals:
        by_post.setdefault((post.user, post.kind, post.id), []).append(post)
    for posts in by_post.values():
        stored = store.links_of(posts[0])
        newest = max(map(PostFact.edition, posts + stored))
        for post in posts:
            if post.edition() < newest:
                change.outdated.append(change.added["posts"].pop(pack(post.identity())))
        for post in stored:
            if post.edition() < newest:
                change.removed["posts"][pack(post.identity())] = post


def _compare_with_stored(table: str, keys: list[bytes], store: Store, change: Change) -> None:
    added = change.added[table]
    for key, stored in zip(keys, store.get(table, keys) if keys else (), strict=True):
        if stored is None:
            continue
        old, new = stored.version(), added[key].version()
        if old < new:
            change.removed[table][key] = stored
        elif old == new:
            del added[key]
        else:
            change.outdated.append(added.pop(key))
