"""Typed coefficients and their link, as parts of a definition."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.definitions import InputDefinition, checked_covariance
from clinpred_desktop.scoring.equation import Item
from clinpred_desktop.scoring.formulas import compiled
from clinpred_desktop.scoring.outcomes import MOST_HORIZONS
from clinpred_desktop.scoring.syntax import Node, parse
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import quoted
from clinpred_desktop.workflows.faults import Blank, Faults, needed
from clinpred_desktop.workflows.typing_in.draft import (
    LINEAR,
    LOGISTIC,
    SURVIVAL,
    Draft,
    filled,
)
from clinpred_desktop.workflows.typing_in.pasting import read_covariance
from clinpred_desktop.workflows.typing_in.term_names import formula_of, is_intercept


def equation(
    draft: Draft,
    inputs: Mapping[str, InputDefinition] | None,
    knots: Mapping[str, list[float]],
    faults: Faults,
) -> dict[str, Any]:
    """While the inputs have faults they are None, and only the numbers are checked."""
    parts: dict[str, Any] = {"terms": _terms(draft, inputs, knots, faults)}
    if draft.form == SURVIVAL:
        return parts | _survival(draft, faults)
    parts["results"] = ["expit(sum)" if draft.form == LOGISTIC else "sum"]
    with faults.at("residual_sd"):
        if draft.form == LINEAR and (draft.residual_sd.strip() or draft.covariance.strip()):
            sd = draft.number(draft.residual_sd, "the residual SD, which an interval needs")
            if sd <= 0:
                raise UserError("An SD is above 0.", "Correct it, or leave it empty.")
            parts["residual_sd"] = sd
    with faults.at("covariance"):
        if draft.covariance.strip():
            names = [term for _, (term, _) in filled(draft.terms)]
            parts["covariance"] = read_covariance(draft, names)
            checked_covariance(parts["covariance"], len(names))
    return parts


def _terms(
    draft: Draft,
    inputs: Mapping[str, InputDefinition] | None,
    knots: Mapping[str, list[float]],
    faults: Faults,
) -> list[Item]:
    levels = {name: item.levels for name, item in (inputs or {}).items()}
    terms: dict[Node, Item] = {}
    rows = filled(draft.terms)
    for at, (term, text) in rows:
        with faults.at("terms", at):
            coefficient = _coefficient(draft, needed(term, "this term a name"), text)
            if inputs is None:
                continue
            formula = formula_of(term, levels, knots, draft.spline)
            compiled(formula, levels)
            if parse(formula) in terms:
                raise UserError(f"{quoted(term)} is here twice.", "Remove one of them.")
            terms[parse(formula)] = Item(formula=formula, coefficients=(coefficient,), label=term)
    with faults.at("terms"):
        if not rows:
            raise Blank("Type or paste the terms and their coefficients.")
        if draft.form != SURVIVAL and not any(is_intercept(term) for _, (term, _) in rows):
            raise Blank("There is no intercept.", "Add a term named Intercept, even if it is 0.")
    return list(terms.values())


def _coefficient(draft: Draft, term: str, text: str) -> float:
    if draft.form == SURVIVAL and is_intercept(term):
        raise UserError("A baseline survival takes the place of an intercept.", "Remove this row.")
    number = draft.number(text, f"the number for {term}")
    if draft.form == LINEAR or not draft.exponentiated:
        return number
    if number > 0:
        return math.log(number)
    if is_intercept(term):
        odds = number_text(math.exp(number), 6)
        raise UserError(
            "Beside odds ratios, the intercept is odds too.", f"For {text}, type {odds}."
        )
    raise UserError("A ratio is above 0.", "If these are coefficients, say so above.")


def _survival(draft: Draft, faults: Faults) -> dict[str, Any]:
    hazards: dict[float, float] = {}
    mean = 0.0
    with faults.at("time_unit"):
        needed(draft.time_unit, "the unit of time")
    for at, (time, text) in filled(draft.baseline):
        with faults.at("baseline", at):
            horizon = draft.number(time, "the horizon")
            if horizon <= 0 or horizon in hazards:
                raise UserError("Each horizon is above 0, and is given once.", "Correct it.")
            hazards[horizon] = _hazard(draft, draft.number(text, "the baseline at this horizon"))
    with faults.at("baseline"):
        if not 0 < len(filled(draft.baseline)) <= MOST_HORIZONS:
            raise Blank(f"Give the baseline at 1 to {MOST_HORIZONS} horizons.")
        if any(early > late for (_, early), (_, late) in pairwise(sorted(hazards.items()))):
            raise UserError(
                "By this baseline, the risk would fall with time.",
                "Check whether it is a survival or a cumulative hazard.",
            )
    with faults.at("mean"):
        mean = draft.number(draft.mean.strip() or "0", "the mean")
    centred = f"sum - {mean!r}" if mean else "sum"
    return {
        "horizons": list(hazards),
        "time_unit": draft.time_unit,
        "results": [f"1 - exp(-{hazard!r} * exp({centred}))" for hazard in hazards.values()],
    }


def _hazard(draft: Draft, baseline: float) -> float:
    if draft.cumulative and baseline <= 0:
        raise UserError("A cumulative hazard is above 0.", "Correct it.")
    if not draft.cumulative and not 0 < baseline < 1:
        raise UserError("A survival is between 0 and 1.", "For 95%, type 0.95.")
    return baseline if draft.cumulative else -math.log(baseline)
