"""The local patients beside those that a model was made for."""

import numpy as np

from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Format,
    Heading,
    Section,
    Table,
    Text,
    note,
)
from clinpred_desktop.scoring.arrays import Cases, Floats
from clinpred_desktop.scoring.inputs import CategoryInput, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import listed

_MOST_OUTSIDE, _LARGEST_GAP = 0.1, 0.15
_QUARTILES = (0.5, 0.25, 0.75)


def case_mix_section(model: Model, cases: Cases) -> Section:
    """`cases` are as the sheet has them, with nothing filled in."""
    rows: list[list[Cell]] = []
    differing = []
    for item in model.inputs:
        values = cases[item.name][~np.isnan(cases[item.name])]
        if not len(values):
            continue
        own = _number(item, values) if isinstance(item, NumberInput) else _levels(item, values)
        rows += own
        differing += [item.label] * any(row[-1] for row in own)
    summary = "Nothing stands out, as far as the model says who it was made for."
    if differing:
        summary = (
            f"These patients differ from the model's own in {listed(differing, most=20)}. That "
            "alone can change how well it ranks them, and how well it is calibrated."
        )
    headings = [
        *(Heading(title=title) for title in ("Input", "The model's own", "Here")),
        Heading(title="Outside its range", format=Format.PERCENT),
        Heading(title="Difference"),
    ]
    blocks: list[Block] = [
        Text(text=summary),
        Table.of(headings, rows),
        note(
            "A number is given as its median and quartiles. It is marked if the median here is "
            f"outside the model's quartiles, or over {_MOST_OUTSIDE:.0%} are outside its range. A "
            f"level is marked if its share differs by over {100 * _LARGEST_GAP:.0f} points. A "
            "published model states only a range."
        ),
    ]
    return Section(title="Case mix", blocks=blocks)


def spread_text(values: Floats) -> str:
    return _quartiles_text(np.quantile(values, _QUARTILES))


def _quartiles_text(quartiles: Floats) -> str:
    digits = max(3, len(f"{np.abs(quartiles).max():.0f}"))  # Or the year 1997 would be 2000.
    median, lower, upper = (number_text(value, digits) for value in quartiles)
    return f"{median} ({lower} to {upper})"


def _number(item: NumberInput, values: Floats) -> list[list[Cell]]:
    here, outside = np.quantile(values, _QUARTILES), float(item.extrapolated(values).mean())
    own, remark = f"Range {item.seen_text}", "Often out of range" * (outside > _MOST_OUTSIDE)
    if not item.seen.usual:
        known = item.seen.quantiles
        theirs = np.interp(_QUARTILES, np.linspace(0, 1, len(known)), known)
        own = _quartiles_text(theirs)
        remark = (
            "Lower here"
            if here[0] < theirs[1]
            else "Higher here"
            if here[0] > theirs[2]
            else remark
        )
    return [[item.title, own, _quartiles_text(here), outside, remark]]


def _levels(item: CategoryInput, values: Floats) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    total = sum(item.counts)
    for place in range(len(item.levels) == 2, len(item.levels)):
        here = float((values == place).mean())
        own, remark = "Not stated", ""
        if total:
            share = item.counts[place] / total
            own = f"{share:.0%}"
            if abs(here - share) > _LARGEST_GAP:
                remark = "Commoner here" if here > share else "Rarer here"
        rows.append([f"{item.label}: {item.levels[place]}", own, f"{here:.0%}", None, remark])
    return rows
