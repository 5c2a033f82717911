"""The lasso and the elastic net: least squares with exact zeros."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._centring import mean_and_deviation
from primer_lib._parameters import require_flag, require_integer, require_number
from primer_lib.linear_model._compression import compress
from primer_lib.linear_model._regressor import LinearRegressor
from primer_lib.linear_model._ridge import ridge
from primer_lib.linear_model._sparse_solver import solve_elastic_net

# alpha="scale" is this alpha, on a target of standard deviation 1.
_SCALED_ALPHA = 0.01


class ElasticNet(LinearRegressor):
    """Predict w·x + b, with both an L1 and an L2 penalty on w.

    With ρ for `l1_ratio`, the fit minimises::

        ‖y − Xw − b‖² / (2n) + alpha (ρ ‖w‖₁ + ½ (1 − ρ) ‖w‖²)

    The L1 part sets weights to exactly zero, and the L2 part makes
    correlated features share. Standardise the features first.

    Args:
        alpha: The strength of the penalty. It is λ/2, where λ is the
            strength beside the mean squared error. At 0 the fit is
            `LinearRegression`. "scale" gives the fit of alpha = 0.01 to y
            divided by its standard deviation, in the units of y.
        l1_ratio: The share of L1, from 0 for ridge to 1 for the lasso.
        fit_intercept: Whether to learn b. If not, b is 0.
        max_iter: The most rounds. Each is a sweep of coordinate descent
            and an exact solve for the non-zero weights.

    Attributes:
        coef_: The weights w, of shape (d,).
        intercept_: The bias b, which is not penalised.
        n_iter_: The number of rounds, counted as 1 if none was needed.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        The default `alpha` follows the units of y. scikit-learn's is 1, which
        sets every weight to zero if y is small.

        There is no `tol` or `dual_gap_`: the fit ends when the optimality
        conditions hold to rounding error, and warns if that error leaves
        the zeros in doubt. With no L1 part it is a direct solve. There is
        one target, and there are no sample weights.
    """

    def __init__(
        self,
        alpha: float | str = "scale",
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        max_iter: int = 1000,
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn w and b from X, of shape (n, d), and y, of shape (n,)."""
        if self.alpha != "scale":
            require_number("alpha, unless 'scale',", self.alpha, "[0, inf)")
        require_number("l1_ratio", self.l1_ratio, "[0, 1]")
        require_flag("fit_intercept", self.fit_intercept)
        require_integer("max_iter", self.max_iter)
        X, y = self._training_data(X, y)
        n, d = X.shape
        if self.alpha == "scale":
            l1, l2 = strengths(n, _SCALED_ALPHA, self.l1_ratio)
            # The other two terms grow as the square of y's unit, and ‖w‖₁
            # only as the unit itself.
            l1 *= float(mean_and_deviation(y)[1])
        else:
            l1, l2 = strengths(n, float(self.alpha), self.l1_ratio)

        with np.errstate(over="ignore", invalid="ignore"):
            if l1 == 0:
                w, b = ridge(X, y, l2, self.fit_intercept)
                rounds = 0
            else:
                R, z, x_mean, y_mean = compress(X, y, self.fit_intercept)
                offset_norms = np.sqrt(n) * np.abs(x_mean)
                w, rounds = solve_elastic_net(
                    R, z, l1, l2, np.zeros(d), self.max_iter, offset_norms
                )
                b = float(y_mean - w @ x_mean)
        self._keep(w, b)
        self.n_iter_ = max(rounds, 1)
        return self


class Lasso(ElasticNet):
    """Predict w·x + b, with a penalty that sets weights to exactly zero.

    The fit minimises::

        ‖y − Xw − b‖² / (2n) + alpha ‖w‖₁

    Standardise the features first. If columns depend on one another, many
    w can be equally good, with equal predictions, and one is returned.

    Args:
        alpha: The strength of the penalty. For the mean squared error plus
            λ‖w‖₁, it is λ/2. At 0 the fit is `LinearRegression`. "scale"
            means 0.01 times the standard deviation of y.
        fit_intercept: Whether to learn b. If not, b is 0.
        max_iter: The most rounds. Each is a sweep of coordinate descent
            and an exact solve for the non-zero weights.

    Attributes:
        coef_: The weights w, of shape (d,).
        intercept_: The bias b, which is not penalised.
        l1_ratio: Always 1. The lasso is an `ElasticNet` with no L2 part.
        n_iter_: The number of rounds, counted as 1 if none was needed.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        The default `alpha` follows the units of y. scikit-learn's is 1, which
        sets every weight to zero if y is small.

        There is no `tol` or `dual_gap_`: the fit ends when the optimality
        conditions hold to rounding error, and warns if that error leaves
        the zeros in doubt. With `alpha=0` it is a direct solve. There is
        one target, and there are no sample weights.
    """

    def __init__(
        self,
        alpha: float | str = "scale",
        *,
        fit_intercept: bool = True,
        max_iter: int = 1000,
    ) -> None:
        super().__init__(
            alpha, l1_ratio=1.0, fit_intercept=fit_intercept, max_iter=max_iter
        )


def strengths(n: int, alpha: float, l1_ratio: float) -> tuple[float, float]:
    """Return the L1 and L2 strengths that stand beside ½‖y − Xw‖²."""
    total, share = n * float(alpha), float(l1_ratio)
    if total == np.inf:
        raise ValueError(f"alpha={alpha} times {n} rows overflows a float.")
    return total * share, total * (1 - share)
