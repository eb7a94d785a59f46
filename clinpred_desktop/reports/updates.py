"""The ways to update a model, side by side."""

from clinpred_desktop.fitting.comparison import Comparison, Entry
from clinpred_desktop.fitting.updating import INTERCEPT, REFIT, SLOPE, UNCHANGED
from clinpred_desktop.reports.content import (
    Block,
    Format,
    Heading,
    Table,
    cells,
    note,
    with_interval,
)
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.scoring.estimate import Estimate


def way_of(entry: Entry) -> str:
    return entry.recipe.method or UNCHANGED


def way_name(entry: Entry) -> str:
    first = "baseline" if entry.recipe.outcome.kind == "survival" else "intercept"
    names = {
        UNCHANGED: "No change",
        INTERCEPT: f"New {first}",
        SLOPE: f"New {first} and slope",
        REFIT: "Refit of every term",
    }
    return names[way_of(entry)]


def gain(comparison: Comparison, entry: Entry) -> Estimate:
    """How much smaller its squared error is than with no change."""
    return comparison.loss_gap(comparison.entries[0], entry)


def recommendation(comparison: Comparison) -> str:
    chosen, best = comparison.recommended, comparison.best
    if len(comparison.fitted) == 1:
        return "No update can be made from these rows."
    if way_of(chosen) == UNCHANGED:
        return (
            "Recommended: no change. No update is more accurate by more than chance could explain."
        )
    why = "It is the most accurate, and the simpler ways are clearly less so."
    if chosen is not best:
        why = "It is the simplest that is within noise of the most accurate."
    return f"Recommended: {way_name(chosen).lower()}. {why}"


def update_blocks(comparison: Comparison) -> list[Block]:
    first = comparison.entries[0].evaluation
    kind, (ranking, slope, error) = first.kind, leading(first.kind)
    overall = [key for key in ("oe_ratio", "mean_error") if key in first.measures]
    keys = [ranking, *overall, slope, error]
    table = Table.of(
        [
            Heading(title="Update"),
            *(Heading(title=measure(kind, key).name, format=Format.THREE_PLACES) for key in keys),
            *with_interval("Fall in squared error", Format.FOUR_PLACES),
        ],
        (
            [
                way_name(entry),
                *(entry.evaluation.measures[key].estimate for key in keys),
                *(cells(gain(comparison, entry)) if way_of(entry) != UNCHANGED else [None] * 3),
            ]
            for entry in comparison.fitted
        ),
    )
    about = (
        f"By {comparison.scheme}, with the same folds for each. The fall is paired with no "
        "change, and its interval is approximate. Only a refit can change the ranking."
    )
    return [table, note(about)]
