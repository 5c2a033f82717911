"""Score each feature alone against the target, and keep the best."""

import warnings
from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_is_fitted,
    check_X_y,
)

from primer_lib._arrays import (
    require_no_dates,
    require_unmixed_labels,
    summable,
)
from primer_lib._base import Estimator
from primer_lib._centring import centre, is_constant
from primer_lib._parameters import require_integer
from primer_lib._typing import Booleans, Floats, Integers, Labels

__all__ = ["SelectKBest", "f_classif", "f_regression"]


def f_classif(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Score each feature by how far apart the K classes lie in it.

    With mᵢ the feature's mean in the class of row i, and x̄ its overall mean::

        F = [Σ (mᵢ − x̄)² / (K − 1)] / [Σ (xᵢ − mᵢ)² / (n − K)]

    Returns:
        F and its p-value, each of shape (d,). A constant feature scores 0.
    """
    require_unmixed_labels("y", y)
    require_no_dates("X", X)
    rows, labels = check_X_y(X, y, dtype=np.float64)
    check_classification_targets(labels)
    classes, index = np.unique(labels, return_inverse=True)
    n, K = len(rows), len(classes)
    if not 2 <= K < n:
        raise ValueError(
            "f_classif needs two or more classes, and more rows than "
            f"classes; got {K} class(es) in {n} sample(s)."
        )
    x = _unit_deviations(rows)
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
    require_no_dates("X", X)
    require_no_dates("y", y)
    rows, targets = check_X_y(X, y, dtype=np.float64, ensure_min_samples=3)
    column = check_array(targets[:, None], dtype=np.float64, input_name="y")
    x, target = _unit_deviations(rows), _unit_deviations(column)
    r = (x * target).sum(axis=0)
    # This is 1 − r², without the cancellation that could make it negative.
    unexplained = ((target - r * x) ** 2).sum(axis=0)
    return _f_test(r**2, 1, unexplained, len(rows) - 2)


def _unit_deviations(columns: Floats) -> Floats:
    """Centre each column and give it length 1, or 0 if it is constant."""
    deviations, mean = centre(summable("the data", columns))
    length = np.hypot.reduce(np.abs(deviations))
    return deviations / np.where(is_constant(deviations, mean), np.inf, length)


def _f_test(
    explained: Floats, explained_df: int, left: Floats, left_df: int
) -> tuple[Floats, Floats]:
    """Compare two sums of squares, each per degree of freedom."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (explained / explained_df) / (left / left_df)
    F = np.where(explained > 0, ratio, 0.0)
    return F, fdtrc(explained_df, left_df, F)


class SelectKBest(TransformerMixin, Estimator):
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
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        `k` cannot be 0, and the output is float64. A score of NaN is an
        error. `f_classif` refuses a continuous target, and scores a
        constant feature 0 where scikit-learn gives NaN.
    """

    def __init__(
        self,
        score_func: Callable[..., Any] = f_classif,
        *,
        k: int | Literal["all"] = 10,
    ) -> None:
        self.score_func = score_func
        self.k = k

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Score the features of X, of shape (n, d), against y."""
        self._forget_fit()
        if self.k != "all":
            require_integer("k", self.k)
        if not callable(self.score_func):
            raise ValueError(
                f"score_func must be a function; got {self.score_func!r}."
            )
        require_unmixed_labels("y", y)
        rows, targets = self._validated(X, y)
        d = rows.shape[1]
        result = self.score_func(rows, targets)
        scores, p = result if isinstance(result, tuple) else (result, None)
        scores = np.array(scores, dtype=np.float64)
        if scores.shape != (d,) or np.isnan(scores).any():
            raise ValueError(
                f"score_func must give each of the {d} features one score "
                f"that is not NaN; got {scores!r}."
            )
        k = d if self.k == "all" else self.k
        if k > d:
            warnings.warn(
                f"k is {k}, but X has only {d} features: all are kept.",
                stacklevel=2,
            )
        self.scores_, self.pvalues_ = scores, p
        self._kept = np.sort(np.argsort(scores, kind="stable")[-k:])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the chosen columns of X, of shape (n, k)."""
        return self._query_rows(X)[:, self._kept]

    def get_support(self, indices: bool = False) -> Booleans | Integers:
        """Return a mask of the chosen columns, or else their numbers."""
        check_is_fitted(self)
        mask = np.isin(np.arange(self.n_features_in_), self._kept)
        return np.flatnonzero(mask) if indices else mask

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the names of the chosen columns."""
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names[self._kept]
