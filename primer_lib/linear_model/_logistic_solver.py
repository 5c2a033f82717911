"""Run L-BFGS on a cross-entropy in variables that ignore the units of X.

L-BFGS crawls along a narrow valley, and may take a gradient that is small
because of its units for a minimum. So we write the parameters as θ + Tu, with
T chosen to make the valley round, and let it search over u. The objective is
untouched. The valley changes shape as rows become confidently classified, so
the search opens with one long step towards the bottom, and then runs in rounds,
with T renewed before each.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import diags_array

from primer_lib._centring import centre
from primer_lib._typing import Floats
from primer_lib.linear_model._rank import signal_directions
from primer_lib.linear_model._whitening import inverse_norms, whitening
from primer_lib.losses import BinaryCrossEntropy, CategoricalCrossEntropy

# Whitening d columns costs d³, so wider data is only rescaled.
_MOST_COLUMNS_TO_WHITEN = 500
# A smaller loss, or fall in the loss, is lost in rounding.
_NEGLIGIBLE_LOSS = 1e-14
_FIRST_ROUND_STEPS = 15
_MOST_DOUBLINGS = 4
# Rows to sample, per column: to aim the opening step, to steer the search, and
# to confirm its result.
_SAMPLE_TO_AIM, _SAMPLE_TO_STEER, _SAMPLE_TO_CONFIRM = 32, 64, 12
_ROWS_TO_ESTIMATE_J = 500


class CrossEntropyProblem:
    """An objective as a function of one array θ: the weights, then any bias.

    In softmax regression θ has a column for each class.
    """

    def __init__(
        self,
        objective: Callable[..., tuple[float, Floats, Any]],
        X: Floats,
        targets: Floats,
        lam: float,
        fit_intercept: bool,
    ) -> None:
        self._objective, self._targets, self._lam = objective, targets, lam
        # Without a penalty, nothing else keeps the weights off rounding error.
        is_unpenalised = lam == 0 and fit_intercept
        self._basis = signal_directions(X) if is_unpenalised else None
        if self._basis is not None:
            X, self._origin = centre(X)
            X = X @ self._basis
        self._d = X.shape[1]
        self._centre = _offsets(X) if fit_intercept else np.zeros(self._d)
        self._X = X - self._centre if self._centre.any() else X
        self._last: tuple[Floats, float, Floats] | None = None
        self.start = np.zeros((self._d + fit_intercept, *targets.shape[1:]))

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """Return J and ∇J, which are often asked for twice running."""
        if self._last is None or not np.array_equal(theta, self._last[0]):
            J, for_w, for_b = self._objective(
                self._X, self._targets, *self._split(theta), self._lam
            )
            self._last = theta, J, np.concatenate([for_w, [for_b]])
        _, J, gradient = self._last
        return J, gradient[: len(theta)]

    def estimate(self, theta: Floats) -> float:
        """Return J on a sample of the rows."""
        stride = max(len(self._X) // _ROWS_TO_ESTIMATE_J, 1)
        X, targets = self._X[::stride], self._targets[::stride]
        return self._objective(X, targets, *self._split(theta), self._lam)[0]

    def weights_and_bias(self, theta: Floats) -> tuple[Floats, Floats]:
        """Return w and b for X as it was given, before centring."""
        w, b = self._split(theta)
        b = b - self._centre @ w
        if self._basis is None:
            return w, b
        w = self._basis @ w
        return w, b - self._origin @ w

    def design(self, stride: int = 1) -> Floats:
        """Return every `stride`-th row, with a 1 appended for any bias."""
        rows = self._X[::stride]
        ones = np.ones((len(rows), len(self.start) - self._d))
        return np.hstack([rows, ones])

    def change_of_variables(self, theta: Floats, sample: int | None) -> Any:
        """Return a T that makes J about equally curved in all directions.

        It reads about `sample` rows for each column, or all rows for None.
        """
        if self._d > _MOST_COLUMNS_TO_WHITEN:
            return diags_array(inverse_norms(self._curvature(theta, 1)))
        # One row in s can overstate the curvature by a factor of s at most,
        # which bounds the error in the test for convergence.
        stride = min(len(self._X) // (sample * len(theta)), 16) if sample else 1
        if stride > 1:
            T = whitening(self._curvature(theta, stride))
            if T.shape[1] == len(theta):  # The sample missed no direction.
                return T
        return whitening(self._curvature(theta, 1))

    def _curvature(self, theta: Floats, stride: int) -> Floats:
        """Return a matrix A such that AᵀA approximates the Hessian of J."""
        rows, targets = self.design(stride), self._targets[::stride]
        is_binary = targets.ndim == 1
        loss = BinaryCrossEntropy() if is_binary else CategoricalCrossEntropy()
        # A row adds p(1 − p) xxᵀ / n to the Hessian. Half its error is as
        # large on average, and does not vanish where it is confidently wrong.
        errors = np.abs(loss.gradient(targets, rows @ theta))
        errors = errors.reshape(len(rows), -1).max(axis=1, keepdims=True)
        rows *= np.sqrt(errors / (2 * len(rows)))
        if self._d > _MOST_COLUMNS_TO_WHITEN:  # Only the diagonal is used.
            penalty = np.arange(len(theta)) < self._d
        else:
            penalty = np.eye(self._d, len(theta), dtype=bool)
        return np.vstack([rows, np.sqrt(self._lam) * penalty])

    def _split(self, theta: Floats) -> tuple[Floats, Floats]:
        return theta[: self._d], theta[self._d :].sum(axis=0)  # 0 if no bias.


def _offsets(X: Floats) -> Floats:
    """Return what to subtract from each column: zeros, if there is no need."""
    # A median is not dragged by an outlier, and is exact for a constant.
    few_rows = X[:: 1 + len(X) // 32]
    middle = (len(few_rows) - 1) // 2
    median = np.sort(few_rows, axis=0)[middle]
    if X.shape[1] > _MOST_COLUMNS_TO_WHITEN:
        return median
    # Whitening absorbs a modest offset, which saves copying X.
    spread = np.sort(np.abs(few_rows - median), axis=0)[middle]
    is_far = np.abs(median) > 10 * spread
    return median if is_far.any() else np.zeros_like(median)


def solve(
    problem: CrossEntropyProblem,
    max_iter: int,
    tol: float,
    advance: Callable[..., None],
) -> tuple[Floats, int, bool]:
    """Return the best θ found, the steps taken, and whether it converged.

    `advance` is told the loss after each step.
    """
    theta, steps, round_steps = _opening_step(problem), 0, _FIRST_ROUND_STEPS
    previous_J, round_tol, was_cut_short = np.inf, tol, False
    samples = iter([_SAMPLE_TO_STEER, _SAMPLE_TO_CONFIRM])  # Then all rows.
    while True:
        J, gradient = problem.evaluate(theta)
        if J < _NEGLIGIBLE_LOSS:
            return theta, steps, True
        T = problem.change_of_variables(theta, next(samples, None))
        # In a round valley, J lies half the squared gradient above its floor.
        excess = np.sum((T.T @ gradient) ** 2) / 2
        is_close = bool(excess <= tol**2 * J)
        if steps >= max_iter or previous_J <= J:
            return theta, steps, is_close or bool(excess < _NEGLIGIBLE_LOSS)
        if is_close and not was_cut_short:
            return theta, steps, True

        allowed = min(round_steps, max_iter - steps)
        theta, taken = _run_round(
            problem, theta, T, allowed, round_tol, advance
        )
        steps, previous_J, was_cut_short = steps + taken, J, taken == allowed
        if was_cut_short:
            # Slow progress shows that the valley is far from round, so that
            # a small gradient means less. Give it longer, and ask for more.
            round_steps, round_tol = 2 * round_steps, round_tol / 4
            samples = iter([])


def _opening_step(problem: CrossEntropyProblem) -> Floats:
    """Return Newton's step from θ = 0, lengthened for as long as that helps.

    J is most sharply curved at 0, so the step points well but falls short.
    Finding its length on a sample saves several passes over all the rows.
    """
    J, gradient = problem.evaluate(problem.start)
    T = problem.change_of_variables(problem.start, _SAMPLE_TO_AIM)
    theta = -T @ (T.T @ gradient)
    lowest = problem.estimate(theta)
    for _ in range(_MOST_DOUBLINGS):
        if (doubled := problem.estimate(2 * theta)) >= lowest:
            break
        theta, lowest = 2 * theta, doubled
    # A sample can mislead, so all the rows have the last word.
    return theta if problem.evaluate(theta)[0] < J else problem.start


def _run_round(
    problem: CrossEntropyProblem,
    theta: Floats,
    T: Any,
    steps: int,
    tol: float,
    advance: Callable[..., None],
) -> tuple[Floats, int]:
    """Minimise J(θ + Tu) over u; return the new θ and the steps taken."""
    # Measure J against the present loss, which may be tiny.
    unit, gradient = problem.evaluate(theta)
    # L-BFGS first tries a u of length 1. Make that Newton's step.
    newton_length = np.linalg.norm(T.T @ gradient)
    start = np.zeros((T.shape[1], *theta.shape[1:]))

    def move(u: Floats) -> Floats:
        return theta + newton_length * T @ u.reshape(start.shape)

    def objective(u: Floats) -> tuple[float, Floats]:
        J, gradient = problem.evaluate(move(u))
        return J / unit, newton_length * (T.T @ gradient).ravel() / unit

    def stop_when_level(u: Floats) -> None:
        J, gradient = problem.evaluate(move(u))
        advance(loss=J)
        if np.linalg.norm(T.T @ gradient) <= tol * J / np.sqrt(unit):
            raise StopIteration

    result = minimize(
        objective,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=stop_when_level,
        options={
            "maxiter": steps,
            "maxcor": min(steps, 40),
            "ftol": 0,
            "gtol": 0,
        },
    )
    return move(result.x), result.nit
