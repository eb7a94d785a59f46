from PySide6.QtCore import Qt

from clinpred_desktop.scoring import model_file
from clinpred_desktop.ui.build.view import FIT, QUESTION
from clinpred_desktop.ui.jobs import JobBar
from tests.support import data_file


def test_an_example_is_credited_and_its_model_is_for_practice(user):
    build = user.go("Build")
    user.sees("Turck N et al.", build)
    user.click(build.data.examples["whickham"])
    user.sees("GPL 2 or later", build)
    user.click(build.onward)
    built = user.fit(build)
    user.sees("bootstrap resamples", build)
    assert built.model.example


def test_separation_changes_to_firth_and_says_so(user, tmp_path):
    path = tmp_path / "separated.csv"
    path.write_text("exposed,ill\n" + "No,No\n" * 5 + "Yes,Yes\n" * 5)
    build = user.open_in_build(path)
    user.ask(build, "ill", "Yes", "exposed")
    assert user.fit(build).model.provenance.method == "firth"
    user.sees("for some values of exposed", build)


def test_repeated_patients_are_kept_together_without_being_asked(user):
    build = user.open_in_build(data_file("respiratory.csv"))
    user.ask(build, "outcome", "1", "treat", "baseline")
    user.sees("Rows with the same patient are treated as one patient", build)
    assert user.fit(build).prepared.cohort.patients.max() == 110


def test_changing_the_question_discards_the_fit(user, asah):
    build = user.open_in_build(asah)
    user.ask(build, "outcome", "Poor", "age")
    user.fit(build)
    user.click(build.back)
    user.type(build.question.words["happens"], "do poorly")
    assert build.build.finished().model.outcome.phrase == "do poorly"
    user.mark_event(build, "Good")
    assert not build.steps[FIT].isEnabled()
    assert user.fit(build).model.provenance.events == 72
    assert build.build.finished().model.outcome.phrase == "have “outcome: Good”"
    assert not build.question.words["happens"].text()


def test_an_unsaved_fit_is_not_dropped_without_asking(user, asah):
    build = user.open_in_build(asah)
    user.ask(build, "outcome", "Poor", "age")
    user.fit(build)
    for leave in (user.window.close, lambda: user.drop(data_file("gbsg.csv"))):
        leave()
        user.press(Qt.Key.Key_Return, window=user.dialog("Discard"))
        assert not user.dialogs()
        assert user.window.isVisible() and build.build.built


def test_a_mostly_missing_giveaway_is_named_and_never_imputed(user):
    build = user.open_in_build(data_file("flchain.csv"))
    user.ask(build, "death_5y", "1", "age", "chapter")
    user.sees("chapter may give the outcome away", build)
    user.click(build.question.review.options["impute"])
    user.sees("too many to impute", build)
    assert not build.onward.isEnabled()


def test_a_validation_asks_whether_the_patients_are_new(clinic_model, user, tmp_path):
    path = tmp_path / "some.csv"
    path.write_text("".join(data_file("whickham.csv").read_text().splitlines(True)[:600]))
    user.click(user.go("Models").validate)
    dialog = user.dialog("Validate")
    user.will_choose(path)
    user.click(dialog.choose)
    user.sees("599 rows with 167 events will be used", dialog)
    assert not dialog.primary.isEnabled()
    user.click(dialog.inspect)
    user.sees("599 rows, 3 columns", user.dialog("The data"))
    user.click(user.dialog("The data").cancel)
    user.pick(dialog.overlap, "Yes")
    user.click(dialog.primary)
    user.sees("Apparent performance", user.dialog(clinic_model.name))


def test_cancel_stops_a_fit_and_keeps_the_question(user):
    build = user.open_in_build(data_file("flchain.csv"))
    user.ask(build, "death_5y", "1", "age", "sex", "kappa")
    user.click(build.onward)
    next(bar for bar in build.findChildren(JobBar) if bar.isVisible()).cancel.click()
    user.window.session.workers.general.shutdown()
    user.until(build.onward.isEnabled)
    assert build.step == QUESTION and build.build.built is None


def test_a_model_file_is_imported_and_a_bad_one_refused(clinic_model, user, tmp_path):
    path = tmp_path / "theirs.clinpred"
    model_file.save(clinic_model.replace(name="<b>Theirs</b> & co"), path)
    user.drop(path)
    user.sees("<b>Theirs</b> & co, version 1 is in the library")
    path.write_bytes(path.read_bytes()[:-40])
    user.drop(path)
    user.sees("theirs.clinpred is damaged")
