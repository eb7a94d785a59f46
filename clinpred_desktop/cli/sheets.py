"""The options that say how a sheet is read, and questions put in terms of those options."""

import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.reading import (
    MISSING,
    UNIT,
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
from clinpred_desktop.workflows.matching import Constant, NoColumn, Sources, reading_of
from clinpred_desktop.workflows.matching_outcomes import UnknownTimeUnit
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


def open_matched(path: Path, options: Namespace, model: Model | None) -> Table:
    """As the model's own data were read, and with the units that have been said."""
    table = open_table(path, options, reading_of(model) if model else None)
    reading = table.reading
    for name, unit in pairs(options.unit, "COL=TEXT"):
        reading = reading.answer(table.column(name).name, UNIT, unit)
    return Table(table.sheet, reading, table)


def chosen_sources(models: Sequence[Model], options: Namespace) -> Sequence[Sources]:
    """For each model. An option holds for every one that has the input."""
    given: list[tuple[str, str | Constant]] = [*pairs(options.column, "INPUT=COL")]
    given += [(name, Constant(text)) for name, text in pairs(options.constant, "INPUT=VALUE")]
    found: list[dict[str, str | Constant]] = [{} for _ in models]
    for name, source in given:
        refusals = []
        for model, sources in zip(models, found, strict=True):
            try:
                sources[model.input(name).name] = source
            except UserError as error:
                refusals.append(error)
        if len(refusals) == len(models):
            raise refusals[0] if refusals else UserError("Only a model has inputs.")
    return found


def ways_to_answer(doubt: Doubt) -> str:
    ways = [
        f'--unit "{doubt.column}={choice.reply}"'
        if doubt.subject == UNIT
        else f'--answer "{doubt.column}:{doubt.subject}={choice.reply or "missing"}"'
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
    except UnknownTimeUnit as stop:
        raise UserError(stop.cause, f'Say so, as in --unit "{stop.column}=days".') from None
    except NoColumn as stop:
        ways = [f'--column "{stop.input}=COL"', f'--constant "{stop.input}=VALUE"']
        raise UserError(str(stop), f"Give {listed(ways, 'or')}.") from None
    except IncompleteRows as stop:
        ways = ["--missing drop"] if stop.refusal else ["--missing drop", "--missing impute"]
        raise UserError(
            " ".join([str(stop), *stop.advice]), f"Choose with {listed(ways, 'or')}."
        ) from None
