"""What all estimators share: checked inputs, and a score of our own."""

import inspect
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from primer_lib._arrays import (
    LARGEST_VALUE,
    require_no_dates,
    require_unmixed_labels,
    summable,
)
from primer_lib._typing import Floats, Integers
from primer_lib.metrics import accuracy_score, r2_score

# Reading the training data sets these, before anything has been learned.
_SET_BY_VALIDATION = {"n_features_in_", "feature_names_in_", "classes_"}


class Estimator(BaseEstimator):
    """Something that learns from rows of numbers.

    The arrays that its helpers return may be the caller's own: copy one
    before changing it, or keeping it.
    """

    _largest_feature = LARGEST_VALUE
    # With metadata routing on, a Pipeline passes sample_weight=None to `score`,
    # and fails unless its last step has heard of the name.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle. A parameter added since then takes its default."""
        parameters = inspect.signature(type(self)).parameters
        defaults = {name: each.default for name, each in parameters.items()}
        super().__setstate__(defaults | state)

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._fitted_attributes() - _SET_BY_VALIDATION)

    def _fitted_attributes(self) -> set[str]:
        return {name for name in vars(self) if name.endswith("_")}

    def _forget_fit(self) -> None:
        """Drop the last fit, so that a failed one leaves no stale model."""
        for name in self._fitted_attributes():
            delattr(self, name)

    def _validated(self, X: ArrayLike, *y: ArrayLike, **options: Any) -> Any:
        """Return X as floats, and y if it is given. See `validate_data`."""
        require_no_dates("X", X)
        return validate_data(self, X, *y, dtype=np.float64, **options)

    def _training_rows(self, X: ArrayLike) -> Floats:
        """Start a fit without targets: X as finite floats, shape (n, d)."""
        self._forget_fit()
        # `summable` looks for NaN and infinity, in its pass for the limit.
        rows = self._validated(X, ensure_all_finite=False)
        return summable("X", rows, self._largest_feature)

    def _query_rows(self, X: ArrayLike) -> Floats:
        """Return X as finite floats, with the columns that `fit` saw."""
        check_is_fitted(self)
        return self._validated(X, reset=False)


class Regressor(RegressorMixin, Estimator):
    """An estimator that predicts one number for each row."""

    def _training_data(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[Floats, Floats]:
        """Start a fit: X of shape (n, d) and y of shape (n,), as floats."""
        self._forget_fit()
        require_no_dates("y", y)
        rows, targets = self._validated(X, y, ensure_all_finite=False)
        targets = check_array(
            targets, ensure_2d=False, dtype=np.float64, ensure_all_finite=False
        )
        return summable("X", rows, self._largest_feature), summable(
            "y", targets
        )

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return R² of the predictions for X, against the targets y."""
        return r2_score(y, self.predict(X))


class Classifier(ClassifierMixin, Estimator):
    """An estimator that predicts one of `classes_` for each row."""

    def _training_data(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[Floats, Integers]:
        """Start a fit: X as floats, and each label's index in `classes_`."""
        self._forget_fit()
        require_unmixed_labels("y", y)
        rows, labels = self._validated(X, y, ensure_all_finite=False)
        check_classification_targets(labels)
        self.classes_, class_index = np.unique(labels, return_inverse=True)
        return summable("X", rows, self._largest_feature), class_index

    def _require_two_classes(self) -> None:
        if len(self.classes_) < 2:
            raise ValueError(
                f"{type(self).__name__} needs at least two classes, but y "
                f"holds one class only: {self.classes_.tolist()[0]!r}."
            )

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the share of the rows of X whose label y is predicted."""
        return accuracy_score(y, self.predict(X))
