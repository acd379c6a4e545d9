import pytest

from streamer.errors import StreamerError
from streamer.evaluate.reviews import evaluate_reviews
from streamer.evaluate.reviews.authorship import split_by_author
from streamer.evaluate.reviews.ranking import top_shares
from streamer.evaluate.reviews.splits import across_items, held_out, match
from streamer.events import Post
from tests.reviews.generated import camp_votes, reviews
from tests.reviews.helpers import need_gensim, review, vote

POSTS = reviews("debate", each=15)
VOTES = camp_votes(POSTS)


@pytest.fixture(scope="module")
def report():
    need_gensim()
    stages = {}
    tables = evaluate_reviews(POSTS, VOTES, progress=lambda stage, *steps: stages.update({stage: steps}))
    return {table.title: table for table in tables}, stages


def test_where_readers_form_camps_personal_methods_beat_counting(report):
    tables, _ = report
    for title in ("Held-out votes", "Another item, with no votes there"):
        liked = {row[0]: row[1] for row in tables[title].rows}
        personal = [liked.pop(name) for name in ("default", "empathy (stream)", "empathy (doc2vec)", "SVR")]
        assert liked.keys() == {"shrunk vote share", "most votes", "random"}
        assert min(personal) > max(liked.values()) + 15
    (test,) = (
        row for row in tables["Held-out votes: paired t-tests"].rows if row[:2] == ["default", "random"]
    )
    assert test[2] > 0 > test[4]
    assert max(test[3], test[5]) < 0.01


def test_every_stage_reports_reaching_its_end(report):
    _, stages = report
    assert len(stages) == 5
    assert all(done == total for done, total in stages.values())


def test_without_votes_only_authorship_is_reported():
    (table,) = evaluate_reviews(POSTS, [], doc2vec=False)
    assert table.rows == [["stream", 100, 100]]


def test_too_little_data_gives_empty_tables_that_say_why():
    tables = evaluate_reviews([review("ann", "book")], [vote("bob", "ann/book")])
    assert [(table.rows, bool(table.note)) for table in tables] == [([], True)] * 4


def test_no_text_or_votes_that_match_nothing_are_refused():
    with pytest.raises(StreamerError, match="no reviews"):
        evaluate_reviews([Post(user="ann", item="book", stars=3)], [])
    with pytest.raises(StreamerError, match="must be the `id`"):
        evaluate_reviews(POSTS, [vote("bob", "nothing")])


def test_repeated_votes_collapse_to_the_last_and_own_votes_and_helpful_are_dropped():
    votes = [vote("bob", "ann/book", 1), vote("bob", "ann/book", -1, item="book"), vote("ann", "ann/book")]
    (post,), judgements = match([review("ann", "book", helpful=5)], votes, 0)
    assert (post.helpful, judgements) == (0, [("bob", 0, -1)])


def test_no_hidden_vote_is_among_those_seen():
    posts, judgements = match(POSTS, VOTES * 2, 0)
    split = held_out(posts, judgements, 0)
    hidden = {(case.reader, place) for case in split.cases for place in case.hidden}
    assert len(hidden) + len(split.seen) == len(VOTES)
    assert hidden.isdisjoint((reader, place) for reader, place, _ in split.seen)


@pytest.mark.parametrize("others", [True, False])
def test_in_the_papers_way_the_reader_has_no_vote_on_the_ranked_item(others):
    for split in across_items(*match(POSTS, VOTES, 0), 0, others=others):
        (item,) = {case.item for case in split.cases}
        there = {reader for reader, place, _ in split.seen if split.posts[place].item == item}
        assert bool(there) == others
        assert there.isdisjoint(case.reader for case in split.cases)


def test_a_repeated_text_is_never_both_learned_and_tested():
    known, hidden = split_by_author(POSTS + reviews("copy", each=15), 0)
    assert (len(known), len(hidden)) == (72, 18)
    assert {post.text for post in known}.isdisjoint(post.text for post in hidden)


def test_shares_count_only_the_ten_of_highest_score():
    hidden = dict(enumerate([-1] * 5 + [1] * 6 + [0] * 3 + [-1]))
    assert top_shares(hidden, range(15)) == (60, 10)
