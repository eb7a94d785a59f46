"""Riley's criteria, against pmsampsize and against their own definitions."""

import math
from dataclasses import replace

import pytest
from scipy import stats

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.sample_size import (
    Binary,
    Continuous,
    Survival,
    minimum_size,
    most_parameters,
)
from tests.reference import each_case


def setting_of(options):
    if options["type"] == "c":
        return Continuous(options["intercept"], options["sd"], options["rsquared"])
    if options["type"] == "s":
        return Survival(*(options[key] for key in ("rate", "timepoint", "meanfup", "csrsquared")))
    rate = options["prevalence"]
    if "cstatistic" in options:
        return Binary.with_auc(rate, options["cstatistic"])
    if "nagrsquared" in options:  # pmsampsize rounds it.
        return Binary(rate, round(options["nagrsquared"] * Binary(rate, 0).most_r_squared, 3))
    return Binary(rate, options["csrsquared"])


@each_case("sample_size")
def test_sizes_agree_with_pmsampsize(case):
    options, expected = case["options"], case["expected"]
    setting, parameters = setting_of(options), options["parameters"]
    allowed = 0.02 if "cstatistic" in options else 0  # Its R-squared comes from a simulation.
    sizes = [criterion.size for criterion in setting.sizes(parameters)]
    assert sizes == pytest.approx(expected["size_by_criterion"], rel=allowed)
    assert minimum_size(setting, parameters) == pytest.approx(expected["sample_size"], rel=allowed)


@each_case("sample_size", where=lambda case: case["options"]["type"] != "c")
def test_r_squared_and_its_limit_agree_with_pmsampsize(case):
    setting, expected = setting_of(case["options"]), case["expected"]
    if isinstance(setting, Survival):  # pmsampsize counts whole events in 10,000 people.
        events = math.ceil(round(10_000 * setting.rate * setting.mean_follow_up, 6))
        setting = replace(setting, rate=events / 10_000 / setting.mean_follow_up)
    assert setting.most_r_squared == pytest.approx(expected["max_cox_snell_r_squared"], abs=1e-10)
    assert setting.r_squared == pytest.approx(expected["cox_snell_r_squared"], rel=0.02)


@each_case("sample_size")
def test_most_parameters_undoes_minimum_size(case):
    setting = setting_of(case["options"])
    rows = minimum_size(setting, 40)
    most = most_parameters(setting, rows)
    assert minimum_size(setting, most) == rows < minimum_size(setting, most + 1)
    assert most_parameters(setting, rows - 1) < 40


def test_rows_that_cannot_pin_down_the_overall_risk_or_mean_bear_no_parameters():
    assert most_parameters(Binary(0.5, 0.3), 384) == 0
    assert most_parameters(Binary(0.5, 0.3), 385) == 15  # 385 * 0.1 * -log(1 - 0.3 / 0.9) = 15.6
    assert most_parameters(Continuous(1, 2, 0.5), 770) == 0
    assert most_parameters(Survival(0.1, 5, 5.7, 0.2), 0) == 0


def test_a_survival_study_grows_until_the_overall_risk_is_precise():
    def margin(rows):
        lowest_rate = 0.1 - stats.norm.ppf(0.975) * math.sqrt(0.1 / (rows * 5.7))
        return math.exp(-5 * lowest_rate) - math.exp(-5 * 0.1)

    rows = minimum_size(Survival(0.1, 5, 5.7, 0.2), 1)
    assert margin(rows) <= 0.05 < margin(rows - 1)


@pytest.mark.parametrize("mean", [0, 1e-300, -1e-9, 0.99, -1])
def test_a_mean_near_zero_is_judged_against_the_spread(mean):
    def margin(rows):
        return stats.t.ppf(0.975, rows - 6) * math.sqrt(0.5 / rows)

    rows = minimum_size(Continuous(mean, 2, 0.5), 5)
    assert margin(rows) <= 0.05 < margin(rows - 1)


def test_a_huge_cohort_still_guards_against_shrinkage():
    # Copas's formula, with n = 1e6: p - 2 = 0.1 * n * -log(0.8 * (n - p - 1) / (n - 1)).
    assert most_parameters(Continuous(10, 1, 0.2), 1_000_000) == 24_830


@pytest.mark.parametrize(
    "make",
    [
        lambda: Binary(0, 0.1),
        lambda: Binary(0.05, 0.4),
        lambda: Binary(0.2, 0),
        lambda: Binary.with_auc(0.2, 0.5),
        lambda: Continuous(1, 0, 0.2),
        lambda: Continuous(1, 1, 1),
        lambda: Continuous(1, 1, math.nan),
        lambda: Survival(0.1, 0, 2, 0.1),
    ],
)
def test_an_impossible_setting_is_refused(make):
    with pytest.raises(UserError, match="must be above"):
        minimum_size(make(), 5)
