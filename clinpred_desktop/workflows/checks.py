"""What is worth knowing about the data before a model is fitted to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.discrimination import auc_of
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.outcomes import NumberOutcome
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.kinds import looks_like_codes
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import count, listed, quoted, rows_named
from clinpred_desktop.workflows.observing import Observed

_RARE_LEVEL = 5
_SAMPLE = 50_000


@dataclass(frozen=True)
class Finding:
    text: str
    serious: bool = False


def check_data(
    table: Table, recipe: Recipe, predictors: Mapping[str, Column], rows: Flags, observed: Observed
) -> list[Finding]:
    """`rows` are those with an outcome, before any are left out for a missing predictor."""
    found = [*_duplicates(table, rows), *([] if recipe.patient else repeated_patients(table, rows))]
    logged = {p.column for p in recipe.predictors if p.log_shift is not None}
    numbers, events = table.rows[rows], observed.two_sides(rows)[rows]
    if isinstance(observed.outcome, NumberOutcome) and rows.any():
        name, values = observed.outcome.column, observed.values[rows]
        found += _outliers(name, values, numbers, "Check those values.")
        if looks_like_codes(values):
            found.append(
                Finding(
                    f"{name} is predicted as a number. If its values are codes, treat "
                    "them as levels."
                )
            )
    for name, column in predictors.items():
        values = column.values[rows]
        if np.isnan(values).all() or events.all() or not events.any():
            continue
        if signs := _gives_away(name, column, values, events):
            found += signs
        elif observed.events is not None:
            found += _missing_by_outcome(name, values, events)
        if column.kind is not Kind.NUMBER:
            found += _rare_levels(name, column, values)
        elif column.sources and (values < 0).any():
            where = rows_named(numbers[values < 0].tolist())
            found.append(Finding(f"{name} ends before it starts in {where}. Check those dates."))
        elif looks_like_codes(values) and not column.sources:
            text = f"{name} is used as a number. If its values are codes, make it a category."
            found.append(Finding(text))
        elif name not in logged:
            found += _outliers(name, values, numbers, "Check those values, or use its log.")
    found += _collinear({n: c.values[rows] for n, c in predictors.items() if len(c.levels) <= 2})
    return sorted(found, key=lambda finding: not finding.serious)


def _repeats(values: Floats) -> Ints:
    """The positions of values that occurred earlier."""
    order = values.argsort(kind="stable")
    return np.sort(order[1:][values[order][1:] == values[order][:-1]])


def _duplicates(table: Table, rows: Flags) -> Iterator[Finding]:
    random = np.random.default_rng(0)
    suspects = np.flatnonzero(rows)
    mixed, variety = np.zeros(len(suspects)), 0.0
    # Numbers first: they soon clear most rows, and the slower columns are then not needed.
    for column in sorted(table.columns, key=lambda column: column.kind is not Kind.NUMBER):
        values = np.nan_to_num(column.values[suspects], nan=-0.123)
        mixed += np.sin(values * random.uniform(1, 2) + random.random()) * random.uniform(1, 2)
        variety += np.log(len(np.unique(column.values[:_SAMPLE])))
        _, group, sizes = np.unique(mixed, return_inverse=True, return_counts=True)
        suspects, mixed = suspects[sizes[group] > 1], mixed[sizes[group] > 1]
        if not len(suspects):
            return
    # With only a few coarse columns, identical rows are to be expected.
    if variety > 2 * np.log(rows.sum()) or any(c.kind is Kind.IDENTIFIER for c in table.columns):
        copies = table.rows[suspects[_repeats(mixed)]].tolist()
        yield Finding(
            f"{count(len(copies), 'row repeats', 'rows repeat')} an earlier row exactly "
            f"({rows_named(copies)}). If they are copies, they count twice."
        )


def patient_column(table: Table, rows: Flags) -> tuple[Column, int] | None:
    """The first identifier, if any of its values repeat, and how many rows are repeats."""
    column = next((c for c in table.columns if c.kind is Kind.IDENTIFIER), None)
    repeats = len(_repeats(column.values[rows])) if column else 0
    return (column, repeats) if column and repeats else None


def repeated_patients(table: Table, rows: Flags) -> Iterator[Finding]:
    if found := patient_column(table, rows):
        yield Finding(
            f"{found[0].name} repeats in {count(found[1], 'row')}. If these are the same patients, "
            "name it as the patient column, or the intervals will be too narrow.",
            serious=True,
        )


def _gives_away(name: str, column: Column, values: Floats, events: Flags) -> list[Finding]:
    known = ~np.isnan(values)
    if any(
        group.sum() >= 10 and known[group].mean() > 0.98 and known[~group].mean() < 0.5
        for group in (events, ~events)
    ):
        sign = "it is recorded mainly for one outcome"
    elif _nearly_perfect(column, values[known], events[known]):
        sign = "alone, it predicts it almost perfectly"
    else:
        return []
    advice = "If it is not known at the time of the assessment, leave it out."
    return [Finding(f"{name} may give the outcome away: {sign}. {advice}", serious=True)]


def _nearly_perfect(column: Column, scores: Floats, events: Flags) -> bool:
    if min(events.sum(), (~events).sum()) < 5 or len(column.levels) > len(scores) / 10:
        return False
    if column.kind is not Kind.NUMBER:
        levels = scores.astype(int)
        scores = (np.bincount(levels, events) / np.bincount(levels).clip(min=1))[levels]
    return abs(auc_of(events, scores) - 0.5) >= 0.47


def _missing_by_outcome(name: str, values: Floats, events: Flags) -> list[Finding]:
    absent = np.isnan(values)
    with_event, without, share = absent[events].mean(), absent[~events].mean(), absent.mean()
    error = np.sqrt(share * (1 - share) * (1 / events.sum() + 1 / (~events).sum()))
    if abs(with_event - without) <= max(3 * error, 0.03):
        return []
    return [
        Finding(
            f"{name} is missing for {with_event:.0%} of those with the event and {without:.0%} of "
            "those without. Leaving those rows out would bias the risks."
        )
    ]


def _rare_levels(name: str, column: Column, values: Floats) -> Iterator[Finding]:
    sizes = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(column.levels))
    rare = [quoted(lv) for lv, n in zip(column.levels, sizes, strict=True) if 0 < n < _RARE_LEVEL]
    if rare:
        yield Finding(
            f"{name} has fewer than {_RARE_LEVEL} rows at {listed(rare)}, which is too few to "
            "estimate. Consider merging levels."
        )


def _outliers(name: str, values: Floats, numbers: Ints, advice: str) -> Iterator[Finding]:
    low, middle, high = np.nanquantile(values[:: len(values) // _SAMPLE + 1], [0.05, 0.5, 0.95])
    # Each side is judged by its own spread, so that a skewed marker's tail is not suspect.
    far = (values > middle + 6 * (high - middle)) | (values < middle - 4 * (middle - low))
    if low < middle < high and far.any():
        worst = number_text(values[far][np.abs(values[far] - middle).argmax()], 6)
        yield Finding(
            f"{name} is far from the rest in {rows_named(numbers[far].tolist())} (as far as "
            f"{worst}, against a median of {number_text(middle, 6)}). {advice}"
        )


def _collinear(columns: Mapping[str, Floats]) -> Iterator[Finding]:
    some = {name: values[:_SAMPLE] for name, values in columns.items()}
    varied = {name: v for name, v in some.items() if len(np.unique(v[~np.isnan(v)])) > 1}
    if len(varied) < 2:
        return
    table = np.array([np.nan_to_num(values - np.nanmean(values)) for values in varied.values()])
    correlation, names = np.corrcoef(table / abs(table).max(axis=1, keepdims=True)), list(varied)
    for first, second in np.argwhere(np.triu(np.abs(correlation) > 0.95, 1))[:5]:
        yield Finding(
            f"{names[first]} and {names[second]} are nearly collinear (correlation "
            f"{correlation[first, second]:.2f}). One of them would do."
        )
