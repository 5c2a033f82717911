"""Check the arguments of a pass or an epoch, cheaply enough for every batch.

NumPy would broadcast many of these mismatches into a wrong answer.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import require_no_dates
from primer_lib._parameters import require_number
from primer_lib._typing import Floats
from primer_lib.activations import Activation
from primer_lib.losses import Loss
from primer_lib.neural_network._layers import Layer
from primer_lib.optimizers import Optimizer


def checked_rows(
    layers: Sequence[Layer],
    X: ArrayLike,
    activation: Activation,
    masks: Sequence[Floats] | None,
) -> Floats:
    """Return X as finite floats, if the layers and the masks fit it."""
    _require_object("activation", activation, "value", "ReLU()")
    X = _table(X)
    if not np.isfinite(X).all():
        raise ValueError("X contains NaN or infinity.")
    _require_chain(layers, X.shape[1])
    _require_masks(layers, len(X), masks)
    return X


def checked_delta(
    layers: Sequence[Layer],
    A: Sequence[Floats],
    delta: ArrayLike,
    activation: Activation,
    masks: Sequence[Floats] | None,
) -> Floats:
    """Return the last layer's δ as floats, if it fits the forward pass A."""
    _require_object("activation", activation, "derivative", "ReLU()")
    if len(A) != len(layers) + 1:
        raise ValueError(
            f"A must be the list of {len(layers) + 1} arrays that forward "
            f"returns for these layers; got {len(A)}."
        )
    n, d = A[0].shape
    _require_chain(layers, d)
    needed = [(n, len(b)) for _, b in layers]
    given = [outputs.shape for outputs in A[1:]]
    if given != needed:
        raise ValueError(
            "A must come from a forward pass through these layers, whose "
            f"outputs have shapes {needed}; got shapes {given}."
        )
    delta = np.asarray(delta, dtype=float)
    if delta.shape != A[-1].shape:
        raise ValueError(
            f"delta must have the shape of the scores, {A[-1].shape}; got "
            f"shape {delta.shape}."
        )
    _require_masks(layers, len(delta), masks)
    return delta


def checked_loss(loss: Loss) -> Loss:
    """Return the loss, if it has a gradient to call."""
    _require_object("loss", loss, "gradient", "SquaredError()")
    return loss


def checked_data(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Return X and y as arrays, from which a batch takes rows by position."""
    # A pandas Series would look rows up by label, and so shuffle the targets.
    X, y = _table(X), np.array(y, dtype=float, ndmin=1, copy=None)
    if len(y) != len(X):
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)}.")
    return X, y


def check_steps(
    theta: Floats,
    optimizer: Optimizer,
    rng: np.random.Generator,
    eta: float,
    dropout: float,
) -> None:
    """Raise unless an epoch can take its steps with these."""
    # Anything else would be copied, and the layers would never see a step.
    if not (isinstance(theta, np.ndarray) and theta.dtype == np.float64):
        raise ValueError(
            "theta must be an array of 64-bit floats, as flatten_layers "
            "returns, since it is changed in place."
        )
    _require_object("optimizer", optimizer, "step", "Adam()")
    require_generator(rng)
    require_number("eta", eta, "[0, inf)")
    require_number("dropout", dropout, "[0, 1)")


def require_generator(rng: np.random.Generator) -> None:
    """Refuse a seed, which would repeat the same draws at every call."""
    if not isinstance(rng, np.random.Generator | np.random.RandomState):
        raise TypeError(
            "rng must be a generator, such as np.random.default_rng(0), made "
            f"once and passed to every call; got {rng!r}."
        )


def _table(X: ArrayLike) -> Floats:
    require_no_dates("X", X)
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or X.size == 0:
        raise ValueError(
            "X must have shape (n, d), with at least one row and one "
            f"feature; got shape {X.shape}."
        )
    return X


def _require_object(
    name: str, given: object, method: str, example: str
) -> None:
    # A class has the method too, but cannot call it without an instance.
    if isinstance(given, type) or not hasattr(given, method):
        raise TypeError(
            f"{name} must be an object with a {method} method, such as "
            f"{example} with its brackets; got {given!r}."
        )


def _require_chain(layers: Sequence[Layer], inputs: int) -> None:
    if len(layers) == 0:
        raise ValueError("layers must hold at least one pair (W, b).")
    for k, (W, b) in enumerate(layers):
        if np.ndim(b) != 1 or np.shape(W) != (inputs, len(b)):
            raise ValueError(
                f"layers[{k}] receives {inputs} features, so it needs W of "
                f"shape ({inputs}, units) and b of shape (units,); got shapes "
                f"{np.shape(W)} and {np.shape(b)}."
            )
        inputs = len(b)


def _require_masks(
    layers: Sequence[Layer], n: int, masks: Sequence[Floats] | None
) -> None:
    if masks is None:
        return
    needed = [(n, len(b)) for _, b in layers[:-1]]
    given = [np.shape(mask) for mask in masks]
    if given != needed:
        raise ValueError(
            "masks must hold one array for each hidden layer, of shapes "
            f"{needed}; got shapes {given}."
        )
