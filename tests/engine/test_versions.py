"""Which post counts, what an edit is, and what stands in for a missing time or id."""

from streamer import Checkin, Deletion, Interaction, Item, Post
from streamer.engine.writes.stamps import FileStamps
from tests.support.facts import facts_for

T = 1_700_000_000


def post(**fields):
    return Post(**{"user": "u", "item": "a"} | fields)


def stars(engine):
    return [rating["stars"] for rating in engine.profile("u")["ratings"]]


def import_rows(engine, events, time=None):
    engine._state.apply(facts_for(engine._state, events, FileStamps(time)(events)))


def test_stars_beat_a_polarity_term_which_beats_plain_text_and_deleting_restores_the_next(engine):
    engine.add(
        [
            post(id="stars", stars=2, time=T),
            post(id="term", text="wonderful", time=T + 1),
            post(id="plain", text="we went there", time=T + 2),
            Checkin(user="u", item="a", time=T + 3),
        ]
    )
    assert stars(engine) == [2]
    engine.add([Deletion(user="u", post="stars")])
    assert stars(engine)[0] > 4
    engine.add([Deletion(user="u", post="term")])
    assert stars(engine) == [3]
    engine.add([Deletion(user="u", post="plain")])
    assert engine.profile("u") == {"user": "u", "mean": None, "count": 0, "visited": 1, "ratings": []}


def test_an_edit_replaces_its_post_and_an_older_version_does_not(engine):
    for given, time in ((5, T), (1, T + 10), (3, T + 5)):
        engine.add([post(id="7", stars=given, time=time)])
    assert (stars(engine), engine.status()["posts"]) == ([1], 1)


def test_two_sources_may_use_the_same_id(engine):
    engine.add([post(id=1, stars=5), post(id=1, item="b", stars=4), Checkin(id=1, user="u", item="a")])
    assert engine.status()["posts"] == 3


def test_a_later_export_with_more_helpful_votes_is_the_same_post(engine):
    engine.add(post(text="good", time=T, helpful=helpful) for helpful in (3, 9, 1))
    assert [fact.helpful for fact in engine._state.store.facts("posts")] == [9]


def test_live_events_with_no_time_keep_the_order_of_their_array(engine):
    engine.add(post(stars=given) for given in (5, 1, 4, 2))
    assert stars(engine) == [2]


def test_a_post_sent_twice_counts_once_but_check_ins_and_interactions_with_no_time_each_count(engine):
    for _ in range(2):
        engine.add([post(stars=4), Checkin(user="u", item="b"), Interaction(user="u", to="v")] * 2)
    assert (engine.status()["posts"], engine.status()["interactions"]) == (1 + 4, 4)


def test_repeats_within_a_file_each_count_and_importing_it_again_adds_none(engine):
    visit, other = Checkin(user="u", item="a"), Checkin(user="u", item="b")
    import_rows(engine, [visit, visit, visit])
    import_rows(engine, [other, visit, visit, visit])
    assert engine.status()["posts"] == 4


def test_among_undated_rows_the_later_import_and_then_the_later_row_wins(engine):
    import_rows(engine, [post(stars=1), post(stars=5), post(stars=2)])
    assert stars(engine) == [2]
    import_rows(engine, [post(stars=5)])
    assert stars(engine) == [5]
    assert engine.profile("u")["ratings"][0]["time"] is None


def test_an_undated_row_is_older_than_any_date_and_any_deletion(engine):
    engine.add([post(stars=4, time="0001-01-01"), Deletion(user="v", time="1900-01-01")])
    import_rows(engine, [post(stars=1), post(user="v", stars=1)])
    assert (stars(engine), engine.users()) == ([4], ["u"])


def test_a_file_can_be_dated_as_a_whole(engine):
    import_rows(engine, [post(stars=1), post(stars=2)], time=T * 1_000_000)
    assert engine.profile("u")["ratings"][0] | {"item": None} == {
        "item": None,
        "stars": 2,
        "confidence": 1,
        "source": "stars",
        "time": "2023-11-14T22:13:20Z",
    }


def test_loading_a_catalogue_again_does_not_unhide_an_item(engine):
    catalogue = [Item(item="a", categories=["cafe"])]
    import_rows(engine, catalogue)
    engine.add([post(stars=5), Item(item="a", hidden=True)])
    import_rows(engine, catalogue)
    assert engine.recommend("v")["items"] == []
    engine.add([Item(item="a", hidden=False)])
    assert [entry["item"] for entry in engine.recommend("v", category="cafe")["items"]] == ["a"]
