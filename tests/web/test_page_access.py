"""Who gets the pages, and what they say to a bad address. These need no browser."""

import time

import httpx
import pytest

from streamer.web import Access
from streamer.web.access import SESSION_COOKIE

PAGES = ["/", "/user?id=u", "/why?user=u&item=i", "/item?id=i", "/search?q=i", "/text?text=good"]
VOTE = "/vote?user=access&post=p&value=0"
FROM_PAGE = {"X-Requested-With": "page"}


@pytest.fixture
def client(locked):
    with httpx.Client(base_url=locked.url, trust_env=False) as client:
        yield client


def test_no_key_the_read_key_or_another_servers_session_opens_no_page(locked, client):
    session = f"{SESSION_COOKIE}={Access('another key').new_session()}"
    for headers in (
        {},
        {"X-API-Key": locked.read_key},
        {"Cookie": session},
        {"Cookie": f"{SESSION_COOKIE}=x"},
    ):
        assert {client.get(path, headers=headers).status_code for path in PAGES} == {401}
        assert client.post(VOTE, headers=headers | FROM_PAGE).status_code == 401
    assert "That is the read key" in client.post("/", data={"key": locked.read_key}).text
    assert not client.cookies


def test_a_session_opens_the_pages_but_not_the_api_and_votes_only_from_a_page(locked, client):
    assert client.post("/search?q=a", data={"key": locked.key}).headers["location"] == "./search?q=a"
    assert {client.get(path).status_code for path in PAGES} == {200, 404}
    assert {client.get(path).status_code for path in ("/v1/status", "/metrics")} == {401}
    assert [client.post(VOTE, headers=headers).status_code for headers in ({}, FROM_PAGE)] == [403, 204]


def test_a_session_ends_after_twelve_hours(monkeypatch):
    access = Access("key")
    session, later = access.new_session(), time.time() + 12 * 3600
    assert access.is_session(session)
    monkeypatch.setattr(time, "time", lambda: later)
    assert not access.is_session(session)


def test_another_site_may_link_to_a_page_but_not_fetch_it(shared):
    def status(mode):
        return shared.http.get(
            "/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": mode}
        ).status_code

    assert (status("navigate"), status("no-cors")) == (200, 403)


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/user?id=nobody", 404, "Nothing is stored of this user"),
        ("/item?id=" + "x" * 300, 422, "too long"),
        ("/user?id=user-1&method=best", 422, "Method should be"),
        ("/user?id=user-1+&page=999&past=999", 200, "nothing more to recommend"),
        ("/why?user=nobody&item=nothing", 200, "None has"),
        ("/search?q=" + "é" * 256, 200, "Nothing matches"),
        ("/text?text=" + "good+" * 2000, 200, "up to 5,000 characters"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_an_address_that_leads_nowhere_is_explained(town, address, status, said):
    response = town.http.get(address)
    assert (response.status_code, said in response.text) == (status, True)
