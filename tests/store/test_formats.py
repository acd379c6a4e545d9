"""Whatever any released format stored opens whole."""

import json
import tarfile
from pathlib import Path

import pytest

from streamer import Engine, StreamerError
from streamer.engine.writes.stamps import FileStamps
from streamer.store.codec import FORMAT, decode, log_key
from streamer.store.dump import read_dump
from tests.store.formats.make import DATED, UNDATED
from tests.support.answers import facts
from tests.support.facts import facts_for


@pytest.fixture(params=range(1, FORMAT + 1))
def sample(request, tmp_path):
    with tarfile.open(Path(__file__).parent / f"formats/{request.param}/generated.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def logged(sample):
    return [map(bytes.fromhex, line.split()) for line in (sample / "facts.hex").read_text().splitlines()]


def given(profile):
    """What does not depend on the converter."""
    ratings = [rating if rating["source"] == "stars" else rating["item"] for rating in profile["ratings"]]
    return profile["user"], profile["count"], profile["visited"], sorted(ratings, key=str)


def assert_whole(engine, sample):
    """Weights that were fitted again add to the scorer's facts, and change which version is in use."""
    engine._state.finish_rescoring()
    dumped = [json.loads(line) for line in (sample / "dump.jsonl").read_text().splitlines()[1:-1]]
    held = facts(engine._state.store)
    for row in dumped:
        del row["arrived"]
        if row["table"] == "posts":
            row.setdefault("action", "visit")
    refitted = (
        {"version", "weights/2", "examples_at_last_training"}
        if engine.status()["scorer"]["version"] == 2
        else ()
    )
    assert [row for row in held if row.get("name") not in refitted] == [
        row for row in dumped if row.get("name") not in refitted
    ]
    profiles = json.loads((sample / "profiles.json").read_text())
    assert [given(engine.profile(user)) for user in engine.users()] == list(map(given, profiles))


def test_its_state_folder_opens_and_its_events_sent_again_add_nothing(sample):
    with Engine(sample / "state") as engine:
        assert_whole(engine, sample)
        counts = +engine._state.store.counts
        engine.add(DATED)
        engine._state.apply(facts_for(engine._state, UNDATED, FileStamps()(UNDATED)))
        assert +engine._state.store.counts == counts


def test_its_log_replays_and_each_fact_keeps_its_key(sample):
    records = [(key, decode(value)) for key, value in logged(sample)]
    assert all(key == log_key(fact) for key, fact in records)  # or a tombstone would miss its record
    with Engine() as engine:
        engine._state.apply(fact for _, fact in records)
        assert_whole(engine, sample)


def test_its_dump_restores(sample):
    with Engine() as engine:
        engine._state.apply(read_dump((sample / "dump.jsonl").read_bytes().splitlines()))
        assert_whole(engine, sample)


@pytest.mark.parametrize("sample", [1], indirect=True)
def test_weights_of_the_first_release_are_set_aside_and_then_fitted_again(sample):
    with Engine(sample / "state", read_only=True) as engine:
        assert engine.score(["I hate it"])[0]["stars"] < 2.5
        assert "streamer train" in engine.status()["scorer"]["advice"]
    with Engine(sample / "state") as engine:
        scorer = engine.status()["scorer"]
        assert (scorer["version"], scorer["advice"]) == (2, None)
        assert engine.score(["I hate it"])[0]["stars"] < 2.5
        with pytest.raises(StreamerError, match="earlier release"):
            engine.configure(version=1)
