"""What the two estimators share: their parameters, and the loop over epochs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from primer_lib._base import Estimator
from primer_lib._centring import mean_and_deviation
from primer_lib._chunks import row_chunks
from primer_lib._parameters import (
    random_generator,
    require_choice,
    require_flag,
    require_integer,
    require_number,
)
from primer_lib._progress import progress_bar, require_verbose
from primer_lib._typing import Floats, Integers, Seed
from primer_lib.activations import ACTIVATIONS, Activation
from primer_lib.losses import Loss
from primer_lib.neural_network._diagnosis import (
    divergence_message,
    refusing_overflow,
    require_no_overflow,
    require_recovery,
    warn_if_stalled,
    warn_unsettled,
)
from primer_lib.neural_network._holding_out import validation_split
from primer_lib.neural_network._layers import (
    Layer,
    flatten_layers,
    initial_layers,
    layer_views,
)
from primer_lib.neural_network._passes import forward
from primer_lib.neural_network._stopping import EarlyStopping, require_patience
from primer_lib.neural_network._training import train_one_epoch
from primer_lib.neural_network._units import Units, absorb_units
from primer_lib.optimizers import SGD, Adam, Momentum, Optimizer

_SOLVERS = {"adam": Adam, "sgd": Momentum}
_AUTO_BATCH_SIZE = 200
_DEFAULT_RATE = 0.001
# An epoch of a small table is a single step, and ten steps show very little.
_AUTO_PATIENCE_EPOCHS, _AUTO_PATIENCE_STEPS = 10, 50
_TOO_LARGE = (
    "The data is too large: the network's numbers overflowed. Rescale it."
)


class MultilayerPerceptron(Estimator):
    """A network of layers, before its loss and its outputs are chosen."""

    _auto_tol: float  # as a share of the best constant's loss

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 0.0001,
        batch_size: int | str = "auto",
        learning_rate_init: float = _DEFAULT_RATE,
        max_iter: int = 2000,
        random_state: Seed = None,
        tol: float | str = "auto",
        verbose: int = False,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: float | str = "auto",
        dropout: float = 0.0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.tol = tol
        self.verbose = verbose
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.dropout = dropout

    @property
    def loss_(self) -> float:
        """The last entry of `loss_curve_`."""
        check_is_fitted(self)
        return self.loss_curve_[-1]

    @property
    def n_layers_(self) -> int:
        """The number of layers, counting the features as one."""
        check_is_fitted(self)
        return len(self.coefs_) + 1

    @property
    def n_outputs_(self) -> int:
        """The number of units in the last layer."""
        check_is_fitted(self)
        return len(self.intercepts_[-1])

    def _check_parameters(self) -> None:
        for units in self._hidden_sizes():
            require_integer("Each entry of hidden_layer_sizes", units)
        require_choice("activation", self.activation, ACTIVATIONS)
        require_choice("solver", self.solver, _SOLVERS)
        require_number("alpha", self.alpha, "[0, inf)")
        if not _is_auto(self.batch_size):
            require_integer("batch_size, unless 'auto',", self.batch_size)
        rate, fraction = self.learning_rate_init, self.validation_fraction
        require_number("learning_rate_init", rate, "(0, inf)")
        require_integer("max_iter", self.max_iter)
        if not _is_auto(self.tol):
            require_number("tol, unless 'auto',", self.tol, "[0, inf)")
        require_verbose(self.verbose)
        require_flag("early_stopping", self.early_stopping)
        require_number("validation_fraction", fraction, "(0, 1)")
        if not _is_auto(self.n_iter_no_change):
            require_patience("n_iter_no_change", self.n_iter_no_change)
        require_number("dropout", self.dropout, "[0, 1)")
        if self.dropout > 0 and not self._hidden_sizes():
            raise ValueError(
                "dropout drops hidden units, but hidden_layer_sizes is empty."
            )

    def _hidden_sizes(self) -> list[int]:
        sizes = np.array(self.hidden_layer_sizes, dtype=object, ndmin=1)
        return sizes.tolist()

    def _scheme(self) -> str:
        return "he" if self.activation == "relu" else "glorot"

    def _fit_network(
        self,
        X: Floats,
        Y: Floats,
        loss: Loss,
        constant_loss: float,
        classes: Integers | None = None,
    ) -> None:
        """Train on the targets Y, shape (n, outputs), and keep the result.

        Args:
            X: The rows.
            Y: Their targets, as `loss` takes them.
            loss: What to minimise.
            constant_loss: The mean loss of the best constant prediction, on
                the targets as they are trained.
            classes: Each row's class, by which to stratify. Without classes
                the targets are numbers, and are standardised as X is.
        """
        rng = random_generator(self.random_state)
        train, held = np.arange(len(X)), np.arange(0)
        if self.early_stopping:
            fraction = float(self.validation_fraction)
            train, held = validation_split(len(X), fraction, classes, rng)
        x_units = Units(*mean_and_deviation(X[train]))
        y_units = Units(np.zeros(1), np.ones(1))
        if classes is None:
            y_units = Units(*mean_and_deviation(Y[train]))
        sizes = [X.shape[1], *self._hidden_sizes(), Y.shape[1]]
        theta = flatten_layers(initial_layers(sizes, self._scheme(), rng))
        layers = layer_views(theta, sizes)

        # No step has been taken yet, so the learning rate is not to blame.
        with refusing_overflow(_TOO_LARGE):
            X, Y = x_units.standardise(X), y_units.standardise(Y)
            loss_unit = float(y_units.deviation[0] ** 2)
        held_out = (X[held], Y[held]) if self.early_stopping else None
        X, Y = X[train], Y[train]
        stopping = self._stopping(len(X), constant_loss, loss_unit)
        eta = self.learning_rate_init
        with refusing_overflow(divergence_message("learning_rate_init", eta)):
            first = self._first_objective(theta, sizes, X, Y, loss)
            curve, validation = self._descend(
                theta, sizes, X, Y, held_out, loss, rng, stopping, loss_unit
            )
            last = self._mean_loss(layers, X, Y, loss)
        require_recovery(first, max(curve), last, constant_loss, eta)
        if stopping.waited < stopping.patience:
            warn_unsettled(self.max_iter)
        else:
            warn_if_stalled(last, constant_loss, eta)
        with refusing_overflow(_TOO_LARGE):
            absorb_units(layers, x_units, y_units)

        self._activation = ACTIVATIONS[self.activation]
        self.coefs_ = [W for W, _ in layers]
        self.intercepts_ = [b for _, b in layers]
        self.loss_curve_ = [loss_unit * J for J in curve]
        self.validation_loss_curve_ = (
            [loss_unit * L for L in validation] if held_out else None
        )
        self.n_iter_ = len(curve)

    def _batch_size(self, n: int) -> int:
        asked = self.batch_size
        return min(_AUTO_BATCH_SIZE if _is_auto(asked) else int(asked), n)

    def _stopping(
        self, n: int, constant_loss: float, loss_unit: float
    ) -> EarlyStopping:
        """Return the rule for when to stop, on the standardised loss."""
        steps_per_epoch = math.ceil(n / self._batch_size(n))
        patience: Any = self.n_iter_no_change
        if _is_auto(patience):
            enough = math.ceil(_AUTO_PATIENCE_STEPS / steps_per_epoch)
            patience = max(_AUTO_PATIENCE_EPOCHS, enough)
        if _is_auto(self.tol):
            # Shorter steps gain less in an epoch, without being any nearer.
            pace = min(float(self.learning_rate_init) / _DEFAULT_RATE, 1.0)
            tol = pace * self._auto_tol * constant_loss
            return EarlyStopping(patience, tol)
        return EarlyStopping(patience, float(self.tol) / (loss_unit or 1.0))

    def _descend(
        self,
        theta: Floats,
        sizes: list[int],
        X: Floats,
        Y: Floats,
        held_out: tuple[Floats, Floats] | None,
        loss: Loss,
        rng: np.random.Generator,
        stopping: EarlyStopping,
        loss_unit: float,
    ) -> tuple[list[float], list[float]]:
        """Move θ in place; return the training and the held-out losses."""
        layers = layer_views(theta, sizes)
        optimizer = _SOLVERS[self.solver]()
        eta, epochs = float(self.learning_rate_init), int(self.max_iter)
        curve: list[float] = []
        validation: list[float] = []
        watched = validation if held_out else curve
        with progress_bar(epochs, self.verbose, "epoch") as advance:
            for _ in range(epochs):
                J = self._epoch(theta, sizes, X, Y, loss, optimizer, rng, eta)
                curve.append(J)
                shown = {"loss": loss_unit * J}
                if held_out:
                    validation.append(self._mean_loss(layers, *held_out, loss))
                    shown["validation"] = loss_unit * validation[-1]
                advance(**shown)
                if stopping.should_stop(watched[-1], theta):
                    break
        if held_out:
            theta[:] = stopping.best_theta
        return curve, validation

    def _epoch(
        self,
        theta: Floats,
        sizes: list[int],
        X: Floats,
        Y: Floats,
        loss: Loss,
        optimizer: Optimizer,
        rng: np.random.Generator,
        eta: float,
    ) -> float:
        batch_size = self._batch_size(len(X))
        return train_one_epoch(
            theta,
            sizes,
            X,
            Y,
            loss,
            ACTIVATIONS[self.activation],
            optimizer,
            rng,
            eta=eta,
            batch_size=batch_size,
            lam=float(self.alpha) / batch_size,
            dropout=float(self.dropout),
        )

    def _first_objective(
        self, theta: Floats, sizes: list[int], X: Floats, Y: Floats, loss: Loss
    ) -> float:
        """Return J before any step, with its penalty and dropout."""
        # A generator of its own leaves the training's random numbers alone.
        rng = np.random.default_rng(0)
        return self._epoch(theta, sizes, X, Y, loss, SGD(), rng, eta=0.0)

    def _mean_loss(
        self, layers: Sequence[Layer], X: Floats, Y: Floats, loss: Loss
    ) -> float:
        """Return L, with no penalty and no dropout."""
        Z = _scores(layers, X, ACTIVATIONS[self.activation])
        return float(loss.value(Y, Z).mean())

    def _fitted_scores(self, X: Floats) -> Floats:
        """Return the last layer's scores for rows that have been checked."""
        layers = list(zip(self.coefs_, self.intercepts_, strict=True))
        with refusing_overflow(_TOO_LARGE):
            return _scores(layers, X, self._activation)


def _is_auto(setting: object) -> bool:
    return isinstance(setting, str) and setting == "auto"


def _scores(
    layers: Sequence[Layer], X: Floats, activation: Activation
) -> Floats:
    """Return the scores, holding the hidden outputs of a few rows at a time."""
    widest = max(len(b) for _, b in layers)
    Z = np.concatenate(
        [
            forward(layers, X[rows], activation)[-1]
            for rows in row_chunks(len(X), widest)
        ]
    )
    require_no_overflow(Z)
    return Z
