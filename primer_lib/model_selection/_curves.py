"""Follow training and validation scores as the rows or one setting change."""

import warnings
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import indexable

from primer_lib._parameters import random_generator, require_flag
from primer_lib._typing import Floats, Integers, Seed
from primer_lib.model_selection._cv_argument import classifies, resolve_cv
from primer_lib.model_selection._fitting import (
    Outcome,
    fit_and_score_all,
    report_failures,
    require_estimator,
    with_settings,
)
from primer_lib.model_selection._labels import class_numbers
from primer_lib.model_selection._rows import Rows, count_rows
from primer_lib.model_selection._scoring import Scoring, resolve_scoring


def learning_curve(
    estimator: Any,
    X: Rows,
    y: Rows,
    *,
    groups: Rows = None,
    train_sizes: ArrayLike = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: Any = None,
    scoring: Scoring = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    shuffle: bool = True,
    random_state: Seed = 0,
) -> tuple[Integers, Floats, Floats]:
    """Cross-validate with only the first few training rows of each split.

    Other arguments, and fits that fail, are treated as in `cross_val_score`.

    Args:
        train_sizes: Integers, which are numbers of rows; or floats, which
            are shares of the training rows, rounded down to at least one row.
        shuffle: Whether to shuffle the training rows before taking the first
            few, which then hold their share of each class. A splitter that
            shuffles does not do this.
        random_state: The seed of that shuffle.

    Returns:
        The numbers of rows, in rising order; the scores on those rows; and
        the validation scores. A table has a row for each size, and a column
        for each split.

    Differences from scikit-learn:
        It shuffles by default, with the seed 0, and the same seed gives a
        different shuffle. Sizes are limited by the smallest training set, not
        the first, so every fit gets its full size.
    """
    require_estimator(estimator)
    require_flag("shuffle", shuffle)
    rng = random_generator(random_state)
    scorer = resolve_scoring(scoring, estimator)
    X, y, groups = indexable(X, y, groups)
    splits = resolve_cv(cv, estimator, X, y, groups)
    sizes = _row_counts(train_sizes, min(len(train) for train, _ in splits))

    if shuffle:
        labels = y if classifies(estimator, y) else np.zeros(count_rows(X))
        classes = class_numbers("y", labels)
        splits = [(_mixed(train, classes, rng), held) for train, held in splits]
    trials = [
        (estimator, (train[:n], held)) for n in sizes for train, held in splits
    ]
    outcomes = fit_and_score_all(
        trials, X, y, groups, scorer, n_jobs, verbose, score_train=True
    )
    report_failures(outcomes)
    return sizes, *_score_tables(outcomes, len(splits))


def validation_curve(
    estimator: Any,
    X: Rows,
    y: Rows,
    *,
    param_name: str,
    param_range: Iterable[Any],
    groups: Rows = None,
    cv: Any = None,
    scoring: Scoring = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> tuple[Floats, Floats]:
    """Cross-validate each value of one hyperparameter, on the same splits.

    Other arguments, and fits that fail, are treated as in `cross_val_score`.

    Args:
        param_name: The hyperparameter. In a pipeline, it is `step__name`.
        param_range: The values to try.

    Returns:
        The training scores and the validation scores. A table has a row for
        each value, in the order given, and a column for each split.
    """
    require_estimator(estimator)
    values = _values_to_try(param_name, param_range)
    models = [with_settings(estimator, {param_name: value}) for value in values]
    scorer = resolve_scoring(scoring, estimator)
    X, y, groups = indexable(X, y, groups)
    splits = resolve_cv(cv, estimator, X, y, groups)

    trials = [(model, split) for model in models for split in splits]
    outcomes = fit_and_score_all(
        trials, X, y, groups, scorer, n_jobs, verbose, score_train=True
    )
    report_failures(outcomes)
    return _score_tables(outcomes, len(splits))


def _mixed(
    rows: Integers, classes: Integers, rng: np.random.Generator
) -> Integers:
    """Shuffle the rows so that the first few hold their share of each class."""
    rows = rng.permutation(rows)
    place = np.empty(len(rows))
    for label in np.unique(classes):
        members = classes[rows] == label
        place[members] = np.linspace(0, 1, members.sum(), endpoint=False)
    return rows[np.argsort(place, kind="stable")]


def _score_tables(outcomes: Sequence[Outcome], k: int) -> tuple[Floats, Floats]:
    """Return the training and validation scores, with k splits to a row."""
    train = np.array([outcome.train_score for outcome in outcomes])
    validation = np.array([outcome.validation_score for outcome in outcomes])
    return train.reshape(-1, k), validation.reshape(-1, k)


def _row_counts(train_sizes: ArrayLike, available: int) -> Integers:
    """Return the distinct numbers of rows that these sizes ask for."""
    sizes = np.asarray(train_sizes)
    if sizes.ndim != 1 or sizes.size == 0 or sizes.dtype.kind not in "iuf":
        raise ValueError(
            f"train_sizes must be a list of numbers; got {train_sizes!r}."
        )
    are_shares = sizes.dtype.kind == "f"
    if not np.all((sizes > 0) & (sizes <= (1 if are_shares else available))):
        raise ValueError(
            "train_sizes must be all floats in (0, 1], or all integers from "
            f"1 to {available}, the rows in the smallest training set; got "
            f"{sizes.tolist()}."
        )
    if are_shares:
        sizes = np.maximum(sizes * available, 1)
    counts = np.unique(sizes.astype(np.intp))
    if len(counts) < len(sizes):
        warnings.warn(
            "Some train_sizes come to the same number of rows, so the curve "
            f"has {len(counts)} points and not {len(sizes)}.",
            RuntimeWarning,
            stacklevel=3,
        )
    return counts


def _values_to_try(param_name: str, param_range: Iterable[Any]) -> list[Any]:
    if not isinstance(param_name, str):
        raise ValueError(f"param_name must be one name; got {param_name!r}.")
    # A set has no order in which to read the rows of the result.
    is_list = isinstance(param_range, Iterable) and not isinstance(
        param_range, str | Set | Mapping
    )
    values = list(param_range) if is_list else []
    if not values:
        raise ValueError(
            "param_range must be a list of one or more values; got "
            f"{param_range!r}."
        )
    return values
