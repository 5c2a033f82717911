"""What the support vector classifier and regressor share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from primer_lib._base import Estimator
from primer_lib._kernel_choice import Kernel, choose_kernel, kernel_sums
from primer_lib._progress import require_verbose
from primer_lib._scores import linear_scores
from primer_lib._typing import Floats
from primer_lib.svm._matrices import KernelMatrix, kernel_matrix
from primer_lib.svm._problem import DualProblem
from primer_lib.svm._solve import Outcome, solve_fully


class KernelMachine(Estimator):
    """Scores that are weighted sums of a kernel at the support vectors."""

    kernel: str | Kernel
    gamma: str | float
    degree: int
    coef0: float | None
    solver: str
    tol: float
    max_iter: int
    verbose: int
    # Each machine's w, where its solver found that more exactly than α can.
    _found_weights: Sequence[Floats | None] = ()

    def _choose_kernel(self, X: Floats) -> None:
        """Fix the kernel, and the origin that its rows are measured from."""
        require_verbose(self.verbose)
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
        return kernel_matrix(self._kernel, X - self._origin)

    def _solve(self, problem: DualProblem, verbose: int) -> Outcome:
        return solve_fully(
            problem, self.solver, self.tol, self.max_iter, verbose
        )

    def _keep(
        self, X: Floats, weights: Floats, outcomes: list[Outcome]
    ) -> None:
        """Store the fit, from `weights` with one row for each machine."""
        solutions = [outcome.solution for outcome in outcomes]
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
        check_is_fitted(self)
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
