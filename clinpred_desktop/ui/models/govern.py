"""A lead's decisions about a model."""

from PySide6.QtWidgets import QWidget

from clinpred_desktop.scoring.status import Status
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.models.view_model import LibraryViewModel
from clinpred_desktop.ui.widgets import caption, label, line_edit, row, titled
from clinpred_desktop.values import DecimalMark, parse_risk
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.versions import with_local_prior

VERBS = {Status.APPROVED: "Approve", Status.SUSPENDED: "Suspend", Status.RETIRED: "Retire"}
_EFFECTS = {
    Status.APPROVED: "will show as approved for use in this clinic",
    Status.SUSPENDED: "will record no case until it is approved again",
    Status.RETIRED: "will record no case, and will leave the list in Assess. Its past cases stay",
}


class StatusDialog(Dialog):
    def __init__(self, parent: QWidget, library: LibraryViewModel, status: Status) -> None:
        super().__init__(parent, f"{VERBS[status]} this model?")
        self._library, self._status, model = library, status, library.current
        texts = [f"{model.title} {_EFFECTS[status]}. The casebook logs your name and the time."]
        if status is Status.APPROVED:
            idle = [band.name for band in model.bands if not band.action and model.has_bands]
            texts += [text for name, text in library.standing if name == "Here"]
            texts += [
                *model.provenance.notes,
                *[f"There is no action for {listed(idle, 'or')}."] * bool(idle),
            ]
        self.reason = line_edit("Reason", "Optional" if status.in_use else "")
        self.lay_out(
            *map(label, texts), titled("Reason", self.reason), action=VERBS[status], width=520
        )
        self.cancel.setDefault(True)  # A stray Enter must not approve anything.

    def submit(self) -> None:
        self._library.set_status(self._status, self.reason.text(), self.accept, self.problem.say)


class BaseRateDialog(Dialog):
    def __init__(self, parent: QWidget, library: LibraryViewModel, mark: DecimalMark) -> None:
        super().__init__(parent, "Set the local base rate")
        self._library, self._mark = library, mark
        self.rate = line_edit("Base rate, in percent")
        about = (
            "Of the patients here who are assessed, how many in 100 "
            f"{library.current.outcome.phrase}?"
        )
        after = (
            "This makes a new version, whose form does not ask. It is a draft until it is approved."
        )
        self.lay_out(
            label(about),
            row(self.rate, caption("%")),
            label(after, "hint"),
            action="Make the version",
        )

    def submit(self) -> None:
        model = with_local_prior(self._library.current, parse_risk(self.rate.text(), self._mark))
        self._library.add(lambda: model)
        self.accept()
