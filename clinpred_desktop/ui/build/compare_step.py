"""Build, step 3: every method on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.fitting.comparison import Comparison, Entry
from clinpred_desktop.fitting.methods.registry import BASE_RATE
from clinpred_desktop.reports.comparison import (
    comparison_charts,
    comparison_table,
    failures,
    fairness_note,
    price_sentence,
    price_table,
    usual_threshold,
    verdict,
)
from clinpred_desktop.reports.content import Block, Charts, Heading, Table, Text, heading, note
from clinpred_desktop.reports.pictures.chart import load_charts
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.report.sections import block_item
from clinpred_desktop.ui.report.table import TableView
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
from clinpred_desktop.wording import listed, shortened

_PRICE = "Price a costly test"
_STOPPED = "It was stopped, so nothing is recommended. You can still choose a row."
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
        self.price = button(_PRICE, None)
        self.price.setToolTip(tip("Tick predictors, and each method is also run without them."))
        self._menu = QMenu(self.price)
        self._menu.aboutToShow.connect(self._list_predictors)
        self.price.setMenu(self._menu)
        self.threshold = line_edit("Threshold for net benefit, in percent", "Base rate")
        self.threshold.setFixedWidth(84)
        self.threshold.textEdited.connect(self._follow)
        self._at = panel(row(caption("Net benefit at"), self.threshold, caption("%")))
        self.verdict, self._content = Banner(), column(spacing=4)
        self._mistake = caption("", "hint-error")
        controls = row(self.run, self.price, STRETCH, self._mistake, self._at)
        self.setLayout(
            column(
                card(controls, self.verdict, (scrolling(self._content), 1), spacing=6, margin=10)
            )
        )
        build.question.drafted.connect(lambda: self.costly.clear())
        build.compared.connect(self._follow)
        build.comparing.busy_changed.connect(self._follow)
        self._follow()

    @property
    def chosen(self) -> Entry | None:
        rows = self.table.selectionModel().selectedRows() if self.table else []
        return self._entries[rows[0].row()] if rows else None

    def start(self) -> None:
        self._build.compare(self._priced)

    @property
    def _priced(self) -> list[str]:
        return [name for name in self._build.question.predictors if name in self.costly]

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
        busy, threshold = build.comparing.busy, self._read_threshold()
        self.run.setEnabled(not busy)
        self.run.setText(" Compare again" if found else " Compare the methods")
        self.price.setText(literal(self._price_text()))
        if found is None:
            self._job.cancel()
            self.table = None
            self._at.hide()
            self.verdict.say(_ABOUT, "info")
            refill(self._content, [])
            self.picked.emit()
            return

        def work(_: Progress) -> _Shown:
            usual = usual_threshold(found)
            return _shown(found, usual and (threshold or usual), busy=busy)

        self._job.start(work, self._show, self.verdict.say)

    def _price_text(self) -> str:
        return f"Pricing {shortened(listed(self._priced), 40)}" if self._priced else _PRICE

    def _read_threshold(self) -> float | None:
        text = self.threshold.text().strip()
        self._mistake.clear()
        try:
            return parse_risk(text, self._build.session.mark) if text else None
        except UserError as error:
            self._mistake.setText(error.cause)
            return None

    def _show(self, shown: _Shown) -> None:
        found, before = shown.comparison, self.chosen
        self._at.setVisible(found.entries[0].recipe.outcome.kind not in ("number", "unordered"))
        beaten = found.recommended.recipe.method != BASE_RATE
        self.verdict.say(
            shown.verdict, "info" if not found.finished else "good" if beaten else "warning"
        )
        focused = self.table is not None and self.table.hasFocus()
        self._entries, self.table = found.fitted, TableView(shown.table, compact=True)
        self.table.setAccessibleName("Methods")
        blocks = (block_item(block, chart_height=240) for block in shown.blocks)
        refill(self._content, [self.table, *blocks, STRETCH])
        if before in found.fitted:
            self.table.selectRow(found.fitted.index(before))
        elif found.finished:
            self.table.selectRow(found.fitted.index(found.recommended))
        if focused:
            self.table.setFocus()
        self.table.selectionModel().selectionChanged.connect(self.picked)
        self.picked.emit()


def _shown(found: Comparison, threshold: float | None, *, busy: bool) -> _Shown:
    """The report has every interval. Here there is room for those that decide."""
    load_charts()

    def unwanted(head: Heading) -> bool:
        minor = head.group.startswith(("Calibration", "Net benefit")) and head.title != "Estimate"
        return minor or head.group.startswith("AUC against")

    table = comparison_table(found, threshold).without(unwanted)
    blocks: list[Block] = [Text(text=text, style="warning") for text in failures(found)]
    if busy:  # Drawing charts for every row that arrives would slow the rows still to come.
        return _Shown(found, table, blocks, "Rows appear as they finish.")
    words = verdict(found) if found.finished else _STOPPED
    if found.finished and found.prices():
        words += f"\n{price_sentence(found)}"
        blocks += [heading("What the costly predictors add"), price_table(found, threshold)]
    blocks += [Charts(charts=comparison_charts(found)), note(fairness_note(found))]
    return _Shown(found, table, blocks, words)
