"""Forests, against single trees, scikit-learn and the bootstrap's own law."""

import inspect

import numpy as np
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binom
from sklearn.datasets import make_classification, make_friedman1
from sklearn.exceptions import NotFittedError, UndefinedMetricWarning
from sklearn.metrics import r2_score

from primer_lib.ensemble import (
    RandomForestClassifier,
    RandomForestRegressor,
    bootstrap_counts,
    out_of_bag_mean,
)
from primer_lib.tree import DecisionTreeRegressor

BOTH = pytest.mark.parametrize(
    "kind", [RandomForestClassifier, RandomForestRegressor]
)


def data_for(kind, n):
    if kind is RandomForestRegressor:
        return make_friedman1(n, 6, noise=1, random_state=0)
    return make_classification(
        n, 9, n_informative=5, n_classes=3, flip_y=0.05, random_state=0
    )


def outputs(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def out_of_bag(model):
    if isinstance(model, RandomForestRegressor):
        return model.oob_prediction_
    return model.oob_decision_function_


def column(values):
    return np.array(values, dtype=float)[:, None]


def test_bootstrap_counts_are_binomial():
    counts = bootstrap_counts(8, 5000, random_state=0)
    assert_array_equal(counts.sum(axis=1), 8)
    for times in range(4):
        p = binom.pmf(times, 8, 1 / 8)
        seen = np.mean(counts == times, axis=0)
        assert_allclose(seen, p, atol=4 * np.sqrt(p * (1 - p) / 5000))


@pytest.mark.parametrize(("n", "B", "name"), [(0, 3, "n"), (3, 2.5, "B")])
def test_an_impossible_bootstrap_is_named(n, B, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        bootstrap_counts(n, B)


def test_out_of_bag_mean_by_hand():
    predictions = np.array([[1.0, 2, 3], [10, 20, 30], [100, 200, 300]])
    counts = [[0, 2, 1], [0, 0, 3], [1, 1, 1]]
    means = out_of_bag_mean(predictions[:, :, None], counts)
    assert_array_equal(means, [[5.5], [20], [np.nan]])


@pytest.mark.parametrize(
    ("shape", "counts", "cause"),
    [
        ((2, 3), (2, 3), "shape"),
        ((2, 1, 1), (2, 3), "shape"),
        ((2, 3, 1), (3,), "counts"),
        ((1, 3, 1), (2, 3), "longer"),
    ],
)
def test_out_of_bag_mean_does_not_broadcast(shape, counts, cause):
    with pytest.raises(ValueError, match=cause):
        out_of_bag_mean(np.ones(shape), np.zeros(counts))


@BOTH
def test_the_defaults_are_scikit_learns(kind):
    theirs = getattr(sklearn.ensemble, kind.__name__)().get_params()
    for name, parameter in inspect.signature(kind).parameters.items():
        assert parameter.default == theirs[name]


@BOTH
@pytest.mark.parametrize(
    "settings",
    [{}, {"max_features": 1, "min_samples_leaf": 4}, {"ccp_alpha": 0.02}],
    ids=str,
)
def test_scikit_learn_agrees_within_sampling_error(kind, settings):
    X, y = data_for(kind, 700)

    def measure(forest):
        rows = []
        for seed in range(8):
            model = forest(30, oob_score=True, random_state=seed, **settings)
            model.fit(X[:200], y[:200])
            leaves = np.mean([t.get_n_leaves() for t in model.estimators_])
            scores = [model.score(X[200:], y[200:]), model.oob_score_]
            rows.append([*scores, leaves, *model.feature_importances_])
        return np.mean(rows, axis=0), np.var(rows, axis=0, ddof=1) / 8

    ours, our_variance = measure(kind)
    theirs, their_variance = measure(getattr(sklearn.ensemble, kind.__name__))
    standard_error = np.sqrt(our_variance + their_variance)
    assert np.all(np.abs(ours - theirs) < 4 * standard_error)


def test_each_tree_is_the_tree_of_its_own_sample():
    X, y = data_for(RandomForestRegressor, 60)
    x, queries = X[:40, :1], X[40:, :1]
    forest = RandomForestRegressor(6, max_depth=3, random_state=0)
    forest.fit(x, y[:40])
    pairs = zip(forest.estimators_, forest.estimators_samples_, strict=True)
    for tree, rows in pairs:
        assert len(rows) == 40 > len(set(rows))
        alone = DecisionTreeRegressor(max_depth=3).fit(x[rows], y[rows])
        assert_allclose(tree.predict(queries), alone.predict(queries))


@BOTH
def test_predictions_and_importances_are_means_over_the_trees(kind):
    X, y = data_for(kind, 80)
    forest = kind(7, max_depth=3, random_state=0).fit(X, y)
    trees = forest.estimators_
    assert len(trees) == 7
    expected = np.mean([outputs(tree, X) for tree in trees], axis=0)
    assert_allclose(outputs(forest, X), expected)
    shares = np.mean([tree.feature_importances_ for tree in trees], axis=0)
    assert_allclose(forest.feature_importances_, shares)


@BOTH
def test_out_of_bag_rows_are_judged_by_the_other_trees_alone(kind):
    X, y = data_for(kind, 50)
    forest = kind(3, oob_score=True, random_state=0)
    with pytest.warns(UserWarning, match="drawn for every tree") as caught:
        forest.fit(X, y)
    assert caught[0].filename == __file__
    each = np.array([outputs(tree, X) for tree in forest.estimators_])
    unseen = np.array(
        [
            [i not in rows for rows in forest.estimators_samples_]
            for i in range(50)
        ]
    )
    scored = unseen.any(axis=1)
    expected = np.array(
        [each[unseen[i], i].mean(0) for i in scored.nonzero()[0]]
    )
    assert_allclose(out_of_bag(forest)[scored], expected)
    assert np.isnan(out_of_bag(forest)[~scored]).all()
    if kind is RandomForestRegressor:
        score = r2_score(y[scored], expected)
    else:
        score = np.mean(expected.argmax(axis=1) == y[scored])
    assert forest.oob_score_ == pytest.approx(score)


@BOTH
def test_an_impossible_out_of_bag_score_is_refused(kind):
    with pytest.raises(ValueError, match="needs bootstrap=True"):
        kind(oob_score=True, bootstrap=False).fit([[0], [1]], [0, 1])
    forest = kind(oob_score=True)
    with pytest.raises(ValueError, match="too few for oob_score"):
        forest.fit([[0]], [1])
    for name in ("feature_importances_", "estimators_samples_"):
        with pytest.raises(NotFittedError):
            getattr(forest, name)


@BOTH
def test_a_refit_drops_the_old_out_of_bag_score(kind):
    X, y = data_for(kind, 30)
    forest = kind(30, oob_score=True, random_state=0).fit(X, y)
    before = outputs(forest, X)
    forest.set_params(oob_score=False).fit(X, y)
    assert not hasattr(forest, "oob_score_")
    assert_array_equal(outputs(forest, X), before)


@BOTH
def test_features_are_drawn_at_each_node(kind):
    X, y = data_for(kind, 200)
    forest = kind(5, max_features=1, bootstrap=False, random_state=0).fit(X, y)
    for tree in forest.estimators_:
        assert tree.feature_importances_.all()
    assert len({tree.tree_.feature[0] for tree in forest.estimators_}) > 1


@BOTH
@pytest.mark.parametrize("max_features", [None, 1.0, 1])
def test_identical_columns_share_the_credit(kind, max_features):
    x = column(range(20))
    forest = kind(200, max_features=max_features, random_state=0)
    forest.fit(np.hstack([x, x]), np.arange(20) // 10)
    assert_allclose(forest.feature_importances_, 0.5, atol=4 * 0.5 / 200**0.5)


def test_a_class_that_a_sample_misses_keeps_its_column():
    x, labels = column(range(9)), ["a"] + 4 * ["b"] + 4 * ["c"]
    forest = RandomForestClassifier(40, random_state=0).fit(x, labels)
    drew_it = np.mean([0 in rows for rows in forest.estimators_samples_])
    assert 0 < drew_it < 1
    assert forest.predict_proba([[0]])[0, 0] == pytest.approx(drew_it)
    assert {tree.predict([[0]])[0] for tree in forest.estimators_} == {"a", "b"}


@BOTH
@pytest.mark.parametrize("max_features", [None, 1])
@pytest.mark.parametrize("seed", range(3))
def test_a_constant_column_is_passed_over(kind, max_features, seed):
    forest = kind(
        10, max_features=max_features, bootstrap=False, random_state=seed
    ).fit([[7, 1], [7, 2], [7, 3], [7, 4]], [0, 0, 1, 1])
    for tree in forest.estimators_:
        assert (tree.tree_.feature[0], tree.tree_.threshold[0]) == (1, 2.5)


def test_nothing_to_split_on_gives_one_leaf():
    forest = RandomForestClassifier(5, bootstrap=False)
    forest.fit(column([2, 2, 2]), [0, 1, 1])
    assert_allclose(forest.predict_proba([[2]]), [[1 / 3, 2 / 3]])
    assert_array_equal(forest.feature_importances_, [0])


@BOTH
def test_neighbouring_floats_are_separated(kind):
    x = column([0.3, 0.1 + 0.2])
    assert_array_equal(
        kind(5, bootstrap=False).fit(x, [0, 1]).predict(x), [0, 1]
    )


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e9)])
def test_units_and_offsets_do_not_move_the_split(scale, offset):
    x, y = column(range(4)), np.array([1, 1, 3, 3]) * scale + offset
    forest = RandomForestRegressor(5, bootstrap=False).fit(x, y)
    assert {tree.tree_.threshold[0] for tree in forest.estimators_} == {1.5}
    assert_allclose(forest.predict(x), y, rtol=1e-15)


def test_a_constant_target_is_predicted_exactly():
    x, y = column(range(10)), np.full(10, 0.1)
    forest = RandomForestRegressor(oob_score=True, random_state=0)
    with pytest.warns(UndefinedMetricWarning, match="constant"):
        forest.fit(x, y)
    assert_array_equal(forest.predict(x), y)
    assert_array_equal(forest.oob_prediction_, y)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_targets_whose_squares_do_not_fit_are_refused(size):
    with pytest.raises(ValueError, match="Rescale y"):
        RandomForestRegressor(3).fit([[0], [1]], [0, size])
