"""Options to an outcome."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from clinpred_desktop.cli.sheets import pairs
from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.methods.registry import METHODS
from clinpred_desktop.scoring.outcomes import (
    BinaryOutcome,
    EventOutcome,
    NumberOutcome,
    OrderedOutcome,
    Outcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import (
    fold,
    level_key,
    match_level,
    parse_number,
    tidy,
)
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.observing import (
    no_such_level,
    outcome_column,
    parse_horizon,
    time_unit,
)

_SUITED = {
    "above": ("number", "an outcome that is a number"),
    "below": ("number", "an outcome that is a number"),
    "concern": ("ordered", "ordered levels (--order)"),
    "higher-is": ("ordered", "ordered levels (--order)"),
    "happens": ("binary survival", "an event"),
    "no-event": ("binary survival", "an event"),
    "by-when": ("binary", "a yes/no outcome with no --time"),
    "horizon": ("survival", "the time to an event (--time)"),
    "leave-out": ("binary survival ordered unordered", "an outcome with levels"),
}


def outcome_from(table: Table, options: Namespace, method: str | None) -> Outcome:
    outcome = _outcome(table, options, method)
    _check_suited(outcome, table, options)
    return outcome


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
            _check_level_count(named)
            return UnorderedOutcome(column=column.name, levels=named, left_out=options.leave_out)
    outcome, levels_of = event_outcome(table, options), outcome_column(table, column.name)
    for event in outcome.events:  # A misspelt one would leave its rows to count as no event.
        if not levels_of.doubts and match_level(event, levels_of.levels) is None:
            raise no_such_level(levels_of, [event])
    return outcome


def _check_suited(outcome: Outcome, table: Table, options: Namespace) -> None:
    """An option that would be ignored is more likely a slip than a wish."""
    for option, (kinds, what) in _SUITED.items():
        if getattr(options, option.replace("-", "_")) and outcome.kind not in kinds.split():
            raise UserError(
                f"--{option} is for {what}.", "Leave it out, or predict another kind of outcome."
            )
    if outcome.kind == "number":
        return
    column = outcome_column(table, outcome.column)
    named = [match_level(level, column.levels) for level in options.event]
    for level in (*options.no_event, *options.leave_out):
        place = match_level(level, column.levels)
        if place is None and not column.doubts:
            raise UserError(
                f"{column.name} has no level {quoted(level)}.",
                f"Its levels are {listed(column.levels, most=12)}.",
            )
        if place is not None and place in named:
            raise UserError(f"{quoted(level)} is the event.", "Give each level one role.")


def check_threshold(options: Namespace, outcome: Outcome) -> None:
    if options.threshold and outcome.kind in ("number", "unordered"):
        raise UserError("--threshold is for a risk, and this outcome has none.", "Leave it out.")


def _check_level_count(levels: Sequence[str]) -> None:
    if len(levels) < 2:
        raise UserError("The outcome is left with fewer than two levels.", "Keep at least two.")


def _ordered(column: Column, options: Namespace) -> OrderedOutcome:
    levels = [tidy(level) for level in options.order.split(",") if tidy(level)]
    _check_level_count(levels)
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
        column = outcome_column(table, options.outcome)
        if len(column.levels) < 2:
            cause = f"{column.name} is {'the same' if column.levels else 'empty'} in every row."
            raise UserError(cause, "Choose another outcome.")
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


def horizons_in(texts: Sequence[str], unit: str) -> list[float]:
    if unclear := [text for text in texts if "," in text]:
        raise UserError(
            f"{quoted(unclear[0])} could be one horizon or two.",
            "Repeat --horizon for each, and write it with no comma.",
        )
    return list(dict.fromkeys(parse_horizon(text, unit) for text in texts))
