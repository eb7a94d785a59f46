"""Options to a recipe."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from clinpred_desktop.cli.outcomes import outcome_from
from clinpred_desktop.cli.sheets import malformed, pairs, split_at_column
from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.recipe import Predictor, Recipe, Tuning, Validation
from clinpred_desktop.scoring.outcomes import (
    NumberOutcome,
    Outcome,
    SurvivalOutcome,
)
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import (
    parse_number,
    parse_probability,
)
from clinpred_desktop.workflows.build import checked_bands

_USUAL_KNOTS = 4
_OPTIONS = {
    "widths": "mtry",
    "node_sizes": "node-size",
    "leaves": "leaf",
    "penalties": "penalty",
    "horizons": "horizon",
    "levels": "order",
}


def recipe_from(table: Table, options: Namespace, method: str | None) -> Recipe:
    shapes: dict[str, dict[str, Any]] = {table.column(name).name: {} for name in options.predictor}
    words: dict[str, str] = {}
    own = [table.column(name).name for name in (options.outcome, options.time) if name]

    def shape(name: str) -> dict[str, Any]:
        if table.column(name).name not in shapes:
            raise UserError(f"{name} is not a predictor.", f'Add --predictor "{name}".')
        return shapes[table.column(name).name]

    for name, knots in (split_at_column(table, text) for text in options.spline):
        if knots and not knots.isdecimal():
            raise malformed(knots, "a number of knots, from 3 to 7")
        shape(name)["knots"] = int(knots or _USUAL_KNOTS)
    for name, shift in (split_at_column(table, text) for text in options.log):
        shape(name)["log_shift"] = parse_number(shift or "0")
    for field in ("label", "unit"):
        for name, text in pairs(getattr(options, field), "COL=TEXT"):
            (words if table.column(name).name in own else shape(name))[field] = text
    interactions = [split_at_column(table, text) for text in options.interaction]
    for first, second in interactions:
        if not second:
            raise malformed(first, "COL:COL")
    words |= {
        "happens": options.happens,
        "horizon": options.by_when,
        "population": options.population,
    }
    with limits_as_options():
        outcome = outcome_from(table, options, method)
        known = {name: text for name, text in words.items() if name in type(outcome).model_fields}
        if isinstance(outcome, SurvivalOutcome):
            known.pop("unit", None)
        return Recipe(
            outcome=outcome.replace(**known, judgment=options.judgment),
            predictors=[Predictor(column=name, **fields) for name, fields in shapes.items()],
            interactions=interactions,
            method=method,
            missing=options.missing,
            patient=options.patient,
            base_rate=parse_probability(options.base_rate) if options.base_rate else None,
            validation=_validation(options),
            tuning=_tuning(options),
            refits=options.refits,
            seed=options.seed,
        )


@contextmanager
def limits_as_options() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(next(iter(problem["loc"]), "an option"))
        option = _OPTIONS.get(name, name).replace("_", "-")
        if error.title == Tuning.__name__ and name in ("folds", "repeats"):
            option = f"tuning-{option}"
        if most := problem.get("ctx", {}).get("max_length"):
            raise UserError(f"--{option} has too many values.", f"Give up to {most}.") from None
        remedy = problem["msg"].replace("Input should", "It must")
        raise UserError(f"--{option} is out of range.", f"{remedy}.") from None


def numbers_in(texts: Sequence[str]) -> list[float]:
    return [parse_number(part) for text in texts for part in text.split(",")]


def _validation(options: Namespace) -> Validation:
    if options.by and options.validation not in ("site", "time"):
        raise UserError(
            "--by is for sites or dates.", "Add --validation site or --validation time."
        )
    return Validation(
        scheme=options.validation,
        folds=options.folds,
        repeats=options.repeats,
        resamples=options.resamples,
        column=options.by,
        test_share=parse_probability(options.test_share) if options.test_share else 0,
    )


def _tuning(options: Namespace) -> Tuning:
    given = {
        **{
            field: numbers_in(getattr(options, _OPTIONS[field].replace("-", "_")))
            for field in ("penalties", "widths", "node_sizes", "leaves")
        },
        "mix": options.mix,
        "trees": options.trees,
        "folds": options.tuning_folds,
        "repeats": options.tuning_repeats,
    }
    return Tuning.model_validate(
        {field: value for field, value in given.items() if value not in (None, [])}
    )


def bands_from(texts: Sequence[str], outcome: Outcome) -> list[Band]:
    bands = []
    for text in texts:
        start, name, action = (part.strip() for part in [*text.split(":", 2), "", ""][:3])
        if not name:
            raise malformed(text, "START:NAME or START:NAME:ACTION")
        if isinstance(outcome, NumberOutcome):
            edge = parse_number(start, outcome.unit) if start else None
        else:
            edge = parse_probability(start) if start.strip("0% ") else None
        bands.append(Band(name=name, start=edge, action=action))
    return list(checked_bands(bands, outcome)) if bands else []
