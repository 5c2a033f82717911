"""The lasso and the elastic net: least squares with exact zeros.

Coordinate descent soon finds which weights are non-zero, the support, but
on correlated columns it crawls towards their values. With the support and
the signs fixed the objective is quadratic, so a linear solve finishes it.
"""

from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import LinearRegressor
from primer_lib._linalg import CUTOFF, compress, triangle, triangular_form
from primer_lib._numerics import ROUNDING, mean_and_deviation, norm
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._typing import ArrayLike, Floats, Integers
from primer_lib._validation import checked, parameter, warn
from primer_lib.linear_model._ridge import largest_first, ridge, ridge_solution

# alpha="scale" is this alpha, on a target of standard deviation 1.
_SCALED_ALPHA = 0.01
_SHORTEST_SWEEP = 10
# Terms this much larger than y, which they sum to, have lost six digits.
_HUGE_WEIGHTS = 1e6
# The rounding error in a product of two columns of length 1.
_SLOPE_NOISE = 4 * ROUNDING
# The error allowed in a step that ends a solve, and in one that is cut short.
_EXACT, _ROUGH = 1e-9, 1e-6
# Up to this many weights, a square matrix is cheap however few the rows.
_SMALL_SUPPORT = 200


@checked(z=valid.floats, threshold="[0, inf]")
def soft_threshold(z: Floats, threshold: float) -> Floats:
    """Move each z towards 0 by `threshold`, and stop there if it arrives.

    The result is the w that minimises ½(w − z)² + threshold · abs(w).
    """
    shrinkage = np.minimum(np.maximum(z, -threshold), threshold)
    return z - shrinkage  # a z within the threshold loses all of itself


@checked(X="n d", y="n", w="d", l1=valid.not_negative, l2=valid.not_negative)
def coordinate_sweep(
    X: Floats, y: Floats, w: Floats, l1: ArrayLike, l2: ArrayLike = 0.0
) -> Floats:
    """Return w after each weight in turn has moved to its best value.

    The objective is ½‖y − Xw‖² + l1 ‖w‖₁ + ½ l2 ‖w‖². Each strength is a
    number, or one number for each weight.
    """
    w = w.copy()
    thresholds = np.broadcast_to(l1, w.shape)
    curvatures = np.sum(X**2, axis=0) + l2
    r = y - X @ w
    for j, column in enumerate(X.T):
        r += w[j] * column  # the residuals without feature j
        excess = soft_threshold(column @ r, thresholds[j])
        w[j] = excess / curvatures[j] if excess else 0.0
        r -= w[j] * column
    return w


@dataclass(eq=False, repr=False)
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

    Differences from scikit-learn:
        The default `alpha` follows the units of y. scikit-learn's is 1, which
        sets every weight to zero if y is small.

        There is no `tol` or `dual_gap_`: the fit ends when the optimality
        conditions hold to rounding error, and warns if that error leaves
        the zeros in doubt. With no L1 part it is a direct solve. There is
        one target, and there are no sample weights.
    """

    alpha: float | str = parameter("scale", "[0, inf)")
    _: KW_ONLY
    l1_ratio: float = parameter(0.5, "[0, 1]")
    fit_intercept: bool = True
    max_iter: int = parameter(1000, "1, 2, ...")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn w and b from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        n, d = X.shape
        is_scaled, has_bias = self.alpha == "scale", self.fit_intercept
        alpha = _SCALED_ALPHA if is_scaled else float(self.alpha)
        l1, l2 = _strengths(n, alpha, float(self.l1_ratio))
        if is_scaled:
            # The other two terms grow as the square of y's unit, and ‖w‖₁
            # only as the unit itself.
            l1 *= float(mean_and_deviation(y)[1])

        if l1 == 0:
            (w, b), rounds = ridge(X, y, l2, has_bias), 0
        else:
            R, z, x_mean, y_mean = compress(X, y, has_bias)
            start, offsets = np.zeros(d), np.sqrt(n) * np.abs(x_mean)
            w, rounds = _solve(R, z, l1, l2, start, self.max_iter, offsets)
            b = float(y_mean - w @ x_mean)
        self.coef_, self.intercept_, self.n_iter_ = w, b, max(rounds, 1)
        return self


@dataclass(eq=False, repr=False)
class Lasso(ElasticNet):
    """Predict w·x + b, with a penalty that sets weights to exactly zero.

    This is `ElasticNet` with `l1_ratio` fixed at 1, and has its other
    parameters and its attributes. The fit minimises::

        ‖y − Xw − b‖² / (2n) + alpha ‖w‖₁

    The default `alpha`, "scale", is 0.01 times the standard deviation of y.
    Standardise the features first. If columns depend on one another, many
    w can be equally good, with equal predictions, and one is returned.

    Differences from scikit-learn:
        Those of `ElasticNet`: the default `alpha` follows the units of y, and
        the fit is exact, so there is no `tol`.
    """

    l1_ratio: float = field(default=1.0, init=False)


@checked(X="n d", y="n", eps="(0, 1]", max_iter="1, 2, ...")
def lasso_path(
    X: Floats,
    y: Floats,
    *,
    eps: float = 1e-3,
    alphas: int | ArrayLike = 100,
    max_iter: int = 1000,
) -> tuple[Floats, Floats, Floats]:
    """Return the weights of `Lasso` for each alpha, with no intercept.

    This is `enet_path` with `l1_ratio=1`. Centre X and y first.
    """
    return enet_path(
        X, y, l1_ratio=1.0, eps=eps, alphas=alphas, max_iter=max_iter
    )


@checked(X="n d", y="n", l1_ratio="(0, 1]", eps="(0, 1]", max_iter="1, 2, ...")
def enet_path(
    X: Floats,
    y: Floats,
    *,
    l1_ratio: float = 0.5,
    eps: float = 1e-3,
    alphas: int | ArrayLike = 100,
    max_iter: int = 1000,
) -> tuple[Floats, Floats, Floats]:
    """Return the weights of `ElasticNet` for each alpha, with no intercept.

    Centre X, of shape (n, d), and y first. Each fit starts from the last.

    Args:
        l1_ratio: The share of L1 in the penalty, above 0. For 0, use
            `ridge_path`.
        eps: The smallest alpha over the largest, if `alphas` is a count.
        alphas: The alphas, or how many to space by equal ratios, down from
            the smallest that makes every weight zero.
        max_iter: The most rounds for each alpha.

    Returns:
        The m alphas, largest first; the weights, of shape (d, m); and the m
        duality gaps. A gap is a bound on how far the objective is above its
        minimum.
    """
    n, d = X.shape
    R, z = triangular_form(X, y)
    if isinstance(alphas, Integral):
        valid.integer("alphas", alphas)
        largest = np.abs(R.T @ z).max() / (n * l1_ratio)
        alphas = largest * np.geomspace(1, eps, int(alphas))
    alphas = largest_first(alphas)

    w = np.zeros(d)
    path, gaps = np.zeros((d, len(alphas))), np.zeros(len(alphas))
    for k, alpha in enumerate(alphas):
        l1, l2 = _strengths(n, alpha, l1_ratio)
        if l1 == 0:
            w = ridge_solution(R, z, l2)
        else:
            w, _ = _solve(R, z, l1, l2, w, max_iter)
            gaps[k] = _duality_gap(R, z, w, l1, l2) / n
        path[:, k] = w
    return alphas, path, gaps


class _Problem(NamedTuple):
    """½‖y − Xw‖² + Σ l1 abs(w) + ½ Σ l2 w², with strengths for each weight."""

    X: Floats
    y: Floats
    l1: Floats
    l2: Floats

    def keeping(self, columns: Integers) -> "_Problem":
        """Return the problem with every other weight held at zero."""
        X, y, l1, l2 = self
        return _Problem(X[:, columns], y, l1[columns], l2[columns])

    def pulls(self, w: Floats) -> Floats:
        """Return minus the gradient of all but the L1 term."""
        return self.X.T @ (self.y - self.X @ w) - self.l2 * w

    def violations(self, w: Floats) -> Floats:
        """Return how far each weight misses its condition, beyond rounding."""
        pulls = self.pulls(w)
        if_zero = np.abs(pulls) - self.l1
        if_not = np.abs(pulls - self.l1 * np.sign(w))
        return np.where(w == 0, if_zero, if_not) - _noise(w)


def _solve(
    X: Floats,
    y: Floats,
    l1: float,
    l2: float,
    start: Floats,
    max_iter: int,
    offset_norms: Floats | float = 0.0,
) -> tuple[Floats, int]:
    """Return the w of least ½‖y − Xw‖² + l1 ‖w‖₁ + ½ l2 ‖w‖², and the rounds.

    `offset_norms` is the norm of what centring took from each column.
    """
    if len(X) > X.shape[1]:
        X, y = triangular_form(X, y)
    # In these units every curvature is 1, and no pull at w = 0 exceeds 1.
    scales, y_scale = np.hypot(norm(X), np.sqrt(l2)), float(norm(y)) or 1.0
    scales[scales == 0] = 1
    with np.errstate(over="ignore"):
        # A centred column keeps the rounding error of its old size. No
        # threshold may be so low that this error alone can pull past it.
        floors = ROUNDING * offset_norms / scales
        thresholds = np.minimum(np.maximum(l1 / y_scale / scales, floors), 2)
    problem = _Problem(
        X / scales, y / y_scale, thresholds, (np.sqrt(l2) / scales) ** 2
    )
    w = start * scales / y_scale

    rounds = 0
    while (violations := problem.violations(w)).max() > 0:
        if rounds == max_iter:
            warn(
                f"Coordinate descent did not converge in max_iter={max_iter} "
                "rounds. Raise max_iter or alpha.",
                ConvergenceWarning,
            )
            break
        w = _solve_on_support(problem, _sweep(problem, w, violations))
        rounds += 1

    # Rounding error, not the penalty, can hold a weight at zero if the penalty
    # is the smaller, or if huge weights that cancel have made the error large.
    is_swamped = (thresholds < _noise(w)) | (np.abs(w).sum() > _HUGE_WEIGHTS)
    is_in_doubt = is_swamped & (w == 0) & (violations > -2 * _noise(w))
    if w.any() and X[:, is_in_doubt].any():
        warn(
            "For these columns, alpha is so small that rounding error decides "
            "which weights are zero. Raise alpha, or use Ridge.",
            ConvergenceWarning,
        )
    return w * y_scale / scales, rounds


def _noise(w: Floats) -> float:
    """Return the most rounding error that a pull can carry."""
    return 2 * _SLOPE_NOISE * (1 + np.abs(w).sum())


def _sweep(problem: _Problem, w: Floats, violations: Floats) -> Floats:
    """Run coordinate descent over the weights that most need it."""
    # A lasso has room for n weights, and any more must be dropped again
    # one by one. An elastic net that has passed n may double its excess.
    room = max(abs(len(problem.y) - np.count_nonzero(w)), _SHORTEST_SWEEP)
    count = min(room, np.count_nonzero(violations > 0))
    chosen = np.argsort(-violations, kind="stable")[:count]  # worst first

    X, y, l1, l2 = problem.keeping(chosen)
    swept = w.copy()
    swept[chosen] = 0
    unexplained = y - problem.X @ swept
    swept[chosen] = coordinate_sweep(X, unexplained, w[chosen], l1, l2)
    # A copy of a column in use sits on its threshold, and rounds either way.
    swept[np.abs(swept) < _noise(swept) / 2] = 0
    return swept


def _solve_on_support(problem: _Problem, w: Floats) -> Floats:
    """Minimise with no sign changing: a weight that reaches 0 stays there."""
    w = w.copy()
    while (support := np.flatnonzero(w)).size:
        part = problem.keeping(support)
        downhill = part.pulls(w[support]) - part.l1 * np.sign(w[support])
        step = _newton_step(part, w[support], downhill)
        w[support] += _best_move(part, w[support], step, downhill)
        if w[support].all():
            break
    return w


def _newton_step(problem: _Problem, w: Floats, downhill: Floats) -> Floats:
    """Solve (XᵀX + diag(l2)) step = downhill.

    Dependent columns leave a direction with no curvature. We give it a
    trace of some, so that any slope makes a very long step, which ends when
    a weight reaches 0. A slope that is only rounding error must make none.
    """
    X, _, _, l2 = problem
    n, d = X.shape
    roots = np.sqrt(l2) + CUTOFF
    if d > max(2 * n, _SMALL_SUPPORT):
        return _wide_newton_step(X, roots, downhill)
    # The normal equations are quickest. Solving them for a sample of rounding
    # error too shows whether that error matters to this step.
    noise = _SLOPE_NOISE * np.cos(np.arange(d))
    with suppress(np.linalg.LinAlgError):
        slopes = np.column_stack([downhill, noise])
        step, error = np.linalg.solve(X.T @ X + np.diag(l2), slopes).T
        step *= np.sign(step @ downhill)  # a curvature of 0 rounds either way
        is_cut_short = np.any(np.sign(w + step) != np.sign(w))
        allowed = _EXACT + is_cut_short * _ROUGH * np.abs(step).max()
        if np.abs(error).max() < allowed:
            return step
    _, s, Vt = np.linalg.svd(triangle(np.vstack([X, np.diag(roots)])))
    slopes = Vt @ downhill
    slopes[np.abs(slopes) < _SLOPE_NOISE] = 0
    return Vt.T @ (slopes / s**2)


def _wide_newton_step(X: Floats, roots: Floats, downhill: Floats) -> Floats:
    """Solve (XᵀX + diag(roots²)) step = downhill, with no d × d matrix."""
    # In the units where each root is 1, the curvature is 1 + s² along a
    # singular vector of X, and 1 across all of them.
    V, s, _ = np.linalg.svd((X / roots).T, full_matrices=False)
    is_curved = s > 1e-3  # below this, s² is nothing beside the 1
    V, s = V[:, is_curved], s[is_curved]
    along = V.T @ (downhill / roots)
    across = downhill / roots - V @ along
    across -= V @ (V.T @ across)  # the first pass leaves rounding error
    if np.abs(across * roots).max() < _SLOPE_NOISE:
        across[:] = 0
    return (V @ (along / (1 + s**2)) + across) / roots


def _best_move(
    problem: _Problem, w: Floats, step: Floats, downhill: Floats
) -> Floats:
    """Return a move along `step`, with each weight stopped at zero."""
    crossing = np.sign(w + step) != np.sign(w)
    if not crossing.any():
        return step
    arrivals = np.full(len(w), np.inf)
    arrivals[crossing] = -w[crossing] / step[crossing]

    # Going as far as the first arrival is sure to help. Going further may
    # drop many weights for the price of one solve.
    in_order = np.sort(arrivals[crossing])
    counts = 2 ** np.arange(len(in_order).bit_length())
    shares = np.append(in_order[counts - 1], 1.0)[:, None]
    moves = np.where(arrivals <= shares, -w, shares * step)
    bending = np.sum((moves @ problem.X.T) ** 2, axis=1) + moves**2 @ problem.l2
    return moves[np.argmax(moves @ downhill - bending / 2)]


def _strengths(n: int, alpha: float, l1_ratio: float) -> tuple[float, float]:
    """Return the L1 and L2 strengths that stand beside ½‖y − Xw‖²."""
    total = n * float(alpha)
    if total == np.inf:
        raise ValueError(f"alpha={alpha} times {n} rows overflows a float.")
    return total * l1_ratio, total * (1 - l1_ratio)


def _duality_gap(
    X: Floats, y: Floats, w: Floats, l1: float, l2: float
) -> float:
    """Bound how far ½‖y − Xw‖² + l1 ‖w‖₁ + ½ l2 ‖w‖² is above its minimum.

    The L2 term is the squared error of d extra rows, so this is a lasso.
    For that, u·y − ½‖u‖² is a lower bound if no column's product with u
    exceeds l1. We take the residuals for u, shrunk until none does.
    """
    r = y - X @ w
    squared_error = r @ r + l2 * (w @ w)
    shrink = l1 / max(np.abs(X.T @ r - l2 * w).max(), l1)
    objective = squared_error / 2 + l1 * np.abs(w).sum()
    lower_bound = shrink * (r @ y) - shrink**2 * squared_error / 2
    return max(float(objective - lower_bound), 0.0)
