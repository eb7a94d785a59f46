"""The columns that a pipeline is given, as the numbers and categories that a form asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.pipelines.saved import Plain, numbers
from clinpred_desktop.library.pipelines.steps import Column, unsupported
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.values import is_missing, level_key, number_text, tidy
from clinpred_desktop.wording import quoted

BLANK_LEVEL = "Left blank"


@dataclass(frozen=True)
class Source:
    name: str
    columns: dict[int, Column]  # What it becomes, by place among the estimator's columns.
    levels: tuple[str, ...] = ()
    fill: float | None = None
    usual: tuple[float, float] | None = None


def sources_of(names: Sequence[str], columns: Sequence[Column]) -> list[Source]:
    """Without those that the pipeline drops."""
    grouped: dict[int, dict[int, Column]] = {}
    for place, column in enumerate(columns):
        grouped.setdefault(column.source, {})[place] = column
    return [_source(names[at], grouped[at]) for at in sorted(grouped)]


def _source(name: str, columns: dict[int, Column]) -> Source:
    first = next(iter(columns.values()))
    codings = {(column.categories, column.fill) for column in columns.values()}
    if len(codings) > 1 or len({column.category for column in columns.values()}) < len(columns):
        raise unsupported(f"the column {quoted(name)} twice", "Ask for it to be used once.")
    if not first.categories:
        fill = None if first.fill is None else float(numbers(first.fill))
        return Source(name, columns, fill=fill, usual=first.usual)
    categories = list(first.categories)
    if first.fill is not None and first.fill not in categories and first.ignores_unseen:
        categories.append(first.fill)  # It has no dummy, so every dummy is 0.
    # With no imputer the fill is a blank, which the encoder may have as a category.
    fill = categories.index(first.fill) if first.fill in categories else None
    # A sheet's "NA" is read as a blank, which is right only where a blank means that level.
    levels = level_names(name, categories, MOST_LEVELS, blank=fill)
    return Source(name, columns, levels, fill)


def level_names(
    name: str, values: Sequence[Plain], most: int, blank: int | None = None
) -> tuple[str, ...]:
    remedy = "Ask for it to be recoded, and the model fitted again."
    if not 2 <= len(values) <= most:
        raise UserError(f"{quoted(name)} must have from 2 to {most} levels.", remedy)
    levels = [_level_name(value) for value in values]
    for at, level in enumerate(levels):
        if is_missing(level) and at != blank:
            raise UserError(
                f"{quoted(name)} has the level {quoted(level)}, which reads as a blank.", remedy
            )
        if level_key(level) in map(level_key, levels[:at]):
            raise UserError(f"{quoted(name)} has two spellings of {quoted(level)}.", remedy)
    return tuple(BLANK_LEVEL if is_missing(level) else level for level in levels)


def _level_name(value: Plain) -> str:
    if value is None:
        return ""
    return number_text(value) if isinstance(value, float) else tidy(str(value))
