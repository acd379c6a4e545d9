"""Whatever is done to a table, the stored posts are its rows."""

import json
import random

import pytest

from streamer import Deletion
from streamer.errors import RefusedError
from streamer.events.changes import UNCHANGED
from streamer.ingest.sources import SourceLayout
from streamer.settings import TopicSource
from streamer.units import SCALE, SECOND, now

CREATED = 1_709_287_200
ROW = {"id": 1, "user_id": "a", "product_id": "kettle", "rating": 5, "created_at": CREATED}


class Topic:
    def __init__(self, engine, name="reviews", **settings):
        self.engine, self.layout = engine, SourceLayout(TopicSource(name, **settings))
        self.sent, self.records = now(), []

    def add(self, id_, value):
        self.records.append((value and json.dumps(value).encode(), b'{"id":%d}' % id_))

    def deliver(self, start=0, end=None):
        changes = [
            change
            for offset, (value, key) in list(enumerate(self.records))[start:end]
            for change in self.layout.events(value, key, offset, self.sent)
        ]
        self.engine.apply(self.engine.facts_of_changes(changes, [(self.sent, 0, now(), 0)] * len(changes)))


def stored(engine, table="posts"):
    return list(engine._state.store.facts(table))


def report(form, before, after, id_):
    """The records that Debezium writes for one change."""
    op = "d" if not after else "u" if before else "c"
    if form != "whole rows" and before and after and before["body"] == after["body"] is not None:
        after = after | {"body": UNCHANGED}
    if form == "whole rows":
        return [{"op": op, "before": before, "after": after}, *[None] * (not after)]
    if form == "keys only":
        return [{"op": op, "before": None if after else {"id": id_}, "after": after}, *[None] * (not after)]
    if form == "marked":
        return [(after or {"id": id_}) | {"__deleted": str(not after).lower()}]
    return [after]


@pytest.mark.parametrize("form", ["whole rows", "keys only", "marked", "tombstones"])
@pytest.mark.parametrize("created", [CREATED, None])
def test_posts_follow_inserts_edits_moves_and_deletes_in_any_batches_and_replays(engine, form, created):
    chance, table, topic, done = random.Random(form), {}, Topic(engine), 0
    for _ in range(150):
        id_ = chance.randrange(4)
        after = {"id": id_, "user_id": chance.choice("ab"), "product_id": chance.choice("xy")}
        after |= {
            "rating": chance.randint(1, 5),
            "body": chance.choice([None, "Fine"]),
            "created_at": created,
        }
        before, after = table.pop(id_, None), after if chance.random() < 0.75 else None
        table |= {id_: after} if after else {}
        for record in report(form, before, after, id_) if before or after else ():
            topic.add(id_, record)
        if chance.random() < 0.4:
            topic.deliver(chance.choice([done, done, chance.randint(0, done)]))
            done = len(topic.records)
            assert {(p.id, p.user, p.item, p.stars / SCALE, p.text) for p in stored(engine)} == {
                (str(r["id"]), r["user_id"], r["product_id"], r["rating"], r["body"] or "")
                for r in table.values()
            }
            assert not created or all(post.time // SECOND == created for post in stored(engine))
    topic.deliver(done)
    settled = [post.version() for post in stored(engine)]
    for start in range(0, done, 25):
        topic.deliver(start, start + 10)
        assert [post.version() for post in stored(engine)] == settled


def test_a_row_of_another_table_with_the_same_id_stays(engine):
    for name in ("reviews", "opinions"):
        topic = Topic(engine, name)
        topic.add(1, {"op": "c", "after": ROW | {"user_id": name}})
        topic.deliver()
    topic.add(1, {"op": "d", "before": {"id": 1}})
    topic.deliver()
    assert [post.user for post in stored(engine)] == ["reviews"]


def test_an_update_does_not_bring_back_an_erased_users_row(engine):
    topic = Topic(engine)
    topic.add(1, {"op": "c", "after": ROW})
    topic.deliver()
    engine.add([Deletion(user="a")])
    topic.add(1, {"op": "u", "after": ROW | {"helpful": 1}})
    topic.deliver(1)
    assert not stored(engine)


@pytest.mark.parametrize("emptied", [{"user_id": None}, {"product_id": None}, {"rating": None, "body": ""}])
def test_an_update_that_empties_a_row_erases_its_post_and_a_snapshot_of_it_is_refused(engine, emptied):
    topic = Topic(engine)
    for offset, (op, row) in enumerate([("r", ROW), ("u", ROW | emptied)]):
        topic.add(1, {"op": op, "after": row})
        topic.deliver(offset)
        assert len(stored(engine)) == (op == "r")
    for op, row in (("r", ROW | emptied), ("u", ROW | {"rating": 9}), ("u", {"id": 1, "body": None})):
        topic.add(1, {"op": op, "after": row})
        with pytest.raises(RefusedError):
            topic.deliver(-1)


def test_a_second_snapshot_moves_the_rows_that_changed_meanwhile(engine):
    topic = Topic(engine)
    for offset, item in enumerate(["kettle", "toaster"]):
        topic.add(1, {"op": "r", "after": ROW | {"product_id": item}})
        topic.deliver(offset)
        assert [post.item for post in stored(engine)] == [item]


def test_a_row_comes_and_goes_with_its_filter(engine):
    topic = Topic(engine, filter="status == 'approved'")
    for offset, status in enumerate(["new", "approved", "removed", "approved"]):
        topic.add(1, {"op": "u" if offset else "c", "after": ROW | {"status": status}})
        topic.deliver(offset)
        assert len(stored(engine)) == (status == "approved")


@pytest.mark.parametrize(
    ("kind", "row"), [("vote", {"post": 5, "value": 1}), ("interaction", {"to": "b", "kind": "friend"})]
)
def test_a_vote_or_a_tie_can_be_deleted_and_inserted_again(engine, kind, row):
    topic, row = Topic(engine, kind=kind), row | {"user": "a", "created_at": CREATED}
    for offset, op in enumerate("cdc"):
        topic.add(1, {"op": op, "before" if op == "d" else "after": row})
        topic.deliver(offset)
        assert len(stored(engine, f"{kind}s")) == (op == "c")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_deleted_status_is_erased_whichever_arrives_first(engine, order):
    topic = Topic(engine, fixed={"item": "cafe"})
    status = {"id": "7", "visibility": "public", "content": "Fine", "created_at": CREATED}
    records = [status | {"account": {"acct": "ann"}}, {"event": "delete", "payload": "7"}]
    for at in order:
        (event,) = topic.layout.events(json.dumps(records[at]).encode(), None, 0, now())
        if at:
            engine.apply(engine.facts_of_changes([event], [(now(), 0, now(), 0)]))
        else:
            engine.add([event])
    assert not stored(engine)
