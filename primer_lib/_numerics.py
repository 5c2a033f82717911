"""Everyday arithmetic, done without needless rounding error or memory."""

from collections.abc import Iterator

import numpy as np

from primer_lib import _validation as valid
from primer_lib._typing import Booleans, Floats

# The share of its own size by which a few roundings can move a float.
ROUNDING = 2 * np.finfo(np.float64).eps
BUDGET_BYTES = 8 * 2**20
_BYTES_PER_FLOAT = 8


def centre(values: Floats) -> tuple[Floats, Floats]:
    """Return X or y minus its mean over the rows, and that mean.

    A constant column comes back as exact zeros. Subtracting the mean
    directly would not do that: the mean of three 0.1s is not 0.1.
    """
    # Close floats subtract exactly, so this removes a large offset before
    # the sum can round it.
    first_row, centred = values[0], np.empty_like(values, order="F")
    # Solvers read by columns. A block of rows turns round within the cache.
    size = len(values) if values.flags.f_contiguous else 1024
    for start in range(0, len(values), size):
        rows = slice(start, start + size)
        np.subtract(values[rows], first_row, out=centred[rows])
    remaining_mean = centred.mean(axis=0)
    centred -= remaining_mean
    return centred, first_row + remaining_mean


def is_constant(centred: Floats, mean: Floats) -> Booleans:
    """Say which columns from `centre` vary by rounding error at most."""
    return np.abs(centred).max(axis=0) <= ROUNDING * np.abs(mean)


def mean_and_deviation(values: Floats) -> tuple[Floats, Floats]:
    """Return each column's mean and standard deviation: 0 if it is constant."""
    centred, mean = centre(values)
    deviation = norm(centred) / np.sqrt(len(values))
    return mean, np.where(is_constant(centred, mean), 0.0, deviation)


def centre_if(wanted: bool, values: Floats) -> tuple[Floats, Floats]:
    """Return `centre(values)`, or the values and a mean of zero."""
    return centre(values) if wanted else (values, np.zeros(values.shape[1:]))


def norm(values: Floats) -> Floats:
    """Return the length of a vector, or of each column of a table."""
    with np.errstate(over="ignore", under="ignore"):
        lengths = np.array(np.sqrt(np.einsum("i...,i...->...", values, values)))
    # Squares can leave the range of floats. hypot cannot, but it is slow.
    unsafe = ~((lengths > 1e-140) & (lengths < np.inf))
    lengths[unsafe] = np.hypot.reduce(np.abs(values[:, unsafe]))
    return lengths[()]


def linear_scores(X: Floats, W: Floats, b: Floats | float) -> Floats:
    """Return XWᵀ + b, for weights of shape (d,) or (K, d)."""
    with np.errstate(over="ignore", invalid="ignore"):
        return valid.unless_overflowed(X @ W.T + b, "scores w·x + b")


def flat_if_single(scores: Floats) -> Floats:
    """Return shape (n,) in place of (n, 1)."""
    return scores[:, 0] if scores.shape[1] == 1 else scores


def row_chunks(n_rows: int, floats_per_row: int) -> Iterator[slice]:
    """Cut `range(n_rows)` into slices whose work fits in `BUDGET_BYTES`.

    The budget is for one array. A caller that holds several of that size
    at once uses that multiple of it.

    Args:
        n_rows: How many rows there are to work through.
        floats_per_row: How many numbers one row adds to the largest array
            that the caller makes: n, for a table of queries by n rows.

    Yields:
        Consecutive slices. Each holds at least one row, even if that row
        alone is over the budget.
    """
    bytes_per_row = _BYTES_PER_FLOAT * max(floats_per_row, 1)
    size = max(BUDGET_BYTES // bytes_per_row, 1)
    for start in range(0, n_rows, size):
        yield slice(start, min(start + size, n_rows))
