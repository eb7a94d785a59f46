import numpy as np
from PySide6.QtCore import Qt

from clinpred_desktop.evaluation.levels import LevelSample
from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.scoring.outcomes import OrderedOutcome
from clinpred_desktop.ui.build.view import BANDS, QUESTION
from clinpred_desktop.ui.thresholds.dialog import ExplorerDialog
from clinpred_desktop.ui.thresholds.view_model import BY_HAND, CAPACITY, CHARTS, EXCHANGE
from tests.rotterdam import GBSG, cox_model
from tests.ui.local_data import validate


def explore(user, button):
    user.click(button)
    dialog = user.dialog("Explore thresholds")
    user.until(dialog.track.isEnabled)
    return dialog


def test_a_threshold_is_explored_in_build_and_saved_with_its_reason(user, asah):
    build = user.open_in_build(asah)
    user.ask(build, "outcome", "Poor", "age", "s100b")
    risks = user.fit(build).fitted.evaluation.sample.risks
    user.click(build.steps[BANDS])
    dialog = explore(user, build.bands.explore)
    ways, explorer = dialog.ways, dialog.explorer

    user.drag(dialog.track, (30, 40), (dialog.track.width() / 2, 40))
    assert ways.fields[BY_HAND][0].text() == "50"
    user.press(Qt.Key.Key_Left, window=dialog)
    assert explorer.chosen.threshold == 0.495
    user.type(ways.fields[BY_HAND][0], "120")
    user.sees("is not a risk", dialog)
    assert not dialog.primary.isEnabled()

    user.pick(ways.way, "By weighing")
    user.type(ways.fields[EXCHANGE][0], "3")
    user.sees(f"Of 1,000 patients, {round(1000 * (risks >= 0.25).mean())} are flagged", dialog)
    for name in CHARTS:
        user.click(dialog.charts.buttons[name])
        assert not dialog.grab().isNull()
        assert explorer.chart(name)[0].series[-1].style == "chosen"
    user.click(dialog.primary)
    adopting = user.dialog("Use the threshold of 25%")
    user.type(adopting.why, "Agreed <b>here")
    user.click(adopting.primary)
    assert build.bands.rows[1].start.text() == "25"

    user.type(build.bands.rows[1].start, "30")
    assert build.build.finished().model.band_source == ""
    user.type(build.bands.rows[1].start, "25")
    user.save(build)
    [model] = [m for m in user.window.session.clinic.library.models() if "here" in m.band_source]
    assert model.thresholds == (0.25,)
    assert "one miss is as bad as 3 false alarms. Agreed <b>here." in model.band_source


def test_a_searched_reason_does_not_outlive_its_fit(user, asah):
    build = user.open_in_build(asah)
    user.ask(build, "outcome", "Poor", "age")
    user.fit(build)
    user.click(build.steps[BANDS])
    dialog = explore(user, build.bands.explore)
    user.pick(dialog.ways.way, "By how many we can see")
    user.type(dialog.ways.fields[CAPACITY][0], "20")
    user.click(dialog.primary)
    user.click(user.dialog("Use the threshold").primary)
    user.sees("to flag no more than 20% of patients", build)
    user.click(build.steps[QUESTION])
    user.tick(build, "s100b")
    user.fit(build)
    assert build.build.finished().model.band_source == ""


def test_a_validation_gives_a_draft_version_that_names_its_parent(user):
    model, clinic = cox_model(), user.window.session.clinic
    models = user.go("Models")
    models.library.add(lambda: model)
    dialog = explore(user, validate(user, GBSG, "rfs_event", "1", "rfs_days").exploring)
    user.pick(dialog.ways.way, "By how many we can see")
    user.type(dialog.ways.fields[CAPACITY][0], "25")
    user.sees("On patients who took no part in the search", dialog)
    user.click(dialog.primary)
    threshold = dialog.explorer.chosen.threshold
    user.click(user.dialog("Use the threshold").primary)
    user.until(lambda: not user.dialogs())
    version = models.library.current
    assert (version.version, version.thresholds) == (2, (threshold,))
    assert version.provenance.parent.fingerprint == model.fingerprint
    assert clinic.status(version).text.startswith("Draft")
    assert clinic.library.local_check(version) == clinic.library.local_check(model)


def test_an_ordered_outcome_is_explored_at_its_level_of_concern_and_with_no_model(user):
    # Levels 0, 1, 2, 2, with the chances of reaching 1 and 2, and then of each level.
    reaching = np.array([[0.9, 0.6], [0.9, 0.1], [0.9, 0.7], [0.9, 0.2]])
    shares = -np.diff(np.column_stack([np.ones(4), reaching, np.zeros(4)]))
    levels = LevelSample(np.array([0, 1, 2, 2]), np.hstack([reaching, shares]), True, None)
    outcome = OrderedOutcome(column="grade", levels=("A", "B", "C"), concern=2)
    model = cox_model().model_copy(update={"outcome": outcome})
    for subject, sample in ((model, levels), (None, levels.parts[1])):
        evaluation = Evaluation(Basis.EXTERNAL, "", {}, sample)
        dialog = ExplorerDialog(user.window, user.window.session, subject, evaluation, "x", print)
        dialog.open()
        user.type(dialog.ways.fields[BY_HAND][0], "65")
        user.sees("Of 1,000 patients, 250 are flagged", dialog)
        assert dialog.crowd.accessibleDescription().startswith("250 caught, 0 false alarms, 250")
        assert dialog.primary.isVisible() == (subject is not None)
        dialog.reject()
