"""The invented cohort in tests/data/spreadsheets, and the question that is asked of it."""

import csv

from tests.spreadsheets.samples import CLEAN

OUTCOME = ["--outcome", "Readmitted", "--event", "Yes"]
READMISSION = [*OUTCOME, "--predictor", "Age", "CRP (µg/mL)", "Self-harm"]


def read_rows(path=CLEAN):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def altered(path, change):
    """`change` takes a row's number in the sheet and the row, and gives its new cells."""
    return write_rows(
        path, [row | change(number, row) for number, row in enumerate(read_rows(), 2)]
    )
