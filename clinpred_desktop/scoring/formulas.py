"""Working out a formula for many cases at once. A blank stays blank, unless `if` passes it over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from clinpred_desktop.scoring.arrays import Z95, Cases, Floats, expit, logit
from clinpred_desktop.scoring.syntax import COMPARISONS, Node, parse, unreadable
from clinpred_desktop.scoring.terms import spline_basis
from clinpred_desktop.values import match_level, yes_or_no
from clinpred_desktop.wording import listed, quoted

Levels = Mapping[str, Sequence[str]]  # For each name that is known; empty for a number.
Formula = Callable[[Cases], Floats]
_ANY = 200


def _settled(values: Floats) -> Floats:
    """A converted unit can land a hair on the wrong side of a cut-point."""
    return np.where(np.abs(values) < 1e6, np.round(values, 9), values)


def _comparing(test: Callable[[Floats, Floats], Any]) -> Callable[..., Floats]:
    return lambda a, b: np.where(np.isnan(a - b), np.nan, test(_settled(a), _settled(b)))


def _if(test: Floats, then: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, then, otherwise))


def _bands(value: Floats, found: Floats, *later: Floats) -> Floats:
    for start, result in zip(later[::2], later[1::2], strict=True):
        found = np.where(_settled(value) >= start, result, found)
    return np.where(np.isnan(value), np.nan, found)


def _spline(value: Floats, term: Floats, *knots: Floats, scaled: bool) -> Floats:
    points = [float(knot) for knot in knots]
    column = spline_basis(np.atleast_1d(value), points)[:, int(term)]
    return column if scaled else column * (points[-1] - points[0]) ** 2


def _wilson(events: Floats, patients: Floats, *, side: int) -> Floats:
    share, pull = events / patients, Z95**2 / patients
    return (share + pull / 2 + side * np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (
        1 + pull
    )


# Each has the fewest and the most arguments that it takes.
_CALLS: dict[str, tuple[Callable[..., Floats], int, int]] = {
    "+": (np.add, 2, 2),
    "-": (np.subtract, 2, 2),
    "*": (np.multiply, 2, 2),
    "/": (np.divide, 2, 2),
    "^": (np.power, 2, 2),
    "negate": (np.negative, 1, 1),
    "<": (_comparing(np.less), 2, 2),
    "<=": (_comparing(np.less_equal), 2, 2),
    ">": (_comparing(np.greater), 2, 2),
    ">=": (_comparing(np.greater_equal), 2, 2),
    "=": (_comparing(np.equal), 2, 2),
    "!=": (_comparing(np.not_equal), 2, 2),
    "and": (lambda a, b: np.sign(np.abs(a * b)), 2, 2),
    "or": (lambda a, b: np.sign(np.abs(a) + np.abs(b)), 2, 2),
    "not": (lambda a: 1 - np.sign(np.abs(a)), 1, 1),
    "ln": (np.log, 1, 1),
    "log": (np.log, 1, 1),  # Natural, as in R and Stata.
    "log10": (np.log10, 1, 1),
    "exp": (np.exp, 1, 1),
    "sqrt": (np.sqrt, 1, 1),
    "abs": (np.abs, 1, 1),
    "logit": (logit, 1, 1),
    "expit": (expit, 1, 1),
    "round": (lambda value: np.floor(_settled(value) + 0.5), 1, 1),  # Halves go up.
    "min": (lambda *values: reduce(np.minimum, values), 2, _ANY),
    "max": (lambda *values: reduce(np.maximum, values), 2, _ANY),
    "clamp": (np.clip, 3, 3),
    "if": (_if, 3, 3),
    "bands": (_bands, 4, _ANY),
    "wilson_lower": (partial(_wilson, side=-1), 2, 2),
    "wilson_upper": (partial(_wilson, side=1), 2, 2),
    "rcs": (partial(_spline, scaled=True), 5, 12),
    "rcs_unscaled": (partial(_spline, scaled=False), 5, 12),
}
FUNCTIONS = [
    name for name in _CALLS if name[0].isalpha() and name not in ("negate", "and", "or", "not")
]


def compiled(formula: str, levels: Levels) -> Formula:
    """Raises for anything that it could not work out. It may give one value for all the cases."""
    work = _Compiler(formula, levels).work(parse(formula))

    def quietly(cases: Cases) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(work(cases), dtype=float)

    return quietly


def constant(node: Node) -> float | None:
    if node.kind == "call" and node.text == "negate" and node.parts[0].kind == "number":
        return -float(node.parts[0].text)
    return float(node.text) if node.kind == "number" else None


@dataclass(frozen=True)
class _Compiler:
    formula: str
    levels: Levels

    def work(self, node: Node) -> Formula:
        if node.kind == "number":
            value = np.array(float(node.text))
            if np.isinf(value):
                raise unreadable(self.formula, "has too large a number", "Correct it.")
            return lambda _: value
        if node.kind == "level":
            raise unreadable(
                self.formula,
                f"has {quoted(node.text)} by itself",
                'Compare an input with it, as in sex = "Male".',
            )
        if node.kind == "name":
            return self._name(node.text)
        if node.text in COMPARISONS and node.parts[1].kind == "level":
            return self._is_level(node)
        function = self._checked_call(node)
        parts = [self.work(part) for part in node.parts]
        return lambda cases: function(*(part(cases) for part in parts))

    def _known(self, name: str) -> Sequence[str]:
        if name not in self.levels:
            known = listed(list(self.levels), most=12) or "nothing"
            raise unreadable(
                self.formula, f"uses {quoted(name)}, which is not an input", f"It can use {known}."
            )
        return self.levels[name]

    def _name(self, name: str) -> Formula:
        levels = self._known(name)
        meanings = [yes_or_no(level) for level in levels]
        if levels and set(meanings) != {False, True}:
            raise unreadable(
                self.formula,
                f"uses {name} as a number",
                f'Name a level, as in {name} = "{levels[-1]}".',
            )
        return (
            (lambda cases: 1 - cases[name]) if levels and meanings[0] else lambda cases: cases[name]
        )

    def _is_level(self, node: Node) -> Formula:
        (name, level), test = node.parts, _CALLS[node.text][0]
        levels = self._known(name.text) if name.kind == "name" else ()
        position = match_level(level.text, levels)
        if position is None or node.text not in ("=", "!="):
            remedy = (
                f"Use = or != with {listed(levels, 'or')}."
                if levels
                else "Only a category has levels."
            )
            raise unreadable(
                self.formula, f"cannot compare with {quoted(level.text)} like that", remedy
            )
        return lambda cases: test(cases[name.text], np.array(float(position)))

    def _checked_call(self, node: Node) -> Callable[..., Floats]:
        if node.text not in _CALLS:
            raise unreadable(
                self.formula,
                f"calls {quoted(node.text)}",
                f"The functions are {listed(FUNCTIONS, most=30)}.",
            )
        function, fewest, most = _CALLS[node.text]
        fits, numbers = fewest <= len(node.parts) <= most, [constant(part) for part in node.parts]
        if fits and node.text == "bands":
            fits = len(numbers) % 2 == 0 and _rise(numbers[2::2])
        if fits and node.text.startswith("rcs"):
            fits = numbers[1] in range(1, len(numbers) - 3) and _rise(numbers[2:])
        if not fits:
            raise unreadable(
                self.formula,
                f"gives {node.text} the wrong arguments",
                _USAGE.get(node.text[:3], ""),
            )
        return function


_USAGE = {
    "ban": "Write bands(x, value, start, value, …), with rising starts.",
    "rcs": "Write rcs(x, term, knot, knot, knot, …): term 1 is x′, and the knots rise.",
    "cla": "Write clamp(x, lowest, highest).",
    "if": "Write if(condition, then, otherwise).",
}


def _rise(numbers: Sequence[float | None]) -> bool:
    known = [number for number in numbers if number is not None and abs(number) < 1e100]
    return len(known) == len(numbers) and all(low < high for low, high in pairwise(known))
