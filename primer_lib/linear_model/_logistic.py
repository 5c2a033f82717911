"""Logistic regression for two classes, and softmax regression for more."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np

from primer_lib._base import LogOddsClassifier
from primer_lib._linalg import (
    CUTOFF,
    column_scales,
    scaled_svd,
    solve_triangular,
    triangular_form,
    whitening,
)
from primer_lib._numerics import centre, flat_if_single, linear_scores
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._training import progress_bar
from primer_lib._typing import ArrayLike, Floats, Integers
from primer_lib._validation import checked, parameter, warn
from primer_lib.activations import one_hot
from primer_lib.losses import BinaryCrossEntropy, CategoricalCrossEntropy, Loss
from primer_lib.optimizers import lbfgs_steps

# Whitening d columns costs d² for each row, and then d³. Beyond this many, it
# waits until some steps on columns that are only rescaled have not sufficed.
_MANY_COLUMNS, _RESCALED_STEPS = 200, 30
# A smaller loss, or fall in the loss, is lost in rounding.
_NEGLIGIBLE_LOSS = 1e-14
_FIRST_ROUND_STEPS = 15
# The rows, for each column, that give a first idea of the curvature.
_SAMPLE = 30


@checked(X="n d", y="n", w="d", b="...", lam="(-inf, inf)")
def logistic_objective(
    X: Floats, y: Floats, w: Floats, b: float, lam: float = 0.0
) -> tuple[float, Floats, float]:
    """Return J = mean cross-entropy + (λ/2)‖w‖², ∇J for w, and ∂J/∂b.

    X has shape (n, d), y holds n labels 0 or 1, and w has shape (d,).
    """
    loss = BinaryCrossEntropy()
    z = X @ w + b
    J = loss.value(y, z).mean() + (lam * w) @ w / 2
    error = loss.gradient(y, z)  # σ(z) − y
    return J, X.T @ error / len(X) + lam * w, error.mean()


@checked(X="n d", Y="n K", W="d K", b="...", lam="(-inf, inf)")
def softmax_objective(
    X: Floats, Y: Floats, W: Floats, b: Floats, lam: float = 0.0
) -> tuple[float, Floats, Floats]:
    """Return J = mean cross-entropy + (λ/2)‖W‖², ∇J for W, and ∇J for b.

    The shapes are X (n, d), one-hot Y (n, K), W (d, K) and b (K,).
    """
    loss = CategoricalCrossEntropy()
    Z = X @ W + b
    J = loss.value(Y, Z).mean() + (lam * W * W).sum() / 2
    error = loss.gradient(Y, Z)  # softmax(Z) − Y
    return J, X.T @ error / len(X) + lam * W, error.mean(axis=0)


@dataclass(eq=False, repr=False, kw_only=True)
class LogisticRegression(LogOddsClassifier):
    """Predict the probability of each class from scores linear in X.

    Two classes share one score, which the sigmoid turns into a probability.
    More get a score each, and the softmax. L-BFGS minimises::

        J = mean cross-entropy + (λ/2)‖w‖²,  where λ = 1/(nC)

    Args:
        C: The inverse strength of the penalty, which spares the intercept.
            `np.inf` means no penalty.
        tol: Stop when J is estimated to exceed its minimum by less than
            the fraction `tol` squared.
        fit_intercept: Whether to fit the bias b, or hold it at 0.
        max_iter: The most steps of L-BFGS to take.
        verbose: Whether to show a progress bar, with J.

    Attributes:
        classes_: The K labels, sorted. With two, the score is the log-odds
            of the second.
        coef_: The weights, of shape (1, d) for two classes, else (K, d).
        intercept_: The biases, of shape (1,) for two classes, else (K,).
        n_iter_: The steps taken, of shape (1,).

    Differences from scikit-learn:
        The solver is given a rough curvature, which undoes the units and (for
        up to 500 features, or with a penalty 1000 in as many rows) correlations
        of the columns. It reaches the same minimum without scaled data, and
        `tol` does not depend on the units. That is a stricter test, so
        `max_iter` defaults to 1000, not 100.

        With `C=np.inf` and separable classes there is no minimum, and `fit`
        says so in a `ConvergenceWarning`. With `C=np.inf` and dependent
        columns there are many, and it may find another, with the same
        probabilities on the training rows.
    """

    C: float = parameter(1.0, "(0, inf]")
    tol: float = parameter(1e-4, "[0, inf)")
    fit_intercept: bool = True
    max_iter: int = parameter(1000, "1, 2, ...")
    verbose: int = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, shape (n, d), and their labels y."""
        X, class_index = self._training_data(X, y)
        loss, Y = self._cross_entropy(class_index)

        lam, max_iter = 1 / (len(X) * float(self.C)), int(self.max_iter)
        problem = _Problem(X, flat_if_single(Y), loss, lam, self.fit_intercept)
        with progress_bar(max_iter, self.verbose, "step") as advance:
            theta, steps, converged = _minimise(
                problem, max_iter, self.tol, advance
            )
        w, b = problem.weights_and_bias(theta)
        self.coef_, self.intercept_ = np.atleast_2d(w.T), np.atleast_1d(b)
        self.n_iter_ = np.array([steps])

        K = len(self.classes_)
        if lam == 0 and is_separable(problem.design(), class_index, K):
            warn(
                "The classes are linearly separable, wholly or in part, so "
                "with C=inf the loss has no minimum: it keeps falling as the "
                "weights grow, and their size means nothing. Use a finite C.",
                ConvergenceWarning,
            )
        elif not converged and steps >= max_iter:
            warn(
                f"L-BFGS did not converge in max_iter={max_iter} steps. "
                "Raise max_iter, or lower C.",
                ConvergenceWarning,
            )
        elif not converged:
            warn(
                "Rounding error stopped L-BFGS short of the minimum. Remove "
                "nearly dependent columns, or standardise X, or lower C.",
                ConvergenceWarning,
            )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the scores: shape (n,) for two classes, else (n, K)."""
        return flat_if_single(self._scores(X))

    def _scores(self, X: ArrayLike) -> Floats:
        return linear_scores(self._query_rows(X), self.coef_, self.intercept_)


class _Problem:
    """An objective as a function of one array θ: the weights, then any bias.

    In softmax regression θ has a column for each class.
    """

    def __init__(
        self, X: Floats, Y: Floats, loss: Loss, lam: float, has_bias: bool
    ) -> None:
        self.Y, self.loss, self.lam = Y, loss, lam
        self.origin = _offsets(X) if has_bias else np.zeros(X.shape[1])
        # Without a penalty, nothing else keeps the weights off rounding error.
        self.basis = _signal_directions(X) if lam == 0 and has_bias else None
        self.X = X - self.origin if self.origin.any() else X
        if self.basis is not None:
            self.X = self.X @ self.basis
        self.d = self.X.shape[1]
        self.start = np.zeros((self.d + has_bias, *Y.shape[1:]))
        self.last: tuple[Floats, float, Floats] | None = None

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """Return J and ∇J, which are often asked for twice running."""
        if self.last is None or not np.array_equal(theta, self.last[0]):
            w, b = self._split(theta)
            f: Any = logistic_objective if w.ndim == 1 else softmax_objective
            J, for_w, for_b = f(self.X, self.Y, w, b, self.lam)
            self.last = theta, J, np.concatenate([for_w, [for_b]])[: len(theta)]
        return self.last[1:]

    def weights_and_bias(self, theta: Floats) -> tuple[Floats, Floats]:
        """Return w and b for X as it was given, before centring."""
        w, b = self._split(theta)
        w = w if self.basis is None else self.basis @ w
        return w, b - self.origin @ w

    def design(self, stride: int = 1) -> Floats:
        """Return every `stride`-th row, with a 1 appended for any bias."""
        rows = self.X[::stride]
        return np.hstack([rows, np.ones((len(rows), len(self.start) - self.d))])

    def inverse_curvature(
        self, theta: Floats, stride: int = 1, *, diagonal: bool = False
    ) -> Callable[[Floats], Floats]:
        """Return g ↦ H⁻¹g, for a rough Hessian H of J from some of the rows."""
        rows = self.design(stride)
        # A row adds p(1 − p) xxᵀ / n to the Hessian, and its error is p or
        # 1 − p. A floor keeps it from vanishing where it is confidently wrong.
        errors = np.abs(self.loss.gradient(self.Y[::stride], rows @ theta))
        bends = (errors * np.maximum(1 - errors, 0.1)).reshape(len(rows), -1)
        rows *= np.sqrt(bends.mean(axis=1, keepdims=True) / len(rows))
        penalty = self.lam * (np.arange(len(theta)) < self.d)
        widest = np.clip(len(self.X), 500, 1000) if self.lam else 500
        if diagonal or self.d > widest:
            return _diagonal_inverse(rows, penalty, len(theta) > self.d)
        T = whitening(rows, penalty)
        if stride > 1 and T.shape[1] < len(theta):  # it missed a direction
            return self.inverse_curvature(theta)
        return lambda g: T @ (T.T @ g)

    def _split(self, theta: Floats) -> tuple[Floats, Floats]:
        return theta[: self.d], theta[self.d :].sum(axis=0)  # 0 if no bias.


def _diagonal_inverse(
    A: Floats, penalty: Floats, has_bias: bool
) -> Callable[[Floats], Floats]:
    """Return g ↦ H⁻¹g for H = AᵀA + diag(penalty), ignoring correlations."""
    squares, means = np.einsum("ij,ij->j", A, A), np.zeros(A.shape[1])
    if has_bias:  # a column's mean ties its weight to the bias, which is last
        means[:-1] = A[:, -1] @ A[:, :-1] / squares[-1]
    centred = np.maximum(squares - squares[-1] * means**2, CUTOFF * squares)
    bends = np.where(centred + penalty > 0, centred + penalty, np.inf)

    def solve(g: Floats) -> Floats:
        step = ((g.T - np.multiply.outer(g[-1], means)) / bends).T
        step[-1] -= means @ step
        return step

    return solve


def _minimise(
    problem: _Problem, max_iter: int, tol: float, advance: Callable[..., None]
) -> tuple[Floats, int, bool]:
    """Return the best θ found, the steps taken, and whether it converged.

    L-BFGS crawls along a narrow valley, and may take a gradient that is small
    because of its units for a minimum. So it is told the valley's rough shape.
    That changes as rows become confidently classified, so the search runs in
    rounds, and the shape is renewed before each.
    """
    theta, steps = problem.start, 0
    # One row in s can overstate the curvature by a factor of s at most, which
    # bounds the error in the test for convergence.
    stride = int(np.clip(len(problem.X) // (_SAMPLE * len(theta)), 1, 16))
    if problem.d > _MANY_COLUMNS and problem.lam > 0:
        newton = problem.inverse_curvature(theta, diagonal=True)
        path = lbfgs_steps(problem.evaluate, theta, newton)
        for step in islice(path, min(_RESCALED_STEPS, max_iter)):
            (theta, J, g), steps = step, steps + 1
            advance(loss=J)
            # Whatever the correlations, the penalty makes the curvature λ or
            # more. It spares the bias, for which the diagonal must answer.
            allowed = 2 * tol**2 * J
            is_close = bool(np.vdot(g, g) < problem.lam * allowed)
            if is_close and np.vdot(g, newton(g)) < allowed:
                return theta, steps, True
    elif stride > 1:
        theta = _start_from_sample(problem, stride)

    strides = iter([stride, stride])  # and then all the rows
    round_steps, round_tol = _FIRST_ROUND_STEPS, tol
    previous_J, was_cut_short = np.inf, False
    while True:
        J, g = problem.evaluate(theta)
        if J < _NEGLIGIBLE_LOSS:
            return theta, steps, True
        newton = problem.inverse_curvature(theta, next(strides, 1))
        excess = np.vdot(g, newton(g)) / 2  # how far J is above its floor
        is_close = bool(excess <= tol**2 * J)
        if steps >= max_iter or previous_J <= J:
            return theta, steps, is_close or bool(excess < _NEGLIGIBLE_LOSS)
        if is_close and not was_cut_short:
            return theta, steps, True

        previous_J, was_cut_short = J, False
        path = lbfgs_steps(problem.evaluate, theta, newton)
        end = min(steps + round_steps, max_iter)
        for step in path:
            (theta, J, g), steps = step, steps + 1
            advance(loss=J)
            if np.vdot(g, newton(g)) * previous_J <= (round_tol * J) ** 2:
                break
            if was_cut_short := steps == end:
                # Slow progress shows that the valley is far from round, so a
                # small gradient means less. Give it longer, and ask for more.
                round_steps, round_tol = 2 * round_steps, round_tol / 4
                strides = iter([])
                break


def _start_from_sample(problem: _Problem, stride: int) -> Floats:
    """Take a few cheap steps on a sample, which save many on all the rows."""
    theta, sample = problem.start, copy.copy(problem)
    sample.X, sample.Y = problem.X[::stride], problem.Y[::stride]
    newton = sample.inverse_curvature(theta, stride=4)
    for step in islice(lbfgs_steps(sample.evaluate, theta, newton), 5):
        theta = step[0]
    # A sample can mislead, so it must beat the start, where J is log K.
    is_better = problem.evaluate(theta)[0] < np.log(max(theta[0].size, 2))
    return theta if is_better else problem.start


def _offsets(X: Floats) -> Floats:
    """Return what to subtract from each column: zeros, if there is no need."""
    # A median is not dragged by an outlier, and is exact for a constant.
    few_rows = X[:: 1 + len(X) // 32]
    middle = (len(few_rows) - 1) // 2
    median = np.sort(few_rows, axis=0)[middle]
    # The curvature absorbs a modest offset, which saves copying X.
    spread = np.sort(np.abs(few_rows - median), axis=0)[middle]
    is_far = np.abs(median) > 10 * spread
    return median if is_far.any() else np.zeros_like(median)


def _signal_directions(X: Floats) -> Floats | None:
    """Return B such that the centred X @ B leaves X's rounding error out.

    The result is None if no direction holds only the error of an offset.
    """
    centred, means = centre(X)
    offset_norms = np.sqrt(len(X)) * np.abs(means)
    scales = column_scales(centred, offset_norms)
    has_lost_digits = scales > column_scales(centred, 0)
    if not centred[:, has_lost_digits].any():
        return None
    _, s, Vt, scales = scaled_svd(centred, offset_norms)
    return None if len(s) == X.shape[1] else Vt.T / scales[:, None]


def is_separable(X: Floats, class_index: Integers, n_classes: int) -> bool:
    """Return whether some weights help a row's own class and harm none.

    The margin of row i over class k is its own class's score less that of
    class k. It is linear in the weights V: write it aᵢₖ·V. If some V makes
    no margin negative and one positive, the loss falls for ever along V.

    Take the shortest V = Σ (1 + sᵢₖ) aᵢₖ over all s ≥ 0. None of its margins
    is negative, or raising that sᵢₖ would shorten it. And it is zero only if
    a positive combination of the margins vanishes for all weights, which
    rules separation out. So the classes are separable just when V ≠ 0.
    """
    # With orthonormal columns, a V that is not zero has length 1 or more.
    Q = X @ whitening(X)
    Y, identity = one_hot(class_index, n_classes), np.eye(n_classes)
    V = total = Q.T @ (n_classes * Y - 1)
    # Few of the sᵢₖ are positive. Lawson and Hanson's method admits the pairs
    # (i, k) one at a time, worst margin first, and keeps their a as rows.
    a, s = np.zeros((0, V.size)), np.zeros(0)
    while (length := np.linalg.norm(V)) > 0.5:
        scores = Q @ V
        margins = (Y * scores).sum(axis=1, keepdims=True) - scores
        i, k = np.unravel_index(margins.argmin(), margins.shape)
        if margins[i, k] >= -1e-11 * np.abs(scores).max():
            return True
        a = np.vstack([a, np.outer(Q[i], Y[i] - identity[k]).ravel()])
        s = np.append(s, 0)
        while True:
            best = solve_triangular(*triangular_form(a.T, -total.ravel()))
            if (best >= 0).all():
                break
            # Go towards the best s until one reaches 0, and let that pair go.
            falling = np.flatnonzero(best < 0)
            reach = s[falling] / (s - best)[falling]
            s, gone = s + reach.min() * (best - s), falling[reach.argmin()]
            a, s = np.delete(a, gone, axis=0), np.delete(s, gone)
        s, V = best, total + (best @ a).reshape(total.shape)
        if np.linalg.norm(V) >= length:  # only rounding error was left
            return True
    return False
