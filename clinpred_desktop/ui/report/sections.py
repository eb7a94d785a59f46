"""A report's sections on the screen."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QTabWidget, QVBoxLayout, QWidget

from clinpred_desktop.reports.content import Block, Charts, Facts, Section, Table, Text
from clinpred_desktop.ui.assess.canvases import NomogramCanvas
from clinpred_desktop.ui.report.chart import ChartView
from clinpred_desktop.ui.report.saving import SaveButton
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Item,
    column,
    facts,
    fill,
    label,
    panel,
    row,
    scrolling,
    spaced_grid,
)

_ROLES = {"body": "", "heading": "heading", "note": "hint", "warning": "warning"}


def block_item(block: Block, chart_height: int = 330) -> Item:
    if isinstance(block, Text):
        made = label(block.text, _ROLES[block.style])
        return column(8, made, spacing=0) if block.style == "heading" else made
    if isinstance(block, Facts):
        return facts(block.items)
    if isinstance(block, Table):
        return _prose(block) if block.is_prose else TableView(block)
    if isinstance(block, Charts):
        charts = [(ChartView(chart, chart_height), 100) for chart in block.charts]
        return row(*charts, STRETCH, spacing=16)
    canvas = NomogramCanvas(block.model)
    save = SaveButton(None, canvas.drawing)
    holder = panel(column(row(STRETCH, save), (canvas, 1), spacing=0))
    holder.setMinimumHeight(134 + 50 * len(canvas.nomogram.axes()))
    return holder


def _prose(table: Table) -> QGridLayout:
    """A table view would cut its sentences short."""
    grid = spaced_grid(16, 9)
    for line, cells in enumerate([[head.title for head in table.headings], *table.rows]):
        for place, cell in enumerate(cells):
            text = label(str(cell or ""), "" if line else "muted")
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            policy = text.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            text.setSizePolicy(policy)
            grid.addWidget(text, line, place)
    for place, share in enumerate(table.shares()):
        grid.setColumnStretch(place, round(100 * share))
    return grid


class SectionTabs(QTabWidget):
    """A tab is laid out when it is first opened."""

    def __init__(self) -> None:
        super().__init__()
        self._pages: list[tuple[QVBoxLayout, Section | None, Callable[[], Item] | None]] = []
        self.currentChanged.connect(self._fill_tab)

    def add_page(self, title: str, page: QWidget) -> None:
        self._pages.append((column(), None, None))
        self.addTab(page, title)

    def add_section(self, section: Section, controls: Callable[[], Item] | None = None) -> None:
        self._pages.append((column(), section, controls))
        self.addTab(panel(self._pages[-1][0]), section.title)

    def _fill_tab(self, index: int) -> None:
        page, section, controls = self._pages[index]
        if section is None or not page.isEmpty():
            return
        *first, last = section.blocks
        # A table that is alone keeps its header in sight.
        if isinstance(last, Table) and len(first) <= 1 and not last.is_prose:
            fill(page, [10, *map(block_item, first), (TableView(last, scroll=True), 1)])
        else:
            items = [*([controls()] if controls else []), *map(block_item, section.blocks)]
            content = column(*items, STRETCH, spacing=10)
            content.setContentsMargins(0, 14, 12, 0)
            page.addWidget(scrolling(content))
