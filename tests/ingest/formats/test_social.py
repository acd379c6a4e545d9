import json

import pytest

from streamer.errors import RefusedError
from tests.support.basics import ROOT

FIRST, LATER = "2024-03-01T10:00:00Z", "2024-03-02T10:00:00Z"
LATER_MICROS = 1_709_373_600_000_000


def case(network, number=0):
    return json.loads((ROOT / f"tests/cases/faults/social-{network}.jsonl").read_text().splitlines()[number])


def contacts(events):
    return {(each["to"], each["kind"]) for kind, each in events if kind == "interaction"}


def commit(**fields):
    event = case("bluesky")
    return event | {"time_us": LATER_MICROS, "commit": event["commit"] | fields}


@pytest.mark.parametrize("network", ["mastodon", "bluesky", "x"])
def test_a_post_is_plain_text_with_whole_links_and_a_mention_is_an_interaction(read, network):
    named, mentioning, linking = (read(case(network, number)) for number in range(3))
    assert [(each["text"], each["time"]) for _, each in named] == [
        ("Lovely plum tart at Quillmoss Cafe", FIRST)
    ]
    assert mentioning[0][1]["text"] == "@fennelwick your soup was awful"
    assert [kind for _, kind in contacts(mentioning)] == ["mention"]
    assert linking[0][1]["text"] == "Great rye loaf from https://tarnbrook.example"


@pytest.mark.parametrize("visibility", ["unlisted", "private", "direct"])
@pytest.mark.parametrize("mapping", [{}, {"user": "account.id", "text": "content"}])
def test_a_status_that_is_not_public_gives_nothing(read, visibility, mapping):
    assert read(case("mastodon", 1) | {"visibility": visibility}, mapping=mapping) == []


@pytest.mark.parametrize("settings", [{}, {"format": "mastodon"}, {"kind": "checkin"}])
def test_a_private_status_gives_nothing_inside_connects_schema_or_as_another_kind(read, settings):
    settings |= {"mapping": {"user": "account.id", "text": "content"}}
    for visibility in ("public", "private"):
        record = {"schema": None, "payload": case("mastodon") | {"visibility": visibility}}
        assert len(read(record, **settings)) == (visibility == "public")


def test_a_mention_in_a_status_gets_its_server(read):
    status = case("mastodon", 1) | {"mentions": [{"id": "77", "acct": "Fennelwick@far.example"}]}
    assert read(status)[0][1]["text"] == "@Fennelwick@far.example your soup was awful"


def test_an_edit_that_leaves_a_status_no_text_erases_it(read):
    ((kind, deletion),) = read(case("mastodon") | {"content": "", "edited_at": LATER})
    assert (kind, deletion["post"], deletion["time"]) == ("deletion", case("mastodon")["id"], LATER)


def test_a_protected_accounts_post_gives_nothing(read):
    assert read(case("x", 1) | {"includes": {"users": [{"id": "901", "protected": True}]}}) == []


def test_a_repost_is_an_interaction_with_the_author_and_no_post(read):
    retweet = case("x", 1)
    retweet["data"]["referenced_tweets"] = [{"type": "retweeted", "id": "5"}]
    subject = {"subject": {"uri": "at://did:plc:bob/app.bsky.feed.post/1"}}
    for record, author in (
        (case("mastodon") | {"reblog": case("mastodon", 1)}, "user1@social.example"),
        (commit(collection="app.bsky.feed.repost", record=subject), "did:plc:bob"),
        (retweet, "77"),
    ):
        assert len(events := read(record)) == 1 and contacts(events) == {(author, "repost")}


def test_a_reply_is_one_interaction_though_it_also_mentions(read):
    tweet, skeet = case("x", 1), case("bluesky", 1)
    tweet["data"]["in_reply_to_user_id"] = "77"
    skeet["commit"]["record"]["reply"] = {"parent": {"uri": "at://did:web:fennelwick.example/c/1"}}
    for record in (case("mastodon", 1) | {"in_reply_to_account_id": "77"}, skeet, tweet):
        assert [kind for _, kind in contacts(read(record))] == ["reply"]


def test_an_edit_is_newer_and_has_the_id_of_its_post(read):
    status = json.dumps(case("mastodon") | {"edited_at": LATER})
    tweet = case("x")["data"]
    for first, edit in (
        (case("mastodon"), {"stream": ["public"], "event": "status.update", "payload": status}),
        (case("bluesky"), commit(operation="update")),
        (case("x"), tweet | {"id": "9", "created_at": LATER, "edit_history_tweet_ids": [tweet["id"], "9"]}),
    ):
        assert read(edit) == [("post", read(first)[0][1] | {"time": LATER})]


def test_a_delete_names_its_post_and_no_filter_stops_it(read):
    tweet = {"tweet": {"id": "1700000000000000000", "author_id": "900"}, "event_at": LATER}
    for network, delete in (("bluesky", commit(operation="delete")), ("x", {"data": {"delete": tweet}})):
        ((_, post),) = read(case(network))
        assert read(delete, filter="lang == 'de'") == [
            ("deletion", {"user": post["user"], "post": post["id"], "time": LATER})
        ]
    delete = {"stream": ["public"], "event": "delete", "payload": "11"}
    assert read(delete) == [("post", {"deleted": True, "id": "11"})]


def test_a_deleted_account_is_erased_and_other_events_are_passed_over(read):
    event = {"did": "did:plc:ann", "time_us": LATER_MICROS, "kind": "account"}
    assert read(event | {"account": {"status": "deleted"}}) == [
        ("deletion", {"user": "did:plc:ann", "time": LATER})
    ]
    assert read(event | {"account": {"status": "deactivated"}}) == []
    assert read(commit(collection="app.bsky.feed.like", operation="delete")) == []


def test_the_sources_own_paths_and_filter_see_the_whole_record(read):
    settings = {"mapping": {"item": "mentions.0.acct"}, "filter": "length(mentions) > `0`"}
    assert read(case("mastodon", 1), **settings)[0][1]["item"] == "fennelwick"
    assert read(case("mastodon"), **settings) == []


@pytest.mark.parametrize("damage", [{"commit": None}, {"commit": {"collection": "app.bsky.feed.post"}}])
def test_a_damaged_record_is_refused(read, damage):
    with pytest.raises(RefusedError, match="not in the format bluesky"):
        read(case("bluesky") | damage)
