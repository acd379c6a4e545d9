"""Bad and oversize requests get a short error that names the cause, and the server carries on."""

import http.client
import json
from contextlib import closing

import pytest

from streamer.ingest.decode import MAX_BODY_EVENTS
from streamer.web.api.bodies import MAX_BODY_BYTES
from tests.support.basics import PATIENCE

POST = {"user": "limits", "item": "limits", "stars": 4}
LIST = "/v1/users/u/recommendations?"

BODIES = {
    "an array of numbers": ("[1, 2]", 422, "not an object"),
    "deep arrays": ("[" * 100_000, 422, "not JSON"),
    "deep objects": ('{"a":' * 50_000 + "1" + "}" * 50_000, 422, "not JSON"),
    "a huge number": ('{"user": ' + "9" * 100_000 + "}", 422, "not JSON"),
    "bytes that are not UTF-8": (b'{"user": "\xff"}', 422, "not JSON"),
    "half a surrogate pair": ('{"user": "\\ud800", "item": "a", "stars": 4}', 422, "not JSON"),
    "a long text": (json.dumps(POST | {"text": "x" * 100_001}), 422, "100,000 characters"),
    "an id long only in bytes": (json.dumps(POST | {"item": "é" * 129}), 422, "256 bytes"),
    "a large record": (json.dumps(POST | {"extra": "x" * 1_000_000}), 422, "1 MB"),
    "a large record in an array": (json.dumps([POST, POST | {"extra": "x" * 1_000_000}]), 422, "1 MB"),
    "a long array": (json.dumps([POST] * (MAX_BODY_EVENTS + 1)), 413, "10,000 entries"),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_bad_body_is_refused_briefly_and_stores_nothing(shared, name):
    body, status, cause = BODIES[name]
    before = shared.status()["posts"]
    response = shared.http.post("/v1/posts", content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]
    assert len(response.content) < 300
    assert shared.status()["posts"] == before


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (LIST + "k=0", "k "),
        (LIST + "k=1001", "k "),
        (LIST + "k=ten", "k "),
        (LIST + "offset=-1", "offset"),
        (LIST + "method=best", "method"),
        (LIST + "tie_weight=nan", "tie_weight"),
        (LIST + "near=52", "latitude and a longitude"),
        (LIST + "near=91,0", "near"),
        (LIST + "within_km=5", "needs near"),
        (LIST + "include_seen=perhaps", "include_seen"),
        (LIST + "reviews=11", "reviews"),
        (LIST + "exclude=%FF", "not UTF-8"),
        ("/v1/users/%FF", "not UTF-8"),
        ("/v1/users/%20", "empty id"),
        ("/v1/users/" + "x" * 257, "256 bytes"),
        ("/v1/users/u/predictions", "no item"),
        ("/v1/items/a/reviews?method=paper", "method"),
        ("/v1/items/a/similar?k=1001", "k "),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_option_is_refused_by_name(shared, path, cause):
    response = shared.http.get(path)
    assert response.status_code == 422
    assert cause in response.json()["error"]


def test_values_at_the_limits_are_taken(shared):
    longest = {"user": "é" * 128, "item": "limits", "text": "good " * 20_000}
    assert shared.post("/v1/posts", longest)["accepted"] == 1
    assert shared.post("/v1/posts", [POST] * MAX_BODY_EVENTS)["accepted"] == MAX_BODY_EVENTS


def test_an_answer_over_the_limit_is_refused_with_what_to_do(shared):
    def advice(response):
        assert response.status_code == 422
        return response.json()["error"].removeprefix("the answer would be over 16,000,000 bytes: ")

    texts = [{"text": ":) " * 33_000}] * 150
    assert advice(shared.http.post("/v1/score", json=texts)) == "send fewer texts at a time"
    assert len(shared.post("/v1/score", texts[0])["terms"]) == 33_000

    long = {"text": "\x01" * 100_000, "stars": 5}  # six bytes each in JSON
    shared.post("/v1/items", [{"item": f"long{n}", "categories": ["long"]} for n in range(3)])
    for batch, item in enumerate(("long0", "long0", "long0", "long1", "long2")):
        shared.post("/v1/posts", [long | {"user": f"long{batch}{n}", "item": item} for n in range(10)])
    assert advice(shared.http.get("/v1/items/long0/reviews?k=30")) == "ask for fewer reviews"
    assert advice(shared.http.get(LIST + "category=long&reviews=10")) == "ask for fewer items or reviews"
    assert len(shared.items("u", category="long", reviews=1)) == 3


def unfinished_post(server, header, value, chunks=()):
    """The answer to a body that never ends. A server that waited for its end would time out here."""
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as connection:
        connection.putrequest("POST", "/v1/posts")
        connection.putheader(header, value)
        connection.endheaders()
        for chunk in chunks:
            connection.send(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        response = connection.getresponse()
        return response.status, json.load(response)["error"]


def test_an_oversize_body_is_refused_before_it_ends_whether_declared_or_chunked(shared):
    declared = unfinished_post(shared, "Content-Length", MAX_BODY_BYTES + 1)
    chunked = unfinished_post(
        shared, "Transfer-Encoding", "chunked", [b" " * (MAX_BODY_BYTES // 16 + 1)] * 16
    )
    assert declared == chunked == (413, "the body is too large: the limit is 16,000,000 bytes")


def test_a_url_is_read_up_to_65535_bytes(shared):
    for size, status in ((65_535, 200), (65_536, 400)):
        with closing(http.client.HTTPConnection("127.0.0.1", shared.port)) as connection:
            connection.request("GET", (LIST + "k=1").ljust(size, "&"))
            assert connection.getresponse().status == status


def test_a_compressed_body_is_refused_by_name(shared):
    response = shared.http.post("/v1/posts", content=b"\x1f\x8b", headers={"Content-Encoding": "gzip"})
    assert (response.status_code, "compressed" in response.text) == (422, True)


def test_a_client_that_leaves_mid_body_leaves_no_traceback(shared):
    with closing(http.client.HTTPConnection("127.0.0.1", shared.port)) as connection:
        connection.request("POST", "/v1/posts", b"{", {"Content-Length": "100"})
    assert shared.get("/healthz") == shared.get("/readyz") == {"status": "ok"}
    assert "Traceback" not in shared.output


def test_an_unknown_route_or_method_gets_an_error_in_the_usual_shape(shared):
    assert shared.http.get("/static/%2e%2e%2fapp.py").json() == {"error": "Not Found"}
    response = shared.http.put("/v1/posts")
    assert (response.status_code, response.headers["allow"], [*response.json()]) == (405, "POST", ["error"])


def test_an_answer_with_no_body_is_sent_and_its_connection_goes_on(shared):
    head = shared.http.head("/text")
    assert (head.status_code, head.content) == (200, b"")
    assert len(shared.http.get("/text", headers={"Connection": "close"}).content) == int(
        head.headers["content-length"]
    )
