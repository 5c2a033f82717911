"""Check that probabilities come true as often as they claim, and mend them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import LogOddsClassifier
from primer_lib._numerics import mean_and_deviation
from primer_lib._sklearn import clone, copy_tags, fit_with_groups, is_classifier
from primer_lib._typing import ArrayLike, Floats, Labels, Rows
from primer_lib._validation import checked
from primer_lib.activations import sigmoid, softmax
from primer_lib.metrics import positives_and_probabilities
from primer_lib.model_selection._cross_validation import (
    Folded,
    require_estimator,
)
from primer_lib.model_selection._splitters import indexable, take_rows
from primer_lib.optimizers import lbfgs_steps
from primer_lib.svm import SVC

__all__ = ["CalibratedClassifierCV", "calibration_curve", "platt_scaling"]

_TINY = 1e-300  # stands in for a probability of 0, which has no logarithm


@checked(n_bins="1, 2, ...", strategy=["uniform", "quantile"])
def calibration_curve(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: Any = None,
    n_bins: int = 5,
    strategy: str = "uniform",
) -> tuple[Floats, Floats]:
    """Return each bin's share of positive rows, and its mean probability.

    The bins are equally wide, or with "quantile" equally full. Empty ones are
    left out, and a probability on an edge goes to the lower bin. Both inputs
    have shape (n,), and `pos_label` is as in `brier_score_loss`.
    """
    y, p = positives_and_probabilities(y_true, y_prob, pos_label)
    edges = np.linspace(0, 1, n_bins + 1)[1:-1]
    if strategy == "quantile":
        edges = np.quantile(p, edges)
    bins = np.searchsorted(edges, p)
    rows, positives, claimed = (np.bincount(bins, w) for w in (None, y, p))
    used = rows > 0
    return positives[used] / rows[used], claimed[used] / rows[used]


def _zeros_and_ones(y: Floats, **_: Any) -> None:
    if set(y.tolist()) != {0, 1}:
        raise ValueError("y must hold both 0 and 1, and nothing else.")


@checked(_zeros_and_ones, scores="n", y="n")
def platt_scaling(scores: Floats, y: Floats) -> tuple[float, float]:
    """Return the a and b for which σ(a · score + b) best predicts y, 0 or 1."""
    # Targets just inside 0 and 1 keep a finite when the scores separate y.
    ones, zeros = np.sum(y == 1), np.sum(y == 0)
    t = np.where(y == 1, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    mean, spread = mean_and_deviation(scores)
    unit = float(spread) or np.inf  # equal scores get a = 0
    A = np.column_stack([(scores - mean) / unit, np.ones(len(y))])

    def cross_entropy(w: Floats) -> tuple[float, Floats]:
        z = A @ w
        loss = np.mean(np.logaddexp(0, z) - t * z)
        return loss, (sigmoid(z) - t) @ A / len(y)

    w = np.zeros(2)
    for step in lbfgs_steps(cross_entropy, w, lambda g: g):
        w, _, gradient = step
        if np.abs(gradient).max() < 1e-9:
            break
    return float(w[0] / unit), float(w[1] - w[0] * mean / unit)


@dataclass(eq=False, repr=False)
class CalibratedClassifierCV(LogOddsClassifier):
    """Turn a classifier's scores into probabilities, by Platt scaling.

    For each fold, a copy is fitted to the other rows, and a sigmoid for each
    class to its scores on that fold. A copy's sigmoids are divided by their
    sum, and the copies' probabilities are averaged.

    The scores are those of `decision_function`, or else the log-odds of
    `predict_proba`. A few huge log-odds would flatten the sigmoid, so they are
    clipped at ±512, ±32 or ±4, whichever gives the fold the least log loss.

    Args:
        estimator: A classifier or a pipeline, which gets X unconverted. None
            is a linear `SVC`. One in scikit-learn's `FrozenEstimator` is not
            refitted: all the rows, which must be new to it, fit one sigmoid.
        cv: The folds, as for `cross_val_score`. Both sides of each split must
            hold every class, so None means 5 unless a class has fewer rows.

    Attributes:
        classes_: The K labels, sorted.
        calibrated_classifiers_: For each fold, the fitted copy, and a row of
            limit, a and b for each class.

    Differences from scikit-learn:
        It fits the sigmoid to log-odds, and not to probabilities, so that it
        can leave good ones as they are. The default model is not `LinearSVC`.
        Default folds keep groups whole, and a fold that lacks a class is
        refused. There is no `method`, `ensemble` or `n_jobs`, and there are no
        sample weights.
    """

    estimator: Any = None
    _: KW_ONLY
    cv: Any = None
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Rows, y: ArrayLike, *, groups: Rows = None) -> Self:
        """Learn from n rows X and labels y, keeping any groups whole."""
        self._forget_fit()
        model = self._model()
        require_estimator(model)
        if not is_classifier(model):
            raise ValueError(f"estimator must be a classifier; got {model!r}.")
        X, groups = indexable(X, groups)
        y = self._targets(X, y, valid.class_labels)
        self.classes_, counts = np.unique(y, return_counts=True)
        self._require_two_classes()
        fitted = []
        for train, held in self._splits(X, y, groups, counts.min()):
            part = (take_rows(table, train) for table in (X, y, groups))
            copy = fit_with_groups(clone(model), *part)
            fitted.append((copy, _sigmoids(copy, take_rows(X, held), y[held])))
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(copy, name):
                setattr(self, name, getattr(copy, name))
        self.calibrated_classifiers_ = fitted
        return self

    def _model(self) -> Any:
        given = self.estimator
        return SVC(kernel="linear") if given is None else given

    def _splits(self, X: Rows, y: Labels, groups: Rows, rarest: int) -> list:
        model = self._model()
        if clone(model) is model:  # it is frozen, and `fit` only checks it
            return [(np.arange(len(y)), np.arange(len(y)))]
        cv = np.clip(rarest, 2, 5) if self.cv is None else self.cv
        splits = Folded(model, X, y, groups, cv, "accuracy").splits
        for train, held in splits:
            for side, rows in [("training", train), ("held-out", held)]:
                if lost := np.setdiff1d(self.classes_, y[rows]).tolist():
                    raise ValueError(
                        f"The {side} rows of a fold lack the class {lost[0]!r}."
                        " Use fewer folds, stratify them, or find more rows."
                    )
        return splits

    def _scores(self, X: Rows) -> Floats:
        self._require_fit()
        tables = []
        for model, sigmoids in self.calibrated_classifiers_:
            limit, a, b = sigmoids.T
            Z = a * _raw_scores(model, X).clip(-limit, limit) + b
            # The softmax of log σ(z) divides the sigmoids by their sum.
            tables.append(softmax(-np.logaddexp(0, -Z)))
        return np.log(np.maximum(np.mean(tables, axis=0), _TINY))

    def __sklearn_tags__(self) -> Any:
        return copy_tags(self._model(), super().__sklearn_tags__())


def _raw_scores(model: Any, X: Rows) -> Floats:
    """Return each class's score against the rest, of shape (n, K)."""
    if hasattr(model, "decision_function"):
        S = model.decision_function(X)
        S = np.column_stack([-S, S]) if S.ndim == 1 else S
    else:
        P = np.maximum(model.predict_proba(X), _TINY, dtype=float)
        # 1 − p would round to 0 where the sum of the others does not.
        S = np.log(P) - np.log(P @ (1 - np.eye(P.shape[1])))
    if S.shape[1] != len(model.classes_):
        raise ValueError("estimator must give one score for each class.")
    return valid.finite("The estimator's output", S)


def _sigmoids(model: Any, X: Rows, y: Labels) -> Floats:
    """Return each class's limit, a and b of least log loss: shape (K, 3)."""
    found, known = np.unique(y).tolist(), np.array(model.classes_).tolist()
    if found != known:
        raise ValueError(f"y holds {found}; estimator was fitted to {known}.")
    limits = [np.inf] if hasattr(model, "decision_function") else [512, 32, 4]
    best = []
    for scores, label in zip(_raw_scores(model, X).T, known, strict=True):
        losses, t = {}, y == label
        for limit in limits:
            clipped = scores.clip(-limit, limit)
            a, b = platt_scaling(clipped, t)
            z = a * clipped + b
            losses[limit, a, b] = np.mean(np.logaddexp(0, z) - t * z)
        best.append(min(losses, key=lambda fit: losses[fit]))
    return np.array(best)
