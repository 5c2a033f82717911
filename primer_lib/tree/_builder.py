"""Grow trees a level at a time: one builder for trees, forests and boosting.

This is the fast twin of the recursion in the chapter on trees, and a test holds
the two to the same splits. It sorts each feature once, lays all the nodes of
one depth end to end, and scores every cut by a running sum.

A cut after some position sends the node's rows up to there left. With W for
the number of rows, repeats included, and I for impurity, it gains::

    W·I − W_left·I_left − W_right·I_right

All running sums are of whole numbers, so they are exact: they depend neither
on the order of the terms nor on the other nodes of the level.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from primer_lib import _validation as valid
from primer_lib._numerics import row_chunks
from primer_lib._typing import Booleans, Floats, Integers, Seed
from primer_lib._validation import checked, parameter, random_generator
from primer_lib.tree._structure import (
    LEAF,
    UNDEFINED,
    Tree,
    entropy,
    gini,
    subtree,
)

# Gains are tied if they differ by this share of the terms that made them.
_TIE = 1e-12
# Score about this many cuts at a time: it bounds the memory, and keeps the
# arrays in the processor's cache.
CUTS_AT_ONCE = 2**14


def _feature_count(name: str, value: Any) -> None:
    if isinstance(value, str):
        valid.choice(name, value, ("sqrt", "log2", None))
    elif isinstance(value, Integral):
        valid.integer(name, value)
    else:
        valid.number(name, value, "(0, 1]")


@dataclass(eq=False, repr=False, kw_only=True)
class GrowthRules:
    """Which nodes may split, and on what.

    Attributes:
        criterion: The impurity: "squared_error", "gini" or "entropy".
        max_depth: The most tests on a path, or None for no limit.
        min_samples_split: The fewest distinct rows in a node that splits.
        min_samples_leaf: The fewest distinct rows in a leaf.
        min_impurity_decrease: The least gain of a split, after multiplying
            by the node's share of the training rows.
        max_features: How many features each node draws at random: a count, a
            share, "sqrt" or "log2". None tries them all, in column order.
    """

    criterion: str = parameter("squared_error", ["squared_error"])
    max_depth: int | None = parameter(None, "1, 2, ...")
    min_samples_split: int = parameter(2, "2, 3, ...")
    min_samples_leaf: int = parameter(1, "1, 2, ...")
    min_impurity_decrease: float = parameter(0.0, "[0, inf)")
    max_features: int | float | str | None = parameter(None, _feature_count)

    def _features_per_split(self, d: int) -> int:
        """Return how many of the d features a node tries at first."""
        wanted = self.max_features
        if wanted is None:
            return d
        if isinstance(wanted, str):
            count = math.sqrt(d) if wanted == "sqrt" else math.log2(d)
        elif isinstance(wanted, Integral):
            count = int(wanted)
        else:
            count = wanted * d
        if count > d:
            raise ValueError(
                f"max_features is {wanted}, but X has only {d} feature(s)."
            )
        return max(int(count), 1)


def grow_trees(
    features: SortedFeatures,
    y: Floats | Integers,
    rules: GrowthRules,
    *,
    counts: Integers | None = None,
    random_state: Seed = None,
) -> Iterator[tuple[Tree, Integers]]:
    """Grow trees greedily, splitting all nodes at a depth together.

    X is sorted once, however many trees follow. As many as fit in a fixed
    memory budget grow side by side, and share each pass over the arrays.

    A node becomes a leaf if its targets are all equal, if no threshold
    separates its rows, or if `rules` says so. A split that gains nothing is
    still made, since the next may gain: think of XOR. A node whose drawn
    features allow no split draws as many again, until it has tried them all.

    Gains that differ only by rounding are tied. The feature tried first then
    wins, and within it the lowest threshold. Features are tried in column
    order if `rules.max_features` is None, and otherwise in the order drawn.

    Args:
        features: The training rows, from `sort_features(X)`.
        y: The targets: numbers, or each row's class from 0 to K − 1.
        rules: The limits on growth.
        counts: How often each tree counts each row: whole numbers, of shape
            (n_trees, n). By default there is one tree, with each row once.
        random_state: Seeds the features drawn.

    Yields:
        Each tree, with nodes numbered level by level, and the leaf of each
        training row, of shape (n,). A row that was left out has -1.
    """
    rng = random_generator(random_state)
    criterion = _CRITERIA[rules.criterion](y)
    n_trees = 1 if counts is None else len(counts)
    for batch in row_chunks(n_trees, features.values.size):
        some = None if counts is None else counts[batch]
        yield from _grow_together(features, criterion, rules, some, rng)


def _grow_together(
    features: SortedFeatures,
    criterion: Criterion,
    rules: GrowthRules,
    counts: Integers | None,
    rng: np.random.Generator,
) -> Iterator[tuple[Tree, Integers]]:
    """Grow several trees in one numbering of their nodes, then part them."""
    d, n = features.values.shape
    rules._features_per_split(d)  # refuse too many, even if nothing splits
    fewest = max(int(rules.min_samples_split), 2 * int(rules.min_samples_leaf))
    drawn = np.ones((1, n)) if counts is None else counts
    weights = None if counts is None else counts.ravel().astype(np.float64)
    sizes, trees = np.count_nonzero(drawn, axis=1), np.arange(len(drawn))
    level = Level(np.flatnonzero(drawn), sizes, trees, n, weights)
    least_gain = rules.min_impurity_decrease * level.node_weights
    leaves = np.full(drawn.shape, LEAF)
    levels, owners, n_nodes = [], [], 0

    for depth in count():
        # Every node starts as a leaf. A right child will be its left one + 1.
        value, impurity, is_mixed = criterion.summarise(level)
        left, right, feature = (
            np.full(len(value), x) for x in (LEAF, LEAF, UNDEFINED)
        )
        threshold = feature.astype(float)
        tests = left, right, feature, threshold
        levels.append(
            (*tests, value[:, None], impurity, level.sizes, level.node_weights)
        )
        owners.append(level.trees)
        leaves.put(level.samples, level.spread(n_nodes + np.arange(len(value))))
        n_nodes += len(value)

        may_split = is_mixed & (level.sizes >= fewest)
        if depth == rules.max_depth or not may_split.any():
            break
        level = level.select(may_split)
        search = _Search(features, level, criterion, rules)
        column = search.choose_features(rng)
        cut, gain, left_sizes, samples = search.best_cuts(column)
        made = gain >= least_gain[level.trees]
        if not made.any():
            break

        parents = np.flatnonzero(may_split)[made]
        left[parents] = n_nodes + 2 * np.arange(len(parents))
        right[parents] = left[parents] + 1
        feature[parents], threshold[parents] = column[made], cut[made]
        both_sizes = np.column_stack([left_sizes, level.sizes - left_sizes])
        sizes = both_sizes[made].ravel()
        trees = level.trees[made].repeat(2)
        level = Level(samples[level.spread(made)], sizes, trees, n, weights)

    forest = Tree(*map(np.concatenate, zip(*levels, strict=True)))
    owner, renumbered = np.concatenate(owners), np.full(n_nodes + 1, LEAF)
    for t, its_leaves in enumerate(leaves):
        own = np.flatnonzero(owner == t)
        renumbered[own] = np.arange(len(own))  # the spare entry keeps -1 at -1
        yield subtree(forest, own), renumbered[its_leaves]


# The nodes at one depth, laid end to end


@dataclass
class Level:
    """The training rows of several nodes, from one tree or from several.

    The first node's rows come first, then the second's, and so on: m
    positions in all. Sorting by a feature moves rows only within their node,
    so a position always belongs to the same node.

    Attributes:
        samples: What is at each position: row i of tree t is t·n + i.
        sizes: The number of positions in each node. None is empty.
        trees: The tree that each node belongs to.
        n: The number of rows in X.
        counts: How often each sample was drawn, or None for once each.
    """

    samples: Integers
    sizes: Integers
    trees: Integers
    n: int
    counts: Floats | None

    def __post_init__(self) -> None:
        self.starts = self.sizes.cumsum() - self.sizes
        self.first_sample = self.spread(self.trees * self.n)
        self.rows = self.samples - self.first_sample
        self.weights = self.weights_of(self.samples)
        self.node_weights = self.sum(self.weights)

    def spread(self, per_node: NDArray[Any]) -> NDArray[Any]:
        """Repeat each node's entry, on the last axis, for its positions."""
        return per_node.repeat(self.sizes, axis=-1)

    def sum(self, per_position: NDArray[Any]) -> NDArray[Any]:
        """Add up the positions of each node."""
        return np.add.reduceat(per_position, self.starts, axis=-1)

    def max(self, per_position: NDArray[Any]) -> NDArray[Any]:
        """Return the largest entry of each node."""
        return np.maximum.reduceat(per_position, self.starts, axis=-1)

    def running_sum(self, values: Floats, totals: Floats) -> Floats:
        """Add up whole numbers from the start of each node to each position.

        Args:
            values: One for each position, on the last axis.
            totals: The sum of the values in each node.
        """
        running = values.astype(np.int64).cumsum(axis=-1)
        return running - self.spread(totals.cumsum() - totals)

    def weights_of(self, samples: Integers) -> Floats:
        """Return the samples' counts, or one row of ones that broadcasts."""
        if self.counts is None:
            return np.ones(samples.shape[-1])
        return self.counts.take(samples)

    def sides(self, samples: Integers) -> tuple[Floats, Floats]:
        """Return W_left and W / (W_left · W_right), for each possible cut."""
        if self.counts is None:  # then they are the same in any order
            return self._unweighted_sides
        W_left = self.running_sum(self.weights_of(samples), self.node_weights)
        return W_left, self._balance(W_left)

    @cached_property
    def _unweighted_sides(self) -> tuple[Floats, Floats]:
        W_left = self.rows_so_far.astype(np.float64)
        return W_left, self._balance(W_left)

    def _balance(self, W_left: Floats) -> Floats:
        W = self.spread(self.node_weights)
        # Only a node's last position has nothing on its right.
        return W / np.maximum(W_left * (W - W_left), 1)

    def by_sample(self, per_position: NDArray[Any]) -> NDArray[Any]:
        """Return a table in which each sample finds its entry, once moved."""
        table = np.empty((self.trees[-1] + 1) * self.n, per_position.dtype)
        table[self.samples] = per_position
        return table

    @cached_property
    def rows_so_far(self) -> Integers:
        """The number of rows in the node up to and including a position."""
        return np.arange(1, len(self.samples) + 1) - self.spread(self.starts)

    @cached_property
    def node_of_row(self) -> NDArray[Any]:
        """Each row's node, for one tree. Other rows follow the last node."""
        nodes = len(self.sizes)
        table = np.full(self.n, nodes, dtype=np.min_scalar_type(nodes))
        table[self.rows] = self.spread(np.arange(nodes))
        return table

    def select(self, keep: Booleans) -> Level:
        """Return the level that holds only the nodes marked in `keep`."""
        if keep.all():
            return self
        samples = self.samples[self.spread(keep)]
        return Level(
            samples, self.sizes[keep], self.trees[keep], self.n, self.counts
        )


# What a node predicts, and what each cut of it would gain


@checked(S="m", balance="m")
def variance_reduction(S: Floats, balance: Floats) -> Floats:
    """Return n times the fall in variance, S² · n / (n_left · n_right).

    Args:
        S: For each of m cuts, the sum of y − ȳ over the rows that go left.
        balance: For each cut, n / (n_left · n_right).
    """
    return S * S * balance


# Each node's prediction and impurity, and whether its targets differ.
Summary = tuple[Floats, Floats, Booleans]


class Scorer(NamedTuple):
    """The means to compare the cuts of a level's nodes.

    Attributes:
        gains: Takes samples sorted within nodes, of shape (k, m), and returns
            the gain of a cut after each. A node's last entry means nothing.
        unit: What a gain of 1 is worth, in each node.
        slack: How far apart two gains may be and tie, in each node.
    """

    gains: Callable[[Integers], Floats]
    unit: Floats
    slack: Floats


class Variance:
    """The variance of the targets, for a regression tree.

    If S is the sum of y − ȳ over the rows that go left, a cut gains::

        S² · W / (W_left · W_right)
    """

    def __init__(self, y: Floats) -> None:
        self.y = y

    def summarise(self, level: Level) -> Summary:
        """Return each node's mean and variance."""
        mean, residuals = self._centre(level)
        shares = level.weights / level.spread(level.node_weights)
        variance = level.sum(shares * residuals**2)
        return mean[:, None], variance, level.max(residuals != 0)

    def scorer(self, level: Level) -> Scorer:
        """Prepare to score the cuts of a level with no pure node."""
        _, residuals = self._centre(level)
        # Each node gets a scale of its own, on which its residuals are whole
        # numbers of up to 60 bits. A huge node then cannot drown a small one.
        size = level.sum(level.weights * np.abs(residuals))
        scaled = residuals / level.spread(size) * 2.0**60
        terms = (level.weights * scaled).astype(np.int64)
        # With a sum of exactly 0, the running sum restarts at each node.
        terms[level.starts] -= level.sum(terms)
        table = level.by_sample(terms)

        def gains(samples: Integers) -> Floats:
            S = table.take(samples).cumsum(axis=1).astype(np.float64)
            return variance_reduction(S, balance=level.sides(samples)[1])

        slack = _TIE * level.sum(level.weights * scaled**2)
        return Scorer(gains, (size / 2.0**60) ** 2, slack)

    def _centre(self, level: Level) -> tuple[Floats, Floats]:
        """Return each node's mean, and each row's distance from it."""
        y = self.y.take(level.rows)
        # Close floats subtract exactly, so this removes a large offset before
        # a sum can round it, and leaves exact zeros in a pure node.
        first = y[level.starts]
        y = y - level.spread(first)
        rest = level.sum(level.weights * y) / level.node_weights
        return first + rest, y - level.spread(rest)


class _ClassCriterion:
    """What the impurities of class labels share."""

    impurity: Callable[[Floats], Floats]

    def __init__(self, y: Integers) -> None:
        self.n_classes = int(y.max()) + 1
        self.y = y.astype(np.min_scalar_type(self.n_classes))

    def summarise(self, level: Level) -> Summary:
        """Return each node's class shares and impurity."""
        counts = self._class_counts(level)
        shares = counts / level.node_weights[:, None]
        impurity = self.impurity(counts)
        return shares, impurity, impurity > 0

    def _class_counts(self, level: Level) -> Floats:
        """Count each class in each node: shape (nodes, n_classes)."""
        size = len(level.sizes) * self.n_classes
        first_cell = level.spread(np.arange(0, size, self.n_classes))
        cells = first_cell + self.y.take(level.rows)
        counts = np.bincount(cells, level.weights, minlength=size)
        return counts.reshape(-1, self.n_classes).astype(np.float64, copy=False)

    def _left_counts(
        self, level: Level, counts: Floats, classes: Integers
    ) -> Callable[[Integers], Iterator[tuple[int, Floats]]]:
        """Return a counter of the rows left of each cut, a class at a time."""
        labels = level.by_sample(self.y.take(level.rows))

        def count_each(samples: Integers) -> Iterator[tuple[int, Floats]]:
            moved, weights = labels.take(samples), level.weights_of(samples)
            for k in classes.tolist():
                yield k, level.running_sum(weights * (moved == k), counts[:, k])

        return count_each


class Gini(_ClassCriterion):
    """Gini impurity, for a classification tree.

    It is the sum of the variances of the classes' 0/1 indicators. So if Sₖ is
    the number of class k on the left, less W_left·pₖ, a cut gains::

        Σₖ Sₖ² · W / (W_left · W_right)
    """

    impurity = staticmethod(gini)

    def scorer(self, level: Level) -> Scorer:
        """Prepare to score the cuts of a level with no pure node."""
        counts = self._class_counts(level)
        classes = np.flatnonzero(counts.any(axis=0))
        unit = np.ones(len(counts))
        if len(classes) == 2:  # then S₀ = −S₁, and one class is enough
            classes, unit = classes[:1], 2 * unit
        left_counts = self._left_counts(level, counts, classes)

        def gains(samples: Integers) -> Floats:
            W_left, balance = level.sides(samples)
            total = np.zeros(samples.shape)
            for k, S in left_counts(samples):
                S -= W_left * level.spread(counts[:, k] / level.node_weights)
                S *= S
                total += S
            total *= balance
            return total

        return Scorer(gains, unit, _TIE * level.node_weights)


class Entropy(_ClassCriterion):
    """Entropy in bits, for a classification tree.

    With f(c) = c·log₂ c, a node with cₖ rows of class k has::

        W·I = f(W) − Σₖ f(cₖ)
    """

    impurity = staticmethod(entropy)

    def scorer(self, level: Level) -> Scorer:
        """Prepare to score the cuts of a level with no pure node."""
        counts = self._class_counts(level)
        W = level.spread(level.node_weights)
        classes = np.flatnonzero(counts.any(axis=0))
        before = level.spread(level.node_weights * entropy(counts))
        left_counts = self._left_counts(level, counts, classes)

        def gains(samples: Integers) -> Floats:
            W_left, _ = level.sides(samples)
            total = np.zeros(samples.shape)
            for k, c in left_counts(samples):
                total += _c_log_c(c) + _c_log_c(level.spread(counts[:, k]) - c)
            total += before - _c_log_c(W_left) - _c_log_c(W - W_left)
            return total

        return Scorer(gains, np.ones(len(counts)), _TIE * level.node_weights)


Criterion = Variance | Gini | Entropy
_CRITERIA: dict[str, Any] = {
    "squared_error": Variance,
    "gini": Gini,
    "entropy": Entropy,
}


def _c_log_c(c: Floats) -> Floats:
    return c * np.log2(np.maximum(c, 1))


# The best split of every node in a level


class _Search:
    """Scores the cuts of one level."""

    def __init__(
        self,
        features: SortedFeatures,
        level: Level,
        criterion: Criterion,
        rules: GrowthRules,
    ) -> None:
        self.features, self.level, self.criterion = features, level, criterion
        self.rules, self.scorer = rules, criterion.scorer(level)
        left = level.rows_so_far
        smaller_side = np.minimum(left, level.spread(level.sizes) - left)
        self.too_small = np.flatnonzero(smaller_side < rules.min_samples_leaf)

    def choose_features(self, rng: np.random.Generator) -> Integers:
        """Return the best feature of each node, among those that it draws."""
        d, nodes = len(self.features.values), len(self.level.sizes)
        k, order = self.rules._features_per_split(d), np.arange(d)[:, None]
        if self.rules.max_features is not None:
            order = rng.permuted(np.tile(order, nodes), axis=0)
        feature, gain = self.best_features(order[:k])
        # A node that its k features cannot split goes on to the next k.
        for start in range(k, d, k):
            if not (stuck := gain == -np.inf).any():
                break
            rest = self.level.select(stuck)
            retry = _Search(self.features, rest, self.criterion, self.rules)
            columns = order[start : start + k, stuck]
            feature[stuck], gain[stuck] = retry.best_features(columns)
        return feature

    def best_features(self, columns: Integers) -> tuple[Integers, Floats]:
        """Return each node's earliest best feature in `columns`, and gain."""
        nodes = np.arange(len(self.level.sizes))
        best = np.empty((len(columns), len(nodes)))
        step = max(CUTS_AT_ONCE // len(self.level.samples), 1)
        for start in range(0, len(columns), step):
            block = slice(start, start + step)
            _, _, gains = self._score(columns[block])
            best[block] = self.level.max(gains)
        gain = best.max(axis=0)
        earliest = np.argmax(best >= gain - self.scorer.slack, axis=0)
        return np.broadcast_to(columns, best.shape)[earliest, nodes], gain

    def best_cuts(
        self, feature: Integers
    ) -> tuple[Floats, Floats, Integers, Integers]:
        """Cut each node on its own feature, at the lowest of the best cuts.

        Returns:
            Each node's threshold; the most that it can be said to gain, given
            rounding, or −∞ if it has no valid split; and how many distinct rows
            go left. Last, the samples, with those first in each node.
        """
        level, slack = self.level, self.scorer.slack
        (samples,), (places,), (gains,) = self._score(feature[None, :])
        gain = level.max(gains)
        best = np.flatnonzero(gains >= level.spread(gain - slack))
        cut = best[best.searchsorted(level.starts)]
        below = self.features.values.take(places[cut])
        above = self.features.values.take(places[cut + 1])
        is_valid = gain > -np.inf
        gain[is_valid] = (gain + slack)[is_valid] * self.scorer.unit[is_valid]
        middle = (below + above) / 2
        # If no float lies between the two, the lower one is the threshold.
        threshold = np.where(middle < above, middle, below)
        return threshold, gain, cut - level.starts + 1, samples

    def _score(self, columns: Integers) -> tuple[Integers, Integers, Floats]:
        """Return the sorted samples, their places, and each cut's gain."""
        samples, places = sort_within_nodes(self.features, self.level, columns)
        gains = self.scorer.gains(samples)
        gains[:, self.too_small] = -np.inf
        if self.features.has_ties:  # no threshold separates equal values
            x = self.features.values.take(places)
            gains[:, :-1][x[:, :-1] == x[:, 1:]] = -np.inf
        return samples, places, gains


# Each feature is sorted once, so that every later sort is of small integers


@dataclass(frozen=True)
class SortedFeatures:
    """The columns of X in ascending order. Every array has shape (d, n).

    Attributes:
        values: Each feature's values, sorted.
        rows: The row of X that each of those values came from.
        places: Where `X[i, j]` went: `values.flat[places[j, i]]` holds it.
        has_ties: Whether any feature takes some value twice.
    """

    values: Floats
    rows: Integers
    places: NDArray[Any]
    has_ties: bool


def sort_features(X: Floats) -> SortedFeatures:
    """Sort the columns of X, finite and of shape (n, d), for `grow_trees`."""
    columns = np.ascontiguousarray(X.T, dtype=np.float64)
    rows = columns.argsort(axis=1)
    values = np.take_along_axis(columns, rows, axis=1)
    in_order: NDArray[Any] = np.arange(X.size, dtype=_integer_type(X.size))
    places = np.empty(columns.shape, in_order.dtype)
    np.put_along_axis(places, rows, in_order.reshape(rows.shape), axis=1)
    has_ties = bool(np.any(values[:, 1:] == values[:, :-1]))
    return SortedFeatures(values, rows, places, has_ties)


def sort_within_nodes(
    features: SortedFeatures, level: Level, columns: Integers
) -> tuple[Integers, Integers]:
    """Put the rows of each node in order, by each of k features in turn.

    Args:
        features: The sorted columns of X.
        level: The nodes, with m positions in all.
        columns: The features for each node, of shape (k, nodes), or of shape
            (k, 1) if all nodes use the same.

    Returns:
        The samples in order, and their places in `features.values`. Both
        have shape (k, m).
    """
    is_one_tree = level.trees[-1] == 0
    if is_one_tree and level.sizes[0] == level.n:  # a root with every row
        ranks = np.arange(level.n)
        return features.rows[columns[:, 0]], ranks + level.n * columns
    # Dealing is quicker for each row, but handles those in finished leaves too.
    is_full = 2 * len(level.samples) >= level.n
    if is_one_tree and is_full and columns.shape[1] == 1:
        places = _deal_to_nodes(features, level, columns[:, 0])
    else:
        places = _sort_places(features, level, columns)
    samples = features.rows.take(places)
    if not is_one_tree:
        samples += level.first_sample
    return samples, places


def _deal_to_nodes(
    features: SortedFeatures, level: Level, columns: Integers
) -> Integers:
    """Deal each sorted column out to the nodes, which keeps it in order."""
    nodes = level.node_of_row.take(features.rows[columns])
    # For integers of 8 or 16 bits, NumPy's stable sort takes linear time.
    ranks = nodes.argsort(axis=1, kind="stable")[:, : len(level.samples)]
    return ranks + level.n * columns[:, None]


def _sort_places(
    features: SortedFeatures, level: Level, columns: Integers
) -> Integers:
    """Look up each row's place in its node's column, and sort the places."""
    if columns.shape[1] == 1:
        keys = features.places[columns[:, 0]].take(level.rows, axis=1)
    else:
        keys = features.places.take(
            level.spread(columns * level.n) + level.rows
        )
    # Each node's keys get a range of their own, so one sort serves all nodes.
    width = features.places.size
    end = len(level.sizes) * width
    offset = level.spread(np.arange(0, end, width, dtype=_integer_type(end)))
    keys = keys + offset
    keys.sort(axis=1)
    keys -= offset
    return keys.astype(np.intp)


def _integer_type(largest: int) -> type:
    """Prefer 32 bits, which sort twice as fast as 64."""
    return np.int32 if largest < 2**31 else np.int64
