"""Build: five steps, of which the defaults alone give a sound model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.build.bands_step import BandsStep
from clinpred_desktop.ui.build.data_step import DataStep
from clinpred_desktop.ui.build.fit_step import FitStep
from clinpred_desktop.ui.build.question_step import QuestionStep
from clinpred_desktop.ui.build.save_step import SaveStep
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.dialogs import confirm
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import STRETCH, Banner, button, caption, column, panel, row

DATA, QUESTION, FIT, BANDS, SAVE = range(5)
_TITLES = "Data", "Question", "Results", "Thresholds", "Save"
_ONWARD = "Next: the question", "Fit the model", "Next: thresholds", "Next: save", ""


class BuildView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.build = build = BuildViewModel(session, self)
        self.data, self.question = DataStep(build.sheet), QuestionStep(build)
        self.results, self.bands, self.saving = FitStep(build), BandsStep(build), SaveStep(build)
        self._pages = QStackedWidget()
        for page in (self.data, self.question, self.results, self.bands, self.saving):
            self._pages.addWidget(page)
        self.steps = [
            button(f"{n + 1}  {title}", partial(self.go, n), "step")
            for n, title in enumerate(_TITLES)
        ]
        for step in self.steps:
            step.setCheckable(True)
        self.back = button("Back", lambda: self.go(self.step - 1), icon="arrow-left")
        self.onward = button("", self._go_on, "primary")
        self.report = button("Full report…", self._show_report, icon="file-spreadsheet")
        self._message = Banner()
        bars = (
            JobBar(build.sheet.job, "Reading"),
            JobBar(build.fitting, "Fitting and validating"),
            JobBar(build.saving, "Working"),
        )
        header = row(caption("Build", "title"), 16, *self.steps, STRETCH, spacing=4)
        footer = row(self.back, (panel(row(self._message)), 1), *bars, self.report, self.onward)
        self.setLayout(column(header, (self._pages, 1), footer, spacing=10, margin=12))
        build.sheet.before_replacing = self.unless_unsaved
        build.sheet.opened.connect(partial(self.go, DATA))
        build.sheet.failed.connect(self._show_failure)
        build.fit_changed.connect(self._follow_fit)
        for signal in (build.reviewed, build.finish_changed, build.fitting.busy_changed):
            signal.connect(self._show_state)
        self._show_state()

    @property
    def step(self) -> int:
        return self._pages.currentIndex()

    @property
    def shows_patients(self) -> bool:
        return self.build.sheet.table is not None

    def open_file(self, path: Path) -> None:
        self.build.sheet.open(path)

    def unless_unsaved(self, then: Callable[[], object]) -> None:
        def discard() -> None:
            self.build.saved = True
            then()

        if self.build.unsaved:
            confirm(self, "Discard the fitted model?", "It has not been saved.", "Discard", discard)
        else:
            then()

    def go(self, step: int) -> None:
        self._pages.setCurrentIndex(step)
        self._message.say()
        self._show_state()

    def _go_on(self) -> None:
        self.setFocus()  # Or it would fall to whichever field is next, where a stray key can act.
        if self.step == QUESTION and self.build.built is None:
            self.build.fit()
        else:
            self.go(self.step + 1)

    def _follow_fit(self) -> None:
        self.go(FIT if self.build.built else min(self.step, QUESTION))

    def _show_failure(self, error: UserError) -> None:
        if self.build.sheet.unread:
            self.go(DATA)
        self._message.say(error if self.step != DATA else None)

    def _show_state(self) -> None:
        build, step = self.build, self.step
        opened, fitted = build.sheet.table is not None, build.built is not None
        reachable = True, opened, fitted, fitted, fitted and not build.bands_problem
        for index, made in enumerate(self.steps):
            made.setEnabled(reachable[index])
            made.setChecked(index == step)
        self.back.setVisible(step > DATA)
        self.report.setVisible(step >= FIT)
        self.onward.setVisible(step < SAVE)
        if step == QUESTION and not fitted:
            self.onward.setEnabled(build.prepared is not None and not build.fitting.busy)
        else:
            self.onward.setEnabled(step < SAVE and reachable[step + 1])
        self.onward.setText("Next: results" if step == QUESTION and fitted else _ONWARD[step])

    def _show_report(self) -> None:
        build = self.build
        try:
            built = build.finished()
        except UserError as error:
            self._message.say(error)
            return
        build.saving.start(
            lambda _: build.report_of(built),
            lambda report: ReportDialog(self, self._session, report, build.sheet.source).open(),
            self._message.say,
        )
