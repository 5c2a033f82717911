"""Linear regression: the w and b with the least squared error."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr_multiply
from sklearn.utils.validation import check_X_y

from primer_lib._arrays import require_no_dates, summable
from primer_lib._centring import centre
from primer_lib._parameters import require_flag
from primer_lib._typing import Floats
from primer_lib.linear_model._rank import (
    CUTOFF,
    column_scales,
    remove_null_part,
)
from primer_lib.linear_model._regressor import LinearRegressor


def solve_normal_equations(X: ArrayLike, y: ArrayLike) -> Floats:
    """Return the w that solves XᵀXw = Xᵀy, as the textbook does.

    Forming XᵀX squares the condition number, so on nearly dependent
    columns the answer is wrong, with no warning. Prefer `least_squares`.
    """
    X, y = as_floats(X, y)
    return np.linalg.solve(X.T @ X, X.T @ y).astype(float)


def minimum_norm_solution(
    X: ArrayLike, y: ArrayLike, *, means: Floats | float = 0.0
) -> tuple[Floats, int]:
    """Return the shortest w that minimises ‖Xw − y‖, and the rank of X.

    Args:
        X: The features, of shape (n, d).
        y: The targets, of shape (n,).
        means: The column means that were subtracted from X, if any. They
            tell how much rounding error its columns carry.
    """
    X, y = as_floats(X, y)
    # With X = QR, minimising ‖Rw − Qᵀy‖ is the same problem in d rows.
    Qt_y, R = qr_multiply(X.copy(order="F"), y, overwrite_a=True)

    # Scale the columns to length 1, so that units cannot change the rank.
    scales = column_scales(R, np.sqrt(len(X)) * np.abs(means))
    U, s, Vt = np.linalg.svd(R / scales, full_matrices=False)
    rank = int(np.sum(s > CUTOFF))
    U, s, Vt = U[:, :rank], s[:rank], Vt[:rank]

    w = Vt.T @ (U.T @ Qt_y / s) / scales
    # If rank < d, part of w lies in the null space and predicts nothing.
    return remove_null_part(w, R, scales, rank), rank


def least_squares(X: ArrayLike, y: ArrayLike) -> tuple[Floats, float, int]:
    """Return the w and b that minimise ‖Xw + b − y‖, and the rank.

    The best fit passes through the means, so we solve for w on centred
    data, and then b = ȳ − w·x̄. The rank is that of the centred X.
    """
    X, y = as_floats(X, y)
    X_centred, x_mean = centre(X)
    y_centred, y_mean = centre(y)
    w, rank = minimum_norm_solution(X_centred, y_centred, means=x_mean)
    b = float(y_mean - w @ x_mean)
    return w, b, rank


def as_floats(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Return finite floats of shapes (n, d) and (n,), or say what is wrong."""
    require_no_dates("X", X)
    require_no_dates("y", y)
    targets = np.asarray(y, dtype=np.float64)
    rows, targets = check_X_y(
        X, targets, dtype=np.float64, ensure_all_finite=False
    )
    return summable("X", rows), summable("y", targets)


class LinearRegression(LinearRegressor):
    """Predict w·x + b, with the w and b of least squared error.

    If the columns depend on one another, many w fit equally well, and the
    shortest is returned. The exception is columns so badly conditioned that
    shortening w would spoil the fit: then it is the shortest for the
    columns scaled to length 1.

    Args:
        fit_intercept: Whether to learn b. If not, b is 0.

    Attributes:
        coef_: The weights w, of shape (d,).
        intercept_: The bias b.
        rank_: The number of independent columns of X, counted after
            centring if b is learned.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        The rank is found on columns scaled to length 1, so a feature is
        never dropped because of its units, and there is no `tol`. There is
        one target, and there are no sample weights.
    """

    def __init__(self, *, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn w and b from X, of shape (n, d), and y, of shape (n,)."""
        require_flag("fit_intercept", self.fit_intercept)
        X, y = self._training_data(X, y)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.fit_intercept:
                w, b, rank = least_squares(X, y)
            else:
                w, rank = minimum_norm_solution(X, y)
                b = 0.0
        self._keep(w, b)
        self.rank_ = rank
        return self
