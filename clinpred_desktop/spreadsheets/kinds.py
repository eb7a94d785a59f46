"""Telling what kind of column some cells make."""

import re
from collections import Counter
from collections.abc import Mapping

from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.spreadsheets.grid import UNCALCULATED, Cells
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.values import (
    UNKNOWN,
    fold,
    is_missing,
    is_unit,
    level_key,
    read_date,
    read_numeral,
    yes_or_no,
)

_SAMPLE = 1000
_IDENTIFIER = re.compile(
    r"(.*[ _.-])?(id|pid|mrn|uid|ssn|identifier|accession|surname|forename|postcode)"
    r"|id[ _.-].*|(patient|subject|participant|case|record|study|hospital|nhs|chart|subj|pat)"
    r"[ _.-]?(id|no|nr|num|number|#|code)|patient|subject|((first|last|full|patient)[ _]?)?name"
)
_SCALES = (
    "none no absent never nil minimal slight mild rarely some sometimes moderate often marked "
    "severe always critical",
    "none low medium intermediate moderate high",
    "poor fair good excellent",
    "never former ex current",
    "0 i ii iii iv v vi",
)


def names_an_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(fold(name)) is not None


def is_blank(text: str) -> bool:
    """Missing, in a column of any kind."""
    return is_missing(text) or re.fullmatch(r"#[A-Z/0_]+[!?]", text.strip()) is not None


def is_no_value(text: str) -> bool:
    """Missing, in a column of numbers or dates, where none of these can be a level."""
    return is_blank(text) or fold(text) in UNKNOWN or not text.strip(" -–—")


def scale_order(keys: set[str]) -> list[str] | None:
    """Levels such as none, mild and severe, in their own order."""
    for scale in map(str.split, _SCALES):
        if keys <= set(scale):
            return [word for word in scale if word in keys]
    return None


def guess_kind(name: str, cells: Cells, answers: Mapping[str, str]) -> Kind:
    present = cells.numbers == cells.numbers
    numbers = cells.numbers if present.all() else cells.numbers[present]
    used, counts = cells.tally
    # A few texts cannot outvote many numbers, so a few of them are enough to look at.
    step = len(used) // (20 if len(numbers) > 10 * counts.sum() else _SAMPLE) + 1
    texts: Counter[str] = Counter()
    for code, times in zip(used[::step].tolist(), counts[::step].tolist(), strict=True):
        text = answers.get(level_key(cells.texts[code]), cells.texts[code])
        if not is_no_value(text) and text != UNCALCULATED:
            texts[text.strip()] += times * step
    total = len(numbers) + texts.total()
    if not total:
        return Kind.NUMBER
    if (
        all(yes_or_no(text) is not None for text in texts)
        and ((numbers == 0) | (numbers == 1)).all()
    ):
        return Kind.YES_NO

    some_numbers = set(numbers[:: len(numbers) // _SAMPLE + 1].tolist())
    keys = {level_key(text) for text in texts}
    distinct = len(keys) + len(some_numbers)
    digits = [text for text in texts if text.isdecimal()]
    if names_an_identifier(name) and (distinct > 10 or 2 * distinct > total):
        return Kind.IDENTIFIER
    coded = len(digits) == len(texts) and any(len(t) > 11 or re.match(r"0\d\d", t) for t in digits)
    if (coded and 2 * distinct > min(total, 2 * MOST_LEVELS)) or _counts_rows(cells):
        return Kind.IDENTIFIER
    if _is_numeric(texts, numbers, distinct):
        return Kind.NUMBER
    if sum(times for text, times in texts.items() if read_date(text)) >= 0.7 * total:
        return Kind.DATE
    length = sum(map(len, texts)) / len(texts)
    if distinct > MOST_LEVELS or (distinct > 10 and 2 * distinct > total) or length > 80:
        spaced = sum(" " in text for text in texts) > len(texts) / 2
        return Kind.TEXT if spaced else Kind.IDENTIFIER
    return Kind.ORDERED if distinct > 2 and scale_order(keys) else Kind.CATEGORY


def _counts_rows(cells: Cells) -> bool:
    """1, 2, 3 and so on: a row number, though nothing calls it one."""
    return len(cells) > 100 and any(
        all(cells.text(row) == str(row + start) for row in range(min(len(cells), 200)))
        for start in (0, 1)
    )


def _is_numeric(texts: Counter[str], numbers: Floats, distinct: int) -> bool:
    bare, nearly = len(numbers), 0
    measured = bool((numbers > 9).any() or (numbers[:_SAMPLE] % 1).any())
    units: Counter[str] = Counter()
    for text, times in texts.items():
        numeral = read_numeral(text)
        if numeral and not numeral.suffix:
            bare += times
            measured |= len(text) > 1
        elif numeral and is_unit(numeral.suffix):
            units[fold(numeral.suffix)] += times
        elif (inside := read_numeral(text.strip("<>≤≥= ()*-"))) and not inside.suffix:
            nearly += times  # <0.5, (12) and 12*: numbers that will be asked about.
    plain, total = bare + max(units.values(), default=0), len(numbers) + texts.total()
    # A few values, of which many are not numbers, are levels: 1, 2, 3a, 3b or <20, 20-50, >50.
    # But <5, 201 and 7.4 are a laboratory's results, however many are below its limit.
    if distinct <= 12 and not (measured and bare + nearly == total):
        return bare >= 0.8 * total or (plain >= 0.8 * total and len(units) == 1)
    return plain + nearly >= 0.6 * total and plain > 0


def looks_like_codes(values: Floats) -> bool:
    """A few small whole numbers, which may stand for levels."""
    known = values[values == values]
    return len(known) >= 20 and known.min() >= 0 and known.max() <= 9 and not (known % 1).any()
