"""Linear regression: the w and b with the least squared error."""

# NumPy's types forget that `solve` keeps 64 bits.
# mypy: disable-error-code="return-value"
from dataclasses import dataclass
from typing import Self

import numpy as np

from primer_lib._base import LinearRegressor
from primer_lib._linalg import (
    CUTOFF,
    column_scales,
    remove_null_part,
    triangular_form,
)
from primer_lib._numerics import centre
from primer_lib._typing import ArrayLike, Floats
from primer_lib._validation import checked


@checked(X="n d", y="n")
def solve_normal_equations(X: Floats, y: Floats) -> Floats:
    """Return the w that solves XᵀXw = Xᵀy, as the textbook does.

    Forming XᵀX squares the condition number, so on nearly dependent
    columns the answer is wrong, with no warning. Prefer `least_squares`.
    """
    return np.linalg.solve(X.T @ X, X.T @ y)


@checked(X="n d", y="n")
def least_squares(X: Floats, y: Floats) -> tuple[Floats, float, int]:
    """Return the w and b that minimise ‖Xw + b − y‖, and the rank.

    The best fit passes through the means, so we solve for w on centred
    data, and then b = ȳ − w·x̄. The rank is that of the centred X.
    """
    X_centred, x_mean = centre(X)
    y_centred, y_mean = centre(y)
    w, rank = minimum_norm_solution(X_centred, y_centred, means=x_mean)
    b = float(y_mean - w @ x_mean)
    return w, b, rank


@checked(X="n d", y="n")
def minimum_norm_solution(
    X: Floats, y: Floats, *, means: Floats | float = 0.0
) -> tuple[Floats, int]:
    """Return the shortest w that minimises ‖Xw − y‖, and the rank of X.

    Args:
        X: The features, of shape (n, d).
        y: The targets, of shape (n,).
        means: The column means that were subtracted from X, if any. They
            tell how much rounding error its columns carry.
    """
    # With X = QR, minimising ‖Rw − Qᵀy‖ is the same problem in d rows.
    R, Qt_y = triangular_form(X, y)

    # Scale the columns to length 1, so that units cannot change the rank.
    scales = column_scales(R, np.sqrt(len(X)) * np.abs(means))
    U, s, Vt = np.linalg.svd(R / scales, full_matrices=False)
    rank = int(np.sum(s > CUTOFF))
    U, s, Vt = U[:, :rank], s[:rank], Vt[:rank]

    w = Vt.T @ (U.T @ Qt_y / s) / scales
    # If rank < d, part of w lies in the null space and predicts nothing.
    return remove_null_part(w, R, scales, Vt), rank


@dataclass(eq=False, repr=False, kw_only=True)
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

    Differences from scikit-learn:
        The rank is found on columns scaled to length 1, so a feature is
        never dropped because of its units, and there is no `tol`. There is
        one target, and there are no sample weights.
    """

    fit_intercept: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn w and b from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        if self.fit_intercept:
            self.coef_, self.intercept_, self.rank_ = least_squares(X, y)
        else:
            self.coef_, self.rank_ = minimum_norm_solution(X, y)
            self.intercept_ = 0.0
        return self
