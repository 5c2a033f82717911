"""Turn the `cv` argument, in any of its forms, into a list of splits."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array

from primer_lib._arrays import require_unmixed_labels
from primer_lib._parameters import require_integer
from primer_lib.model_selection._rows import Rows, count_rows
from primer_lib.model_selection._splitters import (
    GroupKFold,
    KFold,
    Split,
    StratifiedGroupKFold,
    StratifiedKFold,
    require_whole_groups,
)


def resolve_cv(
    cv: Any, estimator: Any, X: Rows, y: Rows, groups: Rows = None
) -> list[Split]:
    """Return the training and validation positions of every split.

    `cv` is a number of folds (None means 5); or has a `split` method; or is
    an iterable of pairs. The result is a list, so that all the models
    compared meet the same splits.
    """
    if cv is None or isinstance(cv, Integral):
        k: Any = 5 if cv is None else cv
        require_integer("cv", k, at_least=2)
        cv = _default_folds(k, estimator, y, groups)
    if isinstance(cv, str) or not (
        hasattr(cv, "split") or isinstance(cv, Iterable)
    ):
        raise ValueError(
            "cv must be a number of folds, a splitter, or an iterable of "
            f"(training rows, validation rows); got {cv!r}."
        )
    pairs = cv.split(X, y, groups) if hasattr(cv, "split") else cv
    splits = [_positions(pair, count_rows(X)) for pair in pairs]
    if not splits:
        raise ValueError(
            "cv holds no splits. A generator is empty after its first use: "
            "pass the splitter itself, or a list."
        )
    require_whole_groups(splits, groups)
    return splits


def _default_folds(k: int, estimator: Any, y: Rows, groups: Rows) -> Any:
    """Return k folds that keep groups whole, and share out the classes.

    They are not shuffled, since rows that are near in a table are often near
    in time, or in kind, and would give one another's answers away.
    """
    if classifies(estimator, y):
        return StratifiedKFold(k) if groups is None else StratifiedGroupKFold(k)
    return KFold(k) if groups is None else GroupKFold(k)


def classifies(estimator: Any, y: Rows) -> bool:
    """Say whether this is a classifier, with one label for each row."""
    if not is_classifier(estimator) or y is None or count_rows(y) == 0:
        return False
    require_unmixed_labels("y", y)
    labels = check_array(y, dtype=None, ensure_2d=False, input_name="y")
    return type_of_target(labels, input_name="y") in ("binary", "multiclass")


def _positions(pair: Any, n: int) -> Split:
    """Return a pair of position lists or masks as two arrays of positions."""
    try:
        train, validation = (np.arange(n)[np.asarray(rows)] for rows in pair)
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(
            "Each split in cv must be a pair of non-empty lists of row "
            f"positions, from 0 to {n - 1}: {error}"
        ) from error
    if any(rows.ndim != 1 or rows.size == 0 for rows in (train, validation)):
        raise ValueError("Each side of a split in cv must be a list of rows.")
    if np.isin(validation, train).any():
        raise ValueError(
            "A split in cv validates on rows that it also trains on."
        )
    return train, validation
