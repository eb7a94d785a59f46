"""A model as it is being typed in: nothing but text."""

import re
from dataclasses import dataclass, field

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import DecimalMark, number_text, parse_number, tidy
from clinpred_desktop.workflows.faults import needed

LOGISTIC, LINEAR, SURVIVAL, POINTS, RATIOS = "logistic", "linear", "survival", "points", "ratios"
EQUATIONS = (LOGISTIC, LINEAR, SURVIVAL)
NUMBER, YES_OR_NO, CATEGORY = "Number", "Yes or no", "Category"
_LARGEST = 1e15
Table = list[list[str]]


@dataclass
class Example:
    values: dict[str, str] = field(default_factory=dict)  # By the input's name.
    results: dict[str, str] = field(default_factory=dict)  # By the figure's title.


@dataclass
class Draft:
    mark: DecimalMark = "."
    form: str = LOGISTIC
    name: str = ""
    citation: str = ""
    population: str = ""
    caveat: str = ""
    happens: str = ""
    horizon: str = ""
    measures: str = ""
    unit: str = ""
    inputs: Table = field(default_factory=list)  # Name, label, kind, unit, range or levels, knots.
    bands: Table = field(default_factory=list)  # Name, start, action.
    examples: list[Example] = field(default_factory=lambda: [Example()])

    terms: Table = field(default_factory=list)  # Term, coefficient.
    exponentiated: bool = False  # They are odds or hazard ratios.
    spline: str = ""  # The function that has the paper's convention.
    covariance: str = ""
    residual_sd: str = ""
    baseline: Table = field(default_factory=list)  # Horizon, baseline.
    time_unit: str = ""
    cumulative: bool = False  # The baseline is a cumulative hazard.
    mean: str = ""

    points: Table = field(default_factory=list)  # Input, level or band, points.
    totals: Table = field(default_factory=list)  # Band of totals, risk, events, patients.
    ratios: Table = field(default_factory=list)  # Input, level or band, ratio, lower, upper.
    base_rate: str = ""

    def number(self, text: str, what: str) -> float:
        # Some journals print a raised decimal point.
        number = parse_number(needed(text, what).replace("·", "."), mark=self.mark)
        if abs(number) > _LARGEST:
            raise UserError("That number is too large.", "Check it against the paper.")
        return number

    def printed(self, text: str, unit: str = "%") -> str:
        """A result with all of its digits, since 25.0 says more than 25 does."""
        text = tidy(text).replace("·", ".").removesuffix(unit).strip()
        number = self.number(text, "the result")
        decimals = re.search(r"[.,](\d+)$", text)
        # In 1,500 the comma may part thousands.
        if decimals and abs(number) != float(re.sub(r"\D", "", text)):
            return f"{number:.{len(decimals[1])}f}"
        return number_text(number)


def filled(table: Table) -> list[tuple[int, list[str]]]:
    """The rows that are not blank, each with its position."""
    rows = [[tidy(cell) for cell in row] for row in table]
    return [(at, row) for at, row in enumerate(rows) if any(row)]
