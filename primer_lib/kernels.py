"""Kernels: inner products in a feature space that is never built.

Each takes tables X, of shape (m, d), and Z, of shape (n, d), and returns the
(m, n) table of k(x, z). Z defaults to X, and `gamma` to 1/d.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._numerics import centre, is_constant, row_chunks
from primer_lib._typing import Floats
from primer_lib._validation import checked

__all__ = ["linear_kernel", "polynomial_kernel", "rbf_kernel", "sigmoid_kernel"]

Kernel = Callable[[Floats, Floats], Floats]
# The expanded square is wrong by about 1e-16 times its largest term.
LARGEST_SAFE_TERM = 1e4
# Far above the rounding error of a kernel, even one in single precision.
MOST_ASYMMETRY = 1e-5
TILE_WIDTH, TILE_ENTRIES = 500, 60_000


@checked(X="m d", Z="n d")
def linear_kernel(X: Floats, Z: Floats | None = None) -> Floats:
    """Return k(x, z) = x·z, of shape (m, n), for X (m, d) and Z (n, d)."""
    return X @ (X if Z is None else Z).T


@checked(
    X="m d", Z="n d", degree="0, 1, ...", gamma="[0, inf)", coef0="(-inf, inf)"
)
def polynomial_kernel(
    X: Floats,
    Z: Floats | None = None,
    degree: int = 3,
    gamma: float | None = None,
    coef0: float = 1.0,
) -> Floats:
    """Return k(x, z) = (gamma x·z + coef0) ** degree, of shape (m, n).

    Its features are the products of up to `degree` coordinates, or of exactly
    that many if coef0 is 0. X has shape (m, d) and Z has shape (n, d).
    """
    Z, gamma = _with_defaults(X, Z, gamma)
    return (gamma * X @ Z.T + coef0) ** degree


@checked(X="m d", Z="n d", gamma="[0, inf)")
def rbf_kernel(
    X: Floats, Z: Floats | None = None, gamma: float | None = None
) -> Floats:
    """Return k(x, z) = exp(−gamma ‖x − z‖²), of shape (m, n).

    It is 1 where x = z, and falls to 1/e at a distance of 1/√gamma. X has
    shape (m, d) and Z has shape (n, d).
    """
    Z, gamma = _with_defaults(X, Z, gamma)
    return np.exp(-scaled_squared_distances(X, Z, gamma))


@checked(X="m d", Z="n d", gamma="[0, inf)", coef0="(-inf, inf)")
def sigmoid_kernel(
    X: Floats,
    Z: Floats | None = None,
    gamma: float | None = None,
    coef0: float = 1.0,
) -> Floats:
    """Return k(x, z) = tanh(gamma x·z + coef0), of shape (m, n).

    Unlike the others, this need not be positive semidefinite. X has shape
    (m, d) and Z has shape (n, d).
    """
    Z, gamma = _with_defaults(X, Z, gamma)
    return np.tanh(gamma * X @ Z.T + coef0)


def _with_defaults(
    X: Floats, Z: Floats | None, gamma: float | None
) -> tuple[Floats, float]:
    return X if Z is None else Z, 1 / X.shape[1] if gamma is None else gamma


def scaled_squared_distances(X: Floats, Z: Floats, gamma: float) -> Floats:
    """Return gamma ‖x − z‖² for every pair of rows: shape (m, n).

    With u and v for x and z times √gamma, the table is one matrix product::

        ‖u − v‖² = (u, ‖u‖², 1)·(−2v, 1, ‖v‖²)
    """
    # Distances do not depend on the origin, but rounding error does.
    origin, root = Z.mean(axis=0), np.sqrt(gamma)
    U, V = root * (X - origin), root * (Z - origin)
    u_squared, v_squared = np.vecdot(U, U), np.vecdot(V, V)
    left = np.column_stack([U, u_squared, np.ones(len(U))])
    right = np.column_stack([-2 * V, np.ones(len(V)), v_squared])
    with np.errstate(over="ignore", invalid="ignore"):
        table = left @ right.T
    if v_squared.max() > LARGEST_SAFE_TERM:
        # Rows that are close, but far from the origin, are subtracted instead.
        i, j = np.nonzero(~(table > v_squared / LARGEST_SAFE_TERM))
        gaps = (root * (x[i] - z[j]) for x, z in zip(X.T, Z.T, strict=True))
        table[i, j] = sum(gap**2 for gap in gaps)
    return np.abs(table, out=table)  # rounding may take a zero below 0


def choose_kernel(
    X: Floats,
    kernel: str | Kernel,
    gamma: str | float | None,
    degree: int,
    coef0: float,
) -> Kernel:
    """Return the kernel for a model that is fitted to the rows X.

    It is a function of tables (m, d) and (n, d), giving shape (m, n). With
    gamma="scale" it depends on no column's origin, nor on a unit that all
    share. "auto" and None mean 1/d.

    A bad setting is refused even if this kernel would ignore it.
    """
    degree = valid.integer("degree", degree, at_least=0)
    # With a negative constant, the polynomial has no feature map.
    signs = "(-inf, inf)" if kernel == "sigmoid" else "[0, inf)"
    coef0 = valid.number("coef0", coef0, signs)
    origin = None
    if isinstance(gamma, str):
        valid.choice("gamma", gamma, ("scale", "auto"))
        is_scaled = gamma == "scale" and kernel in ("poly", "rbf", "sigmoid")
        # Distances need no origin. Dot products do, and from a distant one
        # all rows point the same way.
        if is_scaled and kernel != "rbf":
            _, origin = centre(X)
        gamma = scaled_gamma(X) if is_scaled else None
    gamma = 1 / X.shape[1] if gamma is None else gamma
    gamma = valid.number("gamma", gamma, "[0, inf)")
    if callable(kernel):
        with np.errstate(all="ignore"):  # `evaluate` judges the values
            valid.as_user(kernel, X[:1], X[:1])
        return kernel
    named: dict[str, Kernel] = {
        "linear": linear_kernel,
        "poly": partial(
            polynomial_kernel, degree=degree, gamma=gamma, coef0=coef0
        ),
        "rbf": partial(rbf_kernel, gamma=gamma),
        "sigmoid": partial(sigmoid_kernel, gamma=gamma, coef0=coef0),
    }
    valid.choice("kernel", kernel, named)
    if origin is None:
        return named[kernel]
    return partial(_measured_from, origin, named[kernel])


def _measured_from(
    origin: Floats, kernel: Kernel, X: Floats, Z: Floats
) -> Floats:
    return kernel(X - origin, Z - origin)


def scaled_gamma(X: Floats) -> float:
    """Return 1 / Σⱼ Var(xⱼ), or 1 if no column varies.

    Then gamma ‖x − x̄‖² has the mean 1, whatever each column's origin.
    """
    centred, mean = centre(X)
    if is_constant(centred, mean).all():
        return 1.0
    return float(1 / centred.var(axis=0).sum())


def evaluate(kernel: Kernel, X: Floats, Z: Floats) -> Floats:
    """Return kernel(X, Z), if it is an (m, n) table of finite numbers."""
    with np.errstate(over="ignore", invalid="ignore"):
        K = np.asarray(kernel(X, Z), dtype=np.float64)
    if K.shape != (len(X), len(Z)):
        raise ValueError(
            f"For tables of {len(X)} and {len(Z)} rows the kernel must return "
            f"shape {len(X), len(Z)}, but it returned {K.shape}."
        )
    if not np.isfinite(K).all():
        raise ValueError("The kernel gave NaN or overflowed. Rescale X.")
    return K


def _tiles(X: Floats, Z: Floats) -> Iterator[tuple[slice, slice]]:
    """Cut the table for X and Z into parts that stay in a processor's cache."""
    for left in range(0, len(Z), TILE_WIDTH):
        width = min(len(Z) - left, TILE_WIDTH)
        # Long rows are costly to prepare, so more of them share the work.
        height = max(TILE_ENTRIES // width, X.shape[1])
        for top in range(0, len(X), height):
            yield slice(top, top + height), slice(left, left + width)


def gram_matrix(kernel: Kernel, X: Floats) -> Floats:
    """Return kernel(X, X), with little memory besides its own."""
    if kernel is linear_kernel:  # NumPy sees the symmetry, and halves the work
        return X @ X.T
    K = np.empty((len(X), len(X)))
    for rows, columns in _tiles(X, X):
        K[rows, columns] = evaluate(kernel, X[rows], X[columns])
    return K


def kernel_sums(kernel: Kernel, X: Floats, Z: Floats, c: Floats) -> Floats:
    """Return Σⱼ cⱼ k(x, zⱼ) for each row x of X, in bounded memory.

    c has shape (n,), or (n, p) for p sums at once.
    """
    sums = np.zeros((len(X), *c.shape[1:]))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, columns in _tiles(X, Z):
            sums[rows] += evaluate(kernel, X[rows], Z[columns]) @ c[columns]
    return valid.unless_overflowed(sums, "sum of the kernel's values")


def require_symmetric(K: Floats, **_: Any) -> None:
    """Raise unless the finite, square K equals its transpose."""
    allowed = MOST_ASYMMETRY * max(K.max(), -K.min())
    for rows in row_chunks(len(K), len(K)):
        if np.abs(K[rows] - K[:, rows].T).max() > allowed:
            raise ValueError("The kernel must be symmetric: k(x, z) = k(z, x).")
