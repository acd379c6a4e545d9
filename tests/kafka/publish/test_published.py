import json
from types import SimpleNamespace

import pytest

from streamer.kafka.publish.published import Partition
from streamer.kafka.publish.summaries import is_small_change, summary_of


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
    assert list(partition.users_with(["a"])) == [["u", "w"]]


def test_scores_stars_and_counts_of_neighbours_are_no_change_but_what_is_shown_is():
    (entry,) = listed("a")
    summary = summary_of("default", [entry])
    unseen = {"score": 2, "stars": 1, "because": entry["because"] | {"neighbors": 7}}
    assert summary_of("default", [entry | unseen]) == summary
    reasons = [{"because": entry["because"] | part} for part in ({"friends": 1}, {"items": ["b"]})]
    for shown in ({"item": "b"}, {"title": "A"}, {"categories": ["c"]}, {"reason": "New"}, *reasons):
        assert summary_of("default", [entry | shown]) != summary


@pytest.mark.parametrize(
    ("items", "is_small"),
    [
        ("abcdefghij", True),
        ("acbfedghij", True),
        ("abcdefgxyz", True),
        ("bacdefghij", False),
        ("abcgefdhij", False),
        ("abcdefxghi", False),
        ("abcdefhijx", False),
        ("abcdefghi", False),
    ],
)
def test_a_change_is_small_if_no_items_place_changes_by_more_than_half(items, is_small):
    summary, friends = summary_of("default", listed(*"abcdefghij")), [0] * len(items)
    assert is_small_change(summary, items, friends, same_items=False) == is_small
    assert is_small_change(summary, items, friends, same_items=True) == (is_small and "x" not in items)
    assert not is_small_change(summary, items, [*friends[1:], 1], same_items=False)
