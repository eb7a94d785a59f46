"""scikit-learn's trees, laid out as ours. Only their cuts and means are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clinpred_desktop.library.pipelines.reader import too_large
from clinpred_desktop.library.pipelines.saved import Saved, array, expect, items, numbers, plain
from clinpred_desktop.library.pipelines.sources import Source
from clinpred_desktop.library.pipelines.steps import unsupported
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.model_file import LARGEST_FILE
from clinpred_desktop.scoring.trees import DEEPEST, LEAF, Trees, as_float32, node_bytes

_FAMILIES = ("RandomForest", "ExtraTrees", "DecisionTree", "ExtraTree")
CLASSIFIERS = tuple(f"{family}Classifier" for family in _FAMILIES)
REGRESSORS = tuple(f"{family}Regressor" for family in _FAMILIES)
_ROOM = LARGEST_FILE - 4 * 2**20  # The rest is for the model's words.
_BEYOND = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Forest:
    """Its nodes are in the order of `Trees`. A split's place is among the estimator's columns."""

    count: int
    place: Ints
    threshold: Floats
    value: Floats
    smallest_leaf: int

    @classmethod
    def of(cls, estimator: Saved, classes: int) -> Self:
        if plain(estimator["n_outputs_"]) != 1:
            raise unsupported("several outcomes at once", "Ask for one model for each.")
        members = [estimator] if estimator.get("tree_") else items(estimator["estimators_"])
        trees = [expect(expect(member, Saved)["tree_"], Saved) for member in members]
        tables, outputs, room = [], max(classes, 1), _ROOM
        for tree in trees:
            tables.append(array(tree["nodes"]).ravel())
            room -= len(tables[-1]) * node_bytes(outputs)
            if room < 0:
                raise too_large()
        order, splits = _breadth_first(tables)
        value = np.concatenate(
            [
                numbers(tree["values"]).reshape(len(table), outputs)
                for tree, table in zip(trees, tables, strict=True)
            ]
        )[order]
        if classes:  # Before version 1.4 these were counts.
            value /= value.sum(axis=1, keepdims=True)
        place, threshold, patients = (
            _field(tables, name)[order] for name in ("feature", "threshold", "n_node_samples")
        )
        return cls(
            len(trees),
            np.where(splits, place.astype(np.intp), LEAF),
            np.where(splits, threshold.astype(float), 0),
            value,
            int(patients[~splits].min()),
        )

    def trees(self, sources: Sequence[Source], *, swapped: bool = False) -> Trees:
        """With a column for each number, and for every level of each category."""
        column, cut, start = np.full(len(self.place), LEAF), _rounded_down(self.threshold), 0
        for source in sources:
            for place, coded in source.columns.items():
                here = np.flatnonzero(self.place == place)
                column[here] = start + coded.category
                if source.levels:  # Our dummies are never scaled.
                    absent, present = as_float32(coded.scaled(np.arange(2.0)))
                    cut[here] = -0.5 + (absent <= cut[here]) + (present <= cut[here])
            start += max(len(source.levels), 1)
        if ((column == LEAF) != (self.place == LEAF)).any():
            raise ValueError("a split is on no column")
        return Trees(self.count, column, cut, self.value[:, ::-1] if swapped else self.value)

    def with_range(self, source: Source) -> Source:
        """A number's usual range, made wide enough to have values on both sides of every cut."""
        if source.levels:
            return source
        [(place, column)] = source.columns.items()
        cuts = column.unscaled(self.threshold[(self.place == place) & np.isfinite(self.threshold)])
        if not len(cuts):
            return source
        low, high = float(cuts.min()), float(cuts.max())
        between_whole_numbers = np.allclose(cuts, np.round(2 * cuts) / 2, rtol=0, atol=1e-3)
        margin = 0.5 if between_whole_numbers else (high - low) / 20 or abs(high)
        wider = max(low - margin, 0) if low > 0 else low - margin, high + margin
        own = source.usual or wider
        usual = own[0] if own[0] < low else wider[0], own[1] if own[1] > high else wider[1]
        return replace(source, usual=usual if usual[0] < usual[1] else None)


def _field(tables: Sequence[NDArray[Any]], name: str) -> NDArray[Any]:
    return np.concatenate([table[name] for table in tables])


def _breadth_first(tables: Sequence[NDArray[Any]]) -> tuple[Ints, NDArray[np.bool_]]:
    """The nodes of all the trees, level by level; and which of them are splits."""
    sizes = np.array([len(table) for table in tables])
    roots = np.cumsum(sizes) - sizes
    sides = [_field(tables, side).astype(np.intp) for side in ("left_child", "right_child")]
    splits = sides[0] >= 0
    children = np.column_stack(sides) + np.repeat(roots, sizes)[:, None]
    levels, reached = [roots], len(roots)
    while len(below := children[levels[-1][splits[levels[-1]]]].ravel()):
        levels.append(below)
        reached += len(below)
        if reached > len(splits):
            raise ValueError("the nodes do not make trees")
        if len(levels) > DEEPEST:
            raise unsupported(f"a tree over {DEEPEST} splits deep", "Ask for larger leaves.")
    order = np.concatenate(levels)
    if not np.array_equal(np.sort(order), np.arange(len(splits))):
        raise ValueError("the nodes do not make trees")
    return order, splits[order]


def _rounded_down(thresholds: Floats) -> NDArray[np.float32]:
    """A single-precision value is above the result exactly when it is above the threshold."""
    bounded = thresholds.clip(-_BEYOND, _BEYOND)
    nearest = as_float32(bounded)
    return np.where(nearest > bounded, np.nextafter(nearest, np.float32(-_BEYOND)), nearest)
