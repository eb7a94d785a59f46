"""Retake the pictures in docs/images from the real window, with the bundled examples."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from clinpred_desktop.ui.app import start

IMAGES = Path(__file__).parent / "images"


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        wait(0.1)
    wait(3)  # For the charts.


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
    build.data.examples["asah"].click()
    wait_for(lambda: build.build.question.prepared)
    build.onward.click()
    build.build.question.set_option("method", None)
    wait_for(lambda: build.build.question.prepared)
    build.onward.click()
    wait_for(lambda: build.comparing.chosen)
    window.grab().save(str(IMAGES / "compare.png"))

    build.onward.click()
    wait_for(lambda: build.build.built)
    window.grab().save(str(IMAGES / "build.png"))
    window.session.close()
