"""Decision trees for classes and for numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

from primer_lib._base import Classifier, Estimator, Regressor
from primer_lib._sklearn import Bunch, clone
from primer_lib._typing import ArrayLike, Floats, Integers, Labels, Seed
from primer_lib._validation import parameter
from primer_lib.tree._builder import GrowthRules, grow_trees, sort_features
from primer_lib.tree._structure import (
    Tree,
    find_leaves,
    impurity_importances,
    prune,
    pruning_path,
)

CLASS_CRITERIA = ("gini", "entropy")


@dataclass(eq=False, repr=False, kw_only=True)
class _DecisionTree(GrowthRules, Estimator):
    """What the two kinds of tree share."""

    random_state: Seed = None
    ccp_alpha: float = parameter(0.0, "[0, inf)")

    _training_data: ClassVar[Callable]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the tree on X, of shape (n, d), and y, of shape (n,)."""
        rows, targets = self._training_data(X, y)
        features, seed = sort_features(rows), self.random_state
        [(tree, _)] = grow_trees(features, targets, self, random_state=seed)
        return self._adopt(tree, rows.shape[1])

    def _adopt(self, tree: Tree, d: int, classes: Labels | None = None) -> Self:
        """Become fitted, with a tree grown on d features, pruned if asked.

        An ensemble calls this to wrap each of its trees as an estimator.
        """
        self.n_features_in_ = d
        if classes is not None:
            self.classes_ = classes
        self.max_features_ = self._features_per_split(d)
        self.tree_ = prune(tree, self.ccp_alpha) if self.ccp_alpha else tree
        return self

    def apply(self, X: ArrayLike) -> Integers:
        """Return the leaf that each row of X reaches, as a node number."""
        rows = self._query_rows(X)
        return find_leaves(self.tree_, rows)

    def get_depth(self) -> int:
        """Return the most tests on a path from the root to a leaf."""
        self._require_fit()
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        self._require_fit()
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity that the splits remove."""
        self._require_fit()
        return impurity_importances(self.tree_, self.n_features_in_)

    def cost_complexity_pruning_path(self, X: ArrayLike, y: ArrayLike) -> Bunch:
        """Grow a tree on X and y, and list the steps that prune it away.

        This estimator is left as it was.

        Returns:
            `ccp_alphas`, the α at which each step is taken, and `impurities`,
            the weighted impurity R(T) of the leaves after it.
        """
        unpruned = clone(self).set_params(ccp_alpha=0.0).fit(X, y)
        ccp_alphas, impurities = pruning_path(unpruned.tree_)
        return Bunch(ccp_alphas=ccp_alphas, impurities=impurities)


class TreeClassifier(Classifier):
    """A classifier made of one tree or of many."""

    @property
    def n_classes_(self) -> int:
        """K, the number of classes."""
        self._require_fit()
        return len(self.classes_)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(TreeClassifier, _DecisionTree):
    """Predict the commonest class in the leaf that a row reaches.

    Args:
        criterion: The impurity that splits reduce: "gini" or "entropy".
        max_depth: The most tests on a path, or None for no limit.
        min_samples_split: The fewest rows in a node that splits.
        min_samples_leaf: The fewest rows in a leaf.
        min_impurity_decrease: The least gain of a split, after multiplying
            by the node's share of the training rows.
        max_features: How many features each node draws at random: a count, a
            share, "sqrt" or "log2". None tries them all. A node draws again
            if those drawn allow no split.
        random_state: Seeds those draws.
        ccp_alpha: The cost α of a leaf. If it is positive, the grown tree is
            pruned to the smallest subtree that minimises R(T) + α·leaves.

    Attributes:
        classes_: The labels, sorted. Of two tied in a leaf, the first wins.
        n_classes_: The number of labels.
        tree_: The nodes, as a `Tree`.
        max_features_: The number of features that a node draws.
        feature_importances_: Each feature's share of the impurity removed.

    Differences from scikit-learn:
        Of equally good splits, the first column wins, and within it the
        lowest threshold, whatever the seed. With `max_features`, the first
        column drawn wins. X keeps its 64 bits and may not hold NaN. Nodes
        are numbered level by level. `min_samples_split` and
        `min_samples_leaf` are counts, never shares.
    """

    criterion: str = parameter("gini", CLASS_CRITERIA)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the class shares in each row's leaf: shape (n, classes)."""
        leaves = self.apply(X)
        return self.tree_.value[leaves, 0]

    def predict(self, X: ArrayLike) -> Labels:
        """Return the commonest class in each row's leaf."""
        leaves = self.apply(X)
        commonest = self.tree_.value[:, 0].argmax(axis=1)
        return self.classes_[commonest[leaves]]


class DecisionTreeRegressor(Regressor, _DecisionTree):
    """Predict the mean target in the leaf that a row reaches.

    The only `criterion` is "squared_error". The other parameters, and the
    attributes that are not about classes, are `DecisionTreeClassifier`'s.

    Differences from scikit-learn:
        Those of `DecisionTreeClassifier`. Also, the units and offset of y do
        not change the splits.
    """

    def predict(self, X: ArrayLike) -> Floats:
        """Return the mean target in each row's leaf."""
        leaves = self.apply(X)
        return self.tree_.value[leaves, 0, 0]
