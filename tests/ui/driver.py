"""Working the real window as a user would: by keys and clicks on its widgets."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from clinpred_desktop.ui.build.predictors import NAME
from clinpred_desktop.ui.build.view import FIT, QUESTION, SAVE
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.main_window import MainWindow

PATIENCE = 120_000  # Milliseconds.
QUICK = {
    "validation__folds": "3",
    "validation__repeats": "1",
    "tuning__trees": "50",
    "tuning__leaves": "5",
    "tuning__penalties": "0.1; 0.01",
}
PASSPHRASE = "three unrelated words"
LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


class User:
    def __init__(self, qtbot, monkeypatch):
        self._bot, self._monkeypatch = qtbot, monkeypatch
        self.window = None
        self.restart()

    def restart(self):
        self.quit()
        self.window = MainWindow()
        self.window.resize(1366, 740)
        with self._bot.waitActive(self.window):
            self.window.show()

    def quit(self):
        if self.window:
            for dialog in self.window.findChildren(Dialog):
                dialog.hide()
            if not self.window.close():
                self.click(self.dialog("Discard the fitted model").primary)
            self.window.deleteLater()
            self._bot.wait(1)
            self.window = None

    def until(self, condition):
        self._bot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def go(self, place):
        self.click(self.window.rail[place])
        return self.window.go(place)

    def click(self, button):
        self.until(lambda: button.isVisible() and button.isEnabled())
        self._bot.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def type(self, editor, text):
        self.until(lambda: editor.isVisible() and editor.isEnabled())
        editor.setFocus()
        editor.selectAll()
        self._bot.keyClick(editor, Qt.Key.Key_Delete)
        self._bot.keyClicks(editor, text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier, window=None):
        window = window or self.window
        window.activateWindow()
        self.until(window.isActiveWindow)
        self._bot.keyClick(window.focusWidget() or window, key, modifier)

    def pick(self, choice, text):
        self.until(lambda: choice.findText(text, Qt.MatchFlag.MatchStartsWith) >= 0)
        index = choice.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert choice.isEnabled()
        choice.setCurrentIndex(index)
        choice.activated.emit(index)

    def menu(self, button, text):
        button.menu().aboutToShow.emit()
        next(a for a in button.menu().actions() if a.text().startswith(text)).trigger()

    def drag(self, widget, start, end):
        self._bot.mousePress(widget, LEFT, pos=QPoint(*map(round, start)))
        self._bot.mouseMove(widget, QPoint(*map(round, end)))
        self._bot.mouseRelease(widget, LEFT, pos=QPoint(*map(round, end)))

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(500, 300), *rest))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(500, 300), *rest))

    def will_choose(self, path):
        """What the system's own file dialog is to answer."""
        for name in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def dialogs(self, title=""):
        found = self.window.findChildren(Dialog)
        return [d for d in found if d.isVisible() and d.windowTitle().startswith(title)]

    def dialog(self, title):
        self.until(lambda: self.dialogs(title))
        return self.dialogs(title)[-1]

    def words(self, widget=None):
        labels = (widget or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def sees(self, text, widget=None):
        def shown():
            assert text in self.words(widget)

        self._bot.waitUntil(shown, timeout=PATIENCE)

    def fill_in(self, assess, **values):
        for name, text in values.items():
            editor = assess.fields[name].editor
            if hasattr(editor, "buttons"):
                self.click(editor.buttons[text])
            else:
                self.type(editor, text)

    def set_up_casebook(self, name="Test Lead", pin="2468"):
        dialog = self.dialog("Set up the casebook")
        code = dialog.code.text()
        for editor in (dialog.passphrase.first, dialog.passphrase.again):
            self.type(editor, PASSPHRASE)
        self.type(dialog.name, name)
        self.type(dialog.pin, pin)
        self.type(dialog.typed_code, code.lower())
        self.click(dialog.primary)
        self.until(lambda: self.window.session.user)
        return code

    def sign_in(self, name="Test Lead", passphrase=PASSPHRASE):
        dialog = self.dialog("Sign in")
        self.pick(dialog.person, name)
        self.type(dialog.passphrase, passphrase)
        self.click(dialog.primary)
        self.until(lambda: not self.dialogs("Sign in"))

    def open_in_build(self, path):
        build = self.go("Build")
        self.will_choose(path)
        self.click(build.data.choose)
        self.sees("columns", build)
        return build

    def predictor_row(self, build, name):
        table = build.question.predictors
        return next(
            r for r in range(table.rowCount()) if table.item(r, NAME).text().startswith(name)
        )

    def ask(self, build, outcome, event, *predictors, method="Logistic"):
        self.choose_outcome(build, outcome, "Yes or no")
        self.mark_event(build, event)
        self.tick(build, *predictors)
        self.pick(build.question.method, method)

    def choose_outcome(self, build, column, kind):
        self.click(build.steps[QUESTION])
        self.pick(build.question.outcome.column, column)
        self.pick(build.question.outcome.kind, kind)
        return build.question.outcome.details

    def mark_event(self, build, level):
        self.pick(build.question.outcome.details.levels[level], "The event")

    def tick(self, build, *predictors):
        table = build.question.predictors
        for name in predictors:
            table.setCurrentCell(self.predictor_row(build, name), NAME)
            self._bot.keyClick(table, Qt.Key.Key_Space)

    def fit(self, build):
        self.click(build.onward)
        self.until(lambda: build.step == FIT)
        return build.build.built

    def set_options(self, build, scheme="Automatic", by=None, **texts):
        """A field's name has __ for its dot."""
        self.click(build.question.more)
        dialog = self.dialog("More options")
        self.pick(dialog.scheme, scheme)
        if by:
            self.pick(dialog.by, by)
        for name, text in texts.items():
            self.type(dialog.fields[name.replace("__", ".")], text)
        self.click(dialog.primary)
        return dialog

    def compare(self, build):
        self.click(build.onward)
        self.sees_comparison(build)
        return build.build.comparison

    def sees_comparison(self, build):
        self.until(lambda: not build.build.comparing.busy and build.comparing.chosen)

    def open_tab(self, tabs, title):
        self.until(lambda: title in tab_titles(tabs))
        tabs.setCurrentIndex(tab_titles(tabs).index(title))
        return tabs.currentWidget()

    def save(self, build):
        self.click(build.steps[SAVE])
        self.click(build.saving.save)
        self.click(build.saving.use)
        return self.go("Assess")


def tab_titles(tabs):
    return [tabs.tabText(index) for index in range(tabs.count())]
