"""What long fits share: a progress bar, early stopping, and divergence."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import Floats
from primer_lib._validation import checked

Step = TypeVar("Step")


def progress(
    steps: Iterable[Step], verbose: int, unit: str, total: int | None = None
) -> Iterator[Step]:
    """Yield the steps, and if `verbose` count them in a `progress_bar`."""
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    with progress_bar(total, verbose, unit) as advance:
        for step in steps:
            yield step
            advance()


@contextmanager
def progress_bar(
    total: int | None, verbose: int, unit: str
) -> Iterator[Callable[..., None]]:
    """Give a loop a function to call after each of at most `total` steps.

    If `verbose`, `advance(loss=0.25)` moves a bar on by one `unit`, such as an
    "epoch", and shows "loss=0.25". An early end leaves the bar at its count.
    """
    if not verbose:
        yield lambda **_: None
        return
    from tqdm import tqdm

    # A notebook would paint standard error red, as if something had failed.
    with tqdm(total=total, unit=unit, file=sys.stdout) as bar:

        def advance(**figures: float) -> None:
            bar.set_postfix(figures, refresh=False)
            bar.update()

        yield advance


class EarlyStopping:
    """Watch a loss from epoch to epoch, and keep the θ at which it was lowest.

    Args:
        patience: How many epochs in a row may bring no progress before it is
            time to stop. `np.inf` never stops.
        tol: Progress means beating the best loss so far by more than this.
        cumulative: Whether to measure from the last progress instead, so that
            small gains add up.

    Attributes:
        best_loss: The lowest loss so far.
        best_theta: A copy of the parameters that gave it, or None at first.
        waited: The number of epochs since the last progress.
    """

    def __init__(
        self, patience: float, tol: float = 0.0, *, cumulative: bool = False
    ) -> None:
        if patience != math.inf:
            valid.integer("patience, unless np.inf,", patience)
        self.patience = patience
        self.tol = valid.number("tol", tol, "[0, inf)")
        self.cumulative = valid.flag("cumulative", cumulative)
        self.best_loss = self.to_beat = math.inf
        self.best_theta: Floats | None = None
        self.waited = 0

    @checked(loss="(-inf, inf)")
    def should_stop(self, loss: float, theta: Floats) -> bool:
        """Record one epoch's loss, and say whether patience has run out."""
        is_progress = loss < self.to_beat - self.tol
        self.waited = 0 if is_progress else self.waited + 1
        if loss < self.best_loss:
            # Training goes on changing θ in place, so keep a copy.
            self.best_loss, self.best_theta = loss, theta.copy()
        if is_progress or not self.cumulative:
            self.to_beat = self.best_loss
        return self.waited >= self.patience


def follow(
    steps: Iterator[tuple[Floats, float, float | None]],
    stopping: EarlyStopping,
    most: int,
    verbose: int,
    unit: str,
    scale: float = 1.0,
) -> tuple[list[float], list[float]]:
    """Take steps until patience runs out, and return both loss curves.

    A step gives θ, the training loss, and the held-out loss or None. The
    last is watched if there is one. The bar shows losses times `scale`.
    """
    curve, validation = list[float](), list[float]()
    with progress_bar(most, verbose, unit) as advance:
        for theta, loss, held_out in islice(steps, int(most)):
            curve.append(loss)
            shown = {"loss": scale * loss}
            if held_out is not None:
                validation.append(held_out)
                shown["validation"] = scale * held_out
            advance(**shown)
            if stopping.should_stop((validation or curve)[-1], theta):
                break
    return curve, validation


class DivergenceError(ValueError):
    """The steps of a fit were too long."""


def diverged(
    name: str,
    eta: float | str,
    evidence: str,
    advice: str = "scale the features with StandardScaler",
) -> DivergenceError:
    """Return the error for a fit at the learning rate called `name`."""
    return DivergenceError(
        f"Training diverged with {name}={eta}: {evidence}. Lower the learning "
        f"rate, or {advice}."
    )


@contextmanager
def reporting_overflow(name: str, eta: float | str) -> Iterator[None]:
    """Report overflow as divergence. The outermost caller names the rate."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            yield
    except (FloatingPointError, DivergenceError):
        raise diverged(name, eta, "the numbers overflowed") from None


def finite_loss(loss: float) -> float:
    """Return the loss, or raise as NumPy does on an overflow that it sees."""
    if not math.isfinite(loss):
        raise FloatingPointError
    return float(loss)
