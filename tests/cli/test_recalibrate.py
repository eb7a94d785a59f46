import numpy as np
import pytest

from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.arrays import expit, logit
from clinpred_desktop.scoring.links import LogisticLink, ShiftLink
from clinpred_desktop.workflows.clinic import Clinic
from tests.reference import assert_agrees, each_case
from tests.rotterdam import GBSG, MIDDLE, cox_model, logistic_model, typed_in
from tests.support import DATA, data_file

BY_2_YEARS = "--outcome", "event_2y", "--event", "1"
IN_TIME = "--outcome", "rfs_event", "--event", "1", "--time", "rfs_days"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "updated.clinpred"


@pytest.fixture
def recalibrate(clinpred, tmp_path, out):
    def command(model, *options, fails=False):
        model_file.save(model, tmp_path / "parent.clinpred")
        return clinpred(
            "recalibrate", tmp_path / "parent.clinpred", *options, "--out", out, fails=fails
        )

    return command


@pytest.fixture
def middle(clinpred, out):
    """What the updated model gives for one patient."""

    def score():
        names = [item.name for item in model_file.load(out).inputs]
        return clinpred("score", out, *(f"{name}={MIDDLE[name]}" for name in names))

    return score


def triple(figure):
    return [figure[key] for key in ("estimate", "lower", "upper")]


@each_case("recalibration")
def test_recalibration_matches_r(case, recalibrate, clinpred, out, tmp_path):
    parent = logistic_model(case["model_from"].split(": ")[1])
    method = "slope" if case["options"]["update_slope"] else "intercept"
    result = recalibrate(parent, GBSG, *BY_2_YEARS, "--method", method)
    before = clinpred("validate", tmp_path / "parent.clinpred", GBSG, *BY_2_YEARS)
    after = clinpred("validate", out, GBSG, *BY_2_YEARS)
    [rescale] = model_file.load(out).adjustments
    coefficients = rescale.slope * parent.predictor.parameters
    coefficients[0] += rescale.intercepts[0]
    got = {
        "intercept": result["intercepts"][0],
        "slope": float(result["slope"]),
        "brier_before": before["measures"]["brier"]["estimate"],
        "brier_after": after["measures"]["brier"]["estimate"],
        "mean_risk_after": 165 / 623 / after["measures"]["oe_ratio"]["estimate"],
        "risks": [
            {"before": risk, "after": expit(rescale.apply(logit(risk)))[0]}
            for risk in (0.05, 0.2, 0.5, 0.8)
        ],
        "updated_coefficients": dict(
            zip(case["expected"]["updated_coefficients"], coefficients, strict=True)
        ),
    }
    assert_agrees(got, case["expected"], 1e-6)
    assert (before["basis"], after["basis"]) == ("external", "apparent")


# R 4.2.2: summary(survfit(fit, middle, conf.type = "log-log"), times = c(1826.25, 730.5)), where
# fit is coxph(Surv(rfs_days, rfs_event) ~ ...) on offset(lp), on lp, or on every term.
@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (
            "intercept",
            [0.549534008, 0.501008832, 0.599417111, 0.248432238, 0.217155392, 0.283342412],
        ),
        ("slope", [0.550843437, 0.503389427, 0.599575329, 0.262339900, 0.229343533, 0.299094489]),
        ("refit", [0.544928555, 0.436141093, 0.661029393, 0.256685407, 0.192345343, 0.337617217]),
    ],
)
def test_each_horizon_gets_its_own_baseline_and_interval(method, expected, recalibrate, middle):
    recalibrate(cox_model(), GBSG, *IN_TIME, "--method", method)
    got = [value for horizon in middle()["horizons"] for value in triple(horizon["risk"])]
    assert got == pytest.approx(expected, abs=1e-6)


def test_a_fitted_cox_model_is_refitted_on_its_own_terms(clinpred, middle, out):
    options = "--predictor", *MIDDLE, "--horizon", 1826.25, "--resamples", 2, "--refits", 20
    clinpred("fit", data_file("rotterdam.csv"), *IN_TIME, *options, "--out", out)
    clinpred("recalibrate", out, GBSG, "--method", "refit", "--out", out)
    assert triple(middle()["risk"]) == pytest.approx([0.5449286, 0.4361411, 0.6610294], abs=1e-6)


def test_an_imported_forest_is_validated_and_updated(clinpred, out, tmp_path):
    folder, sheet = DATA / "pipelines" / "1.3.2", tmp_path / "ours.csv"
    words = "--name", "Theirs", "--event", "died", "--happens", "die", "--range", "falls=0:5"
    clinpred("import", folder / "forest.joblib", *words)
    header, *rows = (folder / "cases.csv").read_text().splitlines()
    lines = [f"{row},{int(n % 4 == 0)}" for n, row in enumerate(rows)]
    sheet.write_text("\n".join([f"{header},dead", *lines]))
    question = sheet, "--outcome", "dead", "--event", "1"
    clinpred("recalibrate", "Theirs", *question, "--method", "intercept", "--out", out)
    after = clinpred("validate", out, *question, "--report", tmp_path / "report.xlsx")
    assert after["rows_used"] == 40  # Its own stand-ins fill the blanks.
    assert after["measures"]["oe_ratio"]["estimate"] == pytest.approx(1)


def test_a_yes_no_outcome_updates_a_model_with_one_horizon(recalibrate, middle):
    # R: predict(glm(event_2y ~ lp, binomial("cloglog"), maxit = 500), middle, se.fit = TRUE).
    recalibrate(cox_model([2]), GBSG, *BY_2_YEARS, "--no-time", "--method", "slope")
    assert triple(middle()["risk"]) == pytest.approx([0.2747192, 0.2404998, 0.3127273], abs=1e-6)
    refusal = recalibrate(cox_model([2, 5]), GBSG, *BY_2_YEARS, "--no-time", fails=True)
    assert "several horizons" in refusal


def test_a_refit_is_a_regression_on_the_same_terms(recalibrate, middle):
    # R: predict(glm(event_2y ~ size + nodes, binomial), middle, se.fit = TRUE).
    recalibrate(logistic_model("rotterdam_2y_simple"), GBSG, *BY_2_YEARS, "--method", "refit")
    assert triple(middle()["risk"]) == pytest.approx([0.2351771, 0.1947449, 0.2810737], abs=1e-6)


# R: predict(lm(size_mm ~ ...), middle, interval = "prediction"), on the guess or on its terms.
@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("slope", [27.8829912, 1.1746908, 54.5912917]),
        ("refit", [27.4454572, 0.9106969, 53.9802176]),
    ],
)
def test_a_number_gets_new_residuals(method, expected, recalibrate, middle):
    terms = [{"term": t, "estimate": b} for t, b in (("1", 10), ("age", 0.1), ("nodes", 1))]
    guess = typed_in("Size", terms, measures="size", results=["sum"])
    result = recalibrate(guess, GBSG, "--outcome", "size_mm", "--method", method)
    assert triple(middle()["value"]) == pytest.approx(expected, abs=1e-6)
    assert result["recommended"] != "none"  # It is 9 mm too low.


def test_the_simplest_within_noise_is_recommended(recalibrate, out):
    good = logistic_model()
    assert recalibrate(good, GBSG, *BY_2_YEARS)["recommended"] == "none"
    assert not out.exists()
    low = good.replace(predictor=good.predictor.replace(results=["expit(sum - 1.5)"]))
    result = recalibrate(low, GBSG, *BY_2_YEARS, "--save")
    assert result["recommended"] == "intercept"
    assert result["options"]["intercept"]["gain"]["lower"] > 0

    clinic, version = Clinic(), model_file.load(out)
    assert (version.version, version.provenance.parent.fingerprint) == (2, low.fingerprint)
    assert (version.bands, version.inputs) == (low.bands, low.inputs)
    assert version.base_rate == pytest.approx(165 / 623)
    assert "cross-validation" in version.provenance.performance.basis
    assert clinic.status(clinic.library.get(version.fingerprint)) == "draft"


def test_a_slope_below_zero_is_refused(recalibrate):
    wrong_way = "--outcome", "event_2y", "--event", "0", "--method", "slope"
    assert "upside down" in recalibrate(logistic_model(), GBSG, *wrong_way, fails=True)


def test_a_base_rate_alone_multiplies_the_odds(recalibrate, middle, out):
    # From 20% to 50% the odds are four times as high. The sum is -2.112056 + 0.620356 + 0.365411.
    parent = logistic_model("rotterdam_2y_simple", base_rate=0.2)
    recalibrate(parent, "--base-rate", "50%")
    assert triple(middle()["risk"]) == [
        pytest.approx(expit(-1.126289 + np.log(4)), abs=1e-6),
        None,
        None,
    ]
    assert model_file.load(out).base_rate == 0.5
    assert "no base rate" in recalibrate(logistic_model(), "--base-rate", "50%", fails=True)


@pytest.mark.parametrize(
    "options", [["--base-rate", "30%"], [GBSG, *BY_2_YEARS, "--method", "slope"]]
)
def test_a_case_control_shift_is_taken_in(options, recalibrate, middle, out):
    plain = logistic_model("rotterdam_2y_simple", base_rate=0.2)
    recalibrate(plain, *options)
    expected = middle()["risk"]
    shifted = plain.replace(
        predictor=plain.predictor.replace(results=["expit(sum + 2)"]),
        links=[ShiftLink(by=-2), LogisticLink()],
    )
    recalibrate(shifted, *options)
    assert middle()["risk"] == pytest.approx(expected)
    assert model_file.load(out).links == (LogisticLink(),)


def test_a_case_control_sample_updates_to_its_true_rate(recalibrate, middle, out):
    parent, options = logistic_model("rotterdam_2y_simple"), (*BY_2_YEARS, "--method", "intercept")
    result = recalibrate(parent, GBSG, *options, "--base-rate", "5%")
    assert result["intercepts"] == pytest.approx([-0.0954824 + logit(0.05) - logit(165 / 623)])
    assert model_file.load(out).base_rate == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        (["--outcome", "size", "--order", "<=20,20-50,>50"], {"none", "intercept"}),
        (["--outcome", "size", "--method", "multinomial"], {"none", "intercept"}),
        (
            [*BY_2_YEARS, "--method", "forest", "--trees", 50, "--leaf", 20],
            {"none", "intercept", "slope"},
        ),
        (BY_2_YEARS, {"none", "intercept", "slope", "refit"}),
    ],
)
def test_fitted_models_are_offered_what_is_sound(question, offered, clinpred, out, tmp_path):
    parent, rotterdam = tmp_path / "fitted.clinpred", data_file("rotterdam.csv")
    quick = "--validation", "cv", "--folds", 2, "--repeats", 1, "--refits", 20, "--out", parent
    clinpred("fit", rotterdam, *question, "--predictor", "nodes", "age", *quick)
    result = clinpred("recalibrate", parent, GBSG, "--method", "intercept", "--out", out)
    assert {way for way, found in result["options"].items() if "problem" not in found} == offered
    version = model_file.load(out)
    assert (version.covariance, version.stability) == (None, None)

    after = clinpred("validate", out, GBSG, "--report", tmp_path / "report.xlsx")
    ratios = [
        part["oe_ratio"]["estimate"]
        for part in after.get("levels", {"": after["measures"]}).values()
    ]
    assert ratios == pytest.approx([1] * len(ratios), abs=1e-6)
    assert clinpred("validate", out, rotterdam)["basis"] == "apparent"
