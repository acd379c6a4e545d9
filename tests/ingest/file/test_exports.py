"""Exports with awkward columns or values are read rightly, or stop with the columns that are in doubt."""

import json

import pytest

from streamer.events import Checkin, Deletion, Item, Post
from streamer.units import iso
from tests.support.basics import ROOT

CASES = ROOT / "tests/cases/faults"
THREE = [("a", "kettle", 5), ("a", "toaster", 3), ("b", "kettle", 4)]
RECORDS = [{"user": user, "item": item, "rating": stars} for user, item, stars in THREE]


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("outscraper.csv", "stars", [1, 5, 5]),
        ("datafiniti.csv", "item", ["p1", "p1", "p2"]),
        ("datafiniti.csv", "stars", [5, 1, 4]),
        ("datafiniti.csv", "id", [None] * 3),
        ("trustpilot.csv", "user", ["c1", "c2", "c1"]),
        ("trustpilot.csv", "stars", [1, 5, 4]),
        ("multiline-cell.csv", "stars", [4, 5, 2]),
        ("unrated-nan.jsonl", "stars", [5, None, None]),
        ("recbole.inter", "item", ["11", "12", "11"]),
        ("item-isbn.csv", "item", ["0000000011", "000000002X", "0000000011"]),
        ("item-app-id.csv", "item", ["7001", "7002", "7001"]),
        ("wrapped.json", "stars", [5, 3, 4]),
        ("mongo-export.jsonl", "user", [f"{n:024x}" for n in (10, 10, 11)]),
        ("stars-in-words.csv", "stars", [5, 3, 4]),
        ("parquet-parts", "stars", [5, 3, 4]),
    ],
)
def test_an_export_gives_its_three_posts(read, name, field, values):
    assert read(CASES / name).values(field) == values


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("outscraper.csv", "2024-03-16T10:00:00Z"),
        ("datafiniti.csv", "2024-03-03T00:00:00Z"),
        ("trustpilot.csv", "2024-03-03T10:00:00Z"),
        ("go-times.csv", "2021-03-06T05:06:07Z"),
        ("date-and-time-columns.csv", "2024-03-03T12:05:00Z"),
        ("mongo-export.jsonl", "2024-03-03T10:00:00Z"),
    ],
)
def test_an_export_keeps_its_times(read, name, last):
    assert iso(read(CASES / name).values("time")[2]) == last


@pytest.mark.parametrize(
    ("name", "flags", "advice"),
    [
        ("goodreads-library.csv", {"mapping": {"stars": "My Rating"}}, "--set user="),
        ("woocommerce-guests.csv", {}, "--map user=comment_author"),
        ("three-reviews.tar.gz", {}, "unpack it"),
    ],
)
def test_an_export_that_needs_a_decision_says_which(fault, name, flags, advice):
    assert advice in fault(CASES / name, **flags)


def test_the_format_of_a_date_leaves_its_time_of_day(read):
    outcome = read("user,item,stars,Date,Time\na,k,5,01/03/2024,9:15 PM\n", time_format="%d/%m/%Y")
    assert iso(outcome.values("time")[0]) == "2024-03-01T21:15:00Z"


def test_items_behind_a_path_are_not_taken_for_one_item(read):
    records = [{"user": "a", "on": {"id": n}, "stars": 4, "written_on": f"2024-03-0{n}"} for n in (1, 2)]
    assert read(json.dumps(records), mapping={"item": "on.id"}).values("item") == ["1", "2"]


def test_guests_are_told_apart_by_the_column_that_is_advised(read):
    posts = read(CASES / "woocommerce-guests.csv", mapping={"user": "comment_author"}).events
    assert len({post.user for post in posts if post.text and post.time}) == 4


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("user,item,stars,rating\na,h,3,5\nb,g,4,1", "'stars' and 'rating'"),
        ("user,item,rating,score\na,h,3,5\nb,h,4,1", "'rating' and 'score'"),
        ("user,item,review_score,rating\na,h,4.5,5\nb,h,4.5,1", "'review_score' and 'rating'"),
        ("user,item,text,stars,rating\na,h,Good,,5", "'stars' and 'rating'"),
        ("user,item,review,content\na,h,Poor,It leaks", "'review' and 'content'"),
        ("user,item,text,review_text\na,h,A kettle,It leaks", "'text' and 'review_text'"),
        ("user,item_id,product_id,stars\na,1,k,5\nb,2,k,4", "'item_id' and 'product_id'"),
        ("user,business_id,product_id,stars\na,s,k,5\nb,s,t,4", "'business_id' and 'product_id'"),
        ("user,user_id,item,stars\nJo,1,k,5\nJo,2,k,4", "'user' and 'user_id'"),
        ("author,username,item,stars\nWriter,a,k,5", "'author' and 'username'"),
        ("id,review_id,user,item,stars\n1,r1,a,k,5", "'id' and 'review_id'"),
        (
            "user,item,stars,created_at,review_date\na,k,5,2024-06-01,2020-01-01",
            "'created_at' and 'review_date'",
        ),
        ("user,item,stars,time,date\na,k,5,2 weeks ago,2020-01-01", "'time' and 'date'"),
        ("user,item,rating,text,mark\na,h,4.6,Bad,1\nb,h,4.6,Good,5", "like the item's average"),
        ("user,item,rating,stars_given\na,k,4.6,1\nb,t,3.8,5", "'rating' and 'stars_given'"),
        ("user,item,stars,stars_review\na,k,4.6,1\nb,k,4.6,5", "'stars' and 'stars_review'"),
        ("user,item,rating,user_stars\na,k,4,1\nb,t,3,5", "'rating' and 'user_stars'"),
        ("user,item,rating,rating_2\na,k,4,1\nb,k,4,5", "'rating' and 'rating_2'"),
        ("author,item,stars\nAnonymous,k,5\nAnonymous,t,1", "--map user=author to count them as one"),
        ("userName,item,score\nA Google user,k,5\nA Google user,k,1", "one user of different people"),
        ("user,item,stars,written_on\na,k,1,2024-06-01\na,k,5,2024-01-01", "--map time=written_on"),
        ("product_id,title,stars_given,who\nk,Kettle,1,a\nk,Kettle,5,b", "--kind item"),
        ("product_id,title,reviewer_name,mark\nk,Poor,Jo,1", "--kind item"),
        ("Const,Your Rating,Date Rated,Title,IMDb Rating\ntt1,8,2024-01-01,Fog,6.9", "--set user="),
        ("Date,Name,Year,Letterboxd URI,Rating\n2024-01-01,Fog,1999,x,3.5", "--set user="),
    ],
)
def test_columns_that_could_be_misread_stop_the_file(fault, content, said):
    assert said in fault(content)


@pytest.mark.parametrize(
    "content",
    [
        "user_id,username,item,stars\na,Jo,k,5",
        "user,product_id,sku,stars\na,k,k-red,5",
        "user,item,location_id,stars\na,k,shop,5",
        "user,item,stars,rating\na,k,5,5.0",
        "user,item,stars,rating\na,k,5,PG-13",
        "user,item,review,comments,stars\na,k,Good,12,5",
        "user,item,stars,timestamp,date\na,k,5,1709287200,2024-03-01",
        "user,item,overall,rating_service\na,k,5,3",
        "user,item,rating,average_rating,rating_count\na,k,5,4.3,120",
        "user,item,rating,reviewer_score\na,k,4.2,5",
    ],
)
def test_a_second_name_that_leaves_no_doubt_stops_nothing(read, content):
    assert read(content).values("user", "item", "stars") == [("a", "k", 5)]


@pytest.mark.parametrize("flags", [{"mapping": {"stars": "rating"}}, {"ignore": ["stars"]}])
def test_a_flag_settles_which_column_is_meant(read, flags):
    outcome = read("user,item,stars,rating\na,h,3,5\nb,g,4,1", **flags)
    assert outcome.values("stars") == [5, 1]
    assert outcome.reader.columns["stars"] == "rating"


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("stars", "Rated 4 out of 5 stars", 4),
        ("stars", "4,0 von 5 Sternen", 4),
        ("stars", "3.5/5", 3.5),
        ("stars", "1 star", 1),
        ("stars", "FOUR", 4),
        ("stars", "★★★½", 3.5),
        ("stars", "★★☆☆☆", 2),
        ("time", "2024-03-01 11:00:00.5 +0100 CET m=+0.01", 1709287200_500000),
        ("time", "Fri Mar 01 2024 11:00:00 GMT+0100 (Central European Standard Time)", 1709287200_000000),
        ("time", "2024-03-01T11:00+01:00[Europe/Paris]", 1709287200_000000),
        ("time", "Reviewed in the United States on March 1, 2024", 1709251200_000000),
        ("time", {"$date": {"$numberLong": "1709287200000"}}, 1709287200_000000),
        ("stars", {"$numberDouble": "4.5"}, 4.5),
    ],
)
def test_a_value_is_read_as_its_exporter_spells_it(read, column, cell, value):
    assert read(json.dumps({"user": "u", "item": "i", "text": "ok", column: cell})).values(column) == [value]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrapped",
    [
        {"reviews": RECORDS},
        {
            "status": {"code": 200},
            "message": "ok",
            "response": {"links": [{"a": 1}], "data": RECORDS},
            "next": 2,
        },
    ],
)
def test_the_list_in_a_wrapper_holds_the_records(read, wrapped, indent):
    pages = json.dumps(wrapped, indent=indent) + "\n"
    assert read(pages * 2).values("user", "item", "stars") == THREE * 2


def test_a_wrapper_may_be_far_larger_than_a_record(read):
    records = [{"user": n, "item": "i", "text": "x" * 9_000} for n in range(400)]
    assert len(read(json.dumps({"reviews": records})).values("user")) == 400


def test_an_item_with_its_reviews_is_read_as_the_kind_that_is_given(read, fault):
    content = json.dumps({"asin": "k", "title": "Kettle", "reviews": [{"user": "a", "rating": 2}]})
    assert "--kind" in fault(content)
    assert read(content, Post).values("user", "item", "stars") == [("a", "k", 2)]
    assert read(content, Item).values("title") == ["Kettle"]


def test_a_review_with_replies_is_no_wrapper(read):
    assert read(json.dumps(RECORDS[0] | {"replies": [{"user": "z", "text": "Yes"}]})).values("user") == ["a"]


@pytest.mark.parametrize(
    ("content", "actions"),
    [
        (CASES / "checkin-dismiss.jsonl", ["visit", "dismiss", "dismiss", "dismiss"]),
        ("user,item,action\na,k,View\na,k,\n", ["view", "visit"]),
        ("timestamp,visitorid,event,itemid\n1433221332117,1,addtocart,2\n", ["cart"]),
        ("user,item,Event Type\na,k,BUY\n", ["purchase"]),
    ],
)
def test_a_file_with_actions_holds_checkins(read, content, actions):
    outcome = read(content)
    assert outcome.reader.model is Checkin
    assert outcome.values("action") == actions
    assert "action" in outcome.reader.columns


def test_a_catalogues_own_id_comes_before_its_other_codes(read):
    assert read("id,imdb_id,isbn,title\n7,tt1,007,Fog\n").values("item") == ["7"]


@pytest.mark.parametrize("column", ["type", "action"])
@pytest.mark.parametrize("word", ["restaurant", "dislike", "order"])
def test_a_file_with_texts_holds_posts_whatever_their_type(read, column, word):
    assert read(f"user,item,text,{column}\na,k,Good,{word}\n").reader.model is Post


def test_ratings_of_aspects_are_no_ambiguity_beside_stars_that_vary(read):
    content = "user,item,rating,rating_service,cleanliness_rating\na,h,4.5,3,4\nb,h,2,1,5"
    assert read(content).values("stars") == [4.5, 2]


@pytest.mark.parametrize(
    "content",
    [
        "product_id,title,size\nk,Shirt,S\nk,Shirt,M",
        '{"asin": "k", "title": "Shirt", "reviews": "12 reviews"}',
    ],
)
def test_a_catalogue_may_have_variants_and_a_count_of_reviews(read, content):
    assert set(read(content).values("item", "title")) == {("k", "Shirt")}


@pytest.mark.parametrize("names", ["review_date,review_time", "date,event_time", "day,time"])
def test_a_time_of_day_joins_its_date_under_any_name(read, names):
    outcome = read(
        f"user,item,stars,{names}\na,k,5,2024-03-01,09:00:00",
        mapping={"time": "day"} if "day" in names else {},
    )
    assert iso(outcome.values("time")[0]) == "2024-03-01T09:00:00Z"


def test_a_date_with_its_own_time_of_day_takes_no_other(read):
    outcome = read("user,item,stars,timestamp,review_time\na,k,5,1709283600,10:00\n")
    assert iso(outcome.values("time")[0]) == "2024-03-01T09:00:00Z"


@pytest.mark.parametrize(
    "content",
    ["user,post\na,\n", "user,post\na,NULL\n", "user,item\n,k\n", '{"user": "a", "post": NaN}'],
)
def test_an_empty_cell_does_not_widen_a_deletion(read, content):
    outcome = read(content, Deletion)
    assert outcome.events == []
    assert "is empty" in outcome.refused[0].cause


def test_an_unknown_column_stops_a_table_of_deletions_unless_it_is_to_be_ignored(read, fault):
    assert "'why'" in fault("user,why\na,asked\n", Deletion)
    assert read("user,why\na,asked\n", Deletion, ignore=["why"]).values("user") == ["a"]
    assert read("a,asked\n", Deletion, columns=["user", "_"]).values("user") == ["a"]
