"""Fill in missing values before a model sees them."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from primer_lib._arrays import summable
from primer_lib._base import Estimator
from primer_lib._centring import centre
from primer_lib._parameters import require_choice, require_flag
from primer_lib._typing import Floats, Labels

__all__ = ["SimpleImputer"]


def _mean(values: Floats) -> float:
    # A constant feature must stay constant, which `np.mean` does not ensure.
    return float(centre(summable("X", values))[1])


def _median(values: Floats) -> float:
    return float(np.median(summable("X", values)))


def _most_frequent(values: Floats) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


_STATISTICS = {
    "mean": _mean,
    "median": _median,
    "most_frequent": _most_frequent,
}


class SimpleImputer(TransformerMixin, Estimator):
    """Replace each NaN by a typical value of its feature.

    With cⱼ a statistic of the values that feature j has in the training rows::

        zᵢⱼ = cⱼ if xᵢⱼ is NaN, and xᵢⱼ otherwise

    Args:
        strategy: The statistic: "mean", "median" or "most_frequent". Of
            equally frequent values, the smallest is taken.
        add_indicator: Whether to append a column for each feature that had a
            gap in the training rows: 1 where it is missing, and 0 elsewhere.

    Attributes:
        statistics_: c for each feature, of shape (d,). It is NaN for a
            feature that has no value in any training row.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        It takes numbers only, and returns float64. A feature with no value
        in any training row becomes a column of zeros, where scikit-learn
        drops it. There is no `indicator_`: `get_feature_names_out` names the
        appended columns.
    """

    def __init__(
        self, *, strategy: str = "mean", add_indicator: bool = False
    ) -> None:
        self.strategy = strategy
        self.add_indicator = add_indicator

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn c from X, of shape (n, d); y is ignored."""
        self._forget_fit()
        require_choice("strategy", self.strategy, _STATISTICS)
        require_flag("add_indicator", self.add_indicator)
        rows = self._rows_with_gaps(X, reset=True)
        missing = np.isnan(rows)
        statistic = _STATISTICS[self.strategy]
        c = np.full(rows.shape[1], np.nan)
        for j in np.flatnonzero(~missing.all(axis=0)):
            c[j] = statistic(rows[~missing[:, j], j])
        self.statistics_ = c
        self._indicated = missing.any(axis=0) & self.add_indicator
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return X with its gaps filled, and then any indicator columns."""
        check_is_fitted(self)
        rows = self._rows_with_gaps(X, reset=False)
        missing = np.isnan(rows)
        filled = np.where(missing, self.statistics_, rows)
        # No model can have learned to use a feature that it never saw.
        filled[:, np.isnan(self.statistics_)] = 0
        return np.hstack([filled, missing[:, self._indicated]])

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the features' names, then "missingindicator_NAME"s."""
        check_is_fitted(self)
        # The mixin checks the given names against those that `fit` saw.
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        marks = [f"missingindicator_{name}" for name in names[self._indicated]]
        return np.array([*names, *marks], dtype=object)

    def _rows_with_gaps(self, X: ArrayLike, *, reset: bool) -> Floats:
        return self._validated(X, ensure_all_finite="allow-nan", reset=reset)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
