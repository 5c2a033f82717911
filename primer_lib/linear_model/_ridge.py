"""Ridge regression: least squares, with a charge for the squared weights."""

from contextlib import suppress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lu, qr_multiply, solve_triangular

from primer_lib._arrays import finite
from primer_lib._parameters import require_flag, require_number
from primer_lib._typing import Floats
from primer_lib.linear_model._cholesky import safe_cholesky_solve
from primer_lib.linear_model._compression import centre_if, products
from primer_lib.linear_model._least_squares import minimum_norm_solution
from primer_lib.linear_model._rank import CUTOFF, column_scales, echelon_form
from primer_lib.linear_model._regressor import LinearRegressor


def ridge_solution(
    X: Floats, y: Floats, alpha: float, *, means: Floats | float = 0.0
) -> Floats:
    """Return the w that minimises ‖y − Xw‖² + alpha ‖w‖².

    X has shape (n, d) and y has shape (n,). `means` is as for
    `minimum_norm_solution`.
    """
    require_number("alpha", alpha, "[0, inf)")
    X, y = finite("X", X, ndim=2), finite("y", y).reshape(len(X))
    n, d = X.shape
    if alpha == 0:
        return minimum_norm_solution(X, y, means=means)[0]
    try:
        if d <= n:
            return safe_cholesky_solve(X.T @ X + alpha * np.eye(d), X.T @ y)
        return X.T @ safe_cholesky_solve(X @ X.T + alpha * np.eye(n), y)
    except np.linalg.LinAlgError:  # too ill conditioned for that shortcut
        return _solve_with_extra_rows(X, y, alpha, means)


def _solve_with_extra_rows(
    X: Floats, y: Floats, alpha: float, means: Floats | float
) -> Floats:
    """Solve ridge as least squares, by QR: the penalty is ‖0 − √alpha w‖²."""
    Qt_y, R = qr_multiply(X.copy(order="F"), y, overwrite_a=True)
    # The answer has no part in the null space. Looking for it outside only
    # stops a tiny alpha from magnifying the rounding error there.
    basis = _row_space(R, np.sqrt(len(X)) * np.abs(means))
    if not basis.size:
        return np.zeros(X.shape[1])
    # With the penalty's rows first, QR is accurate for a huge alpha too.
    rows = np.vstack([np.sqrt(alpha) * basis, R @ basis])
    targets = np.concatenate([np.zeros(len(basis)), Qt_y])
    projected, triangle = qr_multiply(rows, targets)
    return basis @ solve_triangular(triangle, projected)


def _row_space(R: Floats, offset_norms: Floats | float) -> Floats:
    """Return well-conditioned columns that span the rows of R."""
    scales = column_scales(R, offset_norms)
    rank = int(np.linalg.matrix_rank(R / scales, tol=CUTOFF))
    d = R.shape[1]
    if rank in (0, d):
        return np.eye(d, rank)
    rows = echelon_form(R / scales, rank) * scales
    return lu(rows.T, permute_l=True)[0]


def ridge(
    X: Floats, y: Floats, alpha: float, fit_intercept: bool
) -> tuple[Floats, float]:
    """Return the w and b of `Ridge`, for X and y that have been checked."""
    n, d = X.shape
    if alpha > 0 and n > d:
        # The first branch of `ridge_solution`, without a centred copy of X.
        gram, Xt_y, x_mean, y_mean = products(X, y, fit_intercept)
        with suppress(np.linalg.LinAlgError):
            w = safe_cholesky_solve(gram + alpha * np.eye(d), Xt_y)
            return w, float(y_mean - w @ x_mean)
    X, x_mean = centre_if(fit_intercept, X)
    y, y_mean = centre_if(fit_intercept, y)
    w = ridge_solution(X, y, alpha, means=x_mean)
    return w, float(y_mean - w @ x_mean)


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
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        There is no `solver`: Cholesky's method is used where it keeps about
        ten digits, and QR elsewhere. There is one target, and there are no
        sample weights.
    """

    def __init__(
        self, alpha: float = 1.0, *, fit_intercept: bool = True
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn w and b from X, of shape (n, d), and y, of shape (n,)."""
        require_number("alpha", self.alpha, "[0, inf)")
        require_flag("fit_intercept", self.fit_intercept)
        X, y = self._training_data(X, y)
        with np.errstate(over="ignore", invalid="ignore"):
            w, b = ridge(X, y, float(self.alpha), self.fit_intercept)
        self._keep(w, b)
        return self
