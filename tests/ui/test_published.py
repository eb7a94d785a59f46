import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit

from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.ui.widgets import Choice
from tests.published.sheets import MODELS, examples_of
from tests.ui.driver import CTRL, tab_titles


def open_model(user, key):
    assess = user.go("Assess")
    user.pick(assess.models, user.window.session.clinic.library.named(key).title)
    return assess


def answer(user, assess, name, text, unit=""):
    field = assess.fields[name]
    if isinstance(field.editor, QLineEdit):
        user.type(field.editor, text)
    elif isinstance(field.editor, Choice):
        user.pick(field.editor, text)
    else:
        user.click(field.editor.buttons[text])
    if unit:
        user.pick(field.unit, unit)


def fill_in(user, key, index=0, **changes):
    assess = open_model(user, key)
    typed = next(examples_of(key)[index].in_each_unit()) | changes
    for name, pair in typed.items():
        answer(user, assess, name, *pair)
    user.type(assess.patient, "ZX-90417")
    return assess


def accept_first_case(user, assess):
    user.click(assess.accept)
    user.set_up_casebook()
    user.sees("Saved.")


def copied_note(user, assess):
    user.click(assess.sharing.copy)
    return QGuiApplication.clipboard().text()


@pytest.mark.parametrize("key", MODELS)
def test_each_worked_example_in_each_unit(user, key):
    assess = open_model(user, key)
    for example in examples_of(key):
        for typed in example.in_each_unit():
            user.click(assess.new_case)
            assert not assess.case.known
            for name, pair in typed.items():
                answer(user, assess, name, *pair)
            shown = assess.case.assessment
            figures = [detail.figure.estimate for detail in shown.details]
            example.check(figures, shown.score, (shown.figure.lower, shown.figure.upper))
            # To a tenth, which may have been rounded towards the band.
            on_screen = float(assess.result.figure.text().strip(">%"))
            assert on_screen == pytest.approx(float(example.printed[0]), abs=0.1001)
    for title in tab_titles(assess.result.tabs):
        assert not user.open_tab(assess.result.tabs, title).grab().isNull()
    assert assess.case.page().pdf().startswith(b"%PDF")


def test_a_unit_that_could_be_mistaken_has_to_be_chosen(user):
    assess = fill_in(user, "meld-3", bilirubin=("20",))
    assert assess.case.assessment is None
    user.sees("Enter the unit of Bilirubin")
    user.pick(assess.fields["bilirubin"].unit, "µmol/L")
    assert assess.case.known["bilirubin"] == pytest.approx(20 / 17.1)
    user.restart()
    assert user.go("Assess").fields["bilirubin"].unit.value == "µmol/L"


def test_the_unit_of_the_acr_is_asked_for_every_patient(user):
    assess = fill_in(user, "kidney-failure-risk", 1)
    assert assess.result.tabs.tabText(0) == "Nomogram"
    user.sees("Risk within 2 years: 7.0%")
    user.click(assess.new_case)
    answer(user, assess, "acr", "40")
    assert "acr" not in assess.case.known


def test_the_list_of_units_always_shows_the_one_in_use(user):
    assess = open_model(user, "framingham-cvd-2008")
    field = assess.fields["cholesterol"]
    user.type(field.editor, "5 mmol/l")
    assert field.unit.value == "mmol/L"
    user.pick(field.unit, "mg/dL")
    assert (field.editor.text(), assess.case.known["cholesterol"]) == ("5", 5)
    user.sees("Outside the usual range: 100 to 400 mg/dL")


def test_another_model_takes_each_value_with_its_unit(user):
    assess = fill_in(user, "framingham-cvd-2008")
    open_model(user, "score2")
    assert assess.fields["cholesterol"].unit.value == "mg/dL"
    assert assess.case.known["cholesterol"] == pytest.approx(213 / 38.67)
    assert assess.case.known["age"] == 55
    user.click(assess.new_case)
    open_model(user, "framingham-cvd-2008")
    assert not (assess.case.known or assess.patient.text())


def test_one_disorder_never_lends_its_base_rate_to_another(user):
    fill_in(user, "phq-9")
    assert not open_model(user, "gad-7").case.known


def test_an_unusual_value_is_confirmed_and_kept_as_it_was_typed(user):
    assess = fill_in(user, "framingham-cvd-2008", cholesterol=("11", "mmol/L"))
    user.click(assess.accept)
    user.click(user.dialog("Is this right?").cancel)
    assert assess.case.recorded is None
    user.click(assess.accept)
    kept = "11 mmol/L (425.37 mg/dL)"
    assert kept in user.words(user.dialog("Is this right?"))
    user.click(user.dialog("Is this right?").primary)
    user.set_up_casebook()
    user.sees("Saved.")
    assert kept in [item.text for item in assess.case.recorded.assessment.entered]
    assert kept in copied_note(user, assess)
    open_model(user, "score2")
    open_model(user, "framingham-cvd-2008")
    assert assess.fields["cholesterol"].unit.value == "mmol/L"


def test_a_value_past_the_valid_range_clears_the_result(user):
    assess = fill_in(user, "score2")
    answer(user, assess, "age", "70")
    user.sees("at least 40 and under 70")
    assert assess.result.figure.text() == "–"
    assert not assess.accept.isEnabled()


def test_oxygenation_is_asked_only_if_ventilated(user):
    assess = fill_in(user, "saps-2", 2)
    assert assess.fields["pao2_fio2"].isHidden()
    answer(user, assess, "ventilated", "Yes")
    assert assess.case.assessment is None
    answer(user, assess, "pao2_fio2", "10", "kPa")
    assert assess.case.assessment.score == 36 + 11
    answer(user, assess, "ventilated", "No")
    assert assess.case.assessment.score == 36


def test_a_score_by_the_keyboard_alone(user):
    assess = open_model(user, "cha2ds2-vasc")
    user.until(assess.fields["age"].isVisible)
    for key in "7\t78\tf\t\ty\ty":
        user.press(Qt.Key.Key_Tab if key == "\t" else key)
    assert assess.case.known == {"age": 78, "sex": 0, "hypertension": 1, "diabetes": 1}
    assert assess.case.assessment is None  # A blank is never a no.
    user.press(Qt.Key.Key_R, CTRL)
    assert assess.case.assessment.score == 5
    user.sees("per 100 person-years", assess.result)
    assert "Rate: 7.2 per 100 person-years" in copied_note(user, assess)


def test_overriding_a_model_with_no_bands_needs_a_figure(user):
    assess = fill_in(user, "euroscore-2")
    user.click(assess.override)
    user.set_up_casebook()
    dialog = user.dialog("Record your own")
    assert not dialog.band.isVisible()
    user.click(dialog.reasons[Reason.IMPRESSION])
    user.click(dialog.primary)
    user.sees("Your own figure is missing", dialog)
    user.type(dialog.figure, "4")
    user.click(dialog.primary)
    user.sees("Saved. Overridden: 4%.")
    assert "As calculated" not in copied_note(user, assess)


def test_a_what_if_at_the_end_of_an_open_range(user):
    assess = fill_in(user, "score2")
    [canvas] = assess.result.tabs.nomograms
    row = canvas.picture.rows[0]
    start = canvas.picture.x_at(row.axis.points.mean())
    user.drag(canvas, (start, row.y), (canvas.width() - 2, row.y))
    assert assess.case.what_if.known["age"] == 69.9
    assert not assess.accept.isEnabled()


def test_tab_reaches_the_pictures_and_the_list_of_models(user):
    assess, reached = fill_in(user, "phq-9"), set()
    for _ in range(30):
        user.press(Qt.Key.Key_Tab)
        reached.add(user.window.focusWidget())
    assert reached >= {assess.models, assess.result.tabs.tabBar(), assess.accept, assess.patient}
