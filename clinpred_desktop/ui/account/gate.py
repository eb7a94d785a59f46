"""Asking who is there, only when something needs the casebook."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clinpred_desktop.ui.session import Session


def sign_in(parent: QWidget, session: Session, then: Callable[[], object] = lambda: None) -> None:
    # Imported here, because the window must open without loading the cryptography.
    from clinpred_desktop.ui.account.set_up import SetUpDialog
    from clinpred_desktop.ui.account.sign_in import MissingDialog, SignInDialog

    clinic = session.clinic
    if clinic.casebook_is_missing:
        MissingDialog(parent, session, lambda: sign_in(parent, session, then)).open()
    elif clinic.is_set_up:
        SignInDialog(parent, session, then).open()
    else:
        SetUpDialog(parent, session, then).open()


def when_signed_in(parent: QWidget, session: Session, then: Callable[[], object]) -> None:
    then() if session.user else sign_in(parent, session, then)
