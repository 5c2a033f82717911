"""Refuse bad input, with an error that names the cause."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_X_y

from primer_lib._arrays import require_no_dates
from primer_lib._parameters import require_integer, require_number
from primer_lib._typing import Floats
from primer_lib.neural_network._layers import Layer

MAX_ENTRIES = 25_000_000


def checked_table(X: ArrayLike, name: str) -> Floats:
    """Return a table of finite floats, with at least one row and column."""
    require_no_dates(name, X)
    return check_array(X, dtype=np.float64, input_name=name)


def checked_training(
    X: ArrayLike, y: ArrayLike, eta: float, steps: int
) -> tuple[Floats, Floats]:
    """Return X and y as finite floats, of shapes (n, d) and (n,)."""
    require_number("eta", eta, "(0, inf)")
    require_integer("steps", steps, at_least=0)
    require_no_dates("X", X)
    require_no_dates("y", y)
    return check_X_y(X, np.asarray(y, dtype=np.float64), dtype=np.float64)


def require_network(layers: Sequence[Layer]) -> None:
    """Raise unless the layers are finite, and end in a single unit."""
    if len(layers) == 0 or np.shape(layers[-1][1]) != (1,):
        raise ValueError("layers must end in a layer of exactly one unit.")
    if not all(np.isfinite(part).all() for layer in layers for part in layer):
        raise ValueError("layers contains NaN or infinity.")


def require_kernel_room(m: int, n: int) -> None:
    """Raise if a kernel table of shape (m, n) is past the limit."""
    if m * n > MAX_ENTRIES:
        raise ValueError(
            f"A tangent kernel of {m:,} by {n:,} rows is over the limit of "
            f"{MAX_ENTRIES:,} entries. Use fewer rows, or train the network "
            "itself with trained_layers."
        )
