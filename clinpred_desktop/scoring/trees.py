"""A forest as plain arrays: its predictions, their explanation, and its bytes."""

import hashlib
import struct
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clinpred_desktop.scoring.arrays import Floats, Ints

LEAF = -1  # In place of a column.
DEEPEST = 200
_MOST_TREES = 100_000
_LARGEST_VALUE = 1e100  # So that no sum overflows.
_FORMAT = b"TRE1"
_HEADER = struct.Struct("<4sIII")  # The format, and the numbers of trees, nodes and outputs.
_PATHS_IN_A_BLOCK = 30_000  # Few enough to stay in the processor's cache.
_STEPS_BETWEEN_CHECKS = 4


def node_bytes(outputs: int) -> int:
    return 8 + 8 * outputs


def as_float32(x: ArrayLike) -> NDArray[np.float32]:
    """The precision at which trees compare. A number too large for it lies beyond every cut."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(x, dtype=np.float32)


class Trees:
    """Each node has a column (or LEAF), a cut, and a mean outcome for each output.

    The roots come first, and then the two children of each split in the order of the splits, so
    no links are stored. A case goes to the second child when its value is above the cut.
    """

    def __init__(self, count: int, column: ArrayLike, cut: ArrayLike, value: ArrayLike) -> None:
        self._count = count
        self._column = np.array(column, dtype=np.intp)
        self._cut = as_float32(cut).copy()
        self._value = np.array(np.transpose(value), dtype=float, order="C")
        self._check_numbers()
        self._splits = self._column != LEAF
        self._check_shape()
        self.columns = int(self._column.max()) + 1
        self.outputs = len(self._value)
        # A leaf leads to itself, so that paths of any length can be followed in step.
        children = count + 2 * (np.cumsum(self._splits) - 1)
        self._first_child = np.where(self._splits, children, np.arange(len(children)))
        self._cut[~self._splits] = np.inf
        self._column[~self._splits] = 0

    def _check_numbers(self) -> None:
        if not (np.isfinite(self._cut).all() and (np.abs(self._value) < _LARGEST_VALUE).all()):
            raise ValueError("the trees hold a number that is not finite, or is too large")
        if len(self._value) != 1 and (
            (self._value < 0).any() or (np.abs(self._value.sum(axis=0) - 1) > 1e-9).any()
        ):
            raise ValueError("the shares of the classes do not make a whole")
        if (self._column < LEAF).any():
            raise ValueError("a split has no column")

    def _check_shape(self) -> None:
        if not 0 < self._count <= _MOST_TREES:
            raise ValueError("there are no trees, or too many")
        start, end = 0, self._count
        for _ in range(DEEPEST + 1):
            start, end = end, end + 2 * int(np.count_nonzero(self._splits[start:end]))
        if not start == end == len(self._splits):
            raise ValueError("the nodes do not make whole trees, or a tree is too deep")

    def __len__(self) -> int:
        return self._count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trees) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def mean(self, x: Floats) -> Floats:
        """The mean over the trees of each row's leaf. A row with a blank has none."""
        self._check_width(x)
        means = np.empty((len(x), self.outputs))
        size = max(1, _PATHS_IN_A_BLOCK // self._count)
        for start in range(0, len(x), size):
            block, result = as_float32(x[start : start + size]), means[start : start + size]
            leaves = self._leaves(block)
            for output, values in enumerate(self._value):
                result[:, output] = values.take(leaves).mean(axis=1)
            result[np.isnan(block).any(axis=1)] = np.nan
        return means

    def _leaves(self, block: NDArray[np.float32]) -> Ints:
        rows, width = block.shape
        leaves = np.tile(np.arange(self._count), rows)
        paths = np.flatnonzero(self._splits.take(leaves))
        nodes, starts = leaves.take(paths), paths // self._count * width
        while len(paths):
            for _ in range(_STEPS_BETWEEN_CHECKS):
                nodes = self._step(nodes, block.take(starts + self._column.take(nodes)))
            leaves[paths] = nodes
            going = np.flatnonzero(self._splits.take(nodes))
            paths, nodes, starts = paths.take(going), nodes.take(going), starts.take(going)
        return leaves.reshape(rows, self._count)

    def _step(self, nodes: Ints, values: NDArray[np.float32]) -> NDArray[np.intp]:
        return self._first_child.take(nodes) + (values > self._cut.take(nodes))

    def contributions(self, row: Floats) -> tuple[Floats, Floats]:
        """The mean of the roots, and how far the splits on each column move the case from it."""
        self._check_width(row)
        case = as_float32(row)
        nodes: Ints = np.arange(self._count)
        moves = np.zeros((self.outputs, len(row)))
        while len(nodes := nodes[self._splits.take(nodes)]):
            columns = self._column.take(nodes)
            children = self._step(nodes, case.take(columns))
            for total, values in zip(moves, self._value, strict=True):
                total += np.bincount(columns, values.take(children) - values.take(nodes), len(row))
            nodes = children
        if np.isnan(case).any():
            moves[:] = np.nan
        return self._value[:, : self._count].mean(axis=1), moves.T / self._count

    def within(self, lows: Floats, highs: Floats) -> tuple[Floats, Ints]:
        """The values of the leaves that a case between each row of `lows` and `highs` can reach.

        They come by row and then by tree, with the place at which each tree's leaves start.
        """
        low, high = as_float32(lows), as_float32(highs)
        paths = np.arange(len(low) * self._count)
        nodes, ended, leaves = paths % self._count, [], []
        while len(nodes):
            going = self._splits.take(nodes)
            ended.append(paths[~going])
            leaves.append(nodes[~going])
            paths, nodes = paths[going], nodes[going]
            cells = paths // self._count * low.shape[1] + self._column.take(nodes)
            first, last = self._step(nodes, low.take(cells)), self._step(nodes, high.take(cells))
            both = first != last
            paths, nodes = np.append(paths, paths[both]), np.append(first, last[both])
        paths = np.concatenate(ended)
        order = paths.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(paths[order], prepend=-1))
        return self._value.take(np.concatenate(leaves)[order], axis=1).T, starts

    def _check_width(self, x: Floats) -> None:
        if x.shape[-1] < self.columns:
            raise ValueError(f"the trees need {self.columns} columns")

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(_FORMAT, self._count, len(self._splits), self.outputs)
        column = np.where(self._splits, self._column, LEAF).astype("<i4")
        cut = np.where(self._splits, self._cut, 0).astype("<f4")
        return header + column.tobytes() + cut.tobytes() + self._value.astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Trees":
        if len(data) < _HEADER.size or not data.startswith(_FORMAT):
            raise ValueError("these are not trees")
        _, count, nodes, outputs = _HEADER.unpack_from(data)
        if not nodes * outputs or len(data) != _HEADER.size + nodes * node_bytes(outputs):
            raise ValueError("the trees are not of the size that they state")
        column = np.frombuffer(data, "<i4", nodes, _HEADER.size)
        cut = np.frombuffer(data, "<f4", nodes, _HEADER.size + 4 * nodes)
        value = np.frombuffer(data, "<f8", offset=_HEADER.size + 8 * nodes)
        return cls(count, column, cut, value.reshape(outputs, nodes).T)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()
