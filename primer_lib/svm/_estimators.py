"""The support vector classifier and regressor."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Classifier, Estimator, Regressor
from primer_lib._numerics import linear_scores
from primer_lib._training import progress
from primer_lib._typing import ArrayLike, Floats, Integers, Labels
from primer_lib._validation import checked, parameter
from primer_lib.kernels import (
    Kernel,
    choose_kernel,
    kernel_sums,
    require_symmetric,
)
from primer_lib.svm._dual import (
    classification_problem,
    point_roles,
    regression_problem,
)
from primer_lib.svm._matrices import KernelMatrix, kernel_matrix, sample_block
from primer_lib.svm._solve import Outcome, solve_fully


def _require_pairs(scores: Floats, n_classes: int) -> None:
    pairs = n_classes * (n_classes - 1) // 2
    if scores.shape[1:] != (pairs,):
        raise ValueError(
            f"For {n_classes} classes, scores must have shape (m, {pairs}): "
            f"a column for each pair. Got {scores.shape}."
        )


@checked(_require_pairs, scores=valid.finite, n_classes="2, 3, ...")
def pairwise_votes(scores: Floats, n_classes: int) -> Floats:
    """Turn the scores of all pairs of classes into votes for each class.

    Args:
        scores: f(x) for m rows, with a column for each pair (0, 1), (0, 2),
            ..., (1, 2), ... A positive score favours the pair's second class.
        n_classes: The number of classes.

    Returns:
        The contests that each class won, of shape (m, n_classes), plus a
        fraction that breaks ties by total score.
    """
    votes = np.zeros((len(scores), n_classes))
    total = np.zeros_like(votes)
    pairs = combinations(range(n_classes), 2)
    for (first, second), score in zip(pairs, scores.T, strict=True):
        votes[:, first] += score <= 0
        votes[:, second] += score > 0
        total[:, first] -= score
        total[:, second] += score
    # The fraction lies within ±1/3, so it cannot overturn a whole vote.
    return votes + total / (3 * (np.abs(total) + 1))


class _KernelMachine(Estimator):
    """Scores that are weighted sums of a kernel at the support vectors.

    `choose_kernel` and `solve_fully` check the settings that they are given.
    """

    kernel: str | Kernel
    degree: int
    gamma: str | float
    coef0: float | None
    tol: float
    max_iter: int
    solver: str
    verbose: int

    def _choose_kernel(self, X: Floats) -> None:
        """Fix the kernel, and the origin that its rows are measured from."""
        coef0 = self.coef0
        if coef0 is None:
            # Without lower powers, a quadratic in centred rows could not
            # tell one side of the mean from the other.
            coef0 = float(self.kernel == "poly" and self.gamma == "scale")
        self._kernel = choose_kernel(
            X, self.kernel, self.gamma, self.degree, coef0
        )
        # A plane's fit is the same from any origin, but rounding error is not.
        self._is_linear = self.kernel == "linear"
        self._origin = X.mean(axis=0) if self._is_linear else 0.0

    def _matrix(self, X: Floats) -> KernelMatrix:
        K = kernel_matrix(self._kernel, X - self._origin)
        if callable(self.kernel):
            is_whole = isinstance(K, np.ndarray)
            require_symmetric(K if is_whole else sample_block(K))
        return K

    def _keep(
        self, X: Floats, weights: Floats, outcomes: list[Outcome]
    ) -> None:
        """Store the fit, from `weights` with one row for each machine."""
        solutions = [outcome.solution for outcome in outcomes]
        # Each machine's w, where its solver found that more exactly than α can.
        self._found_weights = [outcome.w for outcome in outcomes]
        self.support_ = np.flatnonzero(weights.any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = weights[:, self.support_]
        self.intercept_ = np.array([s.b for s in solutions])
        if self._is_linear:
            self.intercept_ -= self.coef_ @ self._origin
        self.dual_objective_ = np.array([s.objective for s in solutions])
        self.duality_gap_ = np.array([s.gap for s in solutions])
        self.n_iter_ = np.array([s.n_iter for s in solutions])

    @property
    def coef_(self) -> Floats:
        """The weights w of each machine, for the linear kernel only."""
        self._require_fit()
        if not self._is_linear:
            raise AttributeError("coef_ exists only for the linear kernel.")
        # Since Σ αy = 0, the origin drops out.
        W = self.dual_coef_ @ (self.support_vectors_ - self._origin)
        for machine, w in enumerate(self._found_weights):
            if w is not None:
                W[machine] = w
        return W

    def _scores(self, X: ArrayLike) -> Floats:
        """Return f(x) for each row and machine."""
        rows = self._query_rows(X)
        if self._is_linear:
            return linear_scores(rows, self.coef_, self.intercept_)
        support, weights = self.support_vectors_, self.dual_coef_.T
        sums = kernel_sums(self._kernel, rows, support, weights)
        return sums + self.intercept_


@dataclass(eq=False, repr=False, kw_only=True)
class SVC(Classifier, _KernelMachine):
    """Classify by the sign of f(x) = Σ αᵢyᵢ k(xᵢ, x) + b.

    The multipliers α maximise Σᵢ αᵢ − ½ Σᵢⱼ αᵢαⱼ yᵢyⱼ k(xᵢ, xⱼ), subject to
    0 ≤ α ≤ C and α·y = 0, where y is +1 for the later class and −1 for the
    earlier. With more than two classes, one such machine is fitted to each
    pair, in the order of `pairwise_votes`, and the machines vote.

    Args:
        C: The price of a unit of slack. A small C widens the margin.
        kernel: "linear", "poly", "rbf" or "sigmoid", as in
            `primer_lib.kernels`; or a symmetric function that takes tables
            of shapes (m, d) and (n, d), and returns shape (m, n).
        degree: The power in the polynomial kernel.
        gamma: The γ of the polynomial, RBF and sigmoid kernels. "scale"
            means 1 / Σⱼ Var(xⱼ), with the rows measured from their mean, so
            that no column's origin matters. "auto" means 1/d.
        coef0: The constant in the polynomial and sigmoid kernels. None means
            0, except that the polynomial with gamma="scale" takes 1, and so
            has every power up to `degree`.
        tol: How nearly the optimum must be reached: see `solve`.
        max_iter: The most steps, or −1 for a limit that suits the solver.
        solver: "auto", "smo", "interior-point" or "ascent": see `solve`.
        verbose: Whether to show a progress bar.

    Attributes:
        classes_: The labels, sorted.
        support_: The indices of the s rows that have α > 0 in any machine.
        support_vectors_: Those rows, of shape (s, d).
        n_support_: How many of them each class has.
        dual_coef_: αy for each machine and support vector: (machines, s).
        intercept_: The b of each machine.
        dual_objective_: The dual objective that each machine reached.
        duality_gap_: For each machine, a bound on how far that is from the
            optimum, if the kernel is positive semidefinite.
        n_iter_: The steps that each machine's solver took.
        roles_: With two classes, each row's role, from `point_roles`.

    Differences from scikit-learn:
        `gamma="scale"` is scikit-learn's on centred columns, and with it the
        polynomial's `coef0` is 1 unless given. `solver`, `dual_objective_`,
        `duality_gap_` and `roles_` are ours. `max_iter=-1` is a generous
        limit, not the absence of one. `support_` is in row order, not grouped
        by class. With more than two classes, `dual_coef_` has a row for each
        pair, `coef_` and `intercept_` have the opposite sign, and tied votes
        go to the larger total score, as with `break_ties=True`. `coef0` may be
        negative only for the sigmoid kernel, and an indefinite kernel brings a
        warning. There are no probabilities, weights for rows or classes,
        precomputed kernels, or settings of LIBSVM such as `cache_size`.
    """

    C: float = parameter(1.0, "(0, inf)")
    kernel: str | Kernel = "rbf"
    degree: int = 3
    gamma: str | float = "scale"
    coef0: float | None = None
    tol: float = 1e-3
    max_iter: int = -1
    solver: str = "auto"
    verbose: int = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and labels y, of shape (n,)."""
        X, classes = self._training_data(X, y)
        self._require_two_classes()
        self._choose_kernel(X)
        pairs = list(combinations(range(len(self.classes_)), 2))
        weights = np.zeros((len(pairs), len(X)))
        outcomes = []
        # The bar counts the machines, or the steps of an only machine.
        has_one = len(pairs) == 1
        bar = progress(pairs, self.verbose and not has_one, "machine")
        settings = (
            self.solver,
            self.tol,
            self.max_iter,
            self.verbose and has_one,
        )
        for machine, pair in enumerate(bar):
            rows = np.isin(classes, pair)
            signs = np.where(classes[rows] == pair[1], 1.0, -1.0)
            K = self._matrix(X[rows])
            problem = classification_problem(K, signs, float(self.C))
            outcomes.append(solve_fully(problem, *settings))
            weights[machine, rows] = outcomes[-1].solution.alpha * signs
        self._keep(X, weights, outcomes)
        self.n_support_ = np.bincount(
            classes[self.support_], minlength=len(self.classes_)
        )
        if has_one:
            solution, _, w = outcomes[0]
            scores = K @ weights[0] if w is None else (X - self._origin) @ w
            margins = signs * (scores + solution.b)
            self.roles_ = point_roles(solution.alpha, margins, self.C)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return f(x), shape (m,); or for K > 2 classes the votes, (m, K)."""
        scores = self._scores(X)
        if len(self.classes_) == 2:
            return scores[:, 0]
        return pairwise_votes(scores, len(self.classes_))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the label of each row, of shape (m,)."""
        votes = pairwise_votes(self._scores(X), len(self.classes_))
        return self.classes_[votes.argmax(axis=1)]


@dataclass(eq=False, repr=False, kw_only=True)
class SVR(Regressor, _KernelMachine):
    """Predict f(x) = Σ (αᵢ − αᵢ*) k(xᵢ, x) + b, ignoring errors up to ε.

    f minimises ½‖w‖² + C Σᵢ max(0, abs(yᵢ − f(xᵢ)) − ε). The multipliers
    solve its dual, which `regression_problem` builds.

    Args:
        C: The price of a unit of error beyond the tube, in the units of y.
            "scale" means the spread of y: its standard deviation, after any
            wild values have been clipped.
        epsilon: The tube's half-width ε, in the units of y. "scale" means a
            tenth of the spread of y.
        kernel: "linear", "poly", "rbf" or "sigmoid", as in
            `primer_lib.kernels`; or a symmetric function that takes tables
            of shapes (m, d) and (n, d), and returns shape (m, n).
        degree: The power in the polynomial kernel.
        gamma: The γ of the polynomial, RBF and sigmoid kernels. "scale"
            means 1 / Σⱼ Var(xⱼ), with the rows measured from their mean, so
            that no column's origin matters. "auto" means 1/d.
        coef0: The constant in the polynomial and sigmoid kernels. None means
            0, except that the polynomial with gamma="scale" takes 1, and so
            has every power up to `degree`.
        tol: How nearly the optimum must be reached, when y is measured in
            units of its spread: see `solve`.
        max_iter: The most steps, or −1 for a limit that suits the solver.
        solver: "auto", "smo", "interior-point" or "ascent": see `solve`.
        verbose: Whether to show a progress bar.

    Attributes:
        C_: The C that was used, as a number.
        epsilon_: The ε that was used, as a number.
        support_: The indices of the s rows that have α ≠ α*.
        support_vectors_: Those rows, of shape (s, d).
        n_support_: s, of shape (1,).
        dual_coef_: Their α − α*, of shape (1, s).
        intercept_: b, of shape (1,).
        dual_objective_: The dual objective reached, of shape (1,).
        duality_gap_: A bound on how far that is from the optimum, if the
            kernel is positive semidefinite: shape (1,).
        n_iter_: The steps that the solver took, of shape (1,).
        roles_: Where each row lies relative to the tube: "inside" (no
            weight), "on edge", or "outside" (a weight of ±C).

    Differences from scikit-learn:
        By default `C` and `epsilon` follow the spread of y, where
        scikit-learn's are 1 and 0.1 in any units, and `tol` always does.
        `gamma="scale"` is scikit-learn's on centred columns, and with it the
        polynomial's `coef0` is 1 unless given. `solver`, `C_`, `epsilon_`,
        `dual_objective_`, `duality_gap_` and `roles_` are ours. `max_iter=-1`
        is a generous limit, not the absence of one. `n_iter_` is an array.
        `coef0` may be negative only for the sigmoid kernel, and an indefinite
        kernel brings a warning. There are no weights for rows, or
        precomputed kernels.
    """

    C: float | str = parameter("scale", "(0, inf)")
    epsilon: float | str = parameter("scale", "[0, inf)")
    kernel: str | Kernel = "rbf"
    degree: int = 3
    gamma: str | float = "scale"
    coef0: float | None = None
    tol: float = 1e-3
    max_iter: int = -1
    solver: str = "auto"
    verbose: int = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        self._choose_kernel(X)
        level = np.median(y)
        spread = _spread(y - level)
        C = spread if self.C == "scale" else float(self.C)
        is_scaled = self.epsilon == "scale"
        epsilon = spread / 10 if is_scaled else float(self.epsilon)
        # A shift of y moves only b, and a change of its unit multiplies C, ε,
        # α and b alike. So the solver can always work on a standard target.
        problem = regression_problem(
            self._matrix(X), (y - level) / spread, C / spread, epsilon / spread
        )
        settings = self.solver, self.tol, self.max_iter, self.verbose
        found, converged, w = solve_fully(problem, *settings)
        solution = found._replace(
            alpha=found.alpha / problem.C * C,  # so that a bound stays exact
            b=found.b * spread + level,
            objective=found.objective * spread**2,
            gap=found.gap * spread**2,
        )
        alpha, alpha_star = solution.alpha.reshape(2, -1)
        weights = alpha - alpha_star
        w = None if w is None else w * spread
        self._keep(X, weights[None], [Outcome(solution, converged, w)])
        self.C_, self.epsilon_ = C, epsilon
        self.roles_ = np.select(
            [weights == 0, np.abs(weights) < C],
            ["inside", "on edge"],
            default="outside",
        )
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return f(x) for each row, of shape (m,)."""
        return self._scores(X)[:, 0]

    @property
    def n_support_(self) -> Integers:
        """The number of support vectors, of shape (1,)."""
        return np.array([len(self.support_)])


def _spread(deviations: Floats) -> float:
    """Return the standard deviation of y, given y less its median; or 1.

    One slip of the keyboard must not widen the tube until it holds all the
    other rows, so the few targets that lie far beyond the rest are clipped.
    """
    sizes = np.abs(deviations[deviations != 0])
    if not len(sizes):
        return 1.0
    usual = np.quantile(sizes, 0.95, method="lower")
    return float(usual * np.clip(deviations / usual, -5, 5).std())
