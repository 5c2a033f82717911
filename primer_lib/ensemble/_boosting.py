"""Gradient boosting for numbers and for classes."""

from collections.abc import Iterator
from typing import Self

from numpy.typing import ArrayLike

from primer_lib._base import Regressor
from primer_lib._parameters import require_choice
from primer_lib._scores import (
    class_probabilities,
    flat_if_single,
    likeliest_class,
)
from primer_lib._typing import Floats, Labels, Seed
from primer_lib.activations import one_hot
from primer_lib.ensemble._boosting_base import Boosting
from primer_lib.ensemble._boosting_stages import LARGEST_TARGET
from primer_lib.losses import (
    BinaryCrossEntropy,
    CategoricalCrossEntropy,
    SquaredError,
)
from primer_lib.tree._criteria import require_squarable
from primer_lib.tree._estimators import TreeClassifier


class GradientBoostingRegressor(Regressor, Boosting):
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
            more than this, in the squared units of y. "auto" is 0.01% of the
            variance of y.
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
        nodes have the value 0, and its impurities are those of twice the
        residuals. Targets beyond 1e100, or that differ by less than 1e-100
        in all, are refused. The default `tol` follows the units of y.
    """

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        max_depth: int | None = 3,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float | str = "auto",
        random_state: Seed = None,
        verbose: int = False,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Boost on X, of shape (n, d), and the targets y."""
        require_choice("loss", self.loss, ["squared_error"])
        self._check_parameters()
        X, y = self._training_data(X, y)
        require_squarable(y, LARGEST_TARGET)
        return self._boost(X, y[:, None], SquaredError())

    def predict(self, X: ArrayLike) -> Floats:
        """Return F(x) for each row of X."""
        return self._scores(X)[:, 0]

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the predictions after 1, 2, 3, ... stages."""
        return (F[:, 0] for F in self._staged_scores(X))


class GradientBoostingClassifier(TreeClassifier, Boosting):
    """Add up regression trees into scores that minimise the log loss.

    Two classes have one score, the log-odds F(x) = F₀ + η·Σₜ hₜ(x) of the
    second. K > 2 classes have a score each, and take their softmax. A tree is
    fitted to y − p, and a leaf holds Σ(y − p) / Σp(1 − p), times (K − 1)/K
    if K > 2.

    Args:
        loss: Only "log_loss".
        learning_rate: η, the share of each tree that is added.
        n_estimators: The number of stages, or with early stopping the most.
        max_depth: The most tests on a path of a tree, or None for no limit.
        min_samples_split: The fewest rows in a node that splits.
        min_samples_leaf: The fewest rows in a leaf.
        n_iter_no_change: The patience: stop after this many stages in a row
            without progress on the validation rows. None never stops early.
        validation_fraction: The share of rows that early stopping sets aside.
        tol: Progress is a fall in their loss, since the last progress, of
            more than this. "auto" is 0.01% of the best constant's loss.
        random_state: Seeds the choice of those rows, and nothing else.
        verbose: Whether to show a progress bar, with the loss.

    Attributes:
        classes_: The labels, sorted. Of two that tie, the first is predicted.
        n_classes_: The number of labels.
        start_: F₀, the best constant for each score.
        estimators_: The trees hₜ, of shape (`n_estimators_`, scores).
        n_estimators_: The number of stages kept.
        train_score_: The mean log loss in training, after each stage.
        feature_importances_: Each feature's share of the impurity removed.

    Differences from scikit-learn:
        Splits are chosen as by our `DecisionTreeRegressor`. The first trees
        see few distinct pulls, so their splits often tie: our first column
        wins, where scikit-learn's seed or rounding error decides. Early
        stopping goes back to the best stage; scikit-learn's has another test
        of progress, and keeps every stage. A fit that ends with more training
        loss than it began with raises an error. With two classes,
        scikit-learn's `train_score_` is twice the log loss, a score of
        exactly 0 predicts its second class, and its staged scores are
        columns. `start_` replaces `init_`. A tree's inner nodes have the
        value 0. The default `tol` is a share of the first loss, not 1e-4.
    """

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        max_depth: int | None = 3,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float | str = "auto",
        random_state: Seed = None,
        verbose: int = False,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Boost on X, of shape (n, d), and the labels y."""
        require_choice("loss", self.loss, ["log_loss"])
        self._check_parameters()
        X, y = self._training_data(X, y)
        self._require_two_classes()
        Y = one_hot(y, len(self.classes_))
        if len(self.classes_) == 2:
            return self._boost(X, Y[:, 1:], BinaryCrossEntropy(), classes=y)
        return self._boost(X, Y, CategoricalCrossEntropy(), classes=y)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the scores: shape (n,) for two classes, or else (n, K)."""
        return flat_if_single(self._scores(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's probability: shape (n, K)."""
        return class_probabilities(self._scores(X))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the most probable class for each row of X."""
        return self._labels(self._scores(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the scores after 1, 2, 3, ... stages."""
        return map(flat_if_single, self._staged_scores(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """Yield the probabilities after 1, 2, 3, ... stages."""
        return map(class_probabilities, self._staged_scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Labels]:
        """Yield the predicted classes after 1, 2, 3, ... stages."""
        return map(self._labels, self._staged_scores(X))

    def _labels(self, F: Floats) -> Labels:
        return self.classes_[likeliest_class(F)]
