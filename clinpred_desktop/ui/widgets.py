"""The small parts that every place is built from. All of them show users' text as text."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from clinpred_desktop.ui import theme

STRETCH = None
STATUS_CHIPS = {
    "draft": "chip-warning",
    "approved": "chip-good",
    "suspended": "chip-error",
    "retired": "chip-error",
}
# A widget or layout; one with its share of the spare room; a gap in pixels; or STRETCH.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
Box = TypeVar("Box", bound=QBoxLayout)


def set_role(widget: QWidget, role: str) -> None:
    """Picks the widget's look from resources/window.qss."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)
            # Or a frame would keep the padding of its old role.
            QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """A tooltip is taken for HTML if it looks like it, so it is always made HTML."""
    return f"<p>{text.replace('&', '&amp;').replace('<', '&lt;')}</p>"


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap and "chip" not in role)
    made.setProperty("role", role)
    if made.wordWrap():
        made.setMinimumWidth(1)  # Or one long word would widen the whole window.
    return made


def caption(text: str, role: str = "muted") -> QLabel:
    return label(text, role, wrap=False)


def button(
    text: str, action: Callable[[], object] | None, role: str = "", icon: str = "", keys: str = ""
) -> QPushButton:
    made = QPushButton(f" {literal(text)}" if icon and text else literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.setAccessibleName(text)
    if action:
        made.clicked.connect(lambda: action())
    if icon:
        made.setIconSize(QSize(16, 16))
        theme.set_icon(made, icon)
    if keys:
        # Not setShortcut, which clicks a tenth of a second late, after the next key may have come.
        QShortcut(QKeySequence(keys), made, made.click)
        made.setToolTip(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText))
    return made


def icon_button(name: str, action: Callable[[], object], icon: str) -> QPushButton:
    made = button("", action, "quiet", icon)
    made.setAccessibleName(name)
    made.setToolTip(tip(name))
    return made


def menu_button(
    text: str, icon: str, actions: dict[str, Callable[[], object]], role: str = ""
) -> QPushButton:
    made = button(text, None, role, icon)
    menu = QMenu(made)
    for name, action in actions.items():
        menu.addAction(name, action)
    made.setMenu(menu)
    return made


def line_edit(
    name: str, placeholder: str = "", text: str = "", *, secret: bool = False
) -> QLineEdit:
    made = QLineEdit(text, placeholderText=placeholder, maxLength=200)
    made.setAccessibleName(name)
    made.setCursorPosition(0)
    if secret:
        made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


def fill(box: Box, items: Iterable[Item], spacing: int | None = None, margin: int = 0) -> Box:
    if spacing is not None:
        box.setSpacing(spacing)
        box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if isinstance(part, QWidget):
            box.addWidget(part, share)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        elif part is None:
            box.addStretch(1)
        else:
            box.addSpacing(part)
    return box


def row(*items: Item, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return fill(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return fill(QVBoxLayout(), items, spacing, margin)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            # Focus would otherwise fall to some other field, and the next keys with it.
            focused, parent = QApplication.focusWidget(), widget.parentWidget()
            if focused and parent and (focused is widget or widget.isAncestorOf(focused)):
                parent.setFocus()
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def refill(box: QBoxLayout, items: Iterable[Item]) -> None:
    clear(box)
    fill(box, items)


def panel(layout: QLayout, role: str = "", width: int = 0) -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    if width:
        made.setFixedWidth(width)
    return made


def card(*items: Item, width: int = 0, spacing: int = 8, margin: int = 16) -> QFrame:
    return panel(column(*items, spacing=spacing, margin=margin), "card", width)


def scrolling(content: QWidget | QLayout) -> QScrollArea:
    inner = content if isinstance(content, QWidget) else panel(content)
    inner.setObjectName("scrolled")
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(inner)
    inner.setAutoFillBackground(False)
    return area


def titled(title: str, field: QWidget | QLayout, hint: str = "") -> QVBoxLayout:
    """A field under its name."""
    return column(
        label(title, "strong"), field, *([label(hint, "hint")] if hint else []), spacing=4
    )


def spaced_grid(across: int, down: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(across)
    grid.setVerticalSpacing(down)
    return grid


def facts(items: Iterable[tuple[str, str]]) -> QGridLayout:
    grid = spaced_grid(20, 9)
    for index, (name, text) in enumerate(items):
        value = label(text)
        value.setAlignment(Qt.AlignmentFlag.AlignTop)
        value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        grid.addWidget(caption(name), index, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(value, index, 1)
    grid.setColumnStretch(1, 1)
    return grid


def centred(text: str, role: str = "") -> QLabel:
    made = label(text, role)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def emblem(icon: str, size: int = 40) -> QLabel:
    made = centred("")
    made.setPixmap(theme.picture(icon, theme.GREY, size))
    return made


class Banner(QLabel):
    """A message beside its cause. It takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setMinimumWidth(1)
        self.hide()

    def say(self, message: object = "", role: str = "error") -> None:
        set_role(self, role)
        self.setText(str(message or ""))
        self.setVisible(bool(message))


class Choice(QComboBox):
    """A list to pick from. `picked` fires only for the user's own choice."""

    picked = Signal(object)

    def __init__(
        self, name: str, options: Iterable[tuple[str, Any]] = (), prompt: str = ""
    ) -> None:
        super().__init__(placeholderText=prompt, maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores the style sheet.
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMinimumWidth(60)  # Or its prompt would push a narrow form out of its card.
        self._values: list[Any] = []
        self.offer(options)
        self.activated.connect(self._announce)

    def offer(self, options: Iterable[tuple[str, Any]], current: Any = None) -> None:
        pairs = list(options)
        self._values = [value for _, value in pairs]
        self.clear()
        self.addItems([text for text, _ in pairs])
        self.select(current)

    def select(self, value: Any) -> None:
        fallback = -1 if self.placeholderText() else 0
        self.setCurrentIndex(self._values.index(value) if value in self._values else fallback)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(520, self.view().sizeHintForColumn(0) + 36))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a form must not change its answers.

    def _announce(self) -> None:
        self.picked.emit(self.value)


def named(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


class Segments(QFrame):
    """A few options side by side, as one stop for Tab. Arrows or a first letter pick one."""

    picked = Signal(object)

    def __init__(self, name: str, options: Sequence[str]) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.value: str | None = None
        self.buttons = {o: button(o, partial(self._pick, o)) for o in options}
        for made in self.buttons.values():
            made.setCheckable(True)
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(*self.buttons.values(), spacing=2, margin=2))

    def select(self, value: str | None) -> None:
        self.value = value if value in self.buttons else None
        self.setAccessibleDescription(self.value or "")
        for option, made in self.buttons.items():
            made.setChecked(option == value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        options = list(self.buttons)
        at = options.index(self.value) if self.value else -1
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Space: 1}.get(
            Qt.Key(event.key())
        )
        typed = event.text().casefold()
        later = options[at + 1 :] + options[: at + 1]
        if step:
            self._pick(options[(at + step) % len(options) if at >= 0 else 0])
        elif match := typed and next((o for o in later if o.casefold().startswith(typed)), None):
            self._pick(match)
        else:
            super().keyPressEvent(event)

    def _pick(self, option: str) -> None:
        self.select(option)
        self.setFocus()
        self.picked.emit(option)
