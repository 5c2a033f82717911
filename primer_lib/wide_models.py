"""Wide models that are linear, or nearly so, in the weights they learn.

An echo-state network is `reservoir_states` followed by any linear model.
The other functions take a network as a list of layers (W, b), like
`primer_lib.neural_network`, but divide each W by the root of its number of
inputs. That is the scaling under which a wide network follows its tangent
kernel. scikit-learn has none of these.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._training import diverged, reporting_overflow
from primer_lib._typing import Floats, Seed
from primer_lib._validation import checked, random_generator
from primer_lib.activations import Activation
from primer_lib.neural_network import (
    Layer,
    an_activation,
    forward,
    layer_deltas,
    layers_fit_X,
    weight_shapes,
)

__all__ = [
    "linearised_prediction",
    "network_output",
    "random_reservoir",
    "reservoir_states",
    "standard_normal_layers",
    "tangent_kernel",
    "trained_layers",
]

# W_in has shape (p, d), W has shape (p, p), and b has shape (p,).
Reservoir = tuple[Floats, Floats, Floats]

# Finding the spectral radius takes time in proportion to the cube of this.
MAX_UNITS = 3_000
MAX_ENTRIES = 25_000_000
# A run whose largest residual grows this many times over has diverged.
RUNAWAY = 1e6


def _require_reservoir(reservoir: Any, X: Floats, start: Any) -> None:
    W_in, W, b = reservoir
    p, d = np.size(b), X.shape[1]
    for name, array, shape in [
        ("b", b, (p,)),
        ("W_in", W_in, (p, d)),
        ("W", W, (p, p)),
        ("start", b if start is None else start, (p,)),
    ]:
        if valid.in_range(name, array).shape != shape:
            raise ValueError(
                f"With {p} units and {d} features in X, {name} must have "
                f"shape {shape}; got shape {np.shape(array)}."
            )


def _one_output(name: str, layers: Sequence[Layer]) -> list[Layer]:
    """Return layers that are finite, and end in a single unit."""
    if len(layers) == 0 or np.shape(layers[-1][1]) != (1,):
        raise ValueError(f"{name} must end in a layer of exactly one unit.")
    return [
        (valid.in_range(name, W), valid.in_range(name, b)) for W, b in layers
    ]


# The rules of `checked` that the functions on networks share.
_NETWORK = {"layers": _one_output, "X": "n d", "activation": an_activation}
_TRAINING = _NETWORK | {"y": "n", "eta": "(0, inf)", "steps": "0, 1, ..."}


@checked(
    n_features="1, 2, ...",
    n_units="1, 2, ...",
    spectral_radius="[0, inf)",
    input_scale="[0, inf)",
)
def random_reservoir(
    n_features: int,
    n_units: int,
    *,
    spectral_radius: float = 0.9,
    input_scale: float = 0.5,
    random_state: Seed = None,
) -> Reservoir:
    """Return Gaussian W_in, W and b, of shapes (p, d), (p, p) and (p,).

    Args:
        n_features: d, the number of inputs at each time.
        n_units: p, the size of the state; at most 3,000.
        spectral_radius: The size that the largest eigenvalue of W is given.
        input_scale: The standard deviation of the entries of W_in and b.
        random_state: A seed or a generator.
    """
    if n_units > MAX_UNITS:
        raise ValueError(
            f"n_units must be at most {MAX_UNITS:,}; got {n_units:,}. For more "
            "features, put the states of several reservoirs side by side."
        )
    rng = random_generator(random_state)
    W_in = rng.normal(scale=input_scale, size=(n_units, n_features))
    b = rng.normal(scale=input_scale, size=n_units)
    W = rng.normal(size=(n_units, n_units))
    W *= spectral_radius / np.abs(np.linalg.eigvals(W)).max()
    return W_in, W, b


@checked(_require_reservoir, X="n d", start=valid.floats)
def reservoir_states(
    reservoir: Reservoir, X: Floats, start: Floats | None = None
) -> Floats:
    """Return hₜ = tanh(W hₜ₋₁ + W_in xₜ + b) for each time, shape (n, p).

    Args:
        reservoir: W_in, W and b, as from `random_reservoir`.
        X: One sequence, with a row for each time: shape (n, d).
        start: The state before the first row, shape (p,). Zeros by default.
    """
    W_in, W, b = reservoir
    h = np.zeros(len(b)) if start is None else start
    states = np.empty((len(X), len(h)))
    for t, x in enumerate(X):
        h = np.tanh(W @ h + W_in @ x + b)
        states[t] = h
    return states


def standard_normal_layers(
    sizes: Sequence[int], random_state: Seed = None
) -> list[Layer]:
    """Return layers (W, b) whose entries are all Gaussian, of variance 1.

    `sizes` lists the number of features, then the units of each layer.
    """
    rng = random_generator(random_state)
    return [
        (rng.normal(size=(inputs, units)), rng.normal(size=units))
        for inputs, units in weight_shapes(sizes)
    ]


def scaled(layers: Sequence[Layer]) -> list[Layer]:
    """Divide each W by the root of its number of inputs."""
    return [(W / np.sqrt(len(W)), b) for W, b in layers]


def both_passes(
    layers: Sequence[Layer], X: Floats, activation: Activation
) -> tuple[list[Floats], list[Floats]]:
    """Return the list A of `forward`, and ∂f/∂z for each layer's scores z."""
    layers = scaled(layers)
    A = forward(layers, X, activation)
    return A, layer_deltas(layers, A, np.ones_like(A[-1]), activation)


@checked(layers_fit_X, **_NETWORK)
@valid.refusing_overflow
def network_output(
    layers: Sequence[Layer], X: Floats, activation: Activation
) -> Floats:
    """Return f(x) for each row, shape (n,), with each W divided by √inputs.

    The arguments are those of `neural_network.forward`. The last layer has
    one unit.
    """
    return forward(scaled(layers), X, activation)[-1][:, 0]


@checked(layers_fit_X, **_TRAINING)
def trained_layers(
    layers: Sequence[Layer],
    X: Floats,
    y: Floats,
    activation: Activation,
    *,
    eta: float,
    steps: int,
) -> list[Layer]:
    """Return new layers, after batch gradient descent on the squared error.

    Each of the `steps` adds (2 eta / n) Σᵢ (yᵢ − f(xᵢ)) ∇f(xᵢ) to the
    parameters, where f is `network_output`. X has shape (n, d), and y (n,).
    """
    first_miss = np.abs(y - network_output(layers, X, activation)).max()
    limit = RUNAWAY * max(first_miss, np.abs(y).max())
    layers = [(W.copy(), b.copy()) for W, b in layers]
    A, deltas = both_passes(layers, X, activation)
    for _ in range(steps):
        with reporting_overflow("eta", eta):
            pull = 2 * eta / len(X) * (y[:, None] - A[-1])
            for k, (W, b) in enumerate(layers):
                W += A[k].T @ (pull * deltas[k]) / np.sqrt(len(W))
                b += pull[:, 0] @ deltas[k]
            A, deltas = both_passes(layers, X, activation)
        if not np.abs(y - A[-1][:, 0]).max() <= limit:
            raise diverged("eta", eta, "the residuals ran away")
    return layers


@checked(layers_fit_X, **_NETWORK, Z="m d")
@valid.refusing_overflow
def tangent_kernel(
    layers: Sequence[Layer], X: Floats, Z: Floats, activation: Activation
) -> Floats:
    """Return k(x, z) = ∇f(x)·∇f(z) for each row of X and each row of Z.

    f is `network_output`, and the gradient is by all of its parameters. The
    result has shape (len(X), len(Z)), and at most 25 million entries.
    """
    _require_kernel_room(len(X), len(Z))
    A_x, deltas_x = both_passes(layers, X, activation)
    A_z, deltas_z = both_passes(layers, Z, activation)
    K = np.zeros((len(X), len(Z)))
    for k, (W, _) in enumerate(layers):
        K += (A_x[k] @ A_z[k].T / len(W) + 1) * (deltas_x[k] @ deltas_z[k].T)
    return K


@checked(layers_fit_X, **_TRAINING, queries="m d")
@valid.refusing_overflow
def linearised_prediction(
    layers: Sequence[Layer],
    X: Floats,
    y: Floats,
    queries: Floats,
    activation: Activation,
    *,
    eta: float,
    steps: int,
) -> Floats:
    """Return f(q) + Σᵢ aᵢ k(q, xᵢ) for each query, shape (len(queries),).

    This is what the network would predict after `trained_layers`, with the
    same arguments, if its tangent kernel k never changed. X has shape
    (n, d), and y (n,). eta must be below n / λmax, where λmax is the largest
    eigenvalue of the kernel matrix.
    """
    K = tangent_kernel(layers, X, X, activation)
    K_queries = tangent_kernel(layers, queries, X, activation)
    _require_stable(K, eta)
    first_residuals = y - network_output(layers, X, activation)
    a = np.zeros(len(X))
    for _ in range(steps):
        a += 2 * eta / len(X) * (first_residuals - K @ a)
    return network_output(layers, queries, activation) + K_queries @ a


def _require_stable(K: Floats, eta: float) -> None:
    limit = len(K) / np.linalg.eigvalsh(K)[-1]
    if eta >= limit:
        raise ValueError(
            f"Descent cannot converge at the learning rate eta={eta}: it must "
            f"be below n / λmax = {limit:.3g}. Lower it, or scale the features."
        )


def _require_kernel_room(m: int, n: int) -> None:
    """Raise if a kernel table of shape (m, n) is past the limit."""
    if m * n > MAX_ENTRIES:
        raise ValueError(
            f"A tangent kernel of {m:,} by {n:,} rows is over the limit of "
            f"{MAX_ENTRIES:,} entries. Use fewer rows, or train the network "
            "itself with trained_layers."
        )
