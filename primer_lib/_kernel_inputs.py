"""What the kernels need before their formulas apply."""

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import require_no_dates
from primer_lib._centring import centre, is_constant
from primer_lib._chunks import row_chunks
from primer_lib._parameters import require_number
from primer_lib._typing import Floats

# The expanded square is wrong by about 1e-16 times its largest term.
LARGEST_SAFE_TERM = 1e4
# Far above the rounding error of a kernel, even one in single precision.
MOST_ASYMMETRY = 1e-5


def checked_tables(X: ArrayLike, Z: ArrayLike | None) -> tuple[Floats, Floats]:
    """Return X and Z as tables of finite floats with the same columns."""
    if np.iscomplexobj(X) or (Z is not None and np.iscomplexobj(Z)):
        raise ValueError("A kernel takes real numbers, not complex ones.")
    require_no_dates("X", X)
    require_no_dates("Z", Z)
    left = np.asarray(X, dtype=np.float64)
    right = left if Z is None else np.asarray(Z, dtype=np.float64)
    if left.ndim != 2 or left.shape[1:] != right.shape[1:]:
        raise ValueError(
            "A kernel takes two tables with the same number of columns; got "
            f"shapes {left.shape} and {right.shape}."
        )
    if not (left.size and right.size):
        raise ValueError("A kernel's tables must not be empty.")
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        raise ValueError("A kernel's input contains NaN or infinity.")
    return left, right


def require_symmetric(K: Floats) -> None:
    """Raise unless the finite, square K equals its transpose."""
    allowed = MOST_ASYMMETRY * max(K.max(), -K.min())
    for rows in row_chunks(len(K), len(K)):
        if np.abs(K[rows] - K[:, rows].T).max() > allowed:
            raise ValueError("The kernel must be symmetric: k(x, z) = k(z, x).")


def checked_gamma(gamma: float | None, X: Floats) -> float:
    """Return gamma, or 1/d if it is None."""
    if gamma is None:
        return 1 / X.shape[1]
    require_number("gamma", gamma, "[0, inf)")
    return float(gamma)


def scaled_gamma(X: Floats) -> float:
    """Return 1 / Σⱼ Var(xⱼ), or 1 if no column varies.

    Then gamma ‖x − x̄‖² has the mean 1, whatever each column's origin.
    """
    centred, mean = centre(X)
    if is_constant(centred, mean).all():
        return 1.0
    with np.errstate(all="ignore"):
        gamma = float(1 / centred.var(axis=0).sum())
    if not 0 < gamma < np.inf:
        raise ValueError(
            "The variance of X is too large or too small for gamma='scale'. "
            "Rescale X."
        )
    return gamma


def scaled_squared_distances(X: Floats, Z: Floats, gamma: float) -> Floats:
    """Return gamma ‖x − z‖² for every pair of rows: shape (m, n)."""
    if factors := distance_factors(X, Z, gamma):
        table = np.matmul(*factors)
        return np.abs(table, out=table)  # rounding may take a zero below 0
    table = np.zeros((len(X), len(Z)))
    for x, z in zip(X.T, Z.T, strict=True):
        table += (np.sqrt(gamma) * (x[:, None] - z)) ** 2
    return table


def distance_factors(
    X: Floats, Z: Floats, gamma: float
) -> tuple[Floats, Floats] | None:
    """Return two matrices whose product is the table of gamma ‖x − z‖².

    They come from ‖u − v‖² = (u, 1, ‖u‖²)·(−2v, ‖v‖², 1), and have shapes
    (m, d + 2) and (d + 2, n). If rounding would spoil that sum, return None.
    """
    # Distances do not depend on the origin, but rounding error does.
    origin = Z.mean(axis=0)
    U, V = np.sqrt(gamma) * (X - origin), np.sqrt(gamma) * (Z - origin)
    u_squared, v_squared = (np.einsum("ij,ij->i", A, A) for A in (U, V))
    if not v_squared.max() <= LARGEST_SAFE_TERM:
        return None
    left = np.column_stack([U, np.ones(len(X)), u_squared])
    right = np.column_stack([-2 * V, v_squared, np.ones(len(Z))])
    return left, np.ascontiguousarray(right.T)
