"""The threshold explorer: move a threshold, and see what follows for 1,000 patients."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QWidget

from clinpred_desktop.evaluation.consequences import two_by_two
from clinpred_desktop.evaluation.performance import Basis, Evaluation, risks_in
from clinpred_desktop.reports.model_report import checked_on
from clinpred_desktop.reports.pictures.chart import ChartPicture, chart_drawing
from clinpred_desktop.reports.pictures.flagged import paint_crowd, paint_track, track_area
from clinpred_desktop.reports.sections.decisions import risk_thresholds
from clinpred_desktop.reports.sections.tables import interval_name, predictions_used
from clinpred_desktop.reports.threshold_words import UNKNOWN, crowd_of, flagged_text
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.assess.canvases import Canvas
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.saving import SaveButton
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.thresholds.adopt import Adopt, AdoptDialog
from clinpred_desktop.ui.thresholds.canvases import DragCanvas
from clinpred_desktop.ui.thresholds.view_model import BENEFIT, CHARTS, PRECISION, ExplorerViewModel
from clinpred_desktop.ui.thresholds.ways import WaysPanel
from clinpred_desktop.ui.widgets import Segments, caption, column, label, panel, row
from clinpred_desktop.workflows.banding import Decision, usual_place


class ExplorerDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        model: Model | None,
        evaluation: Evaluation,
        data: str,
        adopt: Adopt,
        *,
        saved: bool = True,
    ) -> None:
        """With no model, it explores a ready-made column, and there is nothing to adopt."""
        super().__init__(parent, "Explore thresholds")
        self._session, self._model, self._data = session, model, data
        self._adopt, self._saved = adopt, saved
        sample = risks_in(evaluation.sample, model.outcome.lead if model else 0)
        assert sample is not None
        self.explorer = explorer = ExplorerViewModel(session, sample, risk_thresholds(model), self)
        self.ways = WaysPanel(explorer, session.mark)
        self.ways.setFixedWidth(280)
        self.track = DragCanvas("Threshold. The arrow keys move it.", 88, track_area)
        self.flagged = caption("", "heading")
        self.crowd = Canvas("1,000 patients", 240)
        self.crowd.setFixedWidth(364)
        self.charts = Segments("Chart", CHARTS)
        self.charts.select(BENEFIT)
        self.charts.picked.connect(self._show)
        self.chart = DragCanvas(
            "Chart. The words below it say what it shows.", 180, lambda a: self._picture(a).plot
        )
        self.save = SaveButton(self.chart, lambda: chart_drawing(self._chart))
        self.chart.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.reading = label()
        # Fixed, so that the chart does not jump as the words change.
        self.reading.setFixedHeight(4 * self.reading.fontMetrics().lineSpacing() + 6)
        self.reading.setAlignment(Qt.AlignmentFlag.AlignTop)
        pictures = row(
            column(self.flagged, (self.crowd, 1)),
            (column(self.charts, (self.chart, 1), self.reading, spacing=4), 1),
            spacing=20,
        )
        results = column(self.track, (pictures, 1), spacing=12)
        self._body = panel(row(self.ways, (results, 1), spacing=24))
        self._body.setEnabled(False)
        waiting = JobBar(explorer.job, "Working")
        waiting.cancel.hide()
        self.lay_out(
            label(_about(model, evaluation, data), "muted"),
            (self._body, 1),
            action="Use this threshold…" if model else "",
            width=0,
            beside=(waiting,),
        )
        waiting.show()
        self.cancel.setText("Close")
        self.primary.setDefault(False)  # Enter, after typing a number, must not adopt it.
        self.primary.setEnabled(False)
        for canvas in (self.track, self.chart):
            canvas.dragged.connect(self._drag)
            canvas.stepped.connect(self._step)
        explorer.opened.connect(self._begin)
        explorer.changed.connect(self._show)
        explorer.job.busy_changed.connect(self._show_state)
        self.finished.connect(explorer.job.cancel)

    def submit(self) -> None:
        model, chosen, user = self._model, self.explorer.chosen, self._session.user
        assert model is not None
        decision = Decision(
            chosen,
            usual_place(model, chosen.threshold),
            who=user.name if user else "",
            data=self._data,
            harm=self.explorer.harm,
        )
        dialog = AdoptDialog(self, model, decision, self._adopt, saved=self._saved)
        dialog.accepted.connect(self.accept)
        dialog.open()

    def _begin(self) -> None:
        self._body.setEnabled(True)
        self.ways.follow_drag()
        self.track.setFocus()

    def _drag(self, risk: float) -> None:
        self.explorer.drag_to(risk)
        self.ways.follow_drag()

    def _step(self, steps: int) -> None:
        self.explorer.step(steps)
        self.ways.follow_drag()

    def _show_state(self) -> None:
        self.primary.setEnabled(self.explorer.settled)

    def _show(self) -> None:
        explorer, found = self.explorer, self.explorer.exploration
        self._show_state()
        if found is None:
            self.problem.say(explorer.problem)
            return
        at = explorer.stop.row
        self.track.reach(found.end)
        self.track.draw(
            lambda brush, area: paint_track(
                brush, area, found.spread, found.end, at.threshold, self.track.hasFocus()
            )
        )
        self.flagged.setText(flagged_text(at))
        table = two_by_two(at)
        if crowd := crowd_of(table):
            self.crowd.draw(lambda brush, area: paint_crowd(brush, area, crowd, table))
            self.crowd.setAccessibleDescription(
                "{} caught, {} false alarms, {} missed, {} rightly left alone".format(*crowd)
            )
        else:
            self.crowd.draw("Too few were followed for long enough to tell.")
            self.crowd.setAccessibleDescription(UNKNOWN)
        self._chart, reading = explorer.chart(self.charts.value or BENEFIT)
        self.chart.reach(0 if self.charts.value == PRECISION else self._chart.x.high)
        self.chart.draw(lambda brush, area: self._picture(area).paint(brush))
        self.reading.setText(reading)

    def _picture(self, area: QRectF) -> ChartPicture:
        return ChartPicture(self._chart, area.width(), area.height())


def _about(model: Model | None, evaluation: Evaluation, data: str) -> str:
    event = f"The event is to {model.outcome.phrase}. " if model else ""
    basis = predictions_used(evaluation)
    if evaluation.basis is Basis.APPARENT:
        basis = "These patients may have built the model, so the figures flatter it."
    if base_rate := getattr(evaluation.sample, "base_rate", None):
        basis += f" They stand for a population with a base rate of {100 * base_rate:g}%."
    return (
        f"{event}From {checked_on(evaluation)}, in {data}. {basis} "
        f"Brackets and shading are {interval_name(evaluation)}s."
    )
