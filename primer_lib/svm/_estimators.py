"""The support vector classifier and regressor."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from primer_lib._base import Classifier, Estimator, Regressor
from primer_lib._numerics import linear_scores
from primer_lib._training import progress
from primer_lib._typing import ArrayLike, Floats, Integers, Labels
from primer_lib._validation import parameter
from primer_lib.kernels import (
    Kernel,
    choose_kernel,
    kernel_sums,
    require_symmetric,
)
from primer_lib.model_selection._splitters import rows_of_each
from primer_lib.svm._dual import (
    DualProblem,
    classification_problem,
    point_roles,
    regression_problem,
)
from primer_lib.svm._matrices import (
    CachedRows,
    KernelMatrix,
    LazyMatrix,
    block,
    plane_rows,
    sample_rows,
)
from primer_lib.svm._pairs import Pair, pairwise_votes, solve_stack, stacks
from primer_lib.svm._solve import (
    LARGEST_STORED,
    SOLVERS,
    Outcome,
    solve_fully,
    warn_if_indefinite,
)


@dataclass(eq=False, repr=False, kw_only=True)
class _KernelMachine(Estimator):
    """Scores that are weighted sums of a kernel at the support vectors."""

    kernel: str | Kernel = "rbf"  # `choose_kernel` checks these four
    degree: int = 3
    gamma: str | float = "scale"
    coef0: float | None = None
    tol: float = parameter(1e-3, "(0, inf)")
    max_iter: int = parameter(-1, "-1, 0, ...")
    solver: str = parameter("auto", SOLVERS)
    verbose: int = False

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

    def _matrix(self, X: Floats, most: int = LARGEST_STORED) -> KernelMatrix:
        """Return K: an array, for at most so many rows and a curved kernel."""
        kind = CachedRows if callable(self.kernel) else LazyMatrix
        K: KernelMatrix = kind(self._kernel, X - self._origin)
        if len(X) <= most and plane_rows(K) is None:
            K = np.asarray(K)
        if callable(self.kernel):
            is_whole = isinstance(K, np.ndarray)
            require_symmetric(K if is_whole else block(K, sample_rows(K)))
        return K

    def _solve(self, problem: DualProblem, verbose: int) -> Outcome:
        return solve_fully(
            problem, self.solver, self.tol, self.max_iter, verbose
        )

    def _keep(
        self,
        X: Floats,
        weights: Floats,
        outcomes: list[Outcome],
        level: float = 0.0,
        unit: float = 1.0,
    ) -> None:
        """Store each machine's weights, and its outcome in these units of y."""
        if self.kernel not in ("linear", "poly", "rbf"):
            warn_if_indefinite(LazyMatrix(self._kernel, X))
        solutions, _, found = zip(*outcomes, strict=True)
        # Each machine's w, where its solver found that more exactly than α can.
        self._found_weights = [None if w is None else unit * w for w in found]
        self.support_ = np.flatnonzero(weights.any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = weights.take(self.support_, axis=1)
        self.intercept_ = level + unit * np.array([s.b for s in solutions])
        if self._is_linear:
            self.intercept_ -= self.coef_ @ self._origin
        self.dual_objective_ = unit**2 * np.array(
            [s.objective for s in solutions]
        )
        self.duality_gap_ = unit**2 * np.array([s.gap for s in solutions])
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
        tol: How nearly the optimum must be reached: see `solve`. With five or
            more classes, "auto" first tries SMO on many small pairs at once,
            and solves those to within `tol`, not exactly.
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and labels y, of shape (n,)."""
        X, classes = self._training_data(X, y)
        self._require_two_classes()
        self._choose_kernel(X)
        if len(self.classes_) == 2:
            self._fit_one(X, 2.0 * classes - 1)
        else:
            self._fit_pairs(X, classes)
        self.n_support_ = np.bincount(
            classes[self.support_], minlength=len(self.classes_)
        )
        return self

    def _fit_one(self, X: Floats, signs: Floats) -> None:
        K = self._matrix(X)
        problem = classification_problem(K, signs, float(self.C))
        outcome = self._solve(problem, self.verbose)
        alpha, b, w = outcome.solution.alpha, outcome.solution.b, outcome.w
        self._keep(X, (alpha * signs)[None], [outcome])
        scores = K @ (alpha * signs) if w is None else (X - self._origin) @ w
        self.roles_ = point_roles(alpha, signs * (scores + b), self.C)

    def _fit_pairs(self, X: Floats, classes: Integers) -> None:
        members = rows_of_each(classes)
        pairs = list(combinations(range(len(members)), 2))
        solved = self._solve_pairs(X, classes, members)
        outcomes = dict(progress(solved, self.verbose, "machine", len(pairs)))
        weights = np.zeros((len(pairs), len(X)))
        for c, (first, second) in zip(weights, pairs, strict=True):
            alpha = outcomes[first, second].solution.alpha
            c[members[first]] = -alpha[: len(members[first])]
            c[members[second]] = alpha[len(members[first]) :]
        self._keep(X, weights, [outcomes[pair] for pair in pairs])

    def _solve_pairs(
        self, X: Floats, classes: Integers, members: list[Integers]
    ) -> Iterator[tuple[Pair, Outcome]]:
        """Yield each pair's outcome, with its α in order of class."""
        C, sizes = float(self.C), [len(rows) for rows in members]
        unsolved = set(combinations(range(len(members)), 2))
        for stack in stacks(sizes) if self.solver in ("auto", "smo") else []:
            rows = np.concatenate([members[k] for k in np.unique(stack)])
            K = np.asarray(self._matrix(X[rows]))
            settings = C, self.tol, int(self.max_iter), self._is_linear
            for pair, solution in solve_stack(
                K, classes[rows], stack, *settings
            ):
                unsolved.remove(pair)
                yield pair, Outcome(solution, True, None)
        for first, second in sorted(unsolved):
            rows = np.concatenate([members[first], members[second]])
            signs = np.where(classes[rows] == second, 1.0, -1.0)
            problem = classification_problem(self._matrix(X[rows]), signs, C)
            yield (first, second), self._solve(problem, verbose=0)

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
    solve its dual, which `regression_problem` builds. The other parameters
    are those of `SVC`, and so are the other attributes, for one machine.

    Args:
        C: The price of a unit of error beyond the tube, in the units of y.
            "scale" means the spread of y: its standard deviation, after any
            wild values have been clipped.
        epsilon: The tube's half-width ε, in the units of y. "scale" means a
            tenth of the spread of y.
        tol: How nearly the optimum must be reached, when y is measured in
            units of its spread: see `solve`.

    Attributes:
        C_: The C that was used, as a number.
        epsilon_: The ε that was used, as a number.
        n_support_: The number s of rows that have α ≠ α*, of shape (1,).
        dual_coef_: Their α − α*, of shape (1, s).
        roles_: Where each row lies relative to the tube: "inside" (no
            weight), "on edge", or "outside" (a weight of ±C).

    Differences from scikit-learn:
        By default `C` and `epsilon` follow the spread of y, where
        scikit-learn's are 1 and 0.1 in any units, and `tol` always does.
        `C_` and `epsilon_` are ours, and `n_iter_` is an array. The rest
        differs as `SVC` does with two classes.
    """

    C: float | str = parameter("scale", "(0, inf)")
    epsilon: float | str = parameter("scale", "[0, inf)")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        self._choose_kernel(X)
        level = np.median(y)
        spread = _spread(y - level)
        C = spread if self.C == "scale" else float(self.C)
        is_scaled = self.epsilon == "scale"
        epsilon = spread / 10 if is_scaled else float(self.epsilon)
        # Most rows will be support vectors, and so most of K will be needed.
        K = self._matrix(X, most=2_500)
        # A shift of y moves only b, and a change of its unit multiplies C, ε,
        # α and b alike. So the solver can always work on a standard target.
        problem = regression_problem(
            K, (y - level) / spread, C / spread, epsilon / spread
        )
        outcome = self._solve(problem, self.verbose)
        # In this order, a multiplier at its bound stays there exactly.
        alpha, alpha_star = (
            outcome.solution.alpha.reshape(2, -1) / problem.C * C
        )
        weights = alpha - alpha_star
        self._keep(X, weights[None], [outcome], level, spread)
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
