"""Colours and type, and a painter with the few strokes that the pictures share."""

from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QGuiApplication,
    QPainter,
    QPen,
)

from clinpred_desktop.files import RESOURCES

FONT_FILES = [RESOURCES / "fonts" / f"Inter-{weight}.otf" for weight in ("Regular", "SemiBold")]


@dataclass(frozen=True)
class Ink:
    page: str
    surface: str
    sunken: str
    line: str
    edge: str  # Round inputs.
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_wash: str
    raises: str
    warning: str
    warning_wash: str
    error: str
    error_wash: str
    what_if: str
    what_if_wash: str
    ramp: tuple[str, str, str]  # From the lowest band to the highest. Bands are always named too.
    shades: tuple[str, ...]  # For lines that share a chart. They differ in their dashes too.

    def band(self, index: int, count: int) -> QColor:
        place = 2 * index / max(1, count - 1)
        low = min(1, int(place))
        a, b = (QColor(colour).getRgbF() for colour in self.ramp[low : low + 2])
        return QColor.fromRgbF(*(x + (y - x) * (place - low) for x, y in zip(a, b, strict=True)))  # type: ignore[call-overload]


LIGHT = Ink(
    page="#f3f5f7",
    surface="#ffffff",
    sunken="#f3f5f7",
    line="#e1e6ea",
    edge="#b7c2ca",
    text="#1b2730",
    muted="#5a6872",
    accent="#0b6e75",
    on_accent="#ffffff",
    accent_wash="#e2f1f1",
    raises="#b85c14",
    warning="#7a4300",
    warning_wash="#fff3dc",
    error="#b3261e",
    error_wash="#fdecea",
    what_if="#6b3fb5",
    what_if_wash="#f1ebfb",
    ramp=("#cfe6e6", "#fbe7b5", "#f5bfa6"),
    shades=("#0b6e75", "#b85c14", "#6b3fb5", "#1f64b8", "#a8326e", "#5a6872"),
)
DARK = Ink(
    page="#12171b",
    surface="#1b2228",
    sunken="#242d34",
    line="#2f3a42",
    edge="#53626d",
    text="#e6ecf0",
    muted="#9dabb5",
    accent="#4fc3c7",
    on_accent="#08272a",
    accent_wash="#173a3e",
    raises="#f0a05a",
    warning="#f5c673",
    warning_wash="#3a2f17",
    error="#ff9c94",
    error_wash="#43211f",
    what_if="#c3a6f7",
    what_if_wash="#2e2547",
    ramp=("#24494c", "#5c4d22", "#74402d"),
    shades=("#4fc3c7", "#f0a05a", "#c3a6f7", "#7db4f5", "#f291bf", "#9dabb5"),
)


@cache
def _windowless_application() -> QGuiApplication:
    return QGuiApplication(["clinpred", "-platform", "offscreen"])


@cache
def load_fonts() -> None:
    """Qt draws no text without an application, which a command has not started."""
    if QGuiApplication.instance() is None:
        _windowless_application()
    for path in FONT_FILES:
        QFontDatabase.addApplicationFont(str(path))


def typeface(size: int, *, bold: bool = False) -> QFont:
    font = QFont("Inter")
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Unhinted, text has the same width on the screen, in a PDF and in an enlarged image.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Inter's alternative glyphs stand for no letter in a PDF, so a copied "-0.15" would be "0.15".
    font.setFeature(QFont.Tag("calt"), 0)
    return font


@lru_cache(maxsize=4096)
def text_width(text: str, size: int, *, bold: bool = False) -> float:
    return QFontMetricsF(typeface(size, bold=bold)).horizontalAdvance(text)


class Brush:
    def __init__(self, painter: QPainter, ink: Ink) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # Or a line that starts with an Arabic name would have its figures in reverse order.
        painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.painter, self.ink = painter, ink
        self._fonts: dict[tuple[int, bool], tuple[QFont, QFontMetricsF]] = {}

    def _use(self, size: int, bold: bool, colour: str) -> QFontMetricsF:
        if (size, bold) not in self._fonts:
            font = typeface(size, bold=bold)
            self._fonts[size, bold] = font, QFontMetricsF(font)
        font, metrics = self._fonts[size, bold]
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        return metrics

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        size: int = 11,
        *,
        bold: bool = False,
        anchor: float = 0,
        room: float | None = None,
    ) -> None:
        """One line, centred on `y`. `anchor` is 0 to start at `x`, 0.5 to centre, 1 to end."""
        metrics = self._use(size, bold, colour)
        if room is not None and text_width(text, size, bold=bold) > room:
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        left = x - anchor * text_width(text, size, bold=bold) if anchor else x
        self.painter.drawText(QPointF(left, y + 0.36 * size), text)

    def paragraph(
        self, area: QRectF, text: str, colour: str, size: int, *, bold: bool = False
    ) -> float:
        """Wrapped to the area's width, from its top. Gives the height that it took."""
        self._use(size, bold, colour)
        flags = Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip
        self.painter.drawText(area, flags, text)
        return self.painter.boundingRect(area, flags, text).height()

    def line(
        self,
        x1: float,
        y1: float,
        x2: float,
        y2: float,
        colour: str,
        width: float = 1,
        *,
        dashed: bool = False,
    ) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(QColor(colour), width, style, Qt.PenCapStyle.FlatCap))
        self.painter.drawLine(QPointF(x1, y1), QPointF(x2, y2))

    def box(self, area: QRectF, colour: str | QColor, radius: float = 0) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawRoundedRect(area, radius, radius)

    def dot(self, x: float, y: float, radius: float, fill: str, outline: str) -> None:
        self.painter.setPen(QPen(QColor(outline), 2))
        self.painter.setBrush(QColor(fill))
        self.painter.drawEllipse(QPointF(x, y), radius, radius)
