"""What all estimators share: checked inputs, and a score of our own.

An estimator is a dataclass, whose fields are its parameters. As in
scikit-learn, they are stored as given, and checked when a fit starts.
"""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from primer_lib import _validation as valid
from primer_lib._numerics import linear_scores
from primer_lib._pickles import with_added_attributes
from primer_lib._sklearn import (
    BaseEstimator,
    ClassifierMixin,
    DataConversionWarning,
    NotFittedError,
    RegressorMixin,
    TransformerMixin,
    match_column_names,
)
from primer_lib._typing import ArrayLike, Floats, Integers, Labels
from primer_lib._validation import check_parameters, warn
from primer_lib.activations import one_hot, sigmoid, softmax
from primer_lib.losses import BinaryCrossEntropy, CategoricalCrossEntropy, Loss
from primer_lib.metrics import accuracy_score, r2_score

# Reading the training data sets these, before anything has been learned.
_SET_BY_VALIDATION = {"n_features_in_", "feature_names_in_", "classes_"}


class Estimator(BaseEstimator):
    """Something that learns from rows of numbers.

    The arrays that its helpers return may be the caller's own: copy one
    before changing it, or keeping it.
    """

    # With metadata routing on, a Pipeline passes sample_weight=None to `score`,
    # and fails unless its last step has heard of the name.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(with_added_attributes(type(self), state))

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._fitted_attributes() - _SET_BY_VALIDATION)

    def _fitted_attributes(self) -> set[str]:
        return {name for name in vars(self) if name.endswith("_")}

    def _forget_fit(self) -> None:
        """Drop the last fit, so that a failed one leaves no stale model."""
        for name in self._fitted_attributes():
            delattr(self, name)

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet: call fit first."
            )

    def _training_rows(self, X: ArrayLike, *, gaps: bool = False) -> Floats:
        """Start a fit without targets: X as floats, of shape (n, d)."""
        self._forget_fit()
        check_parameters(self)
        match_column_names(self, X, reset=True)
        rows = valid.table("X", X, gaps=gaps)
        self.n_features_in_ = rows.shape[1]
        return valid.learnable("X", rows)

    def _targets(self, X: Floats, y: Any, convert: Callable) -> Labels:
        """Return y, converted, with one value for each row of X."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the "
                "target y is None."
            )
        targets = valid.one_per_row("y", convert("y", y))
        valid.require_same_length(X, targets)
        if np.asarray(y).ndim > 1:
            warn(
                "A column-vector y was passed when a 1d array was expected. "
                "It is read as shape (n,).",
                DataConversionWarning,
            )
        return targets

    def _query_rows(self, X: ArrayLike, *, gaps: bool = False) -> Floats:
        """Return X as floats, with the columns that `fit` saw."""
        self._require_fit()
        match_column_names(self, X, reset=False)
        return self._as_wide(valid.table("X", X, gaps=gaps))

    def _as_wide(self, rows: Floats) -> Floats:
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} features, but {type(self).__name__} "
                f"is expecting {self.n_features_in_} features as input."
            )
        return rows


class Transformer(TransformerMixin, Estimator):
    """An estimator that turns rows into other rows."""

    def _input_names(self, given: ArrayLike | None) -> Labels:
        """Return the names given, or those that `fit` saw, or x0, x1, ..."""
        self._require_fit()
        seen = getattr(self, "feature_names_in_", None)
        if given is None:
            numbered = [f"x{j}" for j in range(self.n_features_in_)]
            given = numbered if seen is None else seen
        names = np.array(given, dtype=object)
        if seen is not None and not np.array_equal(names, seen):
            raise ValueError(
                "input_features is not equal to feature_names_in_."
            )
        if len(names) != self.n_features_in_:
            raise ValueError(
                "input_features should have length equal to the number of "
                f"features, {self.n_features_in_}; got {len(names)}."
            )
        return names


class Regressor(RegressorMixin, Estimator):
    """An estimator that predicts one number for each row."""

    def _training_data(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[Floats, Floats]:
        """Start a fit: X of shape (n, d) and y of shape (n,), as floats."""
        rows = self._training_rows(X)
        targets = self._targets(rows, y, valid.in_range)
        return rows, valid.learnable("y", targets)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return R² of the predictions for X, against the targets y."""
        return r2_score(y, self.predict(X))


class LinearRegressor(Regressor):
    """A regressor that predicts w·x + b."""

    coef_: Floats
    intercept_: float

    def predict(self, X: ArrayLike) -> Floats:
        """Return Xw + b, of shape (n,)."""
        return linear_scores(self._query_rows(X), self.coef_, self.intercept_)


class Classifier(ClassifierMixin, Estimator):
    """An estimator that predicts one of `classes_` for each row."""

    def _training_data(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[Floats, Integers]:
        """Start a fit: X as floats, and each label's index in `classes_`."""
        rows = self._training_rows(X)
        labels = self._targets(rows, y, valid.class_labels)
        self.classes_, class_index = np.unique(labels, return_inverse=True)
        if len(rows) > 20 and len(self.classes_) > len(rows) / 2:
            warn(
                f"y has {len(self.classes_)} classes in {len(rows)} rows. If "
                "they are amounts, this is a regression problem.",
            )
        return rows, class_index

    def _require_two_classes(self) -> None:
        if len(self.classes_) < 2:
            raise ValueError(
                f"{type(self).__name__} needs at least two classes, but y "
                f"holds one class only: {self.classes_.tolist()[0]!r}."
            )

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the share of the rows of X whose label y is predicted."""
        return accuracy_score(y, self.predict(X))


class LogOddsClassifier(Classifier):
    """A classifier whose probabilities are the softmax of its scores.

    Two classes share one score, the log-odds of the second.
    """

    def _scores(self, X: ArrayLike) -> Floats:
        """Return shape (n, 1) for two classes, and else (n, K)."""
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each of `classes_`, shape (n, K)."""
        return self._probabilities(self._scores(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the likeliest label of each row; a tie goes to the first."""
        return self._labels(self._scores(X))

    def _probabilities(self, Z: Floats) -> Floats:
        # 1 − σ(z) would round a small probability to 0; σ(−z) keeps it.
        return sigmoid(np.hstack([-Z, Z])) if Z.shape[1] == 1 else softmax(Z)

    def _labels(self, Z: Floats) -> Labels:
        best = (Z[:, 0] > 0).astype(int) if Z.shape[1] == 1 else Z.argmax(1)
        return self.classes_[best]

    def _cross_entropy(self, class_index: Integers) -> tuple[Loss, Floats]:
        """Return the loss to train on, and targets in the scores' shape."""
        self._require_two_classes()
        Y = one_hot(class_index, len(self.classes_))
        if len(self.classes_) == 2:
            return BinaryCrossEntropy(), Y[:, 1:]
        return CategoricalCrossEntropy(), Y
