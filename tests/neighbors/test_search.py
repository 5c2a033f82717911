"""The plain search is right, and the fast one matches it to the last bit."""

import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from primer_lib import _numerics
from primer_lib.neighbors import (
    _shortlists_by_product,
    fast_nearest_neighbors,
    nearest_neighbors,
)

POWERS = [1, 1.5, 2, 3, np.inf]
both_searches = pytest.mark.parametrize(
    "search", [nearest_neighbors, fast_nearest_neighbors]
)


def assert_searches_agree(X, queries, k, p=2):
    distances, rows = fast_nearest_neighbors(X, queries, k, p)
    plain_distances, plain_rows = nearest_neighbors(X, queries, k, p)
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
def test_fast_search_is_exact_on_awkward_data(kind, k):
    points = AWKWARD[kind](np.random.default_rng(0).normal(size=(440, 3)))
    queries = np.vstack([points[:10], points[400:]])
    assert_searches_agree(points[:400], queries, k)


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
    ((_, shortlist),) = _shortlists_by_product(X, X[1::20], 5)
    assert shortlist.sum(axis=1).mean() < 6


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("budget", [1, 5000])
def test_chunk_size_does_not_change_the_answer(monkeypatch, p, budget):
    monkeypatch.setattr(_numerics, "BUDGET_BYTES", budget)
    X = np.random.default_rng(0).integers(3, size=(60, 2))
    assert_searches_agree(X, X[:23], 4, p)


@pytest.mark.parametrize(("p", "spread"), [(2, 1), (1, 1), (2, 0)])
def test_memory_stays_within_a_few_budgets(monkeypatch, p, spread):
    monkeypatch.setattr(_numerics, "BUDGET_BYTES", 2**18)
    X = spread * np.random.default_rng(0).normal(size=(2000, 4))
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
