"""The page and the API reference, in Chromium."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.basics import cases, eventually
from tests.web.sending import item_path, names

(HOSTILE,) = [
    json.loads(case["record"])["text"] for case in cases("records.jsonl") if "stays text" in case["expect"]
]


def visit(page, server, **chosen):
    page.goto(f"{server.url}/#{urlencode(chosen)}")
    expect(page.locator("#connection")).to_have_text("Live")


def write_reviews(server, item, texts):
    posts = [
        {"user": f"{item}-{n}", "item": item, "id": f"{item}-{n}", "text": t} for n, t in enumerate(texts)
    ]
    server.post("/v1/posts", posts)


def test_a_first_visit_shows_a_list_with_reasons_and_neighbours_and_loads_nothing_foreign(town, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, town)
    user = town.get("/v1/sample")["users"][0]
    entries = town.items(user, k=6)
    expect(page.locator("#list li button")).to_have_text(names(entries))
    expect(page.locator("#list li").first).to_contain_text(
        f"From {entries[0]['because']['neighbors']} neighbour"
    )
    expect(page.locator("#totals")).to_contain_text("100 users")

    page.get_by_label("Recommendation method").select_option("paper")
    expect(page.locator("#list li button")).to_have_text(names(town.items(user, k=6, method="paper")))
    closest = town.get(f"/v1/users/{user}/neighbors", method="paper")["neighbors"][0]["user"]
    page.locator("#list td button").first.click()
    expect(page.locator("#list li button")).to_have_text(names(town.items(closest, k=6, method="paper")))
    page.reload()
    expect(page.locator("#user")).to_have_value(closest)
    assert [url for url in asked if not url.startswith(f"{town.url}/")] == []


def test_a_typed_text_shows_its_terms_stars_and_confidence(town, page):
    visit(page, town)
    text = "Lovely room, but the soup was not good"
    score = town.post("/v1/score", {"text": text})
    page.get_by_label("Text to score").fill(text)
    expect(page.locator(".term")).to_have_text(["+ Lovely", "− good (negated)"])
    figures = [f"{score['stars']:.1f}", f"{score['confidence']:.2f}", f"{score['ptd']:.2f}"]
    expect(page.locator("#score .figure")).to_have_text(figures)
    expect(page.locator("#score")).not_to_contain_text("Not read")
    page.get_by_label("Text to score").fill("zzyzx qwfp")
    expect(page.locator("#score")).to_contain_text("Not read")
    page.get_by_label("Text to score").fill("")
    expect(page.locator("#score")).to_contain_text("will show here")


def test_the_tiles_show_throughput_and_latency_while_events_flow(shared, page):
    visit(page, shared)

    def all_measured():
        shared.post("/v1/checkins", {"user": "flow", "item": "flow", "text": "good"})
        rate, *latencies = page.locator("#tiles .figure").all_inner_texts()
        return re.search("[1-9]", rate) and all(re.fullmatch(r"[\d.]+\s[µm]?s", each) for each in latencies)

    assert eventually(all_measured)


def test_rates_and_quantiles_come_from_the_change_between_two_readings(town, page):
    def text(*by_route):
        return "".join(
            f'streamer_x_bucket{{le="{le}",route="/{{{route}}}"}} {count}\n'
            + (f'streamer_x_count{{route="/{{{route}}}"}} {count}\n' if le == "+Inf" else "")
            for route, counts in enumerate(by_route)
            for le, count in zip(("1.0", "3.0", "+Inf"), counts, strict=True)
        )

    page.goto(f"{town.url}/docs")
    script = """async (texts) => {
      const { Reading, quantile, rate } = await import("/static/metrics.js");
      const [a, b] = texts.map((text, at) => new Reading(text, 2 * at));
      return [rate(a, b, "x_count"), quantile(a, b, "x", 0.5), quantile(a, b, "x", 0.99), quantile(b, b, "x", 0.5)];
    }"""
    assert page.evaluate(script, [text((90, 90, 90)), text((92, 94, 94), (0, 4, 6))]) == [5, 2, 3, None]


def test_a_vote_by_keyboard_reorders_the_reviews_and_a_second_press_withdraws_it(shared, page):
    write_reviews(shared, "voted", ["Good soup", "Slow service", "A fine terrace"])
    visit(page, shared, item="voted")
    page.locator("#user").fill("voter")
    page.keyboard.press("Enter")
    expect(page.locator("#voting")).to_contain_text("suits voter")
    texts = page.locator("#reviews .text")
    first, votes = texts.all_inner_texts(), shared.status()["votes"]

    page.locator("#some-items button").last.focus()
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#voting")).to_contain_text("moved from place 3 to 1")
    stored = shared.get(item_path("voted", "/reviews"), reader="voter")["reviews"]
    assert texts.all_inner_texts() == [review["text"] for review in stored]
    assert (stored[0]["text"], shared.status()["votes"]) == (first[2], votes + 1)
    expect(page.locator("#reviews li").first.get_by_role("button", pressed=True)).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.locator("#voting")).to_contain_text("withdrawn")
    expect(texts).to_have_text(first)


@pytest.mark.parametrize("odd", ["x/y ü\0z", "100% a+b&c#d", "..", "<img src=x onerror=alert(1)>"], ids=ascii)
def test_odd_ids_work_and_users_text_stays_text(shared, page, odd):
    shared.post("/v1/posts", {"user": odd, "item": odd, "text": HOSTILE})
    page.on("dialog", page.faults.append)
    visit(page, shared, user=odd, item=odd)
    expect(page.locator("#list")).to_contain_text("Rated ")
    expect(page.locator("#reviews .text")).to_have_text([HOSTILE])
    assert page.locator("#reviews bdi").text_content() == odd
    assert page.locator("main script, main img, #reviews button").count() == 0


def test_at_phone_width_nothing_overflows_even_with_long_words(shared, town, page):
    def overflow():
        return page.evaluate("document.documentElement.scrollWidth - innerWidth")

    long = "w" * 250
    write_reviews(shared, long, ["good" * 200])
    page.set_viewport_size({"width": 340, "height": 700})
    for server, chosen in ((shared, {"item": long, "user": long}), (town, {})):
        visit(page, server, **chosen)
        expect(page.locator("#reviews li").first).to_be_visible()
        expect(page.locator("#list li").first).to_be_visible()
        assert overflow() <= 0


def test_unknown_and_refused_ids_are_explained(town, page):
    visit(page, town, user="nobody", item="nothing")
    expect(page.locator("#list")).to_contain_text("Nothing is stored of this user")
    expect(page.locator("#reviews")).to_contain_text("Nobody has written")
    page.locator("#user").fill("x" * 300)
    page.keyboard.press("Enter")
    expect(page.locator("#list").get_by_role("alert")).to_contain_text("too long")


def test_a_locked_server_asks_for_its_key_once_and_an_empty_one_says_what_to_do(locked, page):
    page.goto(locked.url)
    for key, outcome in (("wröng ключ", "not this server’s key"), (locked.key, "Nobody has posted yet")):
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.insert_text(key)
        page.keyboard.press("Enter")
        expect(page.get_by_text(outcome)).to_be_visible()
    page.reload()
    expect(page.get_by_text("Nobody has posted yet")).to_be_visible()
    assert locked.key not in page.url + page.content()


def test_a_lost_connection_is_shown_and_the_page_recovers(shared, page):
    write_reviews(shared, "offline", ["Good"])
    visit(page, shared, user="offline", item="offline")
    expect(page.locator("#voting")).to_contain_text("suits offline")
    page.context.set_offline(True)
    expect(page.locator("#connection")).to_have_text("The server does not answer.")
    page.get_by_role("button", name="Disagree").click()
    expect(page.locator("#voting")).to_contain_text("The vote failed")
    page.context.set_offline(False)
    expect(page.locator("#connection")).to_have_text("Live")


def test_the_reference_shows_every_operation_and_sends_one_with_the_key_behind_a_prefix(locked, page):
    base, asked = f"{locked.url}/prefix/", []

    def proxy(route):
        asked.append(route.request.url)
        route.fulfill(response=route.fetch(url=route.request.url.replace("/prefix/", "/")))

    page.route(f"{base}**", proxy)
    page.on(
        "request", lambda request: request.url.startswith((base, "data:")) or page.faults.append(request.url)
    )
    policy = page.goto(f"{base}docs").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    paths = locked.get("/openapi.json")["paths"]
    expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(locked.key)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    for operation, field in (("Events-send_posts", "Lovely coffee"), ("Answers-recommend", "within_km")):
        block = page.locator(f"#operations-{operation}")
        block.locator(".opblock-summary-control").click()
        expect(block).to_contain_text(field)
    block.get_by_role("button", name="Try it out").click()
    block.get_by_placeholder("user").fill("a/b")
    block.get_by_role("button", name="Execute").click()
    expect(block.locator(".live-responses-table")).to_contain_text('"user": "a/b"')
    assert asked[-1].startswith(f"{base}v1/users/a%2Fb/recommendations")
