"""Divide the rows: once into two parts, or into folds that take turns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from primer_lib import _validation as valid
from primer_lib._sklearn import request_for_groups
from primer_lib._typing import ArrayLike, Integers, Rows, Seed
from primer_lib._validation import (
    check_parameters,
    checked,
    count_rows,
    parameter,
    random_generator,
    warn,
)

# The positions of the training rows, and of the validation rows.
Split = tuple[Integers, Integers]


def fold_numbers(n: int, k: int) -> Integers:
    """Return the fold, from 0 to k − 1, of each of n rows.

    Folds are runs of n // k rows, and the first n % k have one row more.
    """
    _require_enough_rows(n, k)
    sizes = np.full(k, n // k)
    sizes[: n % k] += 1
    return np.repeat(np.arange(k), sizes)


def stratified_fold_numbers(y: ArrayLike, k: int) -> Integers:
    """Return the fold of each row, sharing every class evenly among k folds.

    The classes are dealt out like cards, one after another. Each carries on
    from the fold where the last one stopped, so remainders do not pile up.
    """
    classes = class_numbers("y", y)
    _require_enough_rows(len(classes), k)
    fold = np.empty_like(classes)
    dealt = 0
    for rows in rows_of_each(classes):
        turns = np.arange(dealt, dealt + len(rows)) % k
        # Sorting keeps neighbouring rows of the class in the same fold.
        fold[rows] = np.sort(turns)
        dealt += len(rows)
    return fold


def group_fold_numbers(groups: ArrayLike, k: int) -> Integers:
    """Return the fold of each row, keeping every group within one fold.

    The largest group is placed first, and each joins the smallest fold.
    """
    group = _group_numbers(groups, k)
    sizes = np.bincount(group)
    fold_of_group = np.empty_like(sizes)
    rows_in_fold = np.zeros(k)
    for g in np.argsort(sizes, kind="stable")[::-1]:
        fold_of_group[g] = rows_in_fold.argmin()
        rows_in_fold[fold_of_group[g]] += sizes[g]
    return fold_of_group[group]


def time_splits(n: int, k: int, size: int, gap: int = 0) -> list[Split]:
    """Return k pairs of training and validation rows, from n rows in time.

    The last k runs of `size` rows validate in turn. All the earlier rows
    train, except for the `gap` rows just before the run.
    """
    _require_a_past(n, k, size, gap)
    rows = np.arange(n)
    starts = range(n - k * size, n, size)
    return [(rows[: at - gap], rows[at : at + size]) for at in starts]


@checked(shuffle=valid.flag)
def train_test_split(
    *arrays: Rows,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: Seed = None,
    shuffle: bool = True,
    stratify: ArrayLike | None = None,
) -> list[Rows]:
    """Split each of the arrays into the same training rows and test rows.

    The parts come in turn: `X_train, X_test, y_train, y_test` for X and y.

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

    Differences from scikit-learn:
        The same seed gives a different shuffle. Rounding error never adds a
        row: 0.07 of 100 rows is 7, where scikit-learn takes 8.
    """
    if not arrays:
        raise ValueError("train_test_split needs at least one array.")
    if stratify is not None and not shuffle:
        raise ValueError("stratify needs shuffle=True.")
    *tables, labels = indexable(*arrays, stratify)
    n = count_rows(tables[0])
    n_train, n_test = _part_sizes(n, train_size, test_size)
    rng = random_generator(random_state)
    parts = np.arange(n_train), np.arange(n_train, n_train + n_test)
    if shuffle:
        parts = _random_parts(n, n_train, n_test, labels, rng)
    return [take_rows(table, rows) for table in tables for rows in parts]


def validation_split(
    n: int,
    fraction: float | None,
    classes: Integers | None,
    rng: np.random.Generator,
) -> Split:
    """Hold out a share of n rows, and of any classes, for early stopping.

    The share is rounded up, and adjusted so that each part has room for every
    class of two or more rows. A `fraction` of None holds out nothing.
    """
    if fraction is None:
        return np.arange(n), np.arange(0)
    groups = np.zeros(n, dtype=int) if classes is None else classes
    counts = np.bincount(groups)
    rows = np.flatnonzero(counts[groups] > 1)
    if len(rows) == 0:
        each = "" if classes is None else " of some class"
        raise ValueError(
            f"Early stopping needs two rows{each}: one to train on and one "
            f"to hold out. Got {n} sample(s)."
        )
    fewest = np.count_nonzero(counts > 1)
    wanted = math.ceil(_in_rows("validation_fraction", fraction, n))
    size = int(np.clip(wanted, fewest, len(rows) - fewest))
    labels = None if classes is None else classes[rows]
    parts = _random_parts(len(rows), len(rows) - size, size, labels, rng)
    train, held = (rows[part] for part in parts)
    # A class that is absent from training could never be predicted.
    present, first_row = np.unique(groups, return_index=True)
    kept = first_row[~np.isin(present, groups[train])]
    return np.concatenate([train, kept]), held[~np.isin(held, kept)]


@dataclass(eq=False)
class _Splitter:
    """Divides the rows into training and validation rows, several times."""

    n_splits: int = parameter(5, "2, 3, ...")

    def __post_init__(self) -> None:
        check_parameters(self)

    def get_n_splits(
        self, X: Rows = None, y: Rows = None, groups: Rows = None
    ) -> int:
        """Return the number of folds, which the data does not affect."""
        return self.n_splits

    def split(
        self, X: Rows, y: Rows = None, groups: Rows = None
    ) -> Iterator[Split]:
        """Return each fold's training and validation rows, by position.

        If `groups` is given, a split that divides a group is an error.
        """
        valid.require_same_length(X, y, groups)
        _require_enough_rows(count_rows(X), self.n_splits)
        splits = self._splits(count_rows(X), y, groups)
        require_whole_groups(splits, groups)
        return iter(splits)

    def _splits(self, n: int, y: Rows, groups: Rows) -> list[Split]:
        raise NotImplementedError


@dataclass(eq=False, kw_only=True)
class KFold(_Splitter):
    """Cut the rows into k folds, whose sizes differ by at most one.

    Args:
        n_splits: The number of folds k, from 2 to the number of rows.
        shuffle: Whether to shuffle first. If not, each fold is a run of
            neighbouring rows.
        random_state: The seed of the shuffle. An integer gives the same
            folds at every call of `split`.

    Differences from scikit-learn:
        The same seed gives a different shuffle.
    """

    shuffle: bool = False
    random_state: Seed = None

    def __post_init__(self) -> None:
        check_parameters(self)
        if self.random_state is not None and not self.shuffle:
            raise ValueError(
                "random_state has no effect unless shuffle=True. Set that, "
                "or leave random_state out."
            )

    def _splits(self, n: int, y: Rows, groups: Rows) -> list[Split]:
        fold = self._fold_numbers(n, y, groups)
        masks = (fold == j for j in range(self.n_splits))
        return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in masks]

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        """Return each row's fold. The other kinds of fold differ only here."""
        fold = np.empty(n, dtype=int)
        fold[self._order(n)] = fold_numbers(n, self.n_splits)
        return fold

    def _order(self, count: int) -> Integers:
        """Return the order in which to take this many rows, or groups."""
        if self.shuffle:
            return random_generator(self.random_state).permutation(count)
        return np.arange(count)


class StratifiedKFold(KFold):
    """Cut the rows into k folds, each with its share of every class.

    The folds' sizes differ by at most one, and so do their counts of any one
    class. A class with fewer than k rows draws a warning, and it is an error
    if every class has so few. Unshuffled, a fold takes a run of neighbouring
    rows from each class. The parameters are those of `KFold`.

    Differences from scikit-learn:
        The same seed gives a different shuffle.
    """

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        classes, order = _label_numbers("y", y), self._order(n)
        counts, k = np.bincount(classes), self.n_splits
        if counts.max() < k:
            raise ValueError(
                f"n_splits={k} is more than the number of rows in every "
                "class. Use fewer folds, or KFold if y is not a label."
            )
        if counts.min() < k:
            warn(
                f"The smallest class has only {counts.min()} row(s), so some "
                f"of the n_splits={k} folds have none of it.",
            )
        return stratified_fold_numbers(classes[order], k)[np.argsort(order)]


class GroupKFold(KFold):
    """Cut the rows into k folds, keeping every group within one fold.

    A group is a set of related rows, such as those of one patient. Pass the
    group of each row as `groups`, to `split` or to `cross_val_score`. The
    parameters are those of `KFold`, and there must be k groups or more. The
    folds get about equally many rows or, shuffled, equally many groups.

    Differences from scikit-learn:
        The same seed gives a different shuffle.
    """

    get_metadata_routing = request_for_groups

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        if not self.shuffle:
            return group_fold_numbers(groups, self.n_splits)
        group = _group_numbers(groups, self.n_splits)
        order = self._order(group.max() + 1)
        return fold_numbers(len(order), self.n_splits)[order[group]]


class StratifiedGroupKFold(GroupKFold):
    """Keep every group within one fold, and share out each class as well.

    The groups that hold the largest shares of a class are placed first. Each
    joins the fold that has least of its classes; of equals, the smallest. The
    parameters are those of `GroupKFold`, but only groups of equal shares are
    shuffled.

    Differences from scikit-learn:
        The groups are placed in another order, so the folds differ.
    """

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        k = self.n_splits
        group, classes = _group_numbers(groups, k), class_numbers("y", y)
        counts = np.zeros((group.max() + 1, classes.max() + 1))
        np.add.at(counts, (group, classes), 1)
        shares = counts / counts.sum(axis=0)
        order = self._order(len(counts))
        order = order[np.argsort(-shares[order].max(axis=1), kind="stable")]

        fold_of_group = np.empty_like(order)
        held, rows_in_fold = np.zeros((k, shares.shape[1])), np.zeros(k)
        for g in order:
            j = np.lexsort([rows_in_fold, held @ shares[g]])[0]
            fold_of_group[g] = j
            held[j] += shares[g]
            rows_in_fold[j] += counts[g].sum()
        return fold_of_group[group]


@dataclass(eq=False, kw_only=True)
class TimeSeriesSplit(_Splitter):
    """Validate on the last k runs of rows, training only on earlier rows.

    The rows must be in order of time, with the oldest first.

    Args:
        n_splits: The number of splits k, at least 2.
        max_train_size: If given, train on at most this many recent rows.
        test_size: The rows in each validation fold. By default, n // (k + 1).
        gap: The rows left out between the training and validation rows.
    """

    max_train_size: int | None = parameter(None, "1, 2, ...")
    test_size: int | None = parameter(None, "1, 2, ...")
    gap: int = parameter(0, "0, 1, ...")

    def _splits(self, n: int, y: Rows, groups: Rows) -> list[Split]:
        k = self.n_splits
        size = self.test_size or max(n // (k + 1), 1)
        splits = time_splits(n, k, size, self.gap)
        most = self.max_train_size or n
        return [(train[-most:], validation) for train, validation in splits]


def indexable(*tables: Rows) -> list[Rows]:
    """Return tables from which rows can be taken, if they are equally long."""
    ready = []
    for rows in tables:
        if hasattr(rows, "tocsr"):
            rows = rows.tocsr()
        has_rows = rows is None or hasattr(rows, "__getitem__")
        ready.append(rows if has_rows else np.asarray(rows))
    valid.require_same_length(*ready)
    return ready


def take_rows(data: Rows, rows: Integers) -> Rows:
    """Return the rows at these positions, whatever a DataFrame's index is."""
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    if hasattr(data, "shape"):
        return data[rows]
    return None if data is None else [data[row] for row in rows]


def _label_numbers(name: str, labels: ArrayLike) -> Integers:
    """Number the labels, or the rows of a table, from 0 in sorted order."""
    if labels is None:
        raise ValueError(f"This kind of fold needs labels: pass {name}.")
    table = np.asarray(labels)
    if table.ndim not in (1, 2) or table.size == 0:
        raise ValueError(
            f"{name} must hold a label for each row; got shape {table.shape}."
        )
    if table.ndim == 2:
        table = np.asarray(labels, dtype=object)  # each column keeps its kind
        columns = [_label_numbers(name, column) for column in table.T]
        return np.unique(columns, axis=1, return_inverse=True)[1].ravel()
    return np.unique(valid.any_labels(name, labels), return_inverse=True)[1]


def class_numbers(name: str, y: ArrayLike) -> Integers:
    """Number the classes by first appearance, so that names do not matter."""
    classes = _label_numbers(name, y)
    _, first_row = np.unique(classes, return_index=True)
    return np.argsort(np.argsort(first_row))[classes]


def rows_of_each(classes: Integers) -> list[Integers]:
    """Return the positions of the rows of class 0, of class 1, and so on."""
    ends = np.cumsum(np.bincount(classes))
    return np.split(np.argsort(classes, kind="stable"), ends[:-1])


def require_whole_groups(splits: list[Split], groups: Rows) -> None:
    """Raise if groups are given, and one is on both sides of a split."""
    if groups is None:
        return
    group = _label_numbers("groups", groups)
    for train, validation in splits:
        shared = validation[np.isin(group[validation], group[train])]
        if shared.size:
            raise ValueError(
                f"These folds validate on row {shared[0]} and train on others "
                "of its group, which would flatter the model. To keep the "
                "groups whole, let cv be a number of folds, or a GroupKFold."
            )


def _group_numbers(groups: Rows, k: int) -> Integers:
    """Number each row's group, if there are enough groups for k folds."""
    valid.integer("The number of folds", k, at_least=2)
    if groups is None:
        raise ValueError(
            "These folds keep groups whole, so they need the group of each "
            "row: pass groups."
        )
    group = _label_numbers("groups", groups)
    if k > group.max() + 1:
        raise ValueError(
            f"Cannot make {k} folds from {group.max() + 1} group(s): each "
            "needs a whole group. Use fewer folds."
        )
    return group


def _require_a_past(n: int, k: int, size: int, gap: int) -> None:
    _require_enough_rows(n, k)
    valid.integer("size", size)
    valid.integer("gap", gap, at_least=0)
    if n <= k * size + gap:
        raise ValueError(
            f"{k} validation folds of {size} row(s), with a gap of {gap}, "
            f"leave none of the {n} rows to train on."
        )


def _require_enough_rows(n: int, k: int) -> None:
    valid.integer("The number of folds", k, at_least=2)
    valid.integer("The number of rows", n, at_least=0)
    if k > n:
        raise ValueError(
            f"Cannot make {k} folds from {n} sample(s): each needs a row."
        )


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
        return valid.integer(name, size)
    valid.number(f"{name}, unless it is an integer,", size, "(0, 1)")
    # In floating point 0.07 × 100 is a little over 7, and would round up to 8.
    rows = float(size) * n
    return round(rows) if math.isclose(rows, round(rows)) else rows


def _random_parts(
    n: int, n_train: int, n_test: int, labels: Rows, rng: np.random.Generator
) -> Split:
    """Draw training and test rows from n, stratified if there are labels."""
    if labels is None:
        order = rng.permutation(n)
        return order[:n_train], order[n_train : n_train + n_test]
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
    train, test = [], []
    for label, rows in enumerate(map(rng.permutation, rows_of_each(classes))):
        test.append(rows[: in_test[label]])
        train.append(rows[in_test[label] :][: in_train[label]])
    return rng.permutation(np.hstack(train)), rng.permutation(np.hstack(test))


def _apportion(
    total: int, counts: Integers, rng: np.random.Generator
) -> Integers:
    """Return whole numbers that sum to `total`, in proportion to `counts`."""
    products = total * counts.astype(np.int64)  # a browser's int has 32 bits
    shares, remainders = np.divmod(products, counts.sum())
    # Chance settles equal remainders, so that no class is always favoured.
    largest_first = np.lexsort([rng.random(len(counts)), -remainders])
    shares[largest_first[: total - shares.sum()]] += 1
    return shares
