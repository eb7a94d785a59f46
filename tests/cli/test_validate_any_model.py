import csv

import numpy as np
import openpyxl
import pytest

from clinpred_desktop.scoring import model_file
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.gathering import Applied, Request
from clinpred_desktop.workflows.validate import validate
from tests.reference import assert_agrees, each_case
from tests.rotterdam import GBSG, cox_model, logistic_model, reference
from tests.support import data_file

BY_2_YEARS = "--outcome", "event_2y", "--event", "1"
KIDNEY = "kidney-failure-risk", "--constant", "region=Elsewhere"


def sheet(path, **columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def rows_of(path, title):
    rows = openpyxl.load_workbook(path)[title].iter_rows(values_only=True)
    return [[cell for cell in row if cell is not None] for row in rows]


@pytest.fixture
def saved(tmp_path):
    def save(model):
        model_file.save(model, tmp_path / f"{model.name}.clinpred")
        return tmp_path / f"{model.name}.clinpred"

    return save


def test_a_cox_model_in_years_validates_on_days(clinpred):
    library = Clinic().library
    model = library.add(cox_model())
    question = "--outcome", "rfs_event", "--time", "rfs_days"
    result = clinpred("validate", "Typed Cox", GBSG, *question)
    expected = reference("cox", "rotterdam_plain_terms_in_gbsg")
    for key in ("calibration_slope", "oe_ratio"):
        assert_agrees(expected[key], result["measures"][key], 1e-6)
    assert result["verdict"]["code"] == "recalibrate"
    assert "needs recalibrating" in library.local_check(model).verdict
    assert Clinic().checked_here(model).startswith("Miscalibrated here")


def test_an_apparent_validation_is_not_noted(clinpred):
    library = Clinic().library
    model = library.add(logistic_model())
    result = clinpred("validate", model.name, GBSG, *BY_2_YEARS, "--overlap")
    assert (result["verdict"]["code"], library.local_check(model)) == ("apparent", None)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--event", "1"], "fit"),
        (["--event", "0"], "fails"),
        (["--event", "1", "--where", "age<45"], "too-few"),
    ],
)
def test_verdicts(options, code, clinpred, saved):
    result = clinpred("validate", saved(logistic_model()), GBSG, "--outcome", "event_2y", *options)
    assert result["verdict"]["code"] == code


def test_an_unknown_unit_of_time_is_asked(clinpred, saved, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(GBSG.read_text().replace("rfs_days", "time").replace("rfs_event", "outcome"))
    model = saved(cox_model())
    assert '--unit "time=days"' in clinpred("validate", model, path, fails=True)
    result = clinpred("validate", model, path, "--unit", "time=days")
    assert result["measures"]["oe_ratio"]["estimate"] == pytest.approx(1.15032124644)


@pytest.fixture
def score(clinpred, tmp_path):
    def command(model, *options, fails=False, **columns):
        path, out = sheet(tmp_path / "cases.csv", **columns), tmp_path / "out.csv"
        said = clinpred("score", model, *options, "--cases", path, "--out", out, fails=fails)
        return said if fails else list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))

    return command


def test_units_aliases_and_constants_serve_scoring_too(score):
    # The fact sheet's example: 10.94% in 5 years.
    patient = {"gender": ["Male"], "age": [70], "gfr": [35]}
    [named] = score(*KIDNEY, **patient, **{"uacr (mg/mmol)": [40]})
    [said] = score(*KIDNEY, "--unit", "uacr=mg/mmol", **patient, uacr=[40])
    for row in (named, said):
        assert float(row["Risk within 5 years"]) == pytest.approx(0.1094, abs=5e-5)
    assert '--unit "uacr=mg/g"' in score(*KIDNEY, **patient, uacr=[170], fails=True)


def test_a_unit_is_taken_only_where_the_model_s_own_alone_fits(score):
    patient = {"sex": ["Male"], "age": [55], "sbp": [120], "treated": ["No"], "smoker": ["No"]}
    patient |= {"diabetes": ["No"], "hdl": [50]}
    [row] = score("framingham-cvd-2008", **patient, cholesterol=[213])
    assert not row["Why not scored"]
    asked = score("framingham-cvd-2008", **patient, cholesterol=[5.5], fails=True)
    assert asked.index("cholesterol=mmol/L") < asked.index("cholesterol=mg/dL")


@pytest.mark.parametrize("codes", [("M", "F"), ("1", "2"), ("1", "0")])
def test_codes_for_sex_are_asked_with_the_likely_answer_first(codes, score):
    patients = {"sex": codes, "age": [70] * 2, "egfr": [35] * 2, "acr (mg/mmol)": [40] * 2}
    asked = score(*KIDNEY, **patients, fails=True)
    answers = [f"sex:{code}={sex}" for code, sex in zip(codes, ("Male", "Female"), strict=True)]
    assert all(f'Answer with --answer "{answer}"' in asked for answer in answers)
    man, woman = score(*KIDNEY, *(f"--answer={answer}" for answer in answers), **patients)
    assert float(man["Risk within 5 years"]) == pytest.approx(0.1094, abs=5e-5)
    assert float(woman["Risk within 5 years"]) < 0.1


def test_beside_a_2_a_1_is_not_taken_for_yes(clinpred, saved, tmp_path):
    rows = list(csv.DictReader(GBSG.read_text().splitlines()))
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    path = sheet(
        tmp_path / "a.csv", **columns | {"hormon": [int(h) + 1 for h in columns["hormon"]]}
    )
    command = "validate", saved(logistic_model()), path, *BY_2_YEARS, "--answer", "hormon:2=Yes"
    assert "what is “1”" in clinpred(*command, fails=True)
    result = clinpred(*command, "--answer", "hormon:1=No")
    assert result["measures"]["auc"]["estimate"] == pytest.approx(0.73696572714)


def invented(model, path, rows=400):
    """Patients from across a model's range, with a few blanks, and outcomes at random."""
    random, columns = np.random.default_rng(1), {}
    for item in model.inputs:
        values = random.choice(item.grid(20), rows)
        texts = [item.describe(v) if item.kind == "category" else f"{v:.8g}" for v in values]
        columns[item.title] = ["" if random.random() < 0.02 else text for text in texts]
    columns["outcome"] = random.choice(["Yes", "No"], rows)
    columns["time (days)"] = random.exponential(2500, rows).round() + 1
    return sheet(path, **columns)


def published():
    return sorted(path.stem for path in GBSG.parents[1].glob("published/*.toml"))


@pytest.mark.parametrize("name", published())
def test_every_published_model_validates_with_each_row_in_a_band(name, tmp_path):
    model = Clinic().library.named(name)
    table = Table(Sheet(read_grid(invented(model, tmp_path / "a.csv"), Layout()), None), Reading())
    outcome = model.outcome
    if outcome.kind == "survival":
        outcome = outcome.replace(unit="days")
    validated = validate(table, [Applied(model)], Request(outcome, "impute"))
    assert len(validated.rows.cohort) > 350
    assert validated.verdict.code in ("fails", "too-few")
    sections = {section.title: section for section in validated.report(None).sections}
    assert sections["Summary"].blocks[0].text == f"Verdict: {validated.verdict.title}"
    if model.has_bands:
        sizes = [row[1] for row in sections["Decisions"].blocks[-1].rows]
        assert max(sizes) < sum(sizes) == len(validated.rows.cohort)


def test_a_rate_is_judged_as_the_risk_within_a_year(clinpred, tmp_path):
    # Everyone scores 2, for 2.2 strokes in 100 person-years, and 5 of the 100 have one.
    constants = ["age=80", "sex=Male", "heart_failure=No", "hypertension=No", "diabetes=No"]
    constants += ["stroke=No", "vascular_disease=No"]
    path = sheet(tmp_path / "a.csv", outcome=[1] * 5 + [0] * 95, months=[6] * 5 + [18] * 95)
    options = [f"--constant={constant}" for constant in constants]
    result = clinpred("validate", "cha2ds2-vasc", path, "--time", "months", *options)
    assert result["measures"]["oe_ratio"]["estimate"] == pytest.approx(0.05 / (1 - np.exp(-0.022)))


def question(case):
    return data_file(case["data"]), "--outcome", case["outcome"], "--event", case["event"]


@each_case("thresholds", where=lambda case: case["data"] == "asah.csv")
def test_a_marker_s_cut_offs_and_bands_match_r(case, clinpred):
    [(kind, expected)] = case["expected"].items()
    cuts = case["options"].get("cuts") or [row["threshold"] for row in expected]
    options = [f"--threshold={cut}" for cut in cuts]
    result = clinpred(
        "validate", *question(case), f"--score-column={case['score']}:higher", *options
    )
    for got, row in zip(result[kind], expected, strict=True):
        shared = got.keys() & row.keys()
        assert len(shared) >= 3
        assert_agrees(got, {key: row[key] for key in shared}, 1e-8)


def test_a_marker_s_direction_is_said_and_never_flipped(clinpred, tmp_path):
    command = "validate", data_file("asah.csv"), "--outcome", "outcome", "--event", "Good"
    assert "higher or lower" in clinpred(*command, "--score-column", "s100b", fails=True)
    wrong = clinpred(*command, "--score-column", "s100b:higher")
    assert wrong["measures"]["auc"]["estimate"] == pytest.approx(0.268631436314)
    assert "other way" in wrong["warnings"][0]
    # In R, 39 of the 72 good outcomes and 11 of the 41 poor have under 0.13, so 0.12 or less.
    report = tmp_path / "report.xlsx"
    right = clinpred(*command, "--score-column=s100b:lower", "--threshold=0.12", "--report", report)
    assert right["measures"]["auc"]["estimate"] == pytest.approx(0.731368563686)
    assert [right["thresholds"][0][key] for key in ("threshold", "tp", "fp")] == [0.12, 39, 11]
    assert ["0.12 or less", 39, 11] in [row[:3] for row in rows_of(report, "Summary")]


@each_case("discrimination", where=lambda case: "scores" in case)
def test_paired_differences_match_r(case, clinpred):
    columns = [f"--score-column={name}:higher" for name in reversed(case["scores"])]
    [rival] = clinpred("validate", *question(case), *columns)["compared"]
    assert_agrees(case["expected"]["difference"], rival["less_the_first"]["auc"], 1e-8)


def test_models_are_compared_on_the_same_rows(clinpred, saved, tmp_path):
    simple, full = saved(logistic_model("rotterdam_2y_simple")), saved(logistic_model())
    report = tmp_path / "report.xlsx"
    result = clinpred("validate", simple, GBSG, *BY_2_YEARS, "--also", full, "--report", report)
    gaps = result["compared"][0]["less_the_first"]
    assert_agrees(
        reference("discrimination", "gbsg_full_against_simple")["difference"], gaps["auc"], 1e-6
    )
    assert gaps["squared_error"]["estimate"] == pytest.approx(0.16815081736 - 0.180661970255)
    assert ["Verdict: Ranks patients usefully, but needs recalibrating"] in rows_of(
        report, "Summary"
    )
    assert "It ranks better and is more accurate" in str(rows_of(report, "Side by side"))


def test_models_of_time_are_compared_only_over_the_same_time(clinpred, saved):
    command = "validate", "rotterdam", GBSG, "--also"
    [rival] = clinpred(*command, saved(cox_model()))["compared"]
    assert rival["measures"]["c_index"]["estimate"] == pytest.approx(0.650587651798)
    gap = rival["less_the_first"]["c_index"]["estimate"]
    assert gap == pytest.approx(0.650587651798 - 0.673428670194)
    assert "the same time" in clinpred(*command, saved(cox_model([2])), fails=True)
