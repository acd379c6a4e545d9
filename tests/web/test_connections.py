"""Clients that stall, flood or ask to upgrade are bounded, and the others are still served."""

import http.client
import json
import socket
import time
from contextlib import ExitStack, closing, suppress

import pytest

from streamer.web.connection import MAX_HELD_BYTES, MAX_PIPELINED, PROGRESS_BYTES, STALL_SECONDS
from tests.support.basics import PATIENCE, eventually
from tests.web.sending import rated

HEALTH = b"GET /healthz HTTP/1.1\r\n\r\n"
UPLOAD = b"POST /v1/score HTTP/1.1\r\nContent-Length: %d\r\n\r\n"
H2C = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAAAAIAAAAB"}


@pytest.fixture
def connect():
    """Opens a connection to a server, and sends some bytes."""
    with ExitStack() as stack:

        def opened(server, data=b""):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE))
            client.sendall(data)
            return client

        yield opened


def answer(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, response.read().decode()


def all_sent_to(client):
    """Returns only once the server has closed the connection."""
    data = bytearray()
    with suppress(ConnectionResetError):
        while chunk := client.recv(1 << 20):
            data += chunk
    return data


def has_data(client):
    client.settimeout(0)
    try:
        return bool(client.recv(1, socket.MSG_PEEK))
    except BlockingIOError:
        return False
    finally:
        client.settimeout(PATIENCE)


@pytest.fixture(scope="module")
def large_answer(shared):
    """A request whose answer, of 10 MB, is more than the kernel's buffers take."""
    shared.post(
        "/v1/posts", [{"user": f"wordy{n}", "item": "wordy", "text": "x" * 100_000} for n in range(100)]
    )
    return b"GET /v1/items/wordy/reviews?k=100&method=votes HTTP/1.1\r\n\r\n"


def test_a_request_to_upgrade_is_served_as_it_is_with_its_body_and_its_connection_goes_on(shared):
    with closing(http.client.HTTPConnection("127.0.0.1", shared.port, timeout=PATIENCE)) as client:
        for item, framed in (("fixed", bytes), ("chunked", lambda body: iter([body[:9], body[9:]]))):
            body = json.dumps({"user": "java", "item": item, "stars": 4}).encode()
            client.request("POST", "/v1/posts", framed(body), H2C)
            assert json.load(client.getresponse())["accepted"] == 1
        client.request("GET", "/v1/users/java", headers=H2C)
        assert json.load(client.getresponse())["count"] == 2


def test_a_request_to_upgrade_may_come_in_one_packet_with_others(shared, connect):
    upgrade = (
        b"POST /v1/score HTTP/1.1\r\nConnection: upgrade, close\r\nUpgrade: h2c\r\nContent-Length: 15\r\n\r\n"
    )
    sent = all_sent_to(connect(shared, HEALTH + upgrade + b'{"text":"good"}'))
    assert sent.count(b"HTTP/1.1 200") == 2 and b'"term":"good"' in sent


@pytest.mark.parametrize(
    ("start", "filler", "count", "status", "cause"),
    [
        (b"GET /", b"x", 20_000_000, 400, "65,535 bytes"),
        (b"GET / HTTP/1.1\r\nCookie: ", b"x", 20_000_000, 431, "65,536 bytes"),
        (b"GET / HTTP/1.1\r\n", b"x", 20_000_000, 431, "65,536 bytes"),
        (b"GET / HTTP/1.1\r\n", b"a: b\r\n", 102, 431, "limit is 100"),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 66_000, b"\r\n", 2, 431, "65,536 bytes"),
        (
            b"POST /v1/score HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: ",
            b"x",
            999_999,
            431,
            "bytes",
        ),
        (b"CONNECT / HTTP/1.1\r\n", b"\r\n", 1, 400, "Invalid"),
        (b"", b"\x16\x03", 1, 400, "Invalid"),
    ],
    ids=["URL", "value", "name", "many", "finished", "trailer", "CONNECT", "TLS"],
)
def test_a_huge_or_bad_head_is_refused_before_it_ends(shared, connect, start, filler, count, status, cause):
    client = connect(shared, start + filler * count)
    got, text = answer(client)
    assert (got, cause in text, all_sent_to(client)) == (status, True, b"")


def test_headers_within_the_limit_are_taken(shared):
    assert shared.http.get("/v1/status", headers={"Cookie": "x" * 60_000}).status_code == 200


def test_stalled_clients_are_closed_while_steady_and_resting_ones_are_kept(shared, connect, large_answer):
    resting = connect(shared, HEALTH)
    assert answer(resting)[0] == 200
    unread = connect(shared, large_answer * 3)
    eventually(lambda: has_data(unread))
    steady = connect(shared, UPLOAD % (PROGRESS_BYTES * 500))
    steady.sendall(b"[")
    time.sleep(2)  # so that the kernel has taken all it will of the unread answer
    silent, stalled = connect(shared), connect(shared, UPLOAD % 100 + b"{")
    trickling = [connect(shared, b"GET / HTTP/1.1\r\nA: "), connect(shared, UPLOAD % 100_000)]
    left = PROGRESS_BYTES * 500 - 2
    while waiting := [client for client in trickling if not has_data(client)]:
        for client in waiting:
            client.sendall(b" ")
        steady.sendall(b" " * PROGRESS_BYTES)
        left -= PROGRESS_BYTES
        time.sleep(0.5)

    for client in (stalled, *trickling):
        status, text = answer(client)
        assert (status, f"every {STALL_SECONDS} seconds" in text) == (408, True)
    assert all_sent_to(silent) == b""
    assert len(all_sent_to(unread)) < 10_000_000
    steady.sendall(b" " * left + b"]")
    resting.sendall(HEALTH)
    assert answer(steady)[0] == answer(resting)[0] == 200
    assert "Traceback" not in shared.output


def test_unfinished_uploads_are_bounded_in_total_and_make_way_for_one_that_ends(shared, connect):
    size = 15_000_000
    uploads = [connect(shared, UPLOAD % (size + 1) + b" " * size) for _ in range(12)]
    assert shared.http.post("/v1/score", content=b"[%s]" % (b" " * size)).json() == []
    assert {answer(client)[0] for client in uploads[: -(MAX_HELD_BYTES // size)]} == {503}


def test_unread_answers_are_bounded_in_total(shared, connect, large_answer):
    clients = []
    for _ in range(24):
        clients.append(connect(shared, large_answer))
        eventually(lambda: has_data(clients[-1]), every=0.01)
    assert len(json.loads(answer(clients[-1])[1])["reviews"]) == 100
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        answer(clients[0])
    assert "Traceback" not in shared.output


def test_pipelined_requests_are_answered_up_to_a_limit_and_then_the_connection_closes(shared, connect):
    sent = all_sent_to(connect(shared, HEALTH * 1_000))
    assert sent.count(b"HTTP/1.1 ") == sent.count(b'"ok"') == MAX_PIPELINED + 1
    assert sent.count(b"connection: close") == 1


def test_more_idle_connections_than_the_file_limit_leave_the_server_serving(server, connect):
    worker = server(wrapper=["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]).start()
    idle = [connect(worker) for _ in range(400)]
    assert answer(connect(worker, HEALTH))[0] == 200
    assert all_sent_to(idle[0]) == b""
    worker.post("/v1/posts", [{"user": user, "item": "a", "stars": 4} for user in "uv"])
    worker.http.delete("/v1/users/v")
    assert rated(worker, "u") == {"a": 4}
    assert worker.stop() == 0, worker.output  # which writes new files
