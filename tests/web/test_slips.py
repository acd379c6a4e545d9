"""Requests that are nearly right must not do something else in silence."""

import re

import pytest

from streamer.web.app import api
from tests.web.sending import names

ROUTES = [(method, path) for path, methods in api().openapi()["paths"].items() for method in methods]


def test_a_slip_in_erasing_a_post_never_erases_its_user(server):
    local = server().start()
    local.post("/v1/posts", [{"user": "u", "item": item, "id": item, "stars": 4} for item in "ab"])
    for query in ("post=a", "id=a", "item=a"):
        assert local.http.delete(f"/v1/users/u?{query}").status_code == 422
    assert local.http.post("/v1/deletions", json={"user": "u", "posts": ["a"]}).status_code == 422
    local.post("/v1/deletions", {"user": "u", "id": "a"})
    assert [rating["item"] for rating in local.get("/v1/users/u")["ratings"]] == ["b"]
    assert local.http.get("/v1/users/u/predictions?item=a&item=b").status_code == 422


@pytest.mark.parametrize("query", ["exclude[]=x", "candidates=", "kk"])
def test_every_route_refuses_an_unknown_parameter_by_name(shared, query):
    for method, path in ROUTES:
        response = shared.http.request(method, re.sub(r"{\w+}", "x", path) + f"?{query}", json=[])
        assert response.status_code == 422, path
        assert f"unknown parameter '{query.partition('=')[0]}'" in response.json()["error"], path


@pytest.mark.parametrize("query", ["u?user=v", "u?item=", "-?user=u&user=v", "-?user="])
def test_a_deletion_whose_query_leaves_its_target_in_doubt_is_refused(shared, query):
    assert shared.http.delete(f"/v1/users/{query}").status_code == 422


def test_other_names_of_a_parameter_are_applied_and_an_empty_value_is_left_out(town):
    usual = names(town.items("user-1", k=3, category="ramen", include_seen=True))
    assert (
        names(town.items("user-1", limit=3, categories="ramen", includeSeen=True, near="", offset=""))
        == usual
    )
    assert town.http.get("/v1/users/user-1/recommendations?k=3&limit=4").json() == {
        "error": "k is given twice"
    }
