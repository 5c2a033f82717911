"""Distances, both searches, the votes, and the two estimators."""

import itertools
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from numpy_alone import run_on_numpy_alone
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn import neighbors as reference
from sklearn.exceptions import NotFittedError

from primer_lib import _numerics, neighbors
from primer_lib.neighbors import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    fast_nearest_neighbors,
    inverse_distance_weights,
    minkowski_distance,
    nearest_neighbors,
    vote_shares,
    weighted_mean,
)

# Distances

POWERS = [1, 1.5, 2, 3, np.inf]


@pytest.mark.parametrize("p", POWERS)
def test_agrees_with_scipy(p):
    A, B = np.random.default_rng(0).normal(size=(2, 9, 4))
    expected = cdist(A, B, "minkowski", p=p)
    assert_allclose(minkowski_distance(A[:, None], B, p), expected, rtol=1e-14)


@pytest.mark.parametrize(("p", "expected"), [(1, 7), (2, 5), (np.inf, 4)])
@pytest.mark.parametrize("unit", [1e-300, 1e-160, 1, 1e99])
def test_two_points_in_any_units(p, expected, unit):
    distance = minkowski_distance([0, 0], [3 * unit, -4 * unit], p)
    assert isinstance(distance, float)
    assert_allclose(distance, expected * unit, rtol=1e-15)


def test_a_large_power_nears_the_largest_gap():
    points = [[3000, 4000], [0.003, 0.004], [0, 0], [1, 1]]
    distances = minkowski_distance([0, 0], points, p=5000)
    assert_allclose(distances, [4000, 0.004, 0, 2 ** (1 / 5000)], rtol=1e-15)


@pytest.mark.parametrize(
    ("p", "a", "b"), [(2, [1, 7], [5, 5]), (3, [1, 12], [9, 10])]
)
def test_equal_sums_of_powers_tie_exactly(p, a, b):
    first, second = minkowski_distance([0, 0], [a, b], p)
    assert first == second


def test_unsigned_integers_do_not_wrap():
    a, b = np.array([[10, 200], [40, 100]], dtype=np.uint8)
    assert minkowski_distance(a, b, p=1) == 130


@pytest.mark.parametrize("p", POWERS)
def test_memory_layout_does_not_change_the_rounding(p):
    X = np.random.default_rng(0).normal(size=(50, 40))
    assert_array_equal(
        minkowski_distance(X[0], np.asfortranarray(X), p),
        minkowski_distance(X[0], X, p),
    )


@pytest.mark.parametrize(("a", "b"), [([1], [1, 2, 3]), (1, 2), ([1], 2)])
def test_features_do_not_broadcast(a, b):
    with pytest.raises(ValueError, match="same number of features"):
        minkowski_distance(a, b)


@pytest.mark.parametrize("p", [0.5, 0, -1, np.nan, "2"])
def test_refuses_an_impossible_power(p):
    with pytest.raises(ValueError, match="p must be"):
        minkowski_distance([0], [1], p)


# Search

both_searches = pytest.mark.parametrize(
    "search", [nearest_neighbors, fast_nearest_neighbors]
)


def assert_searches_agree(X, queries, k, p=2):
    plain_distances, plain_rows = nearest_neighbors(X, queries, k, p)
    for few in 0, np.inf:  # with SciPy's help, and without
        with mock.patch.object(neighbors, "_FEW_QUERIES", few):
            distances, rows = fast_nearest_neighbors(X, queries, k, p)
        assert_array_equal(rows, plain_rows)
        assert_array_equal(distances, plain_distances)


@both_searches
@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("k", [1, 5, 300])
def test_agrees_with_a_kd_tree(search, p, k):
    points = np.random.default_rng(0).normal(size=(320, 3))
    X, queries = points[:300], points[300:]
    expected = KDTree(X).query(queries, np.arange(1, k + 1), p=p)
    distances, rows = search(X, queries, k, p)
    assert_allclose(distances, expected[0], rtol=1e-14)
    assert_array_equal(rows, expected[1])


@both_searches
@pytest.mark.parametrize("offset", [0, 0.5, 1.7e9, -1e15])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_ties_on_a_grid_follow_row_order(search, offset, p):
    grid = np.array(list(itertools.product(range(7), repeat=3)))
    X = np.random.default_rng(0).permutation(grid)
    # Whole numbers give the exact order, with no rounding to argue about.
    exact = np.sum(np.abs(X[:40, None] - X) ** p, axis=2)
    expected = np.argsort(exact, axis=1, kind="stable")[:, :10]
    _, rows = search(X + offset, X[:40] + offset, 10, p)
    assert_array_equal(rows, expected)


def with_far_clusters(X):
    return X + np.resize([0, 1e9, -3e12], len(X))[:, None]


def with_outlier(size):
    return lambda X: np.vstack([np.full(X.shape[1], size), X])


AWKWARD = {
    "offset": lambda X: X + 1.7e9,
    "far clusters": with_far_clusters,
    "far grids": lambda X: with_far_clusters(X.round()),
    "outlier": with_outlier(1e18),
    "outlier at the limit": with_outlier(1e100),
    "decimal grid": lambda X: X.round() / 10 + 0.3,
    "squares underflow": lambda X: X * 1e-200,
    "squares lose digits": lambda X: X * 1e-161,
    "at the limit": lambda X: X * 1e99,
    "unequal units": lambda X: X.round() * [1e8, 1, 1e-8],
    "all rows equal": lambda X: np.full_like(X, 0.1),
    "sorted": lambda X: np.sort(X, axis=0),
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("k", [1, 6])
@pytest.mark.parametrize("p", [1, 2, np.inf])
def test_fast_search_is_exact_on_awkward_data(kind, k, p):
    points = AWKWARD[kind](np.random.default_rng(0).normal(size=(440, 3)))
    queries = np.vstack([points[:10], points[400:]])
    assert_searches_agree(points[:400], queries, k, p)


@given(data=st.data(), p=st.sampled_from([2, 2, 2, *POWERS]))
def test_fast_search_is_exact_on_any_data(data, p):
    n, d = data.draw(st.integers(1, 25)), data.draw(st.integers(1, 10))
    values = st.floats(-1e100, 1e100) | st.integers(-2, 2).map(float)
    X = data.draw(arrays(np.float64, (n, d), elements=values))
    queries = data.draw(arrays(np.float64, (3, d), elements=values))
    k = data.draw(st.integers(1, n))
    assert_searches_agree(X, np.vstack([queries, X]), k, p)


@pytest.mark.parametrize("kind", ["offset", "outlier", "sorted"])
def test_the_shortlist_stays_short(kind):
    X = AWKWARD[kind](np.random.default_rng(0).normal(size=(2000, 3)))
    ((query, _),) = neighbors._shortlists_by_product(X, X[1::20], 5)
    assert np.bincount(query).mean() < 6


def test_copies_of_a_row_do_not_lengthen_a_trees_shortlist():
    X = np.random.default_rng(0).integers(3, size=(5000, 2)).astype(float)
    shortlists = neighbors._shortlists_by_tree(X, X[:100], 5, 2)
    assert sum(len(row) for _, row in shortlists) == 5 * 100


def test_many_queries_get_the_same_neighbours_without_scipy():
    script = """
import numpy as np
from primer_lib.neighbors import fast_nearest_neighbors
X = np.random.default_rng(0).normal(size=(300, 2)).round(1)
for p in 1, 2:
    print(fast_nearest_neighbors(X, X, 5, p)[1].tolist())
"""
    X = np.random.default_rng(0).normal(size=(300, 2)).round(1)
    expected = [str(nearest_neighbors(X, X, 5, p)[1].tolist()) for p in (1, 2)]
    assert run_on_numpy_alone(script).splitlines() == expected


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("budget", [1, 5000])
def test_chunk_size_does_not_change_the_answer(monkeypatch, p, budget):
    monkeypatch.setattr(_numerics, "BUDGET_BYTES", budget)
    X = np.random.default_rng(0).integers(3, size=(60, 2))
    assert_searches_agree(X, X[:23], 4, p)


@pytest.mark.parametrize("d", [4, 8])
@pytest.mark.parametrize(("p", "spread"), [(2, 1), (1, 1), (3, 1), (2, 0)])
def test_memory_stays_within_a_few_budgets(monkeypatch, p, spread, d):
    monkeypatch.setattr(_numerics, "BUDGET_BYTES", 2**18)
    X = spread * np.random.default_rng(0).normal(size=(2000, d))
    tracemalloc.start()
    fast_nearest_neighbors(X, X[:600], 5, p)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # The whole table of queries by rows would take 36 budgets.
    assert peak < 12 * _numerics.BUDGET_BYTES


@both_searches
@pytest.mark.parametrize(
    ("X", "queries", "k", "message"),
    [
        ([[0], [1]], [[0]], 3, "k = 3, more than .* rows"),
        ([[0], [1]], [[0]], 0, "k must be"),
        ([[0], [1]], [[0, 1]], 1, "queries must .* X has d = 1"),
        ([[0], [np.nan]], [[0]], 1, "X contains NaN"),
        ([[0], [1]], [[np.inf]], 1, "queries contains .*infinity"),
        ([[0], [1]], [0], 1, "queries must have shape"),
    ],
)
def test_refuses_bad_input(search, X, queries, k, message):
    with pytest.raises(ValueError, match=message):
        search(X, queries, k)


@both_searches
def test_refuses_a_distance_too_large_for_a_float(search):
    with pytest.raises(ValueError, match="Rescale X"):
        search([[1e308]], [[-1e308]], 1)


# Votes


def test_weights_fall_as_one_over_distance():
    weights = inverse_distance_weights(np.array([[2, 4, 8], [6, 3, 3]]))
    assert_array_equal(weights, [[1, 0.5, 0.25], [0.5, 1, 1]])


def test_neighbours_at_distance_zero_take_all_the_weight():
    weights = inverse_distance_weights(np.array([[0, 0, 1e-300], [1, 2, 4]]))
    assert_array_equal(weights, [[1, 1, 0], [1, 0.5, 0.25]])


def test_weights_do_not_overflow():
    distances = np.array([[5e-324, 1e-323]])
    assert_array_equal(inverse_distance_weights(distances), [[1, 0.5]])


def test_shares_add_repeated_classes_and_keep_absent_ones():
    classes = np.array([[0, 2, 2], [1, 1, 1]])
    weights = np.array([[4.0, 3, 1], [1, 1, 1]])
    shares = vote_shares(classes, weights, 4)
    assert_array_equal(shares, [[0.5, 0, 0.5, 0], [0, 1, 0, 0]])


def test_weighted_mean():
    targets = np.array([[10.0, 20], [1, 3]])
    weights = np.array([[3.0, 1], [1, 1]])
    assert_allclose(weighted_mean(targets, weights), [12.5, 2])


def test_small_integer_targets_do_not_wrap():
    targets, weights = np.array([[[200, 100]], [[3, 1]]], dtype=np.uint8)
    assert weighted_mean(targets, weights) == [175]


@pytest.mark.parametrize("distances", [[1, 2], [[1, np.nan]], [[-1, 2]]])
def test_refuses_impossible_distances(distances):
    with pytest.raises(ValueError, match=r"^distances "):
        inverse_distance_weights(distances)


@pytest.mark.parametrize("labels", [[-1, 1], [1, 2], ["a", "b"], [0.0, 0.5]])
def test_refuses_labels_that_are_not_class_numbers(labels):
    with pytest.raises(ValueError, match="classes must hold"):
        vote_shares(np.array([labels]), np.ones((1, 2)), 2)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([[1]], "shape"), ([[0, 0]], "all be zero"), ([[2, -1]], "at least 0")],
)
def test_refuses_impossible_weights(weights, message):
    neighbours = np.array([[0, 1]])
    with pytest.raises(ValueError, match=message):
        vote_shares(neighbours, weights, 2)
    with pytest.raises(ValueError, match=message):
        weighted_mean(neighbours, weights)


def test_vote_shares_accepts_lists():
    assert vote_shares([[0, 1]], [[1, 3]], 2).tolist() == [[0.25, 0.75]]


# Estimators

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
