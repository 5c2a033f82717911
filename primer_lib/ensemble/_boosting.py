"""Gradient boosting: add up small trees, each fitted to what is left.

Targets Y and scores F have one column for each sum of trees: one for numbers,
one for two classes, and K for K > 2 classes.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Estimator, LogOddsClassifier, Regressor
from primer_lib._numerics import centre, flat_if_single
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._training import EarlyStopping, diverged, follow
from primer_lib._typing import ArrayLike, Floats, Integers, Labels, Seed
from primer_lib._validation import check_parameters, checked, parameter, warn
from primer_lib.activations import sigmoid, softmax
from primer_lib.losses import (
    BinaryCrossEntropy,
    CategoricalCrossEntropy,
    Loss,
    SquaredError,
)
from primer_lib.model_selection._splitters import validation_split
from primer_lib.tree._builder import GrowthRules, grow_trees, sort_features
from primer_lib.tree._estimators import DecisionTreeRegressor, TreeClassifier
from primer_lib.tree._structure import Tree, find_leaves, impurity_importances

# tol="auto" is this share of the first loss.
_AUTO_TOL = 1e-4
_ADVICE = "with a rare class raise min_samples_leaf"


def _require_targets(loss: Loss, Y: Floats, **_: Any) -> None:
    # Each loss knows which targets it can take, and refuses the others.
    loss.gradient(valid.learnable("Y", Y), np.zeros(Y.shape))
    has_classes = isinstance(loss, BinaryCrossEntropy | CategoricalCrossEntropy)
    if has_classes and not (Y.any(axis=0) & ~Y.all(axis=0)).all():
        raise ValueError("Y needs two or more classes, and a row of each.")


def newton_leaves(leaf: Integers, u: Floats, c: Floats) -> Floats:
    """Return v = Σu / Σc for each leaf, indexed by the leaf's number.

    Args:
        leaf: The number of each row's leaf, of shape (n,).
        u: Each row's pull, of shape (n,).
        c: Each row's curvature, of shape (n,).
    """
    pull = np.bincount(leaf, weights=u)
    bend = np.bincount(leaf, weights=c)
    # With no curvature the parabola has no bottom, and the leaf stays put.
    return pull / np.where(bend <= 1e-150, np.inf, bend)


@checked(_require_targets, Y="n K")
def best_constant(loss: Loss, Y: Floats) -> Floats:
    """Return F₀, the scores with the least loss: one for each column of Y."""
    _, mean = centre(Y)  # exact, if a column is constant
    match loss:
        case SquaredError():
            return mean
        case BinaryCrossEntropy():
            return np.log(mean / (1 - mean))
        case CategoricalCrossEntropy():
            # The softmax ignores a common shift, so we centre the scores.
            return np.log(mean) - np.log(mean).mean()
    raise _unsupported(loss)


@checked(F=valid.floats)
def curvature(loss: Loss, F: Floats) -> Floats:
    """Return c = ∂²ℓ/∂z² at each score in F, of shape (n, columns)."""
    match loss:
        case SquaredError():
            return np.full(F.shape, 2.0)
        case BinaryCrossEntropy():
            p = sigmoid(F)
            return p * (1 - p)
        case CategoricalCrossEntropy():
            P, K = softmax(F), F.shape[1]
            valid.integer("The number of classes", K, at_least=2)
            # Enlarged, because all K scores take their steps at once.
            return P * (1 - P) * K / (K - 1)
    raise _unsupported(loss)


@checked(_require_targets, X="n d", Y="n K", eta="(0, inf)")
def boost(
    X: Floats,
    Y: Floats,
    loss: Loss,
    eta: float,
    *,
    max_depth: int | None = 3,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
) -> Iterator[tuple[list[Tree], Floats]]:
    """Add stages, Fₜ = Fₜ₋₁ + η·hₜ, for as long as the caller asks.

    Args:
        X: The rows, of shape (n, d).
        Y: The targets, as one column of numbers or of labels 0 and 1, or as
            K one-hot columns.
        loss: The squared error, or either cross-entropy.
        eta: The learning rate.
        max_depth: The most tests on a path of a tree, or None for no limit.
        min_samples_split: The fewest rows in a node that splits.
        min_samples_leaf: The fewest rows in a leaf.

    Yields:
        A stage's trees, one for each column, and the new scores F.
    """
    rules = GrowthRules(
        max_depth=max_depth,
        min_samples_split=min_samples_split,
        min_samples_leaf=min_samples_leaf,
    )
    check_parameters(rules)
    features = sort_features(X)
    F = np.tile(best_constant(loss, Y), (len(Y), 1))
    while True:
        pulls, curvatures = -loss.gradient(Y, F), curvature(loss, F)
        trees, steps = [], []
        for u, c in zip(pulls.T, curvatures.T, strict=True):
            # The pulls choose the splits, and Newton's step fills the leaves.
            [(tree, leaf)] = grow_trees(features, u, rules)
            v = newton_leaves(leaf, u, c)
            tree.value = v[:, None, None]
            trees.append(tree)
            steps.append(v[leaf])
        F = _after_step(F, eta, np.column_stack(steps))
        yield trees, F


@dataclass(eq=False, repr=False, kw_only=True)
class _Boosting(Estimator):
    """What the boosted regressor and classifier share."""

    loss: str
    learning_rate: float = parameter(0.1, "(0, inf)")
    n_estimators: int = parameter(100, "1, 2, ...")
    max_depth: int | None = 3
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    n_iter_no_change: int | None = parameter(None, "1, 2, ...")
    validation_fraction: float = parameter(0.1, "(0, 1)")
    tol: float | str = parameter("auto", "[0, inf)")
    random_state: Seed = None
    verbose: int = False

    def _boost(
        self, X: Floats, Y: Floats, loss: Loss, classes: Integers | None = None
    ) -> Self:
        """Fit the columns of Y. `classes` stratifies the rows set aside."""
        eta, patience = float(self.learning_rate), self.n_iter_no_change
        fraction = self.validation_fraction if patience else None
        rng = valid.random_generator(self.random_state)
        train, held = validation_split(len(X), fraction, classes, rng)
        (X, X_held), (Y, Y_held) = ((A[train], A[held]) for A in (X, Y))
        start = best_constant(loss, Y)
        first = loss.value(Y, np.tile(start, (len(Y), 1))).mean()
        tol = _AUTO_TOL * first if self.tol == "auto" else float(self.tol)
        names = ("max_depth", "min_samples_split", "min_samples_leaf")
        limits = {name: getattr(self, name) for name in names}
        stages: list[list[Tree]] = []

        def steps() -> Iterator[tuple[Floats, float, float | None]]:
            F_held, held_out = start, None
            for trees, F in boost(X, Y, loss, eta, **limits):
                stages.append(trees)
                if patience:
                    F_held = F_held + eta * _step(trees, X_held)
                    held_out = loss.value(Y_held, F_held).mean()
                yield F_held, loss.value(Y, F).mean(), held_out

        stopping = EarlyStopping(patience or math.inf, tol, cumulative=True)
        losses, validation = follow(
            steps(), stopping, self.n_estimators, self.verbose, "stage"
        )
        if validation:
            kept = int(np.argmin(validation)) + 1
            stages, losses = stages[:kept], losses[:kept]
        if stopping.waited == patience and tol > first / 100 > 0:
            warn(
                f"Early stopping ignored gains below tol={tol:g}, but the loss "
                f"began at only {first:.3g}, so it may have stopped too "
                "soon. Lower tol, or leave it at 'auto'.",
                ConvergenceWarning,
            )
        # Only the end is judged: a later stage can repair an overshoot.
        last = losses[-1]
        if last > first * (1 + 1e-9):
            rise = f"the training loss rose from {first:.3g} to {last:.3g}"
            raise diverged("learning_rate", eta, rise, _ADVICE)

        self.estimators_ = np.empty((len(stages), Y.shape[1]), dtype=object)
        for t, k in np.ndindex(self.estimators_.shape):
            wrapper = DecisionTreeRegressor(**limits)
            self.estimators_[t, k] = wrapper._adopt(stages[t][k], X.shape[1])
        self.n_estimators_, self.start_, self._eta = len(stages), start, eta
        self.train_score_ = np.array(losses)
        return self

    def _staged_scores(self, X: ArrayLike) -> Iterator[Floats]:
        """Check X at once, and return an iterator over F₁, F₂, ..."""
        rows = self._query_rows(X)

        def scores() -> Iterator[Floats]:
            F = self.start_
            for stage in self.estimators_:
                F = F + self._eta * _step((h.tree_ for h in stage), rows)
                yield F.copy()  # the caller may change it

        return scores()

    def _scores(self, X: ArrayLike) -> Floats:
        """Return the scores after the last stage: shape (n, columns)."""
        return deque(self._staged_scores(X), maxlen=1).pop()

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity that all the splits remove."""
        self._require_fit()
        totals = np.zeros(self.n_features_in_)
        for h in self.estimators_.flat:
            totals += impurity_importances(h.tree_, len(totals), shares=False)
        return totals / totals.sum() if totals.any() else totals


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoostingRegressor(Regressor, _Boosting):
    """Predict F(x) = ȳ + η·Σₜ hₜ(x), where each tree fits the residuals.

    Args:
        loss: Only "squared_error".
        learning_rate: η, the share of each tree that is added.
        n_estimators: The number of stages, or with early stopping the most.
        max_depth: The most tests on a path of a tree, or None for no limit.
        min_samples_split: The fewest rows in a node that splits.
        min_samples_leaf: The fewest rows in a leaf.
        n_iter_no_change: The patience: stop after this many stages in a row
            without progress on the validation rows. None never stops early.
        validation_fraction: The share of rows that early stopping sets aside.
        tol: Progress is a fall in their loss, since the last progress, of
            more than this, in the loss's units. "auto" is 0.01% of the best
            constant's loss, which here is the variance of y.
        random_state: Seeds the choice of those rows, and nothing else.
        verbose: Whether to show a progress bar, with the loss.

    Attributes:
        start_: F₀, the mean target, of shape (1,).
        estimators_: The trees hₜ, of shape (`n_estimators_`, 1).
        n_estimators_: The number of stages kept.
        train_score_: The mean squared error in training, after each stage.
        feature_importances_: Each feature's share of the impurity removed.

    Differences from scikit-learn:
        Splits are chosen as by our `DecisionTreeRegressor`, so ties do not
        depend on the seed, nor splits on the units of y. Early stopping goes
        back to the best stage; scikit-learn's has another test of progress,
        and keeps every stage. A fit that ends with more training loss than it
        began with raises an error. `start_` replaces `init_`. A tree's inner
        nodes have the value 0, and with the squared error its impurities are
        those of twice the residuals. The default `tol` is a share, not 1e-4.
    """

    loss: str = parameter("squared_error", ["squared_error"])

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Boost on X, of shape (n, d), and the targets y."""
        X, y = self._training_data(X, y)
        return self._boost(X, y[:, None], SquaredError())

    def predict(self, X: ArrayLike) -> Floats:
        """Return F(x) for each row of X."""
        return self._scores(X)[:, 0]

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the predictions after 1, 2, 3, ... stages."""
        return (F[:, 0] for F in self._staged_scores(X))


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoostingClassifier(_Boosting, TreeClassifier, LogOddsClassifier):
    """Add up regression trees into scores that minimise the log loss.

    Two classes have one score, the log-odds F(x) = F₀ + η·Σₜ hₜ(x) of the
    second. K > 2 classes have a score each, and take their softmax. A tree is
    fitted to y − p, and a leaf holds Σ(y − p) / Σp(1 − p), times (K − 1)/K
    if K > 2.

    The parameters and attributes are those of `GradientBoostingRegressor`,
    with the log loss in place of the squared error, and these besides.

    Args:
        loss: Only "log_loss".

    Attributes:
        classes_: The labels, sorted. Of two that tie, the first is predicted.
        n_classes_: The number of labels.
        start_: F₀, the best constant for each score.
        estimators_: The trees hₜ, of shape (`n_estimators_`, scores).

    Differences from scikit-learn:
        Those of `GradientBoostingRegressor`. The first trees see few distinct
        pulls, so their splits often tie: our first column wins, where
        scikit-learn's seed or rounding error decides. With two classes,
        scikit-learn's `train_score_` is twice the log loss, a score of exactly
        0 predicts its second class, and its staged scores are columns.
    """

    loss: str = parameter("log_loss", ["log_loss"])

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Boost on X, of shape (n, d), and the labels y."""
        X, class_index = self._training_data(X, y)
        loss, Y = self._cross_entropy(class_index)
        return self._boost(X, Y, loss, class_index)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the scores: shape (n,) for two classes, or else (n, K)."""
        return flat_if_single(self._scores(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the scores after 1, 2, 3, ... stages."""
        return map(flat_if_single, self._staged_scores(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the probabilities after 1, 2, 3, ... stages."""
        return map(self._probabilities, self._staged_scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Labels]:
        """Yield the predicted classes after 1, 2, 3, ... stages."""
        return map(self._labels, self._staged_scores(X))


def _step(trees: Iterable[Tree], X: Floats) -> Floats:
    """Return the predictions of one stage's trees: shape (n, columns)."""
    return np.column_stack([h.value[find_leaves(h, X), 0, 0] for h in trees])


def _after_step(F: Floats, eta: float, step: Floats) -> Floats:
    """Return F + η·step, unless the scores have run far past any target."""
    with np.errstate(over="ignore"):
        F = F + eta * step
    if not np.abs(F).max() < 1e6 * valid.LARGEST:
        raise diverged("learning_rate", eta, "the scores overflowed", _ADVICE)
    return F


def _unsupported(loss: Loss) -> ValueError:
    return ValueError(
        "loss must be SquaredError(), BinaryCrossEntropy() or "
        f"CategoricalCrossEntropy(); got {loss!r}."
    )
