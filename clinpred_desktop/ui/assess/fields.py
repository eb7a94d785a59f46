"""One input on the form."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.ui.assess.view_model import UNKNOWN, FieldState
from clinpred_desktop.ui.widgets import (
    Choice,
    Segments,
    caption,
    column,
    label,
    line_edit,
    named,
    row,
    set_role,
)
from clinpred_desktop.values import fold


class Field(QWidget):
    """A line edit, never a spin box, which has no blank and changes what was typed."""

    def __init__(self, item: Input, enter: Callable[[str], None]) -> None:
        super().__init__()
        self._enter = enter
        self.editor: QLineEdit | Segments | Choice
        beside = []
        if isinstance(item, NumberInput):
            self.editor = line_edit(item.title, f"Developed on {item.seen_text}")
            self.editor.textEdited.connect(enter)
            beside = [caption(item.unit)] if item.unit else []
        else:
            few = len(item.levels) <= 6 and sum(len(level) + 3 for level in item.levels) <= 38
            self.editor = (
                Segments(item.label, item.levels)
                if few
                else Choice(item.label, named(item.levels), "Choose")
            )
            self.editor.picked.connect(enter)
            self.editor.installEventFilter(self)
        self.unknown = QCheckBox("Unknown")
        self.unknown.setObjectName("unknown")
        self.unknown.clicked.connect(self._toggle_unknown)
        self.unknown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unknown.setToolTip("Show the range of risks that it could mean. Or type ?")
        self.message = label(role="hint")
        self.setLayout(
            column(
                row((label(item.label, "strong"), 1), self.unknown),
                row((self.editor, 1), *beside),
                self.message,
                spacing=2,
            )
        )
        self.setFocusProxy(self.editor)
        # A model with its own level of that name has a better answer than a range.
        if isinstance(item, CategoryInput) and UNKNOWN in map(fold, item.levels):
            self.unknown.hide()

    def show_state(self, state: FieldState) -> None:
        self.unknown.setChecked(fold(state.text) in (UNKNOWN, "?"))
        if isinstance(self.editor, QLineEdit):
            if self.editor.text() != state.text:
                self.editor.setText(state.text)
            set_role(self.editor, "invalid" if state.invalid else "")
        else:
            self.editor.select(state.text)
        self.message.setText(state.message)
        set_role(
            self.message,
            "hint-error" if state.invalid else "hint-warning" if state.message else "hint",
        )

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """A list of levels takes ? and Delete as a line edit would."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        clears = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if clears or event.text() == "?":
            self._enter("" if clears else UNKNOWN)
            return True
        return False

    def _toggle_unknown(self) -> None:
        self._enter(UNKNOWN if self.unknown.isChecked() else "")
