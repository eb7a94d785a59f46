import pytest

from clinpred_desktop.workflows.findings import Worksheet, reason
from clinpred_desktop.workflows.likelihoods import ACCURACY, NUMBERS, RATIO, TABLE, Finding


def finding(kind, numbers, result="Positive"):
    return Finding("Scan", kind, result, dict(zip(NUMBERS[kind], numbers.split(), strict=True)))


def worked(*findings, **fields):
    return reason(Worksheet("gout", base_rate="20", findings=list(findings), **fields), ".")


def shown(*findings, **fields):
    reasoning, faults = worked(*findings, **fields)
    assert not faults
    return reasoning.assessment()


# R: plogis(qlogis(0.2) + log(lr) + c(0, -1, 1) * qnorm(0.975) * sqrt(v))
@pytest.mark.parametrize(
    ("given", "fields", "wanted", "words"),
    [
        # lr = (90/100) / (40/200); v = 1/90 - 1/100 + 1/40 - 1/200
        (
            finding(TABLE, "90 10 40 160"),
            {},
            (0.5294117647, 0.4583484664, 0.5993023799),
            "base rate as certain",
        ),
        # The same, with v + 1/10 + 1/40
        (
            finding(TABLE, "90 10 40 160"),
            {"counted": True, "events": "10", "patients": "50"},
            (0.5294117647, 0.3471924647, 0.7041146476),
            "chance in the counts.",
        ),
        # lr = (0.5/21) / (30.5/51); v = 1/0.5 - 1/21 + 1/30.5 - 1/51
        (
            finding(TABLE, "20 0 20 30", "Negative"),
            {},
            (0.0098550724638, 0.0006372546391, 0.1344670468886),
            "0.5 was added",
        ),
    ],
)
def test_counts_give_the_interval_of_the_log_method(given, fields, wanted, words):
    result = shown(given, **fields)
    figure = result.figure
    assert (figure.estimate, figure.lower, figure.upper) == pytest.approx(wanted, abs=1e-9)
    assert words in " ".join(notice.text for notice in result.notices)


def test_one_finding_without_counts_leaves_no_interval():
    result = shown(finding(TABLE, "90 10 40 160"), finding(RATIO, "2"))
    assert result.figure.estimate == pytest.approx(9 / 13)  # Odds of 1/4 x 4.5 x 2.
    assert (result.interval, result.figure.lower) == ("no interval", None)


@pytest.mark.parametrize(("ratio", "headline"), [("1000000", ">99.9%"), ("0.000001", "<0.1%")])
def test_it_never_shows_certainty(ratio, headline):
    assert shown(finding(RATIO, ratio)).headline == headline
    assert "certainty" in worked(*[finding(RATIO, ratio)] * 2)[1].find("findings", 1).text


def test_a_probability_on_a_threshold_is_in_the_band_above():
    bands = [
        shown(finding(RATIO, r), test_from="20", treat_from="50").band for r in (".9", "1", "4")
    ]
    assert bands == ["Do not test", "Test", "Treat"]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (finding(ACCURACY, "100 60", "Negative"), "certainty"),
        (finding(ACCURACY, "80 100"), "certainty"),
        (finding(ACCURACY, "0.9 0.8"), "Type 90 for 90%"),
        (finding(RATIO, "0"), "cannot be used"),
        (finding(TABLE, "0 0 5 5"), "with and without"),
        (finding(TABLE, "0 5 0 5"), "Nobody"),
        (finding(TABLE, "1.5 5 2 5"), "not a count"),
    ],
)
def test_an_impossible_finding_gives_no_figure(given, words):
    reasoning, faults = worked(given)
    assert reasoning is None and words in faults.find("findings", 0).text
