"""Functions applied to scores, none of which overflows.

`sigmoid` and `softmax` turn scores into probabilities. The classes are the
activations of a network's hidden layers, each with its value and its
derivative side by side.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Protocol, runtime_checkable

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import Floats, Integers
from primer_lib._validation import checked

__all__ = [
    "Activation",
    "Identity",
    "Logistic",
    "ReLU",
    "Tanh",
    "log_sum_exp",
    "one_hot",
    "sigmoid",
    "softmax",
]


def _quick_on_short_rows(function: Callable) -> Callable[[Floats], Floats]:
    """Store a narrow table by columns: NumPy is slow along short rows."""

    @wraps(function)
    def by_columns(Z: Floats) -> Floats:
        is_narrow = Z.ndim == 2 and Z.shape[1] <= 16
        return function(np.asfortranarray(Z) if is_narrow else Z)

    return by_columns


@checked(z=valid.floats)
def sigmoid(z: Floats) -> Floats:
    """Return σ(z) = 1 / (1 + exp(−z)), entry by entry."""
    # For z < 0 this is the equal form exp(z) / (1 + exp(z)), so exp never
    # sees a positive number.
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


@checked(Z=valid.floats)
@_quick_on_short_rows
def softmax(Z: Floats) -> Floats:
    """Return exp(zₖ) / Σⱼ exp(zⱼ) for each row z of Z, shape (n, K)."""
    # Shifting a row changes nothing, and this shift keeps exp at most 1.
    powers = np.exp(Z - Z.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@checked(Z=valid.floats)
@_quick_on_short_rows
def log_sum_exp(Z: Floats) -> Floats:
    """Return log Σₖ exp(zₖ) for each row z of Z, shape (n,)."""
    largest = Z.max(axis=-1)
    powers = np.exp(Z - largest[..., np.newaxis])
    return largest + np.log(powers.sum(axis=-1))


@checked(class_index=valid.class_labels, n_classes="1, 2, ...")
def one_hot(class_index: Integers, n_classes: int) -> Floats:
    """Return Y, shape (n, K), with a 1 at each row's class, 0 to K − 1."""
    valid.require_class_numbers("class_index", class_index, n_classes)
    return (class_index[:, np.newaxis] == np.arange(n_classes)).astype(float)


@runtime_checkable
class Activation(Protocol):
    """Anything with these two methods is an activation; it need not inherit.

    The derivative is written in terms of the output a, not the score z. The
    forward pass has computed a already, so no exponential is taken twice.
    """

    def value(self, z: Floats, /) -> Floats:
        """Return a = g(z), entry by entry."""

    def derivative(self, a: Floats, /) -> Floats:
        """Return g′(z), given the output a = g(z)."""


@dataclass(frozen=True)
class Identity:
    """No activation at all, which leaves a network affine."""

    def value(self, z: Floats) -> Floats:
        """Return a = z."""
        return np.array(z, dtype=float)

    @checked(a=valid.floats)
    def derivative(self, a: Floats) -> Floats:
        """Return 1."""
        return np.ones(np.shape(a))


@dataclass(frozen=True)
class Logistic:
    """The sigmoid, which rises from 0 to 1."""

    @checked(z=valid.floats)
    def value(self, z: Floats) -> Floats:
        """Return a = σ(z)."""
        return sigmoid(z)

    @checked(a=valid.floats)
    def derivative(self, a: Floats) -> Floats:
        """Return σ′(z) = a(1 − a), given the output a."""
        return a * (1 - a)


@dataclass(frozen=True)
class Tanh:
    """The hyperbolic tangent, which rises from −1 to 1."""

    @checked(z=valid.floats)
    def value(self, z: Floats) -> Floats:
        """Return a = tanh(z)."""
        return np.tanh(z)

    @checked(a=valid.floats)
    def derivative(self, a: Floats) -> Floats:
        """Return tanh′(z) = 1 − a², given the output a."""
        return 1 - a**2


@dataclass(frozen=True)
class ReLU:
    """The rectified linear unit, which keeps only positive scores."""

    @checked(z=valid.floats)
    def value(self, z: Floats) -> Floats:
        """Return a = max(0, z)."""
        return np.maximum(z, 0.0)

    @checked(a=valid.floats)
    def derivative(self, a: Floats) -> Floats:
        """Return 1 where the output a is positive, and 0 elsewhere."""
        return (a > 0).astype(float)


# By the names that the networks' `activation` parameter takes.
ACTIVATIONS: Mapping[str, Activation] = {
    "identity": Identity(),
    "logistic": Logistic(),
    "tanh": Tanh(),
    "relu": ReLU(),
}
