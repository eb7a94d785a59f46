from threading import Event

from clinpred_desktop.errors import Cancelled
from clinpred_desktop.workflows import simulate


def test_the_study_runs_from_models(user, monkeypatch):
    monkeypatch.setattr(simulate, "_CHECK_ROWS", 1000)
    user.click(user.go("Models").study)
    dialog = user.dialog("Simulation study")
    user.type(dialog.weight, "0")
    user.click(dialog.primary)
    user.sees("from 0.001 to 1000", dialog)
    user.type(dialog.weight, "1")
    user.click(dialog.primary)
    report = user.dialog("Choosing a model")
    user.sees("the common cut is 50.0%", report)
    user.sees("The scores are invented", report)
    assert not user.dialogs("Simulation study")


def test_cancel_stops_it(user, monkeypatch):
    started, stopped = Event(), Event()

    def endless(_, progress):
        started.set()
        while not stopped.wait(0.01):
            try:
                progress(0.5)
            except Cancelled:
                stopped.set()
                raise

    monkeypatch.setattr(simulate, "simulate", endless)
    user.click(user.go("Models").study)
    dialog = user.dialog("Simulation study")
    user.click(dialog.primary)
    user.until(started.is_set)
    assert dialog.bar.isVisible()
    user.click(dialog.cancel)
    user.until(stopped.is_set)
    assert not user.dialogs()
