"""A table of coefficients or a covariance matrix, pasted from a paper or a statistics program."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import fold, read_numeral, tidy
from clinpred_desktop.wording import quoted
from clinpred_desktop.workflows.typing_in.draft import Draft, Table
from clinpred_desktop.workflows.typing_in.term_names import is_intercept

_LONGEST = 500_000
_COEFFICIENT = re.compile(
    r"(estimate|coef+|(β |beta |regression )?coefficient|beta|β|b|(log|ln) ?\(?[oh]r\)?)( \(se\))?"
)
_RATIO = re.compile(r"(a?[oh]r|(odds|hazard|haz\.) ratio|exp\((coef|b|β)\))( \(95% ci\))?")
_STUB = re.compile(r"(term|variable|predictor|parameter|factor|covariate|characteristic)s?")
_TWO_WORDS = re.compile(
    r"(?i)\b(std\.?|standard|robust|[ztp]|wald|odds|hazard|haz\.|95%|lower|upper) "
    r"(?=err|se\b|value|z\b|ratio|ci\b|\.95)"
)
_GLUE = "\ue000"  # Stands for a space that does not part two cells.


@dataclass(frozen=True)
class Pasted:
    terms: list[str]
    columns: list[list[str]]  # Of numbers, with a blank where a row has none.
    titles: list[str]  # Blank where they cannot be told.
    left_out: list[str]  # Lines below the titles that hold no number.

    @property
    def likeliest(self) -> int | None:
        """The column of coefficients, or else of ratios, but only where there is no doubt."""
        for pattern in (_COEFFICIENT, _RATIO):
            found = [at for at, title in enumerate(self.titles) if pattern.fullmatch(fold(title))]
            if found:
                return found[0] if len(found) == 1 else None
        return 0 if self.titles == [""] else None

    def holds_ratios(self, column: int) -> bool | None:
        """None where its title does not say."""
        title = fold(self.titles[column])
        return True if _RATIO.fullmatch(title) else False if _COEFFICIENT.fullmatch(title) else None

    def rows(self, column: int) -> Table:
        return [list(pair) for pair in zip(self.terms, self.columns[column], strict=True)]


def read_coefficients(text: str) -> Pasted:
    lines, spaced = _cells(text)
    has_numbers = [_has_numbers(line) for line in lines]
    if not any(has_numbers):
        raise UserError("No row has a term and a number.", "Paste one row for each term.")
    first = has_numbers.index(True)
    rows = [line for line, numbers in zip(lines, has_numbers, strict=True) if numbers]
    rows = _with_whole_names(rows) if spaced else rows
    if len({len(row) for row in rows if not is_intercept(row[0])}) > 1:
        raise UserError(
            "The rows have different numbers of columns, so the coefficients cannot be told.",
            "Paste only the terms and their coefficients, or paste from a spreadsheet.",
        )
    width = max(map(len, rows)) - 1
    # Rows for a heading or a reference level may lie between the titles and the first number.
    above = [_titles(line, width, spaced=spaced) for line in lines[:first]]
    known = [at for at, own in enumerate(above) if any(map(_is_title, own))]
    header = known[-1] if known else first - 1
    titles = above[header] if above else [""] * width
    columns = [
        [_number_in(row[at + 1]) if at + 1 < len(row) else "" for row in rows]
        for at in range(width)
    ]
    kept = [at for at in range(width) if any(columns[at])]
    return Pasted(
        [row[0] for row in rows],
        [columns[at] for at in kept],
        [titles[at] for at in kept],
        [tidy(" ".join(lines[at])) for at in range(header + 1, len(lines)) if not has_numbers[at]],
    )


def read_covariance(draft: Draft, terms: Sequence[str]) -> list[list[float]]:
    """The whole matrix or its lower triangle, with or without the terms' names."""
    rows = []
    for line in _cells(draft.covariance)[0]:
        start = next((at for at, cell in enumerate(line) if _number_in(cell)), None)
        if start is not None:
            numbers = [draft.number(cell, "a number") for cell in line[start:] if cell]
            rows.append((" ".join(line[:start]).strip(), numbers))
    for (name, _), term in zip(rows, terms, strict=False):
        same = fold(name) == fold(term) or (is_intercept(name) and is_intercept(term))
        if name and not same:
            raise UserError(
                f"The covariance has {quoted(name)} where the terms have {quoted(term)}.",
                "Give both in the same order, by the same names.",
            )
    matrix = [numbers for _, numbers in rows]
    size = range(len(matrix))
    if all(len(matrix[at]) == at + 1 for at in size):
        matrix = [[matrix[max(a, b)][min(a, b)] for b in size] for a in size]
    if len(matrix) > 1 and all(matrix[at][at : at + 1] == [1] for at in size):
        raise UserError("These are correlations.", "Paste the covariances, or leave this empty.")
    return matrix


def _cells(text: str) -> tuple[Table, bool]:
    """And whether only spaces part them."""
    if len(text) > _LONGEST:
        raise UserError("That is too much text.", "Paste only the table.")
    text = re.sub(r"− (?=\d)", "−", text.replace("·", "."))
    lines = [line for line in text.splitlines() if line.strip(" \t-+=_|")]
    lines = [line for line in lines if not line.startswith("Signif. codes")]
    for mark in "\t;,":
        rows = [_split(line, mark.__eq__) for line in lines]
        parted = [row for row in rows if len(row) > 1]
        # In "age 0,03" the comma is a decimal one.
        decimal = mark == "," and all(re.search(r"\s[-−–]?[\d.]+$", row[0]) for row in parted)
        if 2 * len(parted) > len(rows) and not decimal:
            return rows, False
    return [_words(line) for line in lines], True


def _words(line: str) -> list[str]:
    line = _TWO_WORDS.sub(rf"\1{_GLUE}", tidy(line))
    line = re.sub(r"([<>≤≥=]) (?=[\d.])", rf"\1{_GLUE}", line)
    words = [word.replace(_GLUE, " ") for word in _split(line, str.isspace)]
    # R's stars come after the numbers. Before them, a star is an interaction.
    while words and not words[-1].strip("*."):
        words.pop()
    return [word for word in words if word != "|"]


def _split(line: str, parts: Callable[[str], bool]) -> list[str]:
    """But not inside brackets or quotation marks."""
    cells, depth, within = [""], 0, False
    for letter in line:
        within ^= letter == '"'
        depth = max(0, depth + (letter in "([") - (letter in ")]"))
        if parts(letter) and (letter == "\t" or not (depth or within)):
            cells.append("")
        else:
            cells[-1] += letter
    return [re.sub(r'^"(.*)"$', r"\1", tidy(cell)) for cell in cells]


def _has_numbers(line: list[str]) -> bool:
    """In "Grade 1 Reference", the 1 is part of the name."""
    if any(fold(cell).strip("()") in ("ref", "reference", "referent") for cell in line[1:]):
        return False
    return any(map(_number_in, line[1:]))


def _number_in(cell: str) -> str:
    """Without a footnote's mark, or an interval in brackets after it. Blank if there is none."""
    text = re.sub(r"\s*[(\[].*[)\]]$", "", cell.rstrip("*†‡ ")).rstrip("*†‡ ")
    numeral = read_numeral(text)
    return text if numeral and not numeral.suffix else ""


def _with_whole_names(rows: Table) -> Table:
    """A name ends at a number, unless the rows make sense only with names like "Grade 3"."""

    def joined(row: list[str], *, whole_numbers: bool) -> list[str]:
        numbers = [at for at in range(1, len(row)) if _number_in(row[at])]
        start = next((at for at in numbers if not (whole_numbers and row[at].isdigit())), None)
        start = start or numbers[-1]
        return [" ".join(row[:start]), *row[start:]]

    plain = [joined(row, whole_numbers=False) for row in rows]
    if len(set(map(len, plain))) == 1 and len({row[0] for row in plain}) == len(plain):
        return plain
    return [joined(row, whole_numbers=True) for row in rows]


def _is_title(text: str) -> bool:
    return bool(_COEFFICIENT.fullmatch(fold(text)) or _RATIO.fullmatch(fold(text)))


def _titles(header: list[str], width: int, *, spaced: bool) -> list[str]:
    """Words parted by spaces may be one title or two, so they must match the columns exactly."""
    if len(header) == width + 1 and (not spaced or _STUB.fullmatch(fold(header[0]))):
        return header[1:]
    stubbed = bool(header) and _STUB.fullmatch(fold(header[0]))
    return header if len(header) == width and not stubbed else [""] * width
