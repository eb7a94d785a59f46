"""Pictures along which the threshold can be dragged."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from clinpred_desktop.ui.assess.canvases import Canvas

_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_Home: -1000,
    Qt.Key.Key_End: 1000,
}


class DragCanvas(Canvas):
    dragged = Signal(float)  # To this risk.
    stepped = Signal(int)

    def __init__(self, name: str, height: int, axis: Callable[[QRectF], QRectF]) -> None:
        """`axis` gives the part of the whole area that its axis of risk spans."""
        super().__init__(name, height)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._axis, self._end = axis, 0.0

    def reach(self, end: float) -> None:
        """The risk at the right of its axis, or 0 while its axis is not one of risk."""
        if end != self._end:
            self._end = end
            self.setCursor(Qt.CursorShape.SizeHorCursor if end else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._end and event.buttons() & Qt.MouseButton.LeftButton:
            axis = self._axis(QRectF(self.rect()))
            self.dragged.emit(self._end * (event.position().x() - axis.left()) / axis.width())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(steps)
        else:
            super().keyPressEvent(event)
