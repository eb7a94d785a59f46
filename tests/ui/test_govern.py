import pytest

from clinpred_desktop.scoring.status import Status
from clinpred_desktop.workflows.clinic import Clinic
from tests.ui.driver import PASSPHRASE
from tests.ui.test_published import accept_first_case, answer, copied_note, fill_in, open_model


def find(user, words):
    models = user.go("Models")
    user.type(models.search, words)
    return models


def listed(models):
    return [models.list.item(row).text().split("\n")[0] for row in range(models.list.count())]


def offered(button):
    button.menu().aboutToShow.emit()
    return [action.text() for action in button.menu().actions()]


def decide(user, models, verb, reason=""):
    user.menu(models.govern, verb)
    if not user.window.session.user:
        user.set_up_casebook()
    dialog = user.dialog(f"{verb} this model")
    user.type(dialog.reason, reason)
    user.click(dialog.primary)
    user.until(lambda: not user.dialogs(verb))


def set_base_rate(user, percent):
    models = find(user, "phq9")
    user.menu(models.more, "Set the local base rate")
    user.set_up_casebook()
    dialog = user.dialog("Set the local base rate")
    user.type(dialog.rate, percent)
    user.click(dialog.primary)
    return models


def another_window():
    clinic = Clinic()
    return clinic, clinic.sign_in(clinic.people()[0], PASSPHRASE)


def test_search_and_favourites(user):
    assert len(listed(find(user, "mental health"))) == 2
    assert listed(find(user, "zzz")) == []
    models = find(user, "saps")
    user.click(models.favourite)
    user.restart()
    assert listed(user.go("Models"))[0] == "★ SAPS II"
    assess = user.go("Assess")
    user.until(lambda: assess.models.itemText(0).startswith("★ SAPS II"))


def test_a_local_base_rate_makes_a_version_that_names_its_parent(user):
    models = set_base_rate(user, "30")
    assert (models.library.current.version, models.search.text()) == (2, "")
    user.sees("by setting the local base rate to 30%")
    user.click(models.use)
    assess = user.go("Assess")
    assert list(assess.fields) == ["total"]
    answer(user, assess, "total", "18")
    assert assess.result.figure.text() == "71.6%"
    [parent] = user.go("Models").versions
    assert "its parent" in parent.text()
    user.click(parent)
    assert models.library.current.version == 1
    assert "version 2" in models.versions[0].text()


def test_each_decision_is_logged_and_governs_recording(user):
    models = find(user, "heart score")
    decide(user, models, "Approve")
    assess = fill_in(user, "heart")
    assert (assess.status.text(), assess.checked.text()) == ("Approved", "Not validated here")
    user.menu(user.go("Models").govern, "Suspend")
    dialog = user.dialog("Suspend this model")
    user.click(dialog.primary)
    user.sees("The reason is missing", dialog)
    user.click(dialog.cancel)
    decide(user, models, "Suspend", "A new assay")
    user.until(lambda: models.decisions.text().count("by Test Lead") == 2)
    assert models.decisions.text().startswith("Suspended")
    user.go("Assess")
    user.sees("A new assay", assess)
    assert not (assess.accept.isEnabled() or assess.override.isEnabled())
    assert "not for patient care" in copied_note(user, assess)
    decide(user, user.go("Models"), "Retire", "Replaced")
    open_model(user, "curb-65")
    user.window.session.sign_out()
    assert assess.models.findText("HEART score, version 1") < 0
    assert "Sign in" in models.decisions.text()


def test_only_a_lead_decides(user):
    decide(user, find(user, "heart score"), "Approve")
    _, book = another_window()
    book.add_person("A Colleague", PASSPHRASE)
    book.close()
    user.window.session.sign_out()
    user.menu(user.go("Models").govern, "Suspend")
    user.sign_in("A Colleague")
    user.sees("Only a lead")
    assert not user.dialogs("Suspend")


@pytest.mark.parametrize("doorplate_is_stale", [False, True])
def test_a_suspension_in_another_window_stops_the_record(user, doorplate_is_stale):
    decide(user, find(user, "heart score"), "Approve")
    assess = fill_in(user, "heart")
    clinic, book = another_window()
    doorplate = (clinic.folder / "doorplate.json").read_bytes()
    book.set_status(assess.case.model, Status.SUSPENDED, "A new assay")
    if doorplate_is_stale:
        (clinic.folder / "doorplate.json").write_bytes(doorplate)
    user.click(assess.accept)
    user.sees("A new assay", assess)
    assert assess.status.text() == "Suspended"
    assert book.search() == []
    book.close()


def test_a_note_and_a_sheet_show_a_suspension_made_a_moment_ago(user, clinpred, tmp_path):
    decide(user, find(user, "phq"), "Approve")
    assess = fill_in(user, "phq-9")
    _, book = another_window()
    book.set_status(assess.case.model, Status.SUSPENDED, "Under review")
    book.close()
    assert "has been suspended" in copied_note(user, assess)
    cases, out = tmp_path / "cases.csv", tmp_path / "scored.csv"
    cases.write_text("total,prior\n14,10\n6,20\n18,30\n")
    found = clinpred("score", "phq-9", "--cases", cases, "--out", out)
    assert "has been suspended" in found["warnings"][-1]
    assert "suspended" in out.read_text(encoding="utf-8")


def test_an_unused_draft_can_be_removed(user):
    models = set_base_rate(user, "30")
    user.menu(models.more, "Remove this draft")
    user.click(user.dialog("Remove this draft").primary)
    user.sees("has been removed")
    assert not list(user.window.session.clinic.library.folder.iterdir())
    assert len(listed(find(user, "phq"))) == 1
    assert "Remove this draft…" not in offered(models.more)


def test_a_draft_with_a_case_stays(real_case, user):
    accept_first_case(user, real_case)
    models = find(user, "ours")
    user.menu(models.more, "Remove this draft")
    user.click(user.dialog("Remove this draft").primary)
    user.sees("The casebook has records")
    assert "Ours" in listed(models)
