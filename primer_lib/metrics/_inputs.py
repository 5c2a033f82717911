"""Turn what a caller hands to a metric into flat, comparable arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_array, check_consistent_length

from primer_lib._arrays import require_no_dates, summable
from primer_lib._typing import Floats, Integers, Labels


def one_per_row(
    name: str, values: ArrayLike, dtype: type | str | None
) -> Labels:
    """Return finite values of shape (n,), from that shape or from (n, 1).

    Left as it is, a column would broadcast against a flat array into an
    n × n table, and the metric would be silently wrong.
    """
    if dtype is not None:
        require_no_dates(name, values)
    # scikit-learn looks for NaN by adding the values up, which can overflow.
    with np.errstate(invalid="ignore"):
        array = check_array(
            values, dtype=dtype, ensure_2d=False, input_name=name
        )
    if array.size != len(array):
        raise ValueError(
            f"{name} must hold one value per row; got shape {array.shape}."
        )
    return array.ravel()


def paired_numbers(
    y_true: ArrayLike, y_pred: ArrayLike
) -> tuple[Floats, Floats]:
    """Return both as floats, since differences of small integers wrap."""
    y = one_per_row("y_true", y_true, np.float64)
    predicted = one_per_row("y_pred", y_pred, np.float64)
    check_consistent_length(y, predicted)
    return summable("y_true", y), summable("y_pred", predicted)


def label_per_row(name: str, values: ArrayLike) -> Labels:
    """Return labels of shape (n,), none of which is missing."""
    array = np.asarray(values)
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # or NaN would become "nan"
    if array.dtype == object:
        # This is how pandas holds text, and the gaps in a column of text.
        odd = [label for label in array.flat if not isinstance(label, str)]
        if odd:
            raise ValueError(
                f"{name} holds {odd[0]!r}. Labels must be all text or all of "
                "one numeric type, with none missing."
            )
        array = array.astype(str)
    labels = one_per_row(name, array, None)
    if labels.dtype.kind == "f" and (fractions := labels[labels % 1 != 0]).size:
        raise ValueError(
            f"{name} must hold class labels, but has continuous values such "
            f"as {fractions[0]}. Are they scores or probabilities?"
        )
    return labels


def paired_labels(
    y_true: ArrayLike, y_pred: ArrayLike
) -> tuple[Labels, Labels]:
    """Return both as class labels of one kind: all text, or all numbers."""
    y = label_per_row("y_true", y_true)
    predicted = label_per_row("y_pred", y_pred)
    check_consistent_length(y, predicted)
    unique_labels(y, predicted)  # raises on mixed kinds
    return y, predicted


def labels_and_scores(
    y_true: ArrayLike, y_score: ArrayLike, name: str = "y_score"
) -> tuple[Labels, Labels, Floats]:
    """Return the labels, their sorted classes, and scores (n,) or (n, K)."""
    y = label_per_row("y_true", y_true)
    require_no_dates(name, y_score)
    # Integers stay as they are: as floats, large ones could round to a tie.
    scores = check_array(y_score, ensure_2d=False, input_name=name)
    check_consistent_length(y, scores)
    is_flat = scores.size == len(scores)
    return y, unique_labels(y), scores.ravel() if is_flat else scores


def listed_classes(labels: ArrayLike, y: Labels) -> Labels:
    """Return the caller's own list of classes, if it suits the labels y."""
    classes = label_per_row("labels", labels)
    unique_labels(classes, y[:1])  # raises on mixed kinds
    if len(np.unique(classes)) < len(classes):
        raise ValueError(f"labels repeats a class: {classes.tolist()}.")
    return classes


def column_classes(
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


def require_positive_label(pos_label: Any, present: Labels) -> None:
    """Raise unless `pos_label` could be one of the two classes.

    Where only one class is present, it may be the other.
    """
    classes = present.tolist()
    same_kind = isinstance(pos_label, str) == isinstance(classes[0], str)
    could_be_absent = len(classes) == 1 and same_kind
    if pos_label is None or not (pos_label in classes or could_be_absent):
        raise ValueError(
            f"pos_label={pos_label!r} is not one of the classes {classes}. "
            "Set it to the class that counts as positive."
        )


def class_positions(y: Labels, classes: Labels) -> Integers:
    """Return each label's index among the K classes, or K if it has none."""
    order = np.argsort(classes)
    slots = np.searchsorted(classes, y, sorter=order)
    nearest = order[np.minimum(slots, len(classes) - 1)]
    return np.where(classes[nearest] == y, nearest, len(classes))


def require_one_score_per_row(scores: Floats) -> None:
    """Raise on a table of scores, such as all of `predict_proba`."""
    if scores.ndim > 1:
        raise ValueError(
            f"y_score must hold one value per row; got shape {scores.shape}. "
            "Pass the positive class's column, as in predict_proba(X)[:, 1]."
        )
