"""A term as R or a paper names it: its formula, and the inputs that it seems to need."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.syntax import as_name, parse
from clinpred_desktop.values import fold, match_level
from clinpred_desktop.wording import listed, quoted

REFERENCE = "?"  # Stands for the level that has no term, and so no name in the table.
_SPLINE = re.compile(r"(?:rcs\(.*\))?([^'()]+?)('*)")
_NAME = r"[^\W\d][\w.]*"
_LEVEL_AFTER_SIGN = re.compile(rf'({_NAME}) ?= ?"?([^"=]+)"?')
_LEVEL_AFTER_FACTOR = re.compile(rf"(?:as\.)?factor\(({_NAME})\)(.+)")
_LEVEL_IN_CAPITALS = re.compile(r"([a-z_.]{3,})([A-Z][a-z][\w ]*|TRUE)")
_LEVEL_IN_FIGURES = re.compile(r"([^\W\d]+)([\d<>≤≥(\[][-–\d<>=+.,()\[\]]*)")
_RANGE = re.compile(r"\d[-–]\d|\+$|^[(\[].*,.*[)\]]$")


def is_intercept(term: str) -> bool:
    return fold(term).strip("()") in ("intercept", "constant", "_cons", "const")


def formula_of(
    term: str,
    levels: Mapping[str, Sequence[str]],
    knots: Mapping[str, Sequence[float]],
    spline: str,
) -> str:
    if is_intercept(term):
        return "1"

    def translated(text: str) -> str | None:
        return _as_level(text, levels) or _as_spline(text, levels, knots, spline)

    def factor(text: str) -> str:
        if name := next((name for name in levels if fold(name) == fold(text)), None):
            return as_name(name)
        # rms parts an interaction with a star. Any other star is left to the formula.
        parts = text.split(" * ")
        found = [translated(part) for part in parts]
        if any(found):
            return " * ".join(f"({own or part})" for own, part in zip(found, parts, strict=True))
        if (named := _LEVEL_AFTER_SIGN.fullmatch(text)) and _RANGE.search(named[2]):
            # As a formula, it would compare the number with a difference.
            raise UserError(
                f"{quoted(named[2])} is not a level of {named[1]}.",
                f"Make {named[1]} a category with that level.",
            )
        return re.sub(r"\bI\(", "(", text)

    factors = [term] if term in levels or _as_level(term, levels, strict=False) else _factors(term)
    formulas = [factor(text) for text in factors]
    return formulas[0] if len(formulas) == 1 else " * ".join(f"({text})" for text in formulas)


def inputs_in(terms: Sequence[str]) -> dict[str, list[str]]:
    """A guess at each input, with the levels that are named. A number has none."""
    parts = [
        part
        for term in terms
        if not is_intercept(term)
        for factor in _factors(term)
        for part in factor.split(" * ")
    ]
    stems: dict[str, set[str]] = {}
    for match in filter(None, map(_LEVEL_IN_FIGURES.fullmatch, parts)):
        stems.setdefault(match[1], set()).add(match[2])
    found: dict[str, list[str]] = {}
    for part in parts:
        level = (
            _LEVEL_AFTER_SIGN.fullmatch(part)
            or _LEVEL_AFTER_FACTOR.fullmatch(part)
            or _LEVEL_IN_CAPITALS.fullmatch(part)
        )
        figures = _LEVEL_IN_FIGURES.fullmatch(part)
        if level := level or (figures if figures and _are_levels(stems[figures[1]]) else None):
            found[level[1]] = list(dict.fromkeys([*found.get(level[1], []), level[2]]))
        else:
            for name in _names_in(part):
                found.setdefault(name, [])
    return found


def _are_levels(endings: set[str]) -> bool:
    """As in size20-50, or stage2 and stage3; but not age>65, grade3 alone, or x1 and x2."""
    codes = len(endings) > 1 and all(map(str.isdigit, endings)) and "1" not in endings
    return codes or any(map(_RANGE.search, endings))


def _names_in(part: str) -> list[str]:
    spline = _SPLINE.fullmatch(_with_primes(part))
    if spline and (spline[2] or part.startswith("rcs(")):
        return [spline[1]]
    with suppress(UserError):
        return parse(part).names
    return [part]  # A name of several words.


def _factors(term: str) -> list[str]:
    return [text.strip() for text in re.split(r':(?=(?:[^"]*"[^"]*")*[^"]*$)', term)]


def _with_primes(text: str) -> str:
    return text.translate(str.maketrans({"′": "'", "’": "'", "″": "''", "‴": "'''"}))


def _as_level(text: str, levels: Mapping[str, Sequence[str]], *, strict: bool = True) -> str | None:
    if named := _LEVEL_AFTER_FACTOR.fullmatch(text):
        text = f"{named[1]}={named[2]}"
    if any(fold(name) == fold(text) for name in levels):
        return None
    for name in sorted(levels, key=len, reverse=True):
        if not (levels[name] and text.casefold().startswith(name.casefold())):
            continue
        rest = text[len(name) :].strip()
        for spelling in (rest, re.sub(r"^[=:]", "", rest)):
            if (at := match_level(spelling, levels[name])) is not None:
                return f'{as_name(name)} = "{levels[name][at]}"'
        if strict and rest.startswith("=") and '"' not in rest:
            raise UserError(
                f"{quoted(rest[1:].strip())} is not a level of {name}.",
                f"Its levels are {listed(levels[name])}.",
            )
    return None


def _as_spline(
    text: str,
    levels: Mapping[str, Sequence[str]],
    knots: Mapping[str, Sequence[float]],
    spline: str,
) -> str | None:
    found = _SPLINE.fullmatch(_with_primes(text))
    if not found or found[1] not in levels:
        return None
    name, order = found[1], len(found[2])
    if not order:
        return as_name(name) if text.startswith("rcs(") else None
    if len(knots.get(name, ())) < order + 2:
        raise UserError(
            f"{text} needs at least {order + 2} knots.", f"Give them beside {name}, under Inputs."
        )
    if not spline:
        raise UserError(f"{text} is a spline term.", "Say how the paper scales its splines, below.")
    return f"{spline}({as_name(name)}, {order}, {', '.join(map(repr, knots[name]))})"
