"""How a validation, or a fit, does in the subgroups that the user chooses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.cuts import common_cut
from clinpred_desktop.reports.content import Section
from clinpred_desktop.reports.sections.subgroups import subgroup_sections
from clinpred_desktop.reports.subgroup_words import ratio_text
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.account.gate import when_signed_in
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.sections import SectionTabs
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.subgroups.adopt import AdoptDialog
from clinpred_desktop.ui.subgroups.mix import MixDialog
from clinpred_desktop.ui.subgroups.picker import Picker
from clinpred_desktop.ui.widgets import (
    STRETCH,
    button,
    card,
    centred,
    column,
    line_edit,
    panel,
    refill,
    row,
    scrolling,
    titled,
)
from clinpred_desktop.workflows.adopting import check_adoptable
from clinpred_desktop.workflows.mix import OtherMix
from clinpred_desktop.workflows.rows import Unanswered
from clinpred_desktop.workflows.subgroups import Asked, Judged, break_down, parse_cost_ratio
from clinpred_desktop.workflows.validate import Validated

_EMPTY = "Add a column on the left: something that is known when the prediction is made."
_ANSWER = "Answer this where the sheet is shown, and then come back."
_RATIO = "Over that of a miss. If one miss is as bad as five false alarms, it is 0.2."


class SubgroupsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        judged: Judged,
        asked: Asked,
        keep: Callable[[Asked, Breakdown | None], object],
    ) -> None:
        super().__init__(parent, "Subgroups")
        self._session, self._judged, self._asked, self._keep = session, judged, asked, keep
        self._job, usual = session.job(self), judged.usual_threshold
        self.found: Breakdown | None = None
        self._typing = QTimer(self, singleShot=True, interval=250)
        self._typing.timeout.connect(self._work)
        self.picker = Picker(judged.table, asked.by, session.mark)
        self.picker.changed.connect(self._outdate)
        own, typed = (
            ratio_text(t).replace(".", session.mark) if t else "" for t in (usual, asked.threshold)
        )
        self.ratio = line_edit("Cost of a false alarm", own, typed)
        self.ratio.textEdited.connect(self._outdate)
        ratio = panel(titled("Cost of a false alarm (w)", self.ratio, _RATIO))
        self.mixing = button("What if our mix changes?…", self._mix)
        self.adopting = button("Adopt a policy…", None)
        self._results, self._tab = column(), 0
        side = card(scrolling(column(self.picker, STRETCH)), ratio, width=240, margin=12)
        self.lay_out(
            (row(side, (self._results, 1), spacing=14), 1),
            action="Put in the report",
            width=0,
            beside=(self.mixing, self.adopting, JobBar(self._job, "Working")),
        )
        self.resize(min(1320, self.screen().availableGeometry().width() - 40), self.height())
        ratio.setVisible(usual is not None)
        self.mixing.setVisible(judged.evaluation.kind not in ("number", "unordered"))
        self.adopting.hide()
        self.finished.connect(self._job.cancel)
        self._work()

    def offer_adoption(self, validated: Validated, adopted: Callable[[Model], object]) -> None:
        def ask() -> None:
            model, session = validated.model, self._session
            assert model is not None
            check_adoptable(model, session.clinic.status(model))
            now = replace(validated, asked=self._asked, subgroups=self.found)
            when_signed_in(self, session, lambda: AdoptDialog(self, session, now, done).open())

        def done(version: Model) -> None:
            self.accept()
            adopted(version)

        self.adopting.clicked.connect(lambda: self.attempt(ask))
        self.adopting.setVisible(self._judged.usual_threshold is not None)

    def submit(self) -> None:
        self.accept()
        self._keep(self._asked, self.found)

    def _outdate(self) -> None:
        """Results never outlive the question that they answered."""
        self._clear()
        self._typing.start()

    def _clear(self) -> None:
        self._job.cancel()
        self.found = None
        self.problem.say()
        refill(self._results, [centred("" if self.picker.parts else _EMPTY, "muted")])
        for one in (self.primary, self.mixing, self.adopting):
            one.setEnabled(False)

    def _work(self) -> None:
        self._clear()
        try:
            by, typed = self.picker.read(), self.ratio.text().strip()
            threshold = common_cut(parse_cost_ratio(typed, self._session.mark)) if typed else None
        except UserError as error:
            self.problem.say(error)
            return
        self._asked = Asked(by, threshold, self._asked.mix if by == self._asked.by else None)
        self._job.start(partial(_found, self._judged, self._asked), self._show, self._fail)

    def _show(self, result: tuple[Breakdown | None, list[Section]]) -> None:
        self.found, sections = result
        self.primary.setEnabled(True)
        if self.found:
            self.tabs = SectionTabs()
            for section in sections:
                self.tabs.add_section(section)
            self.tabs.setCurrentIndex(self._tab)
            self.tabs.currentChanged.connect(self._note_tab)
            refill(self._results, [self.tabs])
            self.mixing.setEnabled(True)
            self.adopting.setEnabled(bool(self.found.policies))

    def _fail(self, error: UserError) -> None:
        self.problem.say(f"{error} {_ANSWER}" if isinstance(error, Unanswered) else error)

    def _note_tab(self, index: int) -> None:
        self._tab = index

    def _mix(self) -> None:
        def keep(mix: OtherMix | None) -> None:
            self._asked = replace(self._asked, mix=mix)
            self._tab = self.tabs.count() - bool(self.found and self.found.what_if)
            self._work()

        assert self.found is not None
        MixDialog(self, self._session, self.found, keep).open()


def _found(
    judged: Judged, asked: Asked, progress: Progress
) -> tuple[Breakdown | None, list[Section]]:
    found = break_down(judged, asked, progress)
    return found, subgroup_sections(found) if found else []
