"""A case on one page, for a printer or a PDF."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from PySide6.QtCore import QBuffer, QMarginsF, QRectF
from PySide6.QtGui import QImage, QPagedPaintDevice, QPageLayout, QPageSize, QPainter, QPdfWriter

from clinpred_desktop.casebook.records import Assessment, Case
from clinpred_desktop.reports.case_note import PRACTICE, case_note, decision_lines
from clinpred_desktop.reports.model_facts import INTENDED_USE, model_facts
from clinpred_desktop.reports.pictures import risk_bar
from clinpred_desktop.reports.pictures.chances import chances_height, paint_chances
from clinpred_desktop.reports.pictures.drivers import drivers_height, paint_drivers
from clinpred_desktop.reports.pictures.fagan import fagan_height, paint_fagan
from clinpred_desktop.reports.pictures.ink import LIGHT, Brush, load_fonts
from clinpred_desktop.reports.pictures.nomogram import NomogramPicture
from clinpred_desktop.reports.pictures.tally import paint_tally, tally_height
from clinpred_desktop.scoring.additive import additive_parts
from clinpred_desktop.scoring.findings import can_start, has_findings, steps_of
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.tally import Tally, has_points
from clinpred_desktop.wording import local_time

_WIDTH = 760


@dataclass(frozen=True)
class CasePage:
    model: Model
    assessment: Assessment
    patient: str
    case: Case | None

    def note(self) -> str:
        return case_note(self.assessment, self.patient, self.case, practice=self.model.example)

    def pdf(self) -> bytes:
        load_fonts()
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setTitle("Risk assessment")
        writer.setCreator("ClinPred")
        self.print_on(writer)
        return bytes(buffer.data().data())

    def print_on(self, device: QPagedPaintDevice) -> bool:
        device.setPageMargins(QMarginsF(16, 14, 16, 14), QPageLayout.Unit.Millimeter)
        # A long case is laid out wider and printed smaller, so that nothing is ever cut off.
        width, shape = float(_WIDTH), 0.98 * device.height() / device.width()
        trial = QImage(1, 1, QImage.Format.Format_RGB32)
        with QPainter(trial) as painter:
            while _Page(Brush(painter, LIGHT), self, width).paint() > width * shape:
                width *= 1.05
        painter = QPainter()
        if not painter.begin(device):
            return False
        painter.scale(device.width() / width, device.width() / width)
        _Page(Brush(painter, LIGHT), self, width).paint()
        return painter.end()


class _Page:
    def __init__(self, brush: Brush, content: CasePage, width: float) -> None:
        self._brush, self._content, self._width = brush, content, width
        self._y = 0.0

    def paint(self) -> float:
        content, ink = self._content, LIGHT
        shown, case = content.assessment, content.case
        model = content.model.for_patient(shown.known)
        self._write("Risk assessment", ink.accent, 22, bold=True)
        self._write(f"{shown.model_title} · {shown.status.text}", ink.text, 14)
        when = local_time(case.at if case else datetime.now(UTC))
        self._write(f"Patient: {content.patient or 'not named'} · {when}", ink.text, 14)
        self._write(shown.status.warning, ink.error, 14, bold=True)
        if model.example:
            self._write(PRACTICE, ink.warning, 13, bold=True)

        self._heading("Result")
        self._write(shown.headline, ink.accent, 30, bold=True, after=0)
        self._write(shown.interval, ink.muted, 12)
        self._write(shown.sentence, ink.text, 16, after=12)
        self._place(
            risk_bar.bar_height(model) + 6,
            lambda: risk_bar.paint_risk_bar(
                self._brush, self._width, model, shown.figure, ink.accent
            ),
        )
        self._place(
            chances_height(model),
            lambda: paint_chances(self._brush, self._width, model, shown, ink.accent),
        )
        self._write(shown.band_text * model.has_bands, ink.text, 14, bold=True)
        for text, colour in [
            (shown.action, ink.text),
            (shown.steadiness, ink.muted),
            *((n.text, ink.warning) for n in shown.notices),
        ]:
            self._write(text, colour, 13)

        self._heading("Decision")
        for line in decision_lines(case) if case else ["No decision has been recorded."]:
            self._write(line, ink.text, 13)
        if shown.entered:
            self._values()
        if model.inputs or has_findings(model):
            self._working()
        self._heading("About the model")
        for name, text in model_facts(model):
            if name not in ("The event", "Inputs", "Bands"):
                self._write(f"{name}: {text}", ink.muted, 11, after=2)
        self._write(INTENDED_USE, ink.muted, 11)
        return self._y

    def _values(self) -> None:
        shown, brush = self._content.assessment, self._brush
        self._heading("Values")
        for start in range(0, len(shown.entered), 3):
            self._y += 4 + max(
                brush.paragraph(
                    QRectF(column * self._width / 3, self._y, self._width / 3 - 12, 0),
                    f"{item.label}: {item.text}",
                    LIGHT.text,
                    13,
                )
                for column, item in enumerate(shown.entered[start : start + 3])
            )

    def _working(self) -> None:
        model, known, brush = self._content.model, self._content.assessment.known, self._brush
        if has_points(model):
            self._heading("Points")
            tally = Tally(model)
            self._place(
                tally_height(tally),
                lambda: paint_tally(brush, self._width, tally, known, LIGHT.accent),
            )
        elif not can_start(model, known):
            return
        elif has_findings(model):
            self._heading("Probability nomogram")
            steps = steps_of(model, known)
            area = QRectF(0, 0, self._width, fagan_height(len(steps.steps)))
            self._place(area.height(), lambda: paint_fagan(brush, area, steps, None, LIGHT.accent))
        elif "" in additive_parts(model):
            nomogram = Nomogram(model, case=known)
            picture = NomogramPicture(nomogram, nomogram.axes(known), self._width, 300)
            if picture.height < 900:  # A taller one would shrink the page past reading.
                self._heading("Nomogram")
                self._place(picture.height, lambda: picture.paint(brush, known))
        elif len(known) == len(model.inputs):
            self._heading("What drives it")
            self._place(
                drivers_height(model, 8), lambda: paint_drivers(brush, self._width, model, known, 8)
            )

    def _place(self, height: float, paint: Callable[[], None]) -> None:
        self._brush.painter.translate(0, self._y)
        paint()
        self._brush.painter.translate(0, -self._y)
        self._y += height

    def _heading(self, text: str) -> None:
        self._brush.line(0, self._y + 8, self._width, self._y + 8, LIGHT.line)
        self._y += 16
        self._write(text.upper(), LIGHT.muted, 11, bold=True)

    def _write(
        self, text: str, colour: str, size: int, *, bold: bool = False, after: int = 4
    ) -> None:
        if text:
            area = QRectF(0, self._y, self._width, 0)
            self._y += self._brush.paragraph(area, text, colour, size, bold=bold) + after
