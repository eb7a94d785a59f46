"""Choosing how to update a model, and making the new version."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from clinpred_desktop.errors import Progress
from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.fitting.updating import INTERCEPT, REFIT, SLOPE, UNCHANGED
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.updates import recommendation, update_blocks, way_name, way_of
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import percent
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.documents import documents_button
from clinpred_desktop.ui.report.sections import block_item
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.subgroups.dialog import SubgroupsDialog
from clinpred_desktop.ui.thresholds.opening import can_explore, explore_validated
from clinpred_desktop.ui.widgets import (
    STRETCH,
    button,
    caption,
    column,
    label,
    line_edit,
    refill,
    row,
    scrolling,
    spaced_grid,
)
from clinpred_desktop.values import parse_risk
from clinpred_desktop.workflows.subgroups import Asked
from clinpred_desktop.workflows.updating import Updates, find_updates, keep_update
from clinpred_desktop.workflows.validate import Validated, kept_validation
from clinpred_desktop.workflows.versions import with_base_rate

Shown = Callable[[Model], object]
_DRAFT = "This makes a new version, which is a draft until it is approved. The present one stays."
_MEANINGS = {
    UNCHANGED: "Keep the model as it is.",
    INTERCEPT: "Moves every prediction up or down, by the same step.",
    SLOPE: "Also spreads the predictions out, or draws them in.",
    REFIT: "Sets the original coefficients aside. It needs the most patients.",
}


class UpdateDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, validating: Callable[[], Validated], shown: Shown
    ) -> None:
        super().__init__(parent, "Choose an update")
        self._session, self._shown, self._job = session, shown, session.job(self)
        self.ways: dict[str, QRadioButton] = {}
        self._group = QButtonGroup(self)
        self._group.buttonToggled.connect(self._follow_choice)
        self._body = column(
            label("Each way is tried on rows that it has not seen.", "muted"), STRETCH, spacing=10
        )
        room = scrolling(self._body)
        room.setFixedHeight(450)
        self.lay_out(
            room, action="Make the version", width=900, beside=(JobBar(self._job, "Working"),)
        )
        self.primary.setEnabled(False)
        self.finished.connect(self._job.cancel)

        def work(progress: Progress) -> Updates:
            return find_updates(validating(), progress=progress)

        self._job.start(work, self._show, self.problem.say)

    def submit(self) -> None:
        updates, library = self._updates, self._session.clinic.library
        way = next(way for way, option in self.ways.items() if option.isChecked())
        self._job.start(
            lambda _: updates.version(way),
            lambda version: self.attempt(lambda: self._finish(keep_update(library, version))),
            self.problem.say,
        )

    def _show(self, updates: Updates) -> None:
        self._updates, comparison = updates, updates.comparison
        grid = spaced_grid(18, 6)
        for index, entry in enumerate(comparison.entries):
            option = self.ways[way_of(entry)] = QRadioButton(way_name(entry))
            option.setEnabled(not entry.problem)
            self._group.addButton(option)
            about = f"Not offered. {entry.problem}" if entry.problem else _MEANINGS[way_of(entry)]
            grid.addWidget(option, index, 0)
            grid.addWidget(label(about, "muted"), index, 1)
        grid.setColumnStretch(1, 1)
        refill(
            self._body,
            [
                label(recommendation(comparison), "info"),
                *map(block_item, update_blocks(comparison)),
                *(label(text, "warning") for text in updates.warnings),
                grid,
                label(_DRAFT, "hint"),
                STRETCH,
            ],
        )
        self.ways[way_of(comparison.recommended)].setChecked(True)

    def _follow_choice(self) -> None:
        self.primary.setEnabled(not self.ways[UNCHANGED].isChecked())

    def _finish(self, version: Model) -> None:
        self.accept()
        self._shown(version)


class ResultDialog(ReportDialog):
    """A validation's report, from which its model can be updated on the same rows."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        validated: Validated,
        report: Report,
        source: object,
        shown: Shown,
        cuts: Sequence[float] = (),
    ) -> None:
        updating = button("Update…", None)
        super().__init__(parent, session, report, source, (updating,))
        self._session, self._validated, self._shown = session, validated, shown
        self.updating = updating
        updating.clicked.connect(self._update)
        updating.setVisible(validated.model is not None)
        self._parent, self._cuts = parent, cuts
        self.grouping = button("Subgroups…", self._group)
        self.beside.insertWidget(0, self.grouping)
        if can_explore(validated):
            self.exploring = button("Explore thresholds…", self._explore)
            self.beside.insertWidget(0, self.exploring)
        if model := validated.model:
            self.documents = documents_button(
                self, session, self.problem, lambda: model, source=lambda: source
            )
            self.beside.addWidget(self.documents)

    def _group(self) -> None:
        validated = self._validated
        dialog = SubgroupsDialog(self, self._session, validated.judged, validated.asked, self._keep)
        if validated.model:
            dialog.offer_adoption(validated, self._adopted)
        dialog.open()

    def _keep(self, asked: Asked, found: Breakdown | None) -> None:
        validated, session = replace(self._validated, asked=asked, subgroups=found), self._session

        def show(report: Report) -> None:
            session.library_changed.emit()
            self.accept()
            rest = self._source, self._shown, self._cuts
            ResultDialog(self._parent, session, validated, report, *rest).open()

        self._job.start(
            lambda progress: kept_validation(session.clinic, validated, self._cuts, progress),
            show,
            self.problem.say,
        )

    def _adopted(self, version: Model) -> None:
        self.accept()
        self._shown(version)

    def _explore(self) -> None:
        dialog = explore_validated(self, self._session, self._validated, self._shown)
        dialog.accepted.connect(self.accept)

    def _update(self) -> None:
        validated = self._validated
        dialog = UpdateDialog(self, self._session, lambda: validated, self._shown)
        dialog.accepted.connect(self.accept)
        dialog.open()


class LocalRateDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, model: Model, shown: Shown) -> None:
        super().__init__(parent, "Update to a local base rate")
        self._session, self._model, self._shown = session, model, shown
        self.rate = line_edit("Base rate, in percent")
        asked = f"Of the patients here who are assessed, how many in 100 {model.outcome.phrase}?"
        own = (
            f"The model's own rate is {percent(model.base_rate)}. If yours differs only because "
            "your patients are older or sicker in ways that it asks about, it needs no update."
        )
        self.lay_out(
            label(asked),
            row(self.rate, caption("%")),
            label(own, "muted"),
            label(_DRAFT, "hint"),
            action="Make the version",
        )

    def submit(self) -> None:
        version = with_base_rate(self._model, parse_risk(self.rate.text(), self._session.mark))
        stored = keep_update(self._session.clinic.library, version)
        self.accept()
        self._shown(stored)
