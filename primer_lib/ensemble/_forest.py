"""Random forests: average many trees, each grown on resampled rows."""

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from primer_lib._base import Estimator, Regressor
from primer_lib._training import progress
from primer_lib._typing import ArrayLike, Floats, Integers, Labels, Seed
from primer_lib._validation import checked, parameter, random_generator, warn
from primer_lib.metrics import accuracy_score, r2_score
from primer_lib.tree._builder import (
    GrowthRules,
    feature_count,
    grow_trees,
    sort_features,
)
from primer_lib.tree._estimators import (
    CLASS_CRITERIA,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    TreeClassifier,
)
from primer_lib.tree._structure import find_leaves


@checked(n="1, 2, ...", B="1, 2, ...")
def bootstrap_counts(n: int, B: int, random_state: Seed = None) -> Integers:
    """Draw n of n rows with replacement, B times over.

    Returns:
        How often sample b holds row i, of shape (B, n).
    """
    rng = random_generator(random_state)
    samples = (rng.integers(n, size=n) for _ in range(B))
    return np.array([np.bincount(rows, minlength=n) for rows in samples])


@checked(counts="B n")
def out_of_bag_mean(predictions: Iterable[Floats], counts: Integers) -> Floats:
    """Average each row's predictions over the models that never drew it.

    Args:
        predictions: Those of each of B models for the n training rows, each
            of shape (n, K): K class shares, or K = 1 number.
        counts: How often model b drew row i, of shape (B, n).

    Returns:
        The means, of shape (n, K). A row that every model drew gets NaN.
    """
    left_out = (counts == 0)[:, :, None]
    total = np.zeros(1)
    for prediction, unseen in zip(predictions, left_out, strict=True):
        if np.shape(prediction)[:-1] != (len(unseen),):
            raise ValueError("Each model's predictions need shape (n, K).")
        total = total + np.where(unseen, prediction, 0)
    judges = left_out.sum(axis=0)
    return total / np.where(judges > 0, judges, np.nan)


@dataclass(eq=False, repr=False)
class _Forest(GrowthRules, Estimator):
    """What the two kinds of forest share."""

    n_estimators: int = parameter(100, "1, 2, ...")
    _: KW_ONLY
    criterion: str = parameter("gini", CLASS_CRITERIA)
    max_features: int | float | str | None = parameter(
        "sqrt", feature_count, None
    )
    bootstrap: bool = True
    oob_score: bool = False
    random_state: Seed = None
    verbose: int = False
    ccp_alpha: float = parameter(0.0, "[0, inf)")

    _tree_class: ClassVar[type]

    def _grow(self, X: Floats, y: Floats | Integers) -> None:
        """Grow one tree on each bootstrap sample of the rows."""
        n, B = len(X), int(self.n_estimators)
        rng = random_generator(self.random_state)
        if self.bootstrap:
            counts = bootstrap_counts(n, B, rng)
        else:
            counts = np.ones((B, n), dtype=np.intp)
        self._check_out_of_bag(counts)
        grown = grow_trees(
            sort_features(X),
            y,
            self._new_tree(),
            counts=counts,
            random_state=rng,
        )
        d, classes = X.shape[1], getattr(self, "classes_", None)
        self.estimators_ = [
            self._new_tree()._adopt(tree, d, classes)
            for tree, _ in progress(grown, self.verbose, "tree", total=B)
        ]
        self._counts = counts.astype(np.min_scalar_type(counts.max()))

    def _each_prediction(self, X: Floats) -> Iterator[Floats]:
        """Yield each tree's leaf values for X: shape (n, K), or (n, 1)."""
        for estimator in self.estimators_:
            tree = estimator.tree_
            yield tree.value[find_leaves(tree, X), 0]

    def _mean_prediction(self, X: Floats) -> Floats:
        """Return the mean of the trees' leaf values."""
        return np.divide(sum(self._each_prediction(X)), len(self.estimators_))

    def _out_of_bag(self, X: Floats) -> tuple[Floats, np.ndarray]:
        """Return the out-of-bag means, and which rows have one."""
        means = out_of_bag_mean(self._each_prediction(X), self._counts)
        return means, ~np.isnan(means[:, 0])

    @property
    def estimators_samples_(self) -> list[Integers]:
        """The n rows that each tree drew, in ascending order with repeats."""
        self._require_fit()
        return [np.arange(len(c)).repeat(c) for c in self._counts]

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity removed, averaged over trees."""
        self._require_fit()
        shares = [tree.feature_importances_ for tree in self.estimators_]
        # A tree that removes no impurity has only zeros, and does not count.
        total = np.sum(shares, axis=0)
        return total / total.sum() if total.any() else total

    def _new_tree(self) -> Any:
        """Return an unfitted tree with the forest's settings."""
        names = {each.name for each in dataclasses.fields(self._tree_class)}
        tree = self._tree_class(**{name: getattr(self, name) for name in names})
        # A share of 1 also tries every feature, but in random order. With
        # None, every tree would give its ties to the same column.
        if tree.max_features is None:
            tree.max_features = 1.0
        tree.random_state = None  # the forest makes the draws
        return tree

    def _check_out_of_bag(self, counts: Integers) -> None:
        """Say, before any tree grows, if rows will go unscored."""
        if self.oob_score and not self.bootstrap:
            raise ValueError(
                "oob_score=True needs bootstrap=True: without resampling, no "
                "row is left out of any tree."
            )
        n, unscored = counts.shape[1], int(counts.all(axis=0).sum())
        if not (self.oob_score and unscored):
            return
        problem = f"{unscored} of the {n} sample(s) were drawn for every tree"
        if n - unscored < 2:
            raise ValueError(
                f"{problem}, which leaves too few for oob_score. Use more "
                "rows, or raise n_estimators."
            )
        warn(
            f"{problem}. Their out-of-bag predictions are NaN, and oob_score_ "
            "leaves them out. Raise n_estimators.",
        )


class RandomForestClassifier(TreeClassifier, _Forest):
    """Average the class shares of trees grown on random rows and features.

    Each tree takes `criterion`, `max_depth`, `min_samples_split`,
    `min_samples_leaf`, `min_impurity_decrease` and `ccp_alpha` as
    `DecisionTreeClassifier` does. A row that is drawn twice counts as one row
    in the least sizes.

    Args:
        n_estimators: B, the number of trees.
        max_features: How many features each node draws afresh: a count, a
            share, "sqrt" or "log2". 1.0 or None is plain bagging. A node
            draws again if those drawn allow no split.
        bootstrap: Whether each tree draws n rows with replacement. If not,
            it takes every row once.
        oob_score: Whether to score each row with the trees that left it out.
        random_state: Seeds the rows and the features drawn.
        verbose: Whether to show a progress bar.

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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees on X, of shape (n, d), and the labels y."""
        X, y = self._training_data(X, y)
        self._grow(X, y)
        if self.oob_score:
            P, scored = self._out_of_bag(X)
            self.oob_decision_function_ = P
            self.oob_score_ = accuracy_score(y[scored], P[scored].argmax(1))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the trees' mean class shares: shape (n, classes)."""
        return self._mean_prediction(self._query_rows(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class with the largest mean share: a soft vote."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForestRegressor(Regressor, _Forest):
    """Average the predictions of trees grown on random rows and features.

    The parameters and attributes are those of `RandomForestClassifier`, which
    takes some from `DecisionTreeClassifier`. It has no attributes about
    classes. The following differ.

    Args:
        criterion: The impurity that splits reduce: only "squared_error".
        max_features: 1.0 by default, which is plain bagging.

    Attributes:
        estimators_: The trees, as a list of `DecisionTreeRegressor`.
        oob_prediction_: With `oob_score`, each training row's prediction by
            the trees that left it out: shape (n,).
        oob_score_: With `oob_score`, the R² of those predictions.

    Differences from scikit-learn:
        Those of `RandomForestClassifier`.
    """

    criterion: str = parameter("squared_error", ["squared_error"])
    max_features: int | float | str | None = parameter(1.0, feature_count, None)

    _tree_class = DecisionTreeRegressor

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees on X, of shape (n, d), and the targets y."""
        X, y = self._training_data(X, y)
        self._grow(X, y)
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
