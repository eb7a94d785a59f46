import time

from PySide6.QtCore import Qt

from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.ui import session
from tests.ui.driver import CTRL, PASSPHRASE


def accept_first_case(user, assess):
    user.click(assess.accept)
    code = user.set_up_casebook()
    user.sees("Saved. Accepted: Raised")
    return code


def test_a_record_needs_a_patient(user, real_case):
    user.type(real_case.patient, " ")
    user.click(real_case.accept)
    user.sees("needs the patient's ID")
    assert not user.dialogs()


def test_set_up_needs_the_recovery_code_typed_back(user, real_case):
    user.click(real_case.accept)
    dialog = user.dialog("Set up")
    user.type(dialog.name, "Test Lead")
    for editor in (dialog.passphrase.first, dialog.passphrase.again):
        user.type(editor, PASSPHRASE)
    user.click(dialog.primary)
    user.sees("The recovery code does not match", dialog)
    user.click(dialog.cancel)
    assert not user.window.session.clinic.is_set_up and real_case.case.can_record


def test_a_shared_folder_takes_the_casebook_and_the_models(user, real_case, tmp_path):
    user.click(real_case.accept)
    dialog = user.dialog("Set up")
    user.click(dialog.shared)
    user.type(dialog.folder, str(tmp_path / "everyone"))
    user.set_up_casebook()
    user.sees("Saved")
    assert (tmp_path / "everyone" / "casebook.db").exists()
    assert list((tmp_path / "everyone" / "models").glob("*.clinpred"))


def test_idling_hides_the_patient_and_a_pin_brings_everything_back(user, real_case):
    user.click(real_case.override)
    user.set_up_casebook(pin="2468")
    dialog = user.dialog("Record your own")
    user.type(dialog.note, "half written")
    lock = user.window.lock
    lock.timer.start(20)
    user.until(lambda: lock.engaged)
    lock.timer.stop()
    assert not real_case.isVisible() and not dialog.isVisible()

    user.type(lock.cover.pin, "1111")
    user.click(lock.cover.unlock)
    user.sees("2 tries left")
    user.type(lock.cover.pin, "2468")
    user.click(lock.cover.unlock)
    assert real_case.patient.text() == "ZX-90417" and dialog.note.toPlainText() == "half written"
    user.pick(dialog.band, "Low")
    user.click(dialog.reasons[Reason.PREFERENCE])
    user.click(dialog.primary)
    user.sees("Saved. Overridden: Low")


def test_a_key_press_puts_off_the_lock(user, qtbot):
    user.press(Qt.Key.Key_5)
    user.window.lock.timer.stop()
    qtbot.keyClick(user.window.windowHandle(), Qt.Key.Key_0)
    assert user.window.lock.timer.isActive()


def test_three_wrong_pins_or_the_end_of_the_shift_need_the_passphrase(user, real_case, monkeypatch):
    accept_first_case(user, real_case)
    pin, lock = user.window.session.pin, user.window.lock
    with monkeypatch.context() as later:
        later.setattr(session.time, "time", lambda now=time.time(): now + 13 * 3600)  # noqa: B008
        assert not pin.usable
    user.menu(user.window.account, "Lock now")
    for _ in range(3):
        user.type(lock.cover.pin, "0000")
        user.click(lock.cover.unlock)
    assert not lock.cover.pin.isVisible()
    user.click(lock.cover.other)
    user.sign_in()
    assert not lock.engaged


def test_a_lead_adds_a_colleague_who_records_but_cannot_approve(user, real_case):
    accept_first_case(user, real_case)
    user.menu(user.window.account, "People")
    dialog = user.dialog("People")
    user.type(dialog.name, "Test Clinician")
    for editor in (dialog.passphrase.first, dialog.passphrase.again):
        user.type(editor, "another passphrase")
    user.click(dialog.primary)
    user.sees("Test Clinician can now sign in", dialog)
    user.click(dialog.cancel)
    user.menu(user.window.account, "Sign out")
    assert not real_case.patient.text()

    user.type(real_case.patient, "B-2")
    user.fill_in(real_case, age="30", smoker="No")
    user.click(real_case.accept)
    user.sign_in("Test Clinician", "another passphrase")
    user.sees("Saved. Accepted: Low. Test Clinician")
    user.press(Qt.Key.Key_N, CTRL)
    user.type(real_case.patient, "B-3")
    user.fill_in(real_case, age="30", smoker="No")
    user.click(real_case.override)
    user.press(Qt.Key.Key_L, CTRL, user.dialog("Record your own"))
    user.click(user.window.lock.cover.other)
    user.sign_in()
    assert not user.dialogs() and real_case.case.can_record  # Not in the newcomer's name.
    user.menu(user.window.account, "Sign out")
    models = user.go("Models")
    user.menu(models.govern, "Approve")
    user.sign_in("Test Clinician", "another passphrase")
    user.sees("Only a lead can", models)
    assert models.status.text() == "Draft, not approved"


def test_the_recovery_code_sets_a_new_passphrase(user, real_case):
    code = accept_first_case(user, real_case)
    user.restart()
    audit = user.go("Audit")
    user.click(audit.sign_in)
    dialog = user.dialog("Sign in")
    user.type(dialog.passphrase, "not the right one")
    user.click(dialog.primary)
    user.sees("That passphrase is not right", dialog)
    user.click(dialog.forgot)
    dialog = user.dialog("Set a new passphrase")
    user.type(dialog.code, code)
    for editor in (dialog.passphrase.first, dialog.passphrase.again):
        user.type(editor, "a fresh passphrase")
    user.click(dialog.primary)
    user.sees("1 case", audit)


def test_a_lost_casebook_is_an_error_and_nothing_is_said_to_be_saved(user, real_case, tmp_path):
    accept_first_case(user, real_case)
    database = user.window.session.clinic.folder / "casebook.db"
    user.restart()
    database.rename(tmp_path / "casebook.db")
    assess = user.go("Assess")
    user.type(assess.patient, "C-3")
    user.fill_in(assess, age="30", smoker="No")
    user.click(assess.accept)
    user.click(user.dialog("The casebook is missing").cancel)
    assert not database.exists() and "Saved" not in user.words() and assess.case.can_record
