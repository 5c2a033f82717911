"""What every public estimator promises. A new one is found and tested here."""

import dataclasses
import inspect

import numpy as np
import pytest
import sklearn.metrics
import sklearn.neural_network
from example_estimators import (
    CHEAPER_SETTINGS,
    CLASSIFIERS,
    ESTIMATORS,
    EVERY_ESTIMATOR,
    REGRESSORS,
    SUPERVISED,
    each,
    name_of,
    named,
    query_methods,
)
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import estimator_checks_generator

import primer_lib._base

# On random labels or unscaled features, a solver may rightly run out of steps.
MAY_NOT_CONVERGE = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning"
)
BAD_VALUES = [
    (np.nan, "NaN"),
    (np.inf, "infinity"),
    ("heavy", "string to float"),
]


def two_clouds():
    """Return 20 rows that any model fits at once, with targets 0.0 or 1.0."""
    y = np.tile([0.0, 1.0], 10)
    noise = np.random.default_rng(0).normal(scale=0.3, size=(20, 2))
    return noise + np.outer(y - 0.5, [4, 2]), y


def with_entry(array, value):
    """Return the array as lists, with `value` for its first entry."""
    changed = array.astype(object)
    changed.flat[0] = value
    return changed.tolist()


def outputs(model, X):
    return [method(X).tolist() for method in query_methods(model)]


def test_the_search_finds_each_kind_of_estimator():
    assert "LinearRegression" in map(name_of, REGRESSORS)
    assert "LogisticRegression" in map(name_of, CLASSIFIERS)
    assert "StandardScaler" in map(name_of, ESTIMATORS)


def test_every_cheaper_setting_names_an_estimator():
    assert CHEAPER_SETTINGS.keys() <= set(map(name_of, ESTIMATORS))


@MAY_NOT_CONVERGE
@pytest.mark.parametrize(
    ("estimator", "check"),
    # scikit-learn 1.6's decorator hands pytest a generator, which it refuses.
    [
        pair
        for model in EVERY_ESTIMATOR
        for pair in estimator_checks_generator(model)
    ],
    ids=lambda x: x.func.__name__ if hasattr(x, "func") else name_of(x),
)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "bad", "cause"),
    [
        pytest.param(estimator, bad, cause, id=f"{name_of(estimator)}-{bad}")
        for estimator in ESTIMATORS
        for bad, cause in BAD_VALUES
        if not (cause == "NaN" and get_tags(estimator).input_tags.allow_nan)
    ],
)
def test_a_bad_feature_value_is_named(estimator, bad, cause):
    X, y = two_clouds()
    with pytest.raises(ValueError, match=cause):
        clone(estimator).fit(with_entry(X, bad), y)
    for method in query_methods(clone(estimator).fit(X, y)):
        with pytest.raises(ValueError, match=cause):
            method(with_entry(X, bad))


@each(REGRESSORS)
@pytest.mark.parametrize(("bad", "cause"), BAD_VALUES)
def test_a_bad_target_is_named(estimator, bad, cause):
    X, y = two_clouds()
    with pytest.raises(ValueError, match=cause):
        clone(estimator).fit(X, with_entry(y, bad))


@each(CLASSIFIERS)
@pytest.mark.parametrize(
    ("bad", "cause"),
    [(np.nan, "NaN"), (np.inf, "infinity"), (0.5, "continuous")],
)
def test_a_bad_label_is_named(estimator, bad, cause):
    X, y = two_clouds()
    with pytest.raises(ValueError, match=cause):
        clone(estimator).fit(X, with_entry(y, bad))


@each(ESTIMATORS)
def test_no_rows_is_named(estimator):
    X, y = two_clouds()
    with pytest.raises(ValueError, match="0 sample"):
        clone(estimator).fit(X[:0], y[:0])
    for method in query_methods(clone(estimator).fit(X, y)):
        with pytest.raises(ValueError, match="0 sample"):
            method(X[:0])


@each(SUPERVISED)
def test_unequal_lengths_are_named(estimator):
    X, y = two_clouds()
    with pytest.raises(ValueError, match=r"inconsistent.*20, 19"):
        clone(estimator).fit(X, y[1:])
    with pytest.raises(ValueError, match=r"inconsistent.*19, 20"):
        clone(estimator).fit(X, y).score(X, y[1:])


@each(ESTIMATORS)
def test_the_wrong_number_of_features_is_named(estimator):
    X, y = two_clouds()
    for method in query_methods(clone(estimator).fit(X, y)):
        with pytest.raises(ValueError, match=r"1 features.*expecting 2"):
            method(X[:, :1])


@each(ESTIMATORS)
def test_use_before_fit_is_named(estimator):
    X, _ = two_clouds()
    for method in query_methods(clone(estimator)):
        with pytest.raises(NotFittedError, match="not fitted"):
            method(X)


@each(ESTIMATORS)
def test_a_fit_to_bad_data_leaves_no_stale_model(estimator):
    X, y = two_clouds()
    model = clone(estimator).fit(X, y)
    with pytest.raises(ValueError, match="infinity"):
        model.fit(with_entry(X, np.inf), y)
    for method in query_methods(model):
        with pytest.raises(NotFittedError):
            method(X)


@pytest.mark.parametrize("nonsense", ["nonsense", np.nan, -2.5])
@pytest.mark.parametrize(
    ("estimator", "parameter"),
    [
        pytest.param(estimator, name, id=f"{name_of(estimator)}-{name}")
        for estimator in EVERY_ESTIMATOR
        for name in estimator.get_params(deep=False)
    ],
)
def test_an_impossible_parameter_is_named(estimator, parameter, nonsense):
    model = clone(estimator).set_params(**{parameter: nonsense})
    with pytest.raises(ValueError, match=rf"\b{parameter}\b"):
        model.fit(*two_clouds())


@each(ESTIMATORS)
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_callers_arrays_are_neither_changed_nor_kept(estimator, order):
    original_X, original_y = two_clouds()
    X, y = original_X.copy(order), original_y.copy()
    model = clone(estimator).fit(X, y)
    before = outputs(model, X)
    assert_array_equal(X, original_X)
    assert_array_equal(y, original_y)
    X *= -3
    y += 7
    assert outputs(model, original_X.copy(order)) == before


@MAY_NOT_CONVERGE
@each(ESTIMATORS)
def test_small_integers_give_what_floats_give(estimator):
    X, y = two_clouds()
    X, y = (128 + 40 * X).astype(np.uint8), (200 * y).astype(np.uint8)
    from_integers = clone(estimator).fit(X, y)
    from_floats = clone(estimator).fit(X.astype(float), y.astype(float))
    assert outputs(from_integers, X) == outputs(from_floats, X.astype(float))


@each(CLASSIFIERS)
@pytest.mark.parametrize(
    "classes", [(3, 8), (8, 3), ("no", "yes"), (False, True)], ids=str
)
def test_predictions_come_in_the_original_labels(estimator, classes):
    X, y = two_clouds()
    labels = np.array(classes)[y.astype(int)]
    model = clone(estimator).fit(X, labels.tolist())
    assert_array_equal(model.predict(X), labels, strict=True)
    assert model.classes_.tolist() == sorted(classes)


@each(SUPERVISED)
def test_a_column_of_targets_does_not_broadcast(estimator):
    X, y = two_clouds()
    flat = clone(estimator).fit(X, y)
    with pytest.warns(DataConversionWarning, match="column-vector"):
        column = clone(estimator).fit(X, y[:, None])
    assert outputs(column, X) == outputs(flat, X)
    assert flat.score(X, y[:, None]) == flat.score(X, y)


@each(SUPERVISED)
def test_score_is_our_own_metric(estimator, monkeypatch):
    X, y = two_clouds()
    model = clone(estimator).fit(X, y)
    y[:3] = 1 - y[:3]
    metric = "accuracy_score" if is_classifier(model) else "r2_score"
    expected = getattr(sklearn.metrics, metric)(y, model.predict(X))
    assert model.score(X, y) == pytest.approx(expected)
    monkeypatch.setattr(primer_lib._base, metric, lambda *_: "ours")
    assert model.score(X, y) == "ours"


@each(EVERY_ESTIMATOR)
def test_the_docstring_covers_every_parameter_and_attribute(estimator):
    docstring = inspect.getdoc(estimator)
    # It may hand over, by name, to an estimator with a base in common.
    for other in EVERY_ESTIMATOR:
        shared = set(type(other).__mro__) & set(type(estimator).__mro__)
        is_kin = any(map(dataclasses.is_dataclass, shared))
        if is_kin and f"`{type(other).__name__}`" in docstring:
            docstring += inspect.getdoc(other)
    X, y = two_clouds()
    model = clone(estimator).fit(X - X.min(), y)
    # Every estimator counts its features, and need not say so.
    own = vars(model).keys() - {"n_features_in_"}
    names = [name for name in own if not name.startswith("_")]
    assert [name for name in names if f" {name}:" not in docstring] == []


@each(
    named("DecisionTree", "RandomForest", "GradientBoosting", among=CLASSIFIERS)
)
def test_trees_count_their_classes(estimator):
    assert not hasattr(estimator, "n_classes_")
    X, _ = two_clouds()
    assert clone(estimator).fit(X, np.arange(20) % 3).n_classes_ == 3


@MAY_NOT_CONVERGE
@each(named("MLP"))
@pytest.mark.parametrize("classes", [2, 3])
def test_networks_describe_themselves_as_scikit_learns_do(estimator, classes):
    X, y = two_clouds()[0], np.arange(20) % classes
    settings = {"hidden_layer_sizes": [4, np.int64(3)], "max_iter": np.int64(2)}
    ours = clone(estimator).set_params(**settings).fit(X, y)
    theirs = getattr(sklearn.neural_network, name_of(estimator))(**settings)
    assert ours.n_layers_ == theirs.fit(X, y).n_layers_
    assert ours.n_outputs_ == theirs.n_outputs_
    assert ours.loss_ == ours.loss_curve_[-1]
