"""A base rate and findings on the left, and the probability that they give on the right."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.findings import INDEPENDENCE
from clinpred_desktop.scoring.rules import NO_BANDS
from clinpred_desktop.ui.assess.canvases import Canvas, FaganCanvas
from clinpred_desktop.ui.dialogs import Dialog, confirm
from clinpred_desktop.ui.faults import show_fault
from clinpred_desktop.ui.findings.finding import FindingCard
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Segments,
    button,
    caption,
    card,
    column,
    label,
    line_edit,
    panel,
    refill,
    row,
    scrolling,
    set_role,
    titled,
)
from clinpred_desktop.values import DecimalMark
from clinpred_desktop.wording import capitalised, count
from clinpred_desktop.workflows.findings import (
    LONGEST_CONDITION,
    MOST_FINDINGS,
    Reasoning,
    Worksheet,
    reason,
)
from clinpred_desktop.workflows.likelihoods import Finding

_PERCENTAGE, _COUNTS = "Percentage", "Counts"


class FindingsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        earlier: Reasoning | None,
        mark: DecimalMark,
        use: Callable[[Reasoning], object],
    ) -> None:
        super().__init__(parent, "Probability nomogram")
        self._before = earlier.sheet if earlier else Worksheet()
        self._sheet, self._mark, self._use = deepcopy(self._before), mark, use
        self._insist = False
        self._problems = {place: Banner() for place in ("condition", "base_rate", "thresholds")}
        self._form = scrolling(self._fields())
        self._form.setFixedWidth(430)
        self.figure, self.sentence = caption("", "figure"), label(role="sentence")
        self.interval, self.notes = label(role="muted"), Banner()
        self._picture = column()
        words = column(STRETCH, self.sentence, self.interval, STRETCH, spacing=1)
        right = card(
            row(self.figure, (words, 1), spacing=18), (scrolling(self._picture), 1), self.notes
        )
        self.lay_out(
            (row(self._form, (right, 1), spacing=12), 1), action="Use for this patient", width=0
        )
        self.primary.setDefault(False)  # Enter, after a number, is not a wish to leave.
        self.resize(min(1280, self.screen().availableGeometry().width() - 60), self.height())
        self._lay_out_findings()
        self.condition.setFocus()

    def submit(self) -> None:
        self._insist = True
        self._work_out()
        if self._faults or self._reasoning is None:
            raise UserError(self._faults[0].text)
        self._use(self._reasoning)
        self.accept()

    def reject(self) -> None:
        # While it is hidden, it is the lock that is closing it.
        if self.isVisible() and self._sheet != self._before:
            text = "They have not been used for this patient."
            discard = partial(self.done, self.DialogCode.Rejected)
            confirm(self, "Discard these entries?", text, "Discard", discard)
        else:
            super().reject()

    def _fields(self) -> QWidget:
        self.condition = self._field("condition", "Condition", "pulmonary embolism")
        self.condition.setMaxLength(LONGEST_CONDITION)
        self.way = Segments("How the base rate is given", [_PERCENTAGE, _COUNTS])
        self.way.select(_COUNTS if self._sheet.counted else _PERCENTAGE)
        self.way.picked.connect(lambda way: self._set("counted", way == _COUNTS))
        self.base_rate = self._field("base_rate", "Base rate, in percent")
        self.events = self._field("events", "Patients who had it", "Had it")
        self.patients = self._field("patients", "All patients", "Patients")
        self._percentage = panel(row(self.base_rate, caption("%")))
        self._counts = panel(row(self.events, caption("of"), self.patients))
        self._cards = column(spacing=8)
        self.add = button("Add a finding", self._add, icon="plus")
        self.test_from = self._field("test_from", "Threshold for testing, in percent")
        self.treat_from = self._field("treat_from", "Threshold for treating, in percent")
        thresholds = row(
            *(caption("Test from"), self.test_from, caption("%"), 10),
            *(caption("Treat from"), self.treat_from, caption("%")),
        )
        layout = column(
            titled("Condition", column(self.condition, self._problems["condition"], spacing=2)),
            titled(
                "Base rate, before these findings",
                column(
                    row(self.way, self._percentage, self._counts),
                    self._problems["base_rate"],
                    spacing=2,
                ),
            ),
            titled("Findings", column(self._cards, row(self.add, STRETCH))),
            titled(
                "Your thresholds (optional)",
                column(thresholds, self._problems["thresholds"], spacing=2),
            ),
            STRETCH,
            spacing=14,
        )
        layout.setContentsMargins(0, 0, 4, 0)
        return panel(layout)

    def _field(self, place: str, name: str, example: str = "") -> QLineEdit:
        made = line_edit(name, example, getattr(self._sheet, place))
        made.textEdited.connect(partial(self._set, place))
        return made

    def _set(self, place: str, value: object) -> None:
        setattr(self._sheet, place, value)
        self._work_out()

    def _add(self) -> None:
        self._sheet.findings.append(Finding())
        self._insist = False
        self._lay_out_findings()
        self.findings[-1].show()
        self.findings[-1].setFocus()
        QTimer.singleShot(30, self, partial(self._form.ensureWidgetVisible, self.add))

    def _remove(self, gone: Finding) -> None:
        self._sheet.findings = [one for one in self._sheet.findings if one is not gone]
        self._lay_out_findings()

    def _lay_out_findings(self) -> None:
        self.findings = [FindingCard(f, self._work_out, self._remove) for f in self._sheet.findings]
        refill(self._cards, self.findings)
        fields = [field for one in self.findings for field in one.fields]
        for first, second in pairwise([self.patients, *fields, self.add]):
            self.setTabOrder(first, second)
        self.add.setEnabled(len(self.findings) < MOST_FINDINGS)
        self._work_out()

    def _work_out(self) -> None:
        self._reasoning, self._faults = reason(self._sheet, self._mark)
        self.problem.say()
        self._percentage.setHidden(self._sheet.counted)
        self._counts.setHidden(not self._sheet.counted)
        for place, banner in self._problems.items():
            fault = self._faults.find(place)
            obvious = fault and fault.blank and not self._insist
            show_fault(banner, None if obvious else fault, insist=self._insist)
        for at, one in enumerate(self.findings):
            show_fault(one.problem, self._faults.find("findings", at), insist=self._insist)
        set_role(self.figure, "figure" if self._reasoning else "figure-blank")
        if self._reasoning:
            self._show_result(self._reasoning)
            return
        wrong = not all(fault.blank for fault in self._faults)
        self.figure.setText("–")
        self.sentence.setText("Correct what is marked." if wrong else "Start from a base rate.")
        self.interval.clear()
        self.notes.say()
        blank = Canvas("Probability nomogram", 250)
        blank.draw("Each finding will move the probability here.")
        refill(self._picture, [blank])

    def _show_result(self, reasoning: Reasoning) -> None:
        shown = reasoning.assessment()
        self.figure.setText(shown.headline)
        self.sentence.setText(shown.sentence)
        band = f" · {shown.band_text}" * (shown.band != NO_BANDS)
        self.interval.setText(capitalised(shown.interval) + band)
        # The picture has the caveat about independence.
        notes = [notice.text for notice in shown.notices if notice.text != INDEPENDENCE]
        if unfinished := sum(fault.place == "findings" for fault in self._faults):
            notes.insert(0, f"This leaves out {count(unfinished, 'unfinished finding')}.")
        self.notes.say("\n".join(notes), "warning")
        self.fagan = FaganCanvas(reasoning.model)
        refill(self._picture, [self.fagan])
