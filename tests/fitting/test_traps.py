"""Small inputs on which a fit could be plausible and wrong."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.bootstrap import correct_by
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.logistic import solve
from clinpred_desktop.fitting.recipe import Validation
from clinpred_desktop.fitting.resampling import deal_folds, draw_resamples
from clinpred_desktop.fitting.study import Study
from clinpred_desktop.fitting.validation import usual_scheme
from clinpred_desktop.scoring.rules import Band
from tests.reference import estimated, mixed_cohort, recipe_for, unvalidated

BOTH = {"x": np.array([0.0, 1.0])}


def two_groups(size, *events):
    happened = np.concatenate([np.arange(size) < count for count in events])
    return Cohort({"x": np.repeat([0.0, 1.0], size)}, {}, happened)


def noise(rows, columns, seed, visits=1):
    random = np.random.default_rng(seed)
    cases = {f"x{i}": random.normal(size=rows).repeat(visits) for i in range(columns)}
    patients = np.arange(rows).repeat(visits) if visits > 1 else None
    return Cohort(cases, {}, (random.random(rows) < 0.4).repeat(visits), patients)


def test_there_is_no_hidden_penalty():
    cohort = two_groups(10, 2, 8)
    model = fit(recipe_for(cohort), cohort, "").model
    assert model.predict(BOTH).estimate.tolist() == [0.2, 0.8]
    banded = model.replace(bands=[Band(name="Low"), Band(name="High", start=0.2)])
    assert banded.band_index(model.predict(BOTH).estimate).tolist() == [1, 1]


@pytest.mark.parametrize("scheme", ["cv", "bootstrap"])
def test_separation_gives_firths_fit_and_names_the_predictor(scheme):
    cohort = two_groups(5, 0, 5)
    model = fit(
        recipe_for(cohort, validation=Validation(scheme=scheme, resamples=40)), cohort, ""
    ).model
    assert model.predict(BOTH).estimate == pytest.approx([1 / 12, 11 / 12])
    assert model.provenance.method == "firth"
    assert "for some values of x," in model.provenance.notes[0]


def is_separated(matrix, events):
    """By linear programming: some direction puts no row on its wrong side, and one on its right."""
    signed = matrix * np.where(events, 1, -1)[:, None]
    return -linprog(-signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1)).fun > 1e-7


def test_separation_is_found_exactly_where_linear_programming_finds_it():
    verdicts = []
    for seed in range(250):
        random = np.random.default_rng(seed)
        rows, columns = random.integers(10, 60), random.integers(1, 6)
        x = random.normal(size=(rows, columns))
        # Ties and dummies make separation quasi-complete; skew makes overlap look like it.
        x = [x, x.round(), x > 0.8, np.exp(2 * x)][seed % 4]
        matrix = np.column_stack([np.ones(rows), x])
        events = random.logistic(size=rows) < x @ random.normal(0, 2, columns)
        solution = solve(matrix, events, np.ones(rows), firth=False)
        assert solution.firth == is_separated(matrix, events), seed
        assert np.isfinite(solution.coefficients).all(), seed
        verdicts.append(solution.firth)
    assert 0.25 < np.mean(verdicts) < 0.75


def test_the_interval_is_on_the_log_odds():
    cohort = Cohort({}, {}, np.arange(20) < 1)
    risks = fit(recipe_for(cohort), cohort, "").model.predict({})
    # plogis(log(1 / 19) + c(0, -1, 1) * qnorm(0.975) * sqrt(1 + 1 / 19))
    got = [*risks.estimate, *risks.lower, *risks.upper]
    assert got == pytest.approx([0.05, 0.0070, 0.2822], abs=1e-4)


def with_a_rare_level(level):
    groups = np.append(np.delete([0.0, 1.0, 2.0], level)[np.arange(49) % 2], level)
    events = np.random.default_rng(0).random(50) < np.where(groups == groups[0], 0.3, 0.6)
    return Cohort({"group": groups}, {"group": ("A", "B", "C")}, events)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_level_lost_from_a_fold_is_scored_as_the_average_patient(level):
    cohort = with_a_rare_level(level)
    folds = np.arange(50) % 5
    [log_odds] = estimated(recipe_for(cohort), cohort).replay(1.0 * (folds < 4)[None])[..., 0]
    groups, events = cohort.cases["group"][folds < 4], cohort.outcomes[folds < 4]
    rates = np.array([events[groups == group].mean() for group in groups])
    assert log_odds[-1] == pytest.approx(np.log(rates / (1 - rates)).mean(), abs=1e-5)


@pytest.mark.parametrize("scheme", ["cv", "bootstrap"])
def test_validation_completes_with_a_level_seen_once(scheme):
    cohort = with_a_rare_level(2)
    evaluation = fit(
        recipe_for(cohort, validation=Validation(scheme=scheme, resamples=40)), cohort, ""
    ).evaluation
    assert np.isfinite(evaluation.sample.risks).all()
    assert not any("could not be fitted" in note for note in evaluation.notes)


def test_resamples_without_an_event_are_counted():
    cohort = two_groups(10, 1, 1)
    evaluation = fit(
        recipe_for(cohort, validation=Validation(scheme="bootstrap", resamples=60)), cohort, ""
    ).evaluation
    assert "resamples could not be fitted" in evaluation.notes[0]


def test_a_patients_rows_stay_together_and_events_are_shared_out():
    cohort, random = noise(50, 1, seed=0, visits=4), np.random.default_rng(0)
    folds = deal_folds(cohort, 5, random)
    for split in (folds, *draw_resamples(cohort, 5, random)):
        assert not np.ptp(split.reshape(50, 4), axis=1).any()
    assert np.ptp(np.bincount(folds, cohort.outcomes)) <= 4


def test_repeated_rows_do_not_count_as_more_events():
    cohorts = noise(200, 5, seed=0), noise(50, 5, seed=0, visits=4)
    assert [usual_scheme(Study(recipe_for(c), c)) for c in cohorts] == ["bootstrap", "cv"]


def mean_auc(cohorts):
    fits = [fit(recipe_for(cohort, refits=20), cohort, "") for cohort in cohorts]
    return np.mean([one.evaluation.measures["auc"].estimate for one in fits])


def test_repeated_patients_of_pure_noise_validate_at_chance():
    cohorts = [noise(50, 6, seed, visits=4) for seed in range(8)]
    assert mean_auc(cohorts) == pytest.approx(0.5, abs=0.08)


def test_many_predictors_of_pure_noise_validate_at_chance():
    assert mean_auc([noise(200, 50, seed) for seed in range(3)]) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("extra", "shape", "message"),
    [
        (lambda age: 0 * age + 3, {}, "extra is constant"),
        (lambda age: 2026 - age, {}, "extra cannot be estimated"),
        (lambda age: age % 3, {"knots": 3}, "too few different values"),
        (lambda age: age % 3, {"log_shift": 0}, "has no logarithm"),
    ],
)
def test_a_predictor_that_cannot_be_fitted_is_named(extra, shape, message):
    cohort = mixed_cohort(100)
    cohort = replace(cohort, cases=cohort.cases | {"extra": extra(cohort.cases["age"])})
    with pytest.raises(UserError, match=message):
        unvalidated(recipe_for(cohort, {"extra": shape}), cohort)


def missing_at_random(rows):
    """True coefficients -1, 0.5, 0.5 and 0.5. x and flag go missing more often where z is high."""
    random = np.random.default_rng(0)
    z = random.normal(size=rows)
    x = 0.7 * z + 0.7 * random.normal(size=rows)
    flag = 1.0 * (random.logistic(size=rows) < z)
    events = random.logistic(size=rows) < -1 + 0.5 * (z + x + flag)
    x[random.logistic(size=rows) < z - 1] = np.nan
    flag[random.logistic(size=rows) < z - 1.5] = np.nan
    return Cohort({"z": z, "x": x, "flag": flag}, {"flag": ("No", "Yes")}, events)


def test_imputation_recovers_the_coefficients_when_values_are_missing_at_random():
    cohort = missing_at_random(60_000)
    coefficients = unvalidated(recipe_for(cohort, missing="impute"), cohort).predictor.coefficients
    assert coefficients == pytest.approx([-1, 0.5, 0.5, 0.5], abs=0.05)


def test_imputation_never_sees_the_outcome_and_changes_no_known_value():
    cohort = missing_at_random(300)
    recipe = recipe_for(cohort, missing="impute")
    matrix = Study(recipe, cohort).whole.matrix
    shuffled = replace(cohort, outcomes=cohort.outcomes[::-1])
    assert (Study(recipe, shuffled).whole.matrix == matrix).all()
    given = np.column_stack(list(cohort.cases.values()))
    assert matrix[:, 1:][~np.isnan(given)] == pytest.approx(given[~np.isnan(given)])
    assert np.isfinite(matrix).all()


def test_a_lost_reference_level_does_not_upset_imputation():
    cohort = mixed_cohort(300)
    stage = np.where(np.arange(300) % 7 == 0, np.nan, cohort.cases["stage"])
    cohort = replace(cohort, cases=cohort.cases | {"stage": stage})
    [log_odds] = estimated(recipe_for(cohort), cohort).replay(1.0 * (stage != 0)[None])
    assert np.abs(log_odds).max() < 5


def test_firths_optimism_is_what_each_resample_shows():
    cohort = mixed_cohort(150)
    recipe = recipe_for(cohort, method="firth")
    study, result = Study(recipe, cohort), estimated(recipe, cohort)
    weights = draw_resamples(cohort, 10, np.random.default_rng(0))
    pairs = zip(result.replay(weights), weights, strict=True)
    each = [study.sample(scores).optimism(drawn) for scores, drawn in pairs]
    found = correct_by(study, result, weights)
    for key in ("auc", "calibration_slope", "brier"):
        optimism = found.apparent[key].estimate - found.measures[key].estimate
        assert optimism == pytest.approx(np.mean([one[key] for one in each]), abs=1e-5)


def test_penalised_replays_are_the_same_together_as_one_at_a_time():
    cohort = mixed_cohort(150, kind="number")
    replay = estimated(recipe_for(cohort, kind="number", method="ridge"), cohort).replay
    weights = draw_resamples(cohort, 4, np.random.default_rng(0))
    alone = np.concatenate([replay(drawn[None]) for drawn in weights])
    assert replay(weights) == pytest.approx(alone, abs=1e-8)


def test_gaps_in_both_columns_do_not_distort_their_relation():
    random = np.random.default_rng(0)
    x, y = random.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 50_000).T
    no_x, no_y = random.random((2, 50_000)) < 0.3
    cases = {"x": np.where(no_x, np.nan, x), "y": np.where(no_y, np.nan, y)}
    cohort, guessed = Cohort(cases, {}, x > 0), no_y & ~no_x
    guesses = Study(recipe_for(cohort), cohort).whole.cases["y"][guessed]
    assert np.polyfit(x[guessed], guesses, 1)[0] == pytest.approx(0.7, abs=0.015)
