"""Every method, for every kind of outcome: fitted in Build, saved, assessed and recorded."""

import re

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.fitting.methods.registry import methods_for
from clinpred_desktop.scoring.method_names import method_label
from clinpred_desktop.ui.report.chart import ChartView
from tests.support import data_file
from tests.ui.driver import QUICK, tab_titles

KINDS = "binary", "number", "ordered", "unordered", "survival"
EVERY = [(kind, method.name) for kind in KINDS for method in methods_for(kind)]


@pytest.fixture
def invented(tmp_path):
    """Every outcome rises with the marker."""
    random = np.random.default_rng(3)
    lines = ["marker,smoker,ill,level,grade,days,died"]
    for _ in range(150):
        marker, smoker = random.normal(50, 10), random.choice(["No", "Yes"])
        level = marker + 5 * (smoker == "Yes") + random.normal(0, 6)
        grade = ("A", "B", "C")[int(level > 47) + int(level > 58)]
        days = 1 + int(random.exponential(1500 * np.exp((50 - marker) / 10)))
        ill, died = ("Yes" if flag else "No" for flag in (level > 54, days < 2500))
        lines.append(f"{marker:.1f},{smoker},{ill},{level:.1f},{grade},{min(days, 2500)},{died}")
    path = tmp_path / "invented.csv"
    path.write_text("\n".join(lines))
    return path


def ask(user, build, kind):
    if kind == "binary":
        user.choose_outcome(build, "ill", "Yes or no")
        user.mark_event(build, "Yes")
    elif kind == "number":
        user.type(user.choose_outcome(build, "level", "A number").cutoff, "55")
    elif kind == "survival":
        details = user.choose_outcome(build, "died", "An event in follow-up")
        user.mark_event(build, "Yes")
        user.pick(details.time, "days")
        user.pick(details.unit, "Days")
        user.type(details.horizons, "5 years; 2 years")
    else:
        user.choose_outcome(build, "grade", f"{kind.title()} levels")
    user.tick(build, "marker", "smoker")


@pytest.mark.parametrize(("kind", "method"), EVERY)
def test_from_a_blank_question_to_a_recorded_case(user, invented, kind, method):
    build = user.open_in_build(invented)
    ask(user, build, kind)
    user.pick(build.question.method, method_label(method, kind))
    user.set_options(build, "Cross-validation", **QUICK)
    model = user.fit(build).model
    assert (model.outcome.kind, model.provenance.method) == (kind, method)
    user.until(lambda: "Calibration" in tab_titles(build.results.tabs))
    user.click(build.onward)
    user.until(lambda: hasattr(build.bands, "table"))
    assert sum(int(row[1]) for row in build.bands.table.model().rows) == 150

    assess = user.save(build)
    user.type(assess.patient, "A-1")
    figures = []
    for marker in ("38", "62"):
        typed = {"marker": marker, "smoker": "Yes"}
        user.fill_in(assess, **{name: typed[name] for name in assess.fields})
        details = assess.case.assessment.details
        figures.append(details[-1 if kind == "unordered" else 0].figure.estimate)
    assert figures[0] == figures[1] if method == "base-rate" else figures[0] < figures[1]

    tabs = assess.result.tabs
    assert ("Nomogram" in tab_titles(tabs)) == (method not in ("base-rate", "forest"))
    assert (tabs.fagan is not None) == (method == "naive-bayes")
    for title in tab_titles(tabs):
        assert not user.open_tab(tabs, title).grab().isNull()
    assert len(re.findall(rb"/Type /Page\b", assess.case.page().pdf())) == 1

    headline = assess.result.figure.text()
    user.click(assess.accept)
    user.set_up_casebook()
    user.sees("Saved. Accepted", assess)
    user.click(user.go("Audit").open)
    assert user.dialog("Recorded case").result_view.figure.text() == headline


def test_body_fat_has_its_prediction_interval_and_takes_an_override(user):
    build = user.open_in_build(data_file("anthro_f.csv"))
    user.type(user.choose_outcome(build, "BFat", "A number").cutoff, "25")
    user.tick(build, "Weight", "Height", "Waist")
    user.pick(build.question.method, "Linear")
    user.fit(build)
    assess = user.save(build)
    user.type(assess.patient, "A-1")
    user.fill_in(assess, Weight="60", Height="1.70", Waist="67")

    # R: predict(lm(BFat ~ Weight + Height + Waist), interval = "prediction").
    assert assess.result.figure.text() == "20.15"
    user.sees("12.93 to 27.37: 0.63 times as long", assess)
    user.sees("This patient's own value could be in Higher", assess)
    user.click(assess.override)
    user.set_up_casebook()
    dialog = user.dialog("Record your own")
    user.type(dialog.figure, "28")
    user.click(dialog.reasons[Reason.RARE_FACT])
    user.click(dialog.primary)
    user.sees("Saved. Overridden: Higher (28)", assess)


def test_the_rotterdam_example_is_validated_on_gbsg(user):
    models = user.go("Models")
    models.list.setCurrentRow(["Rotterdam" in m.name for m in models.library.models].index(True))
    user.click(models.validate)
    dialog = user.dialog("Validate")
    user.click(dialog.example)
    user.sees("686 rows with 299 events will be used", dialog)
    assert dialog.outcome.details.horizons.text() == "5 years; 2 years"
    user.pick(dialog.overlap, "No")
    user.click(dialog.primary)
    report = user.dialog("Recurrence")
    user.sees("External validation", report)
    for title in ("Calibration", "Discrimination", "Decisions"):
        chart = user.open_tab(report.tabs, title).findChild(ChartView)
        user.until(lambda chart=chart: not chart.image.isNull())


def test_a_model_of_the_judge_says_so_everywhere(user, invented, tmp_path):
    build = user.open_in_build(invented)
    user.ask(build, "ill", "Yes", "marker")
    user.fit(build)
    user.click(build.back)
    user.click(build.question.judgment)
    user.click(build.onward)
    said = "clinicians’ judgment"
    user.sees(said, build.results)
    assert said in build.build.report_of(build.build.finished()).title

    assess = user.save(build)
    assert said in assess.models.currentText()
    user.fill_in(assess, marker="50")
    assert "clinician" in assess.result.sentence.text()
    user.click(assess.sharing.copy)
    assert said in QGuiApplication.clipboard().text()

    user.click(assess.score_sheet)
    dialog = user.dialog("Score a sheet")
    user.will_choose(invented)
    user.click(dialog.choose)
    user.will_choose(tmp_path / "scored.csv")
    user.click(dialog.primary)
    user.sees("Wrote scored.csv", dialog)
    assert "judgment" in (tmp_path / "scored.csv").read_text("utf-8-sig")
    user.click(dialog.cancel)

    models = user.go("Models")
    models.list.setCurrentRow([m.outcome.judgment for m in models.library.models].index(True))
    user.sees(said, models)
