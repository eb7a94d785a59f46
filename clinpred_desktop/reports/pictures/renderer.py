"""A matplotlib renderer whose strokes a QPainter replays, so that a page keeps lines and text."""

from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainterPath, QPen

from clinpred_desktop.reports.pictures.ink import Brush, text_width

DPI = 96
Stroke = Callable[[Brush], None]


class Recorder(RendererBase):
    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.strokes: list[Stroke] = []
        self._width, self._height = width, height
        self._flip = Affine2D().scale(1, -1).translate(0, height)

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._width, self._height

    def points_to_pixels(self, points: Any) -> Any:
        return points * DPI / 72

    def _type(self, font: FontProperties) -> tuple[int, bool]:
        return round(self.points_to_pixels(font.get_size())), font.get_weight() != "normal"

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: object
    ) -> tuple[float, float, float]:
        size, bold = self._type(prop)
        return text_width(s, size, bold=bold), size, 0.22 * size

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: object = False,
        mtext: object = None,
    ) -> None:
        (size, bold), colour = self._type(prop), to_hex(gc.get_rgb())

        def write(brush: Brush) -> None:
            brush.painter.save()
            brush.painter.translate(x, y)
            brush.painter.rotate(-angle)
            brush.text(0, -0.36 * size, s, colour, size, bold=bold)  # Here y is the baseline.
            brush.painter.restore()

        self.strokes.append(write)

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        outline, clip = QPainterPath(), None
        # A dashed line to a far-off point takes an age to draw.
        within = None if rgbFace is not None else (0, 0, self._width, self._height)
        steps: dict[Any, Callable[..., None]] = {
            Path.MOVETO: outline.moveTo,
            Path.LINETO: outline.lineTo,
            Path.CURVE3: outline.quadTo,
            Path.CURVE4: outline.cubicTo,
            Path.CLOSEPOLY: lambda *_: outline.closeSubpath(),
        }
        for points, code in path.iter_segments(transform + self._flip, clip=within):
            steps[code](*points.tolist())
        if (box := gc.get_clip_rectangle()) is not None:
            clip = QRectF(box.x0, self._height - box.y1, box.width, box.height)
        fill = QBrush() if rgbFace is None else QBrush(QColor.fromRgbF(*rgbFace))
        self.strokes.append(partial(_trace, outline, self._pen(gc), fill, clip))

    def _pen(self, gc: GraphicsContextBase) -> QPen:
        if not (width := gc.get_linewidth()):
            return QPen(Qt.PenStyle.NoPen)
        pen = QPen(QColor.fromRgbF(*gc.get_rgb()), self.points_to_pixels(width))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if (dashes := gc.get_dashes()[1]) is not None:
            pen.setDashPattern([length / width for length in dashes])  # type: ignore[union-attr,operator,misc]
        return pen


def _trace(path: QPainterPath, pen: QPen, fill: QBrush, clip: QRectF | None, brush: Brush) -> None:
    painter = brush.painter
    painter.save()
    if clip is not None:
        painter.setClipRect(clip.adjusted(-1, -1, 1, 1), Qt.ClipOperation.IntersectClip)
    painter.setPen(pen)
    painter.setBrush(fill)
    painter.drawPath(path)
    painter.restore()
