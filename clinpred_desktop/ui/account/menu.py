"""The menu at the foot of the rail."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from clinpred_desktop import __version__
from clinpred_desktop.files import RESOURCES
from clinpred_desktop.reports.model_facts import INTENDED_USE
from clinpred_desktop.ui import theme
from clinpred_desktop.ui.account.gate import sign_in
from clinpred_desktop.ui.account.lock import IdleLock
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import facts, label, literal
from clinpred_desktop.workflows.settings import Appearance

_APPEARANCES: dict[Appearance, str] = {
    "system": "Light or dark, as the system is",
    "light": "Light",
    "dark": "Dark",
}


def fill_account_menu(menu: QMenu, window: QWidget, session: Session, lock: IdleLock) -> None:
    menu.clear()
    if user := session.user:
        menu.addAction(literal(f"{user.name}{' (lead)' if user.lead else ''}")).setEnabled(False)
        if user.lead:
            menu.addAction("People…", partial(_show_people, window, session))
        menu.addAction("Sign out", session.sign_out)
    else:
        name = "Sign in…" if session.clinic.is_set_up else "Set up the casebook…"
        menu.addAction(name, lambda: sign_in(window, session))
    menu.addAction("Lock now\tCtrl+L", lock.engage)
    menu.addSeparator()
    for appearance, name in _APPEARANCES.items():
        action = menu.addAction(name, partial(_set_appearance, session, appearance))
        action.setCheckable(True)
        action.setChecked(appearance == session.settings.appearance)
    menu.addSeparator()
    menu.addAction("About ClinPred", partial(_show_about, window, session))


def _show_people(window: QWidget, session: Session) -> None:
    from clinpred_desktop.ui.account.people import PeopleDialog

    PeopleDialog(window, session).open()


def _set_appearance(session: Session, appearance: Appearance) -> None:
    session.remember(appearance=appearance)
    theme.apply(appearance)


def _show_about(window: QWidget, session: Session) -> None:
    dialog = Dialog(window, f"ClinPred {__version__}")
    places = [
        ("Casebook and models", str(session.clinic.folder)),
        ("Licences", str(RESOURCES / "licences")),
    ]
    dialog.lay_out(label(f"{INTENDED_USE} It never uses the network."), facts(places), width=560)
    dialog.open()
