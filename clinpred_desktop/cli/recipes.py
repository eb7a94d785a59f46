"""Options to a recipe."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from pydantic import ValidationError

from clinpred_desktop.cli.sheets import malformed, pairs, split_at_column
from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.methods.registry import METHODS
from clinpred_desktop.fitting.recipe import Predictor, Recipe, Tuning, Validation
from clinpred_desktop.scoring.outcomes import (
    BinaryOutcome,
    EventOutcome,
    NumberOutcome,
    OrderedOutcome,
    Outcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import (
    fold,
    level_key,
    match_level,
    parse_number,
    parse_probability,
    tidy,
)
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.build import checked_bands
from clinpred_desktop.workflows.observing import (
    no_such_level,
    outcome_column,
    parse_horizon,
    time_unit,
)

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
        outcome = _outcome(table, options, method)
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
        raise UserError(f"--{option} is out of range.", f"{problem['msg']}.") from None


def numbers_in(texts: Sequence[str]) -> list[float]:
    return [parse_number(part) for text in texts for part in text.split(",")]


def horizons_in(texts: Sequence[str], unit: str) -> list[float]:
    return list(dict.fromkeys(parse_horizon(text, unit) for text in texts))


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


def _outcome(table: Table, options: Namespace, method: str | None) -> Outcome:
    column = table.column(options.outcome)
    kinds = METHODS[method].kinds.split() if method in METHODS else ["number", "unordered"]
    if options.order:
        if options.event or options.time:
            raise UserError(
                "--order cannot go with --event or --time.", "Give one kind of outcome."
            )
        return _ordered(column, options)
    if kinds == ["ordered"]:
        levels = ",".join(outcome_column(table, column.name).levels)
        raise UserError(
            f"In what order are the levels of {column.name}?", f'Give it as in --order "{levels}".'
        )
    if kinds == ["survival"] and not options.time:
        raise UserError("A Cox model needs times.", "Give --time and --horizon.")
    if not (options.event or options.time or options.horizon):
        distinct = len(np.unique(column.values[~np.isnan(column.values)]))
        as_number = kinds == ["number"] or (column.kind is Kind.NUMBER and distinct > 2)
        if "number" in kinds and as_number:
            cutoff = options.above or options.below
            return NumberOutcome(
                column=column.name,
                cutoff=cutoff and parse_number(cutoff),
                below=bool(options.below),
            )
        if kinds == ["unordered"] or ("unordered" in kinds and distinct > 2):
            left = [
                match_level(level, column.as_kind(Kind.CATEGORY).levels)
                for level in options.leave_out
            ]
            named = [
                level
                for at, level in enumerate(outcome_column(table, column.name).levels)
                if at not in left
            ]
            return UnorderedOutcome(column=column.name, levels=named, left_out=options.leave_out)
    outcome, levels_of = event_outcome(table, options), outcome_column(table, column.name)
    for event in outcome.events:  # A misspelt one would leave its rows to count as no event.
        if not levels_of.doubts and match_level(event, levels_of.levels) is None:
            raise no_such_level(levels_of, [event])
    return outcome


def _ordered(column: Column, options: Namespace) -> OrderedOutcome:
    levels = [tidy(level) for level in options.order.split(",")]
    if len({level_key(level) for level in levels}) < len(levels):
        raise UserError("--order names a level twice.", "Give each once.")
    levels = levels[::-1] if options.higher_is == "better" else levels
    concern = match_level(options.concern, levels) if options.concern else 1
    if not concern:
        raise UserError(
            f"--concern cannot be {quoted(options.concern)}.", f"Choose {listed(levels[1:], 'or')}."
        )
    onward = "worse" if options.higher_is else "higher"
    return OrderedOutcome(
        column=column.name,
        levels=levels,
        left_out=options.leave_out,
        onward=onward,
        concern=concern,
    )


def event_outcome(table: Table, options: Namespace) -> EventOutcome:
    if not options.event:
        column = table.column(options.outcome).as_kind(Kind.CATEGORY)
        raise UserError(
            f"Which level of {column.name} is the event?",
            f"Name it with --event: {listed(column.levels, 'or')}.",
        )
    roles = {
        "column": options.outcome,
        "events": options.event,
        "non_events": options.no_event,
        "left_out": options.leave_out,
    }
    if bool(options.time) != bool(options.horizon):
        raise UserError("--time and --horizon go together.", "Give both.")
    if options.time:
        said = {fold(name): text for name, text in pairs(getattr(options, "unit", []), "COL=TEXT")}
        unit = time_unit(table.column(options.time), said.get(fold(options.time), ""))
        return SurvivalOutcome(
            **roles, time=options.time, unit=unit, horizons=horizons_in(options.horizon, unit)
        )
    return BinaryOutcome(**roles)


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
