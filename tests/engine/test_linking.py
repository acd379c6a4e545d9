"""Posts that leave out their item."""

import random
from itertools import permutations

import pytest

from streamer import Checkin, Deletion, Engine, Item, Post
from streamer.engine.offline import dump_lines
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import live_stamps
from streamer.errors import RefusedError
from streamer.sample import Community
from streamer.store.dump import read_dump

CATALOGUE = [
    Item(
        item="cafe",
        title="Quillmoss Cafe",
        aliases=["@quillmoss", "#plumtart"],
        url="https://quillmoss.example",
    ),
    Item(item="diner", title="Fennelwick Diner", aliases=["@fennelwick@town.example", "The Wick"]),
    Item(item="kettle", title="Blue Kettle", url="https://shop.example/p?id=7"),
    Item(item="pan", title="Crème Pan", url="https://shop.example/p?id=8"),
    Item(item="leeds", title="Tarnbrook Bakery (Leeds)"),
    Item(item="york", title="Tarnbrook Bakery", description="Bread from the oven, in York."),
    Item(item="up", title="Up (2009)"),
    Item(item="it", title="It (2017)"),
    Item(item="bosses", title="Horrible Bosses (2011)"),
    Item(item="frozen", title="Frozen (2013)"),
    Item(item="frozen2", title="Frozen II (2019)"),
    Item(item="crow", title="Crow, The: Wicked Prayer (2005)"),
    Item(item="dune84", title="Dune (1984)"),
    Item(item="dune21", title="Dune (2021)"),
    Item(item="spirited", title="千と千尋の神隠し"),
]


@pytest.fixture(scope="module")
def described():
    with Engine() as engine:
        engine.add(CATALOGUE, sync=False)
        yield engine


@pytest.fixture
def engine(engine):
    engine.add(CATALOGUE, sync=False)
    return engine


def verdicts(engine, text):
    """`+` is praise, `-` a complaint and `?` interest."""
    (found,) = engine.mentions([text])
    return " ".join(each["item"] + ("?" if not each["read"] else "-+"[each["stars"] > 3]) for each in found)


def posts(engine):
    return sorted((post.item, post.action, post.written) for post in engine._state.store.facts("posts"))


def items(engine):
    return [item for item, _, _ in posts(engine)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lovely tart at Quillmoss Cafe", "cafe+"),
        ("lovely tart at quillmoss café", "cafe+"),
        ("Quillmoss's tart is lovely", "cafe+"),
        ("@Quillmoss your tart was awful", "cafe-"),
        ("@fennelwick, your soup was awful", "diner-"),
        ("Awful soup, @fennelwick@town.example.", "diner-"),
        ("Great soup at The Wick", "diner+"),
        ("So good! #PlumTart", "cafe+"),
        ("So good! #HorribleBosses", "bosses+"),
        ("Great menu: https://www.Quillmoss.example/menu?utm_source=x.", "cafe+"),
        ("Great tart (quillmoss.example)", "cafe+"),
        ("Broke in a day, awful https://shop.example/p?id=8&ref=feed", "pan-"),
        ("I love my Creme Pan", "pan+"),
        ("I loved Up", "up+"),
        ('"It" is terrible', "it-"),
        ("Frozen 2 was dull", "frozen2-"),
        ("Saw Frozen 3 times, wonderful", "frozen+"),
        ("I hated The Crow", "crow-"),
        ("@quillmoss@any.example is awful", "cafe-"),
        ("千と千尋の神隠しを見た 😍", "spirited+"),
    ],
)
def test_an_item_is_found_by_any_of_its_names(described, text, expected):
    assert verdicts(described, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "It is great. Up we go, I loved it",
        "I LOVED IT",
        "I saw the last one, It was great",
        "@fennelwick@other.example is awful",
        "I love Quillmoss Jones",
        "The peas were frozen",
        "my old blue kettle broke",
        "@quillmossy and #plumtarts",
        "Write to me@quillmoss.example",
        "https://shop.example/p?id=70 https://not-quillmoss.example https://else.example/quillmoss.example",
        "Frozen 3 is great",
        "Frozen (2010) is grim",
        "Tarnbrook Bakery is wonderful",
    ],
)
def test_ordinary_words_near_misses_and_unsettled_namesakes_link_nothing(described, text):
    assert verdicts(described, text) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Loved Frozen II, but Horrible Bosses was awful", "frozen2+ bosses-"),
        ("Loved Quillmoss Cafe and Fennelwick Diner", "cafe+ diner+"),
        ("Quillmoss Cafe and Fennelwick Diner were awful", "cafe- diner-"),
        ("Loved Quillmoss Cafe and Fennelwick Diner was awful", "cafe+ diner-"),
        ("Loved Quillmoss Cafe, hated Fennelwick Diner", "cafe+ diner-"),
        ("Went to Quillmoss Cafe. Awful. Then Fennelwick Diner. Wonderful!", "cafe- diner+"),
        ("Quillmoss Cafe is much better than Fennelwick Diner", "cafe+ diner?"),
        ("Tarnbrook Bakery is awful, but Quillmoss Cafe is lovely", "cafe+"),
        ("Saw Horrible Bosses today", "bosses?"),
        ("Is Quillmoss Cafe any good?", "cafe?"),
        ("anyone know if Quillmoss Cafe is good", "cafe?"),
        ("I would love to try Quillmoss Cafe, it looks great", "cafe?"),
        ("I heard Quillmoss Cafe is great, but Fennelwick Diner was awful", "cafe? diner-"),
        ("Loved Quillmoss Cafe, have you been? Is Fennelwick Diner good?", "cafe+ diner?"),
        ("Tarnbrook Bakery in York is wonderful", "york+"),
        ("In Leeds today. Tarnbrook Bakery is awful", "leeds-"),
        ("Dune (1984) was awful, but Dune (2021) is great", "dune84- dune21+"),
        ("The 1984 Dune was awful", "dune84-"),
        ("Dune was awful", "dune21?"),
    ],
)
def test_each_item_is_rated_by_the_words_about_it(described, text, expected):
    assert verdicts(described, text) == expected


def test_any_text_is_read_without_a_fault(described):
    rng = random.Random(0)
    pieces = [
        *"@#&.?,'\"-/:( \n\ufffc😍千",
        "Up",
        "Dune",
        "@quillmoss",
        "and",
        "but",
        "www.",
        "://",
        "s",
        "1984",
    ]
    pieces += ["Blue Kettle", "heard ", "want to see ", "&amp;", "\U0010ffff"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 25))) for _ in range(2000)]
    found = described.mentions([*texts, "a." * 50_000, "Loved Up, " * 10_000])
    assert found[:2000:20] == [described.mentions([text])[0] for text in texts[::20]]


def test_a_namesake_that_nearly_everyone_has_is_the_one_meant(engine):
    engine.add([Post(user=number, item="dune84", stars=4) for number in range(10)], sync=False)
    assert verdicts(engine, "Dune was awful") == "dune84-"


def test_opinions_are_ratings_and_interest_leaves_an_item_recommendable(engine):
    text = "Loved Quillmoss Cafe, but Fennelwick Diner was awful. Is Blue Kettle good?"
    engine.add([Post(user="ann", text=text), Post(user="bob", item="kettle", stars=5)])
    assert engine.item("cafe")["mean"] > 4 and engine.item("diner")["mean"] < 2
    assert [review["text"] for review in engine.reviews("diner")["reviews"]] == [text]
    assert (engine.item("kettle")["ratings"], engine.item("kettle")["reviews"]) == (1, 0)
    assert "kettle" in [entry["item"] for entry in engine.recommend("ann")["items"]]


def test_stars_go_with_an_only_item_and_a_given_item_wins(engine):
    engine.add(
        [
            Post(user="ann", text="Quillmoss Cafe", stars=2),
            Post(user="ann", text="Loved Up, but Fennelwick Diner was awful", stars=5),
            Post(user="ann", item="pan", text="Better than my Blue Kettle"),
            Checkin(user="ann", text="Lunch at Tarnbrook Bakery, Leeds"),
        ]
    )
    assert items(engine) == ["cafe", "diner", "leeds", "pan", "up"]
    assert (engine.item("cafe")["mean"], engine.item("leeds")["visits"]) == (2, 1)
    assert engine.item("diner")["mean"] < 2


def test_a_post_that_names_nothing_is_refused_and_its_call_stores_nothing(engine):
    with pytest.raises(RefusedError, match=r"entry 3: .* names no known"):
        engine.add(
            [Item(item="new", title="Marrowgate"), Post(user="a", text="Loved Up"), Post(user="a", text="Hm")]
        )
    assert not posts(engine) and verdicts(engine, "Loved Marrowgate") == ""


def test_the_linker_follows_the_catalogue(engine):
    engine.add(
        [
            Item(item="new", title="Marrowgate", aliases=["Marrowgate"]),
            Post(user="a", text="Loved Marrowgate"),
        ]
    )
    assert items(engine) == ["new"]
    engine.add([Item(item="new", title="Ottershaw"), Deletion(item="york"), Deletion(item="frozen2")])
    assert verdicts(engine, "Loved Marrowgate") == verdicts(engine, "Loved Ottershaw") == "new+"
    assert verdicts(engine, "Loved Tarnbrook Bakery, but Frozen II was dull") == "leeds+"
    engine.add([Item(item="new", aliases=[]), *[Item(item=n, title=f"Marrow No. {n}") for n in range(2000)]])
    assert verdicts(engine, "Loved Marrowgate") == ""
    assert verdicts(engine, "Loved Ottershaw and Marrow No. 1999") == "new+ 1999+"


VERSIONS = [
    "Loved Quillmoss Cafe and Up",
    "Seen Up? Fennelwick Diner was awful",
    "Hated Fennelwick Diner and Frozen",
]


@pytest.mark.parametrize("times", [(10**9, 10**9 + 1, 10**9 + 2), (10**9,) * 3])
def test_the_links_of_only_one_version_stay_in_whatever_order_they_arrive(engine, times):
    outcomes = set()
    for user, order in enumerate(permutations(range(3))):
        events = [Post(user=user, id="p", text=VERSIONS[at], time=times[at]) for at in order]
        facts = engine.links.link(facts_of(events, live_stamps(3))).facts
        random.Random(user).shuffle(facts)
        for some in [facts] if user % 2 else [[fact] for fact in facts * 2]:
            engine.apply(some)
        outcomes.add(
            tuple((post.item, post.written) for post in engine._state.store.facts("posts", str(user)))
        )
    (outcome,) = outcomes
    winner = VERSIONS[2] if times[0] < times[2] else max(VERSIONS)
    assert [text for _, text in outcome] == [winner] * 2


@pytest.mark.parametrize(
    ("last", "left"),
    [
        (Post(user="ann", id="p", text="Loved Blue Kettle"), ["kettle"]),
        (Post(user="ann", id="p", text="Never mind"), []),
        (Post(user="ann", id="p", item="up", stars=3), ["up"]),
        (Deletion(user="ann", post="p"), []),
        (Deletion(user="ann", post="p", item="up"), ["diner"]),
    ],
)
def test_an_edit_or_deletion_reaches_every_link_after_a_restart(tmp_path, last, left):
    with Engine(tmp_path) as engine:
        engine.add([*CATALOGUE, Post(user="ann", id="p", text=VERSIONS[1])])
    with Engine(tmp_path) as engine:
        engine.add([last])
        assert items(engine) == left
        assert [item for item in ("diner", "kettle", "up") if engine.item(item)["users"]] == left


def test_a_dump_keeps_the_links(engine):
    engine.add([Post(user="ann", id="p", text=VERSIONS[1])])
    with dump_lines(engine.folder) as lines, Engine() as restored:
        restored.apply(read_dump(lines))
        assert (
            posts(restored) == posts(engine) == [("diner", "visit", VERSIONS[1]), ("up", "view", VERSIONS[1])]
        )


def test_no_linker_is_made_while_every_post_gives_its_item(engine):
    engine.add([Post(user="ann", item="cafe", text="Loved Up")])
    assert not engine.links.in_use


def test_every_raw_post_of_the_generated_town_names_its_places(engine):
    town = Community()
    engine.add(town.catalogue(), sync=False)
    texts = [town.next_raw_post().text for _ in range(5000)]
    assert [len(found) for found in engine.mentions(texts)] == [1 + text.count(", ") for text in texts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Loved Quillmoss Cafe hated Fennelwick Diner", "cafe+ diner-"),
        ("Quillmoss Cafe 😍 Fennelwick Diner 🤮", "cafe+ diner-"),
        ("Loved Frozen at Quillmoss Cafe", "frozen+ cafe+"),
        ("That place is worse than Quillmoss Cafe", "cafe?"),
        ("Tried @quillmoss. Not as good as Fennelwick Diner", "cafe- diner?"),
        ("RT @bob: Quillmoss Cafe is awful", "cafe?"),
        ("Quillmoss Cafe is awful RT @bob: I love Fennelwick Diner", "cafe- diner?"),
    ],
)
def test_words_about_something_else_or_by_someone_else_rate_no_item(described, text, expected):
    assert verdicts(described, text) == expected
