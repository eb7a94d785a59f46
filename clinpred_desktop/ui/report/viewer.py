"""A whole report, with a tab for each sheet of its workbook."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from clinpred_desktop.files import check_writable
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.pictures.chart import load_charts
from clinpred_desktop.ui.dialogs import WORKBOOK, Dialog, ask_save
from clinpred_desktop.ui.jobs import Job, JobBar
from clinpred_desktop.ui.report.sections import SectionTabs
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    Banner,
    column,
    label,
    row,
)
from clinpred_desktop.workflows.exports import save_report

_PDF = "PDF (*.pdf)"
_KINDS = f"{WORKBOOK};;{_PDF}"


def export_report(
    parent: QWidget,
    job: Job,
    name: str,
    make: Callable[[], Report],
    banner: Banner,
    source: object = None,
    kinds: str = _KINDS,
) -> None:
    """`source` is the data's own file, which must not be replaced."""
    if path := ask_save(parent, "Export the report", f"{name} report", kinds):
        banner.say()
        sources = [source] if isinstance(source, Path) else []

        def work(_: object) -> None:
            check_writable(path, *sources)
            save_report(make(), path)

        job.start(work, lambda _: banner.say(f"Wrote {path.name}.", "good"), banner.say)


class ReportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        report: Report,
        source: object = None,
        beside: tuple[QWidget, ...] = (),
    ) -> None:
        super().__init__(parent, report.title)
        self._report, self._source, self._job = report, source, session.job(self)
        self.tabs = SectionTabs()
        self.tabs.setTabBarAutoHide(True)
        for section in report.sections:
            self.tabs.add_section(section)
        self.beside = row(*beside)
        self.lay_out(
            (column(label(report.subtitle, "muted"), (self.tabs, 1), spacing=2), 1),
            action="Export to Excel or PDF…",
            width=0,
            beside=(
                self.beside,
                JobBar(self._job, "Writing"),
            ),
        )
        self.cancel.setText("Close")
        session.workers.general.submit(load_charts)

    def submit(self) -> None:
        report = self._report
        first, *others = report.sections
        name = report.title if others else f"{report.title}, {first.title}"
        kinds = f"{_PDF};;{WORKBOOK}" if report.one_page else _KINDS
        export_report(self, self._job, name, lambda: report, self.problem, self._source, kinds)
