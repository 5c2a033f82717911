"""The linear algebra that NumPy lacks: triangular systems, and rank.

To tell dependent columns from rounding error, we scale them to length 1, and
take anything shorter than `CUTOFF` for error.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from primer_lib._numerics import ROUNDING, centre, centre_if, norm
from primer_lib._typing import Floats

CUTOFF = 1e-12
# The share by which shortening the weights may change the predictions.
_HARMLESS = 1e-6
# Columns whose lengths are within this factor need no care over units.
_SIMILAR_UNITS = 30
# The rows that NumPy's general routines are given at a time.
_BLOCK = 32
# So many rows say roughly where the mean lies.
_SAMPLE_ROWS = 64
# So many numbers stay in the processor's cache while they are worked on.
_CACHED_FLOATS = 2**16


def triangle(A: Floats) -> Floats:
    """Return the upper triangular R of A = QR, where Q is orthonormal."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def triangular_form(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return R and Qᵀy, where X = QR: the same squared error in d rows.

    With fewer rows than that, X and y are returned as they are.
    """
    n, d = X.shape
    if n < d:
        return X, y
    R = np.zeros((0, d + 1))
    for rows in _row_blocks(n, d):  # R stands for all the rows so far
        R = triangle(np.vstack([R, np.column_stack([X[rows], y[rows]])]))
    return R[:d, :d], R[:d, d]


def _row_blocks(n: int, d: int) -> list[slice]:
    """Cut n rows into blocks that fit in the cache, or are at least tall."""
    size = max(_CACHED_FLOATS // (d + 1), 8 * d)
    return [slice(start, start + size) for start in range(0, n, size)]


def solve_triangular(T: Floats, v: Floats, *, lower: bool = False) -> Floats:
    """Return T⁻¹v by substitution, for an upper or a lower triangular T."""
    x = np.zeros(v.shape)
    starts = range(0, len(T), _BLOCK)
    for start in starts if lower else reversed(starts):
        rows = slice(start, start + _BLOCK)
        solved = slice(start) if lower else slice(rows.stop, None)
        rest = v[rows] - T[rows, solved] @ x[solved]
        x[rows] = np.linalg.solve(T[rows, rows], rest)
    return x


def cholesky_in_place(A: Floats) -> Floats:
    """Turn a symmetric A into the upper triangular R with RᵀR = A.

    Raises:
        LinAlgError: If A has an eigenvalue that is not positive.
    """
    for start in range(0, len(A), 8 * _BLOCK):
        end = start + 8 * _BLOCK
        above, rows = A[:start, start:], A[start:end, start:]
        rows -= above[:, : len(rows)].T @ above
        L: Any = np.linalg.cholesky(rows[:, : len(rows)])
        if end < len(A):
            A[start:end, end:] = solve_triangular(
                L, A[start:end, end:], lower=True
            )
        A[start:end, start:end], A[start:end, :start] = L.T, 0
    return A


def cholesky_solve(R: Floats, v: Floats) -> Floats:
    """Return (RᵀR)⁻¹v, for an upper triangular R."""
    return solve_triangular(R, solve_triangular(R.T, v, lower=True))


def inverse_size(solve: Callable[[Floats], Floats], n: int) -> float:
    """Estimate ‖A⁻¹‖, the most by which `solve`, v ↦ A⁻¹v, can stretch v."""
    # The first solve turns almost any v towards the most stretched direction.
    v = solve(np.random.default_rng(0).normal(size=n))
    return float(norm(solve(v / norm(v))))


def safe_cholesky(A: Floats, digits: int = 10) -> tuple[Floats, Floats]:
    """Return the upper triangular R with RᵀR = A, and its inverse.

    Raises:
        LinAlgError: If they would keep fewer `digits` of a float's sixteen.
    """
    if not A.diagonal().min() > 0:
        raise np.linalg.LinAlgError("The matrix is singular.")
    # Units do the method no harm, so they are left out of the verdict.
    scales = np.sqrt(A.diagonal())
    unit_free = A / scales / scales[:, None]
    limit = 10 ** (16 - digits) / np.abs(unit_free).sum(axis=0).max()
    R = cholesky_in_place(unit_free)
    T = _invert_triangular(R)
    # The inverse of A is TTᵀ. As a rule, a quick bound on its size will do.
    is_small = np.vdot(T, T) <= limit
    if not (is_small or inverse_size(lambda v: T @ (v @ T), len(A)) <= limit):
        raise np.linalg.LinAlgError("The matrix is ill conditioned.")
    return R * scales, T / scales[:, None]


def _invert_triangular(R: Floats) -> Floats:
    """Return the inverse of an upper triangular R, from those of its halves."""
    if len(R) <= 2 * _BLOCK:
        return np.asarray(np.linalg.inv(R))
    T, h = np.zeros(R.shape), len(R) // 2
    T[:h, :h], T[h:, h:] = map(_invert_triangular, (R[:h, :h], R[h:, h:]))
    T[:h, h:] = -T[:h, :h] @ R[:h, h:] @ T[h:, h:]
    return T


def safe_cholesky_solve(A: Floats, v: Floats) -> Floats:
    """Return A⁻¹v, or raise LinAlgError if it could not be trusted."""
    _, R_inverse = safe_cholesky(A)
    return R_inverse @ (R_inverse.T @ v)


def compress(
    X: Floats, y: Floats, fit_intercept: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return R and z with RᵀR = XᵀX and Rᵀz = Xᵀy, and the means of X and y.

    With an intercept, X and y are centred first. Up to a constant, ‖z − Rw‖²
    is ‖y − Xw‖². R is d × d where that is quick and safe, and otherwise is X.
    """
    y, y_mean = centre_if(fit_intercept, y)
    if len(X) > X.shape[1]:
        gram, Xt_y, x_mean = _products(X, y, fit_intercept)
        with suppress(np.linalg.LinAlgError):
            R, R_inverse = safe_cholesky(gram)
            return R, R_inverse.T @ Xt_y, x_mean, y_mean
    X, x_mean = centre_if(fit_intercept, X)
    return X, y, x_mean, y_mean


def mean_and_products(X: Floats) -> tuple[Floats, Floats]:
    """Return the mean x̄, and (X − x̄)ᵀ(X − x̄), with no centred copy of X."""
    products, _, mean = _products(X, np.zeros(len(X)), fit_intercept=True)
    return mean, products


def _products(
    X: Floats, y: Floats, fit_intercept: bool
) -> tuple[Floats, Floats, Floats]:
    """Return XᵀX and Xᵀy, after any centring of X, and the mean of X.

    No centred copy of X is made: that would cost more than the products.
    """
    n, d = X.shape
    if not fit_intercept:
        return X.T @ X, y @ X, np.zeros(d)

    # Taking n x̄x̄ᵀ from XᵀX loses no digits if the means are small beside
    # the spread. Shifting by the mean of a sample makes them so.
    sample, shift = centre(X[:: max(n // _SAMPLE_ROWS, 1)])
    must_shift = np.any(np.abs(shift) > np.abs(sample).max(axis=0) / 2)

    gram, Xt_y, totals = np.zeros((d, d)), np.zeros(d), np.zeros(d)
    for rows in _row_blocks(n, d):
        block = X[rows] - shift if must_shift else X[rows]
        gram += block.T @ block
        Xt_y += y[rows] @ block
        totals += np.ones(len(block)) @ block
    gram -= np.outer(totals, totals / n)
    return gram, Xt_y, must_shift * shift + totals / n


def whitening(A: Floats, penalty: Floats | float = 0.0) -> Floats:
    """Return T, of shape (d, rank), with Tᵀ(AᵀA + diag(penalty))T ≈ I."""
    penalties = penalty * np.eye(A.shape[1])
    with suppress(np.linalg.LinAlgError):
        return safe_cholesky(A.T @ A + penalties, digits=5)[1]
    # QR is slower, but it does not square the errors.
    _, s, Vt, scales = scaled_svd(triangle(np.vstack([A, np.sqrt(penalties)])))
    return Vt.T / s / scales[:, None]


def scaled_svd(
    X: Floats, offset_norms: Floats | float = 0.0
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return U, s and Vᵀ of X / scales, cut to its rank, and those scales."""
    scales = column_scales(X, offset_norms)
    U, s, Vt = np.linalg.svd(X / scales, full_matrices=False)
    return U[:, s > CUTOFF], s[s > CUTOFF], Vt[s > CUTOFF], scales


def column_scales(X: Floats, offset_norms: Floats | float) -> Floats:
    """Return what to divide each column by: as a rule, its norm.

    `offset_norms` is the norm of what centring took from each column, which
    keeps the rounding error of its old size: stored as 1e9 + 0.1, the 0.1 has
    only seven good digits. Its divisor brings that error below `CUTOFF`.
    """
    scales = np.maximum(norm(X), offset_norms * (ROUNDING / CUTOFF))
    return np.where(scales > 0, scales, 1.0)


def remove_null_part(
    w: Floats, X: Floats, scales: Floats, Vt: Floats
) -> Floats:
    """Return w projected onto the rows of X, in the original units.

    The part removed lies in the null space, so no prediction should change.
    If columns are only nearly dependent and their units are far apart, as
    in a polynomial of degree 25, it can. Then the fit matters more than
    the length, and w is returned as it is.
    """
    if len(Vt) in (0, len(w)):
        return w
    L = row_space(X, scales, Vt)
    shortest = L @ np.linalg.solve(L.T @ L, L.T @ w)

    change = np.abs(X @ (shortest - w)).max()
    return shortest if change <= _HARMLESS * np.abs(X @ w).max() else w


def row_space(X: Floats, scales: Floats, Vt: Floats) -> Floats:
    """Return well-conditioned columns, (d, rank), that span the rows of X.

    X may be the triangle of its QR. `scales` and Vt are as from `scaled_svd`.
    """
    if scales.max() < _SIMILAR_UNITS * np.linalg.norm(X, axis=0).min():
        columns = (Vt * scales).T
        return columns / np.abs(columns).max()
    # In unequal units those columns can be all but parallel. The L of their
    # LU factors spans the same space, and is well conditioned.
    return _eliminate((_echelon_form(X / scales, Vt) * scales).T)[0]


def _eliminate(A: Floats) -> tuple[Floats, list[int]]:
    """Return the L of a tall A = LU, and its pivots: independent rows of A."""
    rank = A.shape[1]
    L, U, pivots = np.zeros(A.shape), np.zeros((rank, rank)), list[int]()
    for k in range(rank):
        column = A[:, k] - L @ U[:, k]
        column[pivots] = 0
        i = int(np.abs(column).argmax())
        U[k] = A[i] - L[i] @ U
        L[:, k] = column / column[i]
        pivots.append(i)
    return L, pivots


def _echelon_form(X: Floats, Vt: Floats) -> Floats:
    """Write each column as a combination of the independent ones.

    A column that plays no part in a combination gets an exact 0. Left at
    1e-16, the entry would be multiplied by a ratio of units, and could
    outweigh the true ones.
    """
    # The columns of Vt obey the same relations as those of X, and lose no
    # digits in the search for independent ones.
    (rank, d), (_, independent) = Vt.shape, _eliminate(Vt.T)
    order = np.append(independent, np.setdiff1d(np.arange(d), independent))
    R = triangle(X[:, order])
    basis, dependent = R[:rank, :rank], R[:rank, rank:]
    combinations = solve_triangular(basis, dependent)

    # How far an error of size CUTOFF in a column can move each entry.
    inverse = solve_triangular(basis, np.eye(rank))
    uncertainty = CUTOFF * np.linalg.norm(inverse, axis=1, keepdims=True)
    needed = np.abs(combinations) > uncertainty
    cleaned = np.where(needed, combinations, 0.0)

    # Where that changed the column, fit it again with the needed entries.
    # If they are not enough, the small ones were real after all.
    errors = np.linalg.norm(basis @ (cleaned - combinations), axis=0)
    for j in np.flatnonzero(errors > CUTOFF):
        used, column = needed[:, j], dependent[:, j]
        cleaned[used, j] = np.linalg.lstsq(basis[:, used], column, rcond=0)[0]
        if np.linalg.norm(basis @ cleaned[:, j] - column) > CUTOFF:
            cleaned[:, j] = combinations[:, j]

    return np.hstack([np.eye(rank), cleaned])[:, np.argsort(order)]
