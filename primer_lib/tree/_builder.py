"""Grow trees a level at a time: one builder for trees, forests and boosting.

This is the fast twin of the recursion in the chapter on trees, and a test holds
the two to the same splits. It sorts each feature once, lays all the nodes of
one depth end to end, and scores every cut by a running sum.

With W for the number of rows, repeats included, and I for impurity, a cut
gains::

    W·I − W_left·I_left − W_right·I_right

All running sums are of whole numbers, so they are exact: they depend neither
on the order of the terms nor on the other nodes of the level.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from primer_lib import _validation as valid
from primer_lib._numerics import row_chunks
from primer_lib._typing import Booleans, Floats, Integers, Seed
from primer_lib._validation import checked, parameter, random_generator
from primer_lib.tree._structure import LEAF, Tree, entropy, gini, subtree

Array = np.ndarray
_Moved = tuple[Array, Any]  # sorted samples, and their ranks or None
# Gains are tied if they differ by this share of the terms that made them.
_TIE = 1e-12
# Score about this many cuts at a time: it bounds the memory, and keeps the
# arrays in the processor's cache.
CUTS_AT_ONCE = 2**15


def feature_count(name: str, value: Any) -> None:
    if isinstance(value, str):
        valid.choice(name, value, ("sqrt", "log2", None))
    elif isinstance(value, Integral):
        valid.integer(name, value)
    else:
        valid.number(name, value, "(0, 1]")


@dataclass(eq=False, repr=False, kw_only=True)
class GrowthRules:
    """Which nodes may split, and on what: see `DecisionTreeClassifier`."""

    criterion: str = parameter("squared_error", ["squared_error"])
    max_depth: int | None = parameter(None, "1, 2, ...")
    min_samples_split: int = parameter(2, "2, 3, ...")
    min_samples_leaf: int = parameter(1, "1, 2, ...")
    min_impurity_decrease: float = parameter(0.0, "[0, inf)")
    max_features: int | float | str | None = parameter(None, feature_count)

    def _features_per_split(self, d: int) -> int:
        """Return how many of the d features a node tries at first."""
        wanted: Any = self.max_features
        named = {None: d, "sqrt": math.sqrt(d), "log2": math.log2(d)}
        unit = 1 if isinstance(wanted, Integral) else d  # a count, or a share
        count = named[wanted] if wanted in named else wanted * unit
        if count > d:
            raise ValueError(
                f"max_features is {wanted}, but X has only {d} feature(s)."
            )
        return max(int(count), 1)


class SortedFeatures(NamedTuple):
    """A table X, of shape (n, d), with what sorting its columns found."""

    X: Floats
    order: Array  # each column's rows, from its least value up: (d, n)
    ranks: Array  # how many distinct values of its column are lower: (d, n)
    most_values: int  # the most distinct values in any column
    has_ties: bool  # whether any column holds a value twice
    is_sparse: bool  # whether many entries are the least of their column


def sort_features(X: Floats) -> SortedFeatures:
    """Sort each column once, so that every later sort is of small integers."""
    n, d = X.shape
    order = np.empty((d, n), dtype=np.min_scalar_type(n))
    ranks = np.zeros_like(order)
    for block in row_chunks(d, n):
        columns = X[:, block].T.copy()
        order[block] = rows = columns.argsort(axis=1)
        columns.sort(axis=1)
        rises = columns[:, 1:] > columns[:, :-1]
        places = rows[:, 1:] + _row_starts(rows)
        ranks[block].ravel()[places] = rises.cumsum(axis=1, dtype=ranks.dtype)
    n_values = (ranks.max(axis=1) + 1).tolist()
    ranks = ranks.astype(np.min_scalar_type(max(n_values)), copy=False)
    sparse = bool(np.count_nonzero(ranks) < 0.75 * X.size)
    return SortedFeatures(
        X, order, ranks, max(n_values), min(n_values) < n, sparse
    )


def grow_trees(
    features: SortedFeatures,
    y: Floats | Integers,
    rules: GrowthRules,
    *,
    counts: Integers | None = None,
    random_state: Seed = None,
) -> Iterator[tuple[Tree, Integers]]:
    """Grow trees greedily, splitting all nodes at a depth together.

    A node becomes a leaf if its targets are all equal, if no threshold
    separates its rows, or if `rules` says so. A split that gains nothing is
    still made, since the next may gain: think of XOR. Of gains that differ
    only by rounding, the feature tried first wins, and its lowest threshold.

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
    rng, name = random_generator(random_state), rules.criterion
    criterion = Variance(y) if name == "squared_error" else Classes(y, name)
    # Trees side by side share each step's fixed cost. So eight or more grow
    # together, unless their rows would be too many for the processor's cache.
    cost = max(min(features.X.size, 2**17), 8 * len(y))
    for batch in row_chunks(1 if counts is None else len(counts), cost):
        some = None if counts is None else counts[batch]
        yield from _grow_together(features, criterion, rules, some, rng)


def _grow_together(
    features: SortedFeatures,
    criterion: Variance | Classes,
    rules: GrowthRules,
    counts: Integers | None,
    rng: np.random.Generator,
) -> Iterator[tuple[Tree, Integers]]:
    """Grow several trees in one numbering of their nodes, then part them."""
    n, d = features.X.shape
    k = rules._features_per_split(d)
    fewest = max(int(rules.min_samples_split), 2 * int(rules.min_samples_leaf))
    drawn = np.ones((1, n)) if counts is None else counts
    sizes, trees = np.count_nonzero(drawn, axis=1), np.arange(len(drawn))
    level = Level(np.flatnonzero(drawn), sizes, trees, n, counts)
    least_gain = rules.min_impurity_decrease * level.W
    leaves = np.full(drawn.shape, LEAF)
    levels, owners, n_nodes = [], [], 0

    for depth in count():
        value, impurity, is_mixed = criterion.summarise(level)
        # Every node starts as a leaf.
        left, right, feature = np.full((3, len(value)), LEAF)
        threshold = np.zeros(len(value))
        summary = value[:, None], impurity, level.sizes, level.W.astype(float)
        levels.append((left, right, feature, threshold, *summary))
        owners.append(level.trees)
        leaves.ravel()[level.samples] = n_nodes + level.nodes
        n_nodes += len(value)

        may_split = is_mixed & (level.sizes >= fewest)
        if depth == rules.max_depth or not may_split.any():
            break
        level, order = level.select(may_split), np.arange(d)[:, None]
        if rules.max_features is not None:  # an order of its own for each node
            orders = np.tile(order.T, (len(level.sizes), 1))
            order = rng.permuted(orders, axis=1, out=orders).T
        search = _Search(features, level, criterion, rules.min_samples_leaf)
        column = search.best_features(order, k)
        cut, gain, left_sizes, samples = search.best_cuts(column)
        made = gain >= least_gain[level.trees]
        if not made.any():
            break

        parents = np.flatnonzero(may_split)[made]
        left[parents] = n_nodes + 2 * np.arange(len(parents))
        right[parents] = left[parents] + 1
        feature[parents], threshold[parents] = column[made], cut[made]
        sizes = np.column_stack([left_sizes, level.sizes - left_sizes])[made]
        samples, trees = samples[level.spread(made)], level.trees[made]
        level = Level(samples, sizes.ravel(), trees.repeat(2), n, counts)

    forest = Tree(*map(np.concatenate, zip(*levels, strict=True)))
    owner, renumbered = np.concatenate(owners), np.full(n_nodes + 1, LEAF)
    for t, its_leaves in enumerate(leaves):
        own = np.flatnonzero(owner == t)
        renumbered[own] = np.arange(len(own))  # the spare entry keeps -1 at -1
        yield subtree(forest, own), renumbered[its_leaves]


# The nodes at one depth, laid end to end


class Runs:
    """Runs of the given sizes, none empty, along the last axis of an array."""

    def __init__(self, sizes: Integers) -> None:
        self.sizes, self.ends = sizes, sizes.cumsum()
        self.starts = self.ends - sizes

    def spread(self, per_run: Array) -> Array:
        """Repeat each run's entry for its positions."""
        return per_run.repeat(self.sizes, axis=-1)

    def sum(self, values: Array) -> Array:
        """Add up each run."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def max(self, values: Array) -> Array:
        """Return the largest entry of each run."""
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def sum_onwards(self, values: Array) -> Array:
        """Add up whole numbers, from each position to the end of its run."""
        running = values.cumsum(axis=-1, dtype=np.int64)
        totals = self.spread(running.take(self.ends - 1, axis=-1))
        running -= values  # now the sum before each position
        return np.subtract(totals, running, out=running)


class Level(Runs):
    """The training rows of several nodes, from one tree or from several.

    Each node is a run, and there are m positions in all. Sorting by a feature
    moves rows only within their node.

    Args:
        samples: What is at each position: row i of tree t is t·n + i.
        sizes: The number of positions in each node.
        trees: The tree that each node belongs to.
        n: The number of rows in X.
        counts: How often each tree drew each row, or None for once each.
    """

    def __init__(
        self, samples: Array, sizes: Array, trees: Array, n: int, counts: Any
    ) -> None:
        super().__init__(sizes)
        self.samples, self.trees = samples, trees
        self.n, self.counts = n, counts
        self.nodes = self.spread(np.arange(len(sizes)))
        self.rows = samples - self.spread(trees * n)
        self.weights = self.weights_of(samples)
        self.W = self.sum(self.weights)

    def weights_of(self, samples: Integers) -> Integers:
        """Return the samples' counts, or one row of ones that broadcasts."""
        if self.counts is None:
            return np.ones(samples.shape[-1], dtype=np.intp)
        return self.counts.take(samples)

    def by_sample(self, values: Array, others: int = 0) -> Array:
        """Return a table in which each sample finds its value, once moved."""
        table = np.full((self.trees[-1] + 1) * self.n, others, values.dtype)
        table[self.samples] = values
        return table

    def select(self, keep: Booleans) -> Level:
        """Return the level that holds only the nodes marked in `keep`."""
        if keep.all():
            return self
        samples, trees = self.samples[self.spread(keep)], self.trees[keep]
        return Level(samples, self.sizes[keep], trees, self.n, self.counts)


class Cuts(Runs):
    """A cut before each of some sorted positions, in runs from these nodes.

    A run may leave out its node's first rows, since sums are taken on the right
    of a cut, and the left has what remains. A side needs `fewest` rows.
    """

    def __init__(
        self, level: Level, sizes: Integers, nodes: Integers, fewest: int
    ) -> None:
        super().__init__(sizes)
        self.level, self.nodes = level, nodes
        self.W = self.spread(level.W[nodes].astype(float))
        n_right = self.spread(self.ends) - np.arange(len(self.W))
        n_left = self.spread(level.sizes[nodes]) - n_right
        self.too_small = np.flatnonzero(np.minimum(n_left, n_right) < fewest)
        # Without counts, the sides weigh the same in any order.
        self._plain = self._sides(n_right) if level.counts is None else None

    def sides(self, samples: Integers) -> tuple[Floats, Floats, Floats]:
        """Return W_left, W_right and W / (W_left · W_right), for each cut."""
        if self._plain:
            return self._plain
        return self._sides(self.sum_onwards(self.level.weights_of(samples)))

    def _sides(self, right: Integers) -> tuple[Floats, Floats, Floats]:
        W_right = right.astype(float)
        W_left = self.W - W_right
        W_left[..., self.too_small] = 1  # these are no cuts, and may hold 0
        return W_left, W_right, self.W / (W_left * W_right)


# What a node predicts, and what each cut of it would gain


@checked(S="m", balance="m")
def variance_reduction(S: Floats, balance: Floats) -> Floats:
    """Return n times the fall in variance, S² · n / (n_left · n_right).

    Args:
        S: For each of m cuts, the sum of y − ȳ over the rows that go left.
        balance: For each cut, n / (n_left · n_right).
    """
    return S * S * balance


class Scorer(NamedTuple):
    """The means to compare the cuts of a level that has no pure node."""

    gains: Callable[[Integers, Cuts], Floats]  # for sorted samples: (k, m)
    unit: Floats | float  # what a gain of 1 is worth, in each node
    slack: Floats  # how far apart two gains may be and tie, in each node


@dataclass
class Variance:
    """The variance of the targets y, for a regression tree."""

    y: Array

    def summarise(self, level: Level) -> tuple[Floats, Floats, Booleans]:
        """Return each node's mean, its variance, and whether it is mixed."""
        mean, residuals = self._centre(level)
        variance = level.sum(level.weights * residuals**2) / level.W
        return mean[:, None], variance, level.max(residuals != 0)

    def scorer(self, level: Level) -> Scorer:
        _, residuals = self._centre(level)
        # Each node gets a scale of its own, on which its residuals are whole
        # numbers of up to 60 bits. A huge node then cannot drown a small one.
        size = level.sum(level.weights * np.abs(residuals))
        scaled = residuals / level.spread(size) * 2.0**60
        # Residuals add up to 0, so the left's sum is minus the right's.
        terms = level.by_sample((-level.weights * scaled).astype(np.int64))

        def gains(samples: Integers, cuts: Cuts) -> Floats:
            S = cuts.sum_onwards(terms.take(samples)).astype(float)
            return variance_reduction(S, balance=cuts.sides(samples)[2])

        slack = _TIE * level.sum(level.weights * scaled**2)
        return Scorer(gains, (size / 2.0**60) ** 2, slack)

    def _centre(self, level: Level) -> tuple[Floats, Floats]:
        """Return each node's mean, and each row's distance from it."""
        y = self.y.take(level.rows).astype(float)
        # Close floats subtract exactly, so this removes a large offset before
        # a sum can round it, and leaves exact zeros in a pure node.
        first = y[level.starts]
        y -= level.spread(first)
        rest = level.sum(level.weights * y) / level.W
        return first + rest, y - level.spread(rest)


class Classes:
    """Gini impurity or entropy, for a classification tree.

    With cₖ rows of class k in a node, each is a sum over the classes::

        Gini:     W·I = W − Σₖ f(cₖ) / W,   where f(c) = c²
        entropy:  W·I = f(W) − Σₖ f(cₖ),    where f(c) = c·log₂ c

    A row that crosses the cut changes one term of each side's sum. So the
    time does not depend on the number of classes, K.
    """

    def __init__(self, y: Array, name: str) -> None:
        self.K, self.is_gini = int(y.max()) + 1, name == "gini"
        self.y = y.astype(np.min_scalar_type(self.K))

    def summarise(self, level: Level) -> tuple[Floats, Floats, Booleans]:
        """Return each node's class shares, impurity, and if it is mixed."""
        counts = self.counts(level)
        impurity = gini(counts) if self.is_gini else entropy(counts)
        return counts / level.W[:, None], impurity, impurity > 0

    def counts(self, level: Level) -> Floats:
        """Count each class in each node: shape (nodes, K)."""
        cells = level.nodes * self.K + self.y.take(level.rows)
        counts = np.bincount(cells, level.weights, len(level.W) * self.K)
        return counts.reshape(-1, self.K).astype(float, copy=False)

    def scorer(self, level: Level) -> Scorer:
        if self.is_gini and self.K == 2:  # twice the variance of 0s and 1s
            half = Variance(self.y).scorer(level)
            return half._replace(unit=2 * half.unit)
        c = np.arange(level.W.max() + 1.0)
        f = c * (c if self.is_gini else np.log2(np.maximum(c, 1)))
        scale = 2.0 ** (61 - int(f[-1]).bit_length())  # for whole numbers
        f, counts = (f * scale).astype(np.int64), self.counts(level).astype(int)
        node_sums = f[counts].sum(axis=1)
        labels = level.by_sample(self.y.take(level.rows))

        def gains(samples: Integers, cuts: Cuts) -> Floats:
            # In order of class, a run's rows of one class lie together. So a
            # running sum counts each row's own class on either side of it.
            label = labels.take(samples)
            order = label.argsort(axis=1, kind="stable") + _row_starts(label)
            order, runs = order.ravel(), np.arange(len(cuts.sizes))
            cell = (cuts.spread(runs * self.K) + label).take(order)
            w = level.weights_of(samples.take(order))
            right = _equal_runs(cell).sum_onwards(w)
            left = counts[cuts.nodes].take(cell) - right
            # What each row would add to a side's sum, in the feature's order.
            to_left, to_right = np.empty((2, *samples.shape), np.int64)
            to_left.ravel()[order] = f.take(left + w) - f.take(left)
            to_right.ravel()[order] = f.take(right) - f.take(right - w)

            whole = cuts.spread(node_sums[cuts.nodes])
            sum_left = whole - cuts.sum_onwards(to_left)
            sum_right = cuts.sum_onwards(to_right)
            W, (W_left, W_right, _) = cuts.W, cuts.sides(samples)
            if self.is_gini:
                return sum_left / W_left + sum_right / W_right - whole / W
            sides = f[W_left.astype(int)] + f[W_right.astype(int)]
            before = f[W.astype(int)] - whole
            return (before - sides + sum_left + sum_right).astype(float)

        return Scorer(gains, 1 / scale, _TIE * scale * level.W)


# The best split of every node in a level


@dataclass
class _Search:
    """Scores a level's cuts. `columns` has k features for all or each node."""

    features: SortedFeatures
    level: Level
    criterion: Variance | Classes
    fewest: int

    def __post_init__(self) -> None:
        self.scorer = self.criterion.scorer(self.level)
        self.nodes = np.arange(len(self.level.sizes))

    def best_features(self, order: Integers, k: int) -> Integers:
        """Return each node's best among the first k features in its order."""
        feature, gain = self._best_of(order[:k])
        # A node that its k features cannot split goes on to the next k.
        for start in range(k, len(order), k):
            if not (stuck := gain == -np.inf).any():
                break
            retry = replace(self, level=self.level.select(stuck))
            columns = order[start : start + k, stuck]
            feature[stuck], gain[stuck] = retry._best_of(columns)
        return feature

    def best_cuts(self, feature: Integers) -> tuple[Array, Array, Array, Array]:
        """Cut each node on its own feature, at the lowest of the best cuts.

        Returns:
            Each node's threshold; the most that it can be said to gain, given
            rounding, or −∞ if it has no valid split; and how many distinct rows
            go left. Last, the samples, with those first in each node.
        """
        level, (_, unit, slack) = self.level, self.scorer
        ranks = self._ranks(feature[None])
        samples, ranks = self._sort(level.nodes, ranks, level.samples)
        (gains,), (samples,) = self._gains(samples, ranks, self._cuts), samples
        gain = level.max(gains)
        best = np.flatnonzero(gains >= level.spread(gain - slack))
        cut = best[best.searchsorted(level.starts)]
        np.multiply(gain + slack, unit, out=gain, where=gain > -np.inf)
        neighbours = samples[[cut - 1, cut]] % level.n
        below, above = self.features.X[neighbours, feature]
        middle = (below + above) / 2
        # If no float lies between the two, the lower one is the threshold.
        threshold = np.where(middle < above, middle, below)
        return threshold, gain, cut - level.starts, samples

    def _best_of(self, columns: Integers) -> tuple[Integers, Floats]:
        """Return each node's earliest best feature, and its gain."""
        score, at_once = self._score, CUTS_AT_ONCE
        if self.features.is_sparse:  # most of these will be skipped
            score, at_once = self._score_sparse, 4 * CUTS_AT_ONCE
        step = max(at_once // len(self.level.samples), 1)
        blocks = range(0, len(columns), step)
        best = np.vstack([score(columns[i : i + step]) for i in blocks])
        gain = best.max(axis=0)
        earliest = np.argmax(best >= gain - self.scorer.slack, axis=0)
        return np.broadcast_to(columns, best.shape)[earliest, self.nodes], gain

    def _score(self, columns: Integers) -> Floats:
        """Return the best gain of each feature in each node: (k, nodes)."""
        level = self.level
        # Dealing is quicker for each row, but handles those in leaves too.
        is_full_tree = level.trees[-1] == 0 and 2 * len(level.rows) >= level.n
        if is_full_tree and columns.shape[1] == 1:
            moved = self._deal(columns)
        else:
            moved = self._sort(level.nodes, self._ranks(columns), level.samples)
        return level.max(self._gains(*moved, self._cuts))

    def _score_sparse(self, columns: Integers) -> Floats:
        """Do the same without the rows that hold their column's least value.

        Those are left of every cut, and in one-hot columns, counts of words
        and pictures they are most of the rows.
        """
        level, ranks = self.level, self._ranks(columns)
        best = np.full((len(columns), len(self.nodes)), -np.inf)
        if len(kept := np.flatnonzero(ranks > 0)):
            column = kept // len(level.samples)
            position = kept - column * len(level.samples)
            # Each pair of a column and a node has a run, and a place in `best`.
            pair = column * len(self.nodes) + level.nodes.take(position)
            samples, runs = level.samples.take(position), _equal_runs(pair)
            moved = self._sort(pair, ranks.take(kept[None]), samples)
            pairs = pair[runs.starts]
            cuts = Cuts(level, runs.sizes, pairs % len(self.nodes), self.fewest)
            best.put(pairs, cuts.max(self._gains(*moved, cuts)))
        return best

    def _gains(self, samples: Integers, ranks: Any, cuts: Cuts) -> Floats:
        """Return each cut's gain, or −∞ where no cut may be made."""
        gains = self.scorer.gains(samples, cuts)
        gains[:, cuts.too_small] = -np.inf
        if ranks is not None:  # no threshold separates equal values
            gains[:, 1:][ranks[:, :-1] == ranks[:, 1:]] = -np.inf
        return gains

    @cached_property
    def _cuts(self) -> Cuts:
        return Cuts(self.level, self.level.sizes, self.nodes, self.fewest)

    def _ranks(self, columns: Integers) -> Array:
        """Return each position's rank in its node's columns: (k, m)."""
        if columns.shape[1] == 1:
            return self.features.ranks[columns[:, 0]].take(self.level.rows, 1)
        places = self.level.spread(columns * self.level.n)
        places += self.level.rows
        return self.features.ranks.take(places)

    def _sort(self, runs: Array, ranks: Array, samples: Array) -> _Moved:
        """Return each run's samples by rank, and the ranks if they can tie."""
        # One integer holds the run, the rank and the sample, from its high
        # bits to its low ones. Then one plain sort serves all the runs.
        bits = int((self.level.trees[-1] + 1) * self.level.n).bit_length()
        run_unit = self.features.most_values << bits
        kind = _integer_type((int(runs[-1]) + 1) * run_unit)
        keys = ranks.astype(kind) << bits
        keys += runs.astype(kind) * run_unit + samples.astype(kind)
        keys.sort(axis=1)
        samples = (keys & (2**bits - 1)).astype(np.intp)
        return samples, keys >> bits if self.features.has_ties else None

    def _deal(self, columns: Integers) -> _Moved:
        """Do the same for one tree, by dealing sorted columns to its nodes."""
        level, features = self.level, self.features
        rows = features.order[columns[:, 0]].astype(np.intp)
        if level.sizes[0] < level.n:
            # NumPy's stable sort of 8 or 16 bits takes linear time.
            nodes = level.nodes.astype(np.min_scalar_type(len(self.nodes)))
            node_of_row = level.by_sample(nodes, others=len(self.nodes))
            places = node_of_row.take(rows).argsort(axis=1, kind="stable")
            rows = rows.take(places[:, : len(nodes)] + _row_starts(rows))
        if not features.has_ties:
            return rows, None
        return rows, features.ranks.take(rows + level.n * columns)


def _equal_runs(values: Integers) -> Runs:
    """Return the runs that equal neighbours form."""
    is_edge = np.concatenate([[True], values[1:] != values[:-1], [True]])
    return Runs(np.diff(np.flatnonzero(is_edge)))


def _row_starts(table: Array) -> Integers:
    """Return a column with the flat index of each row's first entry."""
    return np.arange(0, table.size, table.shape[1])[:, None]


def _integer_type(largest: int) -> np.dtype:
    """Prefer 32 bits, which sort fastest. Past 64, these are Python's own."""
    return np.min_scalar_type(max(largest, 2**31))
