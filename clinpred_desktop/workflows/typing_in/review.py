"""What a draft comes to: its faults, what it gives for its examples, and at last a model."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.definitions import Definition, InputDefinition, faults_named
from clinpred_desktop.scoring.arrays import Cases, repeated
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.inputs import Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.provenance import WorkedExample
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.scoring.worked_examples import (
    check_example,
    check_examples,
    example_case,
    figures_for,
)
from clinpred_desktop.values import number_text, parse_risk, tidy
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.faults import Faults, needed
from clinpred_desktop.workflows.typing_in.draft import (
    EQUATIONS,
    LINEAR,
    POINTS,
    RATIOS,
    SURVIVAL,
    Draft,
    Example,
    filled,
)
from clinpred_desktop.workflows.typing_in.equations import equation
from clinpred_desktop.workflows.typing_in.inputs import read_inputs
from clinpred_desktop.workflows.typing_in.tables import ASKED_BASE_RATE, points_table, ratios_table

TOTAL = "Total points"


@dataclass
class Review:
    faults: Faults = field(default_factory=Faults)
    inputs: list[Input] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # Of the figures that an example gives.
    given: dict[int, dict[str, str]] = field(default_factory=dict)  # By example, and by title.
    untested: list[str] = field(default_factory=list)  # Terms that are 0 in every example.
    model: Model | None = None  # Only once nothing is wrong.


def review(draft: Draft) -> Review:
    found = Review()
    words = _words(draft, found.faults)
    faults = Faults()  # Those that leave nothing to calculate with.
    inputs, parts = _arithmetic(draft, faults)
    found.inputs = [item.input() for item in inputs]
    bands = _bands(draft, faults)
    model = None
    if not faults:
        parts["caveats"] = [*filter(None, [tidy(draft.caveat)]), *parts.get("caveats", ())]
        with faults.at("inputs"), faults_named("The model"):
            definition = Definition.model_validate(words | parts | bands | {"inputs": inputs})
            model = _model(definition)
            _check_inputs(model)
    found.faults += faults
    if model and not faults:
        found.titles = _titles(model)
        examples = _examples(draft, model, found)
        with found.faults.at("examples"), faults_named("The model"):
            if len(examples) == len(draft.examples):
                checked = _checked_text(found.untested)
                model = _model(definition.replace(examples=examples, checked=checked))
                check_examples(model)
    found.model = None if found.faults else model
    return found


def _model(definition: Definition) -> Model:
    return definition.model("typed-in", datetime.now(UTC).replace(microsecond=0))


def _words(draft: Draft, faults: Faults) -> dict[str, Any]:
    wanted = {"name": "the model a name", "citation": "the paper that it comes from"}
    words = {"population": tidy(draft.population)}
    if draft.form == LINEAR:
        wanted["measures"] = "the number that it predicts"
        words["unit"] = tidy(draft.unit)
    else:
        wanted["happens"] = "the event that it predicts"
        words["horizon"] = "" if draft.form == SURVIVAL else tidy(draft.horizon)
    for place, what in wanted.items():
        words[place] = "…"  # So that the example can be worked out meanwhile.
        with faults.at(place):
            words[place] = needed(getattr(draft, place), what)
    return words


def _arithmetic(draft: Draft, faults: Faults) -> tuple[list[InputDefinition], dict[str, Any]]:
    of_inputs = Faults()
    inputs, knots = read_inputs(draft, of_inputs)
    sound = None if of_inputs else inputs
    if draft.form in EQUATIONS:
        parts = equation(draft, sound, knots, faults)
    elif draft.form == POINTS:
        parts = points_table(draft, sound, faults)
    else:
        parts = ratios_table(draft, sound, faults)
    faults += of_inputs
    asks = draft.form == RATIOS and not draft.base_rate.strip()
    return [*inputs.values(), *[ASKED_BASE_RATE] * asks], parts


def _bands(draft: Draft, faults: Faults) -> dict[str, Any]:
    bands: list[Band] = []
    for position, (at, (name, text, action)) in enumerate(filled(draft.bands)):
        with faults.at("bands", at):
            if needed(name, "this band a name") in [band.name for band in bands]:
                raise UserError("Two bands have this name.", "Rename one.")
            if not position and text.strip("0%"):
                raise UserError("The lowest band has no start.", "Add one below it, in this row.")
            start = _start(draft, text) if position else None
            previous = bands[-1].start if bands else None
            if start is not None and previous is not None and start <= previous:
                raise UserError("The bands do not rise.", "List them from lowest to highest.")
            bands.append(Band(name=name, start=start, action=action))
    return {"bands": bands, "bands_on_score": bool(bands) and draft.form == POINTS}


def _start(draft: Draft, text: str) -> float:
    what = "the figure at which this band starts"
    if draft.form in (LINEAR, POINTS):
        return draft.number(text, what)
    return parse_risk(needed(text, what), draft.mark)


def _check_inputs(model: Model) -> None:
    predictor = model.predictor
    assert isinstance(predictor, FormulaPredictor)
    used = {name for names in (*predictor.term_inputs, predictor.settings) for name in names}
    if idle := [item.name for item in model.inputs if item.name not in used]:
        raise UserError(f"No term uses {listed(idle)}.", "Add its term, or remove the input.")
    for item in model.inputs:
        values = item.grid(3)
        cases = repeated(model.typical_case, len(values)) | {item.name: values}
        for value in values[~np.isfinite(predictor.sums(cases))]:
            raise UserError(
                f"There is no result when {item.name} is {item.describe(value)}.",
                "Check its range against any logarithm or division.",
            )


def _titles(model: Model) -> list[str]:
    if model.is_number:
        return ["Prediction"]
    points = model.points(repeated(model.typical_case, 1))
    return [*(f"{name} (%)" for name in model.outcome.names), *[TOTAL] * (points is not None)]


def _examples(draft: Draft, model: Model, found: Review) -> list[WorkedExample]:
    examples, cases = [], []
    for at, example in enumerate(draft.examples):
        with found.faults.at("examples", at):
            values = {item.name: _value(draft, item, example) for item in model.inputs}
            case = example_case(model, values)
            cases.append(case)
            found.given[at] = _given(model, case, found.titles)
            unit = tidy(draft.unit) if model.is_number else "%"
            printed = {
                title: draft.printed(
                    needed(example.results.get(title, ""), "the result that the paper prints"), unit
                )
                for title in found.titles
            }
            total = float(printed.pop(TOTAL)) if TOTAL in printed else None
            worked = WorkedExample(values=values, results=tuple(printed.values()), score=total)
            check_example(model, worked)
            examples.append(worked)
    found.untested = _untested(model, cases) if cases and draft.form in EQUATIONS else []
    return examples


def _value(draft: Draft, item: Input, example: Example) -> str:
    """With a decimal point, so that the model's file reads the same anywhere."""
    text = needed(example.values.get(item.name, ""), f"{item.label} for the worked example")
    try:
        value = item.parse(text, draft.mark)
    except UserError as error:
        raise UserError(f"{item.label}: {error.cause}", error.remedy) from None
    return number_text(value) if isinstance(item, NumberInput) else item.describe(value)


def _given(model: Model, case: Cases, titles: list[str]) -> dict[str, str]:
    figures = figures_for(model, case).estimate[: model.outcome.score_count].tolist()
    if (points := model.points(case)) is not None:
        figures.append(points[0])
    pairs = zip(titles, figures, strict=True)
    return {title: number_text(figure, 6) for title, figure in pairs if np.isfinite(figure)}


def _untested(model: Model, cases: list[Cases]) -> list[str]:
    predictor = model.predictor
    assert isinstance(predictor, FormulaPredictor)
    tested = np.vstack([predictor.columns(case) for case in cases]).T
    return [item.label for item, own in zip(predictor.items, tested, strict=True) if not own.any()]


def _checked_text(untested: list[str]) -> str:
    text = "Typed in, and checked only against worked examples that were typed with it."
    return f"{text} None of them tests {listed(untested, 'or', most=30)}." if untested else text
