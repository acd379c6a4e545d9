"""Who may ask: the API key, and without one, only this machine's own programs and pages."""

import re
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from streamer.errors import StreamerError
from streamer.web import Access, listen
from streamer.web.app import api
from tests.support.basics import PATIENCE, eventually
from tests.web.sending import rated

DATA_ROUTES = [
    (method, re.sub(r"{\w+}", "x", path))
    for path, methods in api().openapi()["paths"].items()
    for method in methods
    if path not in ("/healthz", "/readyz")
]
OPEN_PATHS = ["/docs", "/openapi.json", "/static/page.js", "/healthz", "/readyz"]


def statuses(server, headers, routes=DATA_ROUTES):
    with httpx.Client(base_url=server.url, headers=headers, timeout=PATIENCE, trust_env=False) as client:
        return {client.request(method, path).status_code for method, path in routes}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost.example"])
@pytest.mark.parametrize("key", [None, ""])
def test_listening_beyond_loopback_without_a_key_is_refused(host, key, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    with pytest.raises(StreamerError, match="STREAMER_API_KEY"):
        listen(host, 0, key)


def test_a_port_in_use_is_refused_by_number(shared):
    with pytest.raises(StreamerError, match=f"port {shared.port}"):
        listen("127.0.0.1", shared.port, None)


def test_with_a_key_every_data_route_needs_it(locked):
    for wrong in ("", "Bearer", f"Bearer {locked.key[:-1]}", f"Bearer {locked.key}0", f"Basic {locked.key}"):
        assert statuses(locked, {"Authorization": wrong}) == {401}
    assert statuses(locked, {}, [("GET", path) for path in OPEN_PATHS]) == {200}
    assert statuses(locked, {}, [("GET", "/%76%31/status"), ("GET", "/%6detrics")]) == {404}


def test_the_key_is_taken_from_either_header_under_any_host_name(locked):
    reads = [("GET", "/v1/status"), ("GET", "/metrics")]
    assert statuses(locked, {"Authorization": f"bearer {locked.key}", "Host": "worker-1:8000"}, reads) == {
        200
    }
    assert statuses(locked, {"X-API-Key": locked.key}, reads) == {200}


def test_the_read_key_gets_lists_items_and_reviews_and_nothing_else(locked):
    key = {"X-API-Key": locked.read_key}
    allowed = {path for method, path in DATA_ROUTES if statuses(locked, key, [(method, path)]) != {403}}
    assert allowed - {"/v1/trending", "/v1/recommendations"} == {
        "/v1/users/x/recommendations",
        *(f"/v1/items{rest}" for rest in ("", "/x", "/x/reviews", "/x/similar")),
    }
    others = [("POST", "/v1/items"), ("DELETE", "/v1/items/x"), ("GET", "/v1/users/x%2Frecommendations")]
    assert statuses(locked, key, others) == {403}


def test_to_the_read_key_reviews_say_nothing_of_a_readers_neighbours(locked):
    posts = [{"user": user, "item": item, "stars": 5} for user in ("me", "twin") for item in ("ta", "tb")]
    posts += [{"user": user, "item": "tc", "id": user, "text": "Lovely"} for user in ("twin", "other")]
    locked.post("/v1/posts", posts)
    locked.post("/v1/votes", {"user": "twin", "post": "other", "value": 1})

    def reviews(reader, key):
        ask = partial(locked.http.request, headers={"Authorization": f"Bearer {key}"})
        lists = [
            ask("GET", f"/v1/users/{reader}/recommendations?reviews=2&k=1000"),
            ask("POST", "/v1/recommendations", json={"user": reader, "reviews": 2, "candidates": ["tc"]}),
        ]
        listed = [entry for answer in lists for entry in answer.json()["items"] if entry["item"] == "tc"]
        return [
            each["reviews"] for each in (ask("GET", f"/v1/items/tc/reviews?reader={reader}").json(), *listed)
        ]

    anyone = locked.get("/v1/items/tc/reviews")["reviews"]
    assert reviews("me", locked.read_key) == [anyone] * 3
    assert anyone not in reviews("me", locked.key)


def test_the_read_key_gets_no_count_of_friends(locked):
    locked.post("/v1/interactions", {"user": "shy", "to": "pal", "kind": "friend"})
    locked.post("/v1/posts", {"user": "pal", "item": "tip", "stars": 5})
    for key, friends in (locked.key, 1), (locked.read_key, 0):
        answer = locked.http.get("/v1/users/shy/recommendations", headers={"Authorization": f"Bearer {key}"})
        [entry] = [entry for entry in answer.json()["items"] if entry["item"] == "tip"]
        assert (entry["because"]["friends"], entry["reason"]) == (friends, "More to discover")


def test_the_read_key_does_not_see_a_hidden_item(locked):
    locked.post("/v1/items", {"item": "draft", "title": "Unreleased", "hidden": True})
    assert locked.get("/v1/items/draft")["hidden"]
    key = {"X-API-Key": locked.read_key}
    assert statuses(
        locked, key, [("GET", f"/v1/items/draft{rest}") for rest in ("", "/reviews", "/similar")]
    ) == {404}
    locked.post("/v1/items", {"item": "shown", "title": "Unreleased too"})
    asked = {"history": ["draft"], "candidates": ["shown"]}
    assert locked.post("/v1/recommendations", asked)["items"][0]["because"]["items"] == ["draft"]
    answer = locked.http.post(
        "/v1/recommendations", json=asked, headers=key | {"Authorization": f"Bearer {locked.read_key}"}
    )
    assert answer.json()["items"][0]["because"]["items"] == []
    locked.http.delete("/v1/items/draft")


@pytest.mark.parametrize(
    ("origin", "method", "path", "shared_with"),
    [
        ("https://shop.example", "GET", "/v1/items?q=a", "https://shop.example"),
        ("https://other.example", "GET", "/v1/items?q=a", None),
        ("https://shop.example", "GET", "/v1/status", None),
        ("https://shop.example", "POST", "/v1/items", None),
    ],
)
def test_only_reads_are_shared_and_only_with_the_named_site(locked, origin, method, path, shared_with):
    asking = {"Access-Control-Request-Method": method, "Access-Control-Request-Headers": "authorization"}
    preflight = httpx.options(locked.url + path, headers={"Origin": origin, **asking}, trust_env=False)
    answer = locked.http.request(method, path, headers={"Origin": origin})
    assert (preflight.status_code == 200) == bool(shared_with)
    assert {each.headers.get("access-control-allow-origin") for each in (preflight, answer)} == {shared_with}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ((None, "r"), "STREAMER_API_KEY"),
        (("k", "k"), "the same"),
        (("k", None, ["*"]), "STREAMER_READ_KEY"),
        (("k", "r", ["shop.example"]), "such as https://"),
        (("k", "r", ["https://shop.example/page"]), "such as https://"),
    ],
)
def test_access_settings_that_would_mislead_are_refused(settings, cause):
    with pytest.raises(StreamerError, match=cause):
        Access(*settings)


def test_the_access_log_has_one_line_a_request_and_no_key(locked, shared):
    statuses(locked, {}, [("GET", f"/v1/items/{locked.read_key}?key={locked.key}")])
    locked.get("/v1/items/a%0Aforged%1B/reviews")
    eventually(lambda: "127.0.0.1 GET /v1/items/a%0Aforged%1B/reviews 200 " in locked.output)
    assert "GET /v1/items/KEY 401 " in locked.output
    assert locked.key not in locked.output and locked.read_key not in locked.output
    shared.status()
    assert "/v1/status" not in shared.output


def test_the_key_reaches_no_log_metric_or_answer(server):
    key = "a-key-for-this-test"
    worker = server(api_key=key).start()
    assert statuses(worker, {"Authorization": f"Bearer {key}x"}, [("GET", f"/v1/status?key={key}")]) == {401}
    with socket.create_connection(("127.0.0.1", worker.port)) as connection:
        connection.sendall(f"GET /v1/status HTTP/1.1\r\nAuthorization Bearer {key}\r\n\r\n".encode())
        assert b"400" in connection.recv(100)
    shown = [worker.http.get(path).text for path in ("/metrics", "/v1/status", *OPEN_PATHS)]
    assert worker.stop() == 0
    assert "Ready on" in worker.output
    assert key not in worker.output + "".join(shown)


@pytest.mark.parametrize("host", ["rebound.example", "localhost.example", "127.0.0.1.example"])
def test_a_name_rebound_to_loopback_gets_nothing(shared, host):
    headers = {"Host": f"{host}:{shared.port}", "Origin": f"http://{host}:{shared.port}"}
    assert statuses(shared, headers, [*DATA_ROUTES, ("GET", "/")]) == {403}


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_loopback_is_served_under_each_of_its_names(shared, host):
    headers = {"Host": f"{host}:{shared.port}", "Origin": f"http://{host}:{shared.port}"}
    assert statuses(shared, headers, [("GET", "/v1/status")]) == {200}


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://site.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}],
    ids=str,
)
def test_a_request_marked_as_another_sites_is_refused_on_every_data_route(shared, headers):
    assert statuses(shared, headers) == {403}


@pytest.fixture(params=["127.0.0.1", "localhost"])
def other_site(request, tmp_path):
    """An empty page on another port of loopback. To a browser, `localhost` is another site altogether."""
    (tmp_path / "index.html").write_text("<!doctype html><body>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,)).start()
        yield f"http://{request.param}:{site.server_port}/"
        site.shutdown()


ATTEMPTS = """async (url) => {
  const body = JSON.stringify({user: "intruder", item: "a", stars: 5});
  const read = (path, options) => fetch(url + path, options).then((answer) => answer.text(), () => "");
  return [
    await read("/v1/users/resident"),
    await read("/v1/users/resident", {mode: "no-cors"}),
    await read("/metrics"),
    await read("/v1/posts", {method: "POST", body, mode: "no-cors"}),
    await read("/v1/posts", {method: "POST", body, headers: {"Content-Type": "application/json"}}),
    await read("/v1/users/resident", {method: "DELETE"}),
  ];
}"""
FORM = """<form method=post enctype=text/plain action="%s/v1/deletions">
<input name='{"user": "resident", "padding": "' value='"}'><button>Send</button></form>"""


def test_another_site_in_the_browser_can_neither_read_nor_write(shared, page, other_site):
    shared.post("/v1/posts", {"user": "resident", "item": "a", "stars": 2})
    refused = shared.metric("streamer_requests_total", route="guard")
    page.goto(other_site)
    assert page.evaluate(ATTEMPTS, shared.url) == [""] * 6
    page.set_content(FORM % shared.url)
    with page.expect_response("**/v1/deletions") as answer:
        page.click("button")
    assert answer.value.status == 403
    # All seven reached the server, so it was the guard that stopped them.
    assert shared.metric("streamer_requests_total", route="guard") == refused + 7
    assert (rated(shared, "resident"), rated(shared, "intruder")) == ({"a": 2}, {})


def test_another_site_cannot_frame_the_page(shared, page, other_site):
    page.goto(other_site)
    with page.expect_event("requestfailed") as failed:
        page.set_content(f'<iframe src="{shared.url}/"></iframe>')
    assert failed.value.failure == "net::ERR_BLOCKED_BY_RESPONSE"
    page.faults.clear()  # the browser reports the policy that it upheld
