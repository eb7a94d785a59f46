"""A report as A4 pages. Qt's painter draws them in memory, on any thread and with no display."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPageSize, QPainter

from clinpred_desktop.reports.content import Block, Charts, Facts, Report, Table, Text
from clinpred_desktop.reports.pdf_strips import Strip, height_of, leading_in, paginated, paragraph
from clinpred_desktop.reports.pdf_tables import facts_strips, table_strips
from clinpred_desktop.reports.pictures.chart import ChartPicture, least_height
from clinpred_desktop.reports.pictures.files import contents, open_buffer, pdf_writer
from clinpred_desktop.reports.pictures.ink import LIGHT, Brush, load_fonts, text_width
from clinpred_desktop.reports.pictures.nomogram import NomogramPicture, blank_nomogram
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram

# In pixels, at 96 to the inch.
_MARGIN, _WIDTH, _DEPTH, _FOOTER = 52, 690, 1000, 1082
_CHART_SCALE, _NOMOGRAM_SCALE = 0.8, 0.85
_TALLEST_PICTURE = 860  # Which leaves room for a heading above it.


def to_bytes(report: Report) -> bytes:
    load_fonts()
    scale = 1.0
    # A single page is laid out wider and printed smaller, so that nothing is ever cut off.
    while report.one_page and scale * height_of(_strips(report, _WIDTH / scale)) > _DEPTH:
        scale *= 0.97
    pages = paginated(_strips(report, _WIDTH / scale), _DEPTH / scale)
    buffer = open_buffer()
    writer = pdf_writer(buffer, report.title, QPageSize(QPageSize.PageSizeId.A4))
    with QPainter(writer) as painter:
        brush = Brush(painter, LIGHT)
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            painter.resetTransform()
            painter.translate(_MARGIN, _MARGIN)
            painter.scale(scale, scale)
            for strip in page:
                if strip.paint:
                    strip.paint(brush)
                painter.translate(0, strip.height)
            painter.resetTransform()
            painter.translate(_MARGIN, 0)
            _paint_footer(brush, report, f"Page {number} of {len(pages)}")
    return contents(buffer)


def _paint_footer(brush: Brush, report: Report, page: str) -> None:
    brush.line(0, _FOOTER - 12, _WIDTH, _FOOTER - 12, LIGHT.line, 0.7)
    brush.text(_WIDTH, _FOOTER, page, LIGHT.muted, 9, anchor=1)
    room = _WIDTH - text_width(page, 9) - 24
    title = " ".join(report.title.split())
    brush.text(0, _FOOTER, title, LIGHT.muted, 9, bold=True, room=room)
    brush.text(0, _FOOTER + 13, report.subtitle, LIGHT.muted, 9, room=_WIDTH)


def _strips(report: Report, width: float) -> list[Strip]:
    size = 22 if len(report.title) < 90 else 17
    strips = [
        *paragraph(report.title, width, LIGHT.text, size, bold=True),
        *paragraph(report.subtitle, width, LIGHT.muted, 12),
    ]
    if report.status and report.status.warning:
        strips += paragraph(report.status.warning, width, LIGHT.error, 12, bold=True)
    for section in report.sections:
        rule = Strip(7, lambda brush: brush.line(0, 2, width, 2, LIGHT.accent, 1.2))
        title = paragraph(section.title, width, LIGHT.accent, 17, bold=True)
        strips += leading_in([Strip(8), rule] if report.one_page else [Strip(20), *title, rule])
        for at, block in enumerate(section.blocks):
            before = section.blocks[at - 1] if at else None
            # A title and its opening words are never left alone at the foot of a page.
            if (at == 1 and isinstance(before, Text)) or _belong_together(before, block):
                strips[-2:] = leading_in(strips[-2:])
            strips += _block_strips(block, width)
    return strips


def _belong_together(before: Block | None, block: Block) -> bool:
    """Words stay with the table or picture after them, and a note with the one before."""
    if isinstance(block, Text):
        return block.style == "note" and isinstance(before, Table | Charts)
    return isinstance(before, Text) and before.style != "warning"


def _block_strips(block: Block, width: float) -> list[Strip]:
    if isinstance(block, Text):
        return _text_strips(block, width)
    if isinstance(block, Facts):
        return [*facts_strips(block, width), Strip(7)]
    if isinstance(block, Table):
        return [Strip(3, keep=True), *table_strips(block, width), Strip(9)]
    if isinstance(block, Charts):
        return [Strip(6, keep=True), _charts_strip(block, width), Strip(10)]
    return [Strip(6, keep=True), *_nomogram_strips(block.model, width), Strip(10)]


def _text_strips(text: Text, width: float) -> list[Strip]:
    if text.style == "heading":
        lines = paragraph(text.text, width, LIGHT.text, 13, bold=True)
        return leading_in([Strip(7), *lines, Strip(2)])
    if text.style == "warning":
        lines = paragraph(text.text, width, LIGHT.warning, 12, indent=10)
        return [*map(_barred, lines), Strip(6)]
    colour, size = (LIGHT.muted, 11) if text.style == "note" else (LIGHT.text, 12)
    return [*paragraph(text.text, width, colour, size), Strip(5)]


def _barred(line: Strip) -> Strip:
    """A caution must stand out on a black and white printer too."""

    def paint(brush: Brush) -> None:
        brush.box(QRectF(0, 0, 2.5, line.height + 0.2), LIGHT.raises)
        if line.paint:
            line.paint(brush)

    return replace(line, paint=paint)


def _scaled(
    height: float, scale: float, pictures: Sequence[tuple[float, Callable[[Brush], None]]]
) -> Strip:
    """Each picture comes with its distance from the left."""

    def paint(brush: Brush) -> None:
        for left, picture in pictures:
            brush.painter.save()
            brush.painter.scale(scale, scale)
            brush.painter.translate(left, 0)
            picture(brush)
            brush.painter.restore()

    return Strip(height * scale, paint)


def _charts_strip(block: Charts, width: float) -> Strip:
    height = max([320, *map(least_height, block.charts)])
    scale = min(_CHART_SCALE, _TALLEST_PICTURE / height)
    share = width / scale / max(1, len(block.charts))
    if len(block.charts) == 1 and not block.charts[0].sideways:
        share *= 0.7
    pictures = [ChartPicture(chart, share - 8, height) for chart in block.charts]
    return _scaled(height, scale, [(at * share, one.paint) for at, one in enumerate(pictures)])


def _nomogram_strips(model: Model, width: float) -> list[Strip]:
    """One that is taller than a page is continued, with its scales on each part."""
    nomogram, wide = Nomogram(model), width / _NOMOGRAM_SCALE
    axes = nomogram.axes()

    def strip(picture: NomogramPicture) -> Strip:
        scale = min(_NOMOGRAM_SCALE, _TALLEST_PICTURE / picture.height)
        return _scaled(picture.height, scale, [(0, lambda brush: picture.paint(brush, {}))])

    whole = blank_nomogram(nomogram, axes, wide)
    parts = 1 + int(whole.height * _NOMOGRAM_SCALE / (1.1 * _TALLEST_PICTURE))
    each = -(-len(axes) // parts) or 1
    starts, strips = range(0, len(axes), each), []
    for number, at in enumerate(starts, 1):
        if len(starts) > 1:
            words = f"Part {number} of {len(starts)}. Add up the points from every part."
            strips += leading_in(paragraph(words, width, LIGHT.warning, 12, bold=True))
        strips.append(strip(blank_nomogram(nomogram, axes[at : at + each], wide)))
    return strips
