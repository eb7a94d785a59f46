"""The nomogram against rms, and against the model that it pictures."""

import numpy as np
import pytest

from clinpred_desktop.scoring.arrays import logit
from clinpred_desktop.scoring.nomogram import Nomogram
from tests.reference import (
    assert_agrees,
    each_case,
    mixed_cohort,
    new_cases_of,
    recipe_for,
    study_of,
    unvalidated,
)

COHORT = mixed_cohort()
CURVED = {"sodium": {"knots": 4}, "marker": {"log_shift": 0}}
SHAPES = {
    "straight lines": ({}, []),
    "U-shape and log": (CURVED, []),
    "spline of a log": ({"marker": {"log_shift": 1, "knots": 5}}, []),
    "number x category": ({}, [("age", "sex")]),
    "U-shape x category": (CURVED, [("stage", "sodium")]),
    "number x number": ({}, [("age", "marker")]),
    "spline x spline": (CURVED | {"age": {"knots": 3}}, [("sodium", "age")]),
    "category x category": ({}, [("sex", "stage")]),
    "one category, two numbers": (CURVED, [("age", "sex"), ("sodium", "sex")]),
    "one number, two categories": ({}, [("age", "sex"), ("age", "stage")]),
    "a chain": (CURVED, [("age", "stage"), ("sex", "stage"), ("marker", "age")]),
    "a ring of numbers": (CURVED, [("age", "sodium"), ("sodium", "marker"), ("marker", "age")]),
}


def nomogram_of(shape):
    shapes, interactions = SHAPES[shape]
    return Nomogram(unvalidated(recipe_for(COHORT, shapes, interactions=interactions), COHORT))


def one_by_one(cases):
    return [dict(zip(cases, row, strict=True)) for row in zip(*cases.values(), strict=True)]


@each_case("nomogram")
def test_points_match_rms(case):
    recipe, cohort = study_of(case)
    model = unvalidated(recipe, cohort)
    ticks = {name: np.array(values, float) for name, values in case["options"]["ticks"].items()}
    nomogram = Nomogram(model, ticks)
    axes = []
    for axis in nomogram.axes():
        name, levels = axis.input.name, cohort.levels.get(axis.input.name)
        given = "".join(f" ({n}={model.input(n).describe(v)})" for n, v in axis.given.items())
        axes.append({"axis": name + given, "values": levels or axis.values, "points": axis.points})
    totals = [sum(nomogram.points(new).values()) for new in one_by_one(new_cases_of(case, cohort))]
    got = {
        "points_per_unit_lp": nomogram.points_per_unit,
        "lp_at_zero_points": nomogram.score_at_zero,
        "axes": axes,
        "predictions": [
            {"name": new["name"], "total_points": total, "risk": nomogram.figure_at(total)}
            for new, total in zip(case["new_cases"], totals, strict=True)
        ],
        "knots": {f.input: f.knots for term in model.predictor.terms for f in term.features},
    }
    assert_agrees(got, case["expected"], 1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_points_read_off_the_axes_give_the_models_risk(shape):
    nomogram = nomogram_of(shape)
    risks = nomogram.model.predict(COHORT.cases).estimate
    for case, risk in zip(one_by_one(COHORT.cases)[:25], risks, strict=False):
        points = nomogram.points(case)
        assert nomogram.figure_at(sum(points.values())) == pytest.approx(risk, abs=1e-9)
        drawn = {
            axis.input.name: axis.points_at(case[axis.input.name])
            for axis in nomogram.axes(case)
            if axis.holds_for(case)
        }
        assert drawn == pytest.approx(points, abs=0.1)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_axis_folds_back_or_leaves_the_ruler(shape):
    nomogram = nomogram_of(shape)
    for case in [None, *one_by_one(COHORT.cases)[:10]]:
        for axis in nomogram.axes(case):
            assert -0.5 < axis.points.min() <= axis.points.max() < 100.5
            steps = np.diff(axis.points)
            assert axis.input.kind == "category" or steps.min() > -1e-9 or steps.max() < 1e-9


def test_a_u_shape_is_split_at_its_lowest_point():
    axes = nomogram_of("U-shape and log").axes()
    falling, rising = (axis for axis in axes if axis.input.name == "sodium")
    assert falling.values[-1] == rising.values[0] == pytest.approx(140, abs=2)
    assert falling.points[-1] == rising.points[0] == 0
    assert falling.caption != rising.caption


def test_age_by_sex_has_an_axis_for_each_sex():
    axes = nomogram_of("number x category").axes()
    assert [a.caption for a in axes if a.input.name == "age"] == ["sex: Female", "sex: Male"]
    assert all(axis.input.name != "sex" for axis in axes)


def test_a_case_outside_the_data_still_converts_back():
    nomogram = nomogram_of("spline x spline")
    case = nomogram.model.typical_case | {"age": 101, "sodium": 120}
    [risk] = nomogram.model.predict({n: np.array([v], float) for n, v in case.items()}).estimate
    assert logit(nomogram.figure_at(sum(nomogram.points(case).values()))) == pytest.approx(
        logit(risk)
    )


def test_a_dragged_marker_stands_for_the_value_under_it():
    for axis in nomogram_of("straight lines").axes():
        for tick in axis.ticks[2:]:
            assert axis.value_at(axis.points_at(tick)) == pytest.approx(tick)
