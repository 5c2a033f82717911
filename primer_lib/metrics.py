"""Numbers that say how good predictions are.

Each input has shape (n,), unless another shape is given. Rows are paired by
position, whatever index a pandas object has. A metric that is undefined gives
an `UndefinedMetricWarning`, which names the cause.
"""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._numerics import centre, is_constant, norm
from primer_lib._sklearn import UndefinedMetricWarning
from primer_lib._typing import ArrayLike, Booleans, Floats, Integers, Labels
from primer_lib._validation import checked, warn

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "f1_score",
    "fbeta_score",
    "log_loss",
    "mean_absolute_error",
    "mean_squared_error",
    "precision_recall_curve",
    "precision_score",
    "r2_score",
    "ranking_probability",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "specificity_score",
]

AVERAGES = ("macro", "weighted", "micro", None)

# Numbers


def mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return (1/n) Σ (yᵢ − ŷᵢ)², in the square of the target's unit."""
    y, predicted = paired_numbers(y_true, y_pred)
    return float(np.mean((y - predicted) ** 2))


def root_mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the root of the mean squared error, in the target's unit."""
    y, predicted = paired_numbers(y_true, y_pred)
    return float(norm(y - predicted) / np.sqrt(len(y)))


def mean_absolute_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean of abs(yᵢ − ŷᵢ), in the target's unit."""
    y, predicted = paired_numbers(y_true, y_pred)
    return float(np.mean(np.abs(y - predicted)))


def r2_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return R² = 1 − Σ (yᵢ − ŷᵢ)² / Σ (yᵢ − ȳ)².

    A target that is constant, up to rounding error, has no variance to
    explain. It scores 1 if predicted exactly and 0 if not, with a warning.
    A single row scores NaN.
    """
    y, predicted = paired_numbers(y_true, y_pred)
    deviations, mean = centre(y)
    if is_constant(deviations, mean):
        cause = "there is one row" if len(y) == 1 else "y_true is constant"
        _warn_undefined("R²", cause)
        return np.nan if len(y) == 1 else float(np.all(y == predicted))
    return float(1 - np.square(norm(y - predicted) / norm(deviations)))


# Labels


def accuracy_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the share of the n rows whose label is predicted exactly."""
    y, predicted = paired_labels(y_true, y_pred)
    return float(np.mean(y == predicted))


def confusion_matrix(
    y_true: ArrayLike, y_pred: ArrayLike, *, labels: ArrayLike | None = None
) -> Integers:
    """Count the rows of class j predicted as class k, in entry [j, k].

    The K classes are `labels`, or else all that occur, in sorted order.
    For two classes the result is `[[TN, FP], [FN, TP]]`.
    """
    y, predicted = paired_labels(y_true, y_pred)
    if labels is None:
        classes = np.union1d(y, predicted)
    else:
        classes = listed_classes(labels, y)
        if not np.isin(classes, y).any():
            raise ValueError("None of the classes in labels occurs in y_true.")
    K = len(classes)
    j, k = class_positions(y, classes), class_positions(predicted, classes)
    listed = (j < K) & (k < K)
    cell = j[listed] * K + k[listed]  # numbers the K × K cells, row by row
    return np.bincount(cell, minlength=K * K).reshape(K, K)


def balanced_accuracy_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean, over the classes, of the share of each predicted right.

    A class that occurs only in `y_pred` is left out, with a warning.
    """
    y, predicted = paired_labels(y_true, y_pred)
    classes, k = np.unique(y, return_inverse=True)
    if absent := np.setdiff1d(predicted, classes).tolist():
        cause = f"only y_pred holds {absent}. Balanced accuracy omits it"
        _warn_undefined("Recall", cause)
    recalls = np.bincount(k, weights=y == predicted) / np.bincount(k)
    return float(recalls.mean())


def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    zero_division: str | float = "warn",
) -> Any:
    """Return TP / (TP + FP): the share of predicted positives that are right.

    Args:
        labels: The classes to score, in order; by default all that occur,
            sorted. Not used when `average` is "binary".
        pos_label: The positive class, when `average` is "binary".
        average: "binary" scores the positive class of two. The others take
            each class as positive in turn. "macro" is the mean of those
            scores, "weighted" weights each by its class's rows in `y_true`,
            "micro" adds up the counts before dividing, and None returns
            the scores themselves, of shape (K,).
        zero_division: The value of 0/0: 0, 1, or NaN, which an average
            leaves out. "warn" gives 0, with a warning that names the cause.
    """
    c = Outcomes(y_true, y_pred, labels, pos_label, average)
    why = "Precision is undefined because no row is predicted as {}"
    return c.ratio(c.tp, c.tp + c.fp, zero_division, why)


def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    zero_division: str | float = "warn",
) -> Any:
    """Return TP / (TP + FN): the share of the positives that are found.

    The arguments and the result are as for `precision_score`.
    """
    c = Outcomes(y_true, y_pred, labels, pos_label, average)
    why = "Recall is undefined because no row of y_true is {}"
    return c.ratio(c.tp, c.tp + c.fn, zero_division, why)


def specificity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    zero_division: str | float = "warn",
) -> Any:
    """Return TN / (TN + FP): the share of the negatives that are cleared.

    The arguments and the result are as for `precision_score`. scikit-learn
    has no such function; with two classes, it is the other class's recall.
    """
    c = Outcomes(y_true, y_pred, labels, pos_label, average)
    why = "Specificity is undefined because every row of y_true is {}"
    return c.ratio(c.tn, c.tn + c.fp, zero_division, why)


@checked(beta="[0, inf]")
def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    zero_division: str | float = "warn",
) -> Any:
    """Return TP / (TP + a FP + (1 − a) FN), where a = 1 / (1 + β²).

    It runs from precision at β = 0 to recall at β = ∞. The other arguments
    and the result are as for `precision_score`.
    """
    c = Outcomes(y_true, y_pred, labels, pos_label, average)
    a = 1 / (1 + beta * beta)
    errors = a * c.fp + (1 - a) * c.fn
    return c.ratio(c.tp, c.tp + errors, zero_division, _why_no_f_score(a))


def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    zero_division: str | float = "warn",
) -> Any:
    """Return 2 TP / (2 TP + FP + FN), which is Fβ at β = 1.

    The arguments and the result are as for `precision_score`.
    """
    c = Outcomes(y_true, y_pred, labels, pos_label, average)
    bottom = 2 * c.tp + c.fp + c.fn
    return c.ratio(2 * c.tp, bottom, zero_division, _why_no_f_score(0.5))


def _why_no_f_score(a: float) -> str:
    """Name the cause of 0/0. At a = 0 or 1, one kind of error is ignored."""
    where = {0.0: "y_true", 1.0: "y_pred"}.get(a, "y_true or y_pred")
    return f"The F-score is undefined because no row of {where} is {{}}"


class Outcomes:
    """TN, FP, FN and TP, with each chosen class as the positive one in turn."""

    def __init__(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        labels: ArrayLike | None,
        pos_label: Any,
        average: str | None,
    ) -> None:
        self.average = valid.choice("average", average, ("binary", *AVERAGES))
        y, predicted = paired_labels(y_true, y_pred)
        self.classes = np.union1d(y, predicted)
        if average == "binary":
            if len(self.classes) > 2:
                raise ValueError(
                    f"There are {len(self.classes)} classes, but average="
                    f"'binary' is for two. Set average to one of {AVERAGES}."
                )
            _require_positive_label(pos_label, self.classes)
            self.classes = np.array([pos_label])
        elif labels is not None:
            self.classes = listed_classes(labels, y)
        if average != "binary" and pos_label not in (None, 1):
            warn(
                f"pos_label is ignored when average={average!r}. To score that "
                f"class alone, pass labels=[{pos_label!r}]."
            )
        self.tp = self._count(y[y == predicted])
        self.fp = self._count(predicted) - self.tp
        self.fn = self._count(y) - self.tp
        self.tn = len(y) - self.fp - self.fn - self.tp

    def _count(self, labels: Labels) -> Integers:
        positions = class_positions(labels, self.classes)
        return np.bincount(positions, minlength=len(self.classes) + 1)[:-1]

    def ratio(self, top: Any, bottom: Any, zero_division: Any, why: str) -> Any:
        """Return top / bottom, averaged over the classes as was asked.

        `why` gives the cause of a bottom of 0, with {} in place of the class.
        """
        stand_in = 0 if zero_division == "warn" else zero_division
        is_number = isinstance(stand_in, Real)
        if not (is_number and (stand_in in (0, 1) or np.isnan(stand_in))):
            raise ValueError(
                f"zero_division must be 'warn', 0, 1 or NaN; got {stand_in!r}."
            )
        if self.average == "micro":
            top, bottom = top.sum(keepdims=True), bottom.sum(keepdims=True)
        values = np.full(len(top), float(stand_in))
        np.divide(top, bottom, out=values, where=bottom > 0)
        if zero_division == "warn" and not bottom.all():
            at_fault = np.broadcast_to(bottom == 0, self.classes.shape)
            names = " or ".join(map(repr, self.classes[at_fault].tolist()))
            advice = "It counts as 0; set zero_division to choose the value."
            warn(f"{why.format(names)}. {advice}", UndefinedMetricWarning)
        if self.average is None:
            return values
        known = ~np.isnan(values)
        if self.average == "weighted":
            sizes = (self.tp + self.fn)[known]
            if sizes.any():
                return float(np.average(values[known], weights=sizes))
        return float(values[known].mean()) if known.any() else np.nan


# Scores, at every threshold


def confusion_matrix_at_thresholds(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: Any = None
) -> tuple[Integers, Integers, Integers, Integers, Floats]:
    """Return TN, FP, FN, TP and t, for each distinct score t, highest first.

    A row is predicted positive when its score is t or more. `pos_label`
    names the positive class, unless the labels are 0 and 1, or −1 and 1.
    """
    positive, scores = _positives_and_scores(y_true, y_score, pos_label)
    order = np.argsort(scores)[::-1]
    positive, scores = positive[order], scores[order]
    # No threshold can part equal scores, so stop only where a run ends.
    ends_run = np.append(scores[1:] != scores[:-1], True)
    tp, fp = np.cumsum(positive)[ends_run], np.cumsum(~positive)[ends_run]
    return fp[-1] - fp, fp, tp[-1] - tp, tp, scores[ends_run]


@checked(drop_intermediate=valid.flag)
def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Floats, Floats, Floats]:
    """Return the false and true positive rates, and their falling thresholds.

    The first threshold is infinite, and gives the point (0, 0). The rate of
    a class that has no rows is NaN, with a warning. `drop_intermediate` omits
    each point that lies midway between its neighbours, and so adds nothing to
    the curve. The other arguments are as for `confusion_matrix_at_thresholds`.

    Differences from scikit-learn:
        A `pos_label` that is not among two or more classes is an error.
    """
    _, fp, _, tp, thresholds = confusion_matrix_at_thresholds(
        y_true, y_score, pos_label=pos_label
    )
    if drop_intermediate:
        keep = np.ones(len(thresholds), dtype=bool)
        keep[1:-1] = (np.diff(fp, 2) != 0) | (np.diff(tp, 2) != 0)
        fp, tp, thresholds = fp[keep], tp[keep], thresholds[keep]
    fpr = _rate(np.append(0, fp), "The false positive rate", "negative")
    tpr = _rate(np.append(0, tp), "The true positive rate", "positive")
    return fpr, tpr, np.append(np.inf, thresholds)


def precision_recall_curve(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: Any = None
) -> tuple[Floats, Floats, Floats]:
    """Return the precisions and recalls, and their rising thresholds.

    A last point, of precision 1 and recall 0, has no threshold. With no
    positive rows, recall counts as 1, with a warning. The arguments are as
    for `roc_curve`, and so is the difference from scikit-learn.
    """
    _, fp, _, tp, thresholds = confusion_matrix_at_thresholds(
        y_true, y_score, pos_label=pos_label
    )
    precision = tp / (tp + fp)
    recall = _rate(tp, "Recall", "positive", stand_in=1)
    precision, recall = np.append(1, precision), np.append(0, recall)
    return precision[::-1], recall[::-1], thresholds[::-1]


def _scores(name: str, values: Any, *, table: bool = False) -> Floats:
    """Return finite scores of shape (n,), or (n, K) if a table may be given."""
    scores = np.asarray(values)
    # Integers stay so: as floats, large ones could tie.
    if scores.dtype.kind not in "biu" or scores.size == 0:
        scores = valid.finite(name, values)
    is_table = table and scores.ndim == 2 and scores.shape[1] > 1
    return scores if is_table else valid.one_per_row(name, scores)


@checked(positives=_scores, negatives=_scores)
def ranking_probability(positives: Floats, negatives: Floats) -> float:
    """Return the share of pairs in which the positive has the higher score.

    A tie counts ½. The arguments are the scores of the two classes, of
    shapes (n₊,) and (n₋,). This is what `roc_auc_score` computes.
    """
    # Only the negatives must be in order, but ordered look-ups are faster.
    positives, negatives = np.sort(positives), np.sort(negatives)
    below = np.searchsorted(negatives, positives, side="left")
    ties = np.searchsorted(negatives, positives, side="right") - below
    wins = np.sum(below + ties / 2)
    return float(wins / (len(positives) * len(negatives)))


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    multi_class: str = "raise",
    labels: ArrayLike | None = None,
) -> Any:
    """Return the area under the ROC curve.

    It is the chance that a positive row outscores a negative one, with a tie
    counting ½. Without rows of both kinds it is NaN, with a warning.

    Args:
        y_score: For two classes, scores of shape (n,) for the one that sorts
            last. For more, shape (n, K), with the classes in sorted order.
        average: How to combine K > 2 classes, as for `precision_score`.
        multi_class: Must be "ovr" for K > 2 classes: one against the rest.
        labels: The K > 2 classes, sorted, if `y_true` lacks some of them.

    Differences from scikit-learn:
        A row of `y_score` need not sum to 1, and there is no "ovo".
    """
    valid.choice("average", average, AVERAGES)
    valid.choice("multi_class", multi_class, ("raise", "ovr"))
    y, classes, scores = _labels_and_scores(y_true, y_score)
    if _is_binary(classes, scores):
        if len(classes) == 1:
            cause = f"every row of y_true is {y[0].item()!r}"
            _warn_undefined("ROC AUC", cause)
        return _auc(y == classes[-1], scores)
    if multi_class == "raise":
        raise ValueError("For more than two classes, pass multi_class='ovr'.")
    classes = _column_classes(classes, labels, "y_score", scores.shape[1])
    if average != "micro":
        for label in np.setdiff1d(classes, y).tolist():
            _warn_undefined("ROC AUC", f"no row of y_true is {label!r}")
    return _one_against_rest(_auc, y[:, None] == classes, scores, average)


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
) -> Any:
    """Return the mean precision, with each positive's score as the threshold.

    It is the area under the precision–recall curve, drawn as steps. Without
    positive rows it is 0, with a warning. For two classes, `y_score` is for
    `pos_label`. For more, it and `average` are as for `roc_auc_score`.
    """
    valid.choice("average", average, AVERAGES)
    y, classes, scores = _labels_and_scores(y_true, y_score)
    if _is_binary(classes, scores):
        _require_positive_label(pos_label, classes)
        if pos_label not in classes.tolist():
            cause = f"no row of y_true is {pos_label!r}"
            _warn_undefined("Average precision", cause)
            return 0.0
        return _average_precision(y == pos_label, scores)
    if pos_label != 1:
        raise ValueError("pos_label is for two classes, and there are more.")
    if len(classes) != scores.shape[1]:
        raise ValueError(
            f"y_score is for {scores.shape[1]} classes, but y_true holds "
            f"{len(classes)}: {classes.tolist()}."
        )
    Y = y[:, None] == classes
    return _one_against_rest(_average_precision, Y, scores, average)


def _auc(positive: Booleans, scores: Floats) -> float:
    if positive.all() or not positive.any():
        return np.nan
    return ranking_probability(scores[positive], scores[~positive])


def _average_precision(positive: Booleans, scores: Floats) -> float:
    _, fp, _, tp, _ = confusion_matrix_at_thresholds(positive, scores)
    newly_found = np.diff(tp, prepend=0)
    return float(np.average(tp / (tp + fp), weights=newly_found))


def _is_binary(classes: Labels, scores: Floats) -> bool:
    """Say whether there are two classes at most; raise if the scores differ."""
    if scores.ndim == 1 and len(classes) > 2:
        raise ValueError(
            f"y_true holds {len(classes)} classes, so y_score needs a column "
            "for each; it has one."
        )
    if scores.shape[1:] == (2,) and len(classes) <= 2:
        _require_one_score_per_row(scores)
    return scores.ndim == 1


def _one_against_rest(
    metric: Callable, Y: Booleans, scores: Floats, average: str | None
) -> Any:
    """Average a metric over the columns of one-hot labels Y, shape (n, K)."""
    if average == "micro":
        return metric(Y.ravel(), scores.ravel())
    values = np.array(list(map(metric, Y.T, scores.T)))
    if average == "weighted":
        sizes = Y.sum(axis=0)
        return float(np.average(values[sizes > 0], weights=sizes[sizes > 0]))
    return values if average is None else float(values.mean())


def _positives_and_scores(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Any
) -> tuple[Booleans, Floats]:
    """Return which rows are positive, and one score for each row."""
    y, classes, scores = _labels_and_scores(y_true, y_score)
    _require_one_score_per_row(scores)
    present = set(classes.tolist())
    if pos_label is None and (present <= {0, 1} or present <= {-1, 1}):
        pos_label = 1
    _require_positive_label(pos_label, classes)
    return y == pos_label, scores


def _rate(
    counts: Integers, name: str, kind: str, stand_in: float = np.nan
) -> Floats:
    """Return running counts of one class, as shares of their final total."""
    if counts[-1] == 0:
        _warn_undefined(name, f"y_true has no {kind} rows")
        return np.full(len(counts), float(stand_in))
    return counts / counts[-1]


# Probabilities


def log_loss(
    y_true: ArrayLike, y_proba: ArrayLike, *, labels: ArrayLike | None = None
) -> float:
    """Return the mean of −log p, with p the probability of the true class.

    Each p is kept 2.2e-16 away from 0 and 1, so that a certain prediction
    that is wrong costs about 36, and not infinity.

    Args:
        y_proba: Probabilities of shape (n, K), with the classes in sorted
            order. For two classes, the last column alone will do.
        labels: The K classes, sorted, if `y_true` lacks some of them.

    Differences from scikit-learn:
        Rows that do not sum to 1, and unsorted `labels`, are errors and not
        warnings. The margin of 2.2e-16 holds for single precision too.
    """
    y, present, given = _labels_and_scores(y_true, y_proba, "y_proba")
    P = _probability_table(given)
    classes = _column_classes(present, labels, "y_proba", P.shape[1])
    p = P[np.arange(len(y)), np.searchsorted(classes, y)]
    margin = np.finfo(np.float64).eps
    return float(-np.mean(np.log(np.clip(p, margin, 1 - margin))))


def brier_score_loss(
    y_true: ArrayLike, y_proba: ArrayLike, *, pos_label: Any = None
) -> float:
    """Return the mean of (p − y)², where y is 1 for a positive row, else 0.

    p is the probability of the positive class. Both have shape (n,). That
    class is `pos_label`, which only labels of 0 and 1, or ±1, can do without.

    Differences from scikit-learn:
        It is for two classes only, and there are no sample weights. Other
        numbers as labels need `pos_label`, where it takes the larger.
    """
    y, p = positives_and_probabilities(y_true, y_proba, pos_label)
    return float(np.mean((p - y) ** 2))


def positives_and_probabilities(
    y_true: ArrayLike, y_proba: ArrayLike, pos_label: Any
) -> tuple[Booleans, Floats]:
    """Return which rows are positive, and the probability given to that."""
    positive, p = _positives_and_scores(y_true, y_proba, pos_label)
    return positive, _probability_table(p)[:, 1]


def _probability_table(P: Floats) -> Floats:
    """Return probabilities with a column for each class, shape (n, K)."""
    P = valid.floats("y_proba", P)
    if P.min() < 0 or P.max() > 1:
        raise ValueError(
            "y_proba must hold probabilities, from 0 to 1; its values run "
            f"from {P.min()} to {P.max()}."
        )
    if P.ndim == 1:
        return np.column_stack([1 - P, P])
    sums = P.sum(axis=1)
    worst = np.abs(sums - 1).argmax()
    if abs(sums[worst] - 1) > 1e-5:  # loose enough for single precision
        raise ValueError(
            f"Each row of y_proba must sum to 1; row {worst} sums to "
            f"{sums[worst]:.6g}."
        )
    return P


# Inputs. `score` hands on the reader's y, so a metric always checks its own.


def paired_numbers(
    y_true: ArrayLike, y_pred: ArrayLike
) -> tuple[Floats, Floats]:
    """Return both as floats, since differences of small integers wrap."""
    y = valid.one_per_row("y_true", valid.in_range("y_true", y_true))
    predicted = valid.one_per_row("y_pred", valid.in_range("y_pred", y_pred))
    valid.require_same_length(y, predicted)
    return y, predicted


def paired_labels(
    y_true: ArrayLike, y_pred: ArrayLike
) -> tuple[Labels, Labels]:
    """Return both as class labels of one kind: all text, or all numbers."""
    y = _labels("y_true", y_true)
    predicted = _labels("y_pred", y_pred, like=y)
    valid.require_same_length(y, predicted)
    return y, predicted


def _labels(name: str, values: ArrayLike, like: Labels | None = None) -> Labels:
    """Return class labels. Text never equals a number, so they may not mix."""
    labels = valid.class_labels(name, values)
    labels = labels.astype(str) if labels.dtype == object else labels
    is_text = labels.dtype.kind == "U"
    if like is not None and is_text != (like.dtype.kind == "U"):
        raise ValueError(
            f"Mix of label input types (string and number): {name} holds "
            f"{labels[0].item()!r}, but y_true holds {like[0].item()!r}."
        )
    return labels


def _labels_and_scores(
    y_true: ArrayLike, y_score: ArrayLike, name: str = "y_score"
) -> tuple[Labels, Labels, Floats]:
    """Return the labels, their sorted classes, and scores (n,) or (n, K)."""
    y, scores = _labels("y_true", y_true), _scores(name, y_score, table=True)
    valid.require_same_length(y, scores)
    return y, np.unique(y), scores


def listed_classes(labels: ArrayLike, y: Labels) -> Labels:
    """Return the caller's own list of classes, if it suits the labels y."""
    classes = _labels("labels", labels, like=y)
    if len(np.unique(classes)) < len(classes):
        raise ValueError(f"labels repeats a class: {classes.tolist()}.")
    return classes


def _column_classes(
    present: Labels, labels: ArrayLike | None, name: str, columns: int
) -> Labels:
    """Return the class that each column of the table `name` stands for."""
    classes = present if labels is None else listed_classes(labels, present)
    if np.any(classes != np.sort(classes)):
        raise ValueError(
            f"labels must be in sorted order, like the columns of {name}; "
            f"got {classes.tolist()}."
        )
    if unlisted := np.setdiff1d(present, classes).tolist():
        raise ValueError(f"y_true holds {unlisted}, which labels leaves out.")
    if len(classes) != columns:
        source = "y_true" if labels is None else "labels"
        advice = " List them all in labels." if len(classes) < columns else ""
        raise ValueError(
            f"{name} is for {columns} classes, but {source} holds "
            f"{len(classes)}: {classes.tolist()}.{advice}"
        )
    return classes


def _require_positive_label(pos_label: Any, present: Labels) -> None:
    """Raise unless `pos_label` is a class, or could be a lone one's other."""
    classes = present.tolist()
    same_kind = isinstance(pos_label, str) == isinstance(classes[0], str)
    could_be_absent = len(classes) == 1 and same_kind
    if pos_label is None or not (pos_label in classes or could_be_absent):
        raise ValueError(
            f"pos_label={pos_label!r} is not one of the classes {classes}. "
            "Set pos_label to the class that counts as positive."
        )


def class_positions(y: Labels, classes: Labels) -> Integers:
    """Return each label's index among the K classes, or K if it has none."""
    order = np.argsort(classes)
    slots = np.searchsorted(classes, y, sorter=order)
    nearest = order[np.minimum(slots, len(classes) - 1)]
    return np.where(classes[nearest] == y, nearest, len(classes))


def _require_one_score_per_row(scores: Floats) -> None:
    """Raise on a table of scores, such as all of `predict_proba`."""
    if scores.ndim > 1:
        raise ValueError(
            f"y_score must hold one value per row; got shape {scores.shape}. "
            "Pass the positive class's column, as in predict_proba(X)[:, 1]."
        )


def _warn_undefined(metric: str, cause: str) -> None:
    warn(f"{metric} is undefined because {cause}.", UndefinedMetricWarning)
