"""Comparing methods, the options, the test set, and the history of runs."""

from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QTableView

from clinpred_desktop.fitting.methods import forest
from clinpred_desktop.ui.build.fit_step import DependencePicker
from clinpred_desktop.ui.build.view import COMPARE, FIT, QUESTION
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.chart import ChartView
from tests.support import data_file
from tests.ui.driver import QUICK


@pytest.fixture
def build(user, asah):
    build = user.open_in_build(asah)
    user.ask(build, "outcome", "Poor", "age", "wfns", "s100b", method="Compare")
    user.set_options(build, **QUICK)
    return build


@pytest.fixture
def held_forest(monkeypatch):
    """Keeps the last row waiting."""
    release, grow = Event(), forest.forest

    def held(study, progress):
        while not release.wait(0.01):
            progress(0)
        return grow(study, progress)

    monkeypatch.setattr(forest, "forest", held)
    return release


def methods(build):
    table = build.comparing.table
    return [row[0] for row in table.model().rows] if table else []


def headings(rows):
    return [rows.headerData(n, Qt.Orientation.Horizontal) for n in range(rows.columnCount())]


def use(user, build, label):
    user.click(build.steps[COMPARE])
    build.comparing.table.selectRow(methods(build).index(label))
    assert build.onward.text() == f"Use {label}"
    return user.fit(build)


def test_rows_appear_as_they_finish_and_one_is_recommended(user, build, held_forest):
    user.click(build.onward)
    user.until(lambda: len(methods(build)) == 9)
    user.sees("Rows appear as they finish", build)
    held_forest.set()
    user.sees(" is recommended", build)
    assert methods(build)[::9] == ["Base rate", "Random forest"]
    assert build.onward.text() == f"Use {build.build.comparison.recommended.label}"

    def charts_are_in_sight():
        charts = [c for c in build.comparing.findChildren(ChartView) if c.isVisible()]
        return len(charts) == 2 and all(
            c.visibleRegion().boundingRect() == c.rect() for c in charts
        )

    user.until(charts_are_in_sight)
    user.type(build.comparing.threshold, "2o")
    assert len(methods(build)) == 10
    user.type(build.comparing.threshold, "20")
    user.until(lambda: "Net benefit at 20%" in headings(build.comparing.table.model()))


def test_after_cancel_a_finished_row_can_still_be_used(user, build, held_forest):
    user.click(build.onward)
    user.until(lambda: len(methods(build)) == 9)
    user.click(next(bar for bar in build.findChildren(JobBar) if bar.isVisible()).cancel)
    user.sees("It was stopped, so nothing is recommended", build)
    assert use(user, build, "Ridge").model.provenance.method == "ridge"


def test_changing_the_question_drops_a_running_comparison(user, build, held_forest):
    user.click(build.onward)
    user.until(lambda: methods(build))
    user.click(build.steps[QUESTION])
    user.tick(build, "ndka")
    user.until(build.onward.isEnabled)
    assert build.build.comparison is None and not build.build.comparing.busy
    held_forest.set()
    assert max(entry.inputs for entry in user.compare(build).fitted) == 4


def test_a_costly_test_is_priced_and_each_row_is_fitted_as_it_was_compared(user, build):
    user.compare(build)
    user.menu(build.comparing.price, "s100b")
    user.sees("knowing s100b", build)
    for label, inputs in (
        ("Logistic regression, without s100b", ["age", "wfns"]),
        ("Logistic regression", ["age", "wfns", "s100b"]),
    ):
        assert [item.name for item in use(user, build, label).model.inputs] == inputs


def test_bad_options_are_named_with_their_remedy(user, build):
    for given, message in (
        ({"scheme": "Leave one site"}, "needs a column of sites or dates"),
        ({"validation__folds": "1"}, "“Folds” cannot be that. Make it 2 or more."),
        ({"validation__folds": "2.5"}, "Type a whole number."),
        ({"validation__test_share": "90"}, "Make it 50 or less."),
        ({"tuning__widths": "2; x"}, "Predictors tried at a split: “x” is not a number"),
    ):
        dialog = user.set_options(build, **given)
        assert message in dialog.problem.text()
        user.click(dialog.cancel)
    user.set_options(build, tuning__widths="1,2,3")
    assert build.build.question.recipe.tuning.widths == (1, 2, 3)


@pytest.mark.parametrize(
    ("scheme", "by", "said", "tab"),
    [
        ("Bootstrap, corrected", None, "corrected for optimism", "Calibration"),
        ("Bootstrap, out of bag", None, "left out of 100 bootstrap", "Calibration"),
        ("Leave one out", None, "leav", "Calibration"),
        ("Leave one site", "gender", "each of 2 sites", "By site"),
        ("Forward in time", "ndka", "Temporal validation", "By period"),
    ],
)
def test_each_scheme_validates_and_says_how(user, build, scheme, by, said, tab):
    user.pick(build.question.method, "Logistic")
    user.set_options(build, scheme, by)
    user.sees(f"Scheme: {scheme.lower()}", build)
    user.fit(build)
    user.sees(said, build.results)
    chart = user.open_tab(build.results.tabs, tab).findChild(ChartView)
    user.until(lambda: not chart.image.isNull())


def test_a_true_base_rate_stays_in_sight_and_sets_the_risks(user, build):
    user.pick(build.question.method, "Base rate")
    user.set_options(build, base_rate="5")
    user.sees("true base rate of 5%", build)
    user.fit(build)
    assert user.save(build).result.figure.text() == "5.0%"


def test_the_sample_size_follows_what_is_expected(user, build):
    user.click(build.question.enough)
    dialog = user.dialog("Is there enough")
    # By hand: 1.96^2 * (41/113) * (72/113) / 0.05^2 is 355.3.
    user.sees("356 patients", dialog)
    user.type(dialog.expected, "0.6")
    assert "356 patients" not in dialog.verdict.text()
    user.type(dialog.expected, "2")
    assert dialog.problem.isVisible()


def open_test_set(user, build):
    user.click(build.results.test)
    dialog = user.dialog("Open the test set")
    asked = user.words(dialog)
    user.click(dialog.primary)
    user.sees("AUC, held out", build)
    return asked


def test_the_test_set_is_opened_once_and_a_second_look_is_labelled(user, build):
    user.pick(build.question.method, "Logistic")
    user.set_options(build, validation__test_share="30")
    user.fit(build)
    assert "Open it only for the model" in open_test_set(user, build)
    user.sees("opened once", build)
    assert not build.results.test.isVisible()

    user.click(build.steps[QUESTION])
    user.tick(build, "ndka")
    user.fit(build)
    assert "labelled look 2" in open_test_set(user, build)
    user.sees("no longer independent", build)


def test_a_forest_has_dependence_on_request_and_keeps_its_test_through_full_refits(user, build):
    user.pick(build.question.method, "Random forest")
    user.set_options(build, validation__test_share="30", tuning__widths="2")
    user.fit(build)
    open_test_set(user, build)
    tested = build.build.built.model.provenance.test

    picker = user.open_tab(build.results.tabs, "Effects").findChild(DependencePicker)
    user.pick(picker.first, "s100b")
    user.pick(picker.second, "wfns")
    user.until(lambda: picker.findChild(ChartView))

    user.open_tab(build.results.tabs, "Stability")
    user.click(build.results.refit)
    assert build.step == FIT and build.build.built
    user.sees("200 replays of the whole recipe", build)
    assert build.build.built.model.provenance.test == tested


def test_a_forest_on_fetal_health_passes_its_final_test(user):
    build = user.open_in_build(data_file("fetal_health.csv"))
    details = user.choose_outcome(build, "fetal_health", "Yes or no")
    roles = "The event", "No event", "No event"
    for choice, role in zip(details.levels.values(), roles, strict=True):
        user.pick(choice, role)
    user.click(build.question.all)
    user.pick(build.question.method, "Random forest")
    user.set_options(
        build,
        "Cross-validation",
        validation__test_share="20",
        validation__folds="3",
        validation__repeats="2",
        tuning__widths="5, 10, 15",
        tuning__node_sizes="2, 5, 8",
        tuning__leaves="1",
        tuning__trees="100",
    )
    assert len(user.fit(build).fitted.tuned.settings) == 9
    open_test_set(user, build)
    assert build.build.built.test.measures["auc"].estimate >= 0.97
    for tab, title in (
        ("Discrimination", "ROC curve"),
        ("Calibration", "Calibration"),
        ("Effects", "Permutation importance"),
    ):
        chart = user.open_tab(build.results.tabs, tab).findChild(ChartView)
        assert chart.accessibleName().startswith(title)


def test_runs_are_set_side_by_side_and_replayed(user, build, asah):
    user.pick(build.question.method, "Logistic")
    first = user.fit(build).model
    user.click(build.back)
    user.pick(build.question.method, "Unit weights")
    user.fit(build)

    user.click(build.history)
    dialog = user.dialog("History")
    user.until(lambda: dialog.list.model().rowCount() == 2)
    dialog.list.selectAll()
    for method in ("Logistic regression", "Unit weights"):
        user.sees(method, dialog)
    dialog.list.selectRow(1)
    user.will_choose(asah)
    user.click(dialog.primary)
    user.click(user.dialog("Discard").primary)
    user.until(lambda: build.build.built is None)
    user.click(build.onward)
    assert user.fit(build).model.predictor == first.predictor


def test_a_saved_model_is_refitted_to_a_newer_file(user, build, asah, tmp_path):
    user.pick(build.question.method, "Logistic")
    user.fit(build)
    user.save(build)
    newer = tmp_path / "newer.csv"
    newer.write_text("".join(asah.read_text().splitlines(True)[:101]))

    models = user.go("Models")
    models.list.setCurrentRow([model.example for model in models.library.models].index(False))
    user.will_choose(newer)
    user.menu(models.more, "Refit to a file")
    user.sees("100 rows, 7 columns", build)
    user.click(build.onward)
    assert user.fit(build).model.provenance.rows == 100
    assert user.save(build).models.currentText().endswith("version 2")


def test_unfinished_work_survives_a_restart_without_the_rows(user, build, home):
    user.type(build.question.words["happens"], "do poorly")
    user.until(build.onward.isEnabled)
    recipe = build.build.question.recipe
    user.restart()
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"do poorly" in stored and b"419.19" not in stored and b"Female" not in stored

    build = user.go("Build")
    user.click(build.data.resume)
    user.click(build.steps[QUESTION])
    user.sees("113 rows with 41 events", build)
    assert build.build.question.recipe == recipe


def test_every_control_has_a_name_for_a_screen_reader(user, build):
    user.compare(build)
    user.fit(build)
    user.click(build.onward)
    user.click(build.history)
    for kind in (QLineEdit, QComboBox, QTableView, QAbstractButton):
        for control in user.window.findChildren(kind):
            words = control.text() if kind is QAbstractButton else ""
            corner = control.metaObject().className() == "QTableCornerButton"
            assert control.accessibleName() or words or corner or control.isHidden()
