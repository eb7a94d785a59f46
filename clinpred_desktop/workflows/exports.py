"""Keeping a report in the library, and writing it to a file."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable, write_atomically
from clinpred_desktop.library.library import Library
from clinpred_desktop.reports.content import Report
from clinpred_desktop.scoring.model import Model

if TYPE_CHECKING:
    from clinpred_desktop.reports.pictures.files import Drawing


def check_report_path(path: Path, *sources: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".pdf"):
        raise UserError(
            f"A report is an Excel workbook or a PDF, and {path.name} is neither.",
            "End the name with .xlsx or .pdf.",
        )
    check_writable(path, *sources)


def save_report(report: Report, path: Path) -> None:
    """The name's ending chooses the format."""
    check_report_path(path)
    if path.suffix.lower() == ".pdf":
        from clinpred_desktop.reports.pdf import to_bytes
    else:
        from clinpred_desktop.reports.excel import to_bytes
    write_atomically(path, to_bytes(report))


def save_drawing(drawing: "Drawing", path: Path) -> None:
    formats: dict[str, Callable[[], bytes]] = {
        ".png": drawing.png,
        ".svg": drawing.svg,
        ".pdf": drawing.pdf,
    }
    if path.suffix.lower() not in formats:
        raise UserError(f"{path.name} is not a picture.", "End the name with .png, .svg or .pdf.")
    write_atomically(path, formats[path.suffix.lower()]())


def keep_report(library: Library, model: Model, report: Report) -> None:
    library.add_report(model, report.without_cells().model_dump_json().encode())


def kept_reports(library: Library, model: Model) -> list[Report]:
    reports = []
    for data in library.reports(model):
        with suppress(ValidationError):  # A report can be made again; the model is what matters.
            reports.append(Report.model_validate_json(data))
    return reports
