"""R's cases, from the sheet to the figure that a command prints."""

import pytest

from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.arrays import Z95
from tests.reference import assert_agrees, cases_in, each_case
from tests.support import data_file

PENALISED = {0: "ridge", 0.5: "elastic-net", 1: "lasso"}


def question(case):
    options = [data_file(case["data"]), "--outcome", case["outcome"], "--refits", 20]
    options += ["--event", case["event"]] if "event" in case else []
    if "time" in case:
        options += ["--time", case["time"], "--horizon", case["options"]["horizon"]]
    for term in case["terms"]:
        name = term.removeprefix("log(").removesuffix(" + 1)")
        options += ["--predictor", name] + ["--log", f"{name}:1"] * (name != term)
    return options


@pytest.fixture
def scores(clinpred, model):
    def command(case):
        asked = [item.name for item in model_file.load(model).inputs]
        return [
            clinpred("score", model, *(f"{name}={new[name]}" for name in asked))
            for new in case["new_cases"]
        ]

    return command


def test_body_fat(fit, scores):
    case = cases_in("linear")[0]
    assert fit(*question(case))["method"] == "linear"
    result = scores(case)[0]
    assert result["value"] == pytest.approx(
        {"estimate": 20.15, "lower": 12.93, "upper": 27.37}, abs=0.005
    )
    assert result["interval_ratio"] == pytest.approx(0.63, abs=0.005)


@each_case("ordinal", "multinomial", where=lambda case: not case["id"].startswith("fetal"))
def test_levels(fit, scores, case):
    order = ",".join(map(str, case.get("outcome_order", ())))
    assert fit(*question(case), *["--order", order] * bool(order))["method"] == case["model"]
    for result, theirs in zip(scores(case), case["expected"]["predictions"], strict=True):
        chances = {level: figure["estimate"] for level, figure in result["probabilities"].items()}
        assert chances == pytest.approx(theirs["probabilities"], abs=1e-5)


@each_case("penalised", where=lambda case: case["model"] == "penalised")
def test_a_given_penalty(fit, scores, model, case):
    settings, expected = case["options"], case["expected"]
    method = ["--method", PENALISED[settings["alpha"]], "--penalty", settings["lambda"]]
    assert fit(*question(case), *method, "--folds", 2, "--repeats", 1)["rows_used"] == expected["n"]
    slopes = model_file.load(model).predictor.coefficients[1:]
    assert sum(slope != 0 for slope in slopes) == expected["nonzero"]
    got = [result["risk" if "event" in case else "value"]["estimate"] for result in scores(case)]
    assert_agrees(got, [row["estimate"] for row in expected["predictions"]], 1e-5)


@each_case("cox", where=lambda case: "model_from" in case)
def test_rotterdam_in_gbsg(clinpred, fit, scores, model, case):
    [built] = [other for other in cases_in("cox") if other["id"] == case["model_from"]]
    result = fit(*question(built))
    assert (result["method"], result["rows_used"], result["events"]) == ("cox", 2982, 1713)
    for result, theirs in zip(scores(built), built["expected"]["predictions"], strict=True):
        risk = {"estimate": theirs["risk"], "lower": theirs["lower"], "upper": theirs["upper"]}
        assert_agrees(result["risk"], risk, 1e-6)

    result, expected = clinpred("validate", model, data_file(case["data"])), case["expected"]
    assert (result["basis"], result["rows_used"], result["events"]) == ("external", 686, 299)
    got = {
        key: figure | {"se": (figure["upper"] - figure["lower"]) / (2 * Z95)}
        for key, figure in result["measures"].items()
        if figure["lower"] is not None
    }
    assert_agrees(got["c_index"], expected["harrell_c"], 1e-6)
    assert_agrees(got["calibration_slope"], expected["calibration_slope"], 1e-6)
    assert_agrees(got["oe_ratio"], expected["oe_ratio"], 1e-6)
    assert_agrees(got["brier"]["estimate"], expected["ipcw_brier"], 5e-4)
    assert_agrees(got["auc"]["estimate"], expected["time_dependent_auc"]["estimate"], 5e-4)
    assert got["auc"]["se"] == pytest.approx(expected["time_dependent_auc"]["se"], rel=0.02)
