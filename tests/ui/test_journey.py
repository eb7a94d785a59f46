"""The whole job through the widgets: sheet, model, case, override, report, restart."""

import csv
import re

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.scoring import model_file
from clinpred_desktop.ui.build.predictors import LABEL, SHAPE, UNIT
from tests.ui.driver import CTRL

PATIENT, NOTE = "QK-0071-ZETA", "== see notes <b>rebleed</b>"
# R 4.5: glm(outcome == "Poor" ~ rcs(age, 3) + gender * log(s100b) + wfns, binomial, aSAH), with
# wfns as a number, for a man of 55 with s100b 0.25 and wfns 2.
RISK_IN_R = 0.385929020, 0.152833804, 0.686462299


def test_from_a_spreadsheet_to_an_override_that_survives_a_restart(user, asah, tmp_path, home):
    build = build_a_model(user, asah)
    export_model_and_report(user, build, tmp_path)
    user.click(build.saving.use)
    assess = user.window.go("Assess")
    shown = assess_a_case(user, assess)
    record_an_override(user, assess, tmp_path)
    score_a_sheet(user, assess, tmp_path)
    approve_and_validate(user, asah)

    user.restart()
    assess = user.go("Assess")
    assert assess.models.currentText() == "Poor outcome, version 1"
    assert assess.status.text() == "Approved"  # Without signing in.
    assert not assess.patient.text() and not assess.fields["age"].editor.text()
    build = user.go("Build")
    assert [link.text() for link in build.data.recent] == [asah.name, "cases.csv"]

    audit = user.go("Audit")
    assert not audit.rows.rows
    user.click(audit.sign_in)
    user.sign_in()
    user.until(lambda: len(audit.rows.rows) == 2)
    user.type(audit.search, "zeta rebleed")
    user.until(lambda: len(audit.rows.rows) == 1)
    assert {PATIENT, "Overridden: High (60%)", "Test Lead"} <= set(audit.rows.rows[0])
    user.click(audit.open)
    reopened = user.words(user.dialog("Recorded case"))
    for text in (*shown, NOTE, Reason.RARE_FACT.text, "Draft, not approved at the time"):
        assert text in reopened

    user.quit()
    stored = [path for path in home.rglob("*") if path.is_file()]
    assert any(path.name == "casebook.db" for path in stored)
    for path in stored:
        for encoding in ("utf-8", "utf-16-le"):
            assert PATIENT.encode(encoding) not in path.read_bytes()
            assert "rebleed".encode(encoding) not in path.read_bytes()


def build_a_model(user, asah):
    user.drop(asah)
    build = user.window.go("Build")
    user.sees("113 rows, 7 columns", build)
    assert build.data.page.preview.cells.index(0, 3).data().strip() == "42"

    user.ask(build, "outcome", "Poor", "gender", "age", "wfns", "s100b", "gos6")
    user.sees("gos6 may give the outcome away", build)
    question, table = build.question, build.question.predictors
    table.item(user.predictor_row(build, "gos6"), 0).setCheckState(Qt.CheckState.Unchecked)
    age, marker = user.predictor_row(build, "age"), user.predictor_row(build, "s100b")
    user.type(table.cellWidget(age, LABEL), "Age")
    user.type(table.cellWidget(age, UNIT), "years")
    user.pick(table.cellWidget(age, SHAPE), "Spline, 3")
    user.pick(table.cellWidget(marker, SHAPE), "Log")
    user.pick(question.first, "gender")
    user.pick(question.second, "s100b")
    user.click(question.add_interaction)
    user.type(question.words["happens"], "do poorly")
    user.type(question.words["horizon"], "at six months")
    user.type(question.words["population"], "adults with aSAH")
    user.sees("113 rows with 41 events will be used", build)
    user.fit(build)
    for text in ("AUC, validated", "cross-validation", "Given one patient with the event"):
        user.sees(text, build)
    user.until(lambda: hasattr(build.results, "chart") and not build.results.chart.image.isNull())
    assert "each doubling" in str(build.results.effects.model().rows)

    user.click(build.onward)
    user.click(build.bands.add)
    assert not build.onward.isEnabled()
    bands = ("0", "Low", "Ward"), ("20", "Middle", "Senior review"), ("50", "High", "Call ICU")
    for row, (start, name, action) in zip(build.bands.rows, bands, strict=True):
        if row.start.isEnabled():
            user.type(row.start, start)
        user.type(row.name, name)
        user.type(row.action, action)
    user.click(build.onward)
    user.type(build.saving.name, "Poor outcome")
    user.click(build.saving.save)
    user.sees("Poor outcome, version 1 is in the library", build)
    return build


def export_model_and_report(user, build, folder):
    user.will_choose(folder / "ours.clinpred")
    user.click(build.saving.to_file)
    assert model_file.load(folder / "ours.clinpred").thresholds == (0.2, 0.5)

    target = folder / "report.xlsx"
    target.write_bytes(b"the old report")
    (folder / "~$report.xlsx").touch()
    user.will_choose(target)
    user.click(build.saving.export)
    user.sees("report.xlsx is open in Excel", build)
    assert target.read_bytes() == b"the old report"
    (folder / "~$report.xlsx").unlink()
    user.click(build.saving.export)
    user.sees("Wrote report.xlsx", build)

    user.click(build.report)
    report = user.dialog("Poor outcome")
    titles = [report.tabs.tabText(index) for index in range(report.tabs.count())]
    assert openpyxl.load_workbook(target).sheetnames == [*titles, "Chart data"]
    for index in range(len(titles)):
        report.tabs.setCurrentIndex(index)
    user.sees("Data fingerprint", report)
    user.click(report.cancel)


def assess_a_case(user, assess):
    result = assess.result
    assert assess.status.text() == "Draft, not approved"
    user.type(assess.patient, PATIENT)
    user.fill_in(assess, gender="Male", age="55", wfns="2")
    assert "%" not in result.figure.text() and not assess.accept.isEnabled()
    user.fill_in(assess, s100b="?")
    assert re.fullmatch(r"[\d.]+% to [\d.]+%", result.figure.text())
    user.fill_in(assess, s100b="0")
    user.sees("It must be above 0", assess)
    assert "%" not in result.figure.text()
    user.fill_in(assess, s100b="3")
    user.sees("Extrapolation", result)
    user.fill_in(assess, s100b="0.25")

    risk = assess.case.assessment.figure
    assert (risk.estimate, risk.lower, risk.upper) == pytest.approx(RISK_IN_R, abs=1e-6)
    assert result.figure.text() == f"{RISK_IN_R[0]:.1%}"
    user.sees(f"about {round(100 * RISK_IN_R[0])} do poorly at six months", result)
    user.sees("Senior review", result)
    user.sees("The interval spans", result)
    for index in reversed(range(result.tabs.count())):
        result.tabs.setCurrentIndex(index)
        assert not result.tabs.currentWidget().grab().isNull()

    picture = result.tabs.nomograms[0].picture
    row = next(row for row in picture.rows if row.axis.input.name == "wfns")
    user.drag(
        result.tabs.nomograms[0], *((picture.x_at(row.axis.points_at(v)), row.y) for v in (2, 5))
    )
    user.sees("What if: not this patient", result)
    user.sees("wfns at 5", result)
    assert not any(w.isEnabled() for w in (assess.accept, assess.override, assess.sharing))
    assert assess.fields["wfns"].editor.text() == "2"
    user.click(result.back)
    return result.figure.text(), result.sentence.text(), result.interval.text(), result.band.text()


def record_an_override(user, assess, folder):
    user.click(assess.override)
    user.set_up_casebook()
    dialog = user.dialog("Record your own judgment")
    user.type(dialog.figure, "60")
    user.click(dialog.primary)
    user.sees("The reason is missing", dialog)
    user.click(dialog.reasons[Reason.RARE_FACT])
    user.type(dialog.note, NOTE)
    user.click(dialog.primary)
    user.sees("Saved. Overridden: High (60%). Test Lead", assess)
    assert not assess.accept.isEnabled() and not assess.fields["age"].isEnabled()

    user.click(assess.sharing.copy)
    note = QGuiApplication.clipboard().text()
    assert all(text in note for text in (PATIENT, NOTE, "Age 55 years", "draft", "95% interval"))
    user.will_choose(folder / "case.pdf")
    user.menu(assess.sharing.print, "Save as PDF")
    assert len(re.findall(rb"/Type /Page\b", (folder / "case.pdf").read_bytes())) == 1

    user.click(assess.new_case)
    assert not assess.patient.text() and assess.case.assessment is None
    user.type(assess.patient, "second patient")
    user.fill_in(assess, gender="Female", age="40", wfns="1", s100b="0.08")
    user.press(Qt.Key.Key_Return, CTRL)
    user.sees("Saved. Accepted: Low", assess)


def score_a_sheet(user, assess, folder):
    cases = folder / "cases.csv"
    cases.write_text("gender,age,wfns,s100b\nMale,55,2,0.25\nMale,250,2,0.25\nOther,55,2,\n")
    user.click(assess.score_sheet)
    dialog = user.dialog("Score a sheet")
    user.will_choose(cases)
    user.click(dialog.choose)
    user.sees("Scored 1 of 3 rows", dialog)
    user.will_choose(folder / "risks.csv")
    user.click(dialog.primary)
    user.sees("Wrote risks.csv", dialog)
    user.click(dialog.cancel)
    good, old, odd = csv.DictReader((folder / "risks.csv").read_text("utf-8-sig").splitlines())
    assert float(good["Risk"]) == pytest.approx(RISK_IN_R[0], abs=1e-6)
    assert old["Risk"] == odd["Risk"] == ""
    assert "not possible" in old["Why not scored"] and "never seen" in odd["Why not scored"]


def approve_and_validate(user, asah):
    models = user.go("Models")
    user.menu(models.govern, "Approve")
    user.click(user.dialog("Approve").primary)
    user.sees("Approved by Test Lead", models)
    user.click(models.validate)
    dialog = user.dialog("Validate on my data")
    user.will_choose(asah)
    user.click(dialog.choose)
    user.click(dialog.primary)
    report = user.dialog("Poor outcome")
    user.sees("Apparent performance", report)
    user.click(report.cancel)
