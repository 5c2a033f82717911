"""Loss functions, each with its value and its derivative side by side.

A loss compares a target y with a model's raw score z. `value` gives one
loss for each row, and `gradient` each row's derivative with respect to its
own score. Neither averages, so the gradient of a linear model's mean loss
is `X.T @ loss.gradient(y, X @ w) / n`.
"""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import ArrayLike, Floats
from primer_lib.activations import log_sum_exp, sigmoid, softmax

__all__ = [
    "AbsoluteError",
    "BinaryCrossEntropy",
    "CategoricalCrossEntropy",
    "Hinge",
    "Huber",
    "Loss",
    "SquaredError",
    "SquaredHinge",
    "ZeroOne",
]


@runtime_checkable
class Loss(Protocol):
    """Anything with these two methods is a loss; it need not inherit.

    In the library's losses of one score a row, y and `score` each have shape
    (n,) or (n, 1), and the result has the shape of `score`. A single number
    in place of either stands for every row. NaN and infinity are refused.
    """

    def value(self, y: ArrayLike, score: ArrayLike, /) -> Floats:
        """Return the loss of each row."""

    def gradient(self, y: ArrayLike, score: ArrayLike, /) -> Floats:
        """Return the derivative of each row's loss by that row's score."""


@dataclass(frozen=True)
class SquaredError:
    """The loss (y − z)². Its best constant score is the mean of y."""

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return (y − z)² for each row."""
        y, z = targets_and_scores(y, score)
        return (y - z) ** 2

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return 2(z − y) for each row."""
        y, z = targets_and_scores(y, score)
        return 2 * (z - y)


@dataclass(frozen=True)
class AbsoluteError:
    """The loss `|y − z|`. Its best constant score is a median of y."""

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return `|y − z|` for each row."""
        y, z = targets_and_scores(y, score)
        return np.abs(y - z)

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return the sign of z − y for each row: 0 at the corner z = y."""
        y, z = targets_and_scores(y, score)
        return np.sign(z - y)


@dataclass(frozen=True)
class Huber:
    """A parabola for small residuals r = y − z, and straight for large ones.

    Args:
        delta: δ > 0, the size of residual at which the two pieces meet, in
            the units of y.
    """

    delta: float = 1.0

    def __post_init__(self) -> None:
        # An unsigned NumPy integer would wrap when negated.
        object.__setattr__(
            self, "delta", valid.number("delta", self.delta, "(0, inf)")
        )

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return r²/2 where `|r| ≤ δ`, and `δ(|r| − δ/2)` elsewhere."""
        y, z = targets_and_scores(y, score)
        size = np.abs(y - z)
        within = np.minimum(size, self.delta)
        beyond = size - within
        return within**2 / 2 + self.delta * beyond

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return z − y, clipped to [−δ, δ], for each row."""
        y, z = targets_and_scores(y, score)
        return np.clip(z - y, -self.delta, self.delta)


@dataclass(frozen=True)
class BinaryCrossEntropy:
    """The loss −y log p − (1 − y) log(1 − p), with p = σ(z).

    It takes labels 0 and 1, and raw scores z rather than probabilities.
    """

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return log(1 + exp(−z)) where y = 1, log(1 + exp(z)) where y = 0."""
        y, z = bits_and_scores(y, score)
        t = (1 - 2 * y) * z  # −z where y = 1, and z where y = 0
        # This equals log(1 + exp(t)), but exp never sees a positive number.
        return np.maximum(t, 0) + np.log1p(np.exp(-np.abs(t)))

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return σ(z) − y for each row."""
        y, z = bits_and_scores(y, score)
        return sigmoid(z) - y


@dataclass(frozen=True)
class CategoricalCrossEntropy:
    """The loss −Σₖ yₖ log pₖ, with p = softmax(z).

    It takes one-hot targets Y and raw scores, both of shape (n, K).
    """

    def value(self, Y: ArrayLike, score: ArrayLike) -> Floats:
        """Return log Σₖ exp(zₖ) − Σₖ yₖzₖ for each row, shape (n,)."""
        Y, Z = one_hot_and_scores(Y, score)
        return log_sum_exp(Z) - (Y * Z).sum(axis=1)

    def gradient(self, Y: ArrayLike, score: ArrayLike) -> Floats:
        """Return softmax(z) − y for each row, shape (n, K)."""
        Y, Z = one_hot_and_scores(Y, score)
        return softmax(Z) - Y


@dataclass(frozen=True)
class ZeroOne:
    """The count of mistakes, for labels −1 and +1.

    It is flat wherever it has a derivative, so it offers no `gradient`.
    """

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return 1 where yz ≤ 0, else 0. A score of 0 is never right."""
        y, z = signs_and_scores(y, score)
        return np.where(y * z <= 0, 1.0, 0.0)


@dataclass(frozen=True)
class Hinge:
    """The loss max(0, 1 − yz), for labels −1 and +1 and raw scores."""

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return max(0, 1 − yz) for each row."""
        y, z = signs_and_scores(y, score)
        return np.maximum(0, 1 - y * z)

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return −y where yz < 1, and 0 from the corner yz = 1 onwards."""
        y, z = signs_and_scores(y, score)
        return np.where(y * z < 1, -y, 0.0)


@dataclass(frozen=True)
class SquaredHinge:
    """The loss max(0, 1 − yz)², for labels −1 and +1 and raw scores."""

    def value(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return max(0, 1 − yz)² for each row."""
        y, z = signs_and_scores(y, score)
        return np.maximum(0, 1 - y * z) ** 2

    def gradient(self, y: ArrayLike, score: ArrayLike) -> Floats:
        """Return −2y max(0, 1 − yz) for each row."""
        y, z = signs_and_scores(y, score)
        return -2 * y * np.maximum(0, 1 - y * z)


# Estimators hand the reader's targets to a loss, so a loss always checks them.


def targets_and_scores(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return finite targets and scores, as floats of one shape."""
    y, score = valid.finite("y", y), _finite_scores(score)
    for name, array in ("y", y), ("score", score):
        if array.ndim:
            valid.one_per_row(name, array)
    if y.ndim == 0 or score.ndim == 0:
        y, score = np.broadcast_arrays(y, score)
    elif len(y) != len(score):
        raise ValueError(
            f"y and score have unequal lengths: {len(y)} and {len(score)}."
        )
    return y.reshape(score.shape), score


def bits_and_scores(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return labels 0 or 1 and finite scores, as floats of one shape."""
    return _labels_and_scores(y, score, negative=0)


def signs_and_scores(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return labels −1 or +1 and finite scores, as floats of one shape."""
    return _labels_and_scores(y, score, negative=-1)


def one_hot_and_scores(Y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return one-hot rows and finite scores, as floats of shape (n, K)."""
    Y, score = valid.floats("Y", Y), _finite_scores(score)
    if Y.ndim != 2 or Y.shape != score.shape:
        raise ValueError(
            "The one-hot Y and score must both have shape (n, K); got "
            f"shapes {Y.shape} and {score.shape}."
        )
    # A row that sums to 1 has a nonzero entry. With only n of those in all,
    # each row has exactly one, and it is 1.
    row_sums = np.einsum("ik->i", Y)
    if np.count_nonzero(Y != 0) != len(Y) or not (row_sums == 1).all():
        raise ValueError(
            "Y must be one-hot, with a single 1 in each row and 0 elsewhere. "
            "primer_lib.activations.one_hot builds it."
        )
    return Y, score


def _labels_and_scores(
    y: ArrayLike, score: ArrayLike, negative: int
) -> tuple[Floats, Floats]:
    y, score = targets_and_scores(y, score)
    if (is_stray := (y != negative) & (y != 1)).any():
        raise ValueError(
            f"This loss needs labels {'-1 and +1' if negative else '0 and 1'}, "
            f"but y holds {y[is_stray][0]}. Convert them with "
            f"np.where(y == positive_class, 1, {negative})."
        )
    return y, score


def _finite_scores(score: ArrayLike) -> Floats:
    score = valid.floats("score", score)
    if not np.isfinite(score).all():
        raise ValueError(
            "score contains NaN or infinity. If training produced it, the fit "
            "has diverged: lower the learning rate or scale the features."
        )
    return score if score.size else valid.finite("score", score)
