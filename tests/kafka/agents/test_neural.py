"""Workers share the transformer's work, and its readings."""

import random
from collections import Counter

import pytest

from tests.support.basics import eventually
from tests.support.models import portuguese_reviews


def posts(first, last):
    reviews = list(portuguese_reviews(last, random.Random(0)))[first:]
    return [
        {"user": f"u{number}", "item": "a", "id": "p", "text": text, "time": 1}
        for number, (text, _) in enumerate(reviews, first)
    ]


def assert_all_read(topics, count):
    last = topics.latest("ratings")
    assert [round(last[f"u{number}"]["stars"]) for number in range(count)] == [5, 1] * (count // 2)
    return all(rating["model"] for rating in last.values())


def test_a_reading_is_the_last_rating_of_a_post_even_if_that_comes_again(topics, server, tiny_model):
    worker = server(*topics.flags, "--converter", "neural", "--model", tiny_model).start()
    topics.produce("posts", posts(0, 20))
    eventually(lambda: len(topics.values("ratings")) == 40 and assert_all_read(topics, 20))
    topics.produce("posts", posts(0, 20))
    eventually(lambda: len(topics.values("ratings")) == 80 and assert_all_read(topics, 20))
    assert worker.status()["posts"] == 20


@pytest.mark.long
def test_readers_divide_the_texts_and_a_worker_that_reads_none_answers_alike(topics, server, tiny_model):
    flags = [*topics.flags, "--no-train", "--converter", "neural", "--model", tiny_model]
    readers = [server(*flags, name=name).start() for name in "ab"]
    plain = server(*flags, "--neural-cores", 0, name="plain").start()
    eventually(lambda: all(each.metric("streamer_neural_reading") for each in readers))
    topics.produce("posts", posts(0, 200))
    eventually(lambda: len(topics.latest("ratings")) == 200 and assert_all_read(topics, 200))
    readings = Counter(rating["user"] for rating in topics.values("ratings") if "model" in rating)
    assert max(readings.values()) <= 2 and readings.total() < 260

    topics.produce("posts", posts(200, 2000))
    readers[0].kill()
    eventually(lambda: len(topics.latest("ratings")) == 2000 and assert_all_read(topics, 2000))
    eventually(lambda: plain.status()["scorer"]["neural"]["read_share"] == 1)
    assert plain.get("/v1/items/a") == readers[1].get("/v1/items/a")
