"""The options that say how a sheet is read, and questions put in terms of those options."""

import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.reading import (
    MISSING,
    Condition,
    Cutoff,
    Derived,
    Duration,
    Kind,
    Layout,
    Reading,
    TimeUnit,
    subject_row,
)
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.spreadsheets.typed import Doubt
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.observing import UnplacedLevel
from clinpred_desktop.workflows.rows import IncompleteRows, Unanswered


def malformed(text: str, form: str) -> UserError:
    return UserError(f"{quoted(text)} cannot be understood.", f"Write it as {form}.")


def pairs(texts: Iterable[str], form: str) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, equals, value = text.partition("=")
        if not (equals and name.strip()):
            raise malformed(text, form)
        yield name.strip(), value.strip()


def split_at_column(table: Table, text: str) -> tuple[str, str]:
    """A column's name and what follows its colon. The name may hold colons of its own."""
    ends = [len(text), *(colon.start() for colon in re.finditer(":", text))]
    end = next((end for end in ends if table.find(text[:end])), ends[min(1, len(ends) - 1)])
    return table.column(text[:end]).name, text[end + 1 :].strip()


def _condition(text: str) -> Condition:
    parts = re.fullmatch(r"(.+?)(>=|<=|!=|>|<|==?)(.+)", text)
    if parts is None:
        raise malformed(text, "a column, one of >= > <= < = !=, and a value")
    comparison = parts[2].replace("==", "=")
    return Condition(column=parts[1].strip(), comparison=comparison, value=parts[3].strip())


def _derived(table: Table, options: Namespace) -> Iterator[Derived]:
    for name, text in pairs(options.duration, "NAME=START:END:UNIT"):
        start, rest = split_at_column(table, text)
        end, unit = split_at_column(table, rest)
        if unit not in get_args(TimeUnit):
            raise malformed(text, f"START:END:UNIT, in {listed(get_args(TimeUnit), 'or')}")
        yield Duration(name=name, start=start, end=end, unit=unit)
    for name, text in pairs(options.cutoff, "NAME=CONDITION"):
        yield Cutoff(name=name, condition=_condition(text))


def open_table(path: Path, options: Namespace, kept: Reading | None = None) -> Table:
    """`kept` is how a model's own data were read."""
    separator = "\t" if options.separator == "tab" else options.separator
    layout = Layout(sheet=options.sheet, encoding=options.encoding, separator=separator)
    sheet = Sheet(read_grid(path, layout), options.header_row)
    plain = Table(sheet, Reading())
    reading = Reading(
        derived=tuple(_derived(plain, options)),
        restrictions=[_condition(text) for text in options.where],
    )

    def key(name: str) -> str:
        column = plain.column(name)
        return column.twin.column if column.twin else column.name

    for names, kind in ((options.category, Kind.CATEGORY), (options.number, Kind.NUMBER)):
        for name in names:
            reading = reading.with_kind(key(name), kind)
    for text in options.answer:
        about, equals, reply = text.rpartition("=")
        name, subject = split_at_column(plain, about or text)
        if not (equals and subject):
            raise malformed(text, "COL:TEXT=VALUE")
        if (row := subject_row(subject)) is not None and row not in plain.rows:
            raise UserError(f"Row {row} is not among the rows of data.", "Check its number.")
        reading = reading.answer(key(name), subject, MISSING if fold(reply) == "missing" else reply)
    table = Table(sheet, (kept or Reading()).then(reading), plain)
    for name in [condition.column for condition in reading.restrictions]:
        table.column(name)  # A misspelt column must not be passed over.
    for item in reading.derived:
        for name in item.sources:
            table.column(name)
        if plain.find(item.name):
            raise UserError(f"There is already a column {quoted(item.name)}.", "Use another name.")
    return table


def chosen_columns(model: Model, options: Namespace) -> dict[str, str]:
    return {model.input(name).name: column for name, column in pairs(options.column, "INPUT=COL")}


def ways_to_answer(doubt: Doubt) -> str:
    ways = [
        f'--answer "{doubt.column}:{doubt.subject}={choice.reply or "missing"}"'
        for choice in doubt.choices
    ]
    return f"Answer with {listed(ways, 'or')}."


@contextmanager
def questions_as_options() -> Iterator[None]:
    """Where the window would offer choices, name the options that make them."""
    try:
        yield
    except Unanswered as stop:
        asked = [f"{doubt.question} {ways_to_answer(doubt)}" for doubt in stop.doubts]
        raise UserError("\n".join(asked)) from None
    except UnplacedLevel as stop:
        ways = [f'--{option} "{stop.level}"' for option in ("event", "no-event", "leave-out")]
        raise UserError(stop.cause, f"Answer with {listed(ways, 'or')}.") from None
    except IncompleteRows as stop:
        ways = ["--missing drop"] if stop.refusal else ["--missing drop", "--missing impute"]
        raise UserError(
            " ".join([str(stop), *stop.advice]), f"Choose with {listed(ways, 'or')}."
        ) from None
