from itertools import product

import numpy as np
import pytest

from clinpred_desktop.scoring.additive import additive_parts
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.sums import settings_of
from clinpred_desktop.scoring.tally import Tally
from clinpred_desktop.workflows.assess import assess
from clinpred_desktop.workflows.clinic import Clinic
from tests.published.sheets import MODELS, patient

POINTS = ["saps-2", "cha2ds2-vasc", "curb-65", "heart"]
EQUATIONS = [model for model in MODELS if model not in (*POINTS, "phq-9", "gad-7")]


def published(key):
    return Clinic().library.named(key)


def known(key, index=0, **changes):
    typed = patient(key, index, **changes)
    return {name: published(key).input(name).parse(text) for name, text in typed.items()}


def crowd(model, size):
    random = np.random.default_rng(6)
    return {item.name: random.choice(item.grid(300), size) for item in model.inputs}


def one(cases, row):
    return {name: float(values[row]) for name, values in cases.items()}


@pytest.mark.parametrize("key", EQUATIONS)
def test_the_points_give_the_risk_in_every_stratum(key):
    model = published(key)
    settings = settings_of(model)
    assert additive_parts(model)
    for stratum in product(*(model.input(name).grid(2) for name in settings)):
        cases = crowd(model, 4) | {n: np.full(4, v) for n, v in zip(settings, stratum, strict=True)}
        nomogram = Nomogram(model, case=one(cases, 0))
        for row, risk in enumerate(model.predict(cases).estimate):
            case = one(cases, row)
            points = nomogram.points(case)
            assert nomogram.figure_at(sum(points.values())) == pytest.approx(risk, abs=1e-9)
            # As they would be read off the drawn axes, to a third of a point.
            drawn = {
                axis.input.name: float(axis.points_at(np.array(case[axis.input.name])))
                for axis in nomogram.axes(case)
                if axis.holds_for(case)
            }
            assert drawn == pytest.approx(points, abs=0.33)


def test_a_clamped_axis_is_labelled_at_its_clamps():
    def ends(key, **changes):
        case = known(key, 1, **changes)
        axes = Nomogram(published(key), case=case).axes(case)
        return {axis.input.name: [axis.name_of(t) for t in axis.ticks[:2]] for axis in axes}

    meld = ends("meld-3")
    assert meld["creatinine"] == ["≤1", "≥3"]
    assert meld["sodium"] == ["≤125", "≥137"]
    assert meld["albumin"] == ["≤1.5", "≥3.5"]
    assert meld["inr"] == ["≤1", "20"]
    assert ends("meld-3", dialysis="Yes")["creatinine"] == ["any"]
    assert ends("euroscore-2")["age"] == ["≤60", "95"]


@pytest.mark.parametrize("key", EQUATIONS)
def test_a_marker_dragged_to_either_end_is_a_valid_value(key):
    case = known(key)
    for axis in Nomogram(published(key), case=case).axes(case):
        ends = np.array([axis.value_at(-50), axis.value_at(150)])
        assert not axis.input.impossible(ends).any()


def test_the_points_table_marks_each_row_as_the_sheet_does():
    tally = Tally(published("saps-2"))
    earned = tally.earned(known("saps-2"))
    assert [points for points, _ in earned] == [7, 2, 2, 3, 6, 4, 6, 3, 3, 1, 3, 4, 5, 9, 6]
    marked = [options[at].text for options, (_, at) in zip(tally.options, earned, strict=True)]
    assert marked[:3] == ["from 40", "from 40", "from 200"]
    assert marked[8] == "from 5"  # A potassium under 3 earns the same.
    assert tally.earned(known("saps-2", 2))[4] == (0, None)  # Not ventilated.


def test_the_totals_are_those_of_the_sheets():
    rates = [total.figure for total in Tally(published("cha2ds2-vasc")).totals({})]
    assert rates == pytest.approx([0.2, 0.6, 2.2, 3.2, 4.8, 7.2, 9.7, 11.2, 10.8, 12.2])
    for key, runs in (("curb-65", [0, 1, 2, 2, 3, 5]), ("heart", [0, 3, 4, 6, 7, 10])):
        assert [end for t in Tally(published(key)).totals({}) for end in (t.low, t.high)] == runs


@pytest.mark.parametrize("key", MODELS)
def test_the_range_for_unknown_inputs_holds_every_result(key):
    model, random = published(key), np.random.default_rng(7)
    others, names = crowd(model, 400), [item.name for item in model.inputs]
    for row, name in enumerate(names):
        unknown = {name, *random.choice(names, row % 3)}
        case = {n: None if n in unknown else value for n, value in one(others, row).items()}
        shown = assess(model, Status.DRAFT, case)
        cases = others | {n: np.full(400, value) for n, value in case.items() if value is not None}
        figures = model.figures(cases).estimate
        lowest, highest = (shown.figure.estimate or end for _, end in list(shown.figure)[1:])
        assert lowest - 1e-7 <= figures[:, 0].min() <= figures[:, 0].max() <= highest + 1e-7
        for band in set(model.bands_of(figures, model.completed(cases))):
            assert model.bands[band].name in shown.band_text


def test_an_unknown_age_allows_the_bands_on_both_sides_of_fifty():
    # By the sheet, his risk is 2.9% at 40, under 5% at 50, where the bands move up, and 12% at 69.
    case = known("score2", 0, smoker="No", sbp="181.4", cholesterol="8.2", hdl="2.4")
    shown = assess(published("score2"), Status.DRAFT, case | {"age": None})
    assert shown.band_text == "Low, Moderate or High"
