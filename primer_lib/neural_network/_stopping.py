"""Decide when to stop training, and remember the best weights."""

import math

from primer_lib._parameters import require_integer, require_number
from primer_lib._typing import Floats


class EarlyStopping:
    """Watch a loss from epoch to epoch, and keep the θ at which it was lowest.

    Args:
        patience: How many epochs in a row may bring no progress before it is
            time to stop. `np.inf` never stops.
        tol: Progress means beating the best loss so far by more than this.

    Attributes:
        best_loss: The lowest loss so far.
        best_theta: A copy of the parameters that gave it, or None at first.
        waited: The number of epochs since the last progress.
    """

    def __init__(self, patience: float, tol: float = 0.0) -> None:
        require_patience("patience", patience)
        require_number("tol", tol, "[0, inf)")
        self.patience, self.tol = patience, tol
        self.best_loss = math.inf
        self.best_theta: Floats | None = None
        self.waited = 0

    def should_stop(self, loss: float, theta: Floats) -> bool:
        """Record one epoch's loss, and say whether patience has run out."""
        require_number("loss", loss, "(-inf, inf)")
        is_progress = loss < self.best_loss - self.tol
        self.waited = 0 if is_progress else self.waited + 1
        if loss < self.best_loss:
            # Training goes on changing θ in place, so keep a copy.
            self.best_loss, self.best_theta = loss, theta.copy()
        return self.waited >= self.patience


def require_patience(name: str, value: float | str) -> None:
    """Raise unless `value` is a positive whole number, or infinity."""
    if not (isinstance(value, float) and value == math.inf):
        require_integer(f"{name}, unless np.inf,", value)
