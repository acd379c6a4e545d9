import json

import pytest

from streamer.events import Item
from streamer.units import iso


def table(column, *cells, delimiter="\t"):
    rows = [["user", "item", "text", column], *(["u", "i", "ok", cell] for cell in cells)]
    return "".join(delimiter.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("column", "cell", "value"),
    [
        ("stars", "4,5", 4.5),
        ("stars", "４", 4),
        ("stars", "4.5E+00", 4.5),
        ("stars", "n/a", None),
        ("stars", "\\N", None),
        ("helpful", "3.0", 3),
        ("helpful", "1,234", 1234),
        ("helpful", "1\xa0234", 1234),
        ("helpful", "1.234.567", 1234567),
        ("helpful", "[13, 14]", 13),
        ("helpful", "NULL", 0),
        ("time", "NA", None),
        ("id", "420.0", "420"),
        ("id", "0042", "0042"),
        ("id", "1.10", "1.10"),
        ("id", "12e45", "12e45"),
        ("id", "NA", "NA"),
        ("id", "NULL", None),
    ],
)
def test_a_value_is_read_as_its_writer_meant_it(read, column, cell, value):
    assert read(table(column, cell)).values(column) == [value]


@pytest.mark.parametrize(
    ("column", "cell", "delimiter", "cause"),
    [
        ("stars", "1,234", "\t", "ambiguous"),
        ("helpful", "1,000", ";", "ambiguous"),
        ("helpful", "1.000", ",", "ambiguous"),
        ("stars", "#DIV/0!", ",", "not a number"),
        ("stars", "4" * 300, ",", "too long"),
        ("stars", "0.5", ",", "off the scale"),
        ("id", "1.38E+09", ",", "export the column as text"),
        ("id", "1,38E+09", ";", "export the column as text"),
        ("id", "1,384,719", "\t", "export the column as text"),
        ("time", "45323", ",", "spreadsheet's day number"),
        ("time", "45323,5", ";", "spreadsheet's day number"),
        ("time", "1.39E+09", ",", "lost digits"),
        ("time", "20140228", ",", "ambiguous"),
        ("time", "2014-02-28 10:00 EST", ",", "--time-format"),
        ("time", "31/02/2014", ",", "--time-format"),
        ("time", "Feb 2014", ",", "--time-format"),
    ],
)
def test_a_value_that_could_be_misread_is_refused(read, column, cell, delimiter, cause):
    outcome = read(table(column, cell, delimiter=delimiter))
    assert outcome.events == []
    assert cause in outcome.refused[0].cause


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("1393545600.0", "2014-02-28T00:00:00Z"),
        ("1393545600000", "2014-02-28T00:00:00Z"),
        ("2014/2/28", "2014-02-28T00:00:00Z"),
        ("02 3, 2014", "2014-02-03T00:00:00Z"),
        ("February 3rd, 2014", "2014-02-03T00:00:00Z"),
        ("03-Feb-2014", "2014-02-03T00:00:00Z"),
        ("2/2/2014", "2014-02-02T00:00:00Z"),
        ("2/28/2014 12:05 AM", "2014-02-28T00:05:00Z"),
        ("28.02.2014 13:05:09", "2014-02-28T13:05:09Z"),
        ("2014-02-28 13:05:09 UTC", "2014-02-28T13:05:09Z"),
        ("Fri, 28 Aug 2015 13:05:09 +0100", "2015-08-28T12:05:09Z"),
        ("Tue Apr 03 18:00:09 +0000 2012", "2012-04-03T18:00:09Z"),
    ],
)
def test_a_date_with_one_meaning_needs_no_flag(read, cell, time):
    assert [iso(micros) for micros in read(table("time", cell)).values("time")] == [time]


@pytest.mark.parametrize(("later", "first"), [("28/02/2024", "2024-02-01"), ("02/28/2024", "2024-01-02")])
def test_a_later_date_settles_the_order_of_day_and_month(read, later, first):
    times = read(table("time", *["01/02/2024"] * 3000, later)).values("time")
    assert [iso(micros)[:10] for micros in times] == [first] * 3000 + ["2024-02-28"]


@pytest.mark.parametrize(
    ("cells", "line"),
    [(["01/02/2024", "03/04/2024"], 2), (["28/02/2024", "02/28/2024"], 3), (["28/02/24"], 2)],
)
def test_dates_that_the_file_does_not_settle_ask_for_a_format(fault, cells, line):
    message = fault(table("time", *cells))
    assert f"line {line}" in message
    assert "--time-format" in message


@pytest.mark.parametrize(
    ("pattern", "cell", "day"),
    [
        ("%d/%m/%y", "01/02/24", "2024-02-01"),
        ("%Y%m%d", "20140228", "2014-02-28"),
        ("%s", "45323", "1970-01-01"),
    ],
)
def test_a_time_format_says_what_is_meant(read, pattern, cell, day):
    [time] = read(table("time", cell), time_format=pattern).values("time")
    assert iso(time).startswith(day)


def test_a_time_format_that_is_no_pattern_is_an_error(fault):
    assert "not a strptime pattern" in fault(table("time", "01/02/2024"), time_format="DD/MM/YYYY")


def test_places_take_decimal_commas_and_lists_as_pandas_writes_them(read):
    outcome = read("item;lat;lon;categories\na;40,730;−73,99;['Bars', 'Food']\n", Item)
    assert outcome.values("lat", "lon", "categories") == [(40.73, -73.99, ["Bars", "Food"])]


def test_a_refused_row_can_be_saved_fixed_and_read_again(read):
    [refusal] = read("user;item;stars;time;note\n42.0; a ;4,5;soon;x\n").refused
    assert refusal.record == {"user": "42", "item": "a", "stars": "4,5", "time": "soon", "note": "x"}
    assert "'soon'" in refusal.message
    fixed = json.dumps(refusal.record | {"time": ""})
    assert read(fixed).values("user", "item", "stars", "time") == [("42", "a", 4.5, None)]
