import pytest

from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.sheets.questions import Question
from clinpred_desktop.workflows.exports import kept_reports
from tests.rotterdam import GBSG, MIDDLE, cox_model, logistic_model, reference
from tests.support import data_file
from tests.ui.local_data import choose_update, open_sheet, update, validate


def selected(user, model):
    models = user.go("Models")
    models.library.add(lambda: model)
    return models


def cells(page):
    return str([table.model().rows for table in page.findChildren(TableView)])


def test_a_typed_in_cox_model_is_validated_and_updated(user):
    model, library = cox_model(), user.window.session.clinic.library
    models = selected(user, model)
    report = validate(user, GBSG, "rfs_event", "1", "rfs_days")
    user.sees("Verdict: Ranks patients usefully, but needs recalibrating", report)
    expected = reference("cox", "rotterdam_plain_terms_in_gbsg")
    for key in ("harrell_c", "calibration_slope", "time_dependent_auc", "oe_ratio"):
        assert f"'{expected[key]['estimate']:.3f}  (" in cells(report)
    assert "Range 20 to 90" in cells(user.open_tab(report.tabs, "Case mix"))
    assert library.local_check(model).rows == 686
    assert len(kept_reports(library, model)) == 1

    version = update(user, report, "slope")
    assert version.provenance.parent.fingerprint == model.fingerprint
    assert version.adjustments[0].slope == pytest.approx(expected["calibration_slope"]["estimate"])
    user.sees("Typed Cox, version 2 is in the library", models)
    user.click(models.use)
    assess = user.go("Assess")
    user.fill_in(assess, **{name: str(value) for name, value in MIDDLE.items()})
    user.sees("about 55 have a recurrence or die within 5 years", assess)


def test_updating_from_models_with_data_and_without(user):
    models = selected(user, logistic_model(base_rate=0.2))
    user.click(models.updating)
    dialog = user.dialog("Update with my data")
    open_sheet(user, dialog, GBSG, "event_2y", "1")
    user.click(dialog.primary)
    choosing = user.dialog("Choose an update")
    user.sees("Recommended: no change", choosing)
    assert not choosing.primary.isEnabled()
    assert choose_update(user, "intercept").adjustments[0].intercepts == pytest.approx([0.05953577])

    user.click(models.updating)
    user.click(user.dialog("Update with my data").no_data)
    dialog = user.dialog("Update to a local base rate")
    user.type(dialog.rate, "10")
    user.click(dialog.primary)
    assert (models.library.current.version, models.library.current.base_rate) == (3, 0.1)


def test_a_model_of_time_takes_a_plain_yes_or_no(user):
    user.click(selected(user, cox_model([2])).validate)
    dialog = user.dialog("Validate on my data")
    open_sheet(user, dialog, GBSG, "event_2y", "1")
    user.pick(dialog.outcome.kind, "Yes or no within 2 years")
    user.sees("623 rows with 165 events will be used", dialog)


def test_units_levels_and_constants_are_settled_in_the_dialog(user, tmp_path):
    path = tmp_path / "clinic.csv"
    rows = (f"{'MF'[n % 2]},70,{20 + n},{n + 5},{int(n % 3 == 0)},{10 * n + 3}" for n in range(30))
    path.write_text("\n".join(["gender,age,gfr,uacr,failed,followed", *rows]))
    library = user.window.session.clinic.library
    user.click(selected(user, library.named("kidney-failure-risk")).validate)
    dialog = user.dialog("Validate on my data")
    open_sheet(user, dialog, path, "failed", "1", "followed")
    user.sees("Choose the column for Region", dialog)
    user.pick(dialog.inputs.columns["region"], "The same for everyone")
    user.pick(dialog.inputs.constants["region"], "Elsewhere")
    user.sees("uacr: which unit is it in?", dialog)
    user.pick(dialog.inputs.units["acr"], "mg/mmol")
    for code, sex in (("F", "Female"), ("M", "Male")):
        user.until(lambda: not dialog.sheet.job.busy)
        user.sees(f"what is “{code}”", dialog)
        asked = dialog.findChildren(Question)
        question = [q for q in asked if f"“{code}”" in q.text.text()][-1]
        assert question.choices[0].text() == f"It is “{sex}”"
        question.choices[0].click()
    user.sees("Which unit is followed in?", dialog)
    user.pick(dialog.outcome.details.unit, "Months")
    for text in ("30 rows with 10 events", "from mg/mmol to mg/g", "from months to years"):
        user.sees(text, dialog)


def test_markers_are_judged_and_compared(user):
    user.click(user.go("Models").judge)
    dialog = user.dialog("Judge a risk or score column")
    open_sheet(user, dialog, data_file("asah.csv"), "outcome", "Poor")
    for name in ("s100b", "wfns"):
        user.pick(dialog.others.add, f"Column: {name}")
        user.sees(f"Say whether {name} is a risk or a score", dialog)
        user.pick(dialog.others.parts[name], "A score: higher")
    user.type(dialog.cuts, "0.1; 0.22; 0.52")
    user.click(dialog.primary)
    report = user.dialog("s100b in asah.csv")
    assert "1.76  (0.93 to 3.31)" in cells(report)  # As in thresholds.json.
    assert "0.0923  (0.0104 to 0.1742)" in cells(user.open_tab(report.tabs, "Side by side"))


def test_a_second_model_is_compared(user):
    selected(user, logistic_model())
    user.click(selected(user, logistic_model("rotterdam_2y_simple")).validate)
    dialog = user.dialog("Validate on my data")
    open_sheet(user, dialog, GBSG, "event_2y", "1")
    user.pick(dialog.others.add, "rotterdam_2y_full")
    user.click(dialog.primary)
    report = user.dialog("rotterdam_2y_simple")
    assert "0.0635  (0.0316 to 0.0954)" in cells(user.open_tab(report.tabs, "Side by side"))
