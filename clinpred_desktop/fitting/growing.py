"""Growing a random forest with scikit-learn, one patient to a draw."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinpred_desktop.errors import Progress, unwatched
from clinpred_desktop.fitting.resampling import checkpoint, run_batches
from clinpred_desktop.scoring.arrays import Flags, Floats, Ints
from clinpred_desktop.scoring.trees import DEEPEST, LEAF, Trees, as_float32, node_bytes

MOST_DRAWS = 10_000  # For each tree.
MOST_TREE_BYTES = 80_000  # So 500 trees take 40 MB at most.
_MOST_CUTS = 1000  # For each column.
_BATCHES = 4  # Fixed, so that the number of cores cannot change the order of a sum.
_CACHED_ROWS = 10_000
_SHUFFLED_CASES = 4000  # For each tree, shared among the groups.

Float32s = NDArray[np.float32]
Tree = Any  # scikit-learn's.


@dataclass(frozen=True)
class Setting:
    width: int  # Columns tried at each split: mtry.
    node_size: int  # Fewest patients in a node that is split.
    leaf: int  # Fewest patients in a leaf.


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats
    y: Floats | Ints | Flags
    classes: int  # 0 for a number.
    weights: Floats
    patients: Ints | None

    @property
    def units(self) -> Ints:
        return np.arange(len(self.y)) if self.patients is None else self.patients

    def losses(self, predicted: Floats, chosen: Ints | slice = slice(None)) -> Floats:
        """Each row's Brier score or squared error. Two classes count once, as is usual."""
        y = self.y[chosen, None]
        errors = predicted - (y == np.arange(self.classes) if self.classes else y)
        return np.square(errors).sum(axis=-1) / (2 if self.classes == 2 else 1)


def _cuts(values: Float32s, count: int) -> Float32s:
    """Where a column may be split: between values, and most finely in the tails."""
    ordered = np.sort(np.nan_to_num(values))
    steps = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(steps) > count:
        ranks = np.sin(np.linspace(0, np.pi / 2, count)) ** 2 * len(ordered)
        steps = np.unique(steps.take(np.searchsorted(steps, ranks), mode="clip"))
    return as_float32(ordered[steps] / 2 + ordered[steps + 1] / 2)


def build_tree(
    x: Float32s, y: Floats, weights: Floats, classes: int, setting: Setting, seeder: object
) -> Tree:
    """What DecisionTreeClassifier or DecisionTreeRegressor grows, without their slow checks."""
    from sklearn.tree import _criterion, _splitter, _tree

    outputs = np.array([classes or 1], dtype=np.intp)
    criterion = _criterion.Gini(1, outputs) if classes else _criterion.MSE(1, len(y))
    splitter = _splitter.BestSplitter(criterion, setting.width, setting.leaf, 0, seeder, None)
    builder = _tree.DepthFirstTreeBuilder(splitter, setting.node_size, setting.leaf, 0, DEEPEST, 0)
    tree = _tree.Tree(x.shape[1], outputs, 1)
    builder.build(tree, x, y[:, None], weights)
    return tree


class Grower:
    """The rows, made ready once for any number of forests."""

    def __init__(self, rows: Rows, progress: Progress, cuts: int = _MOST_CUTS) -> None:
        self.rows, self.units = rows, rows.units
        used = np.flatnonzero(rows.weights)
        self._used = used[np.argsort(self.units[used], kind="stable")]
        self._counts = np.unique(self.units[self._used], return_counts=True)[1]
        self._starts = np.cumsum(self._counts) - self._counts
        self._totals = np.add.reduceat(rows.weights[self._used], self._starts, dtype=float)
        self._unit_count = int(self.units.max()) + 1
        self._draws: dict[tuple[int, int], tuple[Ints, Floats, object]] = {}  # For every setting.

        # Trees are grown on bins, which sort faster than values and do not depend on the unit.
        self.cuts: list[Float32s] = []
        self.bins = np.empty(rows.x.shape, dtype=np.float32)
        for column, values in enumerate(map(as_float32, rows.x.T)):
            progress(0)
            checkpoint()
            self.cuts.append(_cuts(values[used], cuts))
            self.bins[:, column] = np.searchsorted(self.cuts[-1], values)

        # scikit-learn takes a very small variance for none, so a number is standardised.
        y = rows.y.astype(float)
        self.centre = 0.0 if rows.classes else float(y[used].mean())
        self.scale = 1.0 if rows.classes else float(y[used].std()) or 1.0
        self._y = (y - self.centre) / self.scale

    def _draw(self, seed: int, index: int, *, everyone: bool) -> tuple[Ints, Floats, object]:
        """One row of each patient drawn, its weight, and what seeds the tree's splits."""
        random, count = np.random.default_rng([seed, index]), len(self._starts)
        draws = np.bincount(random.integers(count, size=min(count, MOST_DRAWS)))
        if everyone:
            draws = np.ones(count, dtype=int)
        drawn = np.flatnonzero(draws)
        places = self._starts[drawn]
        if count < len(self._used):
            places += random.integers(self._counts[drawn])
        number = int(random.integers(2**31 - 1))
        seeder = SimpleNamespace(randint=lambda *_: number)  # A RandomState is slow to make.
        return self._used[places], self._totals[drawn] * draws[drawn], seeder

    def tree(self, setting: Setting, seed: int, index: int) -> tuple[Tree, Ints]:
        """One tree, and the rows that it was grown on."""
        if (seed, index) not in self._draws:
            self._draws[seed, index] = self._draw(seed, index, everyone=False)
        bag, weights, seeder = self._draws[seed, index]
        if len(bag) < setting.leaf:  # Even the root would be too small a leaf.
            bag, weights, seeder = self._draw(seed, index, everyone=True)
        x, y, classes = self.bins.take(bag, axis=0), self._y[bag], self.rows.classes
        while True:  # A tree too large for the model file is grown again with larger leaves.
            tree = build_tree(x, y, weights, classes, setting, seeder)
            if tree.node_count <= max(1, MOST_TREE_BYTES // node_bytes(classes or 1)):
                return tree, bag
            setting = replace(setting, leaf=2 * setting.leaf)

    def unseen(self, bag: Ints) -> Flags:
        """For each patient, whether a tree that was grown on these rows never met them."""
        unseen = np.ones(self._unit_count, dtype=bool)
        unseen[self.units[bag]] = False
        return unseen

    def forests(
        self, settings: Sequence[Setting], trees: int, seed: int, progress: Progress
    ) -> list["Grown"]:
        """For settings that differ only in node size, which share their trees."""
        smallest = min(settings, key=lambda setting: setting.node_size)
        shape = (len(settings), self.rows.classes or 1, len(self.bins))
        started, at_a_time = itertools.count(), 1 + _CACHED_ROWS // len(self.bins)

        def work(batch: list[int]) -> tuple[list[tuple[Tree, Ints]], Floats, Floats, Floats]:
            grown, sums, unseen_sums, votes = [], *np.zeros((2, *shape)), np.zeros(shape[-1])
            for index in batch:
                progress(next(started) / trees)
                checkpoint()
                grown.append(self.tree(smallest, seed, index))
            # Small trees are added up many at a time, which costs less than one by one.
            for start in range(0, len(grown), at_a_time):
                checkpoint()
                some = grown[start : start + at_a_time]
                leaves = [tree.apply(self.bins) for tree, _ in some]
                unseen = np.array([self.unseen(bag) for _, bag in some]).take(self.units, axis=1)
                for place, setting in enumerate(settings):
                    values = np.array(
                        [
                            _values(tree, setting).T.take(own, axis=1)
                            for (tree, _), own in zip(some, leaves, strict=True)
                        ]
                    )
                    sums[place] += values.sum(axis=0)
                    unseen_sums[place] += (values * unseen[:, None]).sum(axis=0)
                votes += unseen.sum(axis=0)
            return grown, sums, unseen_sums, votes

        batches = [each.tolist() for each in np.array_split(np.arange(trees), _BATCHES)]
        grown, sums, unseen_sums, votes = zip(*run_batches(work, batches, unwatched), strict=True)
        members, voters = list(itertools.chain(*grown)), np.sum(votes, axis=0)
        fitted = np.sum(sums, axis=0) / trees
        out_of_bag = np.sum(unseen_sums, axis=0) / np.maximum(voters, 1)
        if not voters.all():  # A row that every tree drew gets the mean outcome.
            roots = np.mean([tree.value[0, 0] for tree, _ in members], axis=0)
            out_of_bag[..., voters == 0] = roots[:, None]
        return [
            Grown(self, setting, members, *(self.centre + self.scale * each.T for each in pair))
            for setting, *pair in zip(settings, fitted, out_of_bag, strict=True)
        ]


def _values(tree: Tree, setting: Setting) -> Floats:
    """Each node's value, or that of its first ancestor too small to split at this node size."""
    values = tree.value[:, 0]
    if setting.node_size <= 2 * setting.leaf:
        return values
    splits = (tree.n_node_samples >= setting.node_size) & (tree.children_left > 0)
    children = np.concatenate([tree.children_left[splits], tree.children_right[splits]])
    kept = np.zeros(len(values), dtype=int)
    kept[children] = children
    return values[np.maximum.accumulate(kept)]  # A node's descendants directly follow it.


@dataclass(frozen=True, eq=False)
class Grown:
    grower: Grower
    setting: Setting
    members: list[tuple[Tree, Ints]]  # Each tree, and the rows that it was grown on.
    fitted: Floats
    out_of_bag: Floats

    @cached_property
    def trees(self) -> Trees:
        def joined(name: str) -> Any:
            return np.concatenate([getattr(tree, name) for tree, _ in self.members])

        sizes = [tree.node_count for tree, _ in self.members]
        roots = np.cumsum(sizes) - sizes
        children = np.column_stack([joined("children_left"), joined("children_right")])
        splits = (children[:, 0] > 0) & (joined("n_node_samples") >= self.setting.node_size)
        children += np.repeat(roots, sizes)[:, None]
        levels = [roots]
        while len(level := levels[-1]):
            levels.append(children[level[splits[level]]].ravel())
        order, grower = np.concatenate(levels), self.grower
        column = np.where(splits, joined("feature"), LEAF)[order]
        last_bin, cut = joined("threshold")[order].astype(int), np.zeros(len(order))
        starts, inner = np.cumsum([0, *map(len, grower.cuts)]), splits[order]
        cut[inner] = np.concatenate(grower.cuts)[starts[column[inner]] + last_bin[inner]]
        value = grower.centre + grower.scale * joined("value")[order, 0]
        return Trees(len(roots), column, cut, value)


def grow(
    rows: Rows, setting: Setting, trees: int, seed: int, progress: Progress = unwatched
) -> Grown:
    return Grower(rows, progress).forests([setting], trees, seed, progress)[0]


def importance(rows: Rows, grown: Grown, groups: Sequence[slice], seed: int) -> Floats:
    """The rise in a tree's out-of-bag loss when a group's columns come from another row."""
    grower, random = grown.grower, np.random.default_rng(seed)
    swapped = np.zeros((1 + len(groups), 1, rows.x.shape[1]), dtype=bool)  # The first is as is.
    for flags, group in zip(swapped[1:], groups, strict=True):
        flags[:, group] = True
    size = max(20, min(int(np.count_nonzero(rows.weights)) // 4, _SHUFFLED_CASES // len(swapped)))
    shares = rows.weights / rows.weights.sum()
    picks = random.choice(len(shares), (len(grown.members), 2, size), p=shares)
    rises, count = np.zeros(len(swapped)), 0
    for (tree, bag), (chosen, donors) in zip(grown.members, picks, strict=True):
        checkpoint()
        chosen = chosen[grower.unseen(bag)[grower.units[chosen]]]
        # Only the groups that this tree splits on can matter.
        tried = swapped[:, 0, tree.feature[tree.feature >= 0]].sum(axis=1) > 0
        tried[0] = True
        cases = np.where(swapped[tried], grower.bins[donors[: len(chosen)]], grower.bins[chosen])
        leaves = tree.apply(cases.reshape(-1, cases.shape[2])).reshape(cases.shape[:2])
        values = grower.centre + grower.scale * _values(tree, grown.setting).take(leaves, axis=0)
        losses = rows.losses(values, chosen).sum(axis=1)
        rises[tried] += losses - losses[0]
        count += len(chosen)
    return rises[1:] / max(count, 1)
