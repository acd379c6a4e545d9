"""A transformer's readings as facts."""

import asyncio
import random
from itertools import permutations

import pytest

from streamer import Deletion, Engine, Item, Post, StreamerError
from streamer.service.neural import NeuralReading
from streamer.service.tasks import Tasks
from streamer.store.dump import dump, read_dump
from tests.support.answers import facts
from tests.support.models import portuguese_reviews, write_model

GOOD, BAD = "O produto é ótimo, chegou ontem", "O produto é péssimo, não comprem"


@pytest.fixture
def neural(engine, tiny_model):
    engine.configure(converter="neural", model=tiny_model)
    return engine


def stars(engine, user="ann"):
    return [round(each["stars"]) for each in engine.profile(user)["ratings"]]


def stored(engine):
    return list(engine._state.store.facts("posts"))


def test_a_reading_replaces_the_first_score_until_an_edit_or_erasure(neural):
    neural.add([Post(user="ann", item="a", id="p", text=GOOD), Post(user="bob", item="a", text=BAD, stars=4)])
    assert (stars(neural), neural.status()["scorer"]["neural"]["backlog"]) == ([3], 1)
    neural.read_texts()
    assert (stars(neural), stars(neural, "bob")) == ([5], [4])
    assert neural.sizes()["texts"] == {"neural": 1, "fast": 0, "unread": 0}

    neural.add([Post(user="ann", item="a", id="p", text=BAD)])
    assert stars(neural) == [3]
    neural.read_texts()
    assert stars(neural) == [1]

    neural.add([Deletion(user="ann")])
    assert not any(post.reading for post in stored(neural))
    assert neural.status()["scorer"]["neural"]["read_share"] == 0


def test_the_order_of_a_post_its_reading_and_its_edit_changes_nothing(neural):
    neural.add([Post(user="ann", item="a", id="p", text=GOOD, time=1)])
    (first,) = stored(neural)
    neural.read_texts()
    (read,) = stored(neural)
    neural.add([Post(user="ann", item="a", id="p", text=BAD, time=2)])
    for versions, expected in ([first, read], [5]), ([first, read, *stored(neural)], [3]):
        for order in permutations(versions):
            with Engine() as other:  # which has no transformer
                for fact in order:
                    other.apply([fact])
                assert stars(other) == expected


def test_a_text_that_changed_while_it_was_read_gets_no_reading(neural, tiny_model):
    neural.add([Post(user=user, item="a", id="p", text=GOOD) for user in ("ann", "bob")])
    taken = stored(neural)
    neural.add([Post(user="ann", item="a", id="p", text=BAD), Deletion(user="bob")])
    assert neural.readings.facts(str(tiny_model), taken, {GOOD: (50_000, 10_000)}) == []


def test_a_post_that_is_sent_again_is_not_read_again(neural, tiny_model):
    neural.add([post := Post(user="ann", item="a", id="p", text=GOOD)])
    neural.read_texts()
    neural.readings._verdicts.clear()
    neural.add([post])
    assert neural.readings.unknown_texts(str(tiny_model), stored(neural)) == []


def test_the_service_repeats_a_reading_with_its_post_unless_that_was_edited_since(neural):
    neural.add(posts := [Post(user=user, item="a", id="p", text=GOOD, time=1) for user in ("ann", "bob")])
    neural.read_texts()

    async def delivered():
        batches, tasks = asyncio.Queue(), Tasks()
        tasks.spawn((reading := NeuralReading(neural, tasks, batches.put, 1)).run())
        while not reading.running:
            await asyncio.sleep(0.05)
        neural.add(posts)
        neural.add([Post(user="bob", item="a", id="p", stars=1, time=2)])
        batch = await batches.get()
        await tasks.stop()
        return batch

    assert [post.user for post in asyncio.run(asyncio.wait_for(delivered(), 60))] == ["ann"]


def test_a_remembered_verdict_lasts_until_its_post_has_it(neural, monkeypatch):
    monkeypatch.setattr("streamer.engine.readings._REMEMBERED", 2)
    for number, texts in enumerate([[GOOD], [BAD], [GOOD, f"{BAD}!"]]):
        neural.add([Post(user=f"u{number}", item=text, text=text) for text in texts])
        neural.read_texts()
    assert all(post.reading for post in stored(neural))


def test_the_advice_does_not_name_the_converter_in_use(neural):
    neural.add([Post(user="ann", item="a", text="とても良い商品でした")])
    neural.read_texts()
    advice = neural.status()["scorer"]["advice"]
    assert "--model" in advice and "--converter" not in advice


def test_readings_outlast_the_transformer_and_a_dump_but_not_the_papers_converter(neural):
    neural.add([Post(user="ann", item="a", text=GOOD)])
    neural.read_texts()
    neural.configure(converter="auto")
    with Engine() as restored:
        restored.apply(read_dump(dump(neural._state.store)))
        assert stars(restored) == [5] and facts(restored._state.store) == facts(neural._state.store)
    neural.configure(converter="vader")
    assert stars(neural) == [3]


def test_another_model_reads_everything_again(neural, tmp_path):
    neural.add([Post(user="ann", item="a", text=GOOD)])
    neural.read_texts()
    neural.configure(converter="neural", model=write_model(tmp_path / "contrary", sign=-1))
    neural.read_texts()
    assert stars(neural) == [1]


def test_a_budget_goes_to_the_least_sure_texts(neural, monkeypatch):
    monkeypatch.setattr("streamer.engine.readings._QUEUED", 2)
    texts = [f"Wonderful, I love it, {number} times over" for number in range(30)]
    texts += [text for text, _ in portuguese_reviews(10, random.Random(0))]
    neural.add([Post(user=f"u{number}", item="a", text=text) for number, text in enumerate(texts)])
    neural.configure(budget=0.25)
    neural.read_texts()
    assert {post.text for post in stored(neural) if post.reading} == set(texts[30:])


def test_the_fast_converter_learns_a_language_from_readings(neural):
    reviews = list(portuguese_reviews(400, random.Random(0)))
    neural.add([Post(user=f"u{number}", item="a", text=text) for number, (text, _) in enumerate(reviews)])
    neural.read_texts()
    assert neural.converter.is_due() and neural.train().adopted
    neural.configure(converter="auto")
    praise, complaint = neural.score(["O livro é ótimo", "O livro é péssimo"])
    assert praise["stars"] > 3.5 > 2.5 > complaint["stars"]


def test_stars_outweigh_as_many_readings_that_contradict_them(neural):
    texts = [text for text, _ in portuguese_reviews(900, random.Random(0))]
    given = {
        text: stars
        for word, stars in (("excelente", 1), ("quebrado", 5))
        for text in [text for text in texts if word in text][::2]
    }
    neural.add(
        [Post(user=f"u{n}", item="a", text=text, stars=given.get(text)) for n, text in enumerate(texts)]
    )
    neural.read_texts()
    assert neural.train().adopted
    words = "excelente", "quebrado", "ótimo", "péssimo"
    scores = neural.score([f"O livro é {word}, foi o que eu achei" for word in words])
    assert [score["stars"] > 3 for score in scores if score["read"]] == [False, True, True, False]


def test_a_raw_post_in_another_language_is_linked_and_then_read(neural):
    neural.add([Item(item="a", title="Quillmoss")])
    neural.add(
        [
            Post(user="ann", text="O Quillmoss é péssimo, não comprem"),
            Post(user="bob", text="I saw Quillmoss"),
        ]
    )
    neural.read_texts()
    assert (stars(neural), stars(neural, "bob")) == ([1], [])


@pytest.mark.parametrize("settings", [{"model": "a/b"}, {"budget": 2}, {"converter": "neural", "model": " "}])
def test_settings_that_make_no_sense_are_refused(engine, settings):
    with pytest.raises(StreamerError, match=r"model|budget"):
        engine.configure(**settings)
