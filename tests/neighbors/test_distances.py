"""Minkowski distances, against SciPy and at the ends of the float range."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from primer_lib.neighbors import minkowski_distance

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
