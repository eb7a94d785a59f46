"""A recorded case, in the words that were shown at the time."""

from PySide6.QtWidgets import QWidget

from clinpred_desktop.casebook.records import Case
from clinpred_desktop.reports.case_note import PRACTICE, decision_lines
from clinpred_desktop.reports.case_page import CasePage
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.assess.result import ResultView
from clinpred_desktop.ui.assess.sharing import SharingButtons
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.widgets import STRETCH, card, column, label, row, scrolling


class CaseDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case, model: Model) -> None:
        super().__init__(parent, "Recorded case")  # Other programs can read a window's title.
        shown = case.assessment
        self.result_view = ResultView(model, live=False)
        self.result_view.show_result(shown)
        self.decision = label("\n".join(decision_lines(case)), "good")
        details = column(
            label(f"Patient {case.patient}", "heading"),
            *([label(PRACTICE, "warning")] if model.example else []),
            self.decision,
            label(f"{shown.model_title}\n{shown.status.text} at the time", "muted"),
            *(
                row((label(item.label, "muted"), 1), (label(item.text), 1))
                for item in shown.entered
            ),
            STRETCH,
            spacing=10,
        )
        sharing = SharingButtons(
            lambda: CasePage(model, shown, case.patient, case), self.problem.say
        )
        left = card(scrolling(details), width=290, margin=14)
        self.lay_out((row(left, (self.result_view, 1), spacing=10), 1), width=0, beside=(sharing,))
