"""Minimise a squared error plus L1 and L2 penalties, one weight at a time."""

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import finite
from primer_lib._typing import Floats


def soft_threshold(z: ArrayLike, threshold: float) -> Floats:
    """Move each z towards 0 by `threshold`, and stop there if it arrives.

    The result is the w that minimises ½(w − z)² + threshold · abs(w).
    """
    if not threshold >= 0:
        raise ValueError(f"threshold must be at least 0; got {threshold}.")
    z = np.asarray(z, dtype=float)
    shrinkage = np.minimum(np.maximum(z, -threshold), threshold)
    return z - shrinkage  # a z within the threshold loses all of itself


def coordinate_sweep(
    X: Floats, y: Floats, w: Floats, l1: ArrayLike, l2: ArrayLike = 0.0
) -> Floats:
    """Return w after each weight in turn has moved to its best value.

    The objective is ½‖y − Xw‖² + l1 ‖w‖₁ + ½ l2 ‖w‖². Each strength is a
    number, or one number for each weight.
    """
    if not np.minimum(l1, l2).min() >= 0:
        raise ValueError("l1 and l2 must be at least 0.")
    n, d = np.shape(X)
    X, w = finite("X", X), np.array(w, dtype=float).reshape(d)
    thresholds = np.broadcast_to(l1, d)
    curvatures = np.sum(X**2, axis=0) + l2
    r = finite("y", y).reshape(n) - X @ w
    for j, column in enumerate(X.T):
        r += w[j] * column  # the residuals without feature j
        excess = soft_threshold(column @ r, thresholds[j])
        w[j] = excess / curvatures[j] if excess else 0.0
        r -= w[j] * column
    return w
