"""A typed table of points or of likelihood ratios, as parts of a definition."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.definitions import PRIOR, YES_NO, InputDefinition
from clinpred_desktop.scoring.equation import SCORE, SUM, Item
from clinpred_desktop.scoring.syntax import as_name
from clinpred_desktop.scoring.worked_examples import agrees
from clinpred_desktop.values import fold, match_level, number_text, parse_risk
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.counts import read_share
from clinpred_desktop.workflows.faults import Blank, Faults, needed
from clinpred_desktop.workflows.typing_in.draft import Draft, filled
from clinpred_desktop.workflows.typing_in.inputs import by_input
from clinpred_desktop.workflows.typing_in.spans import Span, banded, read_span

Inputs = Mapping[str, InputDefinition]
ASKED_BASE_RATE = InputDefinition(
    name=PRIOR,
    label="Base rate in your setting",
    aliases=("base rate", "prevalence"),
    unit="%",
    above=0,
    below=100,
    usual=(0.1, 99),
    typical=10,
)


def points_table(draft: Draft, inputs: Inputs | None, faults: Faults) -> dict[str, Any]:
    terms, lowest, highest = [], 0.0, 0.0
    for name, rows in _groups(draft, "points", faults).items():
        answers = []
        for at, (answer, text) in rows:
            with faults.at("points", at):
                answers.append((answer, draft.number(text, "the points")))
        if inputs is None or len(answers) < len(rows):
            continue
        with faults.at("points", rows[0][0]):
            item = _input(name, inputs)
            if item.levels == YES_NO and len(answers) == 1:  # The other answer earns nothing.
                answers.append((YES_NO[match_level(answers[0][0], YES_NO) == 0], 0))
            terms.append(
                Item(formula=_lookup(draft, item, answers), coefficients=(1,), label=item.label)
            )
            lowest += min(points for _, points in answers)
            highest += max(points for _, points in answers)
    ends = None if faults else (round(lowest, 9), round(highest, 9))
    return {"form": "points", "terms": terms, "score": SUM} | _totals(draft, ends, faults)


def ratios_table(draft: Draft, inputs: Inputs | None, faults: Faults) -> dict[str, Any]:
    terms = []
    reaches: tuple[list[str], list[str]] = [], []  # From each log ratio to its two limits.
    limited = any(low or high for _, (*_, low, high) in filled(draft.ratios))
    for name, rows in _groups(draft, "ratios", faults).items():
        answers = []
        for at, (answer, *texts) in rows:
            with faults.at("ratios", at):
                answers.append((answer, _ratio(draft, texts, limited=limited)))
        if inputs is None or len(answers) < len(rows):
            continue
        with faults.at("ratios", rows[0][0]):
            item = _input(name, inputs)
            ratio = _lookup(draft, item, [(answer, found[0]) for answer, found in answers])
            terms.append(Item(formula=f"ln({ratio})", coefficients=(1,), label=item.label))
            for side, reach in enumerate(reaches if limited else (), 1):
                logs = [(answer, math.log(found[side] / found[0])) for answer, found in answers]
                reach.append(f"({_lookup(draft, item, logs)})^2")
    odds = f"logit({PRIOR} / 100) + {SUM}"
    parts: dict[str, Any] = {"form": "ratios", "terms": terms, "results": [f"expit({odds})"]}
    if limited:
        # Independent errors add as squares. For one finding, these are its own limits.
        down, up = (f"sqrt({' + '.join(reach)})" for reach in reaches)
        parts["bounds"] = f"expit({odds} - {down})", f"expit({odds} + {up})"
        parts["caveats"] = ["The interval takes the base rate as certain."]
    if draft.base_rate.strip():
        with faults.at("base_rate"):
            parts["base_rate"] = parse_risk(draft.base_rate, draft.mark)
            parts["variables"] = {PRIOR: number_text(100 * parts["base_rate"], 12)}
    return parts


def _groups(draft: Draft, place: str, faults: Faults) -> dict[str, list[tuple[int, list[str]]]]:
    groups = by_input(getattr(draft, place))
    with faults.at(place):
        if not groups:
            raise Blank(f"Type the {place} for each input's levels or bands.")
    return groups


def _input(name: str, inputs: Inputs) -> InputDefinition:
    needed(name, "this row its input")
    for item in inputs.values():
        if fold(item.name) == fold(name):
            return item
    raise UserError(f"{quoted(name)} is not an input.", "Add it under Inputs.")


def _lookup(draft: Draft, item: InputDefinition, answers: Sequence[tuple[str, float]]) -> str:
    """A formula that gives the number for the patient's level or band."""
    name = as_name(item.name)
    if item.usual:
        bands = [(read_span(answer, draft.mark), repr(number)) for answer, number in answers]
        return banded(name, bands, item.usual)
    numbers = {match_level(answer, item.levels): number for answer, number in answers}
    if None in numbers or not len(numbers) == len(answers) == len(item.levels):
        raise UserError(f"Give {item.name} one row for each of {listed(item.levels, most=12)}.")
    return " + ".join(
        f'{numbers[at]!r} * ({name} = "{level}")' for at, level in enumerate(item.levels)
    )


def _ratio(draft: Draft, texts: Sequence[str], *, limited: bool) -> list[float]:
    ratio = draft.number(texts[0], "the likelihood ratio")
    limits = [
        draft.number(text, "limits in every row, or in none") for text in texts[1:] if limited
    ]
    if min([ratio, *limits]) <= 0:
        raise UserError(
            "A ratio or limit of 0 would claim certainty.",
            "Work it out again with 0.5 added to each count.",
        )
    if limits and not limits[0] <= ratio <= limits[1]:
        raise UserError("The ratio is not between its limits.", "Correct one of them.")
    return [ratio, *limits]


def _totals(draft: Draft, ends: tuple[float, float] | None, faults: Faults) -> dict[str, Any]:
    rows = filled(draft.totals)
    counted = any(events or patients for _, (*_, events, patients) in rows)
    found: list[tuple[Span, list[str]]] = []  # The risk, and any limits.
    for at, (total, risk, events, patients) in rows:
        with faults.at("totals", at):
            span = read_span(needed(total, "the total"), draft.mark)
            if counted:
                found.append((span, _from_counts(draft, risk, events, patients)))
            else:
                found.append((span, [repr(parse_risk(needed(risk, "the risk"), draft.mark))]))
    with faults.at("totals"):
        if not rows:
            raise Blank("Give the risk for each total.")
        if ends and len(found) == len(rows):
            result, *bounds = (
                banded(SCORE, [(span, figures[at]) for span, figures in found], ends)
                for at in range(3 if counted else 1)
            )
            caveat = "The interval is for everyone with such a total, and not for one patient."
            return {"results": [result], "bounds": bounds or None, "caveats": [caveat] * counted}
    return {}


def _from_counts(draft: Draft, risk: str, events: str, patients: str) -> list[str]:
    needed(events and patients, "events and patients in every row, or in none")
    some, everyone = read_share(events, patients, draft.mark)
    if risk and not agrees(draft.printed(risk), 100 * some / everyone):
        raise UserError(
            f"{some} of {everyone} is {number_text(100 * some / everyone, 3)}%, not {risk}.",
            "Correct one of them, or leave the risk empty.",
        )
    return [
        f"{some} / {everyone}",
        f"wilson_lower({some}, {everyone})" if some else "0",
        f"wilson_upper({some}, {everyone})" if some < everyone else "1",
    ]
