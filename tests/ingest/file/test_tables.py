import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from streamer.errors import StreamerError
from streamer.events import Checkin, Post

CLEAN = 'user,item,stars,text\nann,007,4.5,"Good, ""very"" good"\nbob,b,2,Bad\n'
ROWS = [("ann", "007", 4.5, 'Good, "very" good'), ("bob", "b", 2, "Bad")]
SAVED_AS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "title": "Each user and item, by rating\nExported,2024\n\n" + CLEAN,
    "repeated header": CLEAN.replace("bob", "\ufeffUser,Item,Stars,Text\nbob"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "padded": ' User , ITEM , stars , text \n ann , 007 , 4.5 , "Good, ""very"" good" \nbob ,b,2, Bad \n',
    "semicolons": 'user;item;stars;text\nann;007;4,5;"Good, ""very"" good"\nbob;b;2;Bad\n',
    "sep line": 'sep=^\nuser^item^stars^text\nann^007^4,5^Good, "very" good\nbob^b^2^Bad\n',
    "pipes": 'user|item|stars|text\nann|007|4.5|Good, "very" good\nbob|b|2|Bad\n',
    "tabs": 'user\titem\tstars\ttext\nann\t007\t4.5\t"Good, ""very"" good"\nbob\tb\t2\tBad\n',
    "spaces": 'user  item stars text\nann   007  4.5   "Good, ""very"" good"\nbob   b    2     Bad\n',
    "index column": ',user,item,stars,text\n0,ann,007,4.5,"Good, ""very"" good"\n1,bob,b,2,Bad\n',
}


class OnlyText(BaseModel):
    text: str


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    assert read(SAVED_AS[form]).values("user", "item", "stars", "text") == ROWS


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " ", "::", "|"])
def test_columns_name_a_file_with_no_header(read, delimiter):
    text = "1,10,4\n2,20,5\n".replace(",", delimiter)
    assert read(text, columns=["user", "item", "stars"]).values("item", "stars") == [("10", 4), ("20", 5)]


def test_a_header_is_skipped_when_columns_are_named_anyway(read):
    assert read("user_id,venue\na,b\n", Checkin, columns=["user", "item"]).values("user") == ["a"]


def test_an_underscore_names_a_column_to_ignore(read):
    outcome = read("1 2 1\n", columns=["user", "to", "_"], fixed={"kind": "friend"})
    assert outcome.values("user", "to", "kind", "count") == [("1", "2", "friend", 1)]
    assert outcome.reader.ignored == set()


def test_too_few_column_names_are_an_error_with_the_real_count(fault):
    assert "the 2 columns that --columns names, but 3" in fault("1 2 1\n1 3 1\n", columns=["user", "to"])


def test_a_file_with_no_header_asks_for_columns(fault):
    assert "--columns" in fault("1,2,3\n4,5,4\n", Post)


def test_an_unusual_delimiter_can_be_given(read):
    assert read("user~item~stars\na~b~3\n", delimiter="~").values("stars") == [3]


def test_one_column_keeps_its_commas_and_its_words_are_no_header(read):
    texts = ["Good, very good", '"Best" so far', "my review comment"]
    assert read("text\n" + "\n".join(texts), OnlyText).values("text") == texts


def test_a_title_that_is_also_a_column_name_is_not_the_header(read):
    assert read("Comments\nmood,text\n1,Good\n2,Bad\n", OnlyText).values("text") == ["Good", "Bad"]


def test_data_above_the_header_is_refused_not_dropped(read):
    outcome = read("a,b,3\nuser,item,stars\nc,d,4\n")
    assert [(r.line, r.cause) for r in outcome.refused] == [(1, "the row stands above the header")]


def test_ragged_rows_are_refused_with_the_lines_they_start_on(read):
    outcome = read('user,item,text\na,b,"two\nlines"\nc,d\ne,f,good, cheap\ng,h,fine\n')
    assert [event.text for event in outcome.events] == ["two\nlines", "fine"]
    assert [(r.line, r.cause, r.record) for r in outcome.refused] == [
        (4, "the row has too few cells", "c,d"),
        (5, "the row has too many cells", "e,f,good, cheap"),
    ]


def test_two_columns_of_one_name_matter_only_if_it_is_used(read, fault):
    assert "two columns named 'stars'" in fault("user,item,stars,Stars\na,b,1,5\n")
    assert read("user,item,stars,note,note\na,b,1,x,y\n").values("stars") == [1]


@pytest.mark.parametrize(
    "later", ["c,d,fine\n", 'c,d,"fine"\n', 'c,d,a good 12"\n', "c,d,fine\n" * 120_000], ids=len
)
def test_an_unclosed_quote_stops_the_file_at_its_line(fault, later):
    assert "line 3: a quote is not closed" in fault(f'user,item,text\nx,y,ok\na,b,"oops\n{later}')


def test_a_stray_quote_within_a_line_refuses_only_that_row(read):
    outcome = read('user,item,text\na,b,"Best" pizza\nc,d,fine\n')
    assert [r.line for r in outcome.refused] == [2]
    assert [event.user for event in outcome.events] == ["c"]


def test_a_text_of_several_lines_in_the_first_column_is_one_row(read):
    assert read('text,user,item\n"Good, cheap, fast\nreally",a,b\n').values("user") == ["a"]


@pytest.mark.parametrize(
    "text",
    ["Yes, good\nIt has 1,000 pages", "Thanks a lot,\nand more,too", "Fine, yes\nWell, no", "Fine\nThanks,"],
)
@pytest.mark.parametrize("form", ['user,text\nu,"{}"\n', 'text,user\n"{}",u\n'])
def test_prose_with_a_comma_on_each_line_is_not_taken_for_several_rows(read, form, text):
    assert read(form.format(text), OnlyText).values("text") == [text]


def test_unquoted_tabs_keep_their_stray_quotes(read):
    texts = ['"never closed', "plain", 'a 12"', '"Best" pizza', '"open at the end']
    content = "".join(f"u\ti\t{text}\n" for text in texts)
    assert read(content, columns=["user", "item", "text"]).values("text") == texts


@settings(max_examples=300, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(',;\t"\n\r ab1{}[]:\0', max_size=60),
    st.sampled_from(["", "user,item,text\n", "user\titem\ttext\n"]),
)
def test_any_text_is_read_or_turned_down_in_a_sentence(read, body, header):
    try:
        outcome = read(header + body, Post)
    except StreamerError as error:
        assert str(error).endswith(".")
    else:
        assert len(outcome.events) + len(outcome.refused) <= len(body)


@settings(max_examples=100, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from(["a", '"', ", ", "; ", "\n", " "])), max_size=4),
    st.sampled_from(",;\t"),
)
def test_prose_written_by_a_csv_library_comes_back_whole(read, parts, delimiter):
    texts = [f"x{''.join(part)}y" for part in parts]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(
        [["user", "item", "text"]] + [["u", "i", t] for t in texts]
    )
    assert read(file.getvalue()).values("text") == texts
