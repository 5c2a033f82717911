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

# Whitening d columns costs d³, so wider data is only rescaled.
_MOST_COLUMNS_TO_WHITEN = 500
# A smaller loss, or fall in the loss, is lost in rounding.
_NEGLIGIBLE_LOSS = 1e-14
_FIRST_ROUND_STEPS = 15
# The rows, for each column, that give a first idea of the curvature.
_SAMPLE = 40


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
        n_features_in_: The number of columns d.
        feature_names_in_: The names of the columns, if X had any.

    Differences from scikit-learn:
        The solver is given a rough curvature, which undoes the units and (for
        up to 500 features) correlations of the columns. It reaches the same
        minimum without scaled data, and `tol` does not depend on the units.
        That is a stricter test, so `max_iter` defaults to 1000, not 100.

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
        self, theta: Floats, stride: int
    ) -> Callable[[Floats], Floats]:
        """Return g ↦ H⁻¹g, for a rough Hessian H of J from some of the rows."""
        rows = self.design(stride)
        # A row adds p(1 − p) xxᵀ / n to the Hessian. Half its error is as
        # large on average, and does not vanish where it is confidently wrong.
        errors = np.abs(self.loss.gradient(self.Y[::stride], rows @ theta))
        errors = errors.reshape(len(rows), -1).max(axis=1, keepdims=True)
        rows *= np.sqrt(errors / (2 * len(rows)))
        penalty = self.lam * (np.arange(len(theta)) < self.d)
        if self.d > _MOST_COLUMNS_TO_WHITEN:
            diagonal = np.einsum("ij,ij->j", rows, rows) + penalty
            return lambda g: (g.T / np.where(diagonal > 0, diagonal, np.inf)).T
        T = whitening(np.vstack([rows, np.diag(np.sqrt(penalty))]))
        if stride > 1 and T.shape[1] < len(theta):  # it missed a direction
            return self.inverse_curvature(theta, stride=1)
        return lambda g: T @ (T.T @ g)

    def _split(self, theta: Floats) -> tuple[Floats, Floats]:
        return theta[: self.d], theta[self.d :].sum(axis=0)  # 0 if no bias.


def _minimise(
    problem: _Problem, max_iter: int, tol: float, advance: Callable[..., None]
) -> tuple[Floats, int, bool]:
    """Return the best θ found, the steps taken, and whether it converged.

    L-BFGS crawls along a narrow valley, and may take a gradient that is small
    because of its units for a minimum. So it is told the valley's rough shape.
    That changes as rows become confidently classified, so the search runs in
    rounds, and the shape is renewed before each.
    """
    theta, steps, round_steps = problem.start, 0, _FIRST_ROUND_STEPS
    previous_J, round_tol, was_cut_short = np.inf, tol, False
    # One row in s can overstate the curvature by a factor of s at most, which
    # bounds the error in the test for convergence.
    stride = int(np.clip(len(problem.X) // (_SAMPLE * len(theta)), 1, 16))
    strides = iter([stride, stride])  # and then all the rows
    if stride > 1:  # a few cheap steps on a sample save many on all the rows
        sample = copy.copy(problem)
        sample.X, sample.Y = problem.X[::stride], problem.Y[::stride]
        newton = sample.inverse_curvature(theta, stride=1)
        for step in islice(lbfgs_steps(sample.evaluate, theta, newton), 5):
            theta = step[0]
        # A sample can mislead, so it must beat the start, where J is log K.
        if not problem.evaluate(theta)[0] < np.log(max(theta[0].size, 2)):
            theta = problem.start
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


def _signal_directions(X: Floats) -> Floats | None:
    """Return B such that the centred X @ B leaves X's rounding error out.

    A direction in which only that error varies is a column of zeros in B.
    The result is None if no offset is large enough to have caused one.
    """
    centred, means = centre(X)
    scales = column_scales(centred, np.sqrt(len(X)) * np.abs(means))
    has_lost_digits = scales > column_scales(centred, 0)
    if not (has_lost_digits & centred.any(axis=0)).any():
        return None
    _, s, Vt = np.linalg.svd(centred / scales, full_matrices=False)
    return None if s[-1] > CUTOFF else Vt.T * (s > CUTOFF) / scales[:, None]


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
