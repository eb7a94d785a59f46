"""Measures of a risk by a horizon: against R, against counting by hand, and at the edges."""

from dataclasses import replace

import numpy as np
import pytest

from clinpred_desktop.evaluation.follow_up import FollowUp
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.evaluation.survival_decisions import at_thresholds, benefits, in_bands
from tests.reference import assert_agrees, columns_of, each_case, with_error

FIGURES = ("flagged", "sensitivity", "specificity", "ppv", "npv", "net_benefit")


@pytest.fixture(scope="module")
def gbsg():
    """In R, S = Surv(rfs_days, rfs_event) and h = 1826.25."""
    columns = columns_of({"data": "gbsg_predictions.csv"}, ["rfs_days", "rfs_event", "risk_5y"])
    days, events, risks = (column.astype(float) for column in columns.values())
    return SurvivalSample(FollowUp(days, events == 1), 1826.25, risks)


def invented(rows=300, seed=0, censored=True):
    """With ties in both time and risk. The horizon is itself a time of events and censorings."""
    random = np.random.default_rng(seed)
    hazards = np.exp(random.normal(-2.5, 0.8, rows).round(1))
    due = np.ceil(random.exponential(1 / hazards))
    lost = random.integers(25, size=rows) if censored else np.full(rows, 8)
    return SurvivalSample(FollowUp(np.minimum(due, lost), due <= lost), 8, -np.expm1(-8 * hazards))


def figures(estimate):
    return [estimate.estimate, estimate.lower, estimate.upper]


def every_figure(sample):
    [row] = at_thresholds(sample, [0.5])
    named = {name: getattr(row, name) for name in FIGURES}
    return sample.measures() | named | {"observed": sample.observed}


@each_case("net_benefit", where=lambda case: "time" in case)
def test_net_benefit_agrees_with_r(case, gbsg):
    expected = case["expected"]["curve"]
    got = [
        vars(row)
        | {"model": row.net_benefit.estimate, "interventions_avoided": row.interventions_avoided}
        for row in at_thresholds(gbsg, [row["threshold"] for row in expected])
    ]
    assert_agrees(got, expected, 1e-8)


def test_calibration_curve(gbsg):
    # coxph(Surv(rfs_days, rfs_event & rfs_days <= h) ~ rcs(lp, quantile(lp, c(.1, .5, .9)))),
    # then survfit at h, log-log, for each row and for range(lp).
    curve = gbsg.curve()
    assert gbsg.measures()["ici"].estimate == pytest.approx(0.03871450816)
    assert curve.observed[[0, -1]] == pytest.approx([0.1774325049, 0.9910609891])
    assert curve.lower[[0, -1]] == pytest.approx([0.1034310881, 0.9387793645])
    assert curve.upper[[0, -1]] == pytest.approx([0.2949162188, 0.9996531851])


def test_bands_and_tenths(gbsg):
    # survfit(S ~ findInterval(risk_5y, c(.4, .6)), conf.type = "log-log") at h
    got = [[band.rows, band.events, *figures(band.observed)] for band in in_bands(gbsg, [0.4, 0.6])]
    expected = [
        [257, 71, 0.3471232888, 0.2835404362, 0.4202756804],
        [273, 114, 0.5215177047, 0.4500946776, 0.5969242933],
        [156, 100, 0.7732261269, 0.6807155234, 0.8546278197],
    ]
    assert_agrees(got, expected, 1e-9)
    [low, high] = at_thresholds(gbsg, [0.4, 0.6])
    assert figures(high.ppv) == pytest.approx(expected[2][2:])
    assert figures(low.npv) == pytest.approx([0.6528767112, 0.5797243196, 0.7164595638])
    # survfit(S ~ cut(risk_5y, quantile(risk_5y, 0:10 / 10), include.lowest = TRUE)) at h
    observed = [group.observed.estimate for group in gbsg.tenths()]
    assert observed[::3] == pytest.approx([0.2607964747, 0.5479461372, 0.5283490556, 0.8271447216])


@pytest.mark.parametrize(("clustered", "error"), [(False, 0.01648762722), (True, 0.01629162318)])
def test_c_index_with_ties(clustered, error):
    # concordance(Surv(rfs_days %/% 30, rfs_event) ~ nodes, reverse = TRUE, cluster = 0:685 %/% 3)
    columns = columns_of({"data": "gbsg.csv"}, ["rfs_days", "rfs_event", "nodes"])
    days, events, nodes = (column.astype(float) for column in columns.values())
    patients = np.arange(686) // 3 if clustered else None
    sample = SurvivalSample(FollowUp(days // 30, events == 1), 60, nodes / 100, patients)
    c = with_error(sample.measures()["c_index"])
    assert (c["estimate"], c["se"]) == pytest.approx((0.6455483191, error))


def test_weights_are_repeated_rows():
    sample, rows = invented(), np.random.default_rng(1).integers(300, size=300)
    whole, drawn = sample.points(), sample.take(rows).points()
    optimism = sample.optimism(np.bincount(rows, minlength=300).astype(float))
    assert optimism == pytest.approx({name: drawn[name] - whole[name] for name in whole}, abs=1e-9)


def test_the_cheap_points_are_the_measures():
    sample = invented()
    measures = sample.measures()
    assert list(measures) == ["c_index", "auc", "calibration_slope", "oe_ratio", "ici", "brier"]
    for points in (sample.points(), sample.ranking()):
        assert points == pytest.approx({name: measures[name].estimate for name in points})


def test_follow_up_that_stops_at_the_horizon_is_a_yes_or_no_outcome():
    sample = invented(censored=False)
    events, risks = sample.follow_up.events, sample.risks
    flagged, got = risks >= 0.5, every_figure(sample)
    expected = {
        "auc": (np.sign(risks[events, None] - risks[~events]).mean() + 1) / 2,
        "brier": np.mean((events - risks) ** 2),
        "oe_ratio": events.mean() / risks.mean(),
        "flagged": flagged.mean(),
        "sensitivity": flagged[events].mean(),
        "specificity": 1 - flagged[~events].mean(),
        "ppv": events[flagged].mean(),
        "npv": 1 - events[~flagged].mean(),
        "net_benefit": np.mean(flagged * (2 * events - 1)),
    }
    assert {name: got[name].estimate for name in expected} == pytest.approx(expected)


def test_someone_censored_early_is_not_a_non_event():
    # Of four, one has the event and one is lost. The last two stand for three: 1/4 + 3/4 * 1/2.
    follow_up = FollowUp(np.array([1, 1, 3, 9]), np.array([True, False, True, False]))
    sample = SurvivalSample(follow_up, 5, np.array([0.8, 0.9, 0.4, 0.2]))
    assert (follow_up.events_by(5), follow_up.at_risk(5)) == (2, 1)
    assert sample.observed.estimate == pytest.approx(5 / 8)
    assert sample.losses() == pytest.approx([0.04, 0, 1.5 * 0.36, 1.5 * 0.04])
    assert benefits(sample, 0.2) == pytest.approx([1, 0, 1.5, -1.5 / 4])


def test_errors_match_the_jackknife():
    sample, rows = invented(), np.arange(300)
    without = [sample.take(np.delete(rows, row)) for row in rows]
    points = [one.points() for one in without]
    decisions = [at_thresholds(one, [0.5])[0] for one in without]
    drawn = {name: [one[name] for one in points] for name in ("auc", "brier")}
    drawn |= {name: [getattr(one, name).estimate for one in decisions] for name in FIGURES}
    got = every_figure(sample)
    for name, values in drawn.items():
        assert with_error(got[name])["se"] == pytest.approx(np.std(values) * 299**0.5, rel=0.03)


def test_copies_of_a_patient_narrow_no_interval():
    sample, rows = invented(), np.arange(300)
    once = every_figure(replace(sample, patients=rows))
    twice = every_figure(replace(sample, patients=rows).take(rows.repeat(2)))
    for name, figure in once.items():
        assert with_error(twice[name])["se"] == pytest.approx(with_error(figure)["se"], rel=0.05)


@pytest.mark.parametrize("risk", [0.0, 0.3, 1.0])
def test_constant_risks(risk):
    sample = replace(invented(), risks=np.full(300, risk))
    measures = sample.measures()
    assert sample.ranking() == pytest.approx({"c_index": 0.5, "auc": 0.5})
    assert measures["calibration_slope"].estimate is None
    assert measures["ici"].estimate == pytest.approx(abs(sample.observed.estimate - risk), abs=0.01)


def test_nothing_is_observed_after_follow_up_ends():
    got = every_figure(replace(invented(), horizon=30))
    known = {name for name, figure in got.items() if figure.estimate is not None}
    assert known == {"c_index", "calibration_slope", "flagged"}


def test_nobody_flagged_and_everybody_flagged():
    everybody, nobody = at_thresholds(invented(), [1e-9, 1 - 1e-12])
    assert (nobody.net_benefit.estimate, nobody.ppv.estimate) == (0, None)
    assert (everybody.sensitivity.estimate, everybody.npv.estimate) == (1, None)
    assert everybody.interventions_avoided == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 12])
def test_tiny_samples_give_ordered_intervals_or_none(rows):
    for seed in range(25):
        sample = replace(invented(rows, seed), patients=np.arange(rows) // 2 if seed % 2 else None)
        for figure in every_figure(sample).values():
            assert figure.lower is None or figure.lower <= figure.estimate <= figure.upper
        assert sample.optimism(np.ones(rows)).keys() == sample.points().keys()


def test_the_chart_is_on_an_even_grid(gbsg):
    times, *bands = gbsg.follow_up.curve(27)
    assert times == pytest.approx(np.arange(0, 2700, 100))  # The longest follow-up is 2659 days.
    assert [band[10] for band in bands] == figures(gbsg.follow_up.risk_by(1000))
