"""Build, step 5: named bands, each with its action."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.reports.content import Table
from clinpred_desktop.reports.pictures import risk_bar
from clinpred_desktop.reports.sections.decisions import band_table
from clinpred_desktop.scoring.outcomes import NumberOutcome
from clinpred_desktop.scoring.rounding import edge_text
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.ui.assess.canvases import Canvas
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.thresholds.dialog import ExplorerDialog
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    caption,
    card,
    clear,
    column,
    icon_button,
    label,
    line_edit,
    refill,
    row,
    scrolling,
    spaced_grid,
)
from clinpred_desktop.values import tidy
from clinpred_desktop.workflows.assess import parse_figure
from clinpred_desktop.workflows.banding import Decision, with_threshold
from clinpred_desktop.workflows.build import checked_bands

_MOST_BANDS = 8
_ADVICE = {
    "number": "A patient's band goes by their predicted value.",
    "unordered": "A patient's band is their likeliest level. Say what should follow from each.",
}
_FOR_A_RISK = (
    "The bands are for the chance that people {}. Start one where acting becomes worth its harms: "
    "if you would act on ten patients to reach one such, and no more, start it at 10%."
)


@dataclass(frozen=True)
class BandRow:
    start: QLineEdit
    name: QLineEdit
    action: QLineEdit

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.start.text(), self.name.text(), self.action.text()


class BandsStep(QWidget):
    def __init__(self, build: BuildViewModel) -> None:
        super().__init__()
        self._build, self._job = build, build.session.job(self)
        self.rows: list[BandRow] = []
        self._grid = spaced_grid(8, 6)
        self.add = button(
            "Add a band", lambda: self._show_rows([*self._texts(), ("", "", "")]), "link", "plus"
        )
        self.explore = button("Explore thresholds…", self._explore, icon="chart-line")
        self.problem = Banner()
        self._reasons = Banner()
        self._bar = Canvas("The bands on a bar", risk_bar.HEIGHT)
        self._table = column()
        self._advice = label(role="muted")
        editor = card(
            row((label("Bands and actions", "heading"), 1), self.explore),
            self._advice,
            self._grid,
            row(self.add, STRETCH),
            self.problem,
            self._bar,
            self._reasons,
        )
        source = (
            "Each patient's figure is from a fit that did not see them. Bands tuned to this "
            "table will look a little better here than in new patients."
        )
        effects = card(
            label("Your patients in these bands", "heading"),
            label(source, "muted"),
            self._table,
            STRETCH,
        )
        self.setLayout(column(scrolling(column(editor, (effects, 1), spacing=10))))
        build.finish_changed.connect(self._show_effects)

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_bands()

    def _explore(self) -> None:
        built = self._build.worded()
        model = self._build.banded(built.model)

        def adopt(decision: Decision) -> None:
            self._build.adopt(with_threshold(model, decision))
            self._show_bands()

        # Not the held-out rows, which must take no part in any choice.
        evaluation, data = built.fitted.evaluation, built.prepared.data.source
        session = self._build.session
        ExplorerDialog(self, session, model, evaluation, data, adopt, saved=False).open()

    def _show_bands(self) -> None:
        if self._build.built and not self._build.bands_problem:
            model, mark = self._build.worded().model, self._build.session.mark
            self._outcome = outcome = model.outcome
            self._advice.setText(_ADVICE.get(outcome.kind) or _FOR_A_RISK.format(outcome.phrase))
            self.explore.setVisible(outcome.kind not in _ADVICE)
            self._bar.setFixedHeight(risk_bar.bar_height(model))
            starts = (
                "" if b.start is None else edge_text(model, b.start, unit=False)
                for b in self._build.bands
            )
            pairs = zip(starts, self._build.bands, strict=True)
            self._show_rows(
                [(s.rstrip("%").replace(".", mark), b.name, b.action) for s, b in pairs]
            )

    def _texts(self) -> list[tuple[str, str, str]]:
        return [one.texts for one in self.rows]

    def _show_rows(self, texts: list[tuple[str, str, str]]) -> None:
        clear(self._grid)
        outcome, levels = self._outcome, self._outcome.kind == "unordered"
        unit = outcome.unit if isinstance(outcome, NumberOutcome) else "%"
        for section, title in enumerate(
            ("" if levels else f"From ({unit})" if unit else "From", "Name", "Action")
        ):
            self._grid.addWidget(caption(title, "strong"), 0, section)
        self.rows = []
        for index, (start, name, action) in enumerate(texts):
            editors = (
                line_edit("Start of the band", "" if index else "Lowest", start),
                line_edit("Name of the band", text=name),
                line_edit("Action", "What the clinician should do", action),
            )
            for section, (editor, width) in enumerate(zip(editors, (90, 220, 16_000), strict=True)):
                editor.setMaximumWidth(width)
                editor.textEdited.connect(self._read)
                self._grid.addWidget(editor, index + 1, section)
            editors[0].setEnabled(index > 0)
            editors[1].setEnabled(not levels)
            if levels:
                editors[0].hide()
            elif index:
                self._grid.addWidget(
                    icon_button("Remove this band", partial(self._remove, index), "trash-2"),
                    index + 1,
                    3,
                )
            self.rows.append(BandRow(*editors))
        self._grid.setColumnMinimumWidth(1, 220)
        self._grid.setColumnStretch(2, 1)
        self.add.setEnabled(len(texts) < _MOST_BANDS)
        self.add.setVisible(not levels)
        if not texts[-1][1]:
            self.rows[-1].start.setFocus()
        self._read()

    def _remove(self, index: int) -> None:
        self._show_rows([texts for at, texts in enumerate(self._texts()) if at != index])

    def _read(self) -> None:
        try:
            bands, outcome = [], self._outcome
            for index, (start, name, action) in enumerate(self._texts()):
                starts = index > 0 and outcome.kind != "unordered"
                if not name.strip() or (starts and not start.strip()):
                    raise UserError("Each band needs a start and a name.")
                edge = parse_figure(outcome, start, self._build.session.mark) if starts else None
                bands.append(Band(start=edge, name=tidy(name), action=tidy(action)))
            self._build.set_bands(list(checked_bands(bands, outcome)))
        except UserError as error:
            self._build.set_bands(error)

    def _show_effects(self) -> None:
        built = self._build.built
        self.problem.say(self._build.bands_problem, "warning")
        self.explore.setEnabled(not self._build.bands_problem)
        if built and not self._build.bands_problem:
            model = self._build.banded(built.model)
            self._reasons.say(model.band_source, "hint")
            self._bar.draw(
                lambda brush, area: risk_bar.paint_risk_bar(brush, area.width(), model, None, "")
            )
            self._job.start(
                lambda _: band_table(model, built.fitted.evaluation),
                self._show_table,
                self.problem.say,
            )

    def _show_table(self, table: Table) -> None:
        self.table = TableView(table)
        refill(self._table, [self.table])
