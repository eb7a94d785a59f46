"""Assess: the form on the left, the result on the right, the decision below."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFocusEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from clinpred_desktop.casebook.records import LONGEST_ID
from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.account.gate import when_signed_in
from clinpred_desktop.ui.assess.fields import Field
from clinpred_desktop.ui.assess.result import ResultView
from clinpred_desktop.ui.assess.sharing import SharingButtons
from clinpred_desktop.ui.assess.view_model import CaseViewModel
from clinpred_desktop.ui.dialogs import confirm
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STATUS_CHIPS,
    STRETCH,
    Banner,
    Choice,
    button,
    card,
    column,
    label,
    line_edit,
    panel,
    refill,
    row,
    scrolling,
    set_role,
    tip,
    titled,
)
from clinpred_desktop.wording import listed, local_time
from clinpred_desktop.workflows.assess import acceptance

_LONG_FORM, _FORM_IN_SIGHT, _MANY_YES_OR_NO = 10, 6, 3


class AssessView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.case = case = CaseViewModel(session, self)
        self._shown_model: Model | None = None
        self._lists_findings = False

        self.models = Choice("Model", [(case.model.title, case.model.fingerprint)])
        self.models.setProperty("role", "title")
        self.models.setMaximumWidth(600)
        self.models.picked.connect(self._pick_model)
        self.models.setToolTip("Ctrl+M")
        QShortcut(QKeySequence("Ctrl+M"), self, self.models.showPopup)
        self.status = label(role="chip")
        self.practice = label("Example, for practice", "chip")
        self.checked = label(role="chip")
        self.recorded = label("Recorded", "chip-good")
        self.score_sheet = button("Score a sheet…", self._score_sheet, "quiet", "file-spreadsheet")
        self.nomogram = button("Probability nomogram…", self._reason, "quiet", "sigma")
        header = row(
            (self.models, 100),
            4,
            self.status,
            self.practice,
            self.checked,
            self.recorded,
            STRETCH,
            self.nomogram,
            self.score_sheet,
        )

        self.patient = line_edit("Patient ID")
        self.patient.setMaxLength(LONGEST_ID)
        self.patient.textEdited.connect(self._name_patient)
        self._population = label(role="hint")
        self.fields: dict[str, Field] = {}
        self._form = column(spacing=3)
        self._form.setContentsMargins(0, 0, 2, 0)
        self.no_to_rest = button("No to the rest   Ctrl+R", case.say_no_to_the_rest, "link")
        self.no_to_rest.setToolTip("Answer No to each yes-or-no question that is still blank")
        QShortcut(QKeySequence("Ctrl+R"), self.no_to_rest, self.no_to_rest.click)
        self.edit_findings = button("Edit the findings…", self._reason, icon="pencil")
        self._left = left = card(
            titled("Patient ID", self.patient),
            self._population,
            2,
            (scrolling(self._form), 1),
            self.no_to_rest,
            self.edit_findings,
            width=330,
            margin=14,
        )
        self._right = column()

        self.message = Banner()
        self.new_case = button("New case", case.new_case, icon="plus", keys="Ctrl+N")
        self.sharing = SharingButtons(case.page, self.message.say)
        self.override = button(
            "Override…", partial(self._decide, self._override), icon="pencil", keys="Ctrl+O"
        )
        self.accept = button(
            "Accept   Ctrl+Enter", partial(self._decide, self._accept), "primary", "check"
        )
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self.accept.click)
        footer = row(
            self.new_case, self.sharing, (panel(row(self.message)), 1), self.override, self.accept
        )
        self.setLayout(
            column(
                header, (row(left, (self._right, 1), spacing=10), 1), footer, spacing=10, margin=12
            )
        )

        case.form_replaced.connect(self._show_form)
        case.changed.connect(self._show_case)
        session.library_changed.connect(self._list_models)
        session.user_changed.connect(self._clear_on_sign_out)
        self._show_form()
        self._show_case()
        # After the first paint.
        QTimer.singleShot(50, self, partial(self._open_models, session.clinic.library.opening()))

    @property
    def shows_patients(self) -> bool:
        return self.case.begun

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.case.check_status()
        return super().event(event)

    def _open_models(self, files: Iterator[bool]) -> None:
        """One at a time, so that keys are answered in between."""
        if next(files, False):
            QTimer.singleShot(1, self, partial(self._open_models, files))
        else:
            self._list_models()

    def _list_models(self) -> None:
        clinic, current, starred = (
            self._session.clinic,
            self.case.model,
            self._session.settings.favourites,
        )
        retired = clinic.retired()
        models = {m.fingerprint: m for m in clinic.library.models() if m.fingerprint not in retired}
        ordered = sorted(
            (models | {current.fingerprint: current}).values(), key=lambda m: m.name not in starred
        )
        options = [(f"{'★ ' * (m.name in starred)}{m.title}", m.fingerprint) for m in ordered]
        self.models.offer(options, current.fingerprint)
        self._show_check()

    def _show_check(self) -> None:
        clinic, model = self._session.clinic, self.case.model
        check = None if model.example else clinic.library.local_check(model)
        self.checked.setVisible(not (model.example or self.case.by_findings))
        self.checked.setText(clinic.checked_here(model))
        self.checked.setToolTip(tip(check.verdict) if check else "")

    def _pick_model(self, fingerprint: str) -> None:
        if model := self._session.clinic.library.get(fingerprint):
            self.case.use(model)
        self.models.select(self.case.model.fingerprint)

    def _show_form(self) -> None:
        case, model = self.case, self.case.model
        if model is not self._shown_model:
            self._shown_model = model
            # Questions that one key can answer should all be in sight.
            at_once = len(case.yes_or_no_inputs) >= _MANY_YES_OR_NO
            long = len(model.inputs) > (_FORM_IN_SIGHT if at_once else _LONG_FORM)
            self.no_to_rest.setVisible(at_once)
            self._left.setFixedWidth(430 if long else 330)
            self.fields = {
                item.name: Field(
                    item,
                    partial(case.enter, item.name),
                    partial(case.choose_unit, item.name),
                    compact=long,
                )
                for item in model.inputs
            }
            findings = case.reasoning.entered if case.reasoning and case.by_findings else []
            entered = [titled(one.label, label(one.text, "muted")) for one in findings]
            refill(self._form, [*self.fields.values(), column(*entered, spacing=10), STRETCH])
            self.result = ResultView(model, live=True)
            self.result.supposed.connect(case.suppose)
            self.result.returned.connect(case.back_to_patient)
            refill(self._right, [self.result])
            editors = [
                part
                for field in self.fields.values()
                for part in (field.editor, field.unit)
                if part
            ]
            order = [self.patient, *editors, self.accept, self.override]
            for first, second in pairwise(order):
                self.setTabOrder(first, second)
        self.models.select(model.fingerprint)
        # It may be retired, or be for this patient alone.
        if self.models.value != model.fingerprint or self._lists_findings:
            self._list_models()
        self._lists_findings = case.by_findings
        self.score_sheet.setVisible(not case.by_findings)
        self.practice.setVisible(model.example)
        self._show_check()
        self._population.setText(f"For {model.outcome.population}")
        self._population.setVisible(bool(model.outcome.population))
        self.patient.setPlaceholderText("Invented when you record" if model.example else "")
        self.patient.setText(case.patient_shown)
        set_role(self.patient, "")
        self._show_case()
        self._focus_on_form()

    def focusInEvent(self, _event: QFocusEvent) -> None:
        self._focus_on_form()  # A focus proxy would make Tab pass over the list of models.

    def _focus_on_form(self) -> None:
        first_field = next(iter(self.fields.values()), None)
        first = first_field.editor if first_field else self.accept
        (first if self.case.patient_is_fixed else self.patient).setFocus()

    def _show_case(self) -> None:
        case = self.case
        wanted = {item.name for item in case.asked}
        for name, field in self.fields.items():
            if field.isHidden() == (name in wanted) and case.model.input(name).asked_if:
                field.setVisible(name in wanted)
            field.show_state(case.fields[name])
            field.setEnabled(case.editable)
        if case.what_if:
            self.result.show_result(case.what_if, case.assessment)
        elif case.assessment:
            self.result.show_result(case.assessment)
        else:
            self.result.show_waiting(case.waiting_for, case.known)
        self.status.setText(case.status.text)
        set_role(self.status, STATUS_CHIPS[case.status])
        self.patient.setEnabled(not case.patient_is_fixed)
        self.no_to_rest.setEnabled(case.editable)
        self.edit_findings.setVisible(case.by_findings and case.editable)
        self.sharing.setEnabled(case.shareable)
        self.override.setEnabled(case.can_record)
        self.accept.setEnabled(case.can_record and bool(case.assessment and case.assessment.band))
        self.recorded.setVisible(case.recorded is not None)
        if saved := case.recorded:
            self.patient.setText(saved.patient)
            where = " to the practice casebook" if case.model.example else ""
            self.message.say(
                f"Saved{where}. {saved.decision.text}. {saved.clinician}, {local_time(saved.at)}.",
                "good",
            )
        elif barred := case.bar_to_recording:
            self.message.say(barred)
        else:
            self.message.say("A what-if cannot be recorded." if case.what_if else "", "info")

    def _name_patient(self, text: str) -> None:
        self.case.patient = text
        set_role(self.patient, "")
        self.message.say()

    def _decide(self, record: Callable[[], None]) -> None:
        self.case.check_status()
        if not self.case.can_record:
            return
        try:
            self.case.check_patient()
        except UserError as error:
            self.message.say(error.cause)
            set_role(self.patient, "invalid")
            self.patient.setFocus()
            return
        signed = (
            record
            if self.case.model.example
            else partial(when_signed_in, self, self._session, record)
        )
        if queried := self.case.queried:
            text = f"Outside the usual range: {listed(queried)}. Check the figure and its unit."
            confirm(self, "Is this right?", text, "It is right", signed)
        else:
            signed()

    def _accept(self) -> None:
        if self.case.assessment:
            self.case.record(
                acceptance(self.case.assessment), self.new_case.setFocus, self.message.say
            )

    def _override(self) -> None:
        from clinpred_desktop.ui.assess.override import OverrideDialog

        dialog = OverrideDialog(self, self.case, self._session.mark)
        dialog.accepted.connect(self.new_case.setFocus)
        dialog.open()

    def _reason(self) -> None:
        from clinpred_desktop.ui.findings.dialog import FindingsDialog

        FindingsDialog(self, self.case.reasoning, self._session.mark, self.case.use_findings).open()

    def _score_sheet(self) -> None:
        from clinpred_desktop.ui.sheets.score_dialog import ScoreSheetDialog

        ScoreSheetDialog(self, self._session, self.case.model).open()

    def _clear_on_sign_out(self) -> None:
        if self._session.user is None:
            self.case.new_case()
