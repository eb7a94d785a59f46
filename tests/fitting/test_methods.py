"""What holds for every method, with every kind of outcome that it suits."""

from dataclasses import astuple, replace
from functools import cache

import numpy as np
import pytest

from clinpred_desktop.errors import Cancelled
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.methods.registry import BASE_RATE, FOREST, METHODS
from clinpred_desktop.fitting.recipe import Tuning, Validation
from clinpred_desktop.fitting.samples import sample_of
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.additive import additive_parts
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.explanation import contributions
from clinpred_desktop.scoring.findings import steps_of
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.unknowns import within_reach
from tests.reference import OUTCOMES, each_method, estimated, mixed_cohort, recipe_for, unvalidated

ROWS = 300
COHORTS = {kind: mixed_cohort(ROWS, kind=kind) for kind in OUTCOMES}
CASES = COHORTS["binary"].cases
SOME = [{name: float(values[row]) for name, values in CASES.items()} for row in range(8)]
SHAPES = {"sodium": {"knots": 3}, "marker": {"log_shift": 0}}
# With nothing to search among, only a forest draws at random.
SETTLED = Tuning(penalties=[0.02], widths=[2], leaves=[10], trees=50)
SEARCHED = Tuning(penalties=[0.1, 0.01], widths=[2], leaves=[10, 20], trees=50, folds=2)

every = each_method()
all_but_forests = each_method(lambda method, _: method.name != FOREST)
with_predictors = each_method(lambda method, _: method.name != BASE_RATE)


def recipe(method, kind, **options):
    usual = {
        "interactions": [("age", "sex")],
        "validation": Validation(folds=3, repeats=1),
        "tuning": SETTLED,
    }
    refits = None if method == FOREST else 20
    return recipe_for(COHORTS[kind], SHAPES, kind, method=method, refits=refits, **usual | options)


@cache
def fitted(method, kind):
    return fit(recipe(method, kind), COHORTS[kind], "invented")


def figures(model, cases=CASES):
    return np.array(astuple(model.figures(cases)))


def same(expected, tolerance):
    return pytest.approx(expected, abs=tolerance, nan_ok=True)


def own_inputs(model, case):
    return {item.name: case[item.name] for item in model.inputs}


def with_gaps(cohort):
    random = np.random.default_rng(0)
    gaps = {n: np.where(random.random(len(v)) < 0.1, np.nan, v) for n, v in cohort.cases.items()}
    return replace(cohort, cases=gaps)


@all_but_forests
def test_row_order_does_not_change_the_model(method, kind):
    cohort = COHORTS[kind]
    shuffled = cohort.take(np.random.default_rng(0).permutation(ROWS))
    before, after = (estimated(recipe(method, kind), c).predictor for c in (cohort, shuffled))
    assert after.scores(CASES) == same(before.scores(CASES), 1e-8)
    assert shuffled.fingerprint == cohort.fingerprint


@every
def test_a_case_scores_the_same_alone_as_in_a_batch(method, kind):
    model = fitted(method, kind).model
    last = {name: values[-1:] for name, values in CASES.items()}
    assert figures(model, last)[:, 0] == same(figures(model)[:, -1], 1e-10)


@every
def test_saving_and_loading_changes_nothing(method, kind, tmp_path):
    model = fitted(method, kind).model
    model_file.save(model, tmp_path / "m.clinpred")
    loaded = model_file.load(tmp_path / "m.clinpred")
    assert (loaded, loaded.fingerprint) == (model, model.fingerprint)
    assert np.array_equal(figures(loaded), figures(model), equal_nan=True)


@every
def test_the_seed_alone_decides_the_result(method, kind, monkeypatch):
    first = fitted(method, kind)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    again, other = (fit(recipe(method, kind, seed=s), COHORTS[kind], "invented") for s in (1, 2))
    assert again.model.fingerprint == first.model.fingerprint
    assert again.model.provenance.performance == first.model.provenance.performance
    assert (again.evaluation.sample.losses() == first.evaluation.sample.losses()).all()
    assert (other.evaluation.sample.losses() != first.evaluation.sample.losses()).any()


@each_method(lambda method, _: method.shaped)
def test_a_change_of_unit_or_origin_changes_no_figure(method, kind):
    cases = CASES | {"sodium": CASES["sodium"] * 1e4 + 2e7}
    before = unvalidated(recipe(method, kind), COHORTS[kind])
    after = unvalidated(recipe(method, kind), replace(COHORTS[kind], cases=cases))
    assert figures(after, cases) == same(figures(before), 1e-6)


@all_but_forests
@pytest.mark.parametrize("gaps", [False, True], ids=["complete", "imputed"])
def test_a_resample_is_the_whole_recipe_on_the_rows_drawn(method, kind, gaps):
    cohort = with_gaps(COHORTS[kind]) if gaps else COHORTS[kind]
    drawn = np.random.default_rng(0).integers(ROWS, size=ROWS)
    weights = np.bincount(drawn, minlength=ROWS).astype(float)
    [replayed] = estimated(recipe(method, kind), cohort).replay(weights[None])
    afresh = estimated(recipe(method, kind), cohort.take(drawn))
    assert replayed[drawn] == same(afresh.scores, 1e-5)


@every
def test_a_held_out_row_has_no_say_in_the_fit_or_its_tuning(method, kind):
    cohort, held_out = with_gaps(COHORTS[kind]), np.arange(ROWS) < 60
    changed = replace(
        cohort,
        cases=cohort.cases | {"sodium": cohort.cases["sodium"] + 30 * held_out},
        outcomes=np.where(held_out, cohort.outcomes[::-1], cohort.outcomes),
    )
    weights, searching = 1.0 * ~held_out[None], recipe(method, kind, tuning=SEARCHED)
    [before], [after] = (estimated(searching, c).replay(weights) for c in (cohort, changed))
    assert after[~held_out] == same(before[~held_out], 1e-5)


@every
@pytest.mark.parametrize("scheme", ["bootstrap", "cv"])
def test_a_fit_can_be_cancelled_while_it_validates(method, kind, scheme):
    def stop(done):
        if done > 0.15:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(recipe(method, kind, validation=Validation(scheme=scheme)), COHORTS[kind], "", stop)


@every
def test_figures_are_possible_and_lie_within_their_intervals(method, kind):
    estimate, lower, upper = figures(fitted(method, kind).model)
    bounded = slice(2) if kind == "number" else slice(None)  # A cut-off's chance has no interval.
    assert ((lower < estimate) & (estimate < upper))[:, bounded].all()
    chances = estimate[:, 2:] if kind == "number" else estimate
    assert 0 < chances.min() <= chances.max() <= 1
    if kind in ("ordered", "unordered"):
        assert estimate[:, -3:].sum(axis=1) == pytest.approx(1)
    if kind == "ordered":
        assert estimate[:, 0] == pytest.approx(estimate[:, -2:].sum(axis=1))
    if kind == "survival":
        assert (estimate[:, 0] < estimate[:, 1]).all()


@with_predictors
def test_it_does_better_than_the_base_rate_on_new_patients(method, kind):
    new = mixed_cohort(2000, seed=1, kind=kind)

    def loss(model):
        estimates = model.figures(new.cases).estimate[np.arange(2000) * bool(model.inputs)]
        return sample_of(model.outcome, new, estimates).losses().mean()

    assert loss(fitted(method, kind).model) < loss(fitted(BASE_RATE, kind).model)


@with_predictors
def test_nomogram_points_convert_back_to_the_figure(method, kind):
    model = fitted(method, kind).model
    parts = list(additive_parts(model).values())
    assert bool(parts) == (method != FOREST)
    for level, part in enumerate(parts, 1):
        nomogram = Nomogram(part)
        for case, own in zip(SOME, model.figures(CASES).estimate, strict=False):
            shown = own[level] / (own[0] + own[level]) if kind == "unordered" else own[0]
            total = sum(nomogram.points(case).values())
            assert nomogram.figure_at(total) == same(shown, 1e-8)


@pytest.mark.parametrize("kind", METHODS["naive-bayes"].kinds.split())
def test_the_steps_of_a_fagan_nomogram_end_at_the_risk(kind):
    model = fitted("naive-bayes", kind).model
    for case, risk in zip(SOME, model.predict(CASES).estimate, strict=False):
        found = steps_of(model, case)
        odds = found.start / (1 - found.start) * np.prod([step.ratio for step in found.steps])
        assert (found.steps[-1].after, odds / (1 + odds)) == pytest.approx((risk, risk))


@with_predictors
def test_contributions_add_up_to_the_figure(method, kind):
    model = fitted(method, kind).model
    for case, figure in zip(SOME, model.predict(CASES).estimate, strict=False):
        start, parts = contributions(model, own_inputs(model, case))
        reading = model.reading_at(np.array(start)) + sum(part.shift for part in parts)
        assert model.figure_at(reading) == same(figure, 1e-8)


@with_predictors
def test_the_range_for_unknowns_holds_every_result_that_they_could_have(method, kind):
    model = fitted(method, kind).model
    names = [item.name for item in model.inputs]
    for unknown in (names[:1], names[1:3], names):
        known = {name: SOME[0][name] for name in names if name not in unknown}
        if known.keys() == set(names):
            continue
        reach = within_reach(model, known)[0].estimate
        results = model.figures(CASES | repeated(known, ROWS)).estimate
        assert (results >= reach.min(axis=0) - 1e-3).all(), unknown
        assert (results <= reach.max(axis=0) + 1e-3).all(), unknown


@every
def test_gaps_repeated_patients_and_a_level_seen_once_all_complete(method, kind):
    cohort = with_gaps(COHORTS[kind])
    stage = np.append(2, np.minimum(cohort.cases["stage"], 1)[1:])
    cohort = replace(cohort, cases=cohort.cases | {"stage": stage}, patients=np.arange(ROWS) // 3)
    result = fit(recipe(method, kind, missing="impute", patient="id"), cohort, "")
    assert len(result.evaluation.sample) == ROWS
    assert np.isfinite(result.evaluation.sample.losses()).all()
    assert np.isfinite(result.model.figures(CASES).estimate).all()
