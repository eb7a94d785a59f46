"""What a typed-in model will ask about a patient."""

import re
from contextlib import suppress
from itertools import pairwise

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.definitions import PRIOR, YES_NO, InputDefinition
from clinpred_desktop.scoring.equation import SCORE, SUM
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.values import fold, level_key, tidy, yes_or_no
from clinpred_desktop.wording import capitalised, quoted
from clinpred_desktop.workflows.faults import Blank, Faults, needed
from clinpred_desktop.workflows.typing_in.draft import (
    CATEGORY,
    EQUATIONS,
    NUMBER,
    POINTS,
    YES_OR_NO,
    Draft,
    Table,
    filled,
)
from clinpred_desktop.workflows.typing_in.spans import read_span
from clinpred_desktop.workflows.typing_in.term_names import REFERENCE, inputs_in

_LONGEST_NAME = 100


def read_inputs(
    draft: Draft, faults: Faults
) -> tuple[dict[str, InputDefinition], dict[str, list[float]]]:
    """The inputs, and the knots of those that have a spline."""
    inputs: dict[str, InputDefinition] = {}
    knots = {}
    for at, (name, label, kind, unit, values, knot_text) in filled(draft.inputs):
        with faults.at("inputs", at):
            _check_name(needed(name, "this input a name"), list(inputs))
            made = InputDefinition(name=name, label=label or capitalised(name))
            if kind == CATEGORY:
                made = made.replace(levels=_levels(name, values))
            elif kind == YES_OR_NO:
                made = made.replace(levels=YES_NO)
            elif kind == NUMBER:
                low, high = _range(draft, name, values)
                made = made.replace(unit=unit, usual=(low, high), minimum=0 if low >= 0 else None)
                knots[name] = _knots(draft, knot_text)
            else:
                raise Blank(f"Say what kind of input {name} is.")
            inputs[name] = made
    if not filled(draft.inputs):
        with faults.at("inputs"):
            raise Blank("List the inputs.", "They can be found from what you have typed.")
    return inputs, knots


def found_inputs(draft: Draft) -> Table:
    """The rows that are there already, and a guess at each that is lacking."""
    if draft.form in EQUATIONS:
        named = inputs_in([term for _, (term, _) in filled(draft.terms) if term])
        guesses = {name: _from_terms(levels) for name, levels in named.items()}
    else:
        table = draft.points if draft.form == POINTS else draft.ratios
        guesses = {
            name: _from_answers(draft, [row[0] for _, row in rows])
            for name, rows in by_input(table).items()
        }
    rows = [row for _, row in filled(draft.inputs)]
    had = {fold(row[0]) for row in rows}
    return rows + [
        [name, capitalised(name.replace("_", " ")), kind, "", "; ".join(levels), ""]
        for name, (kind, levels) in guesses.items()
        if name and fold(name) not in had
    ]


def by_input(table: Table) -> dict[str, list[tuple[int, list[str]]]]:
    """A row with no input named belongs to the one above. A row with no answer is for Yes."""
    groups: dict[str, list[tuple[int, list[str]]]] = {}
    name = ""
    for at, (named, answer, *numbers) in filled(table):
        name = next((known for known in groups if fold(known) == fold(named)), named) or name
        groups.setdefault(name, []).append((at, [answer or YES_NO[1], *numbers]))
    return groups


def _from_terms(levels: list[str]) -> tuple[str, list[str]]:
    if len(levels) == 1 and yes_or_no(levels[0]) is not None:
        return YES_OR_NO, []
    return (CATEGORY, [REFERENCE, *levels]) if levels else (NUMBER, [])


def _from_answers(draft: Draft, answers: list[str]) -> tuple[str, list[str]]:
    if all(yes_or_no(answer) is not None for answer in answers):
        return YES_OR_NO, []
    with suppress(UserError):
        spans = [read_span(answer, draft.mark) for answer in answers]
        if any(span.low != span.high for span in spans):
            return NUMBER, []
    return CATEGORY, answers


def _check_name(name: str, earlier: list[str]) -> None:
    if fold(name) in (SUM, SCORE, PRIOR, *map(fold, earlier)):
        raise UserError(f"The name {quoted(name)} is taken.", "Use another, here and in the terms.")
    if "`" in name or len(name) > _LONGEST_NAME:
        raise UserError(f"{quoted(name)} cannot be a name.", "Use a short one, in plain words.")


def _levels(name: str, text: str) -> list[str]:
    levels = [tidy(level) for level in text.split(";") if level.strip()]
    if REFERENCE in levels:
        raise Blank(f"Replace {REFERENCE} with the level of {name} that has no term.")
    if not 2 <= len(set(map(level_key, levels))) == len(levels) <= MOST_LEVELS:
        raise UserError(f"Give each level of {name} once, as in “Never; Former; Current”.")
    if re.search('["“”]', text):
        raise UserError("A level cannot hold quotation marks.", "Leave them out.")
    return levels


def _range(draft: Draft, name: str, text: str) -> tuple[float, float]:
    with suppress(UserError):
        span = read_span(text, draft.mark)
        if 0 < span.high - span.low < 1e100:
            return span.low, span.high
    problem = UserError if text else Blank
    raise problem(f"Give the range of {name} that the model is for, as in “18 to 90”.")


def _knots(draft: Draft, text: str) -> list[float]:
    knots = [draft.number(knot, "a knot") for knot in re.split(r"[;\s]+|, ", text) if knot]
    if knots and (len(knots) < 3 or any(a >= b for a, b in pairwise(knots))):
        raise UserError(
            "A spline needs three or more rising knots.", "Write them as in 30; 50; 70."
        )
    return knots
