"""The column names of well-known exports, with made-up rows."""

import json

import pytest

from streamer.events import Checkin, Deletion, Interaction, Item, Post, Vote

TIME = 1_400_000_000
POST = Post(user="u", item="i", text="Good", stars=4, time=TIME)
PLACE = Item(item="i", title="Cafe", categories=["Food", "Tea"], lat=1.5, lon=-2.5)
PRODUCT = Item(item="i", title="Kettle", categories=["Home", "Tea"])

EXPORTS = {
    "amazon 2014": (
        '{"reviewerID": "u", "asin": "i", "helpful": [2, 3], "reviewText": "Good", "overall": 4.0, '
        '"summary": "s", "unixReviewTime": 1400000000, "reviewTime": "05 13, 2014"}',
        POST.model_copy(update={"helpful": 2}),
    ),
    "amazon 2018": (
        '{"overall": 4.0, "vote": "1,000", "reviewerID": "u", "asin": "i", "reviewText": "Good", '
        '"unixReviewTime": 1400000000}',
        POST.model_copy(update={"helpful": 1000}),
    ),
    "amazon 2023": (
        '{"rating": 4.0, "title": "s", "text": "Good", "asin": "v", "parent_asin": "i", "user_id": "u", '
        '"timestamp": 1400000000000, "helpful_vote": 0}',
        POST,
    ),
    "amazon 2014 metadata": (
        "{'asin': 'i', 'title': 'Kettle', 'categories': [['Home', 'Tea'], ['Home']]}",
        PRODUCT,
    ),
    "amazon 2018 metadata": (
        '{"category": ["Home", "Tea"], "title": "Kettle", "date": "<div>", "asin": "i"}',
        PRODUCT,
    ),
    "amazon 2023 metadata": (
        '{"main_category": "All", "title": "Kettle", "average_rating": 4.5, "categories": ["Home", "Tea"], '
        '"parent_asin": "i"}',
        PRODUCT,
    ),
    "yelp review": (
        '{"review_id": "r", "user_id": "u", "business_id": "i", "stars": 4, "useful": 1, "text": "Good", '
        '"date": "2014-05-13 16:53:20"}',
        POST.model_copy(update={"helpful": 1, "id": "r"}),
    ),
    "yelp tip": (
        '{"user_id": "u", "business_id": "i", "text": "Good", "date": "2014-05-13 16:53:20"}',
        POST.model_copy(update={"stars": None}),
    ),
    "yelp business": (
        '{"business_id": "i", "name": "Cafe", "latitude": 1.5, "longitude": -2.5, "stars": 4.5, '
        '"categories": "Food, Tea"}',
        PLACE,
    ),
    "google review": (
        '{"user_id": "u", "name": "A", "time": 1400000000000, "rating": 4, "text": "Good", "resp": null, '
        '"gmap_id": "i"}',
        POST,
    ),
    "google metadata": (
        '{"name": "Cafe", "gmap_id": "i", "latitude": 1.5, "longitude": -2.5, "category": ["Food", "Tea"], '
        '"avg_rating": 4.5}',
        PLACE,
    ),
    "movielens ratings": (
        "userId,movieId,rating,timestamp\nu,i,4.0,1400000000",
        POST.model_copy(update={"text": None}),
    ),
    "movielens movies": ("movieId,title,genres\ni,Kettle,Home|Tea", PRODUCT),
    "movielens no genres": (
        "movieId,title,genres\ni,Kettle,(no genres listed)",
        Item(item="i", title="Kettle"),
    ),
    "described catalogue": (
        "sku,name,desc,link,image_url,alias,Handle,address\n"
        'i,Cafe,"Small, warm",/i,[\'/i.png\'],Caff|The Caf,\'@cafe,"1 Mill St, Ely"',
        Item(
            item="i",
            title="Cafe",
            description="Small, warm",
            url="/i",
            image="/i.png",
            aliases=["Caff", "The Caf", "@cafe", "1 Mill St, Ely"],
        ),
    ),
    "an address that is no alias": (
        '{"item": "i", "title": "Cafe", "address": {"city": "Ely"}, "hashtags": ["#cafe"]}',
        Item(item="i", title="Cafe", aliases=["#cafe"]),
    ),
    "visits": ("user,venue,count\nu,i,2.0", Checkin(user="u", item="i", count=2)),
    "ties": ("from,to,type\na,b,Like", Interaction(user="a", to="b", kind="like")),
    "votes": ("voter,review_id,vote\nu,r,-1", Vote(user="u", post="r", value=-1)),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_a_well_known_export_needs_no_flags(read, export):
    content, event = EXPORTS[export]
    outcome = read(content)
    assert outcome.reader.model is type(event)
    assert [found.model_dump() for found in outcome.events] == [event.model_dump()]


def test_yelp_users_become_one_friendship_for_each_friend(read):
    users = [
        {"user_id": "a", "friends": "b, c"},
        {"user_id": "b", "friends": "None"},
        {"user_id": "c", "friends": ["a"]},
    ]
    outcome = read("\n".join(json.dumps(user | {"name": "N", "useful": 3}) for user in users))
    assert outcome.values("user", "to", "kind") == [
        ("a", "b", "friend"),
        ("a", "c", "friend"),
        ("c", "a", "friend"),
    ]
    assert outcome.reader.ignored == {"name", "useful"}


def test_numbered_friends_in_a_csv_are_not_one_large_number(read):
    assert read('user_id,friends\n1,"101,102"\n2,\n').values("to") == ["101", "102"]


def test_half_stars_are_read_on_the_given_scale(read):
    outcome = read("1::2::0.5\n1::3::5\n", columns=["user", "item", "stars"], scale=(0.5, 5))
    assert outcome.values("stars") == [1, 5]


@pytest.mark.parametrize("header", ["user,item", "user", "user,item,text,count", "user,post"])
def test_columns_that_do_not_settle_the_kind_ask_for_it(fault, header):
    assert "--kind" in fault(header + "\n")


def test_deletions_are_read_only_when_asked_for(read):
    assert read("user\nann\n", Deletion).values("user") == ["ann"]


@pytest.mark.parametrize(
    ("header", "model", "advice"),
    [
        ("who,item,stars", None, "--map user="),
        ("user,item,mood", Post, "--map text="),
        ("a,b", Deletion, "--map user="),
    ],
)
def test_a_missing_column_names_the_flag_that_supplies_it(fault, header, model, advice):
    assert advice in fault(header + "\n", model)


def test_mapped_and_set_fields_count_towards_the_kind(read):
    outcome = read(
        '{"by": {"id": 7}, "said": "Good"}', mapping={"user": "by.id", "text": "said"}, fixed={"item": "i"}
    )
    assert outcome.values("user", "item", "text") == [("7", "i", "Good")]


def test_a_mapped_column_that_is_absent_is_an_error(fault):
    assert "no column 'wen' for --map time" in fault("user,item,stars,when\n", mapping={"time": "wen"})
