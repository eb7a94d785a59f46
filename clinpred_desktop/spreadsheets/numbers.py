"""Reading a column of numbers, under one decimal mark, and doubting what does not fit."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.spreadsheets.grid import UNCALCULATED
from clinpred_desktop.spreadsheets.kinds import is_no_value
from clinpred_desktop.spreadsheets.reading import DECIMAL, MISSING, OTHER, row_subject
from clinpred_desktop.spreadsheets.typed import AS_MISSING, Change, Choice, Doubt, Raw, Typed
from clinpred_desktop.values import (
    DecimalMark,
    Numeral,
    fold,
    is_unit,
    number_text,
    read_numeral,
    tidy,
)
from clinpred_desktop.wording import quoted

_MOST_QUESTIONS = 12
_MISSING_CODES = (9, 99, 888, 998, 999, 9998, 9999, 99999, 999999, -1, -9, -88, -99, -999, -9999)
_MARKS: dict[str, DecimalMark] = {".": ".", ",": ","}
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?|-?0\.[0-9]{3}").fullmatch


def decimal_mark(numerals: Iterable[Numeral]) -> DecimalMark | None:
    """The mark that most of the unambiguous numbers use."""
    lead = sum((n.with_comma is None) - (n.with_point is None) for n in numerals)
    return "." if lead > 0 else "," if lead < 0 else None


def read_numbers(raw: Raw) -> Typed:
    cells = raw.cells
    by_code = np.full(len(cells.texts), np.nan)
    numerals: dict[int, Numeral] = {}
    changed: dict[int, str] = {}
    strays: list[int] = []
    for code in cells.counts:
        text = cells.texts[code]
        if _PLAIN(text):
            number = float(text)
            numerals[code] = Numeral(number, None if "." in text else number, "")
        elif (reply := raw.reply(code)) is not None and _is_number_or_missing(reply):
            by_code[code], changed[code] = _number(reply), reply
        elif numeral := read_numeral(text):
            numerals[code] = numeral
        elif is_no_value(text):
            changed[code] = MISSING
        else:
            strays.append(code)

    unit = _shared_unit(raw, numerals)
    # Beside percentages, a bare 0.12 could be 12% or 0.12%.
    strays += [
        code
        for code, numeral in numerals.items()
        if (numeral.suffix and fold(numeral.suffix) != fold(unit))
        or (unit == "%" != raw.unit and not numeral.suffix and 0 < numeral.value(".") < 1)
    ]
    for code in strays:
        numerals.pop(code, None)
    mark, doubts = _settle_mark(raw, numerals)
    for code, numeral in numerals.items():
        by_code[code] = numeral.value(mark)
        if (numeral.with_point if mark == "." else numeral.with_comma) is None:
            changed[code] = number_text(by_code[code])

    if raw.answers.get(OTHER) == MISSING:
        changed |= dict.fromkeys(strays, MISSING)
    else:
        doubts += stray_doubts(raw, strays, "a number")
    values = cells.numbers
    if cells.counts:
        values = np.where(cells.codes > 0, by_code[cells.codes], values)
    typed = Typed(values, unit=unit, doubts=doubts, changes=raw.changes(changed))
    _recode(raw, typed)
    _doubt_missing_codes(raw, typed)
    return typed


def _is_number_or_missing(reply: str) -> bool:
    numeral = read_numeral(reply)
    return reply == MISSING or (numeral is not None and numeral.suffix in ("", "%"))


def _number(reply: str) -> float:
    numeral = read_numeral(reply)
    return numeral.value(".") if numeral else np.nan


def _shared_unit(raw: Raw, numerals: dict[int, Numeral]) -> str:
    """The header's unit, or one that most of the cells carry."""
    suffixes: Counter[str] = Counter()
    for code, numeral in numerals.items():
        suffixes[numeral.suffix] += raw.cells.counts[code]
    suffixes[raw.cells.suffix] += int((raw.cells.numbers == raw.cells.numbers).sum())
    usual = suffixes.most_common(1)[0][0]
    return usual if is_unit(usual) else raw.unit


def _settle_mark(raw: Raw, numerals: dict[int, Numeral]) -> tuple[DecimalMark, list[Doubt]]:
    """Takes out of `numerals` those that must be asked about."""
    if not numerals:
        return ".", []
    own = decimal_mark(numerals.values())
    if own is None and (raw.cells.numbers % 1 > 0).any():
        # A large text file's plain numbers were read already, with the file's own mark.
        own = "," if raw.mark == "," and raw.separator not in (None, ",") else "."
    answer = _MARKS.get(raw.answers.get(DECIMAL, ""))
    if own is not None:
        return own, _against_own_mark(raw, numerals, own, answer)
    unsure = [code for code, numeral in numerals.items() if numeral.ambiguous]
    commas = any("," in raw.cells.texts[code] for code in unsure)
    # A list such as "1,2" in another column is too little to make 1.025 a thousand.
    given = answer or (None if raw.mark == raw.separator else raw.mark)
    if given is None and unsure and (commas or raw.separator == ";" or raw.mark == ","):
        doubt = _mark_doubt(raw, unsure, numerals[unsure[0]])
        for code in unsure:
            del numerals[code]
        return ".", [doubt]
    return given or ".", []


def _against_own_mark(
    raw: Raw, numerals: dict[int, Numeral], own: DecimalMark, answer: DecimalMark | None
) -> list[Doubt]:
    """1,250 among 3.2 and 4.75 may be a slip of the hand, unless others are grouped too."""
    other = "," if own == "." else "."
    odd = {code: numeral for code, numeral in numerals.items() if other in raw.cells.texts[code]}
    if any((n.with_comma if own == "." else n.with_point) is None for n in odd.values()):
        return []
    unsure = {code: numerals.pop(code) for code, numeral in odd.items() if numeral.ambiguous}
    if len(unsure) <= _MOST_QUESTIONS:
        return [_ambiguity(raw, code, numeral) for code, numeral in unsure.items()]
    if answer is None:
        return [_mark_doubt(raw, list(unsure), next(iter(unsure.values())))]
    for code, numeral in unsure.items():
        numerals[code] = Numeral(numeral.value(answer), numeral.value(answer), numeral.suffix)
    return []


def _mark_doubt(raw: Raw, codes: list[int], example: Numeral) -> Doubt:
    with_point, with_comma = number_text(example.value(".")), number_text(example.value(","))
    return raw.doubt(
        DECIMAL,
        f"numbers such as {quoted(raw.cells.texts[codes[0]])} in {{rows}} can be read in two ways.",
        raw.positions(codes),
        Choice(f"It is {with_point}", "."),
        Choice(f"It is {with_comma}", ","),
    )


def _ambiguity(raw: Raw, code: int, numeral: Numeral) -> Doubt:
    readings = sorted({numeral.value("."), numeral.value(",")})
    choices = [Choice(f"It is {text}", text) for text in map(number_text, readings)]
    return _cell_doubt(raw, [code], "can be read in two ways", choices)


def _cell_doubt(raw: Raw, codes: list[int], finding: str, choices: list[Choice]) -> Doubt:
    """A slip in one cell is answered for that row; a repeated text, wherever it occurs."""
    text, positions = tidy(raw.cells.texts[codes[0]]), raw.positions(codes)
    subject = row_subject(raw.rows[positions[0]]) if len(positions) == 1 else text
    finding = f"{quoted(text)} in {{rows}} {finding}."
    return raw.doubt(subject, finding, positions, *choices, AS_MISSING, typed=True)


def stray_doubts(raw: Raw, codes: list[int], expected: str) -> list[Doubt]:
    by_text: dict[str, list[int]] = {}
    for code in codes:
        by_text.setdefault(fold(raw.cells.texts[code]), []).append(code)
    doubts = []
    if formulas := by_text.pop(fold(UNCALCULATED), None):
        finding = (
            "the formulas in {rows} have no saved values. To calculate them, open the file in "
            "Excel and save it."
        )
        doubts.append(raw.doubt(UNCALCULATED, finding, raw.positions(formulas), AS_MISSING))
    limits = [(text, limit) for text in by_text if (limit := _bound(text)) is not None]
    for text, limit in limits[: 4 * _MOST_QUESTIONS]:
        same = by_text.pop(text)
        choices = [Choice(f"Use the limit, {number_text(limit)}", number_text(limit))]
        if text[0] in "<≤" and limit > 0:
            choices.append(Choice(f"Use half, {number_text(limit / 2)}", number_text(limit / 2)))
        finding = f"{quoted(text)} in {{rows}} is a limit, not a measurement."
        doubts.append(
            raw.doubt(text, finding, raw.positions(same), *choices, AS_MISSING, typed=True)
        )
    if len(by_text) > _MOST_QUESTIONS:
        rest = [code for same in by_text.values() for code in same]
        finding = f"{quoted(raw.cells.texts[rest[0]])} and others in {{rows}} are not {expected}."
        return [*doubts, raw.doubt(OTHER, finding, raw.positions(rest), AS_MISSING)]
    for text, same in by_text.items():
        guesses = _guesses(text) if expected == "a number" else []
        doubts.append(_cell_doubt(raw, same, f"is not {expected}", guesses))
    return doubts


def _bound(text: str) -> float | None:
    numeral = read_numeral(text.lstrip("<>≤≥= ")) if text[:1] in "<>≤≥" else None
    return numeral.value("," if "," in text else ".") if numeral else None


def _guesses(text: str) -> list[Choice]:
    """What a slip may have meant: 40 for 4o, or 12 for "about 12"."""
    if signed := re.fullmatch(r"\(([\d.]+)\)|([\d.]+)-", text):  # A minus, in accounts.
        digits = signed[1] or signed[2]
        return [Choice(f"It is {guess}", guess) for guess in (f"-{digits}", digits)]
    mended = read_numeral(text.translate(str.maketrans("oli", "011")))
    runs = re.findall(r"-?\d[\d.,]*", text)
    if mended is None or mended.suffix or not runs:
        mended = read_numeral(runs[0]) if len(runs) == 1 else None
    guess = number_text(mended.value(".")) if mended else "0" if text in ("none", "nil") else ""
    return [Choice(f"It is {guess}", guess)] if guess else []


def _recode(raw: Raw, typed: Typed) -> None:
    """Apply the answers about plain numbers, such as that 999 means missing."""
    original = typed.values
    for subject, reply in raw.answers.items():
        if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", subject) and reply != subject:
            rows = np.flatnonzero(original == float(subject))
            if len(rows) and _is_number_or_missing(reply):
                typed.values = typed.values.copy()
                typed.values[rows] = _number(reply)
                typed.changes.append(Change(raw.name, subject, reply or "missing", raw.rows[rows]))


def _doubt_missing_codes(raw: Raw, typed: Typed) -> None:
    values: Floats = typed.values
    for _ in range(3):  # 998 and 999 may both be codes.
        ends = np.fmax.reduce(values), np.fmin.reduce(values)
        code = next((c for c in ends if c in _MISSING_CODES and _is_code(c, values)), None)
        if code is None:
            return
        text, positions = number_text(code), np.flatnonzero(values == code)
        values = np.where(values == code, np.nan, values)
        if text not in raw.answers or not _is_number_or_missing(raw.answers[text]):
            finding = f"{text} in {{rows}} looks like a code for unknown."
            keep = Choice(f"It really is {text}", text)
            typed.doubts.append(raw.doubt(text, finding, positions, AS_MISSING, keep))
            typed.values = np.where(typed.values == code, np.nan, typed.values)


def _is_code(code: float, values: Floats) -> bool:
    """Far from the other values, or repeated beyond a clear gap."""
    others = values[(values == values) & (values != code)]
    if len(others) > 0 and code > 99:
        others = others[~np.isin(others, [c for c in _MISSING_CODES if c > 99])]
    if len(others) < 10:
        return False
    low, high, times = others.min(), others.max(), (values == code).sum()
    if code < 0:
        signs = code == -1 and high <= 2  # As in -1, 0, 1.
        return bool((low >= 0 and not signs) or low - code > high - low)
    return bool(code - high >= max(3, (high - low) * (0.15 if times > 2 and code > 9 else 0.75)))
