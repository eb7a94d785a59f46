"""Cox regression against R's survival package, and on data that have no tidy answer."""

import numpy as np
import pytest

from clinpred_desktop.evaluation.follow_up import FollowUp
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.fitting.cox import Cox
from clinpred_desktop.scoring.arrays import Z95
from tests.reference import assert_agrees, cases_in, columns_of, each_case, with_error


def name_of(term):
    return term.removeprefix("log(").removesuffix(" + 1)")


def design(model, columns):
    parts = []
    for term in model["terms"]:
        values = np.array(columns[name_of(term)])
        if term in model["levels"]:
            parts += [values == level for level in model["levels"][term][1:]]
        else:
            parts.append(
                values.astype(float) if term in columns else np.log1p(values.astype(float))
            )
    return np.column_stack(parts)


def data_of(case, model):
    columns = columns_of(case, [case["time"], case["outcome"], *map(name_of, model["terms"])])
    follow_up = FollowUp(columns[case["time"]].astype(float), columns[case["outcome"]] == "1")
    return design(model, columns), follow_up


def risk(log_hazard):
    return -np.expm1(-np.exp(log_hazard))


def predicted(fit, covariance, x, horizon=0):
    """The log cumulative hazard and its standard error."""
    row = np.concatenate([np.eye(len(fit.log_baselines))[horizon], x])
    return fit.log_baselines[horizon] + x @ fit.slopes, np.sqrt(row @ covariance @ row)


def interval(log_hazard, error):
    return risk(log_hazard + np.array([0, -Z95, Z95]) * error)


def assert_ranking_agrees(figure, expected, tolerance):
    assert figure.estimate == pytest.approx(expected["estimate"], abs=tolerance)
    assert with_error(figure)["se"] == pytest.approx(expected["se"], rel=0.02)


@each_case("cox", where=lambda case: "terms" in case)
def test_fit_agrees_with_r(case):
    expected, (x, follow_up) = dict(case["expected"]), data_of(case, case)
    horizons = [row["time"] for row in expected["baseline_at_zero"]]
    cox = Cox(x, follow_up, horizons)
    fit = cox.fit(np.ones(len(x)))
    covariance, predictions = cox.covariance(fit, None), []
    for new in case["new_cases"]:
        [row] = design(case, {name: [value] for name, value in new.items()})
        log_hazard, error = predicted(fit, covariance, row, -1)
        predictions.append(
            dict(zip(["risk", "lower", "upper"], interval(log_hazard, error), strict=True))
            | {"lp": row @ fit.slopes, "cumulative_hazard_se": np.exp(log_hazard) * error}
        )
    expected["predictions"] = [{k: p[k] for k in predictions[0]} for p in expected["predictions"]]
    terms = [row["term"] for row in expected["coefficients"]]
    errors = np.sqrt(covariance.diagonal()[len(horizons) :])
    sample = SurvivalSample(follow_up, horizons[-1], risk(fit.log_baselines[-1] + x @ fit.slopes))
    got = {
        "n": len(follow_up),
        "events": follow_up.events_by(np.inf),
        "coefficients": [
            {"term": term, "estimate": slope, "se": error}
            for term, slope, error in zip(terms, fit.slopes, errors, strict=True)
        ],
        "log_partial_likelihood": fit.log_likelihood,
        "harrell_c": with_error(sample.measures()["c_index"]),
        "baseline_at_zero": [
            {"time": time, "cumulative_hazard": hazard, "survival": np.exp(-hazard)}
            for time, hazard in zip(horizons, np.exp(fit.log_baselines), strict=True)
        ],
        "predictions": predictions,
    }
    assert_agrees(got, expected, 1e-6)


@each_case("cox", where=lambda case: "model_from" in case)
def test_external_validation_agrees_with_r(case):
    [model] = [other for other in cases_in("cox") if other["id"] == case["model_from"]]
    expected, horizon = dict(case["expected"]), case["options"]["horizon"]
    fit = Cox(*data_of(model, model), [horizon]).fit(np.ones(model["expected"]["n"]))
    x, follow_up = data_of(case, model)
    sample = SurvivalSample(follow_up, horizon, risk(fit.log_baselines + x @ fit.slopes))
    measures = sample.measures()
    assert_ranking_agrees(measures["auc"], expected.pop("time_dependent_auc"), 1e-6)
    got = {
        "n": len(sample),
        "events": follow_up.events_by(np.inf),
        "harrell_c": with_error(measures["c_index"]),
        "calibration_slope": with_error(measures["calibration_slope"]),
        "ipcw_brier": measures["brier"].estimate,
        "null_brier": sample.null_loss,
        "scaled_brier": 1 - sample.losses().mean() / sample.null_loss,
        "observed_risk": sample.observed.estimate,
        "mean_risk": sample.risks.mean(),
        "oe_ratio": measures["oe_ratio"].model_dump(),
    }
    assert_agrees(got, expected, 1e-6)


@pytest.fixture(scope="module")
def gbsg():
    """In R, S = Surv(rfs_days %/% 30, rfs_event), which has many ties, and id = (0:685) %/% 3."""
    columns = columns_of({"data": "gbsg.csv"}, ["age", "nodes", "hormon", "rfs_days", "rfs_event"])
    age, nodes, hormon, days, events = (column.astype(float) for column in columns.values())
    x = np.column_stack([age, nodes, np.log(nodes), hormon])
    return x, FollowUp(days // 30, events == 1), np.arange(686) // 3


def fitted(x, follow_up, horizons=(60,)):
    cox = Cox(x, follow_up, horizons)
    return cox, cox.fit(np.ones(len(x)))


def test_proportional_hazards(gbsg):
    # cox.zph(coxph(S ~ age + cbind(nodes, log(nodes)) + hormon))
    cox, fit = fitted(*gbsg[:2])
    tests = cox.proportional_hazards(fit, [slice(0, 1), slice(1, 3), slice(3, 4)])
    expected = [
        [9.044675502, 1, 0.002634609875],
        [5.331047371, 2, 0.06956291492],
        [0.183441346, 1, 0.6684323314],
        [14.58732818, 4, 0.005638302522],
    ]
    assert_agrees(tests, expected, 1e-8)


def test_errors_clustered_by_patient(gbsg):
    # coxph(S ~ age + nodes + log(nodes) + hormon, cluster = id)
    cox, fit = fitted(*gbsg[:2])
    errors = np.sqrt(cox.covariance(fit, gbsg[2]).diagonal()[1:])
    assert errors == pytest.approx([0.006112161159, 0.01662361005, 0.1184347166, 0.1273302917])


def test_clustered_baseline_matches_the_jackknife(gbsg):
    x, follow_up, patients = gbsg
    x = x[:, [0, 2, 3]]
    cox, fit = fitted(x, follow_up, [12, 60])
    without = [cox.fit(1.0 * (patients != one), fit).log_baselines for one in np.unique(patients)]
    jackknife = np.cov(without, rowvar=False, bias=True) * (len(without) - 1)
    assert cox.covariance(fit, patients)[:2, :2] == pytest.approx(jackknife, rel=0.06)


@pytest.mark.parametrize(
    ("clustered", "expected"),
    [  # survfit(S ~ 1, conf.type = "log-log") at 60, then with cluster = id, robust = TRUE
        (False, [0.5052401513, 0.4613313171, 0.5508495236]),
        (True, [0.5052401513, 0.4615747579, 0.5505869635]),
    ],
)
def test_no_columns_is_kaplan_meier(gbsg, clustered, expected):
    x, follow_up, patients = gbsg
    cox, fit = fitted(x[:, :0], follow_up, [12, 60])
    patients = patients if clustered else None
    got = interval(*predicted(fit, cox.covariance(fit, patients), x[0, :0], 1))
    assert got == pytest.approx(expected)
    assert list(follow_up.risk_by(60, patients).model_dump().values()) == pytest.approx(expected)


def test_events_at_time_zero():
    # survfit(coxph(Surv(futime, death) ~ age + kappa), list(age = 70, kappa = 1.5)), log-log
    columns = columns_of({"data": "flchain.csv"}, ["age", "kappa", "futime", "death"])
    *x, times, events = (column.astype(float) for column in columns.values())
    cox, fit = fitted(np.column_stack(x), FollowUp(times, events == 1), [0, 1826])
    covariance = cox.covariance(fit, None)
    at_once, later = (interval(*predicted(fit, covariance, np.array([70, 1.5]), h)) for h in (0, 1))
    assert at_once == pytest.approx([0.0003105897673, 0.0001001088797, 0.0009633976168])
    assert later == pytest.approx([0.1208855852, 0.1131652635, 0.1290932711])


@pytest.mark.parametrize("columns", [[], [0, 1, 2, 3], [1, 1]], ids=["none", "plain", "aliased"])
def test_weights_are_repeated_rows(gbsg, columns):
    x, follow_up = gbsg[0][:, columns], gbsg[1]
    rows = np.random.default_rng(0).integers(686, size=686)
    cox, start = fitted(x, follow_up)
    weighted = cox.fit(np.bincount(rows, minlength=686).astype(float), start)
    _, repeated = fitted(x[rows], follow_up.take(rows))
    for name, value in vars(repeated).items():
        assert getattr(weighted, name) == pytest.approx(value, abs=1e-9)


def test_aliased_and_constant_columns_change_no_risk_or_test(gbsg):
    x, follow_up, _ = gbsg
    wider = np.column_stack([x, 2 * x[:, 0], np.full(686, 0.1)])
    cox, fit = fitted(wider, follow_up)
    _, plain = fitted(x, follow_up)
    assert fit.steadied and not plain.steadied
    risks = risk(fit.log_baselines + wider @ fit.slopes)
    assert risks == pytest.approx(risk(plain.log_baselines + x @ plain.slopes), abs=0.002)
    constant, overall = cox.proportional_hazards(fit, [slice(5, 6)])
    assert constant[1] == 0
    assert overall[:2] == pytest.approx((14.587, 4), rel=0.01)


def test_a_group_with_no_events_is_steadied(gbsg):
    _, follow_up, _ = gbsg
    spared = ~follow_up.events & (np.arange(686) < 100)
    cox, fit = fitted(spared[:, None] * 1.0, follow_up)
    assert fit.steadied and -30 < fit.slopes[0] < -2
    assert np.linalg.eigvalsh(cox.covariance(fit, None)).min() > 0


@pytest.mark.parametrize("width", [0, 4])
def test_no_baseline_before_the_first_event_or_after_follow_up(gbsg, width):
    x, follow_up, patients = gbsg
    cox, fit = fitted(x[:, :width], follow_up, [1, 60, 1000])
    assert np.isnan(fit.log_baselines).tolist() == [True, False, True]
    for clusters in (None, patients):
        usable = np.ix_(*[[1, *range(3, 3 + width)]] * 2)
        assert np.isfinite(cox.covariance(fit, clusters)[usable]).all()


def test_no_events_gives_no_fit(gbsg):
    x, follow_up, _ = gbsg
    fit = Cox(x, follow_up, [60]).fit(1.0 * ~follow_up.events)
    assert np.isnan([*fit.slopes, *fit.log_baselines, fit.log_likelihood]).all()
