"""The support vector regressor."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import require_at_most
from primer_lib._base import Regressor
from primer_lib._kernel_choice import Kernel
from primer_lib._parameters import require_choice, require_number
from primer_lib._typing import Floats, Integers
from primer_lib.svm._machine import KernelMachine
from primer_lib.svm._problem import regression_problem
from primer_lib.svm._solve import Outcome

# The objective is in the square of the target's unit.
_LARGEST_TARGET = 1e140


class SVR(Regressor, KernelMachine):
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
        precomputed kernels. Targets beyond 1e140 are refused.
    """

    def __init__(
        self,
        *,
        C: float | str = "scale",
        epsilon: float | str = "scale",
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
        self.epsilon = epsilon
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.solver = solver
        self.verbose = verbose

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle. One without `C_` was fitted with plain numbers."""
        if "dual_coef_" in state:
            state = {"C_": state["C"], "epsilon_": state["epsilon"]} | state
        super().__setstate__(state)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        require_at_most("y", y, _LARGEST_TARGET)
        self._choose_kernel(X)
        level = np.median(y)
        spread = _spread(y - level)
        C = _number("C", self.C, "(0, inf)", spread)
        epsilon = _number("epsilon", self.epsilon, "[0, inf)", spread / 10)
        # A shift of y moves only b, and a change of its unit multiplies C, ε,
        # α and b alike. So the solver can always work on a standard target.
        problem = regression_problem(
            self._matrix(X), (y - level) / spread, C / spread, epsilon / spread
        )
        found, converged, w = self._solve(problem, self.verbose)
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


def _number(
    name: str, setting: float | str, interval: str, scaled: float
) -> float:
    """Return the number that was given, or `scaled` in place of "scale"."""
    if isinstance(setting, str):
        require_choice(name, setting, ["scale"])
        return scaled
    require_number(name, setting, interval)
    return float(setting)
