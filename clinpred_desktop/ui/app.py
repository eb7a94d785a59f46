"""Starting the window."""

import os
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication

from clinpred_desktop import __version__
from clinpred_desktop.files import home
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.main_window import MainWindow
from clinpred_desktop.ui.widgets import facts, label


def start() -> tuple[QApplication, MainWindow]:
    # A worker must not keep the interpreter from the window for the usual 5 ms at each call.
    sys.setswitchinterval(0.0005)
    os.environ["MPLCONFIGDIR"] = str(home() / "cache")
    app = QApplication(["clinpred", "-style", "Fusion"])
    app.setApplicationName("ClinPred")
    app.setApplicationVersion(__version__)
    window = MainWindow()
    sys.excepthook = lambda kind, _error, trace: report_fault(window, kind, trace)
    window.show_fitted()
    return app, window


def open_window(path: Path | None = None) -> int:
    app, window = start()
    if path:
        window.open_file(path)
    return app.exec()


def report_fault(
    window: MainWindow, kind: type[BaseException], trace: TracebackType | None
) -> None:
    """Says where it happened, and not the error's own message, which may quote a patient's data."""
    places = [f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in traceback.extract_tb(trace)]
    print(kind.__name__, *places, sep="\n", file=sys.stderr)
    if window.findChild(Dialog, "fault") is None:
        dialog = Dialog(window, "Something went wrong")
        dialog.setObjectName("fault")
        dialog.lay_out(
            label(
                "ClinPred could not finish that step. What you entered is "
                "still here. Please report this:"
            ),
            facts(
                [
                    ("Version", __version__),
                    ("Fault", kind.__name__),
                    ("Where", "\n".join(places[-6:])),
                ]
            ),
        )
        dialog.open()
