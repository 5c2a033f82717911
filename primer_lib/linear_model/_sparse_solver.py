"""Solve the lasso and the elastic net to rounding error.

Coordinate descent soon finds which weights are non-zero, the support, but
on correlated columns it crawls towards their values. With the support and
the signs fixed the objective is quadratic, so a linear solve finishes it.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, qr
from sklearn.exceptions import ConvergenceWarning

from primer_lib._centring import ROUNDING
from primer_lib._typing import Floats, Integers
from primer_lib.linear_model._coordinate_descent import coordinate_sweep
from primer_lib.linear_model._rank import CUTOFF, column_scales

_SHORTEST_SWEEP = 10
# Terms this much larger than y, which they sum to, have lost six digits.
_HUGE_WEIGHTS = 1e6
# The rounding error in a product of two columns of length 1.
_SLOPE_NOISE = 4 * ROUNDING
# A column this close to the span of the others could magnify that error.
_NEARLY_FLAT = 1e-5
# Up to this many weights, a square matrix is cheap however few the rows.
_SMALL_SUPPORT = 200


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
        """Return by how much each weight misses its optimality condition."""
        pulls = self.pulls(w)
        if_zero = np.abs(pulls) - self.l1
        if_not = np.abs(pulls - self.l1 * np.sign(w))
        return np.where(w == 0, if_zero, if_not)


def solve_elastic_net(
    X: Floats,
    y: Floats,
    l1: float,
    l2: float,
    start: Floats,
    max_iter: int,
    offset_norms: Floats | float = 0.0,
) -> tuple[Floats, int]:
    """Minimise ½‖y − Xw‖² + l1 ‖w‖₁ + ½ l2 ‖w‖², from w = `start`.

    `offset_norms` is the norm of what centring took from each column.

    Returns:
        The weights, and the number of rounds taken.
    """
    # In these units every curvature is 1, and no pull at w = 0 exceeds 1.
    scales = column_scales(np.vstack([X, np.full(len(start), np.sqrt(l2))]), 0)
    y_scale = column_scales(y[:, None], 0)[0]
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
    while (violations := _beyond_rounding(problem, w)).any():
        if rounds == max_iter:
            warnings.warn(
                f"Coordinate descent did not converge in max_iter={max_iter} "
                "rounds. Raise max_iter or alpha.",
                ConvergenceWarning,
                stacklevel=3,
            )
            break
        w = _solve_on_support(problem, _sweep(problem, w, violations))
        rounds += 1
    if _zeros_are_in_doubt(problem, w):
        warnings.warn(
            "For these columns, alpha is so small that rounding error decides "
            "which weights are zero. Raise alpha, or use Ridge.",
            ConvergenceWarning,
            stacklevel=3,
        )
    return w * y_scale / scales, rounds


def _noise(w: Floats) -> float:
    """Return the most rounding error that a pull can carry."""
    return 2 * _SLOPE_NOISE * (1 + np.abs(w).sum())


def _beyond_rounding(problem: _Problem, w: Floats) -> Floats:
    """Return the violations, with 0 for those that rounding can explain."""
    violations = problem.violations(w)
    return np.where(violations <= _noise(w), 0, violations)


def _zeros_are_in_doubt(problem: _Problem, w: Floats) -> bool:
    """Tell whether rounding error, not the penalty, holds a weight at zero.

    It can if the penalty is smaller than that error, or if huge weights
    that cancel have made the error large.
    """
    is_swamped = (problem.l1 < _noise(w)) | (np.abs(w).sum() > _HUGE_WEIGHTS)
    suspects = is_swamped & (w == 0)
    if not (suspects.any() and w.any()):
        return False
    is_close = problem.violations(w) > -_noise(w)
    return bool(np.any(suspects & is_close & problem.X.any(axis=0)))


def _sweep(problem: _Problem, w: Floats, violations: Floats) -> Floats:
    """Run coordinate descent over the weights that most need it."""
    # A lasso has room for n weights, and any more must be dropped again
    # one by one. An elastic net that has passed n may double its excess.
    room = max(abs(len(problem.y) - np.count_nonzero(w)), _SHORTEST_SWEEP)
    count = min(room, np.count_nonzero(violations))
    chosen = np.sort(np.argsort(-violations, kind="stable")[:count])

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
        step = _newton_step(part.X, part.l2, downhill)
        w[support] += _best_move(part, w[support], step, downhill)
        if w[support].all():
            break
    return w


def _newton_step(X: Floats, l2: Floats, downhill: Floats) -> Floats:
    """Solve (XᵀX + diag(l2)) step = downhill.

    Dependent columns leave a direction with no curvature. We give it a
    trace of some, so that any slope makes a very long step, which ends when
    a weight reaches 0. A slope that is only rounding error must make none.
    """
    n, d = X.shape
    roots = np.sqrt(l2) + CUTOFF
    if d > max(2 * n, _SMALL_SUPPORT):
        return _wide_newton_step(X, roots, downhill)
    R = qr(np.vstack([X, np.diag(roots)]), mode="r", check_finite=False)[0][:d]
    if np.abs(R.diagonal()).min() > _NEARLY_FLAT:
        return cho_solve((R, False), downhill, check_finite=False)
    _, s, Vt = np.linalg.svd(R)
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
