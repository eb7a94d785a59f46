"""Retake the pictures in docs/images from the real window, with the bundled examples."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from clinpred_desktop.ui.app import start

IMAGES = Path(__file__).parent / "images"


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


with tempfile.TemporaryDirectory() as os.environ["CLINPRED_HOME"]:
    app, window = start()
    window.showNormal()
    window.resize(1366, 768)
    assess = window.go("Assess")
    assess.case.use(window.session.clinic.library.named("asah"))
    case = {"age": "62", "gender": "Female", "wfns": "4", "s100b": "0.48", "ndka": "14"}
    for name, text in case.items():
        assess.case.enter(name, text)
    wait(1)
    window.grab().save(str(IMAGES / "assess.png"))

    build = window.go("Build")
    for button in (build.data.examples["whickham"], build.onward, build.onward):
        button.click()
        wait(2)
    window.grab().save(str(IMAGES / "build.png"))
    window.close()
