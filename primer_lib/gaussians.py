"""Gaussian clouds: describe one, draw points from it, and outline it."""

from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._linalg import triangle
from primer_lib._numerics import centre
from primer_lib._typing import ArrayLike, Floats, Seed
from primer_lib._validation import checked, random_generator

__all__ = [
    "covariance_from_axes",
    "covariance_root",
    "ellipse",
    "mean_and_covariance",
    "sample_gaussian",
]

# How far rounding may take a matrix of correlations from being valid.
_TOLERANCE = 1e-6


def _valid_covariance(covariance: Floats, **_: Any) -> None:
    correlations = _without_units(covariance, covariance)
    if np.abs(correlations - correlations.T).max() > _TOLERANCE:
        raise ValueError("covariance must be symmetric.")
    if np.linalg.eigvalsh(correlations)[0] < -_TOLERANCE:
        raise ValueError(
            "covariance must be positive semidefinite, but it gives some "
            "direction a negative variance."
        )


@checked(X="n d")
def mean_and_covariance(X: Floats) -> tuple[Floats, Floats]:
    """Return the mean x̄, shape (d,), and the sample covariance, (d, d).

    X has shape (n, d), and the covariance is Σᵢ (xᵢ − x̄)(xᵢ − x̄)ᵀ / (n − 1).
    """
    if len(X) < 2:
        raise ValueError("A covariance needs two rows; got 1 sample.")
    centred, mean = centre(X)
    return mean, centred.T @ centred / (len(X) - 1)


@checked(
    lambda variances, **_: valid.not_negative("variances", variances),
    variances="2",
    degrees="(-inf, inf)",
)
def covariance_from_axes(variances: ArrayLike, degrees: float) -> Floats:
    """Return Σ = V Λ Vᵀ, of shape (2, 2), for a cloud in the plane.

    Args:
        variances: The diagonal of Λ: the variances along the two axes.
        degrees: The angle of the first axis, anticlockwise from x₁.
    """
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    V = np.array([[cos, -sin], [sin, cos]])
    return V @ np.diag(variances) @ V.T


@checked(_valid_covariance, covariance="d d")
def covariance_root(covariance: Floats) -> Floats:
    """Return A = V √Λ Vᵀ, the symmetric matrix with AA = Σ: shape (d, d)."""
    variances, V = _eigendecomposition(covariance)
    A = V @ np.diag(np.sqrt(variances)) @ V.T
    _require_root(A, covariance)
    return A


@checked(_valid_covariance, covariance="d d", mean="d", n="1, 2, ...")
def sample_gaussian(
    mean: Floats, covariance: Floats, n: int, random_state: Seed = None
) -> Floats:
    """Return n draws μ + Au, with u standard normal: shape (n, d)."""
    A = covariance_root(covariance)
    U = random_generator(random_state).normal(size=(n, len(A)))
    return mean + U @ A  # each row is (Au)ᵀ = uᵀA


@checked(_valid_covariance, mean="2", covariance="2 2", share="(0, 1)")
def ellipse(mean: Floats, covariance: Floats, share: float = 0.95) -> Floats:
    """Return 200 points around the ellipse that holds a share of a Gaussian.

    The share is exact for the true mean and covariance. With estimates from
    a few rows, the ellipse holds less. The result has shape (200, 2).
    """
    A = covariance_root(covariance)
    radius = np.sqrt(-2 * np.log1p(-share))  # log1p(t) is log(1 + t)
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return mean + circle @ A


def _eigendecomposition(S: Floats) -> tuple[Floats, Floats]:
    """Return the diagonal of Λ, shape (d,), and V, shape (d, d)."""
    # Found from S itself, a small variance would be lost in a large one's
    # rounding error. A factor F with FFᵀ = S spans half as many digits, and
    # keeps the narrow features' best if the widest come first.
    values, axes = np.linalg.eigh(_without_units(S, S))
    F = np.sqrt(np.abs(S.diagonal()))[:, None] * axes * np.sqrt(values.clip(0))
    order = np.argsort(-S.diagonal())
    _, s, Vt = np.linalg.svd(triangle(F[order].T))
    return s**2, Vt.T[np.argsort(order)]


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
