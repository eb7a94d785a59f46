"""The menu of a model's documents."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.reports.content import Report
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import Banner, menu_button
from clinpred_desktop.workflows.documents import NAMES, Kind, document


def documents_button(
    parent: QWidget,
    session: Session,
    banner: Banner,
    model: Callable[[], Model],
    latest: Callable[[], Report | None] = lambda: None,
    source: Callable[[], object] = lambda: None,
) -> QPushButton:
    """`latest` gives the report in hand, and is called in a worker.

    `source` gives the data's own file, which an export must not replace.
    """
    job = session.job(parent)

    def show(kind: Kind) -> None:
        try:
            subject = model()
        except UserError as error:
            banner.say(error)
            return
        clinic = session.clinic
        job.start(
            lambda _: document(clinic, clinic.library.as_stored(subject), kind, latest()),
            lambda made: ReportDialog(parent, session, made, source()).open(),
            banner.say,
        )

    actions: dict[str, Callable[[], object]] = {
        f"{name}…": partial(show, kind) for kind, name in NAMES.items()
    }
    return menu_button("Documents", "clipboard-list", actions)
