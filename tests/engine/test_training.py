import random
from itertools import islice

import pytest

from streamer import Engine, Post, StreamerError
from streamer.sample import Community
from tests.faults.load import dated_events
from tests.support.answers import answers

NO_LEXICON_TERM = "The broth is worth crossing town for."


@pytest.fixture(scope="module")
def history():
    return Community(users=60, items=40).history(3000, starred=0.6)


def test_training_learns_phrases_and_scores_stored_texts_again(engine, history):
    engine.add([*history, Post(user="new", item="x", text=NO_LEXICON_TERM)])
    before = engine.profile("new")["mean"]
    assert engine.converter.is_due()
    assert engine.train().adopted
    assert engine.profile("new")["mean"] == engine.score([NO_LEXICON_TERM])[0]["stars"] > before + 0.1
    assert engine.status()["scorer"]["version"] == 1
    assert not engine.converter.is_due()


def test_going_back_restores_the_earlier_answers_and_stops_training(engine, history):
    engine.add(history)
    untrained = answers(engine)
    engine.train()
    trained = answers(engine)
    engine.configure(version=0)
    assert answers(engine) == untrained != trained
    assert not engine.status()["scorer"]["training"]
    engine.configure(version=1)
    assert answers(engine) == trained
    with pytest.raises(StreamerError, match="no converter version 2"):
        engine.configure(version=2)


def test_stars_from_another_converter_are_not_learnt_from(engine):
    engine.add(Post(user=f"u{n}", item="a", text="good", stars=4, confidence=0.5) for n in range(1000))
    with pytest.raises(StreamerError, match="holds 0"):
        engine.train()


def test_a_stop_in_the_middle_of_rescoring_loses_nothing(tmp_path, history):
    from streamer.engine.models.scorers import setting_facts

    with Engine(tmp_path) as engine:
        engine.add(history)
    with Engine(tmp_path) as engine:
        engine._state.apply(setting_facts(confidence="none"))
        next(engine.upkeep.rescore())
        assert engine.status()["scorer"]["rescoring"]
    with Engine(tmp_path, read_only=True) as reopened, Engine() as clean:
        clean.configure(confidence="none")
        clean.add(history)
        assert answers(reopened) == answers(clean)


def test_the_default_lexicon_can_be_chosen_again(engine, tmp_path):
    usual = engine.score(["zesty"])
    (tmp_path / "positive-words.txt").write_text("zesty\n")
    (tmp_path / "negative-words.txt").write_text("soggy\n")
    engine.configure(lexicon=tmp_path)
    assert engine.score(["zesty"]) != usual
    engine.configure(lexicon="vader")
    assert engine.score(["zesty"]) == usual


def test_status_gives_the_share_of_unread_texts_and_what_to_do(engine):
    engine.add([Post(user="a", item="x", text="Lovely"), Post(user="b", item="x", stars=4)])
    assert (engine.status()["scorer"]["unread_share"], engine.status()["scorer"]["advice"]) == (0, None)
    engine.add([Post(user=user, item="x", text="Die Pizza war fantastisch") for user in "cde"])
    scorer = engine.status()["scorer"]
    assert scorer["unread_share"] == 0.75
    assert "posts with stars" in scorer["advice"]


def test_reviews_that_were_ranked_before_training_are_ranked_afresh_after_it(engine):
    events = list(islice(dated_events(random.Random(0)), 3000))

    def lists(engine):
        return [engine.recommend(user, reviews=1)["items"] for user in engine.users()]

    with Engine() as unasked:
        engine.add(events)
        unasked.add(events)
        lists(engine)
        assert engine.train().adopted
        assert unasked.train().adopted
        assert lists(engine) == lists(unasked)
