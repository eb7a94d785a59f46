"""An open casebook, as one person may use it."""

import json
import secrets
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from clinpred_desktop.casebook import keys
from clinpred_desktop.casebook.doorplate import DATABASE, DOORPLATE, Doorplate
from clinpred_desktop.casebook.log import Log, WrongKey, missing
from clinpred_desktop.casebook.records import (
    Approval,
    Assessment,
    Case,
    Decision,
    Person,
    checked_id,
    not_in_use,
)
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import make_folder, write_atomically
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.values import fold, tidy

_PRACTICE = "practice"


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    at: str
    patient: str
    model: str
    risk: str
    band: str
    decision: str
    reason: str
    clinician: str
    overridden: bool


class Casebook:
    """Use it from one thread at a time."""

    def __init__(self, folder: Path, key: bytes, chain: str, *, create: bool = False) -> None:
        self._folder, self._key = folder, key
        self._log = Log(folder / DATABASE, key, chain, create=create)
        self.user: Person | None = None
        self.practice = False

    @classmethod
    def create(cls, folder: Path, chain: str, name: str, passphrase: str, code: str) -> "Casebook":
        key = keys.key_from_code(code)
        lead = _new_person(key, name, passphrase, lead=True)
        if (make_folder(folder) / DATABASE).exists():
            raise UserError(f"{folder} already holds a casebook.", "Sign in to that one.")
        if (folder / DOORPLATE).exists():
            raise missing(folder / DATABASE)
        book = cls(folder, key, chain, create=True)
        book.user = lead
        book._save_person(lead)
        return book

    @classmethod
    def sign_in(cls, folder: Path, chain: str, person: Person, passphrase: str) -> "Casebook":
        book = cls(folder, keys.unwrap(person, passphrase), chain)
        # The doorplate can be edited, so the role and the current key are taken from the log.
        book.user = next(
            (p for p in book.people() if (p.id, p.key) == (person.id, person.key)), None
        )
        book._write_doorplate()
        if book.user is None:
            book.close()
            raise UserError("That passphrase is no longer in use.", "Try your newer one.")
        return book

    @classmethod
    def recover(cls, folder: Path, chain: str, code: str) -> "Casebook":
        """Opened with nobody signed in, so that a passphrase can be reset."""
        try:
            return cls(folder, keys.key_from_code(code), chain)
        except WrongKey:
            raise UserError(
                "That recovery code does not open this casebook.",
                "Check each group of five characters.",
            ) from None

    @classmethod
    def for_practice(cls, folder: Path, chain: str) -> "Casebook":
        """Its key lies beside it, so it needs no sign-in and is no place for real patients."""
        key_file = make_folder(folder) / "key"
        if not key_file.exists():
            (folder / DATABASE).unlink(missing_ok=True)
            write_atomically(key_file, secrets.token_bytes(32))
        book = cls(folder, key_file.read_bytes(), chain, create=not (folder / DATABASE).exists())
        book.practice = True
        return book

    def close(self) -> None:
        self._log.close()

    def people(self) -> list[Person]:
        return [Person.model_validate_json(body) for body in self._log.latest("person").values()]

    def add_person(self, name: str, passphrase: str, *, lead: bool = False) -> None:
        self._as_lead("add people")
        if any(fold(person.name) == fold(name) for person in self.people()):
            raise UserError(f"{tidy(name)} is already in the casebook.", "Use a fuller name.")
        self._save_person(_new_person(self._key, name, passphrase, lead=lead))

    def reset_passphrase(self, person: Person, passphrase: str) -> None:
        """One's own or, after `recover`, anyone's. That person is then signed in."""
        if self.user and self.user.id != person.id:
            raise UserError("That is someone else's passphrase.", "Use the recovery code.")
        # As at sign-in, the role comes from the log.
        logged = next((p for p in self.people() if p.id == person.id), None)
        if logged is None:
            raise UserError(f"{person.name} is not in this casebook.", "Choose someone who is.")
        renewed = logged.replace(key=keys.wrap(self._key, passphrase, logged.id))
        self._save_person(renewed, author=self.user.id if self.user else "recovery code")
        self.user = renewed

    def approve(self, model: Model) -> None:
        self.set_status(model, Status.APPROVED)

    def set_status(self, model: Model, status: Status, reason: str = "") -> None:
        lead = self._as_lead("approve, suspend or retire a model")
        if not (status.in_use or tidy(reason)):
            raise UserError("The reason is missing.", "Say why, for whoever next wants to use it.")
        approval = Approval(
            model=model.fingerprint,
            status=status,
            by=lead.name,
            at=datetime.now(UTC),
            reason=tidy(reason),
        )
        with self._log.transaction():
            self._keep(model)
            self._log.append("approval", model.fingerprint, lead.id, approval.model_dump_json())
        self._write_doorplate()

    def statuses(self, fingerprint: str) -> list[Approval]:
        """Every decision about a model, from the first."""
        query = "SELECT body FROM entries WHERE kind = 'approval' AND subject = ? ORDER BY at"
        return [
            Approval.model_validate_json(body) for (body,) in self._log.query(query, [fingerprint])
        ]

    def record(
        self, case_id: str, patient: str, model: Model, assessment: Assessment, decision: Decision
    ) -> Case:
        """Returns once the case is on the disk. Recording a `case_id` again changes nothing."""
        if model.example != self.practice or assessment.model != model.fingerprint:
            raise ValueError("this case does not belong to this casebook and model")
        if not (self.practice or self.user):
            raise UserError("Nobody is signed in.", "Sign in to record a case.")
        author, clinician = (self.user.id, self.user.name) if self.user else (_PRACTICE, "Practice")
        with self._log.transaction():
            if not self._log.query("SELECT 1 FROM cases WHERE id = ?", [case_id]):
                # From the log, since another window may have suspended it a moment ago.
                if (last := self.statuses(model.fingerprint)[-1:]) and not last[0].status.in_use:
                    self._write_doorplate()
                    raise not_in_use(last[0])
                patient = self._invented_id() if self.practice else checked_id(patient)
                shown = assessment.model_dump(mode="json")
                body = json.dumps({"patient": patient, "clinician": clinician, "assessment": shown})
                self._keep(model)
                self._log.append("assessment", case_id, author, body)
                self._log.append("decision", case_id, author, decision.model_dump_json())
                self._index(self.case(case_id))
        return self.case(case_id)

    def case(self, case_id: str) -> Case:
        query = "SELECT at, body FROM entries WHERE kind = ? AND subject = ?"
        [(_, assessed)] = self._log.query(query, ["assessment", case_id])
        [(at, decided)] = self._log.query(query, ["decision", case_id])
        return Case(id=case_id, at=at, decision=json.loads(decided), **json.loads(assessed))

    def model(self, fingerprint: str) -> Model:
        [(data,)] = self._log.query("SELECT file FROM models WHERE fingerprint = ?", [fingerprint])
        return model_file.from_bytes(data, "The casebook's copy of the model")

    def has_used(self, fingerprint: str) -> bool:
        """Whether a case, or a lead's decision, names this model."""
        return bool(self._log.query("SELECT 1 FROM models WHERE fingerprint = ?", [fingerprint]))

    def search(self, text: str = "", *, overridden: bool = False, most: int = 500) -> list[Listed]:
        """The newest cases that hold every word of `text`."""
        words = fold(text).split()[:20]
        rows = self._log.query(
            "SELECT id, at, patient, model, risk, band, decision, reason, clinician, overridden"
            f" FROM cases WHERE overridden >= ?{' AND instr(words, ?)' * len(words)}"
            " ORDER BY at DESC LIMIT ?",
            [overridden, *words, most],
        )
        return [Listed(*row) for row in rows]

    def _index(self, case: Case) -> None:
        shown, decision = case.assessment, case.decision
        columns = [
            case.patient,
            shown.model_title,
            shown.headline,
            shown.band or "More than one",
            decision.text,
            decision.reason.text if decision.reason else "",
            case.clinician,
        ]
        words = fold(" ".join([*columns, decision.note, str(case.at.astimezone().date())]))
        at = case.at.isoformat(timespec="microseconds")
        self._log.query(
            "INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [case.id, at, *columns, decision.kind == "overridden", words],
        )

    def _invented_id(self) -> str:
        [(cases,)] = self._log.query("SELECT count(*) FROM cases")
        return f"PRACTICE-{cases + 1:04}"

    def _keep(self, model: Model) -> None:
        if not self.has_used(model.fingerprint):
            data = model_file.to_bytes(model)
            self._log.query("INSERT INTO models VALUES (?, ?)", [model.fingerprint, data])

    def _as_lead(self, wish: str) -> Person:
        if self.user is None or not self.user.lead:
            raise UserError(f"Only a lead can {wish}.", "Ask a lead to sign in.")
        return self.user

    def _save_person(self, person: Person, author: str = "") -> None:
        with self._log.transaction():
            author = author or self._as_lead("add people").id
            self._log.append("person", person.id, author, person.model_dump_json())
        self._write_doorplate()

    def _write_doorplate(self) -> None:
        approvals = {
            fingerprint: Approval.model_validate_json(body)
            for fingerprint, body in self._log.latest("approval").items()
        }
        Doorplate(people=self.people(), approvals=approvals).write(self._folder)


def _new_person(key: bytes, name: str, passphrase: str, *, lead: bool) -> Person:
    if not tidy(name):
        raise UserError("The name is empty.", "Type it as it should appear on records.")
    person_id = uuid.uuid4().hex
    return Person(
        id=person_id, name=tidy(name), lead=lead, key=keys.wrap(key, passphrase, person_id)
    )
