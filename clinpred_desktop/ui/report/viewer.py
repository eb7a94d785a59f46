"""A whole report, with a tab for each sheet of its workbook."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from clinpred_desktop.files import check_writable
from clinpred_desktop.reports.content import Block, Charts, Facts, Report, Section, Table, Text
from clinpred_desktop.ui.assess.canvases import NomogramCanvas
from clinpred_desktop.ui.dialogs import WORKBOOK, Dialog, ask_save
from clinpred_desktop.ui.jobs import Job, JobBar
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Item,
    column,
    facts,
    fill,
    label,
    panel,
    row,
    scrolling,
)
from clinpred_desktop.workflows.exports import save_report

_ROLES = {"body": "", "heading": "heading", "note": "hint", "warning": "warning"}


def load_charts() -> None:
    """Call it in a worker, ahead of need: matplotlib takes half a second to import."""
    import_module("clinpred_desktop.ui.report.chart")


def export_report(
    parent: QWidget,
    job: Job,
    name: str,
    make: Callable[[], Report],
    banner: Banner,
    source: object = None,
) -> None:
    """`source` is the data's own file, which must not be replaced."""
    if path := ask_save(parent, "Export the report", f"{name} report.xlsx", WORKBOOK):
        banner.say()
        sources = [source] if isinstance(source, Path) else []

        def work(_: object) -> None:
            check_writable(path, *sources)
            save_report(make(), path)

        job.start(work, lambda _: banner.say(f"Wrote {path.name}.", "good"), banner.say)


def block_item(block: Block) -> Item:
    if isinstance(block, Text):
        made = label(block.text, _ROLES[block.style])
        return column(8, made, spacing=0) if block.style == "heading" else made
    if isinstance(block, Facts):
        return facts(block.items)
    if isinstance(block, Table):
        return TableView(block)
    if isinstance(block, Charts):
        from clinpred_desktop.ui.report.chart import ChartView

        return row(*((ChartView(chart), 100) for chart in block.charts), STRETCH, spacing=16)
    canvas = NomogramCanvas(block.model)
    holder = panel(column(canvas))
    holder.setMinimumHeight(110 + 50 * len(canvas.nomogram.axes()))
    return holder


def _lay_out_section(page: QVBoxLayout, section: Section) -> None:
    last = section.blocks[-1]
    if isinstance(last, Table) and len(section.blocks) <= 2:  # It keeps its header in sight.
        fill(page, [10, *map(block_item, section.blocks[:-1]), (TableView(last, scroll=True), 1)])
    else:
        content = column(*map(block_item, section.blocks), STRETCH, spacing=10)
        content.setContentsMargins(0, 14, 12, 0)
        page.addWidget(scrolling(content))


class ReportDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, report: Report, source: object = None
    ) -> None:
        super().__init__(parent, report.title)
        self._report, self._source, self._job = report, source, session.job(self)
        self._pages = [column() for _ in report.sections]
        self.tabs = QTabWidget()
        for section, page in zip(report.sections, self._pages, strict=True):
            self.tabs.addTab(panel(page), section.title)
        self.tabs.currentChanged.connect(self._fill_tab)
        self._fill_tab(0)
        self.lay_out(
            (column(label(report.subtitle, "muted"), (self.tabs, 1), spacing=2), 1),
            action="Export to Excel…",
            width=0,
            beside=(JobBar(self._job, "Writing"),),
        )
        self.cancel.setText("Close")
        session.workers.general.submit(load_charts)

    def submit(self) -> None:
        export_report(
            self, self._job, self._report.title, lambda: self._report, self.problem, self._source
        )

    def _fill_tab(self, index: int) -> None:
        if self._pages[index].isEmpty():
            _lay_out_section(self._pages[index], self._report.sections[index])
