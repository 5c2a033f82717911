import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2

from primer_lib.gaussians import (
    covariance_from_axes,
    covariance_root,
    ellipse,
    mean_and_covariance,
    sample_gaussian,
)

MEAN, COVARIANCE = [1.0, -2.0], np.array([[4.0, 1.5], [1.5, 1.0]])


@pytest.mark.parametrize("d", [1, 3])
def test_mean_and_covariance_agree_with_numpy(d):
    X = np.random.default_rng(0).normal(size=(7, d))
    mean, covariance = mean_and_covariance(X)
    assert_allclose(mean, X.mean(axis=0), strict=True)
    assert_allclose(covariance, np.atleast_2d(np.cov(X.T)), strict=True)


def test_offsets_and_constants_leave_no_rounding_error():
    X = np.column_stack([1e15 + np.array([0, 1, 2]), [0.1, 0.1, 0.1]])
    assert mean_and_covariance(X)[1].tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("unit", [1e-6, 1e-12, 1e12])
@pytest.mark.parametrize("column", range(3))
def test_a_root_keeps_a_feature_of_other_units(unit, column):
    correlations = np.array([[1, 0.5, 0.3], [0.5, 1, -0.4], [0.3, -0.4, 1]])
    units = np.where(np.arange(3) == column, unit, 1)
    A = covariance_root(correlations * np.outer(units, units))
    assert_allclose(A @ A.T / np.outer(units, units), correlations, atol=1e-9)


def test_a_root_keeps_many_features_of_mixed_units():
    rng = np.random.default_rng(0)
    correlations = np.corrcoef(rng.normal(size=(60, 120)))
    units = np.outer(*[10 ** rng.uniform(-5, 5, 60)] * 2)
    A = covariance_root(correlations * units)
    assert_allclose(A @ A / units, correlations, atol=1e-9)


def test_a_root_that_lost_a_small_variance_is_refused(monkeypatch):
    rounded = np.array([1.0, 0.0]), np.eye(2)
    monkeypatch.setattr(
        "primer_lib.gaussians._eigendecomposition", lambda *_, **__: rounded
    )
    with pytest.raises(ValueError, match="Rescale"):
        covariance_root(np.diag([1, 1e-40]))


def test_the_axes_are_eigenvectors_and_turn_anticlockwise():
    covariance = covariance_from_axes([9, 2], 30)
    long, short = np.array([[3**0.5, 1], [-1, 3**0.5]])
    assert_allclose(covariance @ long, 9 * long)
    assert_allclose(covariance @ short, 2 * short)


def test_a_flat_cloud_lies_on_its_line():
    X = sample_gaussian([0, 0], covariance_from_axes([4, 0], 45), 50, 0)
    assert_allclose(X[:, 0], X[:, 1], atol=1e-6)
    assert X.std() > 1


def test_draws_have_the_mean_and_covariance_asked_for():
    X = sample_gaussian(MEAN, COVARIANCE, 100_000, 0)
    assert_allclose(X.mean(axis=0), MEAN, atol=0.03)
    assert_allclose(np.cov(X.T), COVARIANCE, rtol=0.03)
    assert_array_equal(sample_gaussian(MEAN, COVARIANCE, 100_000, 0), X)


@pytest.mark.parametrize("share", [1e-6, 0.5, 0.95])
def test_the_ellipse_is_closed_and_at_the_chi_squared_quantile(share):
    offsets = ellipse(MEAN, COVARIANCE, share) - MEAN
    squared = np.sum(offsets @ np.linalg.inv(COVARIANCE) * offsets, axis=1)
    assert_allclose(squared, chi2(2).ppf(share))
    assert_allclose(offsets[0], offsets[-1], atol=1e-12)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (mean_and_covariance, ([[1, 2]],), "two rows"),
        (mean_and_covariance, ([[1], [np.nan]],), "NaN"),
        (covariance_from_axes, ([1, -1], 0), "variances"),
        (covariance_from_axes, ([1, 1, 1], 0), "variances"),
        (covariance_from_axes, ([1, 1], np.nan), "degrees"),
        (covariance_root, ([1, 2],), "shape"),
        (covariance_root, ([[1, 0.5], [0, 1]],), "symmetric"),
        (covariance_root, ([[1, 2], [2, 1]],), "semidefinite"),
        (covariance_root, ([[1, 0], [0, -1e-20]],), "semidefinite"),
        (covariance_root, ([[np.inf]],), "infinity"),
        (sample_gaussian, ([0], COVARIANCE, 5), "mean must have shape"),
        (sample_gaussian, (MEAN, COVARIANCE, 0), r"\bn\b"),
        (ellipse, (MEAN, COVARIANCE, 95), "share"),
        (ellipse, (MEAN, np.eye(3)), r"covariance .* shape \(2, 2\)"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
