"""Random forests for classes and for numbers."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._base import Regressor
from primer_lib._parameters import require_choice
from primer_lib._typing import Floats, Labels, Seed
from primer_lib.ensemble._forest_base import Forest
from primer_lib.metrics import accuracy_score, r2_score
from primer_lib.tree import DecisionTreeClassifier, DecisionTreeRegressor
from primer_lib.tree._criteria import Variance, require_squarable
from primer_lib.tree._estimators import CLASS_CRITERIA, TreeClassifier


class RandomForestClassifier(TreeClassifier, Forest):
    """Average the class shares of trees grown on random rows and features.

    Args:
        n_estimators: B, the number of trees.
        criterion: The impurity that splits reduce: "gini" or "entropy".
        max_depth: The most tests on a path, or None for no limit.
        min_samples_split: The fewest distinct rows in a node that splits.
        min_samples_leaf: The fewest distinct rows in a leaf.
        min_impurity_decrease: The least gain of a split, after multiplying
            by the node's share of the tree's sample.
        max_features: How many features each node draws afresh: a count, a
            share, "sqrt" or "log2". 1.0 or None is plain bagging. A node
            draws again if those drawn allow no split.
        bootstrap: Whether each tree draws n rows with replacement. If not,
            it takes every row once.
        oob_score: Whether to score each row with the trees that left it out.
        random_state: Seeds the rows and the features drawn.
        verbose: Whether to show a progress bar.
        ccp_alpha: The cost of a leaf, by which each tree is pruned.

    Attributes:
        classes_: The labels, sorted. Of two that tie, the first wins.
        n_classes_: The number of labels.
        estimators_: The trees, as a list of `DecisionTreeClassifier`.
        estimators_samples_: The rows that each tree drew, with repeats.
        feature_importances_: Each feature's share of the impurity removed,
            averaged over the trees.
        oob_decision_function_: With `oob_score`, each training row's class
            shares from the trees that left it out: shape (n, classes).
        oob_score_: With `oob_score`, the accuracy of those predictions.

    Differences from scikit-learn:
        The same seed gives other trees, and changing `n_estimators` changes
        all of them. A row that every tree drew is predicted out of bag as
        NaN, not 0, and is left out of `oob_score_`. `oob_score` is True or
        False. X keeps its 64 bits and may not hold NaN.
        `min_samples_split` and `min_samples_leaf` are counts, never shares.
        The trees in `estimators_` predict labels, not indices of `classes_`.
    """

    _tree_class = DecisionTreeClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_impurity_decrease: float = 0.0,
        max_features: int | float | str | None = "sqrt",
        bootstrap: bool = True,
        oob_score: bool = False,
        random_state: Seed = None,
        verbose: int = False,
        ccp_alpha: float = 0.0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.random_state = random_state
        self.verbose = verbose
        self.ccp_alpha = ccp_alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees on X, of shape (n, d), and the labels y."""
        require_choice("criterion", self.criterion, CLASS_CRITERIA)
        rules = self._checked_rules()
        X, y = self._training_data(X, y)
        criterion = CLASS_CRITERIA[self.criterion](y, len(self.classes_))
        self._grow(X, criterion, rules)
        if self.oob_score:
            P, scored = self._out_of_bag(X)
            winners = P[scored].argmax(axis=1)
            self.oob_decision_function_ = P
            self.oob_score_ = accuracy_score(y[scored], winners)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the trees' mean class shares: shape (n, classes)."""
        return self._mean_prediction(self._query_rows(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class with the largest mean share: a soft vote."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


class RandomForestRegressor(Regressor, Forest):
    """Average the predictions of trees grown on random rows and features.

    Args:
        n_estimators: B, the number of trees.
        criterion: The impurity that splits reduce: only "squared_error".
        max_depth: The most tests on a path, or None for no limit.
        min_samples_split: The fewest distinct rows in a node that splits.
        min_samples_leaf: The fewest distinct rows in a leaf.
        min_impurity_decrease: The least gain of a split, after multiplying
            by the node's share of the tree's sample.
        max_features: How many features each node draws afresh: a count, a
            share, "sqrt" or "log2". 1.0 or None is plain bagging. A node
            draws again if those drawn allow no split.
        bootstrap: Whether each tree draws n rows with replacement. If not,
            it takes every row once.
        oob_score: Whether to score each row with the trees that left it out.
        random_state: Seeds the rows and the features drawn.
        verbose: Whether to show a progress bar.
        ccp_alpha: The cost of a leaf, by which each tree is pruned.

    Attributes:
        estimators_: The trees, as a list of `DecisionTreeRegressor`.
        estimators_samples_: The rows that each tree drew, with repeats.
        feature_importances_: Each feature's share of the impurity removed,
            averaged over the trees.
        oob_prediction_: With `oob_score`, each training row's prediction by
            the trees that left it out: shape (n,).
        oob_score_: With `oob_score`, the R² of those predictions.

    Differences from scikit-learn:
        The same seed gives other trees, and changing `n_estimators` changes
        all of them. A row that every tree drew is predicted out of bag as
        NaN, not 0, and is left out of `oob_score_`. `oob_score` is True or
        False. X keeps its 64 bits and may not hold NaN.
        `min_samples_split` and `min_samples_leaf` are counts, never shares.
        y has the limits of `DecisionTreeRegressor`.
    """

    _tree_class = DecisionTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_impurity_decrease: float = 0.0,
        max_features: int | float | str | None = 1.0,
        bootstrap: bool = True,
        oob_score: bool = False,
        random_state: Seed = None,
        verbose: int = False,
        ccp_alpha: float = 0.0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.random_state = random_state
        self.verbose = verbose
        self.ccp_alpha = ccp_alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees on X, of shape (n, d), and the targets y."""
        require_choice("criterion", self.criterion, ["squared_error"])
        rules = self._checked_rules()
        X, y = self._training_data(X, y)
        require_squarable(y)
        self._grow(X, Variance(y), rules)
        self._range = y.min(), y.max()
        if self.oob_score:
            means, scored = self._out_of_bag(X)
            self.oob_prediction_ = self._within_range(means)
            self.oob_score_ = r2_score(y[scored], self.oob_prediction_[scored])
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the mean of the trees' predictions."""
        return self._within_range(self._mean_prediction(self._query_rows(X)))

    def _within_range(self, means: Floats) -> Floats:
        # Only rounding can take a mean outside the targets' range, but that
        # is enough to miss a constant target, and to score an R² of 0.
        return np.clip(means[:, 0], *self._range)
