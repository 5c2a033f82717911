"""Grow a forest's trees, and average what they say."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from primer_lib._base import Estimator
from primer_lib._parameters import (
    random_generator,
    require_flag,
    require_integer,
)
from primer_lib._progress import progress, require_verbose
from primer_lib._typing import Booleans, Floats, Integers, Seed
from primer_lib.ensemble._bagging import bootstrap_counts, out_of_bag_mean
from primer_lib.tree import Tree, find_leaves
from primer_lib.tree._builder import grow_trees
from primer_lib.tree._criteria import Criterion
from primer_lib.tree._rules import GrowthRules
from primer_lib.tree._sorting import sort_features

_TREE_PARAMETERS = (
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "max_features",
    "ccp_alpha",
)


class Forest(Estimator):
    """What the two kinds of forest share."""

    _largest_feature = np.inf  # trees compare features, and never add them
    _tree_class: type
    n_estimators: int
    bootstrap: bool
    oob_score: bool
    random_state: Seed
    verbose: int

    def _checked_rules(self) -> GrowthRules:
        """Check the parameters, and return those that limit growth."""
        require_integer("n_estimators", self.n_estimators)
        require_flag("bootstrap", self.bootstrap)
        require_flag("oob_score", self.oob_score)
        require_verbose(self.verbose)
        if self.oob_score and not self.bootstrap:
            raise ValueError(
                "oob_score=True needs bootstrap=True: without resampling, no "
                "row is left out of any tree."
            )
        return self._new_tree()._rules()

    def _new_tree(self) -> Any:
        """Return an unfitted tree with the forest's settings."""
        settings = {name: getattr(self, name) for name in _TREE_PARAMETERS}
        # A share of 1 also tries every feature, but in random order. With
        # None, every tree would give its ties to the same column.
        if settings["max_features"] is None:
            settings["max_features"] = 1.0
        return self._tree_class(**settings)

    def _grow(
        self, X: Floats, criterion: Criterion, rules: GrowthRules
    ) -> None:
        """Grow one tree on each bootstrap sample of the rows."""
        n, B = len(X), self.n_estimators
        rng = random_generator(self.random_state)
        if self.bootstrap:
            counts = bootstrap_counts(n, B, rng)
        else:
            counts = np.ones((B, n), dtype=np.intp)
        self._check_out_of_bag(counts)
        grown = grow_trees(
            sort_features(X), criterion, rules, counts=counts, random_state=rng
        )
        grown = progress(grown, self.verbose, "tree", total=B)
        self.estimators_ = [self._wrap(tree) for tree, _ in grown]
        self._counts = counts.astype(np.min_scalar_type(counts.max()))

    def _check_out_of_bag(self, counts: Integers) -> None:
        """Say, before any tree grows, if rows will go unscored."""
        n, unscored = counts.shape[1], int(counts.all(axis=0).sum())
        if not (self.oob_score and unscored):
            return
        problem = f"{unscored} of the {n} sample(s) were drawn for every tree"
        if n - unscored < 2:
            raise ValueError(
                f"{problem}, which leaves too few for oob_score. Use more "
                "rows, or raise n_estimators."
            )
        warnings.warn(
            f"{problem}. Their out-of-bag predictions are NaN, and oob_score_ "
            "leaves them out. Raise n_estimators.",
            stacklevel=4,
        )

    def _wrap(self, tree: Tree) -> Any:
        classes = getattr(self, "classes_", None)
        return self._new_tree()._adopt(tree, self.n_features_in_, classes)

    def _each_prediction(self, X: Floats) -> Iterator[Floats]:
        """Yield each tree's leaf values for X: shape (n, K), or (n, 1)."""
        for estimator in self.estimators_:
            tree = estimator.tree_
            yield tree.value[find_leaves(tree, X), 0]

    def _mean_prediction(self, X: Floats) -> Floats:
        """Return the mean of the trees' leaf values."""
        return np.divide(sum(self._each_prediction(X)), len(self.estimators_))

    def _out_of_bag(self, X: Floats) -> tuple[Floats, Booleans]:
        """Return the out-of-bag means, and which rows have one."""
        means = out_of_bag_mean(self._each_prediction(X), self._counts)
        return means, ~np.isnan(means[:, 0])

    @property
    def estimators_samples_(self) -> list[Integers]:
        """The n rows that each tree drew, in ascending order with repeats."""
        check_is_fitted(self)
        return [np.arange(len(c)).repeat(c) for c in self._counts]

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity removed, averaged over trees."""
        check_is_fitted(self)
        shares = [tree.feature_importances_ for tree in self.estimators_]
        # A tree that removes no impurity has only zeros, and does not count.
        total = np.sum(shares, axis=0)
        return total / total.sum() if total.any() else total
