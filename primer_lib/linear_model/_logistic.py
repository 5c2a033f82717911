"""Logistic regression for two classes, and softmax regression for more."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from primer_lib._base import Classifier
from primer_lib._parameters import require_flag, require_integer, require_number
from primer_lib._progress import progress_bar, require_verbose
from primer_lib._scores import (
    class_probabilities,
    flat_if_single,
    likeliest_class,
    linear_scores,
)
from primer_lib._typing import Floats, Labels
from primer_lib.activations import one_hot
from primer_lib.linear_model._logistic_solver import CrossEntropyProblem, solve
from primer_lib.linear_model._separability import is_separable
from primer_lib.losses import BinaryCrossEntropy, CategoricalCrossEntropy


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


class LogisticRegression(Classifier):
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
        The solver works in variables that undo the units, offsets and (for
        up to 500 features) correlations of the columns. It reaches the same
        minimum without scaled data, and `tol` does not depend on the units.
        That is a stricter test, so `max_iter` defaults to 1000, not 100.

        With `C=np.inf` and separable classes there is no minimum, and `fit`
        says so in a `ConvergenceWarning`. With `C=np.inf` and dependent
        columns there are many, and it may find another, with the same
        probabilities on the training rows.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        verbose: int = False,
    ) -> None:
        self.C = C
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, shape (n, d), and their labels y."""
        require_number("C", self.C, "(0, inf]")
        require_number("tol", self.tol, "[0, inf)")
        require_flag("fit_intercept", self.fit_intercept)
        require_integer("max_iter", self.max_iter)
        require_verbose(self.verbose)
        X, class_index = self._training_data(X, y)
        self._require_two_classes()

        K, lam = len(self.classes_), 1 / (len(X) * float(self.C))
        problem = CrossEntropyProblem(
            logistic_objective if K == 2 else softmax_objective,
            X,
            class_index.astype(float) if K == 2 else one_hot(class_index, K),
            lam,
            bool(self.fit_intercept),
        )
        with progress_bar(self.max_iter, self.verbose, "step") as advance:
            theta, steps, converged = solve(
                problem, self.max_iter, self.tol, advance
            )
        w, b = problem.weights_and_bias(theta)
        self.coef_, self.intercept_ = np.atleast_2d(w.T), np.atleast_1d(b)
        self.n_iter_ = np.array([steps])

        if lam == 0 and is_separable(problem.design(), class_index, K):
            _warn(
                "The classes are linearly separable, wholly or in part, so "
                "with C=inf the loss has no minimum: it keeps falling as the "
                "weights grow, and their size means nothing. Use a finite C."
            )
        elif not converged and steps >= self.max_iter:
            _warn(
                f"L-BFGS did not converge in max_iter={self.max_iter} steps. "
                "Raise max_iter, or lower C."
            )
        elif not converged:
            _warn(
                "Rounding error stopped L-BFGS short of the minimum. Remove "
                "nearly dependent columns, or standardise X, or lower C."
            )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the scores: shape (n,) for two classes, else (n, K)."""
        rows = self._query_rows(X)
        return flat_if_single(linear_scores(rows, self.coef_, self.intercept_))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each of `classes_`, shape (n, K)."""
        return class_probabilities(self.decision_function(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the likeliest label of each row; a tie goes to the first."""
        best = likeliest_class(self.decision_function(X))
        return self.classes_[best]


def _warn(message: str) -> None:
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
