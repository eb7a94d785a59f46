import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.spreadsheets.reading import (
    DATES,
    DECIMAL,
    MISSING,
    UNFILLED,
    Condition,
    Cutoff,
    Duration,
    Kind,
    Reading,
)
from clinpred_desktop.values import date_text
from tests.spreadsheets.samples import column_of, shown, table_of
from tests.support import data_file

AGES = list(range(40, 80))


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["Yes", "n", "TRUE", ""], Kind.YES_NO),
        (["None", "Mild", "Severe"], Kind.ORDERED),
        (["1", "2", "3a", "3b"], Kind.CATEGORY),
        (["<20", "20-50", ">50"], Kind.CATEGORY),
        (["0", "1", "2", ">2", ">2"], Kind.CATEGORY),
        (["<5"] * 20 + ["201", "7.4"], Kind.NUMBER),
        (["5 mg", "10 mg", "20 mg"], Kind.NUMBER),
        (["3 Jan 2024", "2024-02-01"], Kind.DATE),
        ([f"{n:05}" for n in AGES], Kind.IDENTIFIER),
        ([f"H{n}" for n in AGES], Kind.IDENTIFIER),
        ([f"seen in bay {n} today" for n in AGES], Kind.TEXT),
        ([f"({n})" if n % 2 else n for n in AGES], Kind.NUMBER),
    ],
)
def test_kinds(texts, kind):
    assert column_of(texts).kind is kind


@pytest.mark.parametrize(
    ("texts", "values", "unit"),
    [
        (["0,435", "1,286", "2,87"], [0.435, 1.286, 2.87], ""),
        (["1,250.5", "1,250", "80"], [1250.5, 1250, 80], ""),
        (["1.250,5", "1.250", "80"], [1250.5, 1250, 80], ""),
        (["1 250", "12\u00a0000"], [1250, 12000], ""),
        (["12%", "7.5 %", "n/a"], [12, 7.5, None], "%"),
        (["$1,200.50", "$30"], [1200.5, 30], "$"),
        (["1.025", "1.010"], [1.025, 1.01], ""),
        (["−2.5", "+3", "1e2", "#DIV/0!"], [-2.5, 3, 100, None], ""),
    ],
)
def test_numbers(texts, values, unit):
    column = column_of(texts)
    assert (shown(column), column.typed.unit, column.doubts) == (values, unit, [])


def test_a_semicolon_file_has_one_convention_for_a_column():
    assert shown(table_of("x;y\n0,435;a\n1,286;b\n2,87;a").column("x")) == [0.435, 1.286, 2.87]


def test_a_single_column_may_have_decimal_commas():
    assert shown(table_of("x\n0,435\n1,286\n2,87").column("x")) == [0.435, 1.286, 2.87]


def test_commas_that_could_be_either_are_asked_about():
    texts = ["1,250", "980", "2,400"]
    assert [doubt.subject for doubt in column_of(texts).doubts] == [DECIMAL]
    assert column_of(texts, reading=Reading().answer("x", DECIMAL, "perhaps")).doubts
    assert shown(column_of(texts, reading=Reading().answer("x", DECIMAL, "."))) == [1250, 980, 2400]


def test_an_answer_about_commas_leaves_the_points_alone():
    texts = ["3.5", "1.125", *(f"1,{n}0" for n in AGES)]
    column = column_of(texts, reading=Reading().answer("x", DECIMAL, ","))
    assert shown(column)[:3] == [3.5, 1.125, 1.4]


def test_a_list_in_another_column_does_not_make_thousands():
    assert table_of('gravity,signs\n1.025,"1,2"\n1.010,"2,3"').column("gravity").doubts


def test_a_bare_fraction_among_percentages_is_asked_about():
    [doubt] = column_of(["12%", "15%", "0.12", "30%", "9%"]).doubts
    assert doubt.rows.tolist() == [4]


def test_a_missing_code_stays_in_doubt_until_the_answer_makes_sense():
    def read(reply):
        return column_of([*AGES, 999], reading=Reading().answer("x", "999", reply))

    assert read("mising").doubts
    assert (shown(read(MISSING))[-1], shown(read("999"))[-1]) == (None, 999)


def test_identifiers_keep_their_zeros():
    column = column_of(["007", "7", "007", "NA", "a1", "A1 "], "Patient ID")
    assert shown(column) == ["007", "7", "007", None, "a1", "a1"]


def test_spellings_of_a_level_are_one_level():
    assert shown(column_of(["Yes", " y", "TRUE", "no", "0"])) == ["Yes"] * 3 + ["No"] * 2
    assert column_of(["mild", "Mild ", "Mild", "None", "Severe"]).levels == (
        "None",
        "Mild",
        "Severe",
    )


def test_codes_can_be_labelled_merged_and_ordered():
    reading = Reading().with_kind("x", Kind.ORDERED).with_order("x", ["Late", "Early"])
    for code, label in (("1", "Early"), ("2", "Late"), ("3", "Late")):
        reading = reading.answer("x", code, label)
    column = column_of([1, 2, "3.0"], reading=reading)
    assert (column.levels, shown(column)) == (("Late", "Early"), ["Early", "Late", "Late"])


@pytest.mark.parametrize(
    ("usual", "rare", "asked"),
    [
        ("Severe", "Sevre", True),
        ("Male", "M", True),
        ("Male", "Unknown", True),
        ("IIIa", "I", False),
        ("III", "IIIa", False),
        ("Hypertension", "Hypotension", False),
        ("Other", "O", False),
    ],
)
def test_which_rare_levels_are_asked_about(usual, rare, asked):
    assert bool(column_of([usual] * 10 + [rare]).doubts) == asked


@pytest.mark.parametrize(
    "name",
    ["asah.csv", "whickham.csv", "flchain.csv", "gbsg.csv", "rotterdam.csv", "respiratory.csv"],
)
def test_clean_public_data_raise_no_question(name):
    table = table_of(data_file(name))
    assert [doubt.question for doubt in table.doubts(table.columns)] == table.sheet.notes == []


@pytest.mark.parametrize(
    ("texts", "first"),
    [
        (["03/04/2020", "25/06/2020"], "2020-04-03"),
        (["03/04/2020 08:30", "06/25/2020 09:00"], "2020-03-04 08:30"),
        (["3/4/20 8:30 pm", "25/6/20 9:00 am"], "2020-04-03 20:30"),
        (["3 Sep 2020 08:30", "4 September 2020"], "2020-09-03 08:30"),
        (["2020-04-03T08:30:00+01:00", "2020-04-04"], "2020-04-03 08:30"),
    ],
)
def test_dates(texts, first):
    column = column_of(texts)
    assert (date_text(column.values[0]), column.doubts) == (first, [])


def test_dates_that_lost_their_format():
    column = column_of(["43924", "20200403"]).as_kind(Kind.DATE)
    assert [date_text(day) for day in column.values] == ["2020-04-03"] * 2


@pytest.mark.parametrize("others", [["05/06/2020"], ["25/06/2020", "06/25/2020"]])
def test_day_against_month_is_a_question(others):
    texts = ["03/04/2020", *others]
    assert [doubt.subject for doubt in column_of(texts).doubts] == [DATES]
    answered = column_of(texts, reading=Reading().answer("x", DATES, "month-first"))
    assert date_text(answered.values[0]) == "2020-03-04"


def test_an_unfilled_redcap_form_may_be_missing():
    text = "record_id,sym___1,sym___2,form_complete\n1,1,0,2\n2,0,0,2\n3,0,0,0\n4,0,1,0"
    [doubt] = table_of(text).column("sym___1").doubts
    assert (doubt.subject, doubt.rows.tolist()) == (UNFILLED, [4])
    answered = table_of(text, Reading().answer("sym___1", UNFILLED, MISSING))
    assert shown(answered.column("sym___1")) == ["1", "0", None, "0"]


def cut(texts, comparison, value, reading=None):
    condition = Condition(column="x", comparison=comparison, value=value)
    reading = (reading or Reading()).replace(derived=[Cutoff(name="cut", condition=condition)])
    text = "\n".join(["x,y", *(f"{text},5" for text in texts)])
    return shown(table_of(text, reading).column("cut"))


def test_a_cutoff_leaves_a_blank_blank():
    assert cut([9, 10, ""], ">=", "10") == ["No", "Yes", None]
    assert cut(["", ""], "=", "Died") == [None, None]


def test_a_cutoff_may_name_a_known_level_that_this_file_lacks():
    known = Reading().with_kind("x", Kind.ORDERED).with_order("x", ["None", "Mild", "Severe"])
    assert cut(["None", "Severe"], ">=", "Mild", known) == ["No", "Yes"]
    assert cut(["None", "Severe"], "=", "Mild", known) == ["No", "No"]
    with pytest.raises(UserError, match="no level “Mlid”"):
        cut(["None", "Severe"], "!=", "Mlid", known)


def test_a_duration_is_never_taken_for_a_missing_code():
    ends = [f"2024-01-{day:02}" for day in range(2, 20)] + ["2024-04-09"]
    text = "\n".join(["in,out", *(f"2024-01-01,{end}" for end in ends)])
    stay = Duration(name="stay", start="in", end="out", unit="days")
    column = table_of(text, Reading(derived=[stay])).column("stay")
    assert (shown(column)[-1], column.doubts) == (99, [])
