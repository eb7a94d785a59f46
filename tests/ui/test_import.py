import json

import pandas as pd
import pytest
from PySide6.QtPrintSupport import QPrinter

from tests.library.pipelines import FIXTURES
from tests.ui.driver import tab_titles

OLD = FIXTURES / "1.3.2"
EXPECTED = json.loads((OLD / "predictions.json").read_text())
CASES = pd.read_csv(OLD / "cases.csv", dtype=str).dropna()


def opened(user, name):
    user.drop(OLD / f"{name}.joblib")
    dialog = user.dialog("Import a scikit-learn model")
    user.until(dialog.primary.isEnabled)
    user.type(dialog.name, "Theirs")
    user.type(dialog.predicts, "die")
    return dialog


def give_range(user, dialog):
    user.type(dialog.rows["falls"].low, "0")
    user.type(dialog.rows["falls"].high, "5")


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("logistic", "Nomogram"),
        ("multinomial", "Nomogram"),
        ("linear", "Nomogram"),
        ("forest", "What drives it"),
        ("forest-classes", "What drives it"),
        ("forest-number", "What drives it"),
    ],
)
def test_imported_model_assesses_a_case_and_prints(user, tmp_path, name, picture):
    dialog, expected = opened(user, name), EXPECTED[name]
    if len(expected) == 2:
        user.pick(dialog.event_class, "died")
    give_range(user, dialog)
    user.click(dialog.primary)
    user.sees("Theirs, version 1 is in the library")
    user.sees("No worked example or validation came with it")
    user.click(user.go("Models").use)
    assess = user.go("Assess")
    for input_name, text in CASES.iloc[0].drop("id").items():
        assess.case.enter(input_name, text)
    user.sees("No interval")
    figures = [values[CASES.index[0]] for values in expected.values()]
    leading = figures[0] if len(figures) == 2 else max(figures)
    assert assess.case.assessment.figure.estimate == pytest.approx(leading, abs=1e-9)
    assert picture in tab_titles(assess.result.tabs)
    for title in tab_titles(assess.result.tabs):
        user.open_tab(assess.result.tabs, title).repaint()
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setOutputFileName(str(tmp_path / "printed.pdf"))
    assess.sharing.print_on(printer)
    assert (tmp_path / "printed.pdf").stat().st_size > 5000


def test_dialog_waits_for_the_event_and_for_a_range(user):
    dialog = opened(user, "logistic")
    user.click(dialog.primary)
    user.sees("does not say which class is the event", dialog)
    user.pick(dialog.event_class, "lived")
    user.click(dialog.primary)
    user.sees("“falls” needs a usual range", dialog)
    give_range(user, dialog)
    user.type(dialog.rows["crp"].label, "C-reactive protein")
    user.type(dialog.rows["crp"].unit, "mg/L")
    user.click(dialog.primary)
    user.sees("C-reactive protein (mg/L)")
    user.sees("outcome is lived")


def test_other_file_is_refused_with_its_reason(user, tmp_path):
    (tmp_path / "notes.joblib").write_text("Some notes")
    user.go("Models").open_file(tmp_path / "notes.joblib")
    user.sees("not a file that joblib saved")
    assert not user.dialogs("Import")
