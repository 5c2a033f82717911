"""A fitted tree: its impurities, its nodes, and how it is read and pruned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import ArrayLike, Floats, Integers
from primer_lib._validation import checked

LEAF = -1  # what a leaf has for children
UNDEFINED = -2  # what a leaf has for a feature and a threshold
_NO_PARENT = -1


def _class_counts(name: str, values: ArrayLike) -> Floats:
    counts = valid.not_negative(name, values)
    if counts.ndim == 0 or not counts.any(axis=-1).all():
        raise ValueError(
            f"{name} must hold a number for each class, and not all 0: a node "
            "with no rows has no impurity."
        )
    return counts


def _fitted_tree(name: str, tree: Any) -> "Tree":
    if not hasattr(tree, "children_left"):
        raise TypeError(
            f"{name} must be a fitted model's tree_; got {type(tree).__name__}."
        )
    return tree


@checked(counts=_class_counts)
def gini(counts: Floats) -> Floats:
    """Return the Gini impurity, Σₖ pₖ (1 − pₖ).

    The estimators call it for each node. They score the cuts with a fast twin,
    built on running sums, which a test holds to the same splits.

    Args:
        counts: The number of rows in each class, or the shares pₖ, along the
            last axis: shape (K,) for one node, (m, K) for m nodes.
    """
    p = counts / counts.sum(axis=-1, keepdims=True)
    return np.sum(p * (1 - p), axis=-1)


@checked(counts=_class_counts)
def entropy(counts: Floats) -> Floats:
    """Return the entropy in bits, Σₖ pₖ log₂(1 / pₖ).

    Args:
        counts: The number of rows in each class, or the shares pₖ, along the
            last axis: shape (K,) for one node, (m, K) for m nodes.
    """
    p = counts / counts.sum(axis=-1, keepdims=True)
    # An absent class adds nothing, since p log p tends to 0 with p.
    log_p = np.log2(p, out=np.zeros_like(p), where=p > 0)
    return np.abs(np.sum(p * log_p, axis=-1))


@dataclass(eq=False)
class Tree:
    """A binary tree. Node 0 is the root, and parents come before children.

    A row x at node t goes left if `x[feature[t]] <= threshold[t]`.

    Attributes:
        children_left: Each node's left child, or -1 at a leaf.
        children_right: Each node's right child, or -1 at a leaf.
        feature: The column that each node tests, or -2 at a leaf.
        threshold: The value that it is compared with, or -2 at a leaf.
        value: What each node would predict as a leaf: the class shares, of
            shape (node_count, 1, n_classes), or the mean target, of shape
            (node_count, 1, 1). The middle axis is scikit-learn's.
        impurity: The Gini impurity, entropy or variance of each node's rows.
        n_node_samples: How many distinct training rows reach each node.
        weighted_n_node_samples: The same, but a row that a bootstrap sample
            drew several times counts that often.
    """

    children_left: Integers
    children_right: Integers
    feature: Integers
    threshold: Floats
    value: Floats
    impurity: Floats
    n_node_samples: Integers
    weighted_n_node_samples: Floats

    @property
    def node_count(self) -> int:
        """The number of nodes, leaves included."""
        return len(self.children_left)

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return int(np.count_nonzero(self.children_left == LEAF))

    @property
    def max_depth(self) -> int:
        """The most tests on a path from the root to a leaf."""
        nodes, depth = np.array([0]), 0
        while len(parents := nodes[self.children_left[nodes] != LEAF]):
            nodes = np.concatenate(
                [self.children_left[parents], self.children_right[parents]]
            )
            depth += 1
        return depth


@checked(tree=_fitted_tree, X="n d")
def find_leaves(tree: Tree, X: Floats) -> Integers:
    """Send every row of X down the tree, one level at a time.

    Args:
        tree: A fitted tree.
        X: The rows, of shape (n, d).

    Returns:
        The node at which each row ends, of shape (n,).
    """
    node = np.zeros(len(X), dtype=np.intp)
    rows = np.arange(len(X))
    while len(rows := rows[tree.children_left[node[rows]] != LEAF]):
        at = node[rows]
        goes_left = X[rows, tree.feature[at]] <= tree.threshold[at]
        node[rows] = np.where(
            goes_left, tree.children_left[at], tree.children_right[at]
        )
    return node


def impurity_importances(tree: Tree, d: int, *, shares: bool = True) -> Floats:
    """Add up, for each of d features, the impurity that its splits remove.

    A split of a node with m of the n training rows removes::

        (m·I − m_left·I_left − m_right·I_right) / n

    Args:
        tree: A fitted tree.
        d: The number of features.
        shares: Whether to divide by the total, if that is not zero.

    Returns:
        One number for each feature, of shape (d,).
    """
    cost = _costs_as_leaves(tree)
    splits = np.flatnonzero(tree.children_left != LEAF)
    left, right = tree.children_left[splits], tree.children_right[splits]
    removed = cost[splits] - cost[left] - cost[right]
    # A split that gains nothing leaves rounding error, of either sign.
    removed[removed < 1e-14 * cost[splits]] = 0
    totals = np.zeros(d)
    np.add.at(totals, tree.feature[splits], removed)
    return totals / totals.sum() if shares and totals.any() else totals


@checked(tree=_fitted_tree)
def weakest_links(tree: Tree) -> Iterator[tuple[float, int, float]]:
    """Yield the cuts that shrink a tree to its root, weakest link first.

    A tree T with `|T|` leaves costs `R(T) + α|T|`, where R(T) is the impurity
    of its leaves, weighted by their shares of the rows.
    The branch Tₜ below node t is worth its leaves until α reaches::

        g(t) = (R(t) − R(Tₜ)) / (|Tₜ| − 1)

    Yields:
        That α, the node that becomes a leaf, and the rise in R(T).
    """
    inner = np.flatnonzero(tree.children_left != LEAF)
    parent = np.full(tree.node_count, _NO_PARENT)
    parent[tree.children_left[inner]] = inner
    parent[tree.children_right[inner]] = inner
    saving, splits = _branch_totals(tree)  # R(t) − R(Tₜ) and |Tₜ| − 1
    g = np.where(splits > 0, saving / np.maximum(splits, 1), np.inf)
    alpha = 0.0
    while splits[0] > 0:
        t = int(g.argmin())
        if g[t] > alpha * (1 + 1e-10):  # else a tie, but for rounding
            alpha = float(g[t])
        yield alpha, t, float(saving[t])

        above = parent[t]
        while above != _NO_PARENT:  # each larger branch has lost this one
            saving[above] -= saving[t]
            splits[above] -= splits[t]
            g[above] = saving[above] / splits[above]
            above = parent[above]
        gone = _splits_from(t, tree, splits)
        splits[gone], g[gone] = 0, np.inf


@checked(tree=_fitted_tree)
def pruning_path(tree: Tree) -> tuple[Floats, Floats]:
    """Return each α at which a branch is cut, and R(T) after that cut.

    The first entry is α = 0, for the whole tree, and the last leaves only
    the root. Equally weak branches repeat an α.
    """
    is_leaf = tree.children_left == LEAF
    alphas, impurities = [0.0], [_costs_as_leaves(tree)[is_leaf].sum()]
    for alpha, _, rise in weakest_links(tree):
        alphas.append(alpha)
        impurities.append(impurities[-1] + rise)
    return np.array(alphas), np.array(impurities)


@checked(tree=_fitted_tree, ccp_alpha="[0, inf]")
def prune(tree: Tree, ccp_alpha: float) -> Tree:
    """Return the smallest subtree that minimises `R(T) + α|T|`.

    The nodes that remain keep their order, and are numbered afresh. As in
    scikit-learn, α = 0 turns pruning off: the tree itself is returned, even
    if some of its branches save nothing.
    """
    if ccp_alpha == 0:
        return tree
    is_split = tree.children_left != LEAF
    for alpha, node, _ in weakest_links(tree):
        if alpha > ccp_alpha:
            break
        is_split[node] = False
    is_kept = np.arange(tree.node_count) == 0
    for t in np.flatnonzero(is_split):  # parents come before their children
        is_kept[[tree.children_left[t], tree.children_right[t]]] = is_kept[t]
    return subtree(tree, np.flatnonzero(is_kept))


def subtree(tree: Tree, nodes: Integers) -> Tree:
    """Copy these nodes, in rising order. One without its children is a leaf."""
    part = Tree(**{name: column[nodes] for name, column in vars(tree).items()})
    place = np.full(tree.node_count + 1, LEAF)  # the spare entry is for -1
    place[nodes] = np.arange(len(nodes))
    part.children_left = place[part.children_left]
    part.children_right = place[part.children_right]
    is_split = part.children_left != LEAF
    part.feature[~is_split] = part.threshold[~is_split] = UNDEFINED
    return part


def _costs_as_leaves(tree: Tree) -> Floats:
    """Return R(t): each node's impurity times its share of the rows."""
    weight = tree.weighted_n_node_samples
    return tree.impurity * (weight / weight[0])


def _branch_totals(tree: Tree) -> tuple[Floats, Integers]:
    """Return the impurity that each node's branch saves, and its splits."""
    R = _costs_as_leaves(tree)
    saving, splits = np.zeros(len(R)), np.zeros(len(R), dtype=np.intp)
    # Backwards, so that children are finished before their parent.
    for t in np.flatnonzero(tree.children_left != LEAF)[::-1]:
        left, right = tree.children_left[t], tree.children_right[t]
        gain = max(R[t] - R[left] - R[right], 0)
        saving[t] = gain + saving[left] + saving[right]
        splits[t] = 1 + splits[left] + splits[right]
    return saving, splits


def _splits_from(node: int, tree: Tree, splits: Integers) -> list[int]:
    """Return a node, and those below it that are still split."""
    found, waiting = [], [node]
    while waiting:
        t = waiting.pop()
        if splits[t] > 0:
            found.append(t)
            waiting += [tree.children_left[t], tree.children_right[t]]
    return found
