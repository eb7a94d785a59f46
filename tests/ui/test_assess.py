import subprocess
import sys

from PySide6.QtCore import QLocale, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication

from clinpred_desktop.ui import theme
from clinpred_desktop.ui.app import report_fault
from tests.support import data_file
from tests.ui.driver import CTRL

Key = Qt.Key


def test_a_newcomer_records_a_practice_case_with_the_keyboard_alone(user):
    assess = user.window.go("Assess")
    for key in (Key.Key_5, Key.Key_0, Key.Key_Tab, Key.Key_Y):
        user.press(key)
    # R: glm(outcome == "Dead" ~ age * smoker, binomial, Whickham) gives 23.84% (19.73 to 28.50).
    assert assess.result.figure.text() == "23.8%"
    user.sees("95% interval 19.7% to 28.5%")
    user.sees("Of 100 people like this, about 24 die within 20 years and 76 do not.")
    user.press(Key.Key_Return, CTRL)
    user.sees("Saved to the practice casebook")
    assert assess.patient.text() == "PRACTICE-0001"
    assert not user.dialogs() and not user.window.session.clinic.is_set_up

    audit = user.go("Audit")
    user.until(lambda: audit.rows.rows)
    user.sees("Practice cases")


def test_plain_enter_never_records_and_a_second_shortcut_adds_nothing(user):
    assess = user.go("Assess")
    user.fill_in(assess, age="50", smoker="Yes")
    for widget in (assess.fields["age"].editor, assess.accept):
        widget.setFocus()
        user.press(Key.Key_Return)
        assert assess.case.editable
    for _ in range(3):
        user.press(Key.Key_Return, CTRL)
    user.sees("Saved")
    user.pick(assess.models, "Poor outcome")
    user.pick(assess.models, "Death within")
    assert not assess.accept.isEnabled()
    audit = user.go("Audit")
    user.sees("1 case, 0 overridden", audit)


def test_changing_model_keeps_matching_values_and_a_new_case_keeps_nothing(user):
    assess = user.go("Assess")
    user.fill_in(assess, age="61", smoker="No")
    user.pick(assess.models, "Poor outcome")
    assert assess.fields["age"].editor.text() == "61"
    user.press(Key.Key_N, CTRL)
    user.pick(assess.models, "Death within")
    assert assess.fields["age"].editor.text() == ""
    assert assess.fields["smoker"].editor.value is None


def test_unknown_gives_the_range_and_no_band_to_accept(user):
    assess = user.go("Assess")
    user.fill_in(assess, age="50")
    user.click(assess.fields["smoker"].unknown)
    # R gives 18.13% for a non-smoker of 50, and 23.84% for a smoker.
    assert assess.result.figure.text() == "18.1% to 23.8%"
    assert assess.result.band.text() == "Low or Raised"
    assert assess.override.isEnabled() and not assess.accept.isEnabled()


def test_an_invalid_value_clears_the_risk_at_once(user):
    assess = user.go("Assess")
    for text, message in (("250", "not possible"), ("5o", "not a number"), ("1,500", "could mean")):
        user.fill_in(assess, age="50", smoker="Yes")
        user.fill_in(assess, age=text)
        assert message in assess.fields["age"].message.text()
        assert "%" not in assess.result.figure.text() and not assess.accept.isEnabled()


def test_a_decimal_comma_works_where_it_is_the_custom(user):
    QLocale.setDefault(QLocale("de_DE"))
    try:
        user.restart()
    finally:
        QLocale.setDefault(QLocale.system())
    assess = user.go("Assess")
    user.fill_in(assess, age="50,500", smoker="Yes")
    assert assess.case.known["age"] == 50.5


def test_the_wheel_does_not_change_the_model(user):
    models = user.go("Assess").models
    user.until(lambda: models.count() > 3)
    before = models.currentIndex()
    at, none = QPointF(5, 5), Qt.KeyboardModifier.NoModifier
    turn = QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(models, QWheelEvent(at, at, *turn, False))
    assert models.currentIndex() == before < models.count() - 1


def test_a_case_prints(user, tmp_path):
    assess = user.go("Assess")
    user.fill_in(assess, age="50", smoker="Yes")
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setOutputFileName(str(tmp_path / "printed.pdf"))
    assess.sharing.print_on(printer)
    assert (tmp_path / "printed.pdf").stat().st_size > 5000


def test_dark_mode_is_remembered(user):
    user.menu(user.window.account, "Dark")
    user.restart()
    assert user.window.grab().toImage().pixelColor(40, 450).lightness() < 60
    theme.apply("light")


def test_a_fault_keeps_the_case_and_reports_none_of_it(user, real_case, capsys):
    try:
        raise ValueError(real_case.patient.text())
    except ValueError as error:
        report_fault(user.window, type(error), error.__traceback__)
    assert "ZX-90417" not in user.words(user.dialog("Something went")) + capsys.readouterr().err
    assert real_case.case.can_record


def test_opening_the_window_and_scoring_loads_no_heavy_library():
    script = """
import sys
from clinpred_desktop.ui.app import start
app, window = start()
case = window.go("Assess").case
case.enter("age", "50"); case.enter("smoker", "Yes")
window.grab()
assert case.assessment.headline == "23.8%"
print(*{name.partition(".")[0] for name in sys.modules})
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"pandas", "scipy", "sklearn", "matplotlib", "openpyxl", "cryptography"} & set(
        loaded
    )


def test_a_nomogram_taller_than_the_window_scrolls(user, clinpred, tmp_path):
    names = ["age", "meno", "size", "grade3", "nodes", "pgr", "er", "hormon", "year", "chemo"]
    clinpred(
        *("fit", data_file("rotterdam.csv"), "--outcome", "event_2y", "--event", "1"),
        *("--predictor", *names, "--spline", "age", "--interaction", "age:nodes"),
        *("--resamples", "2", "--out", tmp_path / "long.clinpred"),
    )
    user.drop(tmp_path / "long.clinpred")
    user.click(user.go("Models").use)
    assess = user.go("Assess")
    user.fill_in(assess, age="50")
    canvas = assess.result.tabs.nomograms[0]
    user.until(lambda: canvas.height() >= canvas.picture.least_height > assess.result.tabs.height())
    assert not canvas.grab().isNull()


def test_a_long_list_of_levels_works_by_keyboard(user, clinpred, tmp_path):
    clinpred(
        *("fit", data_file("flchain.csv"), "--outcome", "death_5y", "--event", "1"),
        *("--predictor", "flc_grp", "--category", "flc_grp", "--resamples", "2"),
        *("--out", tmp_path / "groups.clinpred"),
    )
    user.drop(tmp_path / "groups.clinpred")
    user.click(user.go("Models").use)
    assess = user.go("Assess")
    user.until(assess.fields["flc_grp"].isVisible)
    assess.fields["flc_grp"].setFocus()
    user.press(Key.Key_7)
    assert assess.case.assessment.entered[0].text == "7"
    user.press(Key.Key_Question)
    assert assess.case.assessment.entered[0].text == "unknown"
    user.press(Key.Key_Delete)
    assert assess.case.assessment is None and not assess.fields["flc_grp"].editor.currentText()
