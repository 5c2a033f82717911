"""Check the arguments of a loss, cheaply enough for a solver's inner loop."""

import numpy as np
from numpy.typing import ArrayLike

from primer_lib._arrays import require_no_dates
from primer_lib._typing import Floats


def targets_and_scores(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return finite targets and scores, as floats of one shape."""
    y, score = _paired(y, score)
    if not np.isfinite(y).all():
        raise ValueError("y contains NaN or infinity.")
    return y, score


def bits_and_scores(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return labels 0 or 1 and finite scores, as floats of one shape."""
    y, score = _paired(y, score)
    is_bit = (y == 0) | (y == 1)
    if not is_bit.all():
        raise ValueError(
            f"This loss needs labels 0 and 1, but y holds {y[~is_bit][0]}. "
            "Convert them with np.where(y == positive_class, 1, 0)."
        )
    return y, score


def signs_and_scores(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return labels −1 or +1 and finite scores, as floats of one shape."""
    y, score = _paired(y, score)
    is_sign = np.abs(y) == 1
    if not is_sign.all():
        raise ValueError(
            f"This loss needs labels -1 and +1, but y holds {y[~is_sign][0]}. "
            "Convert them with np.where(y == positive_class, 1, -1)."
        )
    return y, score


def one_hot_and_scores(Y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """Return one-hot rows and finite scores, as floats of shape (n, K)."""
    Y, score = _floats("Y", Y), _finite_scores(score)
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


def _paired(y: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    y, score = _floats("y", y), _finite_scores(score)
    for name, array in ("y", y), ("score", score):
        if array.shape[1:] not in ((), (1,)):
            raise ValueError(
                f"{name} must hold one value per row; got shape {array.shape}."
            )
    if y.ndim == 0 or score.ndim == 0:
        y, score = np.broadcast_arrays(y, score)
    elif len(y) != len(score):
        raise ValueError(
            f"y and score have unequal lengths: {len(y)} and {len(score)}."
        )
    # A column against a flat array would broadcast into an n × n table.
    return y.reshape(score.shape), score


def _finite_scores(score: ArrayLike) -> Floats:
    score = _floats("score", score)
    if not np.isfinite(score).all():
        raise ValueError(
            "score contains NaN or infinity. If training produced it, the fit "
            "has diverged: lower the learning rate or scale the features."
        )
    return score


def _floats(name: str, values: ArrayLike) -> Floats:
    """Convert to floats, since differences of small integers wrap."""
    require_no_dates(name, values)
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error
    if array.size == 0:
        raise ValueError(f"{name} is empty; a loss needs at least one row.")
    return array
