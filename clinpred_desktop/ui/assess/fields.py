"""One input on the form."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.ui.assess.answers import UNKNOWN
from clinpred_desktop.ui.assess.view_model import FieldState
from clinpred_desktop.ui.widgets import (
    Choice,
    Item,
    Segments,
    caption,
    column,
    icon_button,
    label,
    line_edit,
    named,
    panel,
    row,
    set_role,
    tip,
)
from clinpred_desktop.values import fold


class Field(QWidget):
    """A line edit, never a spin box, which has no blank and changes what was typed."""

    def __init__(
        self,
        item: Input,
        enter: Callable[[str], None],
        choose_unit: Callable[[str], None],
        *,
        compact: bool = False,
    ) -> None:
        """A `compact` one is on one line, for a long form."""
        super().__init__()
        self._enter = enter
        self._shown: FieldState | None = None
        self.editor: QLineEdit | Segments | Choice
        self.unit: Choice | None = None
        beside: list[Item] = []
        if isinstance(item, NumberInput):
            usual = f"{'Usually' if item.seen.usual else 'Developed on'} {item.seen_text}"
            is_limit = item.seen.usual and item.seen.highest in (item.maximum, item.below)
            usual = item.seen_text if compact or is_limit else usual
            self.editor = line_edit(item.title, "" if item.other_units else usual)
            self.editor.textEdited.connect(enter)
            if item.other_units:
                self.unit = Choice(
                    f"Unit of {item.label}", named(unit.name for unit in item.units), "Unit"
                )
                self.unit.setFixedWidth(106 if compact else 118)
                self.unit.picked.connect(choose_unit)
            beside = [self.unit or caption(item.unit)] if item.unit else []
        else:
            letters = sum(len(level) + 3 for level in item.levels)
            few = len(item.levels) <= 6 and letters <= (22 if compact else 38)
            self.editor = (
                Segments(item.label, item.levels)
                if few
                else Choice(item.label, named(item.levels), "Choose")
            )
            self.editor.picked.connect(enter)
            self.editor.installEventFilter(self)
        self.unknown = QCheckBox("?" if compact else "Unknown")
        self.unknown.setAccessibleName(f"{item.label} is unknown")
        self.unknown.setObjectName("unknown")
        self.unknown.clicked.connect(self._toggle_unknown)
        self.unknown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unknown.setToolTip("Unknown: show the range of results that it could mean. Or type ?")
        self.message = label(role="hint")
        self.help = icon_button(f"About {item.label}", self._toggle_help, "info")
        self.help.setToolTip(tip(item.help))
        self.help.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.help.setObjectName("help")
        self.editor.setAccessibleDescription(item.help)
        self._explanation = label(item.help, "hint")
        name = row((label(item.label, "strong"), 1), *[self.help] * bool(item.help), spacing=4)
        answer = row((self.editor, 1), *beside, spacing=6)
        if compact:
            line = row(panel(name, width=150), (answer, 1), self.unknown, spacing=6)
            self.setLayout(column(line, self._explanation, self.message, spacing=2))
        else:
            name.addWidget(self.unknown)
            self.setLayout(column(name, self._explanation, answer, self.message, spacing=2))
        self._compact = compact
        self._explanation.hide()
        # A model with its own level of that name has a better answer than a range.
        if isinstance(item, CategoryInput) and UNKNOWN in map(fold, item.levels):
            self.unknown.hide()

    def show_state(self, state: FieldState) -> None:
        if state is self._shown:  # Each key would otherwise redraw the whole form.
            return
        self._shown = state
        self.unknown.setChecked(fold(state.text) in (UNKNOWN, "?"))
        if isinstance(self.editor, QLineEdit):
            if self.editor.text() != state.text:
                self.editor.setText(state.text)
            set_role(self.editor, "invalid" if state.invalid else "")
        else:
            self.editor.select(state.text)
        if self.unit:
            self.unit.select(state.unit)
        self.message.setText(state.message)
        self.message.setVisible(bool(state.message) or not self._compact)
        set_role(
            self.message,
            "hint-error" if state.invalid else "hint-warning" if state.message else "hint",
        )

    def focusInEvent(self, _event: QFocusEvent) -> None:
        self.editor.setFocus()  # As a focus proxy, it would trap Tab inside the form.

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """A list of levels takes ? and Delete as a line edit would."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        clears = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if clears or event.text() == "?":
            self._enter("" if clears else UNKNOWN)
            return True
        return False

    def _toggle_help(self) -> None:
        self._explanation.setVisible(self._explanation.isHidden())

    def _toggle_unknown(self) -> None:
        self._enter(UNKNOWN if self.unknown.isChecked() else "")
