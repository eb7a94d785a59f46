"""Build, step 3: every method on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.comparison import Comparison, Entry
from clinpred_desktop.fitting.methods.registry import BASE_RATE
from clinpred_desktop.reports.comparison import (
    comparison_charts,
    comparison_notes,
    comparison_table,
    price_sentence,
    price_table,
    usual_threshold,
    verdict,
)
from clinpred_desktop.reports.content import Block, Charts, Heading, Table, Text, note
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.report.sections import block_item
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.report.viewer import load_charts
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    caption,
    card,
    column,
    line_edit,
    literal,
    panel,
    refill,
    row,
    scrolling,
    tip,
)
from clinpred_desktop.values import parse_risk

_ABOUT = (
    "Every method that suits the outcome is fitted and judged on the same splits of your rows, and "
    "the simplest that is within noise of the best is recommended."
)


@dataclass(frozen=True)
class _Shown:
    comparison: Comparison
    table: Table
    blocks: list[Block]
    verdict: str


class CompareStep(QWidget):
    picked = Signal()

    def __init__(self, build: BuildViewModel) -> None:
        super().__init__()
        self._build, self._job = build, build.session.job(self)
        self.table: TableView | None = None
        self._entries: Sequence[Entry] = ()
        self.costly: set[str] = set()
        self.run = button("Compare the methods", self.start, icon="flask-conical")
        self.price = button("Price a costly test", None)
        self.price.setToolTip(tip("Tick predictors, and each method is also run without them."))
        self._menu = QMenu(self.price)
        self._menu.aboutToShow.connect(self._list_predictors)
        self.price.setMenu(self._menu)
        self.threshold = line_edit("Threshold for net benefit, in percent", "Base rate")
        self.threshold.setFixedWidth(84)
        self.threshold.textEdited.connect(self._follow)
        self._at = panel(row(caption("Net benefit at"), self.threshold, caption("%")))
        self.verdict, self._content = Banner(), column(spacing=6)
        controls = row(self.run, self.price, STRETCH, self._at)
        self.setLayout(
            column(card(controls, self.verdict, (scrolling(self._content), 1), margin=12))
        )
        build.compared.connect(self._follow)
        build.comparing.busy_changed.connect(self._follow)
        self._follow()

    @property
    def chosen(self) -> Entry | None:
        rows = self.table.selectionModel().selectedRows() if self.table else []
        return self._entries[rows[0].row()] if rows else None

    def start(self) -> None:
        self._build.compare(
            [name for name in self._build.question.predictors if name in self.costly]
        )

    def _list_predictors(self) -> None:
        self._menu.clear()
        for name in self._build.question.predictors:
            action = self._menu.addAction(literal(name))
            action.setCheckable(True)
            action.setChecked(name in self.costly)
            action.triggered.connect(partial(self._toggle, name))

    def _toggle(self, name: str, _ticked: bool = False) -> None:
        self.costly ^= {name}
        self.start()

    def _follow(self) -> None:
        build, found = self._build, self._build.comparison
        self.run.setEnabled(not build.comparing.busy)
        if found is None:
            self._job.cancel()
            self.table = None
            self._at.hide()
            self.verdict.say(_ABOUT, "info")
            refill(self._content, [])
            self.picked.emit()
            return
        text, mark, busy = self.threshold.text().strip(), build.session.mark, build.comparing.busy

        def work(_: Progress) -> _Shown:
            usual = usual_threshold(found)
            return _shown(found, usual and (parse_risk(text, mark) if text else usual), busy=busy)

        self._job.start(work, self._show, self.verdict.say)

    def _show(self, shown: _Shown) -> None:
        found, before = shown.comparison, self.chosen
        self._at.setVisible(found.entries[0].recipe.outcome.kind not in ("number", "unordered"))
        beaten = found.recommended.recipe.method != BASE_RATE
        self.verdict.say(
            shown.verdict, "info" if not found.finished else "good" if beaten else "warning"
        )
        self._entries, self.table = found.fitted, TableView(shown.table, row_height=25)
        self.table.setAccessibleName("Methods")
        refill(self._content, [self.table, *map(block_item, shown.blocks), STRETCH])
        if (
            chosen := before
            if before in found.fitted
            else found.recommended
            if found.finished
            else None
        ):
            self.table.selectRow(found.fitted.index(chosen))
        self.table.selectionModel().selectionChanged.connect(self.picked)
        self.picked.emit()


def _shown(found: Comparison, threshold: float | None, *, busy: bool) -> _Shown:
    """The report has every interval. Here there is room for those that decide."""
    load_charts()

    def unwanted(head: Heading) -> bool:
        minor = head.group.startswith(("Calibration", "Net benefit")) and head.title != "Estimate"
        return minor or head.group.startswith("AUC against")

    blocks: list[Block] = []
    if not busy:  # Drawing them for every row that arrives would slow the rows still to come.
        blocks = [Charts(charts=comparison_charts(found)), *map(note, comparison_notes(found))]
    if found.finished and found.prices():
        blocks[:0] = [Text(text=price_sentence(found)), price_table(found, threshold)]
    waiting = (
        "Rows appear as they finish."
        if busy
        else "It was stopped, so nothing is recommended. You can still choose a row."
    )
    table = comparison_table(found, threshold).without(unwanted)
    return _Shown(found, table, blocks, verdict(found) if found.finished else waiting)
