"""Subtract each column's mean, and leave no rounding error in its place."""

import numpy as np

from primer_lib._typing import Booleans, Floats

# The share of its own size by which a few roundings can move a float.
ROUNDING = 2 * np.finfo(np.float64).eps


def centre(values: Floats) -> tuple[Floats, Floats]:
    """Return X or y minus its mean over the rows, and that mean.

    A constant column comes back as exact zeros. Subtracting the mean
    directly would not do that: the mean of three 0.1s is not 0.1.
    """
    # Close floats subtract exactly, so this removes a large offset before
    # the sum can round it.
    first_row = values[0]
    centred = np.subtract(values, first_row, order="F")  # as solvers read it
    remaining_mean = centred.mean(axis=0)
    centred -= remaining_mean
    return centred, first_row + remaining_mean


def is_constant(centred: Floats, mean: Floats) -> Booleans:
    """Say which columns from `centre` vary by rounding error at most."""
    return np.abs(centred).max(axis=0) <= ROUNDING * np.abs(mean)


def mean_and_deviation(values: Floats) -> tuple[Floats, Floats]:
    """Return each column's mean and standard deviation: 0 if it is constant."""
    centred, mean = centre(values)
    # Unlike a sum of squares, hypot neither overflows nor underflows.
    deviation = np.hypot.reduce(np.abs(centred)) / np.sqrt(len(values))
    return mean, np.where(is_constant(centred, mean), 0.0, deviation)
