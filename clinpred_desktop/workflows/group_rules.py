"""A validation's groups in the model's own terms: its inputs, their levels and their units."""

from dataclasses import replace
from typing import Any

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.describing import describe_input
from clinpred_desktop.fitting.recipe import Predictor
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.envelope import coordinates
from clinpred_desktop.scoring.formulas import compiled
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.syntax import as_name
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.values import number_text
from clinpred_desktop.workflows.gathering import Applied
from clinpred_desktop.workflows.grouping import Factor, Group, Grouping
from clinpred_desktop.workflows.matching import match_inputs, usual_label
from clinpred_desktop.workflows.validate import Validated


class GroupRules:
    def __init__(self, validated: Validated, grouping: Grouping) -> None:
        subject, self._judged = validated.rows.subject, validated.judged
        assert isinstance(subject, Applied)
        self.model, self._grouping, self._cohort = subject.model, grouping, validated.rows.cohort
        self.cases, self.added = dict(self._cohort.cases), list[Input]()
        self._given = dict(validated.rows.as_given)
        matches = match_inputs(self.model, self._judged.table, subject.sources)
        inputs = {m.column.name: self.model.input(n) for n, m in matches.items() if m.column}
        self._inputs = [inputs.get(f.column.name) or self._add(f) for f in grouping.factors]

    def condition(self, group: Group) -> str:
        """It is tried on the rows, and must pick out just those of the group."""
        remedy = "Group by other cuts, or by one of the model's inputs as the model has it."
        if not group.recorded:
            raise UserError(f"{group.name} is not a kind of patient.", "Give it the common cut.")
        parts = zip(self._inputs, self._grouping.factors, group.classes, strict=True)
        when = " and ".join(self._clause(*part) for part in parts)
        levels = {i.name: i.levels if isinstance(i, CategoryInput) else () for i in self._inputs}
        if not np.array_equal(np.flatnonzero(compiled(when, levels)(self._given) == 1), group.rows):
            raise UserError(f"The model's inputs cannot tell who is in {group.name}.", remedy)
        return when

    def additions(self) -> dict[str, Any]:
        """The changes to the model that make it ask for whatever it lacks."""
        inputs, envelope = (*self.model.inputs, *self.added), self.model.envelope
        if envelope and self.added:  # They make no combination unusual.
            more = coordinates(self.added, self.cases).shape[1]
            envelope = envelope.replace(
                centre=np.pad(envelope.centre, (0, more)).tolist(),
                precision=np.pad(envelope.precision, (0, more)).tolist(),
            )
        return {"inputs": inputs, "envelope": envelope}

    def _values(self, factor: Factor) -> Floats:
        return factor.column.values[self._judged.positions]

    def _add(self, factor: Factor) -> Input:
        column = factor.column
        if column.kind is Kind.DATE:
            raise UserError("A policy cannot go by a date.", "Choose other subgroups.")
        if column.name in self.cases:
            raise UserError(
                f"The model has an input called {column.name}, which is not this column.",
                "Rename the column.",
            )
        values = self.cases[column.name] = self._given[column.name] = self._values(factor)
        if np.nanmin(values) == np.nanmax(values):
            raise UserError(f"{column.name} has only one value.", "Choose other subgroups.")
        levels = {column.name: column.levels} if column.kind.has_levels else {}
        item = describe_input(
            Predictor(column=column.name, label=usual_label(column), unit=column.typed.unit),
            replace(self._cohort, cases=self.cases, levels=levels),
        )
        self.added.append(item.replace(help="Asked only to choose the policy for this patient."))
        return item

    def _clause(self, item: Input, factor: Factor, at: int) -> str:
        name, given = as_name(item.name), self._given[item.name]
        known = ~np.isnan(given + self._values(factor))
        if isinstance(item, CategoryInput) or factor.column.kind is not Kind.NUMBER:
            seen = np.unique(given[known & (factor.classes == at)])
            texts = [
                f'"{item.describe(v)}"' if isinstance(item, CategoryInput) else number_text(v)
                for v in seen
            ]
            return f"({' or '.join(f'{name} = {text}' for text in texts) or 0})"
        # The sheet may have it in another unit, which is a straight line away.
        scale, offset = np.polyfit(self._values(factor)[known], given[known], 1)
        cuts = [number_text(round(offset + scale * cut, 9), 12) for cut in factor.cuts]
        bounds = [f"{name} >= {cut}" for cut in cuts[:at][-1:]]
        return " and ".join(bounds + [f"{name} < {cut}" for cut in cuts[at:][:1]])
