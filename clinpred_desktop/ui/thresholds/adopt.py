"""Saying which band starts at the chosen threshold, and why."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import edge_text, standing_alone
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.widgets import Banner, Choice, column, label, line_edit, panel, titled
from clinpred_desktop.workflows.banding import (
    AFRESH,
    Decision,
    caution_for,
    places_in,
    start_for,
)

Adopt = Callable[[Decision], object]
_DRAFT = "This makes a new version, which is a draft until it is approved. The present one stays."


class AdoptDialog(Dialog):
    def __init__(
        self, parent: QWidget, model: Model, decision: Decision, adopt: Adopt, *, saved: bool
    ) -> None:
        """A model that is `saved` gets a new version."""
        start = edge_text(model, start_for(model, decision.chosen.threshold))
        super().__init__(parent, f"Use the threshold of {standing_alone(model, start)}")
        self._decision, self._adopt = decision, adopt
        self.place = Choice("The band that starts here")
        self.place.offer(places_in(model), decision.place)
        self.place.picked.connect(self._follow_place)
        self.name = line_edit("Name of the new band")
        self.action = line_edit("Action", "What the clinician should do")
        self._new = panel(column(titled("Its name", self.name), titled("Its action", self.action)))
        self.why = line_edit("Reason", "Optional, as in: agreed at the stroke meeting")
        caution = Banner()
        self.lay_out(
            titled("The band that starts here", self.place),
            caution,
            self._new,
            titled(
                "Why",
                self.why,
                f"The model will keep this, and say that it was {decision.chosen.reason}. "
                "Name no patient.",
            ),
            *[label(_DRAFT, "hint") for _ in range(saved)],
            action="Make the version" if saved else "Use it",
            width=520,
        )
        caution.say(caution_for(model), "warning")
        self._follow_place(decision.place)

    def _follow_place(self, place: int) -> None:
        self._new.setVisible(place <= AFRESH)
        if not self.name.isModified():
            self.name.setText("Higher risk" if place == AFRESH else "")

    def submit(self) -> None:
        said = replace(
            self._decision,
            place=self.place.value,
            name=self.name.text(),
            action=self.action.text(),
            why=self.why.text(),
        )
        self._adopt(said)
        self.accept()
