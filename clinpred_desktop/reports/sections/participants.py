"""What became of each row, and what the patients who were used are like."""

from collections.abc import Iterator, Sequence

import numpy as np

from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.reports.content import (
    Block,
    Format,
    Heading,
    Section,
    Table,
    heading,
    note,
)
from clinpred_desktop.reports.model_report import DataUsed
from clinpred_desktop.reports.sections.case_mix import spread_text
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats, Ints
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.outcomes import LevelsOutcome, Outcome, SurvivalOutcome

_FEWEST, _FEWEST_FOR_QUARTILES = 5, 10
_HIDDEN = "Hidden"


def participants_section(
    data: DataUsed, outcome: Outcome, cohort: Cohort, inputs: Sequence[Input], cases: Cases
) -> Section:
    """`cases` are the cohort's as the sheet has them, with nothing filled in."""
    by_outcome = _groups(outcome, cohort)
    too_few = any(0 < rows.sum() < _FEWEST for _, rows in by_outcome)
    groups = [("All", np.ones(len(cohort), dtype=bool)), *([] if too_few else by_outcome)]
    members = [rows for _, rows in groups]
    rows = [["Rows", *(f"{int(rows.sum()):,}" for rows in members)]]
    if cohort.numeric:
        rows += _number_rows(outcome.column, cohort.outcomes, members)
    if isinstance(outcome, SurvivalOutcome) and cohort.times is not None:
        unit = f" ({outcome.unit})" * bool(outcome.unit)
        rows += _number_rows(f"Follow-up{unit}", cohort.times, members)
    described = {item.name: item for item in inputs}
    for name, values in cases.items():
        item = described.get(name)
        absent = "missing or not asked" if item and item.asked_if else "missing"
        if isinstance(item, CategoryInput):
            rows += _count_rows(item.label, [*item.levels, absent], values, members)
        else:
            rows += _number_rows(item.title if item else name, values, members, absent)
    notes = [
        "A number is given as its median and quartiles, and a level as a count and its share of "
        "the column. What is missing is counted among these rows, before any imputation; where "
        "there is no line for it, nothing is.",
        f"So that no cell points at a patient, counts under {_FEWEST} are not given, nor others "
        f"from which they could be worked out, nor quartiles of under {_FEWEST_FOR_QUARTILES}.",
        *["One outcome is too rare for the table to be split by outcome."] * too_few,
    ]
    flow = [
        Heading(title="Step"),
        Heading(title="Rows", format=Format.COUNT),
        Heading(title="Which, as the sheet numbers them"),
    ]
    columns = [Heading(title=name, format=Format.COUNT) for name, _ in groups]
    blocks: list[Block] = [
        heading("What became of each row"),
        Table.of(flow, data.flow),
        *(note(text) for text in data.notes),
        heading("The rows that were used"),
        Table.of([Heading(title="Characteristic"), *columns], rows),
        note(" ".join(notes)),
    ]
    return Section(title="Participants", blocks=blocks)


def _groups(outcome: Outcome, cohort: Cohort) -> list[tuple[str, Flags]]:
    if cohort.numeric:
        return []
    if isinstance(outcome, LevelsOutcome):
        return [(level, cohort.outcomes == at) for at, level in enumerate(outcome.levels)]
    events = cohort.outcomes.astype(bool)
    if isinstance(outcome, SurvivalOutcome):
        return [("Event, at any time", events), ("Censored", ~events)]
    return [("With the event", events), ("Without it", ~events)]


def _number_rows(
    title: str, values: Floats, members: Sequence[Flags], absent: str = "missing"
) -> Iterator[list[str]]:
    known = ~np.isnan(values)
    each = (values[rows & known] for rows in members)
    yield [title, *(spread_text(v) if len(v) >= _FEWEST_FOR_QUARTILES else _HIDDEN for v in each)]
    _, *missing = _count_rows(title, ["known", absent], np.where(known, 0, np.nan), members)
    yield from missing


def _count_rows(
    title: str, names: Sequence[str], values: Floats, members: Sequence[Flags]
) -> Iterator[list[str]]:
    """The last of the `names` is for blanks, and has no row if there are none."""
    codes = np.nan_to_num(values, nan=len(names) - 1).astype(int)
    counts = np.array([np.bincount(codes[rows], minlength=len(names)) for rows in members]).T
    hidden, totals = to_hide(counts), counts.sum(axis=0)
    for at, name in enumerate(names if counts[-1].any() else names[:-1]):
        yield [f"{title}: {name}", *map(_count_text, counts[at], totals, hidden[at])]


def _count_text(number: int, total: int, hidden: bool) -> str:
    if hidden:
        return f"Under {_FEWEST}" if number < _FEWEST else _HIDDEN
    return f"{number:,} ({number / total:.1%})" if number else "0"


def to_hide(counts: Ints) -> Flags:
    """The small counts, and enough others that no sum along a row or a column gives one away."""
    hidden = (counts > 0) & (counts < _FEWEST)
    lines = [*zip(counts, hidden, strict=True), *zip(counts.T, hidden.T, strict=True)]
    settled = False
    while not settled:
        settled = True
        for numbers, flags in lines:
            shown = np.flatnonzero(~flags & (numbers > 0))
            exposed = flags.sum() == 1 or 0 < numbers[flags].sum() < _FEWEST
            if exposed and len(shown):
                flags[shown[numbers[shown].argmin()]] = True
                settled = False
    return hidden
