"""The case in hand: what has been typed, what it gives, and whether it has been recorded."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from clinpred_desktop.casebook.records import Assessment, Case, Decision, checked_id, not_in_use
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.syntax import parse
from clinpred_desktop.scoring.units import split_unit
from clinpred_desktop.ui.jobs import Failed
from clinpred_desktop.ui.session import Session
from clinpred_desktop.values import UNKNOWN as UNKNOWN_WORDS
from clinpred_desktop.values import fold, match_level
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.assess import asked, assess, read_value

if TYPE_CHECKING:
    from clinpred_desktop.reports.case_page import CasePage

UNKNOWN = "unknown"


@dataclass(frozen=True)
class FieldState:
    text: str = ""
    message: str = ""
    invalid: bool = False
    unit: str | None = None  # Where there is a choice.


class CaseViewModel(QObject):
    form_replaced = Signal()  # Another model, or another patient.
    changed = Signal()
    assessment: Assessment | None
    what_if: Assessment | None

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._saving = session.casebook_job(self)
        self._saving.busy_changed.connect(self.changed)
        self.model = session.clinic.library.open(session.settings.last_model)
        self.new_case()
        session.library_changed.connect(self._refresh_status)

    def new_case(self) -> None:
        if self._saving.busy:
            return
        self.patient, self._named = "", False
        self._typed: dict[tuple[bool, str, str], str] = {}  # This patient's, under any model.
        self._units: dict[tuple[bool, str, str], str] = {}
        self._case_ids: dict[str, str] = {}
        self._recorded: dict[str, Case] = {}
        self._lay_out_form()

    def use(self, model: Model) -> None:
        if not self._saving.busy:
            self.model = model
            if key := self._session.clinic.library.key(model):
                self._session.remember(last_model=key)
            self._lay_out_form()

    @property
    def recorded(self) -> Case | None:
        return self._recorded.get(self.model.fingerprint)

    @property
    def editable(self) -> bool:
        return self.recorded is None and not self._saving.busy

    @property
    def patient_is_fixed(self) -> bool:
        """Once something is recorded, another patient means a new case."""
        return self.model.example or self._named or not self.editable

    @property
    def patient_shown(self) -> str:
        return (
            self.recorded.patient
            if self.recorded
            else ""
            if self.model.example
            else self.patient.strip()
        )

    @property
    def begun(self) -> bool:
        return bool(self.patient or any(self._typed.values()))

    @property
    def known(self) -> dict[str, float]:
        return {name: value for name, value in self._values.items() if value is not None}

    @property
    def shareable(self) -> bool:
        """A what-if is never recorded, copied or printed."""
        return self.assessment is not None and self.what_if is None

    @property
    def can_record(self) -> bool:
        return self.shareable and self.editable and self.status.in_use

    @property
    def asked(self) -> list[Input]:
        """An input that waits on another is left off the form until it is known to be needed."""
        return [
            item
            for item in asked(self.model, self.known)
            if not item.asked_if or self._values.keys() >= set(parse(item.asked_if).names)
        ]

    @property
    def queried(self) -> list[str]:
        """Values past the usual range, which may be slips and have to be confirmed."""
        numbers = (
            i
            for i in self.asked
            if isinstance(i, NumberInput) and i.seen.usual and i.name in self.known
        )
        return [
            f"{i.label} is {i.describe(self.known[i.name], 5)}"
            for i in numbers
            if i.extrapolated(np.array(self.known[i.name]))
        ]

    @property
    def bar_to_recording(self) -> str:
        approval = None if self.status.in_use else self._session.clinic.approval(self.model)
        return str(not_in_use(approval)) if approval else ""

    def enter(self, name: str, text: str) -> None:
        if self.editable:
            item = self.model.input(name)
            self._typed[self._key(item)] = text
            self._read(item, text)
            self._recalculate()

    def choose_unit(self, name: str, unit: str) -> None:
        item = self.model.input(name)
        if self.editable and isinstance(item, NumberInput):
            self._units[self._key(item)] = unit
            if not item.unit_required:
                self._session.remember(units=self._session.settings.units | {_unit_key(item): unit})
            self._read(item, self.fields[name].text)
            self._recalculate()

    def suppose(self, values: dict[str, float]) -> None:
        if self.assessment and self.assessment.figure.estimate is not None:
            supposed = (self.what_if or self.assessment).known | values
            same = supposed == self.assessment.known
            self.what_if = None if same else assess(self.model, self.status, supposed)
            self.changed.emit()

    def back_to_patient(self) -> None:
        self.what_if = None
        self.changed.emit()

    def page(self) -> "CasePage":
        from clinpred_desktop.reports.case_page import CasePage

        assert self.assessment is not None
        return CasePage(self.model, self.assessment, self.patient_shown, self.recorded)

    def check_patient(self) -> None:
        if not self.model.example:
            checked_id(self.patient)

    def record(self, decision: Decision, done: Callable[[], object], failed: Failed) -> None:
        if not (self.can_record and self.assessment):
            return
        model, patient, assessment = self.model, self.patient, self.assessment
        # The same ID on a second try, so that a retry cannot make a second record.
        case_id = self._case_ids.setdefault(model.fingerprint, secrets.token_hex(16))

        def saved(case: Case) -> None:
            self._recorded[model.fingerprint] = case
            self._named |= not model.example
            self.changed.emit()
            self._session.recorded.emit()
            done()

        self._session.ask(
            self._saving,
            model.example,
            lambda book: book.record(case_id, patient, model, assessment, decision),
            saved,
            failed,
        )

    def _lay_out_form(self) -> None:
        self.status = self._session.clinic.status(self.model)
        self.fields: dict[str, FieldState] = {}
        self._values: dict[str, float | None] = {}
        keys = [self._key(item) for item in self.model.inputs]
        kept = {e.input: e.text for e in self.recorded.assessment.entered} if self.recorded else {}
        for item in self.model.inputs:
            text = self._typed.get(self._key(item), "") if keys.count(self._key(item)) == 1 else ""
            if isinstance(item, CategoryInput) and text != UNKNOWN:
                position = match_level(text, item.levels)
                text = "" if position is None else item.levels[position]
            self._read(
                item,
                kept.get(item.name, text).partition(" (")[0]
                if isinstance(item, NumberInput)
                else kept.get(item.name, text),
            )
        self._work_out()
        self.form_replaced.emit()
        self.changed.emit()

    def _key(self, item: Input) -> tuple[bool, str, str]:
        """Another model's input is the same if its label and unit are. Practice stays apart."""
        unit = fold(item.unit) if isinstance(item, NumberInput) else item.kind
        return self.model.example, fold(item.label), unit

    def _unit_of(self, item: Input) -> str | None:
        if not (isinstance(item, NumberInput) and item.other_units):
            return None
        usual = (
            None
            if item.unit_required
            else self._session.settings.units.get(_unit_key(item), item.unit)
        )
        unit = item.unit_named(self._units.get(self._key(item)) or usual or "")
        return unit.name if unit else None

    def _with_unit(self, item: Input, text: str) -> str:
        """A unit that is typed comes before the one that is chosen."""
        unit = self._unit_of(item)
        return (
            f"{text} {unit}"
            if unit and not split_unit(text)[1] and fold(text) not in UNKNOWN_WORDS
            else text
        )

    def _read(self, item: Input, text: str) -> None:
        self._values.pop(item.name, None)
        state = FieldState(text, unit=self._unit_of(item))
        try:
            if text.strip():
                value = self._values[item.name] = read_value(
                    item, self._with_unit(item, text), self._session.mark
                )
                if (
                    isinstance(item, NumberInput)
                    and value is not None
                    and item.extrapolated(np.array(value))
                ):
                    span = f"{item.seen_text} {item.unit * bool(item.other_units)}".strip()
                    state = replace(state, message=f"Outside {item.range_name}: {span}")
        except UserError as error:
            state = replace(state, message=str(error), invalid=True)
        self.fields[item.name] = state

    def _recalculate(self) -> None:
        self._work_out()
        self.changed.emit()

    def _work_out(self) -> None:
        self.what_if = None
        self.assessment = self.recorded.assessment if self.recorded else None
        lacking = [item for item in self.asked if item.name not in self._values]
        invalid = [item.label for item in lacking if self.fields[item.name].invalid]
        names = listed(invalid or [item.label for item in lacking], most=4)
        self.waiting_for = f"{'Correct' if invalid else 'Enter'} {names} to see the result."
        if not lacking and not self.recorded:
            try:
                typed = {
                    i.name: self._with_unit(i, self.fields[i.name].text) for i in self.model.inputs
                }
                self.assessment = assess(self.model, self.status, self._values, typed)
            except UserError as error:
                self.waiting_for = str(error)

    def _refresh_status(self) -> None:
        self.status = self._session.clinic.status(self.model)
        self._recalculate()


def _unit_key(item: NumberInput) -> str:
    return f"{fold(item.label)} {fold(item.unit)}"
