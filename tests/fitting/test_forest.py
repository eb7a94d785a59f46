"""Forests against ranger and scikit-learn, and the rules that keep patients apart."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from clinpred_desktop.errors import Cancelled, unwatched
from clinpred_desktop.fitting import growing
from clinpred_desktop.fitting.forest_search import search, usual_widths
from clinpred_desktop.fitting.growing import Grower, Rows, Setting, build_tree, grow, importance
from tests.reference import cases_in, columns_of
from tests.support import data_file

TUNED, STORED = cases_in("random_forest")
USUAL = Setting(2, 2, 5)
EACH_OUTCOME = pytest.mark.parametrize("classes", [0, 2, 3])


def rows_of(x, y, classes):
    return Rows(x, y, classes, np.ones(len(y)), None)


def invented(classes, size=300):
    """Only the first of four columns matters."""
    random = np.random.default_rng(0)
    x = random.normal(size=(size, 4))
    y = 2 * x[:, 0] + random.normal(size=size)
    return rows_of(x, {0: y, 2: y > 0, 3: np.digitize(y, [-1, 1])}[classes], classes)


def repeated_noise():
    """Five equal rows for each of 100 patients, so that any leak predicts the outcome."""
    random, patients = np.random.default_rng(1), np.tile(np.arange(100), 5)
    x, y = random.normal(size=(100, 4)), random.random(100) < 0.5
    return Rows(x[patients], y[patients], 2, np.ones(500), patients)


def fetal():
    table = np.loadtxt(data_file(STORED["data"]), delimiter=",", skiprows=1)
    return rows_of(table[:, :-1], np.isin(table[:, -1], STORED["event"]), 2)


def gbsg(outcome):
    names = ["meno", "nodes", "pgr", "er", "size_mm", "hormon"]
    columns = columns_of({"data": "gbsg.csv"}, [outcome, *names])
    return np.array([columns[name] for name in names], dtype=float).T, columns[outcome].astype(int)


def auc_and_brier(rows, setting):
    held = rows.weights == 0
    risks = grow(rows, setting, 1000, 1).trees.mean(rows.x[held])[:, 1]
    return roc_auc_score(rows.y[held], risks), brier_score_loss(rows.y[held], risks)


def test_rangers_stored_split():
    rows = fetal()
    rows.weights[np.array(STORED["options"]["test_rows"]) - 1] = 0
    expected = [STORED["expected"][name]["mean"] for name in ("auc", "brier")]
    assert auc_and_brier(rows, Setting(5, 2, 1)) == pytest.approx(expected, abs=0.002)


def test_tuned_as_ranger_was():
    rows, random, options = fetal(), np.random.default_rng(1), TUNED["options"]

    def dealt(folds):
        return np.argsort(np.lexsort([random.random(len(rows.y)), rows.y])) % folds

    rows.weights[dealt(5) == 0] = 0
    grid = options["mtry"], options["min_node_size"], [1]
    found = search(rows, *grid, options["trees_when_tuning"], 1, np.array([dealt(3), dealt(3)]))
    auc, brier = auc_and_brier(rows, found.settings[found.best])
    assert auc >= 0.970 and brier <= 0.055


def test_a_number_and_its_importances_against_ranger():
    # ranger(age ~ meno + nodes + pgr + er + size_mm + hormon, d, num.trees = 500, mtry = 6,
    # min.node.size = 1, importance = "permutation"): the mean of ten runs, give or take 4 SDs.
    # All columns are tried, as only scikit-learn draws more when those drawn are constant.
    rows = rows_of(*gbsg("age"), 0)
    grown = grow(rows, Setting(6, 2, 1), 1000, 1)
    assert rows.losses(grown.out_of_bag).mean() == pytest.approx(44.89, abs=1.02)
    rises = importance(rows, grown, [slice(column, column + 1) for column in range(6)], 1)
    expected, limits = [115.68, 1.97, 4.17, 6.97, 0.98, 0.58], [3.0, 1.4, 1.1, 1.5, 1.1, 0.46]
    assert (np.abs(rises - expected) <= limits).all(), rises


def test_three_classes_against_ranger():
    # As above for factor(grade), probability = TRUE: mean(rowSums((predictions - classes)^2)).
    x, grade = gbsg("grade")
    rows = rows_of(x, grade - 1, 3)
    out_of_bag = grow(rows, Setting(6, 2, 1), 500, 1).out_of_bag
    assert rows.losses(out_of_bag).mean() == pytest.approx(0.5369, abs=0.0098)


@EACH_OUTCOME
def test_the_private_builder_grows_the_public_tree(classes):
    rows, weights = invented(classes), np.arange(300.0) % 3
    x, y = rows.x.astype(np.float32), rows.y.astype(float)
    ours = build_tree(x, y, weights, classes, Setting(2, 9, 3), np.random.RandomState(4))
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    public = kind(max_features=2, min_samples_split=9, min_samples_leaf=3, random_state=4)
    theirs = public.fit(x, y, weights).tree_
    for name in ("children_left", "children_right", "feature", "threshold", "value"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name))


@EACH_OUTCOME
@pytest.mark.parametrize("cuts", [8, 1000])
def test_the_arrays_predict_and_explain_what_scikit_learn_predicts(classes, cuts):
    rows = replace(invented(classes), weights=np.arange(300.0) % 3)
    family = [Setting(2, 2, 1), Setting(2, 25, 1)]
    for grown in Grower(rows, unwatched, cuts).forests(family, 20, 1, unwatched):
        assert_allclose(grown.trees.mean(rows.x), grown.fitted, atol=1e-12)
        start, moves = grown.trees.contributions(rows.x[7])
        assert_allclose(start + moves.sum(axis=0), grown.fitted[7], atol=1e-12)


def test_a_larger_node_size_is_read_off_exactly():
    rows = invented(0)
    rows = replace(rows, x=rows.x[:, :1])  # With one column, only the draw of rows is random.
    family = [Setting(1, 2, 2), Setting(1, 30, 2)]
    _, read_off = Grower(rows, unwatched).forests(family, 20, 1, unwatched)
    assert_allclose(read_off.out_of_bag, grow(rows, family[1], 20, 1).out_of_bag, atol=1e-12)


def test_neither_a_patients_rows_nor_copies_leak_out_of_bag():
    rows = repeated_noise()
    copies = Rows(rows.x[:100], rows.y[:100], 2, np.full(100, 5.0), None)
    for each in (rows, copies):
        grown = grow(each, Setting(2, 2, 1), 100, 1)
        assert each.losses(grown.fitted).mean() < 0.06
        assert each.losses(grown.out_of_bag).mean() > 0.23


def test_a_leaf_holds_five_different_patients():
    rows = repeated_noise()
    few = replace(rows, weights=3.0 * (rows.patients < 6))
    for grown in (grow(rows, USUAL, 30, 1), grow(few, USUAL, 30, 1)):
        for tree, bag in grown.members:
            leaves = tree.apply(grown.grower.bins[bag])
            assert min(len(set(rows.patients[bag][leaves == leaf])) for leaf in leaves) >= 5


def test_every_row_of_a_patient_gets_used():
    grown = grow(repeated_noise(), USUAL, 100, 1)
    assert len(np.unique(np.concatenate([bag for _, bag in grown.members]))) == 500


@EACH_OUTCOME
def test_rows_of_no_weight_change_nothing(classes):
    rows = replace(invented(classes), weights=1.0 * (np.arange(300) < 200))
    grown = grow(rows, USUAL, 20, 1)
    assert grown.trees == grow(rows_of(rows.x[:200], rows.y[:200], classes), USUAL, 20, 1).trees
    assert_allclose(grown.out_of_bag[200:], grown.fitted[200:])


def test_classes_keep_their_weighted_shares_even_when_absent():
    y = np.arange(600) % 3
    rows = Rows(np.zeros((600, 2)), y, 3, np.array([9.0, 0, 1])[y], None)
    shares = grow(rows, USUAL, 100, 1).trees.mean(rows.x[:1])[0]
    assert shares == pytest.approx([0.9, 0, 0.1], abs=0.005)
    assert shares[1] == 0


def test_units_of_measurement_do_not_matter():
    rows, tiny = invented(0), 2.0**-40
    small = grow(rows_of(rows.x * tiny, rows.y * tiny, 0), USUAL, 20, 1).trees.mean(rows.x * tiny)
    assert_allclose(small / tiny, grow(rows, USUAL, 20, 1).fitted)


def test_a_row_that_every_tree_drew_gets_the_mean():
    grown = grow(invented(2), USUAL, 1, 1)
    ((tree, bag),) = grown.members
    assert (grown.out_of_bag[bag] == tree.value[0]).all()


def test_size_is_capped():
    grown = grow(invented(0, 30_000), Setting(2, 2, 1), 2, 1)
    assert len(grown.trees.to_bytes()) / 2 * 500 <= 40e6
    assert max(len(bag) for _, bag in grown.members) <= growing.MOST_DRAWS


def test_the_seed_decides_and_the_cores_do_not(monkeypatch):
    rows, forests = invented(0), []
    for cores in (1, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        forests.append(grow(rows, USUAL, 30, 1))
    assert forests[0].trees == forests[1].trees != grow(rows, USUAL, 30, 2).trees
    assert_array_equal(forests[0].out_of_bag, forests[1].out_of_bag)


def test_columns_of_a_group_are_shuffled_together():
    rows = invented(2)
    rows = replace(rows, x=rows.x[:, [0, 0, 1, 2]])
    groups = [slice(0, 1), slice(0, 2), slice(2, 4)]
    one, both, noise = importance(rows, grow(rows, USUAL, 200, 1), groups, 1)
    assert both > 1.5 * one > 0.1 and abs(noise) < 0.01


def test_usual_widths():
    assert [usual_widths(p) for p in (1, 2, 4, 20)] == [(1,), (1,), (2,), (4, 10)]


def test_search_out_of_bag_keeps_the_best_forest():
    rows = invented(2)
    found = search(rows, [1, 4, 9], [2, 1000], [5], 50, 1, None)
    assert found.settings == [Setting(width, size, 5) for width in (1, 4) for size in (2, 1000)]
    assert found.grown.setting == found.settings[found.best] == Setting(4, 2, 5)
    squares = (found.grown.out_of_bag[:, 1] - rows.y) ** 2
    assert found.losses[found.best] == pytest.approx(squares.mean())
    assert found.errors[found.best] == pytest.approx(squares.std(ddof=1) / np.sqrt(300))


def test_search_by_folds_judges_unseen_patients():
    rows = repeated_noise()
    folds = np.array([rows.patients % 3, rows.patients // 50])
    found = search(rows, [2], [2], [1], 30, 1, folds)
    assert found.grown is None
    assert 0.23 < found.losses[0] < 0.4


def test_the_error_of_a_loss_counts_patients_and_not_rows():
    rows = repeated_noise()
    found = search(rows, [2], [2], [1], 30, 1, None)
    squares = (found.grown.out_of_bag[:100, 1] - rows.y[:100]) ** 2
    assert found.errors[0] == pytest.approx(squares.std(ddof=1) / np.sqrt(100))


def test_progress_covers_the_search_and_cancels_it():
    rows, shares = invented(2), []
    search(rows, [1, 2], [2], [5], 10, 1, np.arange(300)[None] % 2, shares.append)
    assert np.unique(shares) == pytest.approx(np.arange(40) / 40)

    def cancel(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        search(rows, [1, 2], [2], [5], 10, 1, None, cancel)
