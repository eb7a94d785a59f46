"""The button that saves a chart as a picture."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QPushButton, QToolTip, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.reports.pictures.files import Drawing
from clinpred_desktop.ui import theme
from clinpred_desktop.ui.dialogs import Dialog, ask_save
from clinpred_desktop.ui.widgets import label, tip

_KINDS = "PNG image (*.png);;SVG drawing (*.svg);;PDF (*.pdf)"
_PURPOSE = "Save this chart as PNG, SVG or PDF"


class SaveButton(QPushButton):
    """It stays in the lower right corner of its `canvas`. With none, it goes in a layout."""

    def __init__(self, canvas: QWidget | None, drawing: Callable[[], Drawing]) -> None:
        super().__init__(canvas, autoDefault=False)
        self._drawing = drawing
        self.setProperty("role", "quiet")
        self.setStyleSheet("QPushButton { min-height: 22px; max-height: 22px; padding: 0; }")
        self.setFixedWidth(26)
        self.setIconSize(QSize(15, 15))
        self.setAccessibleName(_PURPOSE)
        self.setToolTip(_PURPOSE)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        theme.set_icon(self, "download")
        self.clicked.connect(self._save)
        if canvas:
            canvas.installEventFilter(self)

    def eventFilter(self, canvas: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(canvas, QWidget):
            self.setGeometry(canvas.width() - 26, canvas.height() - 22, 26, 24)
        return False

    def _save(self) -> None:
        from clinpred_desktop.workflows.exports import save_drawing

        drawing = self._drawing()
        if not (path := ask_save(self.window(), "Save the chart", drawing.title[:80], _KINDS)):
            return
        try:
            save_drawing(drawing, path)
        except UserError as error:
            dialog = Dialog(self, "The chart was not saved")
            dialog.lay_out(label(str(error)))
            dialog.open()
        else:
            QToolTip.showText(self.mapToGlobal(self.rect().center()), tip(f"Wrote {path.name}."))
