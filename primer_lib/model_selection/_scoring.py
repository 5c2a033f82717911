"""Turn the `scoring` argument into a function of a fitted model and data.

A pickled search names its scorer, so these functions must keep their names.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib import metrics
from primer_lib._typing import Floats, Rows

# Called as scorer(model, X, y). Higher is always better.
Scorer = Callable[[Any, Rows, Rows], float]
Scoring = str | Scorer | None


def resolve_scoring(scoring: Scoring, estimator: Any) -> Scorer:
    """Return the scorer for a metric's name, a scorer, or None for `score`."""
    if scoring is None:
        if not hasattr(estimator, "score"):
            raise ValueError(
                f"{type(estimator).__name__} has no score method: pass scoring."
            )
        return _own_score
    if callable(scoring):
        home = getattr(scoring, "__module__", None) or ""
        is_metric = home.startswith(("primer_lib.metrics", "sklearn.metrics"))
        if is_metric and not home.endswith("._scorer"):
            raise ValueError(
                "scoring is called as scoring(model, X, y), but this is a "
                'metric of (y_true, y_pred). Pass a name, such as "accuracy".'
            )
        return scoring
    name = valid.choice("scoring, unless it is a function,", scoring, _SCORERS)
    return _SCORERS[name]


def _own_score(model: Any, X: Rows, y: Rows) -> float:
    return model.score(X, y)


def _of_predictions(
    metric: Callable, sign: int, model: Any, X: Rows, y: Rows, **options: Any
) -> float:
    return sign * metric(y, model.predict(X), **options)


def _gain(metric: Callable, **options: Any) -> Scorer:
    return partial(_of_predictions, metric, 1, **options)


def _loss(metric: Callable) -> Scorer:
    return partial(_of_predictions, metric, -1)


def _of_positives(metric: Callable, model: Any, X: Rows, y: Rows) -> float:
    """Apply a metric of two classes, in which the label 1 is positive."""
    y, predicted = metrics.paired_labels(y, model.predict(X))
    classes = np.union1d(y, predicted).tolist()
    name = metric.__name__.removesuffix("_score")
    if len(classes) > 2:
        raise ValueError(
            f'scoring="{name}" is for two classes, but there are '
            f'{len(classes)}. Use "{name}_macro", which averages over them.'
        )
    # A fold can hold negatives only.
    if len(classes) == 2 or isinstance(classes[0], str):
        _require_label_one(name, classes)
    # Without a positive row to find, even a perfect model would score 0.
    return metric(y, predicted) if 1 in y else np.nan


def _require_label_one(scoring: str, classes: list[Any]) -> None:
    if 1 not in classes:
        raise ValueError(
            f'scoring="{scoring}" takes the label 1, or True, for the '
            f"positive one, but the labels are {classes}. Say which is "
            f"positive by passing, say, y == {classes[-1]!r} in place of y."
        )


def _two_classes(scoring: str, model: Any) -> list[Any]:
    classes = np.asarray(getattr(model, "classes_", [])).tolist()
    if len(classes) != 2:
        raise ValueError(
            f'scoring="{scoring}" needs a classifier of two classes, but this '
            f"{type(model).__name__} has {classes or 'none'}."
        )
    return classes


def _confidence(model: Any, X: Rows, column: int) -> Floats:
    """Return a number for each row that rises with belief in class 0 or 1."""
    # Scores come first: probabilities that round to 0 or 1 would tie.
    if hasattr(model, "decision_function"):
        return model.decision_function(X) * (1 if column == 1 else -1)
    return model.predict_proba(X)[:, column]


def _roc_auc(model: Any, X: Rows, y: Rows) -> float:
    _two_classes("roc_auc", model)
    return metrics.roc_auc_score(y, _confidence(model, X, column=1))


def _average_precision(model: Any, X: Rows, y: Rows) -> float:
    classes = _two_classes("average_precision", model)
    _require_label_one("average_precision", classes)
    if 1 not in np.asarray(y):
        return np.nan
    confidence = _confidence(model, X, column=classes.index(1))
    return metrics.average_precision_score(y, confidence)


def _probabilities(scoring: str, model: Any, X: Rows) -> Floats:
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            f'scoring="{scoring}" needs probabilities, but this '
            f"{type(model).__name__} has no predict_proba."
        )
    return model.predict_proba(X)


def _roc_auc_ovr(model: Any, X: Rows, y: Rows) -> float:
    P = _probabilities("roc_auc_ovr", model, X)
    scores = P[:, 1] if P.shape[1] == 2 else P
    return metrics.roc_auc_score(
        y, scores, multi_class="ovr", labels=model.classes_
    )


def _neg_log_loss(model: Any, X: Rows, y: Rows) -> float:
    P = _probabilities("neg_log_loss", model, X)
    # The labels say which column is which, should a fold lack a class.
    return -metrics.log_loss(y, P, labels=model.classes_)


def _neg_brier_score(model: Any, X: Rows, y: Rows) -> float:
    P = _probabilities("neg_brier_score", model, X)
    classes = _two_classes("neg_brier_score", model)
    y = valid.class_labels("y", y)
    if strays := set(y.tolist()) - set(classes):
        raise ValueError(f"y holds {strays}, but the classes are {classes}.")
    # Either class may count as positive: (p − y)² is the same for both.
    return -metrics.brier_score_loss(y == classes[1], P[:, 1])


_SCORERS: dict[str, Scorer] = {
    "accuracy": _gain(metrics.accuracy_score),
    "balanced_accuracy": _gain(metrics.balanced_accuracy_score),
    "precision": partial(_of_positives, metrics.precision_score),
    "recall": partial(_of_positives, metrics.recall_score),
    "f1": partial(_of_positives, metrics.f1_score),
    **{
        f"{name}_{how}": _gain(getattr(metrics, f"{name}_score"), average=how)
        for name in ("precision", "recall", "f1")
        for how in ("macro", "micro", "weighted")
    },
    "roc_auc": _roc_auc,
    "roc_auc_ovr": _roc_auc_ovr,
    "average_precision": _average_precision,
    "neg_log_loss": _neg_log_loss,
    "neg_brier_score": _neg_brier_score,
    "r2": _gain(metrics.r2_score),
    "neg_mean_squared_error": _loss(metrics.mean_squared_error),
    "neg_root_mean_squared_error": _loss(metrics.root_mean_squared_error),
    "neg_mean_absolute_error": _loss(metrics.mean_absolute_error),
}
