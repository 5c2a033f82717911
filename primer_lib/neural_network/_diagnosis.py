"""Tell when training has diverged, stalled or been cut short."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sklearn.exceptions import ConvergenceWarning

# An objective this many times its first value has blown up.
_BLOW_UP_RATIO = 10
# A useful network has less than this share of the best constant's loss.
_USEFUL_SHARE = 0.9
# Above this share, it has learned nothing but the constant.
_BETTER_SHARE = 1 - 1e-6


class NetworkOverflowError(ValueError):
    """A network's numbers have outgrown 64-bit floats."""


@contextmanager
def refusing_overflow(message: str) -> Iterator[None]:
    """Turn overflow into an error. Of nested messages, the outermost wins."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            yield
    except (FloatingPointError, NetworkOverflowError):
        raise NetworkOverflowError(message) from None


def require_no_overflow(*values: float | np.ndarray) -> None:
    """Catch the overflow that NumPy does not see: in BLAS, or Python's own."""
    if not all(np.isfinite(value).all() for value in values):
        raise FloatingPointError


def divergence_message(
    name: str, eta: float, evidence: str = "the numbers overflowed"
) -> str:
    """Say that training diverged, at the learning rate called `name`."""
    return (
        f"Training diverged with {name}={eta}: {evidence}. That learning rate "
        "is too large for the scale of the data that the network trains on."
    )


def require_recovery(
    first: float, peak: float, last: float, constant_loss: float, eta: float
) -> None:
    """Raise if the loss blew up, and ended little better than a constant's."""
    # A blow-up often kills every ReLU, after which the output's bias brings
    # the loss back down to that of a constant. So the last loss alone would
    # miss it, and the peak alone would condemn a recovery.
    peak = max(peak, last)
    is_useless = last > _USEFUL_SHARE * constant_loss
    if is_useless and peak > _BLOW_UP_RATIO * max(first, constant_loss):
        evidence = (
            f"the loss rose to {peak / constant_loss:.3g} times that of the "
            "best constant, and the network did not recover"
        )
        raise ValueError(
            divergence_message("learning_rate_init", eta, evidence)
        )


def warn_unsettled(max_iter: int) -> None:
    """Warn that the epochs ran out while the loss was still falling."""
    _warn(
        f"Training had not settled after max_iter={max_iter} epochs. Raise "
        "max_iter or tol, or change learning_rate_init."
    )


def warn_if_stalled(last: float, constant_loss: float, eta: float) -> None:
    """Warn if progress ended at a loss that a constant would match."""
    if last <= _BETTER_SHARE * constant_loss:
        return
    _warn(
        "Training stalled at a loss no lower than the best constant "
        f"prediction's. Change the learning rate, learning_rate_init={eta}, "
        "or lower tol. Or the features may say nothing about the target."
    )


def _warn(message: str) -> None:
    # The warning points at the line that called `fit`.
    warnings.warn(message, ConvergenceWarning, stacklevel=5)
