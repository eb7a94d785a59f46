"""SPSS, Stata and SAS files, with their labels and declared missing codes."""

import io
from collections.abc import Mapping
from pathlib import PurePath

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.spreadsheets.grid import Cells, Grid, check_size
from clinpred_desktop.spreadsheets.workbooks import cells_of
from clinpred_desktop.values import UNKNOWN, fold, yes_or_no

READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_statistical(name: str, data: bytes) -> Grid:
    import pyreadstat

    if b"ENCRYPTED" in data[:24]:
        raise UserError(f"{name} is protected by a password.", "Save a copy without one.")
    reader = getattr(pyreadstat, READERS[PurePath(name).suffix.lower()])
    try:
        _, about = reader(io.BytesIO(data), metadataonly=True, output_format="dict")
        check_size(about.number_rows or 0, about.number_columns)
        table, about = reader(io.BytesIO(data), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise UserError(
            f"{name} is damaged, or is not what its name says.", "Export it again."
        ) from None
    columns, orders = [], {}
    for index, column in enumerate(about.column_names):
        values = table[column]
        values = values.tolist() if isinstance(values, np.ndarray) else values
        values, order = _labelled(values, about.variable_value_labels.get(column, {}))
        columns.append(Cells.joined([Cells.of_texts([column]), cells_of(values)]))
        if order:
            orders[index] = order
    labels = [label or "" for label in about.column_labels]
    return Grid(name, columns, first_row=0, labels=labels, orders=orders)


def _labelled(
    values: list[object], labels: Mapping[object, str]
) -> tuple[list[object], tuple[str, ...]]:
    """A column with a label for most of its codes is a category. A scale's end labels are not."""
    if not labels:
        return values, ()
    present = {value for value in values if value == value and value not in (None, "")}
    if 2 * len(present & labels.keys()) <= len(present):
        labels = {code: label for code, label in labels.items() if fold(label) in UNKNOWN}
        return [labels.get(value, value) for value in values], ()
    order = tuple(labels[code] for code in sorted(labels, key=lambda c: (isinstance(c, str), c)))
    # Yes and no are recognised as in any other file, with no as the reference.
    plain = all(yes_or_no(label) is not None for label in order)
    return [labels.get(value, value) for value in values], () if plain else order
