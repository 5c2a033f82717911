"""Ridge regression: least squares, with a charge for the squared weights."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import LinearRegressor
from primer_lib._linalg import (
    compress,
    row_space,
    safe_cholesky_solve,
    scaled_svd,
    solve_triangular,
    triangular_form,
)
from primer_lib._numerics import centre_if
from primer_lib._typing import ArrayLike, Floats
from primer_lib._validation import checked, parameter
from primer_lib.linear_model._least_squares import minimum_norm_solution


@checked(X="n d", y="n", alpha="[0, inf)")
def ridge_solution(
    X: Floats, y: Floats, alpha: float, *, means: Floats | float = 0.0
) -> Floats:
    """Return the w that minimises ‖y − Xw‖² + alpha ‖w‖².

    X has shape (n, d) and y has shape (n,). `means` is as for
    `minimum_norm_solution`.
    """
    n, d = X.shape
    if alpha == 0:
        return minimum_norm_solution(X, y, means=means)[0]
    try:
        if d <= n:
            return safe_cholesky_solve(X.T @ X + alpha * np.eye(d), X.T @ y)
        return X.T @ safe_cholesky_solve(X @ X.T + alpha * np.eye(n), y)
    except np.linalg.LinAlgError:  # too ill conditioned for that shortcut
        return _solve_with_extra_rows(X, y, alpha, means)


def ridge(
    X: Floats, y: Floats, alpha: float, fit_intercept: bool
) -> tuple[Floats, float]:
    """Return the w and b of `Ridge`, for X and y that have been checked."""
    if alpha > 0:  # the same problem, centred, and as a rule in only d rows
        X, y, x_mean, y_mean = compress(X, y, fit_intercept)
    else:  # with no penalty, every digit of X counts
        (X, x_mean), (y, y_mean) = (centre_if(fit_intercept, A) for A in (X, y))
    w = ridge_solution(X, y, alpha, means=x_mean)
    return w, float(y_mean - w @ x_mean)


@checked(X="n d", y="n")
def ridge_path(
    X: Floats, y: Floats, *, alphas: ArrayLike
) -> tuple[Floats, Floats]:
    """Return the m alphas, largest first, and `Ridge`'s weights, (d, m).

    As in `lasso_path`, no intercept is fitted: centre X and y first.
    """
    alphas = largest_first(alphas)
    R, z = triangular_form(X, y)
    return alphas, np.column_stack([ridge_solution(R, z, a) for a in alphas])


@dataclass(eq=False, repr=False)
class Ridge(LinearRegressor):
    """Predict w·x + b, with weights shrunk towards zero.

    The fit minimises::

        ‖y − Xw − b‖² + alpha ‖w‖²

    The intercept is not penalised. The penalty depends on the units of the
    features, so standardise them first.

    Args:
        alpha: The strength of the penalty. For the mean squared error plus
            (λ/2)‖w‖², it is nλ/2. At 0 the fit is `LinearRegression`.
        fit_intercept: Whether to learn b. If not, b is 0.

    Attributes:
        coef_: The weights w, of shape (d,).
        intercept_: The bias b.

    Differences from scikit-learn:
        There is no `solver`: Cholesky's method is used where it keeps about
        ten digits, and QR elsewhere. There is one target, and there are no
        sample weights.
    """

    alpha: float = parameter(1.0, "[0, inf)")
    _: KW_ONLY
    fit_intercept: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn w and b from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        self.coef_, self.intercept_ = ridge(
            X, y, float(self.alpha), self.fit_intercept
        )
        return self


def _solve_with_extra_rows(
    X: Floats, y: Floats, alpha: float, means: Floats | float
) -> Floats:
    """Solve ridge as least squares, by QR: the penalty is ‖0 − √alpha w‖²."""
    R, Qt_y = triangular_form(X, y)
    _, _, Vt, scales = scaled_svd(R, np.sqrt(len(X)) * np.abs(means))
    rank, d = Vt.shape
    if rank == 0:
        return np.zeros(d)
    # The answer has no part in the null space. Looking for it outside only
    # stops a tiny alpha from magnifying the rounding error there.
    basis = np.eye(d) if rank == d else row_space(R, scales, Vt)
    # With the penalty's rows first, QR is accurate for a huge alpha too.
    rows = np.vstack([np.sqrt(alpha) * basis, R @ basis])
    targets = np.concatenate([np.zeros(d), Qt_y])
    return basis @ solve_triangular(*triangular_form(rows, targets))


def largest_first(alphas: ArrayLike) -> Floats:
    """Return the strengths of a path, in falling order."""
    values = np.asarray(alphas, dtype=float)
    if values.ndim != 1 or not values.size:
        raise ValueError(f"alphas must be a list of numbers; got {alphas!r}.")
    for alpha in values.tolist():
        valid.number("Each of alphas", alpha, "[0, inf)")
    return -np.sort(-values)
