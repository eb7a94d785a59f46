"""Build, step 3: how good the model is."""

from PySide6.QtWidgets import QFrame, QWidget

from clinpred_desktop.errors import Progress
from clinpred_desktop.reports.content import Chart, Table
from clinpred_desktop.reports.model_facts import method_text
from clinpred_desktop.reports.model_sections import odds_ratio_table
from clinpred_desktop.reports.performance_sections import calibration_chart
from clinpred_desktop.reports.plain_words import MEANINGS, reading
from clinpred_desktop.scoring.model import Estimate
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.report.viewer import load_charts
from clinpred_desktop.ui.widgets import (
    STRETCH,
    caption,
    card,
    column,
    label,
    refill,
    row,
    scrolling,
)
from clinpred_desktop.workflows.build import Built


class FitStep(QWidget):
    def __init__(self, build: BuildViewModel) -> None:
        super().__init__()
        self._build, self._job = build, build.session.job(self)
        self._content = column(spacing=10)
        self.setLayout(self._content)
        build.fit_changed.connect(self._show)

    def _show(self) -> None:
        built = self._build.built
        if built is None:
            self._job.cancel()
            refill(self._content, [])
            return
        evaluation, origin = built.evaluation, built.model.provenance
        measures = evaluation.measures
        tiles = [
            (_tile("AUC", measures.auc, 2), 1),
            (_tile("Calibration slope", measures.calibration_slope, 2), 1),
            (_tile("Brier score", measures.brier, 3), 1),
        ]
        patients = built.prepared.cohort.patients
        whose = (
            ""
            if patients is None
            else f" from {patients.max() + 1:,} patients, allowing for repeats,"
        )
        basis = (
            f"{method_text(built.model)} on {origin.rows:,} rows{whose} "
            f"with {origin.events:,} events. "
            f"Internal validation by {evaluation.method}; its intervals are approximate."
        )
        self.words = [label(sentence) for sentence in reading(evaluation)]
        self.cautions = [label(text, "warning") for text in origin.notes]
        self._ratios, self._chart = column(), column()
        left = column(
            label("In plain words", "heading"),
            *self.words,
            *self.cautions,
            *(label(text, "hint") for text in evaluation.notes),
            6,
            label("Odds ratios", "heading"),
            self._ratios,
            STRETCH,
            spacing=6,
        )
        body = row((card(scrolling(left)), 1), card(self._chart, width=470, margin=10), spacing=10)
        refill(self._content, [row(*tiles, spacing=10), label(basis, "muted"), (body, 1)])
        self._job.start(
            lambda progress: _figures(built, progress),
            self._show_figures,
            self._build.sheet.failed.emit,
        )

    def _show_figures(self, figures: tuple[Table, Chart]) -> None:
        from clinpred_desktop.ui.report.chart import ChartView

        self.ratios, self.chart = TableView(figures[0]), ChartView(figures[1], 280)
        self._ratios.addWidget(self.ratios)
        self._chart.addWidget(self.chart)


def _figures(built: Built, _progress: Progress) -> tuple[Table, Chart]:
    load_charts()
    return odds_ratio_table(built.model), calibration_chart(built.evaluation)


def _tile(name: str, figure: Estimate, digits: int) -> QFrame:
    value, _, interval = figure.text(digits).partition(" (")
    numbers = row(caption(value, "tile"), caption(interval.rstrip(")")), STRETCH, spacing=10)
    return card(
        caption(f"{name}, validated", "strong"),
        numbers,
        label(MEANINGS[name], "hint"),
        spacing=0,
        margin=12,
    )
