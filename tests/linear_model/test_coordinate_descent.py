"""Soft thresholding, and a sweep of coordinate descent."""

import numpy as np
import pytest
import sklearn.linear_model
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.linear_model import coordinate_sweep, soft_threshold


@given(z=st.floats(-5, 5), threshold=st.floats(0, 5))
def test_soft_thresholding_finds_the_minimum(z, threshold):
    grid = np.linspace(-5, 5, 10_001)
    best = grid[np.argmin((grid - z) ** 2 / 2 + threshold * np.abs(grid))]
    assert soft_threshold(z, threshold) == pytest.approx(best, abs=1e-3)


def test_its_zeros_are_exact_and_have_no_minus_sign():
    shrunk = soft_threshold([-3, -1, -0.1, 0, 1, 2.5], 1)
    assert str(shrunk.tolist()) == "[-2.0, 0.0, 0.0, 0.0, 0.0, 1.5]"


@pytest.mark.parametrize("threshold", [-1, np.nan])
def test_an_impossible_threshold_is_named(threshold):
    with pytest.raises(ValueError, match="threshold"):
        soft_threshold(1, threshold)


def test_a_sweep_uses_each_new_weight_at_once():
    X, start = np.array([[1, 1], [0, 1]]), np.zeros(2)
    w = coordinate_sweep(X, np.array([[4], [3]]), start, l1=1)
    assert_array_equal(w, [3, 1.5])
    assert_array_equal(start, [0, 0])


def test_a_column_of_zeros_gets_no_weight():
    w = coordinate_sweep(np.zeros((3, 1)), np.ones(3), np.ones(1), l1=0)
    assert_array_equal(w, [0])


@pytest.mark.parametrize(("l1", "l2"), [(-1, 0), (0, -1), (0, np.nan)])
def test_an_impossible_strength_is_named(l1, l2):
    with pytest.raises(ValueError, match="^l1 " if l1 else "^l2 "):
        coordinate_sweep(np.eye(2), np.ones(2), np.zeros(2), l1, l2)


@pytest.mark.parametrize("l1_ratio", [1, 0.4])
def test_repeated_sweeps_reach_scikit_learns_answer(l1_ratio):
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(30, 5)), rng.normal(size=30), np.zeros(5)
    for _ in range(50):
        w = coordinate_sweep(X, y, w, 3 * l1_ratio, 3 * (1 - l1_ratio))
    theirs = sklearn.linear_model.ElasticNet(
        3 / 30, l1_ratio=l1_ratio, fit_intercept=False, tol=1e-14
    )
    assert_allclose(w, theirs.fit(X, y).coef_, atol=1e-10)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_sweep_refuses_targets_that_are_not_finite(gap):
    with pytest.raises(ValueError, match="y contains NaN or infinity"):
        coordinate_sweep(np.eye(2), np.array([1.0, gap]), np.zeros(2), l1=1)
