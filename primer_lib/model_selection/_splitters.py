"""Divide the rows into folds, and hold out each in turn."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length

from primer_lib._parameters import (
    random_generator,
    require_flag,
    require_integer,
)
from primer_lib._typing import Integers, Seed
from primer_lib.model_selection._labels import class_numbers, label_numbers
from primer_lib.model_selection._routing import request_for_groups
from primer_lib.model_selection._rows import Rows, count_rows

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
    for label, count in enumerate(np.bincount(classes)):
        turns = np.arange(dealt, dealt + count) % k
        # Sorting keeps neighbouring rows of the class in the same fold.
        fold[classes == label] = np.sort(turns)
        dealt += count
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


def require_whole_groups(splits: list[Split], groups: Rows) -> None:
    """Raise if groups are given, and one is on both sides of a split."""
    if groups is None:
        return
    group = label_numbers("groups", groups)
    for train, validation in splits:
        if (
            shared := validation[np.isin(group[validation], group[train])]
        ).size:
            raise ValueError(
                f"These folds validate on row {shared[0]} and train on others "
                "of its group, which would flatter the model. To keep the "
                "groups whole, let cv be a number of folds, or a GroupKFold."
            )


def _group_numbers(groups: Rows, k: int) -> Integers:
    """Number each row's group, if there are enough groups for k folds."""
    require_integer("The number of folds", k, at_least=2)
    if groups is None:
        raise ValueError(
            "These folds keep groups whole, so they need the group of each "
            "row: pass groups."
        )
    group = label_numbers("groups", groups)
    if k > group.max() + 1:
        raise ValueError(
            f"Cannot make {k} folds from {group.max() + 1} group(s): each "
            "needs a whole group. Use fewer folds."
        )
    return group


def _require_a_past(n: int, k: int, size: int, gap: int) -> None:
    _require_enough_rows(n, k)
    require_integer("size", size)
    require_integer("gap", gap, at_least=0)
    if n <= k * size + gap:
        raise ValueError(
            f"{k} validation folds of {size} row(s), with a gap of {gap}, "
            f"leave none of the {n} rows to train on."
        )


def _require_enough_rows(n: int, k: int) -> None:
    require_integer("The number of folds", k, at_least=2)
    require_integer("The number of rows", n, at_least=0)
    if k > n:
        raise ValueError(
            f"Cannot make {k} folds from {n} sample(s): each needs a row."
        )


class _Splitter(ABC):
    """Divides the rows into training and validation rows, several times."""

    n_splits: int

    def __repr__(self) -> str:
        names = inspect.signature(type(self)).parameters
        settings = (f"{name}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__name__}({', '.join(settings)})"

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
        check_consistent_length(X, y, groups)
        _require_enough_rows(count_rows(X), self.n_splits)
        splits = self._splits(count_rows(X), y, groups)
        require_whole_groups(splits, groups)
        return iter(splits)

    @abstractmethod
    def _splits(self, n: int, y: Rows, groups: Rows) -> list[Split]:
        """Return the splits of n rows."""


class _Folds(_Splitter):
    """A splitter that gives each row one fold, and holds out each in turn."""

    def __init__(
        self,
        n_splits: int = 5,
        *,
        shuffle: bool = False,
        random_state: Seed = None,
    ) -> None:
        require_integer("n_splits", n_splits, at_least=2)
        require_flag("shuffle", shuffle)
        if random_state is not None and not shuffle:
            raise ValueError(
                "random_state has no effect unless shuffle=True. Set that, "
                "or leave random_state out."
            )
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def _splits(self, n: int, y: Rows, groups: Rows) -> list[Split]:
        fold = self._fold_numbers(n, y, groups)
        return [
            (np.flatnonzero(fold != j), np.flatnonzero(fold == j))
            for j in range(self.n_splits)
        ]

    def _order(self, count: int) -> Integers:
        """Return the order in which to take this many rows, or groups."""
        if self.shuffle:
            return random_generator(self.random_state).permutation(count)
        return np.arange(count)

    def _classes(self, y: Rows) -> Integers:
        if y is None:
            raise ValueError(f"{type(self).__name__} needs labels: pass y.")
        return class_numbers("y", y)

    @abstractmethod
    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        """Return the fold of each of the n rows."""


class KFold(_Folds):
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

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        return fold_numbers(n, self.n_splits)[np.argsort(self._order(n))]


class StratifiedKFold(_Folds):
    """Cut the rows into k folds, each with its share of every class.

    The folds' sizes differ by at most one, and so do their counts of any one
    class. A class with fewer than k rows draws a warning, and it is an error
    if every class has so few.

    Args:
        n_splits: The number of folds k, at least 2.
        shuffle: Whether to shuffle first. If not, a fold takes a run of
            neighbouring rows from each class.
        random_state: The seed of the shuffle. An integer gives the same
            folds at every call of `split`.

    Differences from scikit-learn:
        The same seed gives a different shuffle.
    """

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        classes, order = self._classes(y), self._order(n)
        counts, k = np.bincount(classes), self.n_splits
        if counts.max() < k:
            raise ValueError(
                f"n_splits={k} is more than the number of rows in every "
                "class. Use fewer folds, or KFold if y is not a label."
            )
        if counts.min() < k:
            warnings.warn(
                f"The smallest class has only {counts.min()} row(s), so some "
                f"of the n_splits={k} folds have none of it.",
                stacklevel=4,
            )
        return stratified_fold_numbers(classes[order], k)[np.argsort(order)]


class GroupKFold(_Folds):
    """Cut the rows into k folds, keeping every group within one fold.

    A group is a set of related rows, such as those of one patient. Pass the
    group of each row as `groups`, to `split` or to `cross_val_score`.

    Args:
        n_splits: The number of folds k, from 2 to the number of groups.
        shuffle: If True, the folds get equally many groups, at random. If
            not, they get about equally many rows.
        random_state: The seed of the shuffle. An integer gives the same
            folds at every call of `split`.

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


class StratifiedGroupKFold(_Folds):
    """Keep every group within one fold, and share out each class as well.

    The groups that hold the largest shares of a class are placed first. Each
    joins the fold that has least of its classes; of equals, the smallest.

    Args:
        n_splits: The number of folds k, from 2 to the number of groups.
        shuffle: Whether to place groups of equal shares in a random order.
        random_state: The seed of the shuffle. An integer gives the same
            folds at every call of `split`.

    Differences from scikit-learn:
        The groups are placed in another order, so the folds differ.
    """

    get_metadata_routing = request_for_groups

    def _fold_numbers(self, n: int, y: Rows, groups: Rows) -> Integers:
        k = self.n_splits
        group, classes = _group_numbers(groups, k), self._classes(y)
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


class TimeSeriesSplit(_Splitter):
    """Validate on the last k runs of rows, training only on earlier rows.

    The rows must be in order of time, with the oldest first.

    Args:
        n_splits: The number of splits k, at least 2.
        max_train_size: If given, train on at most this many recent rows.
        test_size: The rows in each validation fold. By default, n // (k + 1).
        gap: The rows left out between the training and validation rows.
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        max_train_size: int | None = None,
        test_size: int | None = None,
        gap: int = 0,
    ) -> None:
        require_integer("n_splits", n_splits, at_least=2)
        if max_train_size is not None:
            require_integer("max_train_size", max_train_size)
        if test_size is not None:
            require_integer("test_size", test_size)
        require_integer("gap", gap, at_least=0)
        self.n_splits = n_splits
        self.max_train_size = max_train_size
        self.test_size = test_size
        self.gap = gap

    def _splits(self, n: int, y: Rows, groups: Rows) -> list[Split]:
        k = self.n_splits
        size = self.test_size or max(n // (k + 1), 1)
        splits = time_splits(n, k, size, self.gap)
        most = self.max_train_size or n
        return [(train[-most:], validation) for train, validation in splits]
