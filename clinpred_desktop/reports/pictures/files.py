"""A picture as the bytes of a PNG, SVG or PDF file, in the light palette."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter

from clinpred_desktop.reports.pictures.ink import LIGHT, Brush

_DPI, _MARGIN = 96, 12


def open_buffer() -> QBuffer:
    """Qt says nothing when it cannot write to a path, so it is only ever given memory."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def contents(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, title: str, size: QPageSize) -> QPdfWriter:
    """It measures in the screen's pixels, from the corner of the paper."""
    writer = QPdfWriter(buffer)
    writer.setResolution(_DPI)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator("ClinPred")
    return writer


@dataclass(frozen=True)
class Drawing:
    title: str
    width: float
    height: float
    paint: Callable[[Brush], None]

    @property
    def _size(self) -> QSize:
        return QSize(round(self.width) + 2 * _MARGIN, round(self.height) + 2 * _MARGIN)

    def _paint_on(self, device: QPaintDevice, scale: int = 1) -> None:
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            painter.fillRect(QRectF(0, 0, self._size.width(), self._size.height()), LIGHT.surface)
            painter.translate(_MARGIN, _MARGIN)
            self.paint(Brush(painter, LIGHT))

    def png(self, sharpness: int = 4) -> bytes:
        image, buffer = QImage(self._size * sharpness, QImage.Format.Format_RGB32), open_buffer()
        self._paint_on(image, sharpness)
        per_metre = round(sharpness * _DPI / 0.0254)
        image.setDotsPerMeterX(per_metre)
        image.setDotsPerMeterY(per_metre)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return contents(buffer)

    def svg(self) -> bytes:
        from PySide6.QtSvg import QSvgGenerator

        # The default version of SVG cannot clip a curve to its axes.
        generator, buffer = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), open_buffer()
        generator.setOutputDevice(buffer)
        generator.setResolution(_DPI)
        generator.setSize(self._size)
        generator.setViewBox(QRectF(0, 0, self._size.width(), self._size.height()))
        generator.setTitle(self.title)
        generator.setDescription("Drawn by ClinPred")
        self._paint_on(generator)
        drawn = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", contents(buffer))  # Not XML.
        # Where Inter is not installed, a viewer would otherwise fall back on a serif face.
        return drawn.replace(b'font-family="Inter"', b'font-family="Inter, sans-serif"')

    def pdf(self) -> bytes:
        inches, buffer = QSizeF(self._size) / _DPI, open_buffer()
        size = QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        self._paint_on(pdf_writer(buffer, self.title, size))
        return contents(buffer)
