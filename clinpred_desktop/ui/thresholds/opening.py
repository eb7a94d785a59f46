"""Opening the explorer on a validation."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.thresholds.dialog import ExplorerDialog
from clinpred_desktop.workflows.banding import Decision, keep_threshold
from clinpred_desktop.workflows.validate import Validated


def can_explore(validated: Validated) -> bool:
    """A raw score is no risk, so its cut says nothing of what an error costs."""
    of_risks = validated.evaluation.kind not in ("number", "unordered")
    return of_risks and validated.marker(()) is None


def explore_validated(
    parent: QWidget, session: Session, validated: Validated, shown: Callable[[Model], object]
) -> ExplorerDialog:
    """`shown` is given any new version that comes of it."""
    model = validated.model

    def adopt(decision: Decision) -> None:
        assert model is not None
        shown(keep_threshold(session.clinic.library, model, decision))

    evaluation, data = validated.evaluation, validated.data.source
    dialog = ExplorerDialog(parent, session, model, evaluation, data, adopt)
    dialog.open()
    return dialog
