"""Running the simulation study, and showing its report."""

from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import Progress
from clinpred_desktop.reports.content import Report
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import label, line_edit, titled
from clinpred_desktop.values import parse_number

_ABOUT = (
    "Who is served by the models with the best AUROC, or the best AUPRC? This works out about a "
    "million invented models of a majority and a minority, and what each group would pay in "
    "misses and false alarms. It uses none of your data, and takes some seconds."
)
_WEIGHT = "Cost of a false alarm, over that of a miss (w)"


class StudyDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Simulation study")
        self._owner, self._session, self._job = parent, session, session.job(self)
        usual = f"0{session.mark}2"
        self.weight = line_edit(_WEIGHT, text=usual)
        self.bar = JobBar(self._job, "Simulating")
        self.bar.cancel.hide()  # The dialog has its own.
        self.lay_out(
            label(_ABOUT),
            titled(_WEIGHT, self.weight, f"{usual} means that one miss is as bad as five alarms."),
            action="Run",
            width=520,
            beside=(self.bar,),
        )
        self._job.busy_changed.connect(self.primary.setDisabled)
        self._job.busy_changed.connect(self.weight.setReadOnly)
        self.rejected.connect(self._job.cancel)

    def submit(self) -> None:
        weight = parse_number(self.weight.text(), mark=self._session.mark)

        def work(progress: Progress) -> Report:
            # SciPy is slow to load, so it is loaded here, off the GUI thread.
            from clinpred_desktop.reports.study.report import study_report
            from clinpred_desktop.workflows.simulate import simulate

            return study_report(simulate(weight, progress))

        self._job.start(work, self._show, self.problem.say)

    def _show(self, report: Report) -> None:
        self.accept()
        ReportDialog(self._owner, self._session, report).open()
