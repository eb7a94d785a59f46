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
from clinpred_desktop.ui.assess.answers import Answer, Answers, blank_answer
from clinpred_desktop.ui.jobs import Failed
from clinpred_desktop.ui.session import Session
from clinpred_desktop.values import fold, yes_or_no
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.assess import asked, assess, read_value

if TYPE_CHECKING:
    from clinpred_desktop.reports.case_page import CasePage
    from clinpred_desktop.workflows.findings import Reasoning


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
        self.model = self._from_library = session.clinic.library.open(session.settings.last_model)
        self.new_case()
        session.library_changed.connect(self._refresh_status)

    def new_case(self) -> None:
        if self._saving.busy:
            return
        self.patient, self._named = "", False
        self._patients_own = Answers()  # Under any model.
        self._case_ids: dict[str, str] = {}
        self._recorded: dict[str, Case] = {}
        # Findings are the patient's, and so is the model that is made of them.
        self.reasoning: Reasoning | None = None
        self.model = self._from_library
        self._lay_out_form()

    def use(self, model: Model) -> None:
        if not self._saving.busy:
            self.model = self._from_library = model
            if key := self._session.clinic.library.key(model):
                self._session.remember(last_model=key)
            self._lay_out_form()

    def use_findings(self, reasoning: "Reasoning") -> None:
        if not self._saving.busy:
            self.reasoning, self.model = reasoning, reasoning.model
            self._lay_out_form()

    @property
    def by_findings(self) -> bool:
        return self.model is not self._from_library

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
        return bool(self.patient or self._patients_own or self.reasoning)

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
        shown = {e.input: e.text for e in self.assessment.entered} if self.assessment else {}
        return [
            f"{item.label} is {shown[item.name]}"
            for item in self.asked
            if isinstance(item, NumberInput)
            and item.seen.usual
            and item.name in shown
            and item.extrapolated(np.array(self.known.get(item.name, np.nan)))
        ]

    @property
    def yes_or_no_inputs(self) -> dict[str, str]:
        """Each one's word for no."""
        return {
            item.name: next(level for level in item.levels if not yes_or_no(level))
            for item in self.asked
            if isinstance(item, CategoryInput) and set(map(yes_or_no, item.levels)) == {False, True}
        }

    @property
    def bar_to_recording(self) -> str:
        approval = None if self.status.in_use else self._session.clinic.approval(self.model)
        return str(not_in_use(approval)) if approval else ""

    def enter(self, name: str, text: str) -> None:
        if self.editable:
            self._answer(name, replace(self._answers[name], text=text))
            self._recalculate()

    def say_no_to_the_rest(self) -> None:
        if self.editable:
            for name, no in self.yes_or_no_inputs.items():
                if not self._answers[name].text:
                    self._answer(name, Answer(no))
            self._recalculate()

    def choose_unit(self, name: str, unit: str) -> None:
        item = self.model.input(name)
        if self.editable and isinstance(item, NumberInput):
            if not item.unit_required:
                units = self._session.settings.units | {fold(item.label): unit}
                self._session.remember(units=units)
            self._answer(name, Answer(split_unit(self._answers[name].text)[0], unit))
            self._recalculate()

    def check_status(self) -> None:
        """Another window, or another computer, may have changed it."""
        if self._session.clinic.status(self.model) is not self.status:
            self._session.library_changed.emit()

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

        self.check_status()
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

        def refused(error: UserError) -> None:
            self.check_status()
            failed(error)

        self._session.ask(
            self._saving,
            model.example,
            lambda book: book.record(case_id, patient, model, assessment, decision),
            saved,
            refused,
        )

    def _lay_out_form(self) -> None:
        self.status = self._session.clinic.status(self.model)
        self.fields: dict[str, FieldState] = {}
        self._values: dict[str, float | None] = {}
        self._answers: dict[str, Answer] = {}
        kept = {e.input: e.text for e in self.recorded.assessment.entered} if self.recorded else {}
        for item in self.model.inputs:
            blank = blank_answer(item, self._session.settings.units)
            if item.name not in kept:
                self._read(item, self._patients_own.find(self.model, item, blank))
            elif isinstance(item, NumberInput):
                self._read(item, replace(blank, text=kept[item.name].partition(" (")[0]))
            else:
                self._read(item, Answer(kept[item.name]))
        self._work_out()
        self.form_replaced.emit()
        self.changed.emit()

    def _answer(self, name: str, answer: Answer) -> None:
        item = self.model.input(name)
        self._patients_own.keep(self.model, item, answer)
        self._read(item, answer)

    def _read(self, item: Input, answer: Answer) -> None:
        self._answers[item.name] = answer
        self._values.pop(item.name, None)
        unit = item.unit_named(answer.unit or "") if isinstance(item, NumberInput) else None
        state = FieldState(answer.text, unit=unit.name if unit else answer.chosen)
        self.fields[item.name] = state
        if not answer.text.strip():
            return
        if answer.unit is None and not answer.is_unknown:
            self.fields[item.name] = replace(state, message="Choose its unit.")
            return
        try:
            value = read_value(item, answer.in_full(item), self._session.mark)
        except UserError as error:
            self.fields[item.name] = replace(state, message=str(error), invalid=True)
            return
        self._values[item.name] = value
        if (
            isinstance(item, NumberInput)
            and value is not None
            and item.extrapolated(np.array(value))
        ):
            span = f"{item.seen_in(unit)} {unit.name if unit and item.other_units else ''}".strip()
            self.fields[item.name] = replace(state, message=f"Outside {item.range_name}: {span}")

    def _recalculate(self) -> None:
        self._work_out()
        self.changed.emit()

    def _work_out(self) -> None:
        self.what_if = None
        self.assessment = self.recorded.assessment if self.recorded else None
        lacking = [item for item in self.asked if item.name not in self._values]
        invalid = [item.label for item in lacking if self.fields[item.name].invalid]
        wanted = [
            f"the unit of {item.label}" if self.fields[item.name].message else item.label
            for item in lacking
        ]
        names = listed(invalid or wanted, most=4)
        self.waiting_for = f"{'Correct' if invalid else 'Enter'} {names} to see the result."
        if self.by_findings and self.reasoning and not self.recorded:
            self.assessment = self.reasoning.assessment(self.status)
        elif not lacking and not self.recorded:
            try:
                typed = {i.name: self._answers[i.name].in_full(i) for i in self.model.inputs}
                self.assessment = assess(self.model, self.status, self._values, typed)
            except UserError as error:
                self.waiting_for = str(error)

    def _refresh_status(self) -> None:
        self.status = self._session.clinic.status(self.model)
        self._recalculate()
