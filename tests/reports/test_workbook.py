import json
import tempfile
import zipfile

import openpyxl
import pytest

from tests.support import DATA, data_file

RISKS = "--risk-column", "risk_2y", "--outcome", "event_2y", "--event", "1"


def reference(topic, case):
    cases = json.loads((DATA / "reference" / f"{topic}.json").read_text())
    return next(one["expected"] for one in cases if one["id"] == case)


def row_named(sheet, name):
    return next(row[1:] for row in sheet.iter_rows(values_only=True) if row[0] == name)


def test_the_cells_hold_the_numbers_that_r_gives(clinpred, tmp_path):
    clinpred("validate", data_file("gbsg_predictions.csv"), *RISKS, "--report", tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    calibration = reference("calibration", "gbsg")
    for name, figure in (
        ("AUC", reference("discrimination", "gbsg")["auc"]),
        ("Calibration slope", calibration["calibration_slope"]),
        ("Calibration intercept", calibration["calibration_intercept"]),
        ("O/E ratio", calibration["oe_ratio"]),
    ):
        expected = [figure[key] for key in ("estimate", "lower", "upper")]
        assert row_named(book["Summary"], name)[:3] == pytest.approx(expected, abs=1e-6)

    sheet = book["Thresholds"]
    thresholds = [cell.value for cell in sheet["A"] if isinstance(cell.value, float)]
    assert thresholds == [percent / 100 for percent in range(1, 100)]
    for row in reference("thresholds", "gbsg")["thresholds"]:
        cells = row_named(sheet, row["threshold"])
        assert list(cells[:4]) == [row[count] for count in ("tp", "fp", "fn", "tn")]
        assert cells[7:10] == pytest.approx(list(row["sensitivity"].values()), abs=1e-8)
    assert sheet.freeze_panes == "B7" and sheet.print_title_rows
    assert row_named(book["Participants"], "Left out: no event_2y")[0] == 63


def test_a_fits_report_has_native_charts_and_keeps_text_as_text(clinpred, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no temporary folder"))
    clinpred(
        *("fit", data_file("whickham.csv"), "--outcome", "outcome", "--event", "Dead"),
        *("--predictor", "age", "smoker", "--interaction", "age:smoker", "--label", "age==1+1"),
        *(
            "--name",
            "=SUM(A1) & $x$ \x07",
            "--out",
            tmp_path / "m",
            "--report",
            tmp_path / "r.xlsx",
        ),
    )
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert not [c for sheet in book for row in sheet.rows for c in row if c.data_type in "fe"]
    coefficients = reference("logistic", "whickham_interaction")["coefficients"]
    intercept = row_named(book["Model"], "Intercept")[:2]
    assert intercept == pytest.approx([coefficients[0]["estimate"], coefficients[0]["se"]])
    assert row_named(book["Model"], "=1+1 × [smoker is Yes]")[0] == pytest.approx(
        coefficients[3]["estimate"]
    )
    assert "Draft, not approved" in book["Summary"]["A2"].value
    slope, *_, apparent = row_named(book["Summary"], "Calibration slope")[:4]
    assert slope < apparent == pytest.approx(1)
    with zipfile.ZipFile(tmp_path / "r.xlsx") as archive:
        names = archive.namelist()
    # Calibration, spread, ROC; three of decisions; two of stability; one for each input.
    assert sum(name.startswith("xl/charts/chart") for name in names) == 10
    assert "xl/media/image1.png" in names
    assert all(sheet.freeze_panes and sheet.page_setup.fitToHeight == 0 for sheet in book)


def test_an_unwritable_target_is_explained(clinpred, tmp_path):
    target = tmp_path / "no such folder" / "r.xlsx"
    data = data_file("gbsg_predictions.csv")
    assert "folder" in clinpred("validate", data, *RISKS, "--report", target, fails=True)


def test_the_self_test_passes(clinpred):
    steps = clinpred("self-test")["steps"]
    assert steps == dict.fromkeys(
        ["load", "fit", "score", "record", "export", "methods", "documents"], True
    )


def test_a_comparison_scrolls_and_its_charts_name_their_rows(clinpred, tmp_path):
    clinpred(
        *("compare", data_file("arthritis.csv"), "--outcome", "Improved"),
        *("--order", "None,Some,Marked", "--predictor", "Treatment", "Age"),
        *("--folds", "3", "--repeats", "1", "--report", tmp_path / "r.xlsx"),
    )
    assert openpyxl.load_workbook(tmp_path / "r.xlsx")["Comparison"].freeze_panes == "A3"
    with zipfile.ZipFile(tmp_path / "r.xlsx") as archive:
        chart = archive.read("xl/charts/chart1.xml").decode()
    for method in ("Base rates", "Proportional odds", "Random forest"):
        assert f"<v>{method}</v>" in chart
