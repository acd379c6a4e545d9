"""An item's record, its labels in lists, and search."""

import shutil
import sqlite3

import pytest

from streamer import Checkin, Deletion, Engine, Item, Post, Query, StreamerError
from streamer.engine.items import names, review_words
from streamer.engine.items.word_index import CANDIDATES
from tests.support.disk import SECRET, on_disk

SHOP = [
    Item(item="k1", title="Blue Kettle", categories=["Kitchen"], aliases=["@teatime"]),
    Item(item="SKU-778", title="Crème Brûlée Torch"),
    Item(item="ru", title="Синий ЧАЙНИК"),
    Item(item="ja", title="青い電気ケトル"),
    Item(item="hi", title="नीली केतली"),
    Item(item="tr", title="Işık Straße"),
    Item(item="joe", title="Joe's Wi-Fi"),
    Item(item="☕", categories=["Kitchen"]),
]


def found(engine, text, k=10):
    return [entry["item"] for entry in engine.search(text, k)["items"]]


def test_items_are_found_by_word_beginnings_in_any_script_and_case(engine):
    engine.add(SHOP)
    expected = {
        "k1": ["b ket", "KETTLE blue", "@teat", "ＢＬＵＥ", '"blue* (^'],
        "SKU-778": ["creme bru", "sku-77", "778"],
        "ru": ["чай", "СИНИЙ"],
        "ja": ["ケトル", "電気", "青", "ル"],
        "hi": ["केत"],
        "tr": ["ISIK", "strass"],
        "joe": ["joes wifi", "joe's wi fi"],
        "☕": ["☕"],
    }
    for item, texts in expected.items():
        assert [found(engine, text) for text in texts] == [[item]] * len(texts)
    assert [
        found(engine, text) for text in ("ettle", "blue torch", "blue OR torch", "", "*", "\0\ud7ff")
    ] == [[]] * 6
    assert engine.search("blue") == {
        "items": [{"item": "k1", "title": "Blue Kettle", "categories": ["Kitchen"]}],
        "complete": True,
    }


def test_whole_words_and_busy_items_lead_however_many_match(engine):
    engine.add(Item(item=f"i{n}", title=f"Catalogue {n}") for n in range(3 * CANDIDATES))
    engine.add([Item(item="pet", title="A bed for a cat"), Checkin(user="u", item="i7")])
    assert found(engine, "cat", 2) == ["pet", "i7"]
    assert len(found(engine, "cat", 100)) == 100
    engine.add([Item(item="i7", title="Dog"), Checkin(user="u", item="i299")])
    assert found(engine, "cat", 2) == ["pet", "i299"]


def test_a_long_word_is_told_from_many_that_begin_like_it(engine):
    engine.add(Item(item=f"product{n:04}", title="Thing") for n in range(700))
    assert (found(engine, "product0699"), len(found(engine, "product069", 20))) == (["product0699"], 10)


def test_renamed_hidden_and_erased_items_are_not_found(engine):
    engine.add([*SHOP, Post(user="u", item="bare", text="A fine kettle")])
    assert found(engine, "kettle") == ["k1", "bare"]
    engine.add([Item(item="k1", hidden=True), Item(item="bare", hidden=True)])
    assert found(engine, "kettle") == found(engine, "k1") == []
    engine.add([Item(item="k1", title="Red Pot", hidden=False), Item(item="bare", hidden=False)])
    assert (found(engine, "kettle"), found(engine, "red")) == (["bare"], ["k1"])
    engine.add([Deletion(item="k1"), Deletion(item="bare")])
    assert found(engine, "kettle") == found(engine, "red") == found(engine, "k1") == []


def test_an_item_with_no_title_is_found_by_its_id_and_reviews(engine):
    engine.add(
        [
            Post(user="u", item="B0012", text="The tuner clips on. Best tuner yet"),
            Post(user="u", item="B0013", text="Strings, new strings, which my tuner likes"),
            Post(user="u", item="titled", text="Better than a tuner"),
            Item(item="titled", title="Pitch pipe"),
            Checkin(user="u", item="unreviewed"),
        ]
    )
    assert found(engine, "the tun") == ["B0012", "B0013"]
    assert (found(engine, "b001"), found(engine, "unrev")) == (["B0012", "B0013"], ["unreviewed"])
    engine.add([Post(user="v", item="B0013", text="Phosphor bronze")])
    assert found(engine, "phosphor") == ["B0013"]
    engine.add([Deletion(user="v")])
    assert engine.item_search.find("phosphor", 10)["items"] == []  # before any catching up
    assert found(engine, "strings") == ["B0013"]


def test_only_so_many_words_are_indexed(engine):
    many = [f"w{n}x" for n in range(300)]
    engine.add([Item(item="t", title=" ".join(many)), Post(user="u", item="r", text=" ".join(many))])
    assert found(engine, many[review_words.WORDS - 1]) == ["t", "r"]
    assert found(engine, many[review_words.WORDS]) == found(engine, many[names.MOST_WORDS - 1]) == ["t"]
    assert found(engine, many[names.MOST_WORDS]) == []


@pytest.mark.parametrize(
    ("q", "k", "cause"), [("a" * 257, 1, "q .*256"), (5, 1, "q "), ("a", 101, "k .*100")]
)
def test_a_search_past_its_limits_is_refused(engine, q, k, cause):
    with pytest.raises(StreamerError, match=cause):
        engine.search(q, k)


def test_an_erased_title_leaves_the_disk(tmp_path):
    def files_with_it():
        lower = SECRET[4:-4].lower().encode()
        return on_disk(tmp_path) + [
            path.name for path in tmp_path.glob("search*") if lower in path.read_bytes()
        ]

    with Engine(tmp_path) as engine:
        engine.add([Item(item="x", title=SECRET), *(Item(item=n, title=f"Thing {n}") for n in range(500))])
    assert "search.sqlite" in files_with_it()
    with Engine(tmp_path) as engine:
        engine.add([Deletion(item="x")])
        engine.upkeep.purge.run(engine.upkeep.purge.begin())
        assert files_with_it() == []
        assert found(engine, "thing 499") == ["499"]


@pytest.mark.parametrize("fault", ["missing", "damaged", "behind"])
def test_a_search_file_that_does_not_match_the_facts_is_built_again(tmp_path, fault):
    file, old = tmp_path / "state/search.sqlite", tmp_path / "old"
    with Engine(file.parent) as engine:
        engine.add([Item(item="k1", title="Old name"), *(Item(item=n, title="Filler") for n in range(300))])
    shutil.copy(file, old)
    with Engine(file.parent) as engine:
        engine.add(SHOP)
    file.unlink()
    if fault != "missing":
        file.write_bytes(old.read_bytes() if fault == "behind" else b"no database" * 100)
    for read_only in (True, False):
        with Engine(file.parent, read_only=read_only) as engine:
            assert not engine.item_search.find("kettle", 10)["complete"]
            assert (found(engine, "kettle"), found(engine, "old")) == (["k1"], [])
    with Engine(file.parent) as engine:
        assert engine.item_search.find("kettle", 1)["items"]  # this time from the file


def test_a_reader_searches_beside_the_writer_and_sees_no_later_item(tmp_path):
    with Engine(tmp_path) as writer:
        writer.add(SHOP)
        with Engine(tmp_path, read_only=True) as reader:
            assert found(reader, "kettle") == ["k1"]
            writer.add([Item(item="k2", title="Red Kettle")])
            assert found(reader, "kettle") == ["k1"]
            with pytest.raises(sqlite3.OperationalError, match="readonly"):
                reader.item_search._names._db.execute("DELETE FROM notes")


def test_items_that_change_during_a_purge_are_entered_after_it(engine):
    engine.add(SHOP)
    with engine.item_search._names._writing:
        engine.add([Item(item="k2", title="Red Kettle"), Deletion(item="k1")])
        assert found(engine, "kettle") == []
    assert found(engine, "kettle") == ["k2"]


def test_a_record_has_the_description_the_counts_and_the_stars(engine):
    described = {
        "title": "Kettle",
        "description": "Blue.",
        "url": "/k",
        "image": "/k.png",
        "lat": 1,
        "lon": 2,
    }
    described |= {"item": "k", "aliases": ["@k"], "categories": ["Kitchen"]}
    engine.add(
        [
            Item(**described),
            Post(user="a", item="k", stars=1, text="Old", time=1_600_000_000),
            Post(user="a", item="k", stars=5, text="New"),
            Post(user="b", item="k", stars=3),
            Post(user="c", item="k", text="чайник"),
            Checkin(user="d", item="k", count=2),
            Checkin(user="d", item="visited"),
        ]
    )
    counts = {"hidden": False, "users": 4, "ratings": 2, "starred": 2, "reviews": 3, "visits": 2}
    assert engine.item("k") == described | counts | {"mean": 4, "spread": 1, "histogram": [0, 0, 1, 0, 1]}
    assert (engine.item("visited")["mean"], engine.item("unknown")) == (None, None)
    engine.add([Deletion(item="k")])
    assert engine.item("k") is None


def test_items_in_lists_carry_their_title_and_categories_when_known(engine):
    engine.add(
        [*SHOP, *(Post(user="u", item=item, stars=5, text="Good") for item in ("k1", "bare", "first"))]
    )
    engine.add([Post(user="v", item="first", stars=5)])
    pushed = engine.draft("v", Query()).entries()
    for entries in (engine.recommend("v")["items"], engine.similar("first")["items"], pushed):
        by_item = {entry["item"]: entry for entry in entries}
        assert (by_item["k1"]["title"], by_item["k1"]["categories"]) == ("Blue Kettle", ["Kitchen"])
        assert not by_item["bare"].keys() & {"title", "categories"}
    engine.add([Item(item="k1", title="Red Kettle", categories=[]), Item(item="bare", title="Pot")])
    labels = {entry["title"]: entry.get("categories") for entry in engine.recommend("v", k=2)["items"]}
    assert labels == {"Red Kettle": None, "Pot": None}
