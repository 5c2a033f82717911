"""The support vector classifier."""

from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._base import Classifier
from primer_lib._kernel_choice import Kernel
from primer_lib._parameters import require_integer
from primer_lib._progress import progress
from primer_lib._typing import Floats, Labels
from primer_lib.svm._machine import KernelMachine
from primer_lib.svm._optimality import point_roles
from primer_lib.svm._problem import classification_problem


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
    scores = _checked_scores(scores, n_classes)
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


def _checked_scores(scores: ArrayLike, n_classes: int) -> Floats:
    require_integer("n_classes", n_classes, at_least=2)
    table = np.asarray(scores, dtype=np.float64)
    pairs = n_classes * (n_classes - 1) // 2
    if table.shape[1:] != (pairs,):
        raise ValueError(
            f"For {n_classes} classes, scores must have shape (m, {pairs}): "
            f"a column for each pair. Got {table.shape}."
        )
    if not np.isfinite(table).all():
        raise ValueError("The scores contain NaN or infinity.")
    return table


class SVC(Classifier, KernelMachine):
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

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Kernel = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float | None = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        solver: str = "auto",
        verbose: int = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.solver = solver
        self.verbose = verbose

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
        for machine, pair in enumerate(bar):
            rows = np.isin(classes, pair)
            signs = np.where(classes[rows] == pair[1], 1.0, -1.0)
            K = self._matrix(X[rows])
            problem = classification_problem(K, signs, self.C)
            outcomes.append(self._solve(problem, self.verbose and has_one))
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
