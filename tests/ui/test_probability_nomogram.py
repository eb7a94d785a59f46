from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from clinpred_desktop.files import home


def work_out(user):
    assess = user.go("Assess")
    user.click(assess.nomogram)
    dialog = user.dialog("Probability nomogram")
    user.type(dialog.condition, "quinsy")
    user.type(dialog.base_rate, "20")
    assert dialog.figure.text() == "20.0%"
    user.click(dialog.add)
    user.type(dialog.findings[0].name, "Trismus")
    user.type(dialog.findings[0].numbers["Likelihood ratio"], "4")
    assert dialog.figure.text() == "50.0%"  # Odds of 1/4, times 4.
    user.click(dialog.add)
    swab = dialog.findings[1]
    user.type(swab.name, "Swab")
    user.pick(swab.kind, "Sensitivity")
    user.type(swab.numbers["Sensitivity (%)"], "80")
    user.type(swab.numbers["Specificity (%)"], "60")
    user.click(dialog.primary)
    user.sees("Give this patient's result", dialog)
    user.click(swab.result.buttons["Negative"])
    assert dialog.figure.text() == "25.0%"  # Odds of 1, times 20/60.
    return assess, dialog


def test_findings_are_edited_recorded_and_then_dropped(user):
    before = user.go("Assess").case.model
    assess, dialog = work_out(user)
    user.click(dialog.primary)
    user.click(assess.edit_findings)
    dialog = user.dialog("Probability nomogram")
    user.type(dialog.treat_from, "25")
    user.click(dialog.primary)
    user.sees("Treat (25% or more)", assess)
    user.type(assess.patient, "ZX-90417")
    user.click(assess.accept)
    user.set_up_casebook()
    user.until(lambda: assess.case.recorded)
    note = assess.case.page().note()
    for words in ("25.0% (no interval)", "Trismus", "Swab (negative)", "80%", "independent"):
        assert words in note
    assert assess.case.page().pdf().startswith(b"%PDF")

    user.click(assess.new_case)
    assert assess.case.model is before and assess.case.reasoning is None
    assert assess.models.findText("quinsy", Qt.MatchFlag.MatchContains) == -1
    audit = user.go("Audit")
    user.until(lambda: audit.audit.cases)
    audit.table.setCurrentIndex(audit.table.model().index(0, 0))
    audit.table.activated.emit(audit.table.currentIndex())
    user.sees("Swab (negative)", user.dialog("Recorded case"))
    user.quit()
    for path in filter(lambda path: path.is_file(), home().rglob("*")):
        assert path.suffix != ".clinpred" and b"quinsy" not in path.read_bytes()


def test_signing_out_drops_the_findings(user):
    assess, dialog = work_out(user)
    user.click(dialog.primary)
    user.window.session.sign_out()
    QApplication.processEvents()
    assert "quinsy" not in user.words(assess) + assess.models.currentText()
    user.click(assess.nomogram)
    assert user.dialog("Probability nomogram").condition.text() == ""


def test_escape_asks_first_and_a_slip_clears_the_figure(user):
    _, dialog = work_out(user)
    user.press(Qt.Key.Key_Escape, window=dialog)
    user.click(user.dialog("Discard these entries").cancel)
    user.type(dialog.findings[0].numbers["Likelihood ratio"], "-4")
    assert dialog.figure.text() == "–"
    user.click(dialog.findings[0].remove)
    assert dialog.figure.text() == "7.7%"  # Odds of 1/12.
    user.press(Qt.Key.Key_Escape, window=dialog)
    user.click(user.dialog("Discard these entries").primary)
    assert not user.dialogs()
