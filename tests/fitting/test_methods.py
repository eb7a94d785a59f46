"""What holds for every method. Listing one in METHODS enrols it here."""

from dataclasses import astuple, replace
from functools import cache

import numpy as np
import pytest

from clinpred_desktop.errors import Cancelled
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.methods import METHODS
from clinpred_desktop.scoring import model_file
from tests.reference import estimated, mixed_cohort, recipe_for, unvalidated

pytestmark = pytest.mark.parametrize("method", METHODS)
COHORT = mixed_cohort(300)
SHAPES = {"sodium": {"knots": 3}, "marker": {"log_shift": 0}}


def recipe(method, **options):
    usual = {"interactions": [("age", "sex")], "validation": "bootstrap", "resamples": 60}
    return recipe_for(COHORT, SHAPES, method=method, **usual | options)


@cache
def fitted(method):
    return fit(recipe(method), COHORT, "invented")


def predictions(model, cases=COHORT.cases):
    return np.array(astuple(model.predict(cases)))


def rows_of(cohort, rows):
    cases = {name: values[rows] for name, values in cohort.cases.items()}
    return replace(cohort, cases=cases, events=cohort.events[rows])


def with_gaps(cohort):
    random = np.random.default_rng(0)
    gaps = {n: np.where(random.random(len(v)) < 0.1, np.nan, v) for n, v in cohort.cases.items()}
    return replace(cohort, cases=gaps)


def test_row_order_does_not_change_the_model(method):
    shuffled = rows_of(COHORT, np.random.default_rng(0).permutation(len(COHORT)))
    model = unvalidated(recipe(method), shuffled)
    assert predictions(model) == pytest.approx(predictions(fitted(method).model), abs=1e-8)
    assert shuffled.fingerprint == COHORT.fingerprint


def test_a_case_scores_the_same_alone_as_in_a_batch(method):
    model = fitted(method).model
    alone = predictions(model, rows_of(COHORT, [17]).cases)
    assert alone[:, 0] == pytest.approx(predictions(model)[:, 17], abs=1e-11)


def test_saving_and_loading_changes_nothing(method, tmp_path):
    model = fitted(method).model
    model_file.save(model, tmp_path / "m.clinpred")
    loaded = model_file.load(tmp_path / "m.clinpred")
    assert loaded == model
    assert (predictions(loaded) == predictions(model)).all()


def test_the_seed_alone_decides_the_result(method, monkeypatch):
    first = fitted(method)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    again, other = (fit(recipe(method, seed=seed), COHORT, "invented") for seed in (1, 2))
    assert again.model.fingerprint == first.model.fingerprint
    assert again.model.provenance.performance == first.model.provenance.performance
    assert (again.evaluation.sample.risks == first.evaluation.sample.risks).all()
    assert other.model.provenance.performance != first.model.provenance.performance


def test_a_change_of_unit_or_origin_changes_no_risk(method):
    cases = COHORT.cases | {"sodium": COHORT.cases["sodium"] * 1e4 + 2e7}
    model = unvalidated(recipe(method), replace(COHORT, cases=cases))
    assert predictions(model, cases) == pytest.approx(predictions(fitted(method).model), abs=1e-6)


@pytest.mark.parametrize("cohort", [COHORT, with_gaps(COHORT)], ids=["complete", "imputed"])
def test_a_resample_is_the_whole_recipe_on_the_rows_drawn(method, cohort):
    drawn = np.random.default_rng(0).integers(len(cohort), size=len(cohort))
    weights = np.bincount(drawn, minlength=len(cohort)).astype(float)
    [replayed] = estimated(recipe(method), cohort).replay(weights[None])
    afresh = estimated(recipe(method), rows_of(cohort, drawn))
    assert replayed[drawn] == pytest.approx(afresh.log_odds, abs=1e-5)


def test_a_held_out_row_has_no_say_in_the_fit(method):
    cohort, held_out = with_gaps(COHORT), np.arange(len(COHORT)) < 60
    changed = replace(
        cohort,
        cases=cohort.cases | {"sodium": cohort.cases["sodium"] + 30 * held_out},
        events=cohort.events ^ held_out,
    )
    weights = 1.0 * ~held_out[None]
    [before], [after] = (estimated(recipe(method), c).replay(weights) for c in (cohort, changed))
    assert after[~held_out] == pytest.approx(before[~held_out], abs=1e-5)


@pytest.mark.parametrize("scheme", ["bootstrap", "cv"])
def test_a_fit_can_be_cancelled_while_it_validates(method, scheme):
    def stop(done):
        if done > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(recipe(method, validation=scheme, resamples=300), COHORT, "invented", stop)
