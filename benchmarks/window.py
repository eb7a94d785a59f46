"""How quick the real window is: python benchmarks/window.py (under Xvfb, if there is no screen)."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

METHODS = "logistic", "forest"

# Each ends once its window has been painted, and the time is that of the whole process.
UNTIL_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
class Watcher(QObject):
    def eventFilter(self, _watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
def watched(_app, loop=QApplication.exec):
    watcher = Watcher()
    for window in QApplication.topLevelWidgets():
        window.installEventFilter(watcher)
    loop()
QApplication.exec = watched
"""
EMPTY = f"""{UNTIL_PAINTED}
app = QApplication([])
window = QMainWindow()
window.resize(1366, 768)
window.show()
app.exec()
"""
CLINPRED = f"""
from clinpred_desktop.__main__ import load_scoring, main
load_scoring()  # As main does, before anything has imported Qt.
{UNTIL_PAINTED}
main()
"""


def launch() -> None:
    # As an installation has it, and as both sides' libraries do.
    compileall.compile_dir(Path(__file__).parents[1] / "clinpred_desktop", quiet=1)
    times = {EMPTY: [], CLINPRED: []}
    for _ in range(21):
        for script, taken in times.items():
            began = time.perf_counter()
            subprocess.run([sys.executable, "-c", script], check=True)
            taken.append(time.perf_counter() - began)
    empty, ours = (statistics.median(taken[1:]) for taken in times.values())
    print(f"Launch: {ours:.3f} s, against {empty:.3f} s for an empty window: {ours / empty:.2f}x")


def keys(app, window, title: str, values: dict[str, str], edited: str) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    assess = window.go("Assess")
    assess.case.use(window.session.clinic.library.named(title))
    for name, text in values.items():
        assess.case.enter(name, text)
    editor, taken = assess.fields[edited].editor, []
    for tab in range(3):
        assess.result.tabs.setCurrentIndex(tab)
        QTest.qWait(200)
        for stroke in range(200):
            before, began = assess.case.assessment, time.perf_counter()
            editor.setSelection(len(editor.text()) - 1, 1)
            QTest.keyClick(editor, Qt.Key(Qt.Key.Key_0 + (stroke + 1) % 10))
            for _ in range(2):  # The layout, then the paint.
                app.processEvents()
            taken.append(1000 * (time.perf_counter() - began))
            assert assess.case.assessment not in (None, before)
    middle, slow = statistics.median(taken), statistics.quantiles(taken, n=100)[-1]
    print(
        f"Key to result, {title}, {len(values)} inputs: median {middle:.1f} ms, 99% {slow:.1f} ms"
    )


class Stalls:
    """The longest time for which the window could not answer."""

    def __init__(self, app) -> None:
        self._app = app

    def during(self, what: str, action, finished) -> None:
        began = last = time.perf_counter()
        action()
        longest, settled = 0.0, None
        while settled is None or last - settled < 0.5:
            self._app.processEvents()
            longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
            settled = settled or (last if finished() else None)
            time.sleep(0.002)
        print(f"{what}: {settled - began:.2f} s, longest stall {1000 * longest:.0f} ms")


def large_sheet(app, window, path: Path) -> None:
    from PySide6.QtCore import Qt

    build, stalls = window.go("Build"), Stalls(app)
    sheet, preview = build.build.sheet, build.data.page.preview
    stalls.during(f"Open {path.name}", lambda: build.open_file(path), lambda: not sheet.job.busy)
    bar, taken = preview.view.verticalScrollBar(), []
    for step in range(200):
        began = time.perf_counter()
        bar.setValue(bar.maximum() // 2 + 3 * step)  # As the wheel does.
        app.processEvents()
        taken.append(1000 * (time.perf_counter() - began))
    print(f"Scroll: median {statistics.median(taken):.1f} ms a step, slowest {max(taken):.1f} ms")

    def first_row() -> str:
        return preview.cells.headerData(0, Qt.Orientation.Vertical)

    sort = preview.view.horizontalHeader().sectionClicked
    stalls.during("Sort", lambda: sort.emit(1), lambda: first_row() != "2")
    rows = preview.cells.rowCount
    stalls.during(
        "Filter", lambda: preview.filter.setText("> 1"), lambda: rows() < len(sheet.table)
    )


def explorer(app, window, rows: int = 100_000) -> None:
    """From a move of the mouse to the end of the paint, with each chart in turn."""
    import numpy as np
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from clinpred_desktop.evaluation.binary import BinarySample
    from clinpred_desktop.evaluation.follow_up import FollowUp
    from clinpred_desktop.evaluation.performance import Basis, Evaluation
    from clinpred_desktop.evaluation.survival import SurvivalSample
    from clinpred_desktop.ui.thresholds.dialog import ExplorerDialog

    random = np.random.default_rng(8)
    risks = random.beta(1, 3, rows)
    times, ends = random.exponential(-1 / np.log1p(-risks)), random.uniform(0, 3, rows)
    samples = {
        "yes or no": BinarySample(times <= 1, risks),
        "time to event": SurvivalSample(FollowUp(np.minimum(times, ends), times <= ends), 1, risks),
    }
    for kind, sample in samples.items():
        evaluation = Evaluation(Basis.EXTERNAL, "", {}, sample)
        dialog = ExplorerDialog(window, window.session, None, evaluation, "invented", print)
        Stalls(app).during(f"Open the explorer, {kind}", dialog.open, dialog.track.isEnabled)
        for name, chart in dialog.charts.buttons.items():
            chart.click()
            taken, used = [], time.process_time()
            QTest.mousePress(dialog.track, Qt.MouseButton.LeftButton, pos=QPoint(20, 40))
            for x in range(30, 630, 6):
                before, began = dialog.explorer.stop, time.perf_counter()
                QTest.mouseMove(dialog.track, QPoint(x, 40))
                for _ in range(2):  # The layout, then the paint.
                    app.processEvents()
                taken.append(1000 * (time.perf_counter() - began))
                assert dialog.explorer.stop is not before
            QTest.mouseRelease(dialog.track, Qt.MouseButton.LeftButton)
            used = 1000 * (time.process_time() - used) / len(taken)
            middle, slow = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
            print(f"Drag, {name}: median {middle:.1f} ms, 95% {slow:.1f} ms, CPU {used:.1f} ms")
        dialog.reject()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CLINPRED_HOME"] = scratch
        launch()
        folder = Path(scratch)
        write = (
            "from cohorts import cohort; import sys;"
            "cohort(1_000_000, 19, 5).to_csv(sys.argv[1] + '/million.csv', index=False);"
            "cohort(100_000, 19, 6).to_excel(sys.argv[1] + '/100k.xlsx', index=False);"
            "cohort(2000, 20, 7).to_csv(sys.argv[1] + '/twenty.csv', index=False)"
        )
        subprocess.run(
            [sys.executable, "-c", write, scratch], cwd=Path(__file__).parent, check=True
        )
        names = [f"x{number}" for number in range(1, 21)]
        fit = ["fit", folder / "twenty.csv", "--outcome", "event", "--event", "1", "--spline", "x1"]
        command = [sys.executable, "-m", "clinpred_desktop", *fit, "--predictor", *names]
        for method in METHODS:
            rest = ["--method", method, "--name", method, "--out", folder / f"{method}.clinpred"]
            subprocess.run([*command, *rest], check=True, stdout=subprocess.DEVNULL)

        from clinpred_desktop.ui.app import start

        app, window = start()
        keys(app, window, "whickham", {"age": "50", "smoker": "Yes"}, "age")
        asah = {"age": "50", "gender": "Male", "wfns": "2", "s100b": "0.25", "ndka": "14"}
        keys(app, window, "asah", asah, "age")
        for method in METHODS:
            window.open_file(folder / f"{method}.clinpred")
            keys(app, window, method, dict.fromkeys(names, "1") | {"x1": "0.50"}, "x1")
        explorer(app, window)
        for name in ("million.csv", "100k.xlsx"):
            large_sheet(app, window, folder / name)
        window.close()


if __name__ == "__main__":
    main()
