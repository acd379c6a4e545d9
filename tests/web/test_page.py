"""The pages and the API reference, in Chromium."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from streamer.sample import Community
from tests.rank.test_training import shop
from tests.support.basics import cases, eventually
from tests.web.proxy import behind_prefix
from tests.web.sending import item_path, send_events

(HOSTILE,) = [
    json.loads(case["record"])["text"] for case in cases("records.jsonl") if "stays text" in case["expect"]
]


def visit(page, server, path="", **parameters):
    return page.goto(f"{server.url}/{path}?{urlencode(parameters)}")


def refresh(page):
    """What the page does every two seconds."""
    page.evaluate("import('./static/live.js').then((live) => live.refresh())")


def write_reviews(server, item, texts, first=0):
    server.post(
        "/v1/posts",
        [
            {"user": f"{item}-{n}", "item": item, "id": f"{item}-{n}", "text": text}
            for n, text in enumerate(texts, first)
        ],
    )


def votes_of(server, item, reader):
    reviews = server.get(item_path(item, "/reviews"), reader=reader, k=100)["reviews"]
    return {review["text"]: review["vote"] for review in reviews if review["vote"]}


def titles(entries):
    return [entry["title"] for entry in entries]


def test_a_user_has_a_history_and_a_list_whose_reasons_link_and_back_returns_to_the_same_view(town, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, town)
    expect(page.locator("#totals")).to_contain_text("Users100")
    page.locator("#users a").first.click()
    user, listed = town.get("/v1/sample")["users"][0], page.locator("#list .name a")
    entries = town.items(user)
    expect(listed).to_have_text(titles(entries))
    behind = {town.catalogue[item].title for item in entries[0]["because"]["items"]}
    assert behind and set(page.locator("#list .reason").first.locator("a").all_inner_texts()) == behind
    expect(page.locator("#list .reason").first).to_contain_text(entries[0]["reason"])
    newest = town.get(f"/v1/users/{user}")["ratings"][0]["item"]
    expect(page.locator("#history")).to_contain_text(town.catalogue[newest].title)

    page.get_by_role("link", name="The paper’s").click()
    page.locator("#neighbors a").first.click()
    closest = town.get(f"/v1/users/{user}/neighbors", method="paper")["neighbors"][0]["user"]
    expect(listed).to_have_text(titles(town.items(closest, method="paper")))
    page.go_back()
    expect(listed).to_have_text(titles(town.items(user, method="paper")))
    page.go_back()
    page.get_by_role("link", name="Why").first.click()
    expect(page.locator("#parts")).to_contain_text(f"Rank1 Score{entries[0]['score']:.3f}")
    assert [url for url in asked if not url.startswith(f"{town.url}/")] == []


def test_search_finds_a_name_as_it_is_typed_and_an_id_with_a_stray_space(town, page):
    place = next(iter(town.catalogue.values()))
    visit(page, town)
    box = page.get_by_role("searchbox")
    box.fill(" user-1 ")
    box.press("Enter")
    expect(page.locator("#found a").first).to_have_text("user-1")
    for typed in (place.title[:-2].upper(), "zzyzx", f"{place.item} "):
        box.fill(typed)
        expect(page.locator("h1")).to_contain_text(typed.strip())
        expect(page.locator("#found")).to_contain_text("Nothing matches" if typed == "zzyzx" else place.title)
    expect(box).to_be_focused()
    page.reload()
    page.locator("#found a").first.click()
    expect(page.locator("h1")).to_have_text(place.title)


def test_a_typed_text_shows_its_stars_and_how_far_its_words_moved_them(town, page):
    text = "The room was lovely. The soup was not good"
    visit(page, town, "text")
    page.get_by_label("Text to score").fill(text)
    expect(page.locator("mark.down").last).to_contain_text("not")
    expect(page.locator("mark.up").first).to_contain_text("lovely")
    words, effect = page.locator(".effects tr").first.locator("th, .number").all_inner_texts()
    whole, rest = town.post("/v1/score", [{"text": text}, {"text": text.replace(words, "")}])
    assert float(effect.replace("−", "-")) == pytest.approx(whole["stars"] - rest["stars"], abs=0.006)
    expect(page.locator("#score .stars")).to_contain_text(f"{whole['stars']:.1f}")
    page.get_by_label("Text to score").fill("zzyzx qwfp")
    expect(page.locator("#score")).to_contain_text("Not read")


def test_a_text_too_long_for_an_address_is_scored_and_kept_on_going_back(town, page):
    visit(page, town, "text", reader="ann")
    box, score = page.get_by_label("Text to score"), page.locator("#score")
    box.fill("The café was lovely! " * 5_000)
    expect(score).to_contain_text("this text has 105,000")
    box.fill("The café was lovely! " * 4_000)
    expect(score).to_contain_text("Words16,000")
    assert page.url == f"{town.url}/text?reader=ann"
    page.get_by_role("link", name="Overview").click()
    page.go_back()
    expect(score).to_contain_text("Words16,000")
    box.fill("Awful")
    expect(page.locator("mark.down")).to_have_text("Awful")
    assert "text=Awful" in page.url


@pytest.mark.long
def test_once_the_converter_is_trained_the_marks_are_its_own(server, page):
    worker = server("--no-train").start()
    send_events(worker, Community(users=60, items=40).history(3000, starred=0.6))
    text = "The broth is worth crossing town for."
    visit(page, worker, "text", text=text)
    untrained = page.locator(".effects").all_inner_texts()
    assert worker.post("/v1/converter/train")["adopted"]
    expect(page.locator("#score .tag").first).to_have_text("Converter version 1")
    words, effect = page.locator(".effects .up").first.locator("th, .number").all_inner_texts()
    whole, rest = worker.post("/v1/score", [{"text": text}, {"text": text.replace(words, "")}])
    assert page.locator(".effects").all_inner_texts() != untrained
    assert float(effect) == pytest.approx(whole["stars"] - rest["stars"], abs=0.006)


def test_where_two_authors_use_one_id_a_vote_reaches_one_and_back_keeps_the_order(shared, page):
    posts = {"ann": ("Good soup", 9), "bob": ("Fine terrace", 0)}
    for user, (text, helpful) in posts.items():
        shared.post("/v1/posts", {"user": user, "item": "twins", "id": "1", "text": text, "helpful": helpful})
    visit(page, shared, "item", id="twins", reader="cat")
    page.get_by_role("button", name="Disagree").first.click()
    expect(page.locator("#notice")).to_contain_text("Voted as cat")
    assert votes_of(shared, "twins", "cat") == {"Good soup": -1}
    page.get_by_role("link", name="By votes").click()
    page.get_by_role("link", name="bob").click()
    page.go_back()
    expect(page.locator(".tabs [aria-current]")).to_have_text("By votes")
    expect(page.locator(".reviews .text")).to_have_text(["Good soup", "Fine terrace"])
    page.go_back()
    expect(page.locator(".reviews .text")).to_have_text(["Fine terrace", "Good soup"])


def test_a_vote_moves_nothing_is_marked_after_a_reload_and_can_be_withdrawn_on_any_page(shared, page):
    write_reviews(shared, "voted", [f"Good soup {n}" for n in range(45)])
    visit(page, shared, "item", id="voted")
    page.get_by_label("Reader").fill("voter")
    page.keyboard.press("Enter")
    expect(page.locator("#order")).to_contain_text("The same order as for anyone")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".rank").first).to_have_text("21")
    rows, texts = page.locator(".reviews li"), page.locator(".reviews .text")
    before = texts.all_inner_texts()

    rows.nth(1).get_by_role("button", name="Agree", exact=True).dblclick()
    expect(rows.nth(1).get_by_role("button", pressed=True)).to_have_text("Agree")
    against = rows.nth(4).get_by_role("button", name="Disagree")
    for pressed in ("true", "false", "true"):
        against.press("Enter")
        expect(against).to_have_attribute("aria-pressed", pressed)
    refresh(page)
    expect(against).to_be_focused()
    assert texts.all_inner_texts() == before
    assert votes_of(shared, "voted", "voter") == {before[1]: 1, before[4]: -1}

    page.reload()
    expect(page.locator("#order")).to_contain_text("voter’s own order")
    page.get_by_role("link", name="Next").click()
    expect(rows.last).to_contain_text(re.compile(f"45.*{before[4]}.*You voted against it", re.DOTALL))
    rows.last.get_by_role("button", pressed=True).click()
    expect(page.locator("#notice")).to_contain_text("withdrawn")
    assert votes_of(shared, "voted", "voter") == {before[1]: 1}


def test_an_open_item_follows_posts_erasures_and_outages_but_not_under_the_pointer(shared, page):
    write_reviews(shared, "open", ["Good soup"])
    visit(page, shared, "item", id="open", reader="watcher")
    texts, badge = page.locator(".reviews .text"), page.locator("#connection")
    write_reviews(shared, "open", ["Fine terrace"], first=1)
    expect(texts).to_have_count(2)

    texts.first.hover()
    shared.http.delete("/v1/users/open-0")
    refresh(page)
    expect(page.locator("#review-count")).to_have_text("1 review")
    expect(badge).to_have_text("Paused")
    assert texts.count() == 2
    page.get_by_role("button", name="Update").click()
    expect(texts).to_have_text(["Fine terrace"])

    page.context.set_offline(True)
    page.get_by_role("button", name="Disagree").click()
    expect(page.locator("#notice")).to_contain_text("The vote failed")
    refresh(page)
    expect(badge).to_have_text("Offline")
    assert page.get_by_role("button", pressed=True).count() == 0
    page.context.set_offline(False)
    refresh(page)
    expect(badge).to_have_text("Live")


def test_odd_ids_work_and_users_text_and_links_do_nothing(shared, page):
    odd, asked = "../x ü\0 100% a+b&c#<img src=x onerror=alert(1)>", []
    image = f"{shared.url}/picture.png"
    shared.post("/v1/items", {"item": odd, "title": HOSTILE, "url": "javascript:alert(1)", "image": image})
    shared.post(
        "/v1/posts",
        [
            {"user": odd, "item": odd, "id": odd, "text": HOSTILE},
            {"user": "..", "item": odd, "text": "The &#34;best&#34; &lt;b&gt;", "stars": 4},
        ],
    )
    page.on("dialog", page.faults.append)
    page.on("request", lambda request: asked.append(request.url))
    visit(page, shared, "user", id=odd, reader="..")
    page.locator("#history a").click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    estimated, given = (page.locator(".reviews li", has_text=text) for text in (HOSTILE, 'The "best" <b>'))
    expect(estimated).to_contain_text("Estimated from the text")
    expect(given.locator(".byline")).to_contain_text(re.compile(r"^\s*4\.0★\s*\.\."))
    estimated.get_by_role("button", name="Disagree").click()
    expect(page.locator("#notice")).to_contain_text("Voted as ..")
    assert votes_of(shared, odd, "..") == {HOSTILE: -1}
    assert page.locator("main :is(script, img, b, [href^=javascript])").count() == 0
    assert image not in asked


def test_at_phone_width_nothing_overflows_and_a_long_review_folds(shared, town, page):
    long = "w" * 250
    write_reviews(shared, long, ["good" * 500])
    page.set_viewport_size({"width": 390, "height": 700})
    for server, path, parameters in (
        (town, "", {}),
        (town, "user", {"id": "user-1"}),
        (shared, "search", {"q": long}),
        (shared, "item", {"id": long, "reader": long}),
    ):
        assert visit(page, server, path, **parameters).ok
        assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0
    text = page.locator(".reviews .text")
    folded = text.bounding_box()["height"]
    page.get_by_text("Show all").click()
    assert text.bounding_box()["height"] > 5 * folded
    page.get_by_text("Fold").click()
    assert text.bounding_box()["height"] == folded


def test_the_overview_shows_rates_latency_and_the_causes_of_refusals_without_their_values(shared, page):
    shared.post("/v1/checkins", {"user": "flow", "item": "flow", "text": "good"})
    for stars in ("private", "secret"):
        shared.http.post("/v1/posts", json=[{"user": "flow", "item": "flow", "stars": stars}])
    visit(page, shared)
    expect(page.locator("#refusals li").first).to_contain_text(
        re.compile(r"stars is not a number.*/v1/posts.*2 ×", re.DOTALL)
    )
    assert "secret" not in page.content()
    expect(page.locator("#events .figure")).to_have_text(re.compile("[1-9]"))
    for tile in ("applied", "scoring", "request_seconds"):
        expect(page.locator(f"#{tile} .figure")).to_have_text(re.compile(r"[\d.]+ [µm]?s"))


def test_behind_a_prefix_a_key_opens_the_pages_and_the_reference_and_the_pasted_command_fills_them(
    locked, page
):
    with behind_prefix(locked) as site:
        own = (f"{site}/", "data:")
        page.on("request", lambda request: request.url.startswith(own) or page.faults.append(request.url))
        assert page.goto(f"{site}/?reader=ann").status == 401
        for key, outcome in (("wröng ключ", "not this server’s key"), (locked.key, "Nobody has posted yet")):
            page.get_by_label("API key").fill(key)
            page.keyboard.press("Enter")
            expect(page.get_by_text(outcome)).to_be_visible()
        [cookie] = page.context.cookies()
        assert site.endswith(cookie["path"]) and cookie["httpOnly"]
        assert locked.key not in page.url + page.content() + cookie["value"]

        expect(page.locator("pre")).to_contain_text(site)
        environment = os.environ | {"STREAMER_API_KEY": locked.key, "no_proxy": "*"}
        subprocess.run(["sh", "-ec", page.locator("pre").inner_text()], env=environment, check=True)

        page.get_by_role("link", name="API", exact=True).click()
        paths = locked.get("/openapi.json")["paths"]
        expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))
        page.locator(".auth-wrapper .authorize").click()
        page.locator(".modal-ux input").fill(locked.key)
        page.locator(".modal-ux .authorize").click()
        page.locator(".modal-ux .btn-done").click()
        page.set_viewport_size({"width": 390, "height": 700})
        block = page.locator("#operations-Answers-recommend")
        block.locator(".opblock-summary-control").click()
        block.locator(".try-out__btn").click()
        assert block.locator("td.parameters-col_description").first.bounding_box()["width"] > 300
        block.get_by_placeholder("user").fill("a/b")
        block.locator(".execute").click()
        expect(block.locator(".live-responses-table")).to_contain_text('"user": "a/b"')

        page.get_by_role("link", name="Overview").click()
        page.get_by_role("link", name="Corner Bakery").click()
        page.get_by_role("button", name="Agree", exact=True).click()
        expect(page.locator("#notice")).to_contain_text("Voted as ann")
        assert votes_of(locked, "example-bakery", "ann") == {"Wonderful bread": 1}
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("API key")).to_be_visible()


@pytest.mark.kafka
def test_on_a_kafka_worker_the_pages_show_lag_and_posts_and_take_votes(request, server, page):
    if not request.config.getoption("--long"):
        pytest.skip("runs with --long")
    topics = request.getfixturevalue("topics")
    worker = server(*topics.flags, "--no-train").start()
    with behind_prefix(worker) as site:
        page.goto(f"{site}/item?id=cafe&reader=ann")
        expect(page.get_by_role("alert")).to_have_text("Nothing is stored of this item.")
        posts = [{"user": "bob", "item": "cafe", "text": "Lovely coffee"}, {"user": "x"}]
        with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop
            thread.submit(topics.produce, "posts", posts).result()
        page.get_by_role("button", name="Agree", exact=True).click()
        eventually(lambda: votes_of(worker, "cafe", "ann") == {"Lovely coffee": 1})
        page.get_by_role("link", name="Overview").click()
        page.mouse.move(0, 0)
        expect(page.locator("#events")).to_contain_text("1 refused")
        expect(page.locator("#refusals li")).to_contain_text(f"{topics.prefix}posts")
        expect(page.locator("#lag .figure")).to_have_text("0")
        expect(page.locator("#published .figure")).to_have_text(re.compile(r"[\d.]+ [µm]?s"))
        worker.stop()
        expect(page.locator("#connection")).to_have_text("Offline")


def test_the_overview_shows_trained_models_and_keeps_no_unknown_name(server):
    worker = server("--no-train").start()
    worker.post(
        "/v1/checkins",
        [event.model_dump(exclude_none=True) | {"time": event.time / 1e6} for event in shop("click")],
    )
    for path, body in (
        ("/v1/trending?ann@example.org", None),
        ("/v1/recommendations", [{"ann@example.org": 1}]),
    ):
        assert worker.http.request("POST" if body else "GET", path, json=body).status_code == 422
    trained = worker.post("/v1/ranker/train")
    page = worker.http.get("/").text
    assert trained["adopted"]
    assert f"{trained['ndcg']:.3f}" in page
    assert "unknown field" in page
    assert "ann@example.org" not in page
    assert (
        worker.post("/v1/ranker", {"version": 0})["version"] == worker.metric("streamer_ranker_version") == 0
    )
