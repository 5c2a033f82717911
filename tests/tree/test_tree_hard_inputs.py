"""Ties, extreme numbers and extreme shapes."""

import inspect
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib._validation import LARGEST, SMALLEST
from primer_lib.tree import DecisionTreeClassifier, DecisionTreeRegressor

pytestmark = pytest.mark.filterwarnings("error")
BOTH = pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, DecisionTreeRegressor]
)


def column(values):
    return np.array(values)[:, None]


def root_test(model):
    return model.tree_.feature[0], model.tree_.threshold[0]


@BOTH
@pytest.mark.parametrize("max_features", [None, 1])
def test_a_constant_column_is_passed_over(kind, max_features):
    X, y = [[7, 1], [7, 2], [7, 3], [7, 4]], [0, 0, 1, 1]
    for seed in range(20):
        model = kind(max_features=max_features, random_state=seed).fit(X, y)
        assert root_test(model) == (1, 2.5)


def test_identical_rows_make_one_leaf():
    model = DecisionTreeClassifier().fit(column([2, 2, 2]), [0, 1, 1])
    assert (model.get_n_leaves(), model.get_depth()) == (1, 0)
    assert_allclose(model.predict_proba([[2]]), [[1 / 3, 2 / 3]])
    assert_array_equal(model.feature_importances_, [0])


@BOTH
@pytest.mark.parametrize(
    "x",
    [
        [0.3, 0.1 + 0.2],
        [0.1 + 0.2, np.nextafter(0.1 + 0.2, 1)],
        [SMALLEST, np.nextafter(SMALLEST, 1)],
        [-SMALLEST, 0],
        [0.4 * LARGEST, 0.5 * LARGEST],
        [-LARGEST, LARGEST],
        [1.7e9, 1.7e9 + 1],
    ],
)
def test_any_two_floats_are_told_apart(kind, x):
    model = kind().fit(column(x), [0, 1])
    assert_array_equal(model.predict(column(x)), [0, 1])


@BOTH
def test_the_two_zeros_are_one_value(kind):
    assert kind().fit(column([-0.0, 0.0]), [0, 1]).get_n_leaves() == 1


@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-9, 0), (1, 1e9), (1e-100, 0), (1e99, 0)]
)
def test_the_units_of_y_do_not_change_the_split(scale, offset):
    X, y = column([0, 1, 2, 3]), np.array([1, 1, 3, 3]) * scale + offset
    model = DecisionTreeRegressor().fit(X, y)
    assert root_test(model) == (0, 1.5)
    assert_array_equal(model.predict(X), y)
    assert_array_equal(model.feature_importances_, [1])


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e9), (0.1, 0)])
def test_the_units_of_y_do_not_change_how_ties_fall(scale, offset):
    rng = np.random.default_rng(0)
    X, y = rng.integers(6, size=(300, 4)), rng.integers(4, size=300)
    usual = DecisionTreeRegressor().fit(X, y).tree_
    moved = DecisionTreeRegressor().fit(X, y * scale + offset).tree_
    assert_array_equal(moved.feature, usual.feature)
    assert_array_equal(moved.threshold, usual.threshold)


def test_huge_targets_in_one_node_do_not_drown_its_neighbour():
    y = np.array([1e20, 1e20, 1.1e20, 1.1e20, 1e-9, 1e-9, 1e-9, 3e-9])
    X = column(range(8))
    model = DecisionTreeRegressor(max_depth=2).fit(X, y)
    assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("y", [[0, 1e200], [0, 1e-200]])
def test_targets_that_cannot_be_squared_are_refused(y):
    with pytest.raises(ValueError, match="Rescale y"):
        DecisionTreeRegressor().fit(column([0, 1]), y)


def test_a_constant_target_is_not_split_by_rounding():
    model = DecisionTreeRegressor().fit(column([0, 1, 2]), [0.1, 0.1, 0.1])
    assert model.get_n_leaves() == 1
    assert model.predict([[5]]) == 0.1


def test_small_integers_do_not_wrap():
    X = column([200, 250]).astype(np.uint8)
    model = DecisionTreeRegressor().fit(X, X[::-1, 0])
    assert root_test(model) == (0, 225)
    assert_array_equal(model.tree_.value.ravel(), [225, 250, 200])


@BOTH
def test_a_split_that_gains_nothing_opens_xor(kind):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = kind().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert_array_equal(model.feature_importances_, [0, 1])


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "y",
    [
        [3, 3, 8, 8],
        ["no", "no", "yes", "yes"],
        [True, True, False, False],
        ["only"] * 4,
        np.arange(600) // 2,
    ],
    ids=["numbers", "text", "booleans", "one class", "300 classes"],
)
def test_predictions_are_in_the_original_labels(criterion, y):
    X = column(range(len(y)))
    model = DecisionTreeClassifier(criterion=criterion).fit(X, y)
    assert_array_equal(model.predict(X), y, strict=True)


@BOTH
def test_a_tree_may_be_deeper_than_the_recursion_limit(kind):
    # With alternating targets, each split peels off a single row.
    X, y = column(range(1200)), np.arange(1200) % 2
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 200)
    try:
        fitted = kind(ccp_alpha=1e-9).fit(X, y)
        model = pickle.loads(pickle.dumps(fitted))
        assert model.get_depth() == 1199
        assert_array_equal(model.predict(X), y)
        assert_array_equal(model.feature_importances_, [1])
    finally:
        sys.setrecursionlimit(limit)
