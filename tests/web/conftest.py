import secrets
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from streamer.sample import Community
from tests.support.basics import missing
from tests.support.server import Server
from tests.web.sending import send_events

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]


def started(tmp_path_factory, **options):
    return Server(tmp_path_factory.mktemp("web") / "state", "--no-train", **options)


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """A server with a generated community, for tests that change nothing. Its `catalogue` is by item."""
    community = Community(users=100, items=90)
    with started(tmp_path_factory) as server:
        server.catalogue = {each.item: each for each in community.catalogue()}
        send_events(server, [*server.catalogue.values(), *community.history(2_000)])
        yield server


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A server for tests that write, each under ids of its own."""
    with started(tmp_path_factory) as server:
        yield server


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    """A server with an API key, its `key`, a `read_key` that shop.example may use, and an access log."""
    key, read_key = secrets.token_hex(), secrets.token_hex()
    env = {
        "STREAMER_READ_KEY": read_key,
        "STREAMER_CORS_ORIGIN": "https://Shop.example/",
        "STREAMER_ACCESS_LOG": "1",
    }
    with started(tmp_path_factory, api_key=key, env=env) as server:
        server.key, server.read_key = key, read_key
        yield server


@pytest.fixture(scope="module")
def browser():
    """Ends with its module: while Playwright is running, no other test could start an event loop."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found or missing("chromium on the PATH"), args=QUIET)


@pytest.fixture
def page(browser):
    """A fresh tab. A script error, or a breach of the page's own policy, fails the test."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        tab.faults = faults
        yield tab
    assert faults == []
