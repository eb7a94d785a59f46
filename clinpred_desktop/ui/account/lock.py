"""Hiding the patient when nobody is at the keyboard. Nothing that was entered is lost."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QGuiApplication, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QStackedWidget, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.ui.account.gate import sign_in
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    card,
    centred,
    column,
    emblem,
    line_edit,
    row,
)

IDLE_MINUTES = 5
_ACTIVITY = {
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.Wheel,
}


class IdleLock(QStackedWidget):
    def __init__(self, page: QWidget, session: Session, shows_patients: Callable[[], bool]) -> None:
        super().__init__()
        self._page, self._session, self._shows_patients = page, session, shows_patients
        self._hidden: list[QDialog] = []
        self._focus: QWidget | None = None
        self._user = session.user
        self.cover: Cover | None = None
        self.addWidget(page)
        self.timer = QTimer(self, interval=IDLE_MINUTES * 60_000)
        self.timer.timeout.connect(self._idle)
        self.timer.start()
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self._watch)

    @property
    def engaged(self) -> bool:
        return self.cover is not None

    def engage(self) -> None:
        if self.engaged:
            return
        if popup := QApplication.activePopupWidget():
            popup.close()
        self._focus, self._user = self._page.focusWidget(), self._session.user
        self._hidden = [d for d in self.window().findChildren(Dialog) if d.isVisible()]
        for dialog in self._hidden:
            dialog.hide()
        self.cover = Cover(self._session, self._release)
        self.setCurrentIndex(self.addWidget(self.cover))
        self.cover.setFocus()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in _ACTIVITY:
            self.timer.start()
        return False

    def _watch(self, window: QWindow | None) -> None:
        """Windows, not the application, whose every event would then pass through Python."""
        if window:
            window.installEventFilter(self)

    def _idle(self) -> None:
        dialogs = any(dialog.isVisible() for dialog in self.window().findChildren(Dialog))
        if self._session.user or dialogs or self._shows_patients():
            self.engage()

    def _release(self) -> None:
        if self.cover:
            self.setCurrentWidget(self._page)
            self.cover.deleteLater()
            self.cover = None
            (self._focus or self._page).setFocus()
            same = not self._user or (self._session.user or self._user).id == self._user.id
            for dialog in self._hidden:
                # One person's half-written judgment must not be recorded in another's name.
                dialog.open() if same else dialog.reject()


class Cover(QWidget):
    def __init__(self, session: Session, release: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._release = session, release
        user = session.user
        self.pin = line_edit("PIN", "PIN", secret=True)
        self.pin.returnPressed.connect(self._try_pin)
        self.problem = Banner()
        self.unlock = button(
            "Unlock" if user else "Continue", self._try_pin if user else release, "primary"
        )
        self.unlock.setAutoDefault(True)
        self.other = button("Sign in with a passphrase", lambda: sign_in(self, session, release))
        self.other.setAutoDefault(True)
        title = f"Locked by {user.name}" if user else "Hidden while you were away"
        note = centred("Any unfinished case is still here.", "muted")
        items = emblem("lock"), centred(title, "title"), note, 6, self.pin, self.problem
        box = card(*items, self.unlock, self.other, width=380, spacing=10, margin=28)
        self.setLayout(column(STRETCH, row(STRETCH, box, STRETCH), STRETCH))
        self._offer()

    def _offer(self) -> None:
        signed_in, by_pin = self._session.user is not None, self._session.pin.usable
        self.pin.setVisible(by_pin)
        self.unlock.setVisible(by_pin or not signed_in)
        self.other.setVisible(signed_in)
        self.setFocusProxy(self.pin if by_pin else self.other if signed_in else self.unlock)

    def _try_pin(self) -> None:
        if not self.pin.text():
            return
        try:
            self._session.pin.check(self.pin.text())
        except UserError as error:
            self.pin.clear()
            self.problem.say(error)
            self._offer()
        else:
            self._release()
