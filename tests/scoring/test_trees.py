"""Trees as arrays: what they predict, how they explain it, and which bytes they refuse."""

import hashlib
import struct
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinpred_desktop.scoring.trees import DEEPEST, LEAF, Trees

# Tree A: x0 <= 1 gives 2; otherwise x2 <= 0.5 gives 10, or else 20. Tree B is one leaf, of 4.
COLUMN = [0, LEAF, LEAF, 2, LEAF, LEAF]
CUT = [1, 0, 0, 0.5, 0, 0]
VALUE = [[8], [4], [2], [14], [10], [20]]
TREES = Trees(2, COLUMN, CUT, VALUE)


def packed(count=2, column=COLUMN, cut=CUT, value=VALUE, nodes=None, outputs=None):
    value = np.array(value, dtype="<f8")
    sizes = count, nodes or len(column), value.shape[1] if outputs is None else outputs
    arrays = np.array(column, dtype="<i4"), np.array(cut, dtype="<f4"), value.T
    return b"TRE1" + struct.pack("<III", *sizes) + b"".join(array.tobytes() for array in arrays)


def chain(depth):
    """One tree, in which x0 stops at the leaf that holds x0 rounded up."""
    column = [0, *[LEAF, 0] * (depth - 1), LEAF, LEAF]
    places = np.arange(len(column)) // 2
    return packed(1, column, places, places[:, None])


def test_sizes():
    assert (len(TREES), TREES.columns, TREES.outputs) == (2, 3, 1)


def test_mean_is_of_the_leaves_and_a_tie_goes_to_the_first_child():
    x = np.array([[1, 9, 9], [1.5, 9, 0.5], [1.5, 9, 0.6]])
    assert TREES.mean(x).tolist() == [[3], [7], [12]]


def test_values_are_compared_as_float32():
    x = np.array([[1 + 1e-9, 0, 0], [1e300, 0, np.inf], [-1e300, 0, 0]])
    assert TREES.mean(x).tolist() == [[3], [12], [3]]


def test_a_blank_in_any_column_gives_no_prediction():
    x = np.array([[0, np.nan, 0], [0, 0, 0]])
    assert_array_equal(TREES.mean(x), [[np.nan], [3]])
    assert np.isnan(TREES.contributions(x[0])[1]).all()


def test_too_few_columns_are_refused():
    with pytest.raises(ValueError, match="3 columns"):
        TREES.mean(np.zeros((5, 2)))


def test_no_rows_and_no_columns():
    assert TREES.mean(np.zeros((0, 3))).shape == (0, 1)
    stump = Trees(1, [LEAF], [0], [[0.25, 0.75]])
    assert stump.columns == 0
    assert stump.mean(np.zeros((1, 0))).tolist() == [[0.25, 0.75]]


def test_contributions_follow_the_path():
    start, moves = TREES.contributions(np.array([2.0, 0, 1, 0]))
    assert start.tolist() == [6]
    assert moves.tolist() == [[(14 - 8) / 2], [0], [(20 - 14) / 2], [0]]


def test_many_rows_need_little_more_memory_than_their_answers():
    trees = Trees(500, [0] * 500 + [LEAF] * 1000, [0] * 1500, [[0]] * 500 + [[1], [3]] * 500)
    x = np.linspace(-1, 1, 10_000)[:, None]
    tracemalloc.start()
    means = trees.mean(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(means, np.where(x > 0, 3, 1))
    assert peak < 4e6  # One number for each row and tree would take 40e6.


def test_bytes_and_equality_go_by_content():
    assert TREES.to_bytes() == packed()
    assert TREES.digest == hashlib.sha256(packed()).hexdigest()
    assert {TREES} == {Trees.from_bytes(packed())}
    assert Trees.from_bytes(packed(cut=[2, *CUT[1:]])) != TREES


def test_the_deepest_tree_allowed():
    x = np.array([[0], [6.5], [1e6]])
    assert Trees.from_bytes(chain(DEEPEST)).mean(x).tolist() == [[0], [7], [DEEPEST]]


MALFORMED = {
    "another format": b"PK" + packed()[2:],
    "bytes left over": packed() + b"\0",
    "nodes that are not there": packed(nodes=2**32 - 1),
    "outputs that are not there": packed(outputs=2**32 - 1),
    "no outputs": packed(value=np.zeros((6, 0))),
    "no trees": packed(count=0),
    "more trees than nodes": packed(count=7),
    "nodes in no tree": packed(count=1),
    "missing children": packed(column=[0, 0, LEAF, 2, LEAF, LEAF]),
    "a split that is its own child": packed(1, [LEAF, 0, LEAF], [0] * 3, [[0]] * 3),
    "a negative column": packed(column=[-2, *COLUMN[1:]]),
    "a blank cut": packed(cut=[np.nan, *CUT[1:]]),
    "a blank value": packed(value=[*VALUE[1:], [np.nan]]),
    "a value whose sum overflows": packed(value=[[1e308]] * 6),
    "shares above a whole": packed(value=[[0.5, 0.6]] * 6),
    "a negative share": packed(value=[[-0.5, 1.5]] * 6),
    "too deep": chain(DEEPEST + 1),
}


@pytest.mark.parametrize("data", MALFORMED.values(), ids=MALFORMED)
def test_malformed_bytes_are_refused(data):
    with pytest.raises(ValueError):
        Trees.from_bytes(data)


def test_every_shortened_file_is_refused():
    for length in range(len(packed())):
        with pytest.raises(ValueError):
            Trees.from_bytes(packed()[:length])


def test_a_changed_byte_is_refused_or_still_scores():
    for place in range(len(packed())):
        for byte in (0, 1, 0x7F, 0x80, 0xF0, 0xFF):
            data = bytearray(packed())
            data[place] = byte
            try:
                means = Trees.from_bytes(bytes(data)).mean(np.full((1, 300), 2.0))
            except ValueError:
                continue
            assert np.isfinite(means).all()
