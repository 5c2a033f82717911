"""Fill in missing values before a model sees them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from primer_lib._base import Transformer
from primer_lib._typing import ArrayLike, Floats, Labels
from primer_lib._validation import parameter

__all__ = ["SimpleImputer"]


def _mean(X: Floats) -> Floats:
    # A constant feature must stay constant, which a plain mean does not ensure.
    lowest = np.nanmin(X, axis=0)
    excess = X - lowest
    np.fmax(excess, 0, out=excess)  # this turns each gap into 0
    return lowest + excess.sum(axis=0) / np.sum(~np.isnan(X), axis=0)


def _most_frequent(values: Floats) -> float:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return float(distinct[counts.argmax()])


# Each gives a number for every column, and ignores the gaps.
_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    "mean": _mean,
    "median": lambda X: np.nanmedian(X, axis=0),
    "most_frequent": lambda X: [_most_frequent(column) for column in X.T],
}


@dataclass(eq=False, repr=False, kw_only=True)
class SimpleImputer(Transformer):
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

    Differences from scikit-learn:
        It takes numbers only, and returns float64. A feature with no value
        in any training row becomes a column of zeros, where scikit-learn
        drops it. There is no `indicator_`: `get_feature_names_out` names the
        appended columns.
    """

    strategy: str = parameter("mean", _STATISTICS)
    add_indicator: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn c from X, of shape (n, d); y is ignored."""
        rows = self._training_rows(X, gaps=True)
        missing = np.isnan(rows)
        statistic = _STATISTICS[self.strategy]
        c = np.full(rows.shape[1], np.nan)
        known = ~missing.all(axis=0)
        c[known] = statistic(rows[:, known])
        self.statistics_ = c
        self._indicated = missing.any(axis=0) & self.add_indicator
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return X with its gaps filled, and then any indicator columns."""
        rows = self._query_rows(X, gaps=True)
        missing = np.isnan(rows)
        filled = np.where(missing, self.statistics_, rows)
        # No model can have learned to use a feature that it never saw.
        filled[:, np.isnan(self.statistics_)] = 0
        return np.hstack([filled, missing[:, self._indicated]])

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> Labels:
        """Return the features' names, then "missingindicator_NAME"s."""
        names = self._input_names(input_features)
        marks = [f"missingindicator_{name}" for name in names[self._indicated]]
        return np.array([*names, *marks], dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
