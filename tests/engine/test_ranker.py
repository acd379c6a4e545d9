import msgspec
import pytest

from streamer import Checkin, Engine, StreamerError
from streamer.engine.models.scorers import checked, setting_facts
from streamer.engine.models.versions import part
from tests.rank.test_training import shop


@pytest.fixture(scope="module")
def events():
    browsing = [Checkin(user="ann", item="i1", action="save"), Checkin(user="ann", item="i2", action="click")]
    return [*shop("click"), *browsing]


def first(engine):
    return engine.recommend("ann")["items"][0]["item"]


def test_a_fit_is_stored_shown_and_can_be_rolled_back(tmp_path, events):
    with Engine(tmp_path) as engine:
        engine.add(events)
        assert (first(engine), engine.ranker.is_due()) == ("i1", True)
        result = engine.train_ranker()
        assert (first(engine), engine.ranker.is_due()) == ("i2", False)
        trained = engine.recommend("ann")["items"]
    with Engine(tmp_path) as engine:
        assert engine.recommend("ann")["items"] == trained
        [version] = engine.status()["ranker"]["versions"]
        assert (version["version"], version["ndcg"]) == (1, result.ndcg)
        engine.configure(ranker_version=0)
        assert (first(engine), engine.status()["ranker"]["training"]) == ("i1", False)
        assert engine.status()["scorer"]["training"]
        with pytest.raises(StreamerError, match="no ranker version 2"):
            engine.configure(ranker_version=2)


def test_weights_for_other_features_are_set_aside_and_fitted_again(tmp_path, events):
    old = msgspec.msgpack.encode({"features": ["gone"], "weights": b""})
    with Engine(tmp_path) as engine:
        engine.add(events)
        engine.change_scorer([part("ranker/weights/1", "{}", old), part("ranker/version", 1)])
        assert (first(engine), engine.status()["ranker"]["outdated"]) == ("i1", True)
    with Engine(tmp_path) as engine:
        assert (first(engine), engine.status()["ranker"]["version"]) == ("i2", 2)


def test_no_train_covers_the_ranker(engine, events):
    engine.change_scorer(setting_facts(training=False))
    engine.add(events)
    assert not engine.ranker.is_due()


def test_too_little_data_is_refused_with_the_count(engine, events):
    engine.add(events[:9])
    with pytest.raises(StreamerError, match=r"needs 2000 posts or check-ins, and the state holds 9\."):
        engine.train_ranker()


def test_damaged_weights_in_a_dump_are_refused():
    with pytest.raises(StreamerError, match="damaged"):
        list(checked([part("ranker/weights/1", "{}", b"junk")]))
