"""Networks of layers, trained by backpropagation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib._base import Estimator, LogOddsClassifier, Regressor
from primer_lib._numerics import mean_and_deviation, row_chunks
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._training import (
    EarlyStopping,
    diverged,
    finite_loss,
    follow,
    reporting_overflow,
)
from primer_lib._typing import ArrayLike, Floats, Integers, Seed
from primer_lib._validation import checked, parameter, random_generator, warn
from primer_lib.activations import ACTIVATIONS, Activation
from primer_lib.losses import Loss
from primer_lib.model_selection._splitters import validation_split
from primer_lib.optimizers import SGD, Adam, Momentum, Optimizer, minibatches

__all__ = [
    "EarlyStopping",
    "MLPClassifier",
    "MLPRegressor",
    "backward",
    "dropout_mask",
    "flatten_layers",
    "forward",
    "initial_layers",
    "layer_deltas",
    "layer_views",
    "penalised_objective",
    "train_one_epoch",
]

# W has shape (inputs, units), and b has shape (units,).
Layer = tuple[Floats, Floats]

_SOLVERS = {"adam": Adam, "sgd": Momentum}
_AUTO_BATCH = 200
_DEFAULT_RATE = 0.001
# An epoch of a small table is a single step, and ten steps show very little.
_AUTO_PATIENCE_EPOCHS, _AUTO_PATIENCE_STEPS = 10, 50
# An objective this many times its first value has blown up.
_BLOW_UP_RATIO = 10
# A useful network has less than this share of the best constant's loss.
_USEFUL_SHARE = 0.9
# Above this share, it has learned nothing but the constant.
_BETTER_SHARE = 1 - 1e-6


# Rules for `checked`. NumPy would broadcast many of these mismatches.


def _layer_pairs(name: str, layers: Sequence[Layer]) -> list[Layer]:
    """Return one or more layers (W, b), as arrays of floats."""
    if len(layers) == 0:
        raise ValueError(f"{name} must hold at least one pair (W, b).")
    return [(valid.floats(name, W), valid.floats(name, b)) for W, b in layers]


def layers_fit_X(
    layers: Sequence[Layer], X: Floats, masks: Any = None, **_: Any
) -> None:
    """Raise unless each layer takes what it is given, and the masks match."""
    inputs = X.shape[1]
    for k, (W, b) in enumerate(layers):
        if b.ndim != 1 or W.shape != (inputs, len(b)):
            raise ValueError(
                f"layers[{k}] receives {inputs} features, so it needs W of "
                f"shape ({inputs}, units) and b of shape (units,); got shapes "
                f"{W.shape} and {b.shape}."
            )
        inputs = len(b)
    needed = [(len(X), len(b)) for _W, b in layers[:-1]]
    if masks is not None and (given := list(map(np.shape, masks))) != needed:
        raise ValueError(
            "masks must hold one array for each hidden layer, of shapes "
            f"{needed}; got shapes {given}."
        )


def _require_pass(layers: Sequence[Layer], A: Any, **rest: Any) -> None:
    """Raise unless A came from a forward pass, and any delta matches it."""
    needed = [(len(A[0]), len(b)) for _, b in layers]
    if (given := list(map(np.shape, A[1:]))) != needed:
        raise ValueError(
            "A must be the list that forward returns for these layers: X, "
            f"then outputs of shapes {needed}; got shapes {given}."
        )
    layers_fit_X(layers, A[0], rest["masks"])
    if "delta" in rest and rest["delta"].shape != needed[-1]:
        raise ValueError(
            f"delta must have the shape of the scores, {needed[-1]}; got "
            f"shape {rest['delta'].shape}."
        )


def _require_epoch(
    theta: Any, sizes: Any, X: Floats, y: Floats, **_: Any
) -> None:
    # Anything else would be copied, and the layers would never see a step.
    if not (isinstance(theta, np.ndarray) and theta.dtype == np.float64):
        raise ValueError(
            "theta must be an array of 64-bit floats, as flatten_layers "
            "returns, since it is changed in place."
        )
    layers_fit_X(layer_views(theta, sizes), X)
    valid.a_target_each(X, y)


an_activation = valid.with_method("value", "ReLU()")
_a_loss = valid.with_method("gradient", "SquaredError()")
_NETWORK: dict[str, Any] = {"layers": _layer_pairs, "activation": an_activation}
_EPOCH = {
    "X": "n d",
    "y": "...",
    "loss": _a_loss,
    "activation": an_activation,
    "optimizer": valid.with_method("step", "Adam()"),
    "rng": valid.generator,
    "eta": "[0, inf)",
    "batch_size": "1, 2, ...",
    "lam": "[0, inf)",
    "dropout": "[0, 1)",
}


# The two passes


@checked(layers_fit_X, X="n d", **_NETWORK)
def forward(
    layers: Sequence[Layer],
    X: Floats,
    activation: Activation,
    masks: Sequence[Floats] | None = None,
) -> list[Floats]:
    """Return the list A: X, each hidden layer's outputs, then the scores.

    Args:
        layers: Pairs (W, b), of shapes (inputs, units) and (units,).
        X: The rows, shape (n, d).
        activation: g, for the hidden layers. The last layer has none.
        masks: For inverted dropout, an array of shape (n, units) for each
            hidden layer, holding 0 or 1 / (1 − p). It multiplies the outputs
            on their way to the next layer; A holds them unmasked.
    """
    A = [X]
    for k, (W, b) in enumerate(layers):
        Z = _masked(A[k], masks, k) @ W + b
        is_hidden = k < len(layers) - 1
        A.append(activation.value(Z) if is_hidden else Z)
    return A


@checked(_require_pass, delta=valid.floats, **_NETWORK)
def layer_deltas(
    layers: Sequence[Layer],
    A: Sequence[Floats],
    delta: Floats,
    activation: Activation,
    masks: Sequence[Floats] | None = None,
) -> list[Floats]:
    """Return every layer's Δ, shape (n, units), given the last as `delta`.

    Row i of a Δ is the derivative of row i's loss by that layer's scores.
    A is what `forward` returned, for the same activation and masks.
    """
    deltas = [delta]
    for k in reversed(range(1, len(layers))):
        W, _ = layers[k]  # the weights that read A[k]
        sent_back = _masked(deltas[0] @ W.T, masks, k)
        deltas.insert(0, sent_back * activation.derivative(A[k]))
    return deltas


@checked(_require_pass, loss=_a_loss, **_NETWORK)
def backward(
    layers: Sequence[Layer],
    A: Sequence[Floats],
    y: ArrayLike,
    loss: Loss,
    activation: Activation,
    masks: Sequence[Floats] | None = None,
) -> list[Layer]:
    """Return (∂L/∂W, ∂L/∂b) for each layer, where L is the mean loss.

    A is what `forward` returned, for the same activation and masks.
    """
    n = len(A[0])
    last_delta = loss.gradient(y, A[-1])
    deltas = layer_deltas(layers, A, last_delta, activation, masks)
    return [
        (_masked(A[k], masks, k).T @ delta / n, delta.sum(axis=0) / n)
        for k, delta in enumerate(deltas)
    ]


def _masked(values: Floats, masks: Sequence[Floats] | None, k: int) -> Floats:
    """Multiply by the mask of `A[k]`, if it has one. X never does."""
    return values if masks is None or k == 0 else values * masks[k - 1]


# The parameters, as a list of layers or as one flat vector


@checked(scheme=["glorot", "he"])
def initial_layers(
    sizes: Sequence[int], scheme: str = "glorot", random_state: Seed = None
) -> list[Layer]:
    """Return layers (W, b) with Gaussian weights of mean 0, and zero biases.

    Args:
        sizes: The number of features, then the units of each layer.
        scheme: Sets the variance of a weight: 2 / (inputs + units) for
            "glorot", and 2 / inputs for "he", which suits ReLU.
        random_state: A seed or a generator.
    """
    rng = random_generator(random_state)
    layers = []
    for inputs, units in weight_shapes(sizes):
        variance = 2 / inputs if scheme == "he" else 2 / (inputs + units)
        W = rng.normal(scale=math.sqrt(variance), size=(inputs, units))
        layers.append((W, np.zeros(units)))
    return layers


def flatten_layers(layers: Sequence[Layer]) -> Floats:
    """Return a new vector θ that holds each layer's W, by rows, and its b."""
    parts = [np.ravel(part) for layer in layers for part in layer]
    return np.concatenate(parts, dtype=float)


def layer_views(theta: ArrayLike, sizes: Sequence[int]) -> list[Layer]:
    """Return the layers (W, b) that `flatten_layers` put into θ.

    If θ is an array of 64-bit floats they share its memory, so an optimiser
    that changes θ in place changes every layer. `sizes` lists the number of
    features, then the units of each layer.
    """
    theta = np.asarray(theta, dtype=float)
    shapes = weight_shapes(sizes)
    count = sum((inputs + 1) * units for inputs, units in shapes)
    if theta.shape != (count,):
        raise ValueError(
            f"A network of sizes {list(sizes)} needs theta of shape "
            f"({count},); got shape {theta.shape}."
        )
    layers = []
    for inputs, units in shapes:
        W, b, theta = np.split(theta, [inputs * units, (inputs + 1) * units])
        layers.append((W.reshape(inputs, units), b))
    return layers


def weight_shapes(sizes: Sequence[int]) -> list[tuple[int, int]]:
    """Return (inputs, units) for each layer of a network of these sizes."""
    if np.array(sizes, dtype=object).ndim != 1 or len(sizes) < 2:
        raise ValueError(
            "sizes must list the number of features, then the units of each "
            f"layer, as in [2, 8, 1]; got {sizes!r}."
        )
    for size in sizes:
        valid.integer("Each entry of sizes", size)
    return list(pairwise(map(int, sizes)))


# Training


@checked(p="[0, 1)", rng=valid.generator)
def dropout_mask(
    shape: tuple[int, ...], p: float, rng: np.random.Generator
) -> Floats:
    """Return entries that are 0 with probability p, and else 1 / (1 − p)."""
    is_kept = rng.random(shape) >= p
    return is_kept / (1 - p)


@checked(layers_fit_X, X="n d", loss=_a_loss, lam="[0, inf)", **_NETWORK)
def penalised_objective(
    layers: Sequence[Layer],
    X: Floats,
    y: ArrayLike,
    loss: Loss,
    activation: Activation,
    lam: float,
    masks: Sequence[Floats] | None = None,
) -> tuple[float, Floats]:
    """Return J = L + (λ/2) Σ‖W‖², and its gradient as one flat vector."""
    A = forward(layers, X, activation, masks)
    gradients = backward(layers, A, y, loss, activation, masks)
    J = loss.value(y, A[-1]).mean()
    for (W, _), (dW, _) in zip(layers, gradients, strict=True):
        J += lam / 2 * np.vdot(W, W)
        dW += lam * W
    return float(J), flatten_layers(gradients)


@checked(_require_epoch, **_EPOCH)
def train_one_epoch(
    theta: Floats,
    sizes: Sequence[int],
    X: Floats,
    y: Floats,
    loss: Loss,
    activation: Activation,
    optimizer: Optimizer,
    rng: np.random.Generator,
    *,
    eta: float,
    batch_size: int,
    lam: float = 0.0,
    dropout: float = 0.0,
) -> float:
    """Use every row once, changing θ in place; return the mean J on the way.

    Pass the same `optimizer` and `rng` to every epoch: one remembers earlier
    steps, and the other must draw new batches and masks.
    """
    n, total = len(X), 0.0
    layers = layer_views(theta, sizes)
    with reporting_overflow("eta", eta):
        for rows in minibatches(n, batch_size, rng):
            masks = None
            if dropout > 0:
                shapes = [(len(rows), units) for units in sizes[1:-1]]
                masks = [dropout_mask(shape, dropout, rng) for shape in shapes]
            J, gradient = penalised_objective(
                layers, X[rows], y[rows], loss, activation, lam, masks
            )
            # A short last batch gets less say, so all rows count equally.
            gradient *= len(rows) / min(batch_size, n)
            optimizer.step(theta, gradient, eta)
            total = finite_loss(total + J * len(rows))
    return total / n


# The estimators


@dataclass(eq=False, repr=False)
class _MultilayerPerceptron(Estimator):
    """A network of layers, before its loss and its outputs are chosen."""

    hidden_layer_sizes: int | Sequence[int] = (100,)
    activation: str = parameter("relu", ACTIVATIONS)
    _: KW_ONLY
    solver: str = parameter("adam", _SOLVERS)
    alpha: float = parameter(0.0001, "[0, inf)")
    batch_size: int | str = parameter("auto", "1, 2, ...")
    learning_rate_init: float = parameter(_DEFAULT_RATE, "(0, inf)")
    max_iter: int = parameter(2000, "1, 2, ...")
    random_state: Seed = None
    tol: float | str = parameter("auto", "[0, inf)")
    verbose: int = False
    early_stopping: bool = False
    validation_fraction: float = parameter(0.1, "(0, 1)")
    n_iter_no_change: float | str = parameter("auto", "1, 2, ...", math.inf)
    dropout: float = parameter(0.0, "[0, 1)")

    _auto_tol: ClassVar[float]  # as a share of the best constant's loss
    _relu_scheme: ClassVar[str]  # for `initial_layers`

    def _fit_network(
        self,
        X: Floats,
        Y: Floats,
        loss: Loss,
        constant_loss: float,
        classes: Integers | None = None,
    ) -> None:
        """Train on the targets Y, shape (n, outputs), and keep the result.

        Without `classes` to stratify by, Y holds numbers, and is standardised.
        `constant_loss` is the best constant prediction's, after that step.
        """
        rng = random_generator(self.random_state)
        fraction = self.validation_fraction if self.early_stopping else None
        train, held = validation_split(len(X), fraction, classes, rng)
        x_mean, x_unit = mean_and_deviation(X[train])
        y_mean, y_unit = np.zeros(1), np.ones(1)
        if classes is None:
            y_mean, y_unit = mean_and_deviation(Y[train])
        # A constant column is divided by infinity, so that it has no say.
        x_unit[x_unit == 0] = np.inf
        X, Y = (X - x_mean) / x_unit, (Y - y_mean) / (y_unit[0] or np.inf)
        loss_unit = float(y_unit[0] ** 2)

        sizes = [X.shape[1], *self._hidden_sizes(), Y.shape[1]]
        scheme = self._relu_scheme if self.activation == "relu" else "glorot"
        theta = flatten_layers(initial_layers(sizes, scheme, rng))
        layers, g = layer_views(theta, sizes), ACTIVATIONS[self.activation]
        asked = _AUTO_BATCH if self.batch_size == "auto" else self.batch_size
        size = min(int(asked), len(train))
        n_batches = math.ceil(len(train) / size)
        stopping = self._stopping(n_batches, constant_loss, loss_unit)
        lam, p = float(self.alpha) / size, float(self.dropout)
        problem = theta, sizes, X[train], Y[train], loss, g
        epoch = partial(
            train_one_epoch, *problem, batch_size=size, lam=lam, dropout=p
        )

        def mean_loss(rows: Integers) -> float:
            Z = _outputs(layers, X[rows], g)
            return finite_loss(loss.value(Y[rows], Z).mean())

        def epochs() -> Iterator[tuple[Floats, float, float | None]]:
            rule, eta = _SOLVERS[self.solver](), float(self.learning_rate_init)
            while True:
                J = epoch(rule, rng, eta=eta)
                yield theta, J, mean_loss(held) if len(held) else None

        with reporting_overflow("learning_rate_init", self.learning_rate_init):
            # This moves nothing, and its generator leaves our own draws alone.
            first = epoch(SGD(), np.random.default_rng(0), eta=0)
            curve, validation = follow(
                epochs(),
                stopping,
                self.max_iter,
                self.verbose,
                "epoch",
                loss_unit,
            )
            if validation:
                theta[:] = stopping.best_theta
            losses = np.array([first, *curve, mean_loss(train)])
        self._judge(losses / constant_loss, stopping)

        # Standardising is linear, and so is undoing it. So the first layer can
        # take over the one, and the last layer the other.
        (W_first, b_first), (W_last, b_last) = layers[0], layers[-1]
        W_first /= x_unit[:, None]
        b_first -= x_mean @ W_first
        W_last *= y_unit
        b_last[:] = b_last * y_unit + y_mean
        self._activation, self.n_iter_ = g, len(curve)
        self.coefs_ = [W for W, _ in layers]
        self.intercepts_ = [b for _, b in layers]
        self.loss_curve_ = [loss_unit * J for J in curve]
        validation = [loss_unit * L for L in validation]
        self.validation_loss_curve_ = validation or None

    def _stopping(
        self, n_batches: int, constant_loss: float, loss_unit: float
    ) -> EarlyStopping:
        """Return the rule for when to stop, on the standardised loss."""
        patience: Any = self.n_iter_no_change
        if patience == "auto":
            enough = math.ceil(_AUTO_PATIENCE_STEPS / n_batches)
            patience = max(_AUTO_PATIENCE_EPOCHS, enough)
        if self.tol != "auto":
            return EarlyStopping(patience, float(self.tol) / (loss_unit or 1.0))
        # Shorter steps gain less in an epoch, without being any nearer.
        pace = min(float(self.learning_rate_init) / _DEFAULT_RATE, 1.0)
        return EarlyStopping(patience, pace * self._auto_tol * constant_loss)

    def _judge(self, shares: Floats, stopping: EarlyStopping) -> None:
        """Raise if training diverged; warn if it was cut short or stalled.

        `shares` are the losses from first to last, over the best constant's.
        """
        # A blow-up often kills every ReLU, after which the output's bias brings
        # the loss back down to that of a constant. So the last loss alone would
        # miss it, and the peak alone would condemn a recovery.
        first, peak, last = shares[0], shares.max(), shares[-1]
        eta = self.learning_rate_init
        if last > _USEFUL_SHARE and peak > _BLOW_UP_RATIO * max(first, 1):
            evidence = (
                f"the loss rose to {peak:.3g} times that of the best constant, "
                "and the network did not recover"
            )
            raise diverged("learning_rate_init", eta, evidence)
        if stopping.waited < stopping.patience:
            warn(
                f"Training had not settled after max_iter={self.max_iter} "
                "epochs. Raise max_iter or tol, or change learning_rate_init.",
                ConvergenceWarning,
            )
        elif last > _BETTER_SHARE:
            warn(
                "Training stalled at a loss no lower than the best constant "
                f"prediction's. Change learning_rate_init={eta}, or lower tol. "
                "Or the features may say nothing about the target.",
                ConvergenceWarning,
            )

    @property
    def loss_(self) -> float:
        """The last entry of `loss_curve_`."""
        self._require_fit()
        return self.loss_curve_[-1]

    @property
    def n_layers_(self) -> int:
        """The number of layers, counting the features as one."""
        self._require_fit()
        return len(self.coefs_) + 1

    @property
    def n_outputs_(self) -> int:
        """The number of units in the last layer."""
        self._require_fit()
        return len(self.intercepts_[-1])

    def _hidden_sizes(self) -> list[int]:
        sizes = np.array(self.hidden_layer_sizes, dtype=object, ndmin=1)
        if self.dropout > 0 and not len(sizes):
            raise ValueError(
                "dropout drops hidden units, but hidden_layer_sizes is empty."
            )
        return [
            valid.integer("Each entry of hidden_layer_sizes", m) for m in sizes
        ]

    def _scores(self, X: ArrayLike) -> Floats:
        """Return the last layer's scores: shape (n, outputs)."""
        rows = self._query_rows(X)
        layers = list(zip(self.coefs_, self.intercepts_, strict=True))
        with np.errstate(over="ignore", invalid="ignore"):
            Z = _outputs(layers, rows, self._activation)
        return valid.unless_overflowed(Z, "network's scores")


class MLPClassifier(_MultilayerPerceptron, LogOddsClassifier):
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

    _auto_tol, _relu_scheme = 1e-4, "he"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, shape (n, d), and their labels y."""
        X, class_index = self._training_data(X, y)
        loss, Y = self._cross_entropy(class_index)
        shares = np.bincount(class_index) / len(X)
        entropy = float(-shares @ np.log(shares))
        self._fit_network(X, Y, loss, entropy, class_index)
        return self


class MLPRegressor(_MultilayerPerceptron, Regressor):
    """A multilayer perceptron for numbers, trained on half the squared error.

    The half is scikit-learn's. Training standardises each feature and the
    target, so no unit or origin matters. The first and last layers then absorb
    those steps: they read X as it was given, and predict in the units of y.

    The parameters, the warnings and the attributes are those of
    `MLPClassifier`, without `classes_`. Here `tol` and the losses are in the
    squared units of y, `tol="auto"` is 0.1% of the best constant's loss, and
    the validation rows are drawn from all the rows alike.

    Differences from scikit-learn:
        Those of `MLPClassifier`, except that the weights always start with
        Glorot's variance, and that scikit-learn's early stopping watches R².
        scikit-learn also trains on y as given, and its first parameter is
        `loss`, so pass `hidden_layer_sizes` by name.
    """

    # On a noisy target, gains slower than this come from fitting the noise.
    _auto_tol = 1e-3
    # He's larger weights start from a rougher function. Some of that survives
    # training between the rows, and adds to the test error.
    _relu_scheme = "glorot"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n, d) and y of shape (n,)."""
        X, y = self._training_data(X, y)
        # The best constant for a standardised target has a squared error of 1.
        self._fit_network(X, y[:, None], _HalfSquaredError(), 1 / 2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the network's output for each row of X, shape (n,)."""
        return self._scores(X)[:, 0]


class _HalfSquaredError:
    """The loss (y − z)² / 2, which gives `alpha` scikit-learn's meaning."""

    def value(self, y: Any, z: Any) -> Floats:
        return (y - z) ** 2 / 2

    def gradient(self, y: Any, z: Any) -> Floats:
        return z - y


def _outputs(layers: Sequence[Layer], X: Floats, g: Activation) -> Floats:
    """Return the scores, holding the hidden outputs of a few rows at a time."""
    chunks = row_chunks(len(X), max(len(b) for _, b in layers))
    return np.concatenate([forward(layers, X[rows], g)[-1] for rows in chunks])
