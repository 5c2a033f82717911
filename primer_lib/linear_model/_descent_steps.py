"""The gradient of a linear model's loss, and the loops that descend it.

Throughout, X has shape (n, d) and includes the column of ones, if any.
"""

import numpy as np

from primer_lib._arrays import finite
from primer_lib._parameters import require_integer, require_number
from primer_lib._typing import Floats
from primer_lib.linear_model._least_squares import as_floats
from primer_lib.losses import Loss
from primer_lib.optimizers import Optimizer, minibatches


def mse_gradient(X: Floats, y: Floats, w: Floats) -> Floats:
    """Return (2/n)Xᵀ(Xw − y), the gradient of the mean squared error."""
    n, d = X.shape
    # Reshaping stops a column vector from broadcasting into a table.
    errors = X @ np.reshape(w, d) - np.reshape(y, n)
    return 2 / n * (X.T @ errors)


def largest_curvature(X: Floats) -> float:
    """Return λmax, the top eigenvalue of the Hessian (2/n)XᵀX."""
    X = finite("X", X, ndim=2)
    # The eigenvalues of XᵀX are the squares of X's singular values, and the
    # largest singular value is the 2-norm.
    return float(2 / len(X) * np.linalg.norm(X, ord=2) ** 2)


def gradient_descent(
    X: Floats, y: Floats, w: Floats, eta: float, steps: int
) -> Floats:
    """Descend the mean squared error from w, at the learning rate `eta`.

    Returns:
        The path, of shape (steps + 1, d): row t holds w after t steps. A
        rate that is too large is not refused, so that it can be studied.
    """
    require_number("eta", eta, "(0, inf)")
    require_integer("steps", steps, at_least=0)
    X, y = as_floats(X, y)
    path = [np.asarray(w, dtype=np.float64).ravel()]
    for _ in range(steps):
        w = path[-1]
        path.append(w - eta * mse_gradient(X, y, w))
    return np.array(path)


def descend_one_epoch(
    X: Floats,
    y: Floats,
    w: Floats,
    eta: float,
    batch_size: int,
    rng: np.random.Generator | None,
    loss: Loss,
    optimizer: Optimizer,
) -> None:
    """Use every row once, a batch to each step, changing w in place."""
    n = len(X)
    if len(y) != n:
        raise ValueError(f"X has {n} rows, but y has {len(y)}.")
    every_row = [slice(None)]
    batches = minibatches(n, batch_size, rng) if batch_size < n else every_row
    for rows in batches:
        X_batch, y_batch = X[rows], y[rows]
        slopes = loss.gradient(y_batch, X_batch @ w)
        # A short last batch has the same divisor, so all rows count equally.
        gradient = X_batch.T @ slopes / min(batch_size, n)
        optimizer.step(w, gradient, eta)
