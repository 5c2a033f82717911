import numpy as np
import pytest
from numpy.testing import assert_allclose

from primer_lib.linear_model import (
    descend_one_epoch,
    gradient_descent,
    largest_curvature,
    mse_gradient,
)
from primer_lib.losses import AbsoluteError, Huber, SquaredError
from primer_lib.optimizers import SGD, numerical_gradient

rng = np.random.default_rng(0)
X, y, w = rng.normal(size=(11, 3)), rng.normal(size=11), rng.normal(size=3)
HESSIAN = 2 / len(X) * X.T @ X


def test_mse_gradient_matches_finite_differences():
    expected = numerical_gradient(lambda v: np.mean((X @ v - y) ** 2), w)
    assert_allclose(mse_gradient(X, y, w), expected, rtol=1e-7)
    assert_allclose(mse_gradient(X, y[:, None], w), expected, rtol=1e-7)


def test_largest_curvature_is_the_top_eigenvalue():
    top = np.linalg.eigvalsh(HESSIAN)[-1]
    assert largest_curvature(X) == pytest.approx(top)


def test_the_path_matches_its_closed_form():
    best = np.linalg.lstsq(X, y)[0]
    shrink = np.eye(3) - 0.1 * HESSIAN
    powers = np.array([np.linalg.matrix_power(shrink, t) for t in range(6)])
    assert_allclose(
        gradient_descent(X, y, w, 0.1, 5), best + powers @ (w - best)
    )


@pytest.mark.parametrize("loss", [SquaredError(), AbsoluteError(), Huber(0.5)])
@pytest.mark.parametrize("batch_size", [1, 4, 11, 50])
def test_an_epoch_of_tiny_steps_follows_the_full_gradient(loss, batch_size):
    moved, shuffler = w.copy(), np.random.default_rng(0)
    descend_one_epoch(X, y, moved, 1e-8, batch_size, shuffler, loss, SGD())
    gradient = numerical_gradient(lambda v: loss.value(y, X @ v).mean(), w)
    steps = max(1, len(X) / batch_size)
    assert_allclose((w - moved) / 1e-8, steps * gradient, rtol=1e-5)


def test_a_column_of_weights_does_not_broadcast():
    assert_allclose(mse_gradient(X, y, w[:, None]), mse_gradient(X, y, w))
    assert_allclose(
        gradient_descent(X, y, w[:, None], 0.1, 3),
        gradient_descent(X, y, w, 0.1, 3),
    )


def test_an_epoch_refuses_more_targets_than_rows():
    with pytest.raises(ValueError, match=r"inconsistent.*10, 11"):
        descend_one_epoch(X[1:], y, w, 0.1, 4, None, SquaredError(), SGD())


def test_plain_descent_names_a_missing_value():
    X = np.array([[1.0], [np.nan]])
    with pytest.raises(ValueError, match="NaN"):
        gradient_descent(X, np.ones(2), np.zeros(1), eta=0.1, steps=1)
