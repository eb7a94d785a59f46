"""Build: six steps, of which the defaults alone give a sound model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.history import Run
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.build.bands_step import BandsStep
from clinpred_desktop.ui.build.compare_step import CompareStep
from clinpred_desktop.ui.build.data_step import DataStep
from clinpred_desktop.ui.build.fit_step import FitStep
from clinpred_desktop.ui.build.history import HistoryDialog
from clinpred_desktop.ui.build.question_step import QuestionStep
from clinpred_desktop.ui.build.save_step import SaveStep
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.dialogs import confirm
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    caption,
    column,
    literal,
    panel,
    row,
)
from clinpred_desktop.workflows.drafts import replayable

DATA, QUESTION, COMPARE, FIT, BANDS, SAVE = range(6)
_TITLES = "Data", "Question", "Compare", "Results", "Thresholds", "Save"


class BuildView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.build = build = BuildViewModel(session, self)
        self.data, self.question = DataStep(build.question), QuestionStep(build.question)
        self.comparing, self.results = CompareStep(build), FitStep(build)
        self.bands, self.saving = BandsStep(build), SaveStep(build)
        self._pages = QStackedWidget()
        for page in (
            self.data,
            self.question,
            self.comparing,
            self.results,
            self.bands,
            self.saving,
        ):
            self._pages.addWidget(page)
        self.steps = [
            button(f"{n + 1}  {title}", partial(self.go, n), "step")
            for n, title in enumerate(_TITLES)
        ]
        for step in self.steps:
            step.setCheckable(True)
        self.history = button("History…", self._show_history, "quiet", "clipboard-list")
        self.back = button("Back", self._go_back, icon="arrow-left")
        self.onward = button("", self._go_on, "primary")
        self.report = button("Full report…", self._show_report, icon="file-spreadsheet")
        self._message = Banner()
        bars = (
            JobBar(build.sheet.job, "Reading"),
            JobBar(build.comparing, "Comparing"),
            JobBar(build.fitting, "Fitting and validating"),
            JobBar(build.saving, "Working"),
        )
        header = row(caption("Build", "title"), 16, *self.steps, STRETCH, self.history, spacing=4)
        footer = row(self.back, (panel(row(self._message)), 1), *bars, self.report, self.onward)
        self.setLayout(column(header, (self._pages, 1), footer, spacing=10, margin=12))
        build.sheet.before_replacing = self.unless_unsaved
        build.sheet.opened.connect(partial(self.go, DATA))
        build.sheet.failed.connect(self._show_failure)
        build.failed.connect(self._show_problem)
        build.fit_changed.connect(self._follow_fit)
        states = build.question.reviewed, build.finish_changed, self.comparing.picked
        for signal in (*states, build.fitting.busy_changed, build.comparing.busy_changed):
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

    def replay(self, origin: Model | Run, path: Path) -> None:
        try:
            self.build.question.replay(replayable(origin), path)
        except UserError as error:
            self._message.say(error)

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

    def _next(self) -> tuple[str, Callable[[], object] | None]:
        """What the main button says, and what it does if it can."""
        build, step, entry = self.build, self.step, self.comparing.chosen
        ready = build.question.prepared is not None and not build.fitting.busy
        if step == QUESTION and build.built is None and build.question.method:
            return "Fit the model", build.fit if ready else None
        if step == QUESTION and build.built is None:
            return "Compare the methods", self._compare if ready else None
        if step == COMPARE and entry and not (build.built and entry is build.chosen):
            return f"Use {entry.label}", partial(build.choose, entry) if ready else None
        target = FIT if step == QUESTION else min(step + 1, SAVE)
        onward = partial(self.go, target) if self._reachable()[target] else None
        return f"Next: {_TITLES[target].lower()}", onward

    def _reachable(self) -> list[bool]:
        build, fitted = self.build, self.build.built is not None
        comparable = build.comparison is not None or bool(
            build.question.prepared and build.question.predictors
        )
        return [
            True,
            build.sheet.table is not None,
            comparable,
            fitted,
            fitted,
            fitted and not build.bands_problem,
        ]

    def _go_on(self) -> None:
        self.setFocus()  # Or it would fall to whichever field is next, where a stray key can act.
        if action := self._next()[1]:
            action()

    def _go_back(self) -> None:
        self.go(QUESTION if self.step == FIT and self.build.comparison is None else self.step - 1)

    def _compare(self) -> None:
        self.go(COMPARE)
        if self.build.comparison is None and not self.build.comparing.busy:
            self.comparing.start()

    def _follow_fit(self) -> None:
        build = self.build
        self.go(FIT if build.built else min(self.step, COMPARE if build.comparison else QUESTION))

    def _show_failure(self, error: UserError) -> None:
        if self.build.sheet.unread:
            self.go(DATA)
        self._message.say(error if self.step != DATA else None)

    def _show_problem(self, error: UserError) -> None:
        if self.step > QUESTION or error is not self.build.question.problem:
            self._message.say(error)

    def _show_state(self) -> None:
        for index, (made, reachable) in enumerate(zip(self.steps, self._reachable(), strict=True)):
            made.setEnabled(reachable)
            made.setChecked(index == self.step)
        text, action = self._next()
        self.back.setVisible(self.step > DATA)
        self.report.setVisible(self.step >= FIT)
        self.onward.setVisible(self.step < SAVE)
        self.onward.setEnabled(action is not None)
        self.onward.setText(literal(text))
        self.onward.setAccessibleName(text)

    def _show_history(self) -> None:
        HistoryDialog(self, self._session, self.replay).open()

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
