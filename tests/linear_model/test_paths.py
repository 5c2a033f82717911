"""The paths of ridge, the lasso and the elastic net."""

import numpy as np
import pytest
import sklearn.linear_model
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn_version import sklearn_is_before

from primer_lib.linear_model import enet_path, lasso_path, ridge_path

SHAPES = pytest.mark.parametrize("shape", [(40, 6), (10, 25)], ids=str)


def uncentred_problem(n, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d)) + 1
    return X, X[:, 0] - 2 * X[:, 1] + rng.normal(size=n) + 4


@SHAPES
@pytest.mark.parametrize("path", [lasso_path, enet_path])
@pytest.mark.parametrize("alphas", [12, 1, [0.1, 2, 0.5]], ids=str)
def test_agrees_with_scikit_learn(shape, path, alphas):
    X, y = uncentred_problem(*shape)
    ours = path(X, y, alphas=alphas, eps=0.01)
    # Before 1.9, scikit-learn took a count under another name.
    is_old_count = isinstance(alphas, int) and sklearn_is_before(1, 9)
    grid = {"n_alphas" if is_old_count else "alphas": alphas}
    theirs = getattr(sklearn.linear_model, path.__name__)(
        X, y, **grid, eps=0.01, tol=1e-13, max_iter=10**6
    )
    for our_part, their_part in zip(ours, theirs, strict=True):
        assert_allclose(our_part, their_part, atol=1e-8, strict=True)


def test_the_default_path_starts_at_exact_zeros():
    alphas, weights, _ = lasso_path(*uncentred_problem(40, 6))
    assert weights.shape == (6, 100)
    assert alphas[-1] / alphas[0] == pytest.approx(1e-3)
    assert not weights[:, 0].any()
    assert weights[:, 1].any()


def test_a_target_of_zeros_gives_a_path_of_zeros():
    X, y = uncentred_problem(40, 6)
    assert_array_equal(lasso_path(X, 0 * y, alphas=3)[1], np.zeros((6, 3)))


@pytest.mark.parametrize("rho", [1, 0.9])
def test_the_gap_bounds_the_error_of_an_unfinished_fit(rho):
    X, y = uncentred_problem(10, 25)

    def objective(w):
        penalty = rho * np.abs(w).sum() + (1 - rho) * (w @ w) / 2
        return np.mean((y - X @ w) ** 2) / 2 + 0.1 * penalty

    with pytest.warns(ConvergenceWarning):
        _, rough, gaps = enet_path(X, y, l1_ratio=rho, alphas=[0.1], max_iter=1)
    _, best, _ = enet_path(X, y, l1_ratio=rho, alphas=[0.1])
    assert 0 < objective(rough[:, 0]) - objective(best[:, 0]) <= gaps[0]


@SHAPES
def test_the_ridge_path_agrees_with_scikit_learn(shape):
    X, y = uncentred_problem(*shape)
    alphas, weights = ridge_path(X, y, alphas=[1, 100, 0.01])
    assert_array_equal(alphas, [100, 1, 0.01])
    for alpha, w in zip(alphas, weights.T, strict=True):
        assert_allclose(w, sklearn.linear_model.ridge_regression(X, y, alpha))


@SHAPES
@pytest.mark.parametrize("path", [ridge_path, lasso_path, enet_path])
def test_a_path_can_end_at_least_squares(shape, path):
    X, y = uncentred_problem(*shape)
    assert_allclose(path(X, y, alphas=[0, 1])[1][:, -1], np.linalg.pinv(X) @ y)


@pytest.mark.parametrize("path", [ridge_path, lasso_path])
@pytest.mark.parametrize("alphas", [[1, -1], [np.nan], [], 0.5, 0, [[1]]])
def test_impossible_alphas_are_named(path, alphas):
    with pytest.raises(ValueError, match="alphas"):
        path(*uncentred_problem(5, 2), alphas=alphas)


@pytest.mark.parametrize("name", ["l1_ratio", "eps", "max_iter"])
def test_an_impossible_parameter_is_named(name):
    with pytest.raises(ValueError, match=name):
        enet_path(*uncentred_problem(5, 2), **{name: 0})


@pytest.mark.parametrize("path", [ridge_path, lasso_path])
def test_bad_data_is_named(path):
    with pytest.raises(ValueError, match="NaN"):
        path([[1], [np.nan]], [1, 2], alphas=[1])
