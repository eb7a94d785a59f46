"""Penalised regression against glmnet, and against the conditions that define its minimum."""

import tracemalloc

import numpy as np
import pytest

from clinpred_desktop.fitting.elastic_net import path
from clinpred_desktop.fitting.penalty_search import search
from clinpred_desktop.scoring.arrays import expit, logit
from tests.reference import assert_agrees, columns_of, each_case

each_mix = pytest.mark.parametrize("mix", [1, 0.5, 0])


def matrix_of(case, columns):
    parts = []
    for name in case["terms"]:
        values, levels = np.array(columns[name]), case.get("levels", {}).get(name)
        parts += [values == level for level in levels[1:]] if levels else [values.astype(float)]
    return np.column_stack(parts)


def arrays_of(case):
    columns = columns_of(case, [case["outcome"], *case["terms"]])
    outcomes = columns[case["outcome"]]
    y = outcomes == str(case["event"]) if "event" in case else outcomes.astype(float)
    return matrix_of(case, columns), y, np.ones(len(y))


def invented(rows, width, signal=1.0):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, width)) + 0.5 * random.normal(size=(rows, 1))
    return x, random.logistic(size=rows) < signal * (x[:, 0] - x[:, 1]) - 0.5


def dealt(rows):
    return np.arange(rows)[None] % 10


def assert_lowest(x, y, mix, penalty, coefficients):
    """The Karush-Kuhn-Tucker conditions of the objective that glmnet documents."""
    linear = coefficients[0] + x @ coefficients[1:]
    residuals, scale = (y - expit(linear), 1) if y.dtype == bool else (y - linear, y.std())
    beta = coefficients[1:] * x.std(axis=0)
    pull = residuals @ (x - x.mean(axis=0)) / x.std(axis=0) / len(y)
    pull -= penalty * (1 - mix) * beta / scale
    assert residuals.mean() == pytest.approx(0, abs=1e-9)
    assert pull[beta != 0] == pytest.approx(penalty * mix * np.sign(beta[beta != 0]), abs=1e-9)
    assert (np.abs(pull) <= penalty * mix + 1e-9).all()


@each_case("penalised", where=lambda case: case["model"] == "penalised")
def test_a_fit_agrees_with_glmnet(case):
    x, y, weights = arrays_of(case)
    options, expected = case["options"], case["expected"]
    (found,) = path(x, y, weights, options["alpha"], np.array([options["lambda"]]))
    new = {name: [new[name] for new in case["new_cases"]] for name in case["terms"]}
    linear = found[0] + matrix_of(case, new) @ found[1:]
    estimates = expit(linear) if y.dtype == bool else linear
    got = {
        "n": len(y),
        "coefficients": dict(zip(expected["coefficients"], found, strict=True)),
        "nonzero": int(np.count_nonzero(found[1:])),
        "predictions": [
            {"name": new["name"], "estimate": estimate}
            for new, estimate in zip(case["new_cases"], estimates, strict=True)
        ],
    }
    assert_agrees(got, expected, 1e-5)


@each_case("penalised", where=lambda case: case["model"] == "penalised_cv")
def test_a_search_agrees_with_cv_glmnet(case):
    options, expected = case["options"], case["expected"]
    data, mix, dealings = arrays_of(case), options["alpha"], np.array([options["foldid"]]) - 1
    found = search(*data, dealings, mix, np.array(options["lambda"]))
    (simpler,) = path(*data, mix, found.penalties[[found.one_error]])
    names = expected["coefficients_at_min"]
    got = {
        "cvm": found.losses,
        "cvsd": found.errors,
        "lambda_min": found.penalties[found.best],
        "lambda_1se": found.penalties[found.one_error],
        "coefficients_at_min": dict(zip(names, found.coefficients, strict=True)),
        "coefficients_at_1se": dict(zip(names, simpler, strict=True)),
        "default_largest_lambda": search(*data, dealings, mix).penalties[0],
    }
    assert_agrees(got, expected, 1e-5)


# cv.glmnet(x, y, weights = i %% 3 + 1, family = "binomial", alpha = mix, foldid = i %% 5 + 1,
#           lambda = c(0.2, 0.05, 0.01), thresh = 1e-22, maxit = 1e7)
@pytest.mark.parametrize(
    ("mix", "cvm", "cvsd"),
    [
        (1, [1.2806339, 1.1894385, 1.2953091], [0.0967526, 0.1760067, 0.2880925]),
        (0.5, [1.1576427, 1.2142488, 1.3212639], [0.1027810, 0.1502939, 0.2367623]),
        (0, [1.3858646, 1.4824402, 1.6831806], [0.1584577, 0.2295199, 0.3152822]),
    ],
)
def test_weights_and_more_columns_than_rows_agree_with_cv_glmnet(mix, cvm, cvsd):
    i, j = np.arange(1, 31), np.arange(1, 61)
    x = np.sin(np.outer(i, j) + j**2)
    y = x[:, 0] + x[:, 1] + np.cos(7 * i) > 0
    found = search(x, y, i % 3 + 1.0, i[None] % 5, mix, np.array([0.2, 0.05, 0.01]))
    assert_agrees([found.losses, found.errors], [cvm, cvsd], 1e-5)


def awkward_data():
    x, y = invented(80, 6)
    return {
        "duplicates": (np.column_stack([x, x[:, 0], -x[:, 1]]), y),
        "collinear": (np.column_stack([x, x.sum(axis=1), np.eye(4)[np.arange(80) % 4]]), y),
        "separated": (x, x[:, 0] > 0),
        "one event": (x, np.arange(80) == 3),
        "constant in a fold": (np.column_stack([x, np.arange(80) == 3]), y),
        "outliers": (np.exp(3 * x), y),
        "wide": invented(40, 200),
    }


@each_mix
@pytest.mark.parametrize("kind", [bool, float])
@pytest.mark.parametrize("name", awkward_data())
def test_awkward_data_still_reach_the_minimum(name, kind, mix):
    x, y = awkward_data()[name]
    y, weights = y.astype(kind), np.ones(len(y))
    found = search(x, y, weights, dealt(len(y)), mix)
    assert np.isfinite([found.losses, found.errors]).all()
    assert_lowest(x, y, mix, found.penalties[found.best], found.coefficients)
    penalties = np.array([1e-4, 0.1])
    for penalty, coefficients in zip(penalties, path(x, y, weights, mix, penalties), strict=True):
        assert_lowest(x, y, mix, penalty, coefficients)


@each_mix
def test_weights_count_as_copies_of_rows(mix):
    x, y = invented(150, 5)
    counts = np.random.default_rng(1).poisson(size=150)
    copies = np.repeat(np.arange(150), counts)
    copied = search(x[copies], y[copies], np.ones(len(copies)), dealt(150)[:, copies], mix)
    x[counts == 0] = np.nan
    weighted = search(x, y, counts.astype(float), np.where(counts, dealt(150), -1), mix)
    for field in ("penalties", "losses", "errors", "coefficients"):
        assert getattr(weighted, field) == pytest.approx(getattr(copied, field))


def test_repeats_are_averaged_and_an_empty_fold_is_left_out():
    x, y = invented(120, 4)
    dealings, penalties = (
        np.array([np.arange(120) % 5, np.arange(120) // 40]),
        np.array([0.1, 0.01]),
    )
    apart = [search(x, y, np.ones(120), dealing[None], 1, penalties) for dealing in dealings]
    both = search(x, y, np.ones(120), 2 * dealings, 1, penalties)
    assert both.losses == pytest.approx((apart[0].losses + apart[1].losses) / 2, abs=1e-5)
    assert both.errors == pytest.approx((apart[0].errors + apart[1].errors) / 2, abs=1e-5)


@pytest.mark.parametrize(("mix", "most"), [(1, 0), (0.5, 0), (0, 0.002)])
def test_the_default_grid_starts_at_the_null_model(mix, most):
    x, y = invented(200, 5)
    largest = search(x, y, np.ones(200), dealt(200), mix).penalties[:1]
    (found,) = path(x, y, np.ones(200), mix, largest)
    assert np.abs(found[1:]).max() <= most
    assert found[0] == pytest.approx(logit(y.mean()), abs=most + 1e-12)


@each_mix
def test_a_constant_column_gets_zero(mix):
    x, y = invented(100, 3)
    x[:, 2] = 0.1
    assert search(x, y, np.ones(100), dealt(100), mix).coefficients[3] == 0


@pytest.mark.parametrize("width", [0, 2])
def test_nothing_to_learn_from_gives_the_base_rate(width):
    found = search(np.ones((40, width)), np.arange(40) < 10, np.ones(40), dealt(40), 1)
    assert found.coefficients == pytest.approx([np.log(10 / 30)] + [0] * width)


@each_mix
@pytest.mark.parametrize("shape", [(200, 50, 0), (200, 50, 1), (2000, 20, 1)])
def test_a_quick_search_stops_sooner_at_as_good_a_penalty(shape, mix):
    x, y = invented(*shape)
    data = x, y, np.ones(len(y)), dealt(len(y)), mix
    full, quick = search(*data), search(*data, quick=True)
    # Neighbouring penalties can all but tie.
    assert abs(quick.best - full.best) <= 1
    assert full.losses[quick.best] == pytest.approx(full.losses.min(), rel=1e-4)
    assert len(quick.penalties) < len(full.penalties)
    (exact,) = path(*data[:3], mix, quick.penalties[[quick.best]])
    assert quick.coefficients == pytest.approx(exact, abs=0.005)


def test_a_quick_search_goes_on_to_a_signal_hidden_between_correlated_columns():
    x, _ = invented(300, 8)
    y = np.random.default_rng(2).logistic(size=300) < 2 * (x[:, 1] - x[:, 2])
    x[:, 1] = x[:, 0] + 0.02 * (x[:, 1] - x[:, 2])
    x = np.delete(x, 2, axis=1)
    found = search(x, y, np.ones(300), dealt(300), 1, quick=True)
    assert found.losses[5] > found.losses[:5].min()
    assert found.losses[found.best] < 0.7 * found.losses[0]


def test_many_rows_need_little_memory():
    x, y = invented(100_000, 20)
    tracemalloc.start()
    search(x, y, np.ones(len(y)), dealt(len(y)), 1, np.array([0.1, 0.05]), quick=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * x.nbytes
