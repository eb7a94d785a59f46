"""Build, step 4: named bands of risk, each with its action."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.reports.content import Table
from clinpred_desktop.reports.model_report import band_table
from clinpred_desktop.reports.pictures import risk_bar
from clinpred_desktop.scoring.model import Band
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.ui.assess.canvases import Canvas
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.report.table import TableView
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
from clinpred_desktop.values import parse_risk, tidy
from clinpred_desktop.workflows.build import checked_bands

_MOST_BANDS = 8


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
        self.problem = Banner()
        self._bar = Canvas("The bands on a bar", risk_bar.HEIGHT)
        self._table = column()
        advice = (
            "Start a band where acting becomes worth its harms: if you would act on ten patients "
            "to reach one who has the event, and no more, start it at 10%."
        )
        editor = card(
            label("Bands and actions", "heading"),
            label(advice, "muted"),
            self._grid,
            row(self.add, STRETCH),
            self.problem,
            self._bar,
        )
        source = (
            "Each patient's risk is from a fit that did not see them. Bands tuned to this "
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
        if not self._build.bands_problem:
            mark = self._build.session.mark
            self._show_rows(
                [
                    (threshold_text(b.start)[:-1].replace(".", mark), b.name, b.action)
                    for b in self._build.bands
                ]
            )

    def _texts(self) -> list[tuple[str, str, str]]:
        return [one.texts for one in self.rows]

    def _show_rows(self, texts: list[tuple[str, str, str]]) -> None:
        clear(self._grid)
        for section, title in enumerate(("From (%)", "Name", "Action")):
            self._grid.addWidget(caption(title, "strong"), 0, section)
        self.rows = []
        for index, (start, name, action) in enumerate(texts):
            editors = (
                line_edit("Start of the band, in percent", text=start),
                line_edit("Name of the band", text=name),
                line_edit("Action", "What the clinician should do", action),
            )
            for section, (editor, width) in enumerate(zip(editors, (90, 220, 16_000), strict=True)):
                editor.setMaximumWidth(width)
                editor.textEdited.connect(self._read)
                self._grid.addWidget(editor, index + 1, section)
            editors[0].setEnabled(index > 0)
            if index:
                self._grid.addWidget(
                    icon_button("Remove this band", partial(self._remove, index), "trash-2"),
                    index + 1,
                    3,
                )
            self.rows.append(BandRow(*editors))
        self._grid.setColumnMinimumWidth(1, 220)
        self._grid.setColumnStretch(2, 1)
        self.add.setEnabled(len(texts) < _MOST_BANDS)
        if not texts[-1][0]:
            self.rows[-1].start.setFocus()
        self._read()

    def _remove(self, index: int) -> None:
        self._show_rows([texts for at, texts in enumerate(self._texts()) if at != index])

    def _read(self) -> None:
        try:
            if not all(start.strip() and name.strip() for start, name, _ in self._texts()):
                raise UserError("Each band needs a start and a name.")
            bands = [
                Band(
                    start=parse_risk(start, self._build.session.mark) if index else 0,
                    name=tidy(name),
                    action=tidy(action),
                )
                for index, (start, name, action) in enumerate(self._texts())
            ]
            self._build.set_bands(list(checked_bands(bands)))
        except UserError as error:
            self._build.set_bands(error)

    def _show_effects(self) -> None:
        built = self._build.built
        self.problem.say(self._build.bands_problem, "warning")
        if built and not self._build.bands_problem:
            model = built.model.replace(bands=self._build.bands)
            self._bar.draw(
                lambda brush, area: risk_bar.paint_risk_bar(brush, area.width(), model, None, "")
            )
            self._job.start(
                lambda _: band_table(model, built.evaluation), self._show_table, self.problem.say
            )

    def _show_table(self, table: Table) -> None:
        self.table = TableView(table)
        refill(self._table, [self.table])
