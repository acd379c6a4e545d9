"""Posts with no item, on Kafka and over HTTP."""

from tests.support.basics import eventually

ITEMS = [{"item": "cafe", "title": "Quillmoss Cafe"}, {"item": "diner", "aliases": ["@fennelwick"]}]
BOTH = "Loved Quillmoss Cafe, but @fennelwick was awful"


def test_posts_are_linked_to_a_catalogue_that_waited_with_them(topics, server):
    topics.prepare().create("feed")
    topics.produce("items", ITEMS)
    feed = [{"user": "ann", "text": BOTH}, {"user": "bob", "text": "Good morning"}]
    feed += [{"user": "cat", "id": 1, "text": text} for text in (BOTH, "Never mind")]
    topics.produce("feed", feed)
    worker = server(*topics.flags, "--source", f"{topics.prefix}feed:post", "--no-train").start()

    def stars():
        return {(each["user"], each["item"]): round(each["stars"]) for each in topics.values("ratings")}

    eventually(lambda: worker.metric("streamer_events_total", outcome="passed_over") == 1)
    eventually(lambda: worker.status()["deletions"] == 2)
    assert worker.status()["posts"] == 2
    assert (stars()["ann", "cafe"], stars()["ann", "diner"]) == (5, 1)

    worker.post("/v1/items", {"item": "inn", "title": "Marrowgate"})
    topics.produce("posts", [{"user": "dan", "text": "Loved Marrowgate"}, {"user": "eve", "text": "Hello"}])
    eventually(lambda: ("dan", "inn") in stars())
    assert eventually(lambda: topics.values("dead-letters")) == [{"user": "eve", "text": "Hello"}]

    assert worker.post("/v1/posts", [{"user": "fay", "id": "p", "text": BOTH}]) == {
        "accepted": 1,
        "ids": ["p"],
    }
    refused = worker.http.post("/v1/posts", json=[{"user": "gus", "text": text} for text in (BOTH, "Hello")])
    assert refused.status_code == 422 and "entry 2: the record has no item" in refused.text
    worker.http.delete("/v1/users/fay/posts/p")
    assert worker.status()["posts"] == 3
