"""Networks with `fit` and `predict`, for labels and for numbers."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._base import Classifier, Regressor
from primer_lib._scores import (
    class_probabilities,
    likeliest_class,
)
from primer_lib._typing import Floats, Labels
from primer_lib.activations import one_hot
from primer_lib.losses import (
    BinaryCrossEntropy,
    CategoricalCrossEntropy,
    Loss,
    SquaredError,
)
from primer_lib.neural_network._fitting import MultilayerPerceptron


class MLPClassifier(Classifier, MultilayerPerceptron):
    """A multilayer perceptron for labels, trained on the cross-entropy.

    Two classes share one output, read through the sigmoid. More have one
    each, read through the softmax.

    Training standardises each feature, so no unit or origin matters. The
    first layer then absorbs that step, and reads X as it was given.

    A fit warns if it runs out of epochs, or stalls at a loss no lower than
    the best constant's. It raises ValueError if it diverges: it overflowed, or
    its loss grew tenfold and it ended less than 10% below that constant's.

    Args:
        hidden_layer_sizes: The number of units in each hidden layer.
        activation: "relu", "tanh", "logistic" or "identity".
        solver: "adam", or "sgd", which has momentum 0.9.
        alpha: The strength of weight decay: λ is `alpha` over the batch size.
            It acts on the network in training, and spares the biases.
        batch_size: The number of rows in a step, cut down to n if need be.
            "auto" is 200.
        learning_rate_init: The learning rate η, which stays constant.
        max_iter: The most epochs to run.
        random_state: The seed of the validation split, the first weights, the
            batches and the dropout masks.
        tol: An epoch makes progress if it beats the best loss so far by more
            than this. "auto" is 0.01% of the best constant's loss, and less
            at a learning rate below the default.
        verbose: Whether to show a progress bar, with the loss.
        early_stopping: Whether to hold rows out, measure progress by their
            loss, and restore the weights at which that was lowest. Otherwise
            progress is measured on `loss_curve_`, and the last weights stay.
        validation_fraction: The share of the rows to hold out, from each class.
            At least as many rows are held out as there are classes with two
            or more, and every class keeps a row to train on.
        n_iter_no_change: Stop after this many epochs in a row without
            progress. "auto" is 10, or enough for 50 steps if that is more.
            `np.inf` never stops.
        dropout: The probability p in [0, 1) that a hidden unit is dropped from
            one row of a training step. Predictions use every unit.

    Attributes:
        coefs_: Each layer's weights W, of shape (inputs, units).
        intercepts_: Each layer's biases b, of shape (units,).
        loss_curve_: For each epoch, the mean objective of its batches, with
            the penalty and with dropout.
        validation_loss_curve_: The held-out loss after each epoch, with
            neither. None without `early_stopping`.
        loss_: The last entry of `loss_curve_`.
        n_iter_: The number of epochs run.
        n_layers_: The number of layers, counting the features as one.
        n_outputs_: The number of units in the last layer.
        classes_: The labels, sorted.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        scikit-learn trains on X as given, with `max_iter=200`, `tol=1e-4`
        and `n_iter_no_change=10`.

        `dropout` is ours. scikit-learn's early stopping watches accuracy, and
        it waits one epoch longer than `n_iter_no_change`. It starts from
        uniform weights and biases; here the biases are zero, and the weights
        Gaussian, with He's variance for ReLU and Glorot's otherwise. Its "sgd"
        uses Nesterov's momentum, and its short last batch counts as much as a
        full one. Here there is no "lbfgs", and y is a single column.
    """

    _auto_tol = 1e-4

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, shape (n, d), and their labels y."""
        self._check_parameters()
        X, class_index = self._training_data(X, y)
        self._require_two_classes()
        Y = one_hot(class_index, len(self.classes_))
        shares = Y.mean(axis=0)
        entropy = float(-shares @ np.log(shares))
        loss: Loss = CategoricalCrossEntropy()
        if len(self.classes_) == 2:
            Y, loss = Y[:, 1:], BinaryCrossEntropy()
        self._fit_network(X, Y, loss, entropy, class_index)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each of `classes_`, shape (n, K)."""
        return class_probabilities(self._fitted_scores(self._query_rows(X)))

    def predict(self, X: ArrayLike) -> Labels:
        """Return the likeliest label of each row; a tie goes to the first."""
        best = likeliest_class(self._fitted_scores(self._query_rows(X)))
        return self.classes_[best]


class MLPRegressor(Regressor, MultilayerPerceptron):
    """A multilayer perceptron for numbers, trained on half the squared error.

    The half is scikit-learn's. Training standardises each feature and the
    target, so no unit or origin matters. The first and last layers then absorb
    those steps: they read X as it was given, and predict in the units of y.

    A fit warns if it runs out of epochs, or stalls at a loss no lower than
    the best constant's. It raises ValueError if it diverges: it overflowed, or
    its loss grew tenfold and it ended less than 10% below that constant's.

    Args:
        hidden_layer_sizes: The number of units in each hidden layer.
        activation: "relu", "tanh", "logistic" or "identity".
        solver: "adam", or "sgd", which has momentum 0.9.
        alpha: The strength of weight decay: λ is `alpha` over the batch size.
            It acts on the network in training, and spares the biases.
        batch_size: The number of rows in a step, cut down to n if need be.
            "auto" is 200.
        learning_rate_init: The learning rate η, which stays constant.
        max_iter: The most epochs to run.
        random_state: The seed of the validation split, the first weights, the
            batches and the dropout masks.
        tol: An epoch makes progress if it beats the best loss so far by more
            than this, in the squared units of y. "auto" is 0.1% of the best
            constant's loss, and less at a learning rate below the default.
        verbose: Whether to show a progress bar, with the loss.
        early_stopping: Whether to hold rows out, measure progress by their
            loss, and restore the weights at which that was lowest. Otherwise
            progress is measured on `loss_curve_`, and the last weights stay.
        validation_fraction: The share of the rows to hold out.
        n_iter_no_change: Stop after this many epochs in a row without
            progress. "auto" is 10, or enough for 50 steps if that is more.
            `np.inf` never stops.
        dropout: The probability p in [0, 1) that a hidden unit is dropped from
            one row of a training step. Predictions use every unit.

    Attributes:
        coefs_: Each layer's weights W, of shape (inputs, units).
        intercepts_: Each layer's biases b, of shape (units,).
        loss_curve_: For each epoch, the mean objective of its batches, with
            the penalty and with dropout, in the squared units of y.
        validation_loss_curve_: The held-out loss after each epoch, with
            neither. None without `early_stopping`.
        loss_: The last entry of `loss_curve_`.
        n_iter_: The number of epochs run.
        n_layers_: The number of layers, counting the features as one.
        n_outputs_: The number of units in the last layer.
        n_features_in_: d, the number of features.
        feature_names_in_: The column names of X, if it had any.

    Differences from scikit-learn:
        scikit-learn trains on X and y as given, with `max_iter=200`,
        `tol=1e-4` and `n_iter_no_change=10`.

        `dropout` is ours. scikit-learn's early stopping watches R², and
        it waits one epoch longer than `n_iter_no_change`. It starts from
        uniform weights and biases; here the biases are zero, and the weights
        Gaussian, with Glorot's variance. Its "sgd" uses Nesterov's momentum,
        and its short last batch counts as much as a full one. Its first
        parameter is `loss`, so pass `hidden_layer_sizes` by name. Here there
        is no "lbfgs", and y is a single column.
    """

    # On a noisy target, gains slower than this come from fitting the noise.
    _auto_tol = 1e-3

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, d) and y of shape (n,)."""
        self._check_parameters()
        X, y = self._training_data(X, y)
        # The best constant for a standardised target has a squared error of 1.
        self._fit_network(X, y[:, None], _HalfSquaredError(), 1 / 2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the network's output for each row of X, shape (n,)."""
        return self._fitted_scores(self._query_rows(X))[:, 0]

    def _scheme(self) -> str:
        # He's larger weights start from a rougher function. Some of that
        # survives training between the rows, and adds to the test error.
        return "glorot"


class _HalfSquaredError(SquaredError):
    """The loss (y − z)² / 2, which gives `alpha` scikit-learn's meaning."""

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        return super().value(y, score) / 2

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        return super().gradient(y, score) / 2
