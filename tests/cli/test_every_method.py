"""Every method, with every kind of outcome, goes the whole way from a sheet to the casebook."""

import io
import zipfile
from contextlib import closing

import pytest
from openpyxl import load_workbook

from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.workflows.assess import acceptance, assess, override
from clinpred_desktop.workflows.clinic import Clinic
from tests.cli.cohort import PREDICTORS, QUESTIONS, mixed_rows, quick, read_rows, write_rows
from tests.reference import each_method

ESTIMATE = {"estimate", "lower", "upper"}
RISK_MEASURES = {"auc", "brier", "calibration_slope"}
MEASURES = {
    "binary": RISK_MEASURES | {"calibration_intercept", "oe_ratio", "ici"},
    "number": {"rmse", "mae", "r_squared", "calibration_slope", "coverage"},
    "ordered": {"brier"},
    "unordered": {"brier"},
    "survival": RISK_MEASURES | {"c_index", "oe_ratio", "ici"},
}


def leading(result):
    chances = result.get("probabilities", {}).values()
    return result.get("risk") or result.get("value") or max(chances, key=lambda f: f["estimate"])


def check_casebook(model, values, figure):
    shown = assess(model, Status.DRAFT, values)
    assert shown.figure.model_dump() == pytest.approx(figure)
    other = next((band.name for band in model.bands if band.name != shown.band), None)
    own = "" if other else "12"
    decisions = acceptance(shown), override(model, other, own, Reason.IMPRESSION, "")
    with closing(Clinic().practice_casebook()) as book:
        for decision in decisions:
            book.record(decision.kind, "", model, shown, decision)
            case = book.case(decision.kind)
            assert (case.assessment, case.decision) == (shown, decision)
        assert book.model(shown.model) == model


def check_no_patient_is_kept(model, home, rows):
    with zipfile.ZipFile(io.BytesIO(model.read_bytes())) as archive:
        kept = [archive.read("model.json")]
    kept += [path.read_bytes() for path in home.rglob("run-*.json")]
    assert len(kept) == 2
    for content in kept:
        assert b"MRN-" not in content
        # A few values do stand as quantiles.
        endings = [f"{row['marker']}{end}".encode() for row in rows for end in ",\n]"]
        assert sum(ending in content for ending in endings) < len(rows) / 6


@each_method()
def test_the_whole_way(clinpred, model, home, tmp_path, method, kind):
    rows, new = mixed_rows(kind), mixed_rows(kind, seed=1)
    sheet, later = write_rows(tmp_path / "a.csv", rows), write_rows(tmp_path / "b.csv", new)
    report, scored = tmp_path / "report.xlsx", tmp_path / "scored.csv"
    question = [*QUESTIONS[kind], *PREDICTORS, *quick(method)]
    result = clinpred("fit", sheet, *question, "--out", model, "--report", report)
    assert (result["rows_used"], result["method"]) == (300, method)
    assert all(result["validation"][key].keys() == ESTIMATE for key in MEASURES[kind])
    assert len(load_workbook(report).worksheets) > 1
    check_no_patient_is_kept(model, home, rows)

    loaded = model_file.load(model)
    texts = {item.name: str(new[0][item.name]) for item in loaded.inputs}
    figure = leading(clinpred("score", model, *map("=".join, texts.items())))
    assert figure["lower"] < figure["estimate"] < figure["upper"]
    values = {name: loaded.input(name).parse(text, ".") for name, text in texts.items()}
    check_casebook(loaded.replace(example=True), values, figure)

    assert clinpred("score", model, "--cases", later, "--out", scored)["rows_scored"] == 300
    added = list(read_rows(scored)[0].values())[len(new[0]) :]
    assert pytest.approx(figure["estimate"]) in [
        float(cell) for cell in added if cell[:1].isdigit()
    ]

    result = clinpred("validate", model, later, "--report", report)
    assert (result["rows_used"], result["basis"]) == (300, "external")
    assert all(result["measures"][key].keys() == ESTIMATE for key in MEASURES[kind])
    assert clinpred("validate", model, sheet)["basis"] == "apparent"
