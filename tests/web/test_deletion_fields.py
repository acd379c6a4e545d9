import secrets

import pytest


@pytest.mark.parametrize("fields", [{"reviewUuid": "r1"}, {"post": None}])
def test_a_deletion_that_could_erase_more_than_is_meant_erases_nothing(shared, fields):
    user = secrets.token_hex(4)
    shared.http.post("/v1/posts", json={"user": user, "item": "kettle", "stars": 4, "id": "r1"})
    response = shared.http.post("/v1/deletions", json={"user_id": user} | fields)
    assert response.status_code == 422
    assert next(iter(fields)) in response.json()["error"]
    assert shared.get(f"/v1/users/{user}")["mean"] == 4


def test_a_delete_with_a_body_erases_nothing(shared):
    user = secrets.token_hex(4)
    shared.http.post("/v1/posts", json={"user": user, "item": "kettle", "stars": 4, "id": "r1"})
    assert shared.http.request("DELETE", f"/v1/users/{user}", json={"post": "r1"}).status_code == 422
    assert shared.get(f"/v1/users/{user}")["mean"] == 4
