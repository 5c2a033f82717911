"""Number the labels that a split must respect: classes, and groups."""

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import require_unmixed_labels
from primer_lib._typing import Integers, Labels


def label_numbers(name: str, labels: ArrayLike) -> Integers:
    """Number each row's label from 0, in sorted order.

    A label is anything that sorts: a number, text, a date or an interval.
    In a table of shape (n, m), each combination of values is one label.
    """
    table = np.asarray(labels)
    if table.dtype.kind == "U" and not isinstance(labels, np.ndarray):
        table = np.asarray(labels, dtype=object)  # or NaN would become "nan"
    if table.ndim not in (1, 2) or table.size == 0:
        raise ValueError(
            f"{name} must hold a label for each row; got shape {table.shape}."
        )
    if table.ndim == 2:
        columns = [label_numbers(name, column) for column in table.T]
        return np.unique(columns, axis=1, return_inverse=True)[1].ravel()
    require_unmixed_labels(name, table)
    if _has_a_gap(table):
        raise ValueError(
            f"{name} has a missing value, such as NaN. Every row needs a "
            "label: drop those rows, or give them a label of their own."
        )
    return np.unique(table, return_inverse=True)[1]


def class_numbers(name: str, y: ArrayLike) -> Integers:
    """Number the classes by first appearance, so that names do not matter."""
    classes = label_numbers(name, y)
    _, first_row = np.unique(classes, return_index=True)
    return np.argsort(np.argsort(first_row))[classes]


def _has_a_gap(labels: Labels) -> bool:
    if labels.dtype == object and any(label is None for label in labels):
        return True
    try:
        return bool(np.any(labels != labels))  # true of NaN and NaT alone
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True
