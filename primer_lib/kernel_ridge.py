"""Kernel ridge regression: ridge in a feature space, by one linear system."""

from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Regressor
from primer_lib._linalg import cholesky_in_place, cholesky_solve, inverse_size
from primer_lib._numerics import centre, row_chunks
from primer_lib._sklearn import LinAlgWarning
from primer_lib._typing import ArrayLike, Floats
from primer_lib._validation import checked, parameter, warn
from primer_lib.kernels import (
    Kernel,
    choose_kernel,
    gram_matrix,
    kernel_sums,
    require_symmetric,
)

__all__ = ["KernelRidge", "kernel_ridge_solution"]

# K and its factor then take 0.8 GB between them.
_MOST_ROWS = 7_000
# This leaves about three of a float's sixteen digits.
_WORST_CONDITION = 1e13


@checked(
    require_symmetric,
    K="n n",
    y="n",
    alpha="[0, inf)",
    fit_intercept=valid.flag,
)
def kernel_ridge_solution(
    K: Floats, y: Floats, alpha: float, fit_intercept: bool = False
) -> tuple[Floats, float]:
    """Return the c and b that solve (K + alpha I) c + b = y.

    With an intercept, b is the value that makes Σc = 0. Without, it is 0.
    The symmetric K has shape (n, n), and y and c have shape (n,).
    """
    if not fit_intercept:
        return _solve_shifted(K, alpha, y), 0.0
    y, y_mean = centre(y)  # or a large mean would cost digits in g − b h
    g, h = _solve_shifted(K, alpha, np.column_stack([y, np.ones(len(y))])).T
    b = g.sum() / h.sum()
    return g - b * h, float(y_mean + b)


@dataclass(eq=False, repr=False)
class KernelRidge(Regressor):
    """Predict f(x) = Σᵢ cᵢ k(xᵢ, x) + b, with a coefficient for every row.

    The fit minimises, over weights w in the kernel's feature space::

        Σᵢ (yᵢ − f(xᵢ))² + alpha ‖w‖²

    It needs the whole kernel matrix, and so takes at most 7,000 rows.

    Args:
        alpha: The strength of the penalty, as in `Ridge`. At 0 the fit passes
            through every row, if the kernel matrix has an inverse.
        kernel: A name or a function, as in `SVC`.
        gamma: As in `SVC`, and None means 1/d.
        degree: The power in the polynomial kernel.
        coef0: The constant in the polynomial and sigmoid kernels.
        fit_intercept: Whether to learn b, which is not penalised. If not, b
            is 0, and the penalty pulls the predictions towards 0.

    Attributes:
        dual_coef_: The coefficients c, of shape (n,).
        intercept_: The offset b.
        X_fit_: The training rows, of shape (n, d).

    Differences from scikit-learn:
        The intercept is fitted unless `fit_intercept=False`; scikit-learn has
        none. The default `gamma` is "scale", which is scikit-learn's 1/d on
        standardised columns. A kernel function takes two tables, as for `SVR`,
        and not two rows. A system too near to singular is refused, not passed
        to least squares. `degree` is a whole number, and only the sigmoid
        takes a negative `coef0`. There is one target, and there are no sample
        weights, precomputed kernels or `kernel_params`.
    """

    alpha: float = parameter(1.0, "[0, inf)")
    _: KW_ONLY
    kernel: str | Kernel = "linear"
    gamma: str | float | None = "scale"
    degree: int = 3
    coef0: float = 1.0
    fit_intercept: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn c and b from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        n = len(X)
        if n > _MOST_ROWS:
            raise ValueError(
                f"KernelRidge takes at most {_MOST_ROWS:,} rows, as it stores "
                f"the whole kernel matrix: {8 * n**2 / 1e9:.1f} GB for these "
                f"{n:,}. Use SVR, or Ridge on explicit features."
            )
        kernel = choose_kernel(
            X, self.kernel, self.gamma, self.degree, self.coef0
        )
        # Since Σc = 0, a plane's c is the same from any origin. Rounding
        # error is not.
        is_plane = self.kernel == "linear" and self.fit_intercept
        origin = X.mean(axis=0) if is_plane else 0.0
        moved = X - origin
        K = gram_matrix(kernel, moved)
        if callable(self.kernel):
            require_symmetric(K)
        c, b = kernel_ridge_solution(
            K, y, float(self.alpha), self.fit_intercept
        )
        self.dual_coef_ = c
        self.intercept_ = b - float(np.sum(c @ moved * origin))
        self.X_fit_, self._kernel, self._origin = X.copy(), kernel, origin
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return f(x) for each row, of shape (m,)."""
        rows = self._query_rows(X) - self._origin
        fitted, c = self.X_fit_ - self._origin, self.dual_coef_
        at_origin = self.intercept_ + np.sum(c @ fitted * self._origin)
        return kernel_sums(self._kernel, rows, fitted, c) + at_origin


def _solve_shifted(K: Floats, alpha: float, right: Floats) -> Floats:
    """Return (K + alpha I)⁻¹ right, unless rounding would decide the answer."""
    n = len(K)
    size = alpha + max(np.abs(K[r]).sum(axis=1).max() for r in row_chunks(n, n))
    A, diagonal = K.copy(), np.diag_indices(n)
    A[diagonal] += alpha
    try:
        solve, is_definite = partial(cholesky_solve, cholesky_in_place(A)), True
    except np.linalg.LinAlgError:  # it needs positive eigenvalues
        A[:] = K
        A[diagonal] += alpha
        solve, is_definite = partial(np.linalg.solve, A), False
    condition = np.inf
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        condition = size * inverse_size(solve, n)
    if not condition <= _WORST_CONDITION:
        raise ValueError(
            f"K + alpha I is singular, or too nearly so: alpha is {alpha:.3g} "
            f"and the kernel's values reach {K.max():.3g}. Standardise the "
            "features, or raise alpha."
        )
    if not is_definite:
        warn(
            "The kernel is not positive semidefinite, so the fit solves the "
            "linear system but minimises nothing. Choose another kernel.",
            LinAlgWarning,
        )
    with np.errstate(over="ignore", invalid="ignore"):
        return valid.unless_overflowed(solve(right), "coefficients")
