"""Score each feature alone against the target, and keep the best."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Transformer
from primer_lib._numerics import centre, is_constant, norm
from primer_lib._typing import ArrayLike, Booleans, Floats, Integers, Labels
from primer_lib._validation import checked, parameter, warn

__all__ = ["SelectKBest", "f_classif", "f_regression"]


@checked(valid.a_target_each, X="n d")
def f_classif(X: Floats, y: Labels) -> tuple[Floats, Floats]:
    """Score each feature by how far apart the K classes lie in it.

    With mᵢ the feature's mean in the class of row i, and x̄ its overall mean::

        F = [Σ (mᵢ − x̄)² / (K − 1)] / [Σ (xᵢ − mᵢ)² / (n − K)]

    Returns:
        F and its p-value, each of shape (d,). A constant feature scores 0.
    """
    classes, index = np.unique(valid.class_labels("y", y), return_inverse=True)
    n, K = len(X), len(classes)
    if not 2 <= K < n:
        raise ValueError(
            "f_classif needs two or more classes, and more rows than "
            f"classes; got {K} class(es) in {n} sample(s)."
        )
    x = _unit_deviations(X)
    means = np.array([x[index == k].mean(axis=0) for k in range(K)])[index]
    between = (means**2).sum(axis=0)
    within = ((x - means) ** 2).sum(axis=0)
    return _f_test(between, K - 1, within, n - K)


def f_regression(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Score each feature by its correlation r with a numerical target.

    The score is F = (n − 2) r² / (1 − r²).

    Returns:
        F and its p-value, each of shape (d,). A constant feature scores 0,
        and so does every feature if the target is constant.
    """
    rows, targets = valid.table("X", X), valid.flat("y", valid.in_range("y", y))
    valid.require_same_length(rows, targets)
    if (n := len(rows)) < 3:
        raise ValueError(f"f_regression needs 3 rows; got {n} sample(s).")
    x, target = _unit_deviations(rows), _unit_deviations(targets)
    r = target @ x
    unexplained = 1 - r**2
    # Near r = ±1 that loses its digits, and the squared residuals do not.
    near = unexplained < 0.5
    unexplained[near] = norm(r[near] * x[:, near] - target[:, None]) ** 2
    return _f_test(r**2, 1, unexplained, n - 2)


def _unit_deviations(X: Floats) -> Floats:
    """Centre each column and give it length 1, or 0 if it is constant."""
    x, mean = centre(X)
    x /= np.where(is_constant(x, mean), np.inf, norm(x))
    return x


def _f_test(
    explained: Floats, explained_df: int, left: Floats, left_df: int
) -> tuple[Floats, Floats]:
    """Compare two sums of squares, each per degree of freedom."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (explained / explained_df) / (left / left_df)
    F = np.where(explained > 0, ratio, 0.0)
    return F, _f_tail(explained_df, left_df, F)


def _f_tail(m: int, n: int, F: Floats) -> Floats:
    """Return the chance of F or more, with m and n degrees of freedom.

    It is the incomplete beta function I(x; n/2, m/2), at x = n / (n + mF).
    """
    with np.errstate(divide="ignore"):
        x, rest = 1 / (1 + m * F / n), 1 / (1 + n / (m * F))
    # The series is quick below its mean, and I(x; a, b) = 1 − I(1 − x; b, a).
    low = x < (n + 2) / (n + m + 4)
    p = np.empty(len(F))
    p[low] = _incomplete_beta(x[low], n / 2, m / 2)
    p[~low] = 1 - _incomplete_beta(rest[~low], m / 2, n / 2)
    return p


def _incomplete_beta(x: Floats, a: float, b: float) -> Floats:
    """Return I(x; a, b), from its continued fraction 1 + d₁/(1 + d₂/...)."""
    fraction = np.ones(len(x))
    for k in reversed(range(100 + int(math.sqrt(max(a, b))))):
        even = (k + 1) * (b - k - 1) / (a + 2 * k + 1) / (a + 2 * k + 2)
        odd = -(a + k) * (a + b + k) / (a + 2 * k) / (a + 2 * k + 1)
        fraction = 1 + odd * x / (1 + even * x / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    with np.errstate(divide="ignore"):
        log_front = a * np.log(x) + b * np.log1p(-x) - log_beta
    return np.exp(log_front) / (a * fraction)


@dataclass(eq=False, repr=False)
class SelectKBest(Transformer):
    """Keep the k features that score highest, in their original order.

    It looks at the target, so it belongs inside a pipeline.

    Args:
        score_func: A function of X and y that returns a score for each
            feature, or a pair of scores and p-values: `f_classif` for
            labels, and `f_regression` for numbers.
        k: How many features to keep, or "all". Among equal scores, later
            columns win. If X has fewer, it warns and keeps them all.

    Attributes:
        scores_: The score of each feature, of shape (d,).
        pvalues_: Their p-values, or None if `score_func` gives none.

    Differences from scikit-learn:
        `k` cannot be 0, and the output is float64. A score of NaN is an
        error. `f_classif` refuses a continuous target, and scores a
        constant feature 0 where scikit-learn gives NaN.
    """

    score_func: Callable[..., Any] = f_classif
    _: KW_ONLY
    k: int | Literal["all"] = parameter(10, "1, 2, ...", "all")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Score the features of X, of shape (n, d), against y."""
        rows = self._training_rows(X)
        targets = self._targets(rows, y, valid.any_labels)
        if not callable(self.score_func):
            raise ValueError(
                f"score_func must be a function; got {self.score_func!r}."
            )
        d = rows.shape[1]
        result = self.score_func(rows, targets)
        scores, p = result if isinstance(result, tuple) else (result, None)
        scores = np.array(scores, dtype=np.float64)
        if scores.shape != (d,) or np.isnan(scores).any():
            raise ValueError(
                f"score_func must give each of the {d} features one score "
                f"that is not NaN; got {scores!r}."
            )
        k = d if self.k == "all" else int(self.k)
        if k > d:
            warn(f"k is {k}, but X has only {d} features: all are kept.")
        self.scores_, self.pvalues_ = scores, p
        self._kept = np.sort(np.argsort(scores, kind="stable")[-k:])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the chosen columns of X, of shape (n, k)."""
        return self._query_rows(X)[:, self._kept]

    def get_support(self, indices: bool = False) -> Booleans | Integers:
        """Return a mask of the chosen columns, or else their numbers."""
        self._require_fit()
        mask = np.isin(np.arange(self.n_features_in_), self._kept)
        return np.flatnonzero(mask) if indices else mask

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the names of the chosen columns."""
        return self._input_names(input_features)[self._kept]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
