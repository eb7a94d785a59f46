import math
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import (
    date_text,
    fold,
    is_missing,
    match_level,
    number_text,
    parse_number,
    parse_probability,
    read_date,
    read_numeral,
)

DATES = st.dates(date(1900, 1, 1), date(2099, 12, 31))
NEARLY_VALUES = st.text("0123456789.,-+eE %/:'’$TZamJn²٣−\u00a0", max_size=24)


def days(day):
    return (day - date(1970, 1, 1)).days


@given(st.floats(-1e300, 1e300))
def test_a_number_survives_being_written_and_read(value):
    assert parse_number(number_text(value)) == pytest.approx(value, rel=1e-14)


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "\u202f,", "'."]))
def test_grouped_digits_read_as_the_same_number(hundredths, marks):
    text = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_number(text, mark=".") == parse_number(text, mark=",") == hundredths / 100


@given(st.integers(1, 999), st.integers(0, 999))
def test_three_digits_after_a_foreign_mark_are_never_guessed(whole, rest):
    for mark, foreign in (".,", ",."):
        with pytest.raises(UserError, match="could mean"):
            parse_number(f"{whole}{foreign}{rest:03}", mark=mark)
        assert parse_number(f"{whole}{mark}{rest:03}", mark=mark) == float(f"{whole}.{rest:03}")


@given(st.text() | NEARLY_VALUES)
def test_any_text_gives_a_finite_value_or_a_message(text):
    with suppress(UserError):
        assert math.isfinite(parse_number(text))
    for day in read_date(text) or ():
        assert day is None or date_text(day)


@given(st.text("abcXYZéßİ 1.", min_size=1))
def test_case_and_outer_spaces_do_not_matter(text):
    assert fold(f"\u00a0 {text.lower()}\t") == fold(text)


@given(
    DATES, st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d%b%Y"])
)
def test_a_clear_date_has_one_reading(day, spelling):
    assert read_date(day.strftime(spelling)) == (days(day), days(day))


@given(DATES)
def test_a_date_with_slashes_is_read_both_ways(day):
    assert read_date(day.strftime("%d/%m/%Y")).day_first == days(day)
    assert read_date(day.strftime("%m/%d/%Y")).month_first == days(day)


@pytest.mark.parametrize("clock", [" 18:00", "T18:00:00Z", " 6:00 PM", " 18:00:00.000 +01:00"])
def test_a_time_is_a_share_of_the_day(clock):
    assert read_date(f"1970-01-02{clock}") == (1.75, 1.75)


def test_a_databases_last_moment_can_be_shown():
    assert date_text(read_date("9999-12-31 23:59:59").day_first) == "9999-12-31"


@pytest.mark.parametrize(
    "text", ["4o", "1,2,3", "10²", "inf", "1e999", "1_000", "٣", "12 3", "--1", "4-", "(5)", ""]
)
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(UserError):
        parse_number(text)


def test_a_unit_must_be_the_expected_one():
    assert parse_number("−5,6 MMOL/l", "mmol/L") == -5.6
    assert read_numeral("-$1,200.50") == (-1200.5, None, "$")
    with pytest.raises(UserError, match="mmol/L"):
        parse_number("200 mg/dL", "mmol/L")


def test_a_probability_is_a_fraction_or_has_its_sign():
    assert parse_probability("35%") == parse_probability("0.35") == 0.35
    with pytest.raises(UserError):
        parse_probability("35")


def test_levels_and_blanks():
    assert match_level("TRUE", ["0", "1"]) == match_level("y", ["No", "Yes"]) == 1
    assert match_level("yes", ["0", "1", "2"]) is None
    assert match_level("2.0", ["1", "2"]) == 1
    assert is_missing("N/A") and not is_missing("None")
