"""A whole report, with a tab for each sheet of its workbook."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from PySide6.QtWidgets import QWidget

from clinpred_desktop.files import check_writable
from clinpred_desktop.reports.content import Report
from clinpred_desktop.ui.dialogs import WORKBOOK, Dialog, ask_save
from clinpred_desktop.ui.jobs import Job, JobBar
from clinpred_desktop.ui.report.sections import SectionTabs
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    Banner,
    column,
    label,
)
from clinpred_desktop.workflows.exports import save_report

REPORT_KINDS = f"{WORKBOOK};;PDF (*.pdf)"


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
    if path := ask_save(parent, "Export the report", f"{name} report", REPORT_KINDS):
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
        for section in report.sections:
            self.tabs.add_section(section)
        self.lay_out(
            (column(label(report.subtitle, "muted"), (self.tabs, 1), spacing=2), 1),
            action="Export to Excel or PDF…",
            width=0,
            beside=(
                *beside,
                JobBar(self._job, "Writing"),
            ),
        )
        self.cancel.setText("Close")
        session.workers.general.submit(load_charts)

    def submit(self) -> None:
        export_report(
            self, self._job, self._report.title, lambda: self._report, self.problem, self._source
        )
