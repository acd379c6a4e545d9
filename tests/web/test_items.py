"""Search, an item's record and pages of reviews, over HTTP."""

import pytest


def test_an_item_is_found_and_read_as_soon_as_it_is_sent(shared):
    shared.post("/v1/items", {"item": "k/1", "title": "Zinnober Kettle", "url": "/k1"})
    posts = [{"user": f"k{n}", "item": "k/1", "stars": 4, "text": "Fine"} for n in range(3)]
    shared.post("/v1/posts", [*posts, {"user": "k0", "item": "k/2", "text": "Zinnober red"}])
    assert shared.get("/v1/items", q="")["items"] == []  # as when the search box is cleared
    assert shared.get("/v1/items", q="ZINN") == {
        "items": [{"item": "k/1", "title": "Zinnober Kettle"}, {"item": "k/2"}],
        "complete": True,
    }
    assert shared.get("/v1/items/k%2F1").items() >= {"url": "/k1", "reviews": 3, "mean": 4}.items()
    page = shared.get("/v1/items/k%2F1/reviews", k=2, offset=2)
    assert (page["total"], len(page["reviews"])) == (3, 1)
    for route in ("/v1/items", "/v1/items/{item}"):
        assert shared.metric("streamer_requests_total", route=route, outcome="ok")


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/v1/items", 422, "no q"),
        ("/v1/items?q=" + "a" * 257, 422, "256"),
        ("/v1/items?q=a&k=101", 422, "100"),
        ("/v1/items?q=a&sort=title", 422, "'sort'"),
        ("/v1/items/a?k=1", 422, "'k'"),
        ("/v1/items/a/reviews?offset=-1", 422, "offset"),
        ("/v1/items/never-stored", 404, "nothing is stored"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_cause(shared, path, status, cause):
    answer = shared.http.get(path)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
