"""The estimators, against scikit-learn and against their own tie rules."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors as reference
from sklearn.exceptions import NotFittedError

from primer_lib import _numerics
from primer_lib.neighbors import KNeighborsClassifier, KNeighborsRegressor

SQUARE = np.array([[1, 1], [1, 3], [3, 1], [3, 3]])
CORNER_LABELS = np.array(["A", "A", "B", "B"])

both_estimators = pytest.mark.parametrize(
    "estimator", [KNeighborsClassifier, KNeighborsRegressor]
)
both_weights = pytest.mark.parametrize("weights", ["uniform", "distance"])


@both_weights
@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
@pytest.mark.parametrize("k", [1, 4, 15])
def test_agrees_with_scikit_learn(weights, p, k):
    rng = np.random.default_rng(0)
    X, new_rows = rng.normal(size=(2, 80, 4))
    labels, targets = rng.choice(list("abc"), size=80), rng.normal(size=80)
    options = {"n_neighbors": k, "weights": weights, "p": p}
    for ours, theirs, y, method in [
        (
            KNeighborsClassifier(**options),
            reference.KNeighborsClassifier(**options),
            labels,
            "predict_proba",
        ),
        (
            KNeighborsRegressor(**options),
            reference.KNeighborsRegressor(**options),
            targets,
            "predict",
        ),
    ]:
        ours.fit(X, y)
        theirs.fit(X, y)
        for queries in (new_rows, None):
            assert_allclose(
                getattr(ours, method)(queries),
                getattr(theirs, method)(queries),
                atol=1e-12,
            )
            assert_array_equal(
                ours.kneighbors(queries, 3, return_distance=False),
                theirs.kneighbors(queries, 3, return_distance=False),
            )


@both_weights
def test_labels_agree_with_scikit_learn_across_chunks(monkeypatch, weights):
    monkeypatch.setattr(_numerics, "BUDGET_BYTES", 200)
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(2, 50, 2))
    y = rng.choice(list("abc"), size=50)
    ours = KNeighborsClassifier(4, weights=weights).fit(X, y)
    theirs = reference.KNeighborsClassifier(4, weights=weights).fit(X, y)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))


@both_weights
@pytest.mark.parametrize("p", [1, 2, np.inf])
def test_the_centre_of_the_square_goes_against_the_last_row(weights, p):
    model = KNeighborsClassifier(3, weights=weights, p=p)
    for order in map(list, itertools.permutations(range(4))):
        model.fit(SQUARE[order], CORNER_LABELS[order])
        assert model.predict([[2, 2]])[0] != CORNER_LABELS[order[-1]]


@both_weights
def test_a_tied_vote_goes_to_the_first_class(weights):
    model = KNeighborsClassifier(4, weights=weights)
    for order in map(list, itertools.permutations(range(4))):
        model.fit(SQUARE[order], CORNER_LABELS[order])
        # The second query has one near and one far neighbour in each class.
        queries = [[2, 2], [2, 0.3]]
        assert_array_equal(model.predict_proba(queries), np.full((2, 2), 0.5))
        assert_array_equal(model.predict(queries), ["A", "A"])


@both_estimators
def test_a_large_offset(estimator):
    X = 1.7e9 + np.array([[0], [3], [6]])
    model = estimator(1).fit(X, [0, 1, 2])
    assert_array_equal(model.kneighbors([[1.7e9 + 5]]), [[[1]], [[2]]])


def test_distance_weights_reproduce_the_training_targets_exactly():
    rng = np.random.default_rng(0)
    X, y = 1e6 + rng.normal(size=(200, 20)), rng.normal(size=200)
    model = KNeighborsRegressor(weights="distance").fit(X, y)
    assert_array_equal(model.predict(X), y)


def test_copies_of_the_query_share_the_whole_vote():
    X, y = [[0.1], [0.1], [0.1], [0.1 + 1e-12]], [0, 1, 1, 0]
    model = KNeighborsClassifier(4, weights="distance").fit(X, y)
    assert_allclose(model.predict_proba([[0.1]]), [[1 / 3, 2 / 3]], rtol=1e-15)


def test_a_row_is_not_its_own_neighbour_even_among_copies():
    model = KNeighborsRegressor(2).fit(np.zeros((5, 1)), np.arange(5))
    rows = model.kneighbors(return_distance=False)
    assert_array_equal(rows, [[1, 2], [0, 2], [0, 1], [0, 1], [0, 1]])


@both_weights
@pytest.mark.parametrize(
    "y", [[3, 3, 8, 8], ["no", "no", "yes", "yes"], [True, True, False, False]]
)
def test_predicts_in_the_original_labels(weights, y):
    X = [[0], [1], [5], [6]]
    predicted = KNeighborsClassifier(3, weights=weights).fit(X, y).predict(X)
    assert_array_equal(predicted, np.array(y), strict=True)


def test_one_class_is_predicted_with_certainty():
    model = KNeighborsClassifier(2).fit([[0], [1]], ["a", "a"])
    assert_array_equal(model.predict_proba([[9]]), [[1]])


@both_weights
def test_a_constant_column_changes_nothing(weights):
    X, queries = np.random.default_rng(0).normal(size=(2, 30, 2))
    y, padding = X[:, 0], ((0, 0), (0, 1))
    model = KNeighborsRegressor(weights=weights)
    expected = model.fit(X, y).predict(queries)
    model.fit(np.pad(X, padding, constant_values=1e15), y)
    padded = np.pad(queries, padding, constant_values=1e15)
    assert_array_equal(model.predict(padded), expected)


def test_small_integers_do_not_wrap():
    X = np.array([[10], [200], [250]], dtype=np.uint8)
    y = np.array([0, 200, 250], dtype=np.uint8)
    model = KNeighborsRegressor(2).fit(X, y)
    assert model.predict(np.array([[190]], dtype=np.uint8)) == [225]


def test_changing_the_training_arrays_later_changes_nothing():
    X, y = np.array([[0.0], [1.0]]), np.array([5.0, 7.0])
    model = KNeighborsRegressor(1).fit(X, y)
    X[0], y[0] = 100, -1
    assert model.predict([[0]]) == [5]


@both_estimators
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_neighbors", 0),
        ("n_neighbors", 2.0),
        ("n_neighbors", 5),
        ("weights", "inverse"),
        ("p", 0.5),
    ],
)
def test_refuses_an_impossible_parameter(estimator, name, value):
    model = estimator(1).fit(SQUARE, [0, 0, 1, 1]).set_params(**{name: value})
    with pytest.raises(ValueError, match=f"^{name} "):
        model.predict(SQUARE)
    with pytest.raises(ValueError, match=f"^{name} "):
        model.fit(SQUARE, [0, 0, 1, 1])


@both_estimators
def test_kneighbors_refuses_what_it_cannot_answer(estimator):
    with pytest.raises(NotFittedError):
        estimator().kneighbors()
    model = estimator(4).fit(SQUARE, [0, 0, 1, 1])
    with pytest.raises(ValueError, match="3 other rows"):
        model.kneighbors()
    with pytest.raises(ValueError, match="n_samples = 4"):
        model.kneighbors(SQUARE, 5)
    with pytest.raises(ValueError, match="return_distance"):
        model.kneighbors(SQUARE, return_distance="False")
