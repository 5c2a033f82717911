"""Divide the rows once, into a training part and a test part."""

import math
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import indexable

from primer_lib._parameters import (
    random_generator,
    require_flag,
    require_integer,
    require_number,
)
from primer_lib._typing import Integers, Seed
from primer_lib.model_selection._labels import class_numbers
from primer_lib.model_selection._rows import Rows, count_rows, take_rows
from primer_lib.model_selection._splitters import Split


def train_test_split(
    *arrays: Rows,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: Seed = None,
    shuffle: bool = True,
    stratify: ArrayLike | None = None,
) -> list[Rows]:
    """Split each of the arrays into the same training rows and test rows.

    Args:
        arrays: Arrays, lists or DataFrames, all with n rows.
        test_size: A number of rows, or a share of n, which is rounded up.
            By default, what `train_size` leaves, or 0.25 if neither is given.
        train_size: A number of rows, or a share of n, which is rounded down.
            By default, what `test_size` leaves.
        random_state: The seed of the shuffle.
        shuffle: If False, the first rows train and the next ones test.
        stratify: Labels of shape (n,), or (n, m) for their combinations. Each
            class then gets its share of the test rows, to within one row,
            and likewise of the rest.

    Returns:
        The training part and the test part of each array in turn, as in
        `X_train, X_test, y_train, y_test = train_test_split(X, y)`.

    Differences from scikit-learn:
        The same seed gives a different shuffle. Rounding error never adds a
        row: 0.07 of 100 rows is 7, where scikit-learn takes 8.
    """
    if not arrays:
        raise ValueError("train_test_split needs at least one array.")
    require_flag("shuffle", shuffle)
    if stratify is not None and not shuffle:
        raise ValueError("stratify needs shuffle=True.")
    *tables, labels = indexable(*arrays, stratify)
    n = count_rows(tables[0])
    n_train, n_test = _part_sizes(n, train_size, test_size)
    rng = random_generator(random_state)
    if labels is None:
        order = rng.permutation(n) if shuffle else np.arange(n)
        parts = order[:n_train], order[n_train : n_train + n_test]
    else:
        parts = _stratified_parts(labels, n_train, n_test, rng)
    return [take_rows(table, rows) for table in tables for rows in parts]


def _part_sizes(
    n: int, train_size: float | None, test_size: float | None
) -> tuple[int, int]:
    """Return the numbers of training rows and of test rows."""
    if train_size is None:
        share = 0.25 if test_size is None else test_size
        n_test = math.ceil(_in_rows("test_size", share, n))
        n_train = n - n_test
    else:
        n_train = math.floor(_in_rows("train_size", train_size, n))
        n_test = n - n_train
        if test_size is not None:
            n_test = math.ceil(_in_rows("test_size", test_size, n))
    if min(n_train, n_test) < 1 or n_train + n_test > n:
        raise ValueError(
            f"Cannot split {n} sample(s) with train_size={train_size} and "
            f"test_size={test_size}: each part needs a row, and they cannot "
            "share one."
        )
    return n_train, n_test


def _in_rows(name: str, size: float, n: int) -> float:
    """Return a count as it is, and a share as a number of rows."""
    if isinstance(size, Integral):
        require_integer(name, size)
        return int(size)
    require_number(f"{name}, unless it is an integer,", size, "(0, 1)")
    # In floating point 0.07 × 100 is a little over 7, and would round up to 8.
    rows = float(size) * n
    return round(rows) if math.isclose(rows, round(rows)) else rows


def _stratified_parts(
    labels: ArrayLike, n_train: int, n_test: int, rng: np.random.Generator
) -> Split:
    """Draw the test rows, then the training rows from those that are left."""
    classes = class_numbers("stratify", labels)
    counts = np.bincount(classes)
    if counts.min() < 2 or min(n_train, n_test) < len(counts):
        raise ValueError(
            "stratify needs two rows of every class, and parts with room for "
            f"one of each. There are {len(counts)} classes, the smallest has "
            f"{counts.min()} row(s), and the parts have {n_train} and "
            f"{n_test}. Put continuous values in bins first, as pd.qcut does."
        )
    in_test = _apportion(n_test, counts, rng)
    in_train = _apportion(n_train, counts - in_test, rng)
    train: list[int] = []
    test: list[int] = []
    for label in range(len(counts)):
        rows = rng.permutation(np.flatnonzero(classes == label))
        test.extend(rows[: in_test[label]])
        train.extend(rows[in_test[label] :][: in_train[label]])
    return rng.permutation(train), rng.permutation(test)


def _apportion(
    total: int, counts: Integers, rng: np.random.Generator
) -> Integers:
    """Return whole numbers that sum to `total`, in proportion to `counts`.

    Every share is rounded down, and the largest remainders get what is left.
    Chance settles equal remainders, so that no class is always favoured.
    """
    shares, remainders = np.divmod(total * counts, counts.sum())
    largest_first = np.lexsort([rng.random(len(counts)), -remainders])
    shares[largest_first[: total - shares.sum()]] += 1
    return shares
