import json
import tarfile
from pathlib import Path
from unittest.mock import Mock

import pytest

from streamer import Engine, Post, StreamerError
from streamer.sample import Community
from streamer.store.codec import FORMAT, unpack
from streamer.store.tables import DERIVED
from tests.support.answers import answers

A_POST = [Post(user="u", item="a", stars=4)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("had", "wanted", "said"),
    [(None, "new", "holds local state"), ("old", "new", "log old.*log new"), ("old", None, "Add --broker")],
)
def test_a_folder_of_another_log_is_refused_by_name_and_left_untouched(tmp_path, had, wanted, said):
    with Engine(tmp_path, log=had) as engine:
        engine.add(A_POST)
    before = contents(tmp_path)
    with pytest.raises(StreamerError, match=said):
        Engine(tmp_path, log=wanted)
    assert contents(tmp_path) == before


def test_an_empty_local_folder_can_join_a_log(tmp_path):
    Engine(tmp_path).close()
    with Engine(tmp_path, log="new") as engine:
        assert engine.status()["log"] == "new"


def test_a_newer_format_is_refused_by_name_and_left_untouched(tmp_path):
    Engine(tmp_path).close()
    (tmp_path / "streamer.json").write_text(json.dumps({"format": 99, "log": None}))
    before = contents(tmp_path)
    for read_only in (False, True):
        with pytest.raises(StreamerError, match="format 99"):
            Engine(tmp_path, read_only=read_only)
    assert contents(tmp_path) == before


@pytest.fixture
def format_1(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "store/formats/1/generated.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "state"


def test_a_folder_of_format_1_is_left_untouched_by_a_reader_and_by_a_writer_that_is_refused(format_1):
    before = contents(format_1)
    with Engine(format_1, read_only=True) as engine:
        assert engine.recommend("u")["items"]
    with pytest.raises(StreamerError, match="holds local state"):
        Engine(format_1, log="a log")
    assert contents(format_1) == before


def test_a_folder_of_format_1_is_marked_before_its_database_is_opened_for_writing(format_1, monkeypatch):
    def marked():
        return json.loads((format_1 / "streamer.json").read_text())["format"]

    with Engine(format_1, read_only=True) as engine:
        expected = list(engine._state.store.facts("posts"))
    database = contents(format_1 / "rocksdb")
    for killed_in, left in (("pathlib.Path.replace", 1), ("streamer.store.store.Tables", FORMAT)):
        with monkeypatch.context() as killed, pytest.raises(SystemExit):
            killed.setattr(killed_in, Mock(side_effect=SystemExit))
            Engine(format_1)
        assert (marked(), contents(format_1 / "rocksdb")) == (left, database)
    with Engine(format_1) as engine:
        assert list(engine._state.store.facts("posts")) == expected


def test_a_second_writer_is_refused_while_a_reader_sees_every_write(tmp_path):
    with Engine(tmp_path) as engine:
        engine.add(A_POST)
        with pytest.raises(StreamerError, match="in use"):
            Engine(tmp_path)
        with Engine(tmp_path, read_only=True) as reader:
            assert reader.users() == ["u"]
            with pytest.raises(StreamerError, match="read-only"):
                reader.add(A_POST)


def test_reading_a_folder_with_no_state_says_so_and_creates_nothing(tmp_path):
    with pytest.raises(StreamerError, match="no state"):
        Engine(tmp_path / "typo", read_only=True)
    assert not (tmp_path / "typo").exists()


def test_the_users_table_holds_the_weighted_sums(tmp_path):
    with Engine(tmp_path) as engine:
        engine.add([*A_POST, Post(user="u", item="b", stars=2, confidence=0.5)])
    with Engine(tmp_path, read_only=True) as engine:
        (row,) = engine._state.store.tables.get("users", [b"u"])
    assert unpack(row)[:3] == [2, 15_000, 40_000 * 10_000 + 20_000 * 5_000]


def test_derived_tables_can_be_dropped(tmp_path):
    town = Community(users=30, items=20)
    with Engine(tmp_path) as engine:
        engine.add(town.history(800))
        expected = answers(engine, town.items[:2])
    with Engine(tmp_path) as engine, engine._state.store.tables.batch() as batch:
        batch.delete("meta", [b"derived"])
        for table in DERIVED:
            batch.delete_below(table)
    for _ in range(2):
        with Engine(tmp_path) as engine:
            assert answers(engine, town.items[:2]) == expected


def test_a_damaged_file_is_an_error_and_not_a_smaller_state(tmp_path):
    with Engine(tmp_path) as engine:
        engine.add(Community().history(3000))
    for path in tmp_path.rglob("*.sst"):
        if path.stat().st_size > 20_000:
            with path.open("r+b") as file:
                file.seek(10_000)
                file.write(b"\xff" * 64)
    with pytest.raises(StreamerError, match=r"Cannot (read|open) the state"):
        Engine(tmp_path, read_only=True)


def test_an_unknown_option_or_a_bad_value_is_named(engine):
    with pytest.raises(TypeError, match="'kk'"):
        engine.recommend("u", kk=3)
    with pytest.raises(StreamerError, match="k should be"):
        engine.recommend("u", k=0)


def test_a_failed_save_of_the_users_table_loses_no_rating(tmp_path, monkeypatch):
    with Engine(tmp_path) as engine:
        engine.add(Post(user=f"u{number}", item="a", stars=4) for number in range(500))
        with monkeypatch.context() as broken, pytest.raises(OSError, match="full"):
            broken.setattr(engine._state.store.tables, "batch", Mock(side_effect=OSError("full")))
            list(engine._state.ratings.save())
    with Engine(tmp_path) as engine:
        assert engine.status()["ratings"] == 500


def test_closing_twice_is_harmless(tmp_path):
    with Engine(tmp_path) as engine:
        engine.add(A_POST)
        engine.close()
    with Engine(tmp_path) as again:
        assert again.users() == ["u"]
