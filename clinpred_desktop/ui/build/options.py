"""The rest of a recipe: how it is validated, and how it is tuned."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import ValidationError
from PySide6.QtWidgets import QLayout, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.recipe import Recipe, Validation
from clinpred_desktop.scoring.outcomes import NumberOutcome
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.build.question_model import QuestionViewModel
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    column,
    label,
    line_edit,
    named,
    row,
    titled,
)
from clinpred_desktop.values import number_text, parse_number, parse_risk

_SCHEMES = [
    ("Automatic", None),
    ("Cross-validation", "cv"),
    ("Bootstrap, corrected for optimism", "bootstrap"),
    ("Bootstrap, out of bag", "out-of-bag"),
    ("Leave one out", "loo"),
    ("Leave one site out", "site"),
    ("Forward in time", "time"),
]
# Each field's title, and what a blank stands for.
_FIELDS = {
    "validation.folds": ("Folds", "10"),
    "validation.repeats": ("Repeats", "By size"),
    "validation.resamples": ("Resamples", "Usual"),
    "validation.test_share": ("Keep back for a final test (%)", "None"),
    "base_rate": ("True base rate (%), if case-control", "The sample's own"),
    "seed": ("Seed", "1"),
    "tuning.penalties": ("Penalties to try", "The usual path"),
    "tuning.mix": ("Elastic net: share of LASSO", "0.5"),
    "tuning.widths": ("Predictors tried at a split", "√p and p/2"),
    "tuning.node_sizes": ("Smallest node to split", "2"),
    "tuning.leaves": ("Smallest leaf", "5; 20"),
    "tuning.trees": ("Trees", "500"),
    "tuning.folds": ("Folds for tuning", "10, or out of bag"),
    "tuning.repeats": ("Repeats for tuning", "1"),
}
_PERCENTS = "validation.test_share", "base_rate"
_LISTS = "tuning.penalties", "tuning.widths", "tuning.node_sizes", "tuning.leaves"
_LIMITS = {"ge": "{} or more", "gt": "more than {}", "le": "{} or less", "lt": "less than {}"}
_NEEDS = {"cv": ("validation.folds", "validation.repeats"), "bootstrap": ("validation.resamples",)}


def _remedy(broken: Mapping[str, Any], scale: int) -> str:
    for limit, words in _LIMITS.items():
        if limit in broken:
            return f"Make it {words.format(number_text(scale * broken[limit]))}."
    if "max_length" in broken:
        return f"Give up to {broken['max_length']} values."
    return "Type a whole number."


def option_notes(recipe: Recipe) -> list[str]:
    """What this dialog has changed, which would otherwise be out of sight."""
    validation, notes = recipe.validation, []
    if validation.scheme:
        scheme = next(title for title, key in _SCHEMES if key == validation.scheme)
        by = f", by {validation.column}" if validation.column else ""
        notes.append(f"Scheme: {scheme.lower()}{by}.")
    if recipe.base_rate is not None:
        rate = number_text(100 * recipe.base_rate)
        notes.append(f"The sample is taken as case-control, with a true base rate of {rate}%.")
    if recipe.tuning.model_dump(exclude_defaults=True):
        notes.append("Tuning follows the settings under More options.")
    return notes


class OptionsDialog(Dialog):
    def __init__(self, parent: QWidget, question: QuestionViewModel) -> None:
        super().__init__(parent, "More options")
        self._question, table, options = question, question.sheet.table, question.options
        assert table is not None
        self._mark = question.sheet.session.mark
        validation = options.get("validation", Validation())
        self.fields = {key: line_edit(*_FIELDS[key], self._text(key)) for key in _FIELDS}
        self.scheme, self.by = (
            Choice("Scheme", _SCHEMES),
            Choice("Column of sites or dates", prompt="Choose"),
        )
        self.scheme.select(validation.scheme)
        self.scheme.picked.connect(self._show_scheme)
        self.patient = Choice("Patient column")
        names = [c.name for c in table.columns if c.kind is not Kind.YES_NO]
        patient = question.prepared.recipe.patient if question.prepared else options.get("patient")
        self.patient.offer([("Each row is a different patient", None), *named(names)], patient)
        self.by.offer(named([validation.column] if validation.column else []), validation.column)
        self.fields["base_rate"].setEnabled(
            question.outcome is None or question.outcome.kind == "binary"
        )
        left = column(
            label("Validation", "heading"),
            titled("Scheme", self.scheme),
            self._row("validation.folds", "validation.repeats", "validation.resamples"),
            titled("Column of sites or dates", self.by),
            titled("Patient column", self.patient),
            self._row("validation.test_share"),
            self._row("base_rate"),
            STRETCH,
        )
        right = column(
            label("Tuning", "heading"),
            label("Put semicolons or spaces between the values to try.", "hint"),
            self._row("tuning.penalties", "tuning.mix"),
            self._row("tuning.widths", "tuning.trees"),
            self._row("tuning.node_sizes", "tuning.leaves"),
            label("A leaf of fewer than five patients could give one of them away.", "hint"),
            self._row("tuning.folds", "tuning.repeats"),
            self._row("seed"),
            STRETCH,
        )
        self.lay_out(row((left, 4), (right, 5), spacing=28), action="Use these", width=860)
        self._show_scheme()

    def submit(self) -> None:
        if self.by.isEnabled() and self.by.value is None:
            raise UserError("This scheme needs a column of sites or dates.", "Choose one.")
        values: dict[str, dict[str, Any]] = {
            "validation": {"scheme": self.scheme.value, "column": self.by.value},
            "tuning": {},
            "": {},
        }
        for key, editor in self.fields.items():
            if editor.isEnabled() and editor.text().strip(" ;"):
                part, _, name = key.rpartition(".")
                values[part][name] = self._read(key, editor.text())
        try:
            given = {
                "outcome": NumberOutcome(column=""),
                "predictors": (),
                **values.pop(""),
                **values,
            }
            recipe = Recipe.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(part for part in problem["loc"] if isinstance(part, str))
            remedy = _remedy(problem.get("ctx", {}), 100 if key in _PERCENTS else 1)
            raise UserError(f"“{_FIELDS[key][0]}” cannot be that.", remedy) from None
        options = {
            name: getattr(recipe, name) for name in ("validation", "tuning", "base_rate", "seed")
        }
        self._question.set_options(options | {"patient": self.patient.value})
        self.accept()

    def _row(self, *keys: str) -> QLayout:
        return row(*((titled(_FIELDS[key][0], self.fields[key]), 1) for key in keys))

    def _text(self, key: str) -> str:
        part, _, name = key.rpartition(".")
        holder = self._question.options.get(part)
        given = {} if part else self._question.options
        if holder:
            given = holder.model_dump(exclude_defaults=True)
        if given.get(name) is None:
            return ""
        values = np.ravel(given[name]) * (100 if key in _PERCENTS else 1)
        return "; ".join(number_text(value, 12).replace(".", self._mark) for value in values)

    def _read(self, key: str, text: str) -> object:
        try:
            if key in _PERCENTS:
                return parse_risk(text, self._mark)
            if key in _LISTS:
                # A comma could be a penalty's decimal mark. The other lists are of whole numbers.
                gaps = r",\s+|[;\s]+" if key == "tuning.penalties" else r"[,;\s]+"
                parts = re.split(gaps, text.strip(" ;,"))
                return [parse_number(part, mark=self._mark) for part in parts]
            return parse_number(text, mark=self._mark)
        except UserError as error:
            raise UserError(f"{_FIELDS[key][0]}: {error.cause}", error.remedy) from None

    def _show_scheme(self) -> None:
        scheme, table = self.scheme.value, self._question.sheet.table
        assert table is not None
        used = _NEEDS.get("bootstrap" if scheme == "out-of-bag" else scheme or "cv", ())
        for key in (key for keys in _NEEDS.values() for key in keys):
            self.fields[key].setEnabled(key in used)
        kinds = {
            "time": (Kind.DATE, Kind.NUMBER),
            "site": [k for k in Kind if k.can_predict or k is Kind.IDENTIFIER],
        }
        self.by.offer(
            named(c.name for c in table.columns if c.kind in kinds.get(scheme, ())), self.by.value
        )
        self.by.setEnabled(scheme in kinds)
