"""The casebook, with the real database and the real key derivation."""

import hashlib
import json
import os
import shutil
from contextlib import ExitStack, closing

import pytest
from sqlcipher3 import dbapi2 as sqlite

from clinpred_desktop.casebook import keys
from clinpred_desktop.casebook.casebook import Casebook
from clinpred_desktop.casebook.doorplate import DATABASE, DOORPLATE, Doorplate
from clinpred_desktop.casebook.log import Log
from clinpred_desktop.casebook.records import Approval, Reason
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.workflows.assess import acceptance, assess, override
from clinpred_desktop.workflows.clinic import Clinic, machine_folder
from tests.reference import whickham

MODEL = whickham()
SHOWN = assess(MODEL, Status.DRAFT, {"age": 50, "smoker": 1})
CODE = "7K2M9-QX4TB-01RWD-H8ZN3-5CVE6-JPA1G"
LEADS, JUNIORS = "correct horse battery", "café on the corner"
PATIENT = "MRN-4471902"


@pytest.fixture(autouse=True)
def _cheap_keys(monkeypatch):
    """The cost is stored with each key, so a lower one runs the same code."""
    monkeypatch.setattr(keys, "_MEMORY_KIB", 8192)
    monkeypatch.setattr(keys, "_ITERATIONS", 1)


@pytest.fixture
def opened():
    """Closes a casebook when the test ends."""
    with ExitStack() as stack:
        yield lambda book: stack.enter_context(closing(book))


@pytest.fixture
def clinic():
    """A lead, a junior and one case, with the casebook closed."""
    clinic = Clinic()
    with closing(clinic.set_up("Ada Lead", LEADS, CODE)) as book:
        book.add_person("Ben Junior", JUNIORS)
        record(book)
    return clinic


@pytest.fixture
def book(clinic, opened):
    return opened(clinic.sign_in(clinic.people()[0], LEADS))


@pytest.fixture
def log(clinic, opened):
    return opened(Log(clinic.folder / DATABASE, keys.key_from_code(CODE), "test"))


def record(book, case_id="first", patient=PATIENT, decision=None):
    return book.record(case_id, patient, MODEL, SHOWN, decision or acceptance(SHOWN))


def test_a_case_reopens_as_it_was_shown_after_a_restart(clinic, opened):
    restarted = Clinic()
    # The same passphrase from a keyboard that sends the accent separately.
    book = opened(restarted.sign_in(restarted.people()[1], "cafe\u0301 on the corner"))
    case = book.case("first")
    assert (case.patient, case.clinician, case.assessment) == (PATIENT, "Ada Lead", SHOWN)
    assert book.model(case.assessment.model) == MODEL
    assert record(book, "second").clinician == "Ben Junior"


def test_a_wrong_passphrase_or_code_opens_nothing(clinic):
    with pytest.raises(UserError, match="passphrase is not right"):
        clinic.sign_in(clinic.people()[0], JUNIORS)
    with pytest.raises(UserError, match="does not open this casebook"):
        clinic.recover(keys.new_recovery_code())


@pytest.mark.parametrize(("name", "passphrase"), [("Ada", "short"), (" ", LEADS)])
def test_a_refused_set_up_leaves_no_casebook(name, passphrase):
    with pytest.raises(UserError):
        Clinic().set_up(name, passphrase, CODE)
    assert not Clinic().is_set_up


def test_the_recovery_code_opens_the_database_file_alone(clinic, tmp_path, opened):
    restored = Clinic(tmp_path / "another computer")
    restored.own_folder.mkdir(parents=True)
    shutil.copy(clinic.folder / DATABASE, restored.own_folder)
    book = opened(restored.recover(CODE.lower().replace("-", " ").replace("01", "Ol")))
    assert book.case("first").patient == PATIENT
    with pytest.raises(UserError, match="Nobody is signed in"):
        record(book, "second")
    book.reset_passphrase(book.people()[0], "a new passphrase")
    assert opened(restored.sign_in(restored.people()[0], "a new passphrase")).user.lead


def test_an_old_doorplate_does_not_revive_an_old_passphrase(clinic, book):
    before = Doorplate.read(clinic.folder)
    book.reset_passphrase(book.user, "a new passphrase")
    before.write(clinic.folder)
    with pytest.raises(UserError, match="no longer in use"):
        clinic.sign_in(before.people[0], LEADS)


def test_only_a_lead_approves_or_adds_people(clinic, book, opened):
    lead, junior = clinic.people()
    theirs = opened(clinic.sign_in(junior, JUNIORS))
    with pytest.raises(UserError, match="Only a lead"):
        theirs.approve(MODEL)
    with pytest.raises(UserError, match="Only a lead"):
        theirs.add_person("Cy", LEADS, lead=True)
    with pytest.raises(UserError, match="someone else's"):
        theirs.reset_passphrase(lead, "a new passphrase")
    assert clinic.status(MODEL) is Status.DRAFT
    book.approve(MODEL)
    assert Clinic().status(MODEL) is Status.APPROVED
    assert Clinic().status(MODEL.replace(name="Changed")) is Status.DRAFT


def test_an_edited_doorplate_gives_no_role_and_is_put_right(clinic, opened):
    lead, junior = clinic.people()
    promoted = junior.replace(lead=True)
    at = MODEL.provenance.created
    approval = Approval(model=MODEL.fingerprint, status=Status.APPROVED, by="Ben", at=at)
    Doorplate(people=[promoted], approvals={MODEL.fingerprint: approval}).write(clinic.folder)
    book = opened(clinic.sign_in(promoted, JUNIORS))
    assert not book.user.lead
    assert (clinic.people(), clinic.status(MODEL)) == ((lead, junior), Status.DRAFT)
    book.reset_passphrase(promoted, "a new passphrase")
    assert not book.user.lead
    with pytest.raises(UserError, match="not right"):
        clinic.sign_in(lead.replace(key=junior.key), JUNIORS)


def test_a_case_cannot_be_doubled(book):
    first = book.case("first")
    assert record(book, decision=override(MODEL, "Higher risk", "", Reason.IMPRESSION, "")) == first
    assert len(book.search()) == 1


def test_a_failed_recording_leaves_nothing_behind(book, log, monkeypatch):
    before = log.query("SELECT * FROM entries")
    with pytest.raises(UserError, match="patient's ID"):
        record(book, "second", patient=" ")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Casebook, "_index", lambda *_: 1 / 0)
        record(book, "second")
    assert log.query("SELECT * FROM entries") == before
    assert record(book, "second").id == "second"


@pytest.mark.parametrize("lost", [[DATABASE], [DATABASE, DOORPLATE]])
def test_a_missing_casebook_is_an_error_and_is_never_made_again(clinic, lost):
    lead = clinic.people()[0]
    for name in lost:
        (clinic.folder / name).unlink()
    restarted = Clinic()
    assert restarted.is_set_up and restarted.casebook_is_missing
    for attempt in (
        lambda: restarted.sign_in(lead, LEADS),
        lambda: restarted.recover(CODE),
        lambda: restarted.set_up("Ada Lead", LEADS, CODE),
    ):
        with pytest.raises(UserError, match="casebook is missing"):
            attempt()
    assert not (clinic.folder / DATABASE).exists()


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let an open file be deleted")
def test_nothing_is_saved_to_a_casebook_that_vanished_while_open(clinic, book):
    (clinic.folder / DATABASE).unlink()
    with pytest.raises(UserError, match="casebook is missing"):
        record(book, "second")


@pytest.mark.parametrize(("kept", "message"), [(0, "emptied"), (5000, "damaged")])
def test_a_cut_off_casebook_is_refused(clinic, kept, message):
    os.truncate(clinic.folder / DATABASE, kept)
    with pytest.raises(UserError, match=message):
        clinic.sign_in(clinic.people()[0], LEADS)


def test_a_newer_casebook_is_refused(clinic, log):
    log.query("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="newer ClinPred"):
        clinic.sign_in(clinic.people()[0], LEADS)


def test_practice_needs_no_sign_in_and_invents_its_own_ids(opened):
    example = MODEL.replace(example=True)
    shown = assess(example, Status.DRAFT, {"age": 50, "smoker": 1})
    for number in (1, 2):
        book = opened(Clinic().practice_casebook())
        case = book.record(f"case {number}", PATIENT, example, shown, acceptance(shown))
        assert case.patient == f"PRACTICE-000{number}"
    assert not book.search(PATIENT)
    assert not Clinic().is_set_up
    with pytest.raises(ValueError, match="does not belong"):
        record(book)


@pytest.mark.parametrize("note", ["== see notes", "'; DROP TABLE cases; --", "<b>100%_ø</b>"])
def test_a_note_is_kept_and_found_as_the_text_that_was_typed(book, note):
    record(book, "second", "007", override(MODEL, "Higher risk", "", Reason.OTHER, note))
    assert (book.case("second").patient, book.case("second").decision.note) == ("007", note)
    assert [found.id for found in book.search(note.upper())] == ["second"]
    assert [found.id for found in book.search(overridden=True)] == ["second"]
    assert [found.id for found in book.search("ada")] == ["second", "first"]


def test_no_file_holds_a_patients_id_as_plain_bytes(home, clinic, book, monkeypatch):
    def look(*_):
        files = {path.name: path.read_bytes() for path in home.rglob("*") if path.is_file()}
        for secret in (PATIENT, LEADS, CODE):
            for encoding in ("utf-8", "utf-16-le"):
                assert secret.lower().encode(encoding) not in b"".join(files.values()).lower()
        seen.update(files)

    seen = set()
    look()
    monkeypatch.setattr(Casebook, "_index", look)  # In mid-transaction, while there is a journal.
    record(book, "second")
    assert f"{DATABASE}-journal" in seen
    assert not any(name.endswith(("-wal", "-shm")) for name in seen)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET body = ''",
        "DELETE FROM entries",
        "REPLACE INTO entries SELECT * FROM entries",
        "UPDATE models SET file = x''",
        "DELETE FROM models",
    ],
)
def test_the_log_only_grows(log, statement):
    with pytest.raises(sqlite.IntegrityError, match="only grows"):
        log.query(statement)


def test_there_is_no_write_ahead_log(log):
    assert log.query("PRAGMA journal_mode") == [("delete",)]


def test_each_entry_is_chained_to_the_one_before(log):
    previous = ""
    for *entry, digest in log.query("SELECT * FROM entries ORDER BY position"):
        assert hashlib.sha256(json.dumps([previous, *entry]).encode()).hexdigest() == digest
        previous = digest
    assert previous


@pytest.mark.parametrize("name", ["Klinik Zürich 診療所", "50%25 #1 & more", "why?mode=ro"])
def test_any_folder_name_will_do(tmp_path, opened, name):
    if "?" in name and os.name != "posix":
        pytest.skip("Windows has no such names")
    record(opened(Clinic(tmp_path / name).set_up("Ada Lead", LEADS, CODE)))
    restarted = Clinic(tmp_path / name)
    assert opened(restarted.sign_in(restarted.people()[0], LEADS)).search(PATIENT)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_two_accounts_share_one_casebook_each_with_its_own_chain(tmp_path, opened):
    first = Clinic(tmp_path / "ada")
    first.library.add(MODEL)
    adas = opened(first.set_up("Ada Lead", LEADS, CODE, shared=machine_folder()))
    adas.add_person("Ben Junior", JUNIORS)
    second = Clinic(tmp_path / "ben")
    assert second.library.named(MODEL.name) == MODEL
    bens = opened(second.sign_in(second.people()[1], JUNIORS))
    for number, book in enumerate([adas, bens, adas]):
        record(book, str(number))
    assert [case.clinician for case in bens.search()] == ["Ada Lead", "Ben Junior", "Ada Lead"]
    log = opened(Log(machine_folder() / DATABASE, keys.key_from_code(CODE), "test"))
    assert log.query("SELECT count(DISTINCT chain) FROM entries") == [(2,)]
    for name in (DATABASE, DOORPLATE, "models"):
        assert (machine_folder() / name).stat().st_mode & 0o020, f"the group cannot write {name}"
    with pytest.raises(UserError, match="already holds a casebook"):
        Clinic(tmp_path / "cy").set_up("Cy", LEADS, CODE, shared=machine_folder())
