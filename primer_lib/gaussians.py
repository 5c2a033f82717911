"""Gaussian clouds: describe one, draw points from it, and outline it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.utils.validation import check_array

from primer_lib._arrays import finite
from primer_lib._centring import centre
from primer_lib._parameters import (
    random_generator,
    require_integer,
    require_number,
)
from primer_lib._typing import Floats, Seed

__all__ = [
    "covariance_from_axes",
    "covariance_root",
    "ellipse",
    "mean_and_covariance",
    "sample_gaussian",
]

# How far rounding may take a matrix of correlations from being valid.
_TOLERANCE = 1e-6


def mean_and_covariance(X: ArrayLike) -> tuple[Floats, Floats]:
    """Return the mean x̄, shape (d,), and the sample covariance, (d, d).

    X has shape (n, d), and the covariance is Σᵢ (xᵢ − x̄)(xᵢ − x̄)ᵀ / (n − 1).
    """
    centred, mean = centre(check_array(finite("X", X), ensure_min_samples=2))
    return mean, centred.T @ centred / (len(centred) - 1)


def covariance_from_axes(variances: ArrayLike, degrees: float) -> Floats:
    """Return Σ = V Λ Vᵀ, of shape (2, 2), for a cloud in the plane.

    Args:
        variances: The diagonal of Λ: the variances along the two axes.
        degrees: The angle of the first axis, anticlockwise from x₁.
    """
    require_number("degrees", degrees, "(-inf, inf)")
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    V = np.array([[cos, -sin], [sin, cos]])
    return V @ np.diag(_checked_variances(variances)) @ V.T


def covariance_root(covariance: ArrayLike) -> Floats:
    """Return A = V √Λ Vᵀ, the symmetric matrix with AA = Σ: shape (d, d)."""
    S = _checked_covariance(covariance)
    variances, V = _eigendecomposition(S)
    # Rounding can leave a variance of zero slightly negative.
    A = V @ np.diag(np.sqrt(np.maximum(variances, 0))) @ V.T
    _require_root(A, S)
    return A


def sample_gaussian(
    mean: ArrayLike, covariance: ArrayLike, n: int, random_state: Seed = None
) -> Floats:
    """Return n draws μ + Au, with u standard normal: shape (n, d)."""
    require_integer("n", n)
    A = covariance_root(covariance)
    U = random_generator(random_state).normal(size=(n, len(A)))
    return _checked_mean(mean, len(A)) + U @ A  # each row is (Au)ᵀ = uᵀA


def ellipse(
    mean: ArrayLike, covariance: ArrayLike, share: float = 0.95
) -> Floats:
    """Return 200 points around the ellipse that holds a share of a Gaussian.

    The share is exact for the true mean and covariance. With estimates from
    a few rows, the ellipse holds less. The result has shape (200, 2).
    """
    require_number("share", share, "(0, 1)")
    A = covariance_root(covariance)
    if len(A) != 2:
        raise ValueError(f"An ellipse needs two features; got {len(A)}.")
    radius = np.sqrt(-2 * np.log1p(-share))  # log1p(t) is log(1 + t)
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return _checked_mean(mean, 2) + circle @ A


def _eigendecomposition(S: Floats) -> tuple[Floats, Floats]:
    """Return the diagonal of Λ, shape (d,), and V, shape (d, d)."""
    # Widest feature first, this driver keeps the digits of the narrow ones.
    order = np.argsort(-S.diagonal())
    variances, V = linalg.eigh(S[order][:, order], driver="ev")
    return variances, V[np.argsort(order)]


def _checked_variances(variances: ArrayLike) -> Floats:
    pair = finite("variances", variances)
    if pair.shape != (2,) or pair.min() < 0:
        raise ValueError(
            f"variances must be two numbers, neither negative; got {pair}."
        )
    return pair


def _checked_mean(mean: ArrayLike, d: int) -> Floats:
    vector = finite("mean", mean)
    if vector.shape != (d,):
        raise ValueError(
            f"mean must have shape ({d},), to match the covariance; got shape "
            f"{vector.shape}."
        )
    return vector


def _checked_covariance(covariance: ArrayLike) -> Floats:
    S = finite("covariance", covariance)
    if S.ndim != 2 or not S.shape[0] == S.shape[1] > 0:
        raise ValueError(
            f"covariance must have shape (d, d); got shape {S.shape}."
        )
    correlations = _without_units(S, S)
    if np.abs(correlations - correlations.T).max() > _TOLERANCE:
        raise ValueError("covariance must be symmetric.")
    if np.linalg.eigvalsh(correlations)[0] < -_TOLERANCE:
        raise ValueError(
            "covariance must be positive semidefinite, but it gives some "
            "direction a negative variance."
        )
    return S


def _require_root(A: Floats, S: Floats) -> None:
    if np.abs(_without_units(A @ A - S, S)).max() > len(S) * _TOLERANCE:
        raise ValueError(
            "The variances in covariance are so far apart that rounding loses "
            "the small ones. Rescale the features."
        )


def _without_units(matrix: Floats, S: Floats) -> Floats:
    """Divide by S's spreads, so that small units cannot hide a fault."""
    spreads = np.sqrt(np.abs(S.diagonal()))
    spreads[spreads == 0] = spreads.max() or 1.0
    return matrix / spreads / spreads[:, None]
