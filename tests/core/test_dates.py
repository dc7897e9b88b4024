import pytest

from pathfinder.core import clock, dates


@pytest.mark.parametrize(
    "text", ["2024-03-25", "2024. 3. 25.", "2024年3月25日", "25/03/2024", "March 25th, 2024", "25-Mar-24"]
)
def test_a_typed_date_and_a_published_date_are_read_alike(text):
    assert dates.find_date(text) == "2024-03-25"
    assert clock.stamp(dates.parse(text)) == "2024-03-25T00:00:00Z"


def test_a_time_and_a_zone_are_kept():
    assert clock.stamp(dates.parse("2024/3/25 9:30+09:00")) == "2024-03-25T00:30:00Z"


@pytest.mark.parametrize(("text", "date"), [("March 2024", "2024-03"), ("Posted 5 Mar 2024", "2024-03-05")])
def test_part_of_a_date_or_one_among_words_is_found_but_is_no_moment(text, date):
    assert dates.find_date(text) == date
    assert dates.parse(text) is None
