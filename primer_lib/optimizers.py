"""The parts of gradient descent that do not depend on the model.

An optimiser turns a gradient into a step, a schedule shrinks the learning
rate as the epochs pass, and `minibatches` chooses the rows of each step.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import Floats, Integers
from primer_lib._validation import check_parameters, checked, parameter

__all__ = [
    "SGD",
    "Adam",
    "ConstantRate",
    "HalveOnPlateau",
    "InverseTimeDecay",
    "Momentum",
    "Optimizer",
    "RMSprop",
    "Schedule",
    "lbfgs_steps",
    "minibatches",
    "numerical_gradient",
]


@runtime_checkable
class Optimizer(Protocol):
    """Anything with these two methods is an optimiser; it need not inherit.

    An optimiser remembers the gradients of one run on one array of weights.
    Make a new one for the next run, or call `reset`.
    """

    def reset(self) -> None:
        """Forget every gradient seen so far."""

    def step(self, w: Floats, g: Floats, eta: float, /) -> None:
        """Change w in place, given its gradient g and the learning rate."""


@dataclass
class SGD:
    """Plain descent, for a batch of any size: w ← w − ηg."""

    def reset(self) -> None:
        """Do nothing: plain descent has no memory."""

    @checked(w=valid.in_place)
    def step(self, w: Floats, g: Floats, eta: float) -> None:
        """Move w against the gradient, in place."""
        w -= eta * g


@dataclass
class Momentum:
    """Step along a velocity: v ← βv + g, then w ← w − ηv.

    Args:
        beta: β in [0, 1), the share of the velocity that a step keeps.
    """

    beta: float = parameter(0.9, "[0, 1)")

    def __post_init__(self) -> None:
        check_parameters(self)
        self.reset()

    def reset(self) -> None:
        """Set the velocity to zero."""
        self.v: Floats | float = 0.0

    @checked(w=valid.in_place)
    def step(self, w: Floats, g: Floats, eta: float) -> None:
        """Add g to the fading velocity, and move w against it, in place."""
        self.v = self.beta * self.v + g
        w -= eta * self.v


@dataclass
class RMSprop:
    """Divide each weight's gradient by its recent root mean square.

    Entry by entry::

        s ← βs + (1 − β)g²
        w ← w − ηg / (√s + ε)

    Args:
        beta: β in [0, 1), how slowly the mean square forgets. PyTorch calls
            it `alpha`, and its default is 0.99.
        epsilon: ε > 0, which prevents division by zero.
    """

    beta: float = parameter(0.9, "[0, 1)")
    epsilon: float = parameter(1e-8, "(0, inf)")

    def __post_init__(self) -> None:
        check_parameters(self)
        self.reset()

    def reset(self) -> None:
        """Set the mean square to zero."""
        self.s: Floats | float = 0.0

    @checked(w=valid.in_place)
    def step(self, w: Floats, g: Floats, eta: float) -> None:
        """Update the mean square of g, and move w, in place."""
        self.s = self.beta * self.s + (1 - self.beta) * g**2
        w -= eta * g / (np.sqrt(self.s) + self.epsilon)


@dataclass
class Adam:
    """Divide the recent mean gradient by its recent root mean square.

    Entry by entry, at step t = 1, 2, ...::

        m ← β₁m + (1 − β₁)g        m̂ = m / (1 − β₁ᵗ)
        s ← β₂s + (1 − β₂)g²       ŝ = s / (1 − β₂ᵗ)
        w ← w − ηm̂ / (√ŝ + ε)

    Args:
        beta_1: β₁ in [0, 1), how slowly the mean forgets.
        beta_2: β₂ in [0, 1), how slowly the mean square forgets.
        epsilon: ε > 0, which prevents division by zero.
    """

    beta_1: float = parameter(0.9, "[0, 1)")
    beta_2: float = parameter(0.999, "[0, 1)")
    epsilon: float = parameter(1e-8, "(0, inf)")

    def __post_init__(self) -> None:
        check_parameters(self)
        self.reset()

    def reset(self) -> None:
        """Set both means and the step count to zero."""
        self.m: Floats | float = 0.0
        self.s: Floats | float = 0.0
        self.t = 0

    @checked(w=valid.in_place)
    def step(self, w: Floats, g: Floats, eta: float) -> None:
        """Update the means of g and g², and move w, in place."""
        self.t += 1
        self.m = self.beta_1 * self.m + (1 - self.beta_1) * g
        self.s = self.beta_2 * self.s + (1 - self.beta_2) * g**2
        # Both means started at zero, which still holds a share βᵗ of each.
        m_hat = self.m / (1 - self.beta_1**self.t)
        s_hat = self.s / (1 - self.beta_2**self.t)
        w -= eta * m_hat / (np.sqrt(s_hat) + self.epsilon)


@runtime_checkable
class Schedule(Protocol):
    """Anything with this method is a schedule; it need not inherit."""

    def factor(self, epoch: int, loss: float, /) -> float:
        """Return what to multiply the first learning rate by in this epoch.

        A run calls this once before each epoch, counting from 0, and passes
        the training loss at that moment.
        """


@dataclass(frozen=True)
class ConstantRate:
    """Keep the first learning rate throughout."""

    def factor(self, epoch: int, loss: float) -> float:
        """Return 1."""
        return 1.0


@dataclass(frozen=True)
class InverseTimeDecay:
    """In epoch k, use the learning rate η₀ / (1 + k/τ).

    Args:
        tau: τ > 0, the number of epochs until the rate has halved.
    """

    tau: float = parameter(10.0, "(0, inf)")

    def __post_init__(self) -> None:
        check_parameters(self)

    def factor(self, epoch: int, loss: float) -> float:
        """Return 1 / (1 + k/τ) for epoch k."""
        return 1 / (1 + epoch / self.tau)


@dataclass
class HalveOnPlateau:
    """Halve the learning rate whenever the loss has stopped falling.

    The loss is averaged over a stretch of epochs, and has stopped falling
    when that mean is no lower than the one before. Smaller steps need longer
    to show progress, so each halving lengthens the stretch.

    Args:
        patience: The length of the first stretch in epochs, and how much
            each halving adds to it.
    """

    patience: int = parameter(10, "1, 2, ...")

    def __post_init__(self) -> None:
        check_parameters(self)
        self._restart()

    def _restart(self) -> None:
        self._halvings = 0
        self._stretch: list[float] = []
        self._last_mean = math.inf

    def factor(self, epoch: int, loss: float) -> float:
        """Return ½ to the power of the plateaus met since epoch 0."""
        if epoch == 0:
            self._restart()
        self._stretch.append(loss)
        if len(self._stretch) == int(self.patience) * (1 + self._halvings):
            mean = math.fsum(self._stretch) / len(self._stretch)
            if mean >= self._last_mean:
                self._halvings += 1
            self._stretch, self._last_mean = [], mean
        return 0.5**self._halvings


@checked(n="1, 2, ...", batch_size="1, 2, ...")
def minibatches(
    n: int, batch_size: int, rng: np.random.Generator | None
) -> list[Integers]:
    """Split the row numbers 0, ..., n − 1 into the batches of one epoch.

    `rng` shuffles the rows first, and None leaves them in order. The last
    batch is short when `batch_size` does not divide n.
    """
    order = np.arange(n) if rng is None else rng.permutation(n)
    starts = range(0, n, batch_size)
    return [order[start : start + batch_size] for start in starts]


@checked(w="...", memory="1, 2, ...")
def lbfgs_steps(
    objective: Callable[[Floats], tuple[float, Floats]],
    w: Floats,
    first_guess: Callable[[Floats], Floats],
    memory: int = 40,
) -> Iterator[tuple[Floats, float, Floats]]:
    """Yield w, J and ∇J after each step of L-BFGS, while the convex J falls.

    Newton's step is −H⁻¹∇J, where H is the curvature. L-BFGS does not form H.
    A move s that changed the gradient by c shows that H⁻¹c ≈ s, and the last
    few such pairs correct a first guess at H⁻¹.

    Args:
        objective: Returns J and ∇J at any w.
        w: Where to start.
        first_guess: Returns a rough H⁻¹g, for any g of the shape of w.
        memory: How many pairs to keep.
    """
    J, g = objective(w)
    pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=memory)
    scale = 1.0
    while True:
        # Take out of g the parts that the pairs explain, guess for the rest,
        # and put the pairs' answers back in.
        step, shares = -g, []
        for s, c, bend in reversed(pairs):
            shares.append(np.vdot(s, step) / bend)
            step = step - shares[-1] * c
        step = scale * first_guess(step)
        for s, c, bend in pairs:
            step = step + (shares.pop() - np.vdot(c, step) / bend) * s

        # Halve the step until J falls by a fair part of what its slope says.
        for _ in range(60):
            new_J, new_g = objective(w + step)
            if new_J <= J + 1e-4 * np.vdot(g, step):
                break
            step = step / 2
        if not new_J < J:
            return
        c = new_g - g
        if (bend := float(np.vdot(step, c))) > 0:
            pairs.append((step, c, bend))
            scale = bend / float(np.vdot(c, first_guess(c)))
        w, J, g = w + step, new_J, new_g
        yield w, J, g


@checked(
    lambda f, w, h: valid.as_user(f, w.copy()), w=valid.floats, h="(0, inf)"
)
def numerical_gradient(
    f: Callable[[Floats], float], w: Floats, h: float = 1e-6
) -> Floats:
    """Estimate the gradient of f at w by central differences.

    Entry j of the result, which has the shape of w, is::

        (f(w + h eⱼ) − f(w − h eⱼ)) / 2h
    """
    gradient = np.empty_like(w)
    for j in np.ndindex(w.shape):
        above, below = w.copy(), w.copy()
        above[j] += h
        below[j] -= h
        # Rounding makes the width differ from 2h, most of all for large w.
        width = above[j] - below[j]
        if not width > 0:
            raise ValueError(f"A step of h={h} cannot change w={w[j]}.")
        gradient[j] = (f(above) - f(below)) / width
    return gradient
