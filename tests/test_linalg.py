"""Our linear algebra, against SciPy's."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

from primer_lib import _linalg

# One block, and either side of the ends of others.
SIZES = pytest.mark.parametrize("n", [1, 5, 64, 65, 256, 257, 600])


def definite(n):
    A = np.random.default_rng(n).normal(size=(2 * n, n))
    return A.T @ A


@SIZES
def test_cholesky_and_substitution(n):
    A, v = definite(n), np.random.default_rng(0).normal(size=(n, 2))
    R = _linalg.cholesky_in_place(A.copy())
    assert_allclose(R, scipy.linalg.cholesky(A), atol=1e-11)
    assert not np.tril(R, -1).any()
    for right in (v, v[:, 0]):
        expected = scipy.linalg.solve(A, right)
        assert_allclose(_linalg.cholesky_solve(R, right), expected, atol=1e-12)


@SIZES
def test_a_negative_eigenvalue_in_any_block_is_noticed(n):
    A = definite(n)
    A[-1, -1] = 0
    with pytest.raises(np.linalg.LinAlgError):
        _linalg.cholesky_in_place(A)


@SIZES
@pytest.mark.parametrize("smallest", [1e-3, 1e-9])
def test_the_size_of_an_inverse_is_estimated_from_below(n, smallest):
    Q = np.linalg.qr(definite(n)).Q
    A = Q * np.geomspace(smallest, 1, n) @ Q.T
    estimate = _linalg.inverse_size(lambda v: np.linalg.solve(A, v), n)
    assert 0.3 <= estimate * smallest <= 1.001


@pytest.mark.parametrize("shape", [(30, 5), (5, 5), (5, 30)])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_smaller_forms_keep_the_products(shape, fit_intercept):
    rng = np.random.default_rng(0)
    X, y = rng.normal(3, size=shape), rng.normal(3, size=shape[0])
    R, z, x_mean, y_mean = _linalg.compress(X, y, fit_intercept)
    assert_allclose(x_mean, fit_intercept * X.mean(axis=0))
    X, y = X - x_mean, y - y_mean
    for A, b in ((R, z), _linalg.triangular_form(X, y)):
        assert len(A) == min(shape)
        assert_allclose(A.T @ np.c_[A, b], X.T @ np.c_[X, y], atol=1e-10)


@pytest.mark.parametrize(("n", "d", "rank"), [(20, 6, 3), (70, 150, 70)])
def test_the_row_space_and_the_whitening(n, d, rank):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d))
    scales = _linalg.column_scales(X, 0)
    Vt = np.linalg.svd(X / scales).Vh[:rank]
    L = _linalg.row_space(X, scales, Vt)
    assert_allclose(scipy.linalg.subspace_angles(L, X.T), 0, atol=1e-10)
    assert np.abs(L).max() == 1
    Q = X @ _linalg.whitening(X)
    assert_allclose(Q.T @ Q, np.eye(rank), atol=1e-10)


@SIZES
def test_the_safe_factor_comes_with_its_inverse(n):
    units = np.geomspace(1e-8, 1e8, n)
    R, inverse = _linalg.safe_cholesky(definite(n) * np.outer(units, units))
    expected = scipy.linalg.cholesky(definite(n))
    assert_allclose(R / units, expected, atol=1e-11)
    assert_allclose(R @ inverse, np.eye(n), atol=1e-12)


def test_the_digits_asked_for_decide_what_is_safe():
    A = np.array([[1, 1 - 1e-8], [1 - 1e-8, 1]])
    _linalg.safe_cholesky(A, digits=5)
    with pytest.raises(np.linalg.LinAlgError):
        _linalg.safe_cholesky(A)


def test_rows_taken_in_blocks_give_the_same_least_squares():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9000, 20)), rng.normal(size=9000)
    w = _linalg.solve_triangular(*_linalg.triangular_form(X, y))
    assert_allclose(w, scipy.linalg.lstsq(X, y)[0], atol=1e-14)
