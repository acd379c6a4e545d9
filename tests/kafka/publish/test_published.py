import json
from types import SimpleNamespace

from streamer.kafka.publish.published import Partition, summary_of


def listed(*items):
    because = {"items": [], "neighbors": 0, "friends": 0}
    return [
        {"item": item, "score": 1, "stars": 4, "reason": "Popular", "source": "popular", "because": because}
        for item in items
    ]


def record(items, headers=()):
    answer = {"user": "u", "time": "", "method": "default", "items": items}
    return SimpleNamespace(key=b"u", value=json.dumps(answer).encode(), headers=headers)


def test_another_writers_record_does_not_hide_this_workers_later_one():
    partition = Partition(read=True, last={"u": summary_of("default", listed("ours"))})
    assert partition.note(record(listed("theirs"))) == "u"
    assert partition.note(record(listed("ours"), partition.headers)) == "u"
    assert partition.last == {"u": summary_of("default", listed("ours"))}
    assert partition.note(record(listed("ours"), partition.headers)) is None


def test_the_lists_that_hold_an_item_are_found():
    lists = {"u": listed("a", "b"), "v": listed(), "w": listed("c", "a"), "x": listed("c")}
    partition = Partition(last={user: summary_of("default", items) for user, items in lists.items()})
    assert partition.users_with(["a"]) == ["u", "w"]
