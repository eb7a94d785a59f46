"""A report's sections on the screen."""

from collections.abc import Callable

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from clinpred_desktop.reports.content import Block, Charts, Facts, Section, Table, Text
from clinpred_desktop.ui.assess.canvases import NomogramCanvas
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
)

_ROLES = {"body": "", "heading": "heading", "note": "hint", "warning": "warning"}


def block_item(block: Block, chart_height: int = 330) -> Item:
    if isinstance(block, Text):
        made = label(block.text, _ROLES[block.style])
        return column(8, made, spacing=0) if block.style == "heading" else made
    if isinstance(block, Facts):
        return facts(block.items)
    if isinstance(block, Table):
        return TableView(block)
    if isinstance(block, Charts):
        from clinpred_desktop.ui.report.chart import ChartView

        charts = [(ChartView(chart, chart_height), 100) for chart in block.charts]
        return row(*charts, STRETCH, spacing=16)
    canvas = NomogramCanvas(block.model)
    holder = panel(column(canvas))
    holder.setMinimumHeight(110 + 50 * len(canvas.nomogram.axes()))
    return holder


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
        if isinstance(last, Table) and len(first) <= 1:  # It keeps its header in sight.
            fill(page, [10, *map(block_item, first), (TableView(last, scroll=True), 1)])
        else:
            items = [*([controls()] if controls else []), *map(block_item, section.blocks)]
            content = column(*items, STRETCH, spacing=10)
            content.setContentsMargins(0, 14, 12, 0)
            page.addWidget(scrolling(content))
