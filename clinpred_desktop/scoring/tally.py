"""A points score laid out: what each row can earn, and what each total gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.equation import FormulaPredictor, Item
from clinpred_desktop.scoring.formulas import constant
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.sums import Sum, settings_of
from clinpred_desktop.scoring.syntax import Node, as_name, parse
from clinpred_desktop.scoring.ticks import round_ticks
from clinpred_desktop.scoring.unknowns import cases_within_reach
from clinpred_desktop.values import number_text

_MOST_TOTALS = 12


@dataclass(frozen=True)
class Option:
    text: str
    points: float
    holds: str  # The condition under which it is this patient's.


@dataclass(frozen=True)
class Total:
    low: float
    high: float
    figure: float


def has_points(model: Model) -> bool:
    return isinstance(model.predictor, FormulaPredictor) and model.predictor.form == "points"


class Tally:
    def __init__(self, model: Model) -> None:
        assert isinstance(model.predictor, FormulaPredictor)
        self.model, self._predictor = model, model.predictor
        self.labels = [item.label or item.formula for item in self._predictor.items]
        self.options = [
            self._options(index, item) for index, item in enumerate(self._predictor.items)
        ]
        sums = self._predictor.sums(model.completed(cases_within_reach(model, {})))
        self._totals: dict[tuple[float | None, ...], list[Total]] = {}
        self._ends = float(np.nanmin(sums)), float(np.nanmax(sums))

    def earned(self, known: Mapping[str, float]) -> list[tuple[float | None, int | None]]:
        """For each row, its points so far as they are known, and which option gave them."""
        blank = dict.fromkeys(self.model.typical_case, np.nan)
        cases = self.model.completed(repeated(blank | dict(known), 1))
        found = []
        for points, options in zip(
            self._predictor.contributions(cases)[0].tolist(), self.options, strict=True
        ):
            same = [at for at, option in enumerate(options) if option.points == points]
            if len(same) > 1:
                same = [at for at in same if self.model.holds(options[at].holds, cases)[0] == 1]
            found.append((None, None) if math.isnan(points) else (points, next(iter(same), None)))
        return found

    def totals(self, known: Mapping[str, float]) -> list[Total]:
        """Runs of totals with the same figure; or, where there are many, some round ones."""
        settings = tuple(map(known.get, settings_of(self.model)))
        if settings not in self._totals:
            self._totals[settings] = self._runs(known)
        return self._totals[settings]

    def _runs(self, known: Mapping[str, float]) -> list[Total]:
        low, high = self._ends
        sums = np.arange(math.ceil(low), min(math.floor(high), low + 1000) + 1.0)
        figures = Sum(self.model, known).figure_at(sums)
        starts = np.flatnonzero(np.diff(figures, prepend=np.nan) != 0)
        if not 0 < len(starts) <= _MOST_TOTALS:
            ticks = np.array(round_ticks(low, high, _MOST_TOTALS - 2))
            return [
                Total(t, t, f)
                for t, f in zip(ticks, Sum(self.model, known).figure_at(ticks), strict=True)
            ]
        ends = [*(starts[1:] - 1), -1]
        return [Total(sums[a], sums[b], figures[a]) for a, b in zip(starts, ends, strict=True)]

    def _options(self, index: int, item: Item) -> list[Option]:
        """None where the row's own label has to say it."""
        inputs, banding = self._predictor.inputs_of(item.formula), _banding(parse(item.formula))
        if banding and banding.parts[0].text in inputs:
            name, numbers = (
                as_name(banding.parts[0].text),
                [constant(part) for part in banding.parts[1:]],
            )
            if None in numbers:
                return []
            cuts = [cut or 0.0 for cut in numbers[1::2]]
            texts = [f"under {number_text(cuts[0])}", *(f"from {number_text(cut)}" for cut in cuts)]
            edges = pairwise([-1e300, *cuts, 1e300])
            return [
                Option(
                    text,
                    (points or 0) * item.coefficients[0],
                    f"{name} >= {low!r} and {name} < {high!r}",
                )
                for text, points, (low, high) in zip(texts, numbers[::2], edges, strict=True)
            ]
        category = self.model.input(inputs[0]) if len(inputs) == 1 else None
        if not isinstance(category, CategoryInput):
            return []
        cases = repeated(self.model.typical_case, len(category.levels)) | {
            category.name: category.grid(0)
        }
        pairs = zip(
            category.levels, self._predictor.contributions(cases)[:, index].tolist(), strict=True
        )
        return [
            Option(level, points, f'{as_name(category.name)} = "{level}"')
            for level, points in pairs
        ]


def _banding(node: Node) -> Node | None:
    """The call of `bands` that a row comes to, perhaps under a condition."""
    node = node.parts[1] if node.kind == "call" and node.text == "if" else node
    return node if node.kind == "call" and node.text == "bands" else None
