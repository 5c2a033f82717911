"""Work out from the data how large a learning rate can be.

Throughout, X has shape (n, d) and includes the column of ones.
"""

import numpy as np

from primer_lib._typing import Floats
from primer_lib.linear_model._descent_steps import largest_curvature
from primer_lib.linear_model._optimality import spread
from primer_lib.losses import Loss, SquaredError
from primer_lib.optimizers import SGD, Adam, Momentum, Optimizer, RMSprop


def stability_bound(
    X: Floats, loss: Loss, optimizer: Optimizer, batch_size: int
) -> float | None:
    """Return the rate past which descent diverges, where theory gives one."""
    if type(loss) is not SquaredError or batch_size < len(X):
        return None
    if type(optimizer) is SGD:
        return 2 / largest_curvature(X)
    if type(optimizer) is Momentum:
        return 2 * (1 + optimizer.beta) / largest_curvature(X)
    return None


def safe_rate(
    X: Floats, y: Floats, loss: Loss, optimizer: Optimizer, batch_size: int
) -> float:
    """Return 1/λmax, adjusted for the batch size, optimiser and loss."""
    curvature = largest_curvature(X)
    if batch_size < len(X):
        # One row x adds up to 2‖x‖²/size to the curvature of its batch.
        curvature += 2 * (X**2).sum(axis=1).max() / batch_size
        if isinstance(optimizer, Momentum):
            # The velocity applies each batch's noise 1/(1 − β) times over.
            curvature /= 1 - optimizer.beta
    residual = spread(y) or 1.0
    if isinstance(optimizer, RMSprop | Adam):
        # They move each weight by about η, whatever the size of its gradient.
        return float(residual / curvature)
    # The absolute error's derivative is ±1 in any units of y. Compare each
    # loss with the squared error at a typical residual, so that steps scale.
    return float(2 * residual / typical_slope(y, loss) / curvature)


def typical_slope(y: Floats, loss: Loss) -> float:
    """Return the size of the loss's derivative at a typical residual."""
    residual = spread(y) or 1.0
    middle = np.median(y, keepdims=True)
    slope = np.abs(loss.gradient(middle, middle + residual)).item()
    return slope or 2 * residual  # a loss that is flat there sets no scale
