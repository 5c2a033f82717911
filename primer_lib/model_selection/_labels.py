"""Number the labels that a split must respect: classes, and groups."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import require_unmixed_labels
from primer_lib._typing import Integers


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
    numbers = np.zeros(len(table), dtype=np.intp)
    for column in table.reshape(len(table), -1).T:
        require_unmixed_labels(name, column)
        if any(map(_is_missing, column.tolist())):
            raise ValueError(
                f"{name} has a missing value, such as NaN. Every row needs a "
                "label: drop those rows, or give them a label of their own."
            )
        values, index = np.unique(column, return_inverse=True)
        combined = numbers * len(values) + index
        numbers = np.unique(combined, return_inverse=True)[1]
    return numbers


def class_numbers(name: str, y: ArrayLike) -> Integers:
    """Number the classes by first appearance, so that names do not matter."""
    classes = label_numbers(name, y)
    _, first_row = np.unique(classes, return_index=True)
    return np.argsort(np.argsort(first_row))[classes]


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True
