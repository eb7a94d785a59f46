"""A lead's decision to give some groups a policy of their own."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clinpred_desktop.reports.sections.policies import own_cut_text, per_thousand
from clinpred_desktop.reports.subgroup_words import cut_text
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    clear,
    column,
    label,
    line_edit,
    named,
    scrolling,
    spaced_grid,
    titled,
)
from clinpred_desktop.workflows.adopting import adopt, with_policies
from clinpred_desktop.workflows.validate import Validated

_EFFECT = (
    "This makes a new version of {model}, approved in your name, and the casebook logs who, when "
    "and why. Assess will ask for what it needs to tell a patient's group. Savings are "
    "cross-validated, in misses for each 1,000 patients."
)


class AdoptDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        validated: Validated,
        done: Callable[[Model], object],
    ) -> None:
        super().__init__(parent, "Adopt a policy by group")
        model, found = validated.model, validated.subgroups
        assert model is not None and found is not None and found.judging.threshold is not None
        self._session, self._validated, self._found, self._done = session, validated, found, done
        self._job, self._common = session.casebook_job(self), cut_text(found.judging.threshold)
        self.by = Choice("Groups", named(found.groupings))
        self.by.picked.connect(self._show_groups)
        self._grid = spaced_grid(16, 6)
        groups = scrolling(column(self._grid, STRETCH))
        groups.setFixedHeight(min(230, 42 * max(map(len, found.groupings.values()))))
        self.reason = line_edit("Reason")
        moved = f"The nearest threshold moves to {self._common} for everyone else too."
        self.lay_out(
            label(_EFFECT.format(model=model.title)),
            *([] if found.judging.threshold in model.starts else [label(moved, "warning")]),
            titled("Groups", self.by),
            groups,
            titled("Reason", self.reason, "It is kept in the model, so name no patient."),
            action="Adopt",
            width=760,
        )
        self.cancel.setDefault(True)  # A stray Enter must not approve anything.
        self._show_groups()

    def submit(self) -> None:
        chosen = {name: choice.value for name, choice in self.choices.items() if choice.value}
        version = with_policies(self._validated, self.by.value, chosen)
        library, reason = self._session.clinic.library, self.reason.text()
        self._session.ask(
            self._job,
            False,
            lambda book: adopt(book, library, version, reason),
            self._adopted,
            self.problem.say,
        )

    def _adopted(self, version: Model) -> None:
        self._session.library_changed.emit()
        self.accept()
        self._done(version)

    def _show_groups(self) -> None:
        clear(self._grid)
        self.choices: dict[str, Choice] = {}
        for index, group in enumerate(self._found.groupings[self.by.value]):
            options: list[tuple[str, str | None]] = [(f"The common cut, {self._common}", None)]
            if policies := self._found.policies.get(group.name):
                own, recalibrated = (
                    per_thousand(policy.saving).text(1)
                    for policy in (policies.own_cut, policies.recalibrated)
                )
                options += [
                    (f"Its own cut, {own_cut_text(policies.own_cut.cut)}: saves {own}", "own-cut"),
                    (f"Recalibrate: saves {recalibrated}", "recalibrate"),
                ]
            choice = self.choices[group.name] = Choice(f"Policy for {group.name}", options)
            choice.setEnabled(policies is not None)
            self._grid.addWidget(label(group.name), index, 0)
            self._grid.addWidget(choice, index, 1)
        self._grid.setColumnStretch(0, 2)
        self._grid.setColumnStretch(1, 3)
