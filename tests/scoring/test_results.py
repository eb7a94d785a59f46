"""What a clinician is told about one case."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.explanation import contributions
from clinpred_desktop.scoring.rounding import frequency_sentence, percent
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.unknowns import within_reach
from clinpred_desktop.workflows.assess import acceptance, assess, override, read_value
from tests.reference import mixed_cohort, recipe_for, unvalidated, whickham

WHICKHAM = whickham()
COHORT = mixed_cohort()
MIXED = unvalidated(
    recipe_for(
        COHORT,
        {"sodium": {"knots": 4}, "marker": {"log_shift": 0}},
        interactions=[("age", "sex"), ("age", "sodium")],
    ),
    COHORT,
)


def with_cuts(*cuts):
    starts = enumerate([None, *cuts])
    return WHICKHAM.replace(bands=[Band(name=f"Band {i}", start=start) for i, start in starts])


def kinds(assessment):
    return [notice.kind for notice in assessment.notices]


@st.composite
def risks_and_cuts(draw):
    """Half of the risks lie within a hair of a threshold, where rounding can cross it."""
    steps = draw(st.sampled_from([100, 1000, 10_000]))
    first = draw(st.integers(1, steps - 1))
    gaps = draw(st.lists(st.integers(1, 40), max_size=2, unique=True))
    cuts = sorted(k / steps for k in [first, *(first + gap for gap in gaps)] if k < steps)
    near = st.floats(-0.006, 0.006).map(lambda gap: min(max(cuts[0] + gap, 0), 1))
    return draw(near | st.floats(0, 1)), cuts


@settings(max_examples=300)
@given(risks_and_cuts())
@example((0.0, [0.0001]))
@example((1.0, [0.9999]))
@example((0.0001, [0.0001, 0.0002]))
@example((0.19996, [0.2]))
@example((0.00046, [0.0005]))
@example((0.00052, [0.0005, 0.0009]))
def test_rounding_never_contradicts_the_band_or_claims_certainty(drawn):
    risk, cuts = drawn

    def band(value):
        return sum(value >= cut for cut in cuts)

    shown = round(float(percent(risk, cuts).strip("<>%")) / 100, 12)
    assert 0 < shown < 1
    assert abs(shown - risk) <= 0.001 + 1e-12
    assert band(shown) == band(risk)
    sentence = frequency_sentence(with_cuts(*cuts), risk).replace(",", "")
    if counted := re.match(r"Of (\d+) people like this about (\d+)", sentence):
        people, events = map(int, counted.groups())
        assert 0 < events < people
        assert abs(events / people - risk) <= 1 / people + 1e-12
        assert band(events / people) == band(risk)
    else:
        assert not 0.001 <= risk <= 0.999


def test_a_fifty_year_old_smoker():
    shown = assess(with_cuts(0.2), Status.DRAFT, {"age": 50, "smoker": 1})
    assert (shown.headline, shown.interval) == ("23.8%", "95% interval 19.7% to 28.5%")
    assert shown.sentence == "Of 100 people like this, about 24 die and 76 do not."
    assert (shown.band, kinds(shown)) == ("Band 1", ["threshold"])
    assert acceptance(shown).band == "Band 1"


def test_an_unseen_level_is_refused_by_name():
    with pytest.raises(UserError, match="never seen “IV”"):
        read_value(MIXED.input("stage"), "IV")


@pytest.mark.parametrize(
    "change",
    [
        {"stage": 3},
        {"stage": np.nan},
        {"stage": 0.5},
        {"age": np.nan},
        {"age": -1},
        {"age": 250},
        {"marker": 0},
        {"sodium": np.inf},
    ],
    ids=str,
)
def test_a_blank_or_impossible_value_gives_no_number(change):
    assert np.isnan(MIXED.predict(repeated(MIXED.typical_case | change, 1)).estimate).all()


def test_an_infinite_value_gives_no_number_where_no_limit_is_set():
    model = unvalidated(recipe_for(COHORT), COHORT)
    assert np.isnan(model.predict(repeated(model.typical_case | {"sodium": np.inf}, 1)).estimate)


@pytest.mark.parametrize(
    "unknown", [["sodium"], ["stage", "marker"], ["age", "sex"], ["age", "sodium", "sex"]], ids=str
)
def test_unknowns_give_the_range_that_a_full_search_finds(unknown):
    known = {name: value for name, value in MIXED.typical_case.items() if name not in unknown}
    columns = [COHORT.cases[name] for name in unknown]
    grids = [
        np.unique(values) if name in COHORT.levels else np.linspace(min(values), max(values), 150)
        for name, values in zip(unknown, columns, strict=True)
    ]
    tried = np.array(list(product(*grids))).T
    cases = repeated(known, tried.shape[1]) | dict(zip(unknown, tried, strict=True))
    risks = MIXED.predict(cases).estimate
    found = within_reach(MIXED, known)[0].estimate
    assert (found.min(), found.max()) == pytest.approx((risks.min(), risks.max()), abs=1e-3)


def test_an_unknown_gives_no_estimate_and_a_band_only_if_it_cannot_matter():
    values = {"age": 50, "smoker": read_value(WHICKHAM.input("smoker"), "Unknown")}
    shown = assess(with_cuts(0.2), Status.DRAFT, values)
    assert (shown.figure.estimate, shown.headline, shown.band) == (None, "18.1% to 23.8%", None)
    with pytest.raises(UserError, match="no single band"):
        acceptance(shown)
    assert assess(with_cuts(0.5), Status.DRAFT, values).band == "Band 0"


def test_a_value_outside_the_data_is_marked_and_the_edge_is_not():
    assert not assess(WHICKHAM, Status.DRAFT, {"age": 84, "smoker": 0}).extrapolated
    for smoker in (0, None):
        shown = assess(WHICKHAM, Status.DRAFT, {"age": 85, "smoker": smoker})
        assert shown.extrapolated
        assert "age is outside the development data (18 to 84)" in shown.notices[0].text


def test_ordinary_values_in_an_unseen_combination_are_marked():
    young, old = (MIXED.typical_case | {"age": age, "marker": 5} for age in (22, 85))
    assert "combination" in assess(MIXED, Status.DRAFT, young).notices[0].text
    assert not assess(MIXED, Status.DRAFT, old).extrapolated
    assert MIXED.unusual(mixed_cohort(5000, seed=1).cases).mean() < 0.01


def test_contributions_add_up_to_the_gap_from_a_typical_case():
    case = {"age": 80, "sodium": 129, "marker": 3, "sex": 1 - MIXED.typical_case["sex"], "stage": 2}
    [own], [typical] = (MIXED.readings(repeated(c, 1))[0] for c in (case, MIXED.typical_case))
    assert sum(part.shift for part in contributions(MIXED, case)[1]) == pytest.approx(own - typical)


def test_the_clinicians_own_risk_sets_the_band():
    decision = override(with_cuts(0.35), "Band 0", "35%", Reason.IMPRESSION, "")
    assert (decision.band, decision.figure) == ("Band 1", 0.35)


@pytest.mark.parametrize(
    ("band", "reason", "note"),
    [
        (None, Reason.IMPRESSION, ""),
        ("Band 0", None, ""),
        ("Band 0", Reason.OTHER, " "),
        ("Band 0", Reason.OTHER, "x" * 2001),
    ],
    ids=["no judgment", "no reason", "no note", "long note"],
)
def test_an_incomplete_override_is_refused(band, reason, note):
    with pytest.raises(UserError):
        override(with_cuts(0.35), band, "", reason, note)


def test_a_one_is_a_yes_only_beside_a_no():
    outcome = WHICKHAM.outcome.replace(column="state", happens="", non_events=["0"])
    assert outcome.phrase == "have “state”"
    assert outcome.replace(non_events=["2", "3"]).phrase == "have “state: 1”"
