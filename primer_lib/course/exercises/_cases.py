"""What the chapters' exercises build their cases and their bans from.

A random case may be shown to the reader, so sizes lean to the small and
numbers have few digits.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._bans import Ban

NUMPY_ALONE = Ban(
    ["primer_lib.*", "scipy.*", "sklearn.*", "torch.*"],
    "This exercise asks for NumPy alone.",
)


def does_the_work(*names: str) -> Ban:
    """Return a ban on the library's functions and classes of these names."""
    return Ban(
        [pattern for name in names for pattern in (f"*.{name}", f"*.{name}.*")],
        "That does the work which this exercise asks you to write out.",
    )


def arrays(*lists: list) -> tuple:
    """Return each list as an array of floats."""
    return tuple(np.array(values, dtype=float) for values in lists)


def pick(rng: Generator, *options: Any) -> Any:
    """Return one of the options, as it was given."""
    return options[rng.integers(len(options))]


def count(rng: Generator, least: int, most: int) -> int:
    """Return a size from `least` to `most`, more often small than large."""
    return least + int((most - least + 1) * rng.random() ** 1.5)


def numbers(rng: Generator, *shape: int) -> Floats:
    """Return numbers of both signs, of about size 1, to two decimal places."""
    return rng.normal(size=shape).round(2)


def number(rng: Generator) -> float:
    """Return one such number."""
    return float(numbers(rng))


def measurements(rng: Generator, *shape: int) -> Floats:
    """Return numbers that share a random scale, and may be far from zero."""
    origin = pick(rng, 0, 0, 0, 5, -20)
    return pick(rng, 0.1, 1, 1, 10) * (numbers(rng, *shape) + origin)


def whole_numbers(rng: Generator, *shape: int, reach: int = 3) -> Floats:
    """Return floats from −reach to reach, which often tie and never round."""
    return rng.integers(-reach, reach + 1, size=shape).astype(float)


def grouping(rng: Generator, n: int, k: int) -> Integers:
    """Return n numbers from 0 to k − 1, in unequal shares with none absent."""
    rest = rng.choice(k, size=n - k, p=rng.dirichlet(np.full(k, 2)))
    return rng.permutation(np.append(np.arange(k), rest))


def signs(rng: Generator, n: int) -> Floats:
    """Return n labels, among them both −1 and +1."""
    return 2.0 * grouping(rng, n, 2) - 1


def linear_model(rng: Generator) -> tuple[Floats, Floats, float]:
    """Return rows X, weights w and a bias b."""
    n, d = count(rng, 2, 20), count(rng, 1, 5)
    return numbers(rng, n, d), pick(rng, 1, 4) * numbers(rng, d), number(rng)


def is_well_conditioned(X: Floats, *, intercept: bool = False) -> bool:
    """Whether every sound way to fit to X gives the same digits."""
    A = np.column_stack([X, np.ones(len(X))]) if intercept else X
    s = np.linalg.svd(A, compute_uv=False)
    return bool(s[-1] > 0.02 * max(s[0], 1))


def balanced_shares(rng: Generator, y: Floats, levels: list[float]) -> Floats:
    """Return one of the levels for each row, not all zero, with α·y = 0."""
    while True:
        shares = rng.choice(levels, size=(100, len(y)))
        balanced = shares[(shares @ y == 0) & shares.any(axis=1)]
        if len(balanced):
            return balanced[0]


def feasible_dual(rng: Generator) -> tuple[Floats, Floats, Floats, float]:
    """Return X, y, multipliers that meet the dual's constraints, and C."""
    n, C = count(rng, 2, 12), pick(rng, 0.1, 0.5, 1.0, 4.0, 20.0)
    y = signs(rng, n)
    shares = balanced_shares(rng, y, [0, 0, 0.25, 0.5, 0.75, 1])
    return numbers(rng, n, count(rng, 1, 4)), y, C * shares, C


def solved_dual(
    rng: Generator, levels: list[float]
) -> tuple[Floats, Floats, Floats, float, float]:
    """Return X, y, α, b and C, where α / C takes these levels and is optimal.

    A solver would leave each α a little off, and its role in doubt. So the
    multipliers come first, and the rows are placed to meet the KKT conditions.
    """
    n, d = count(rng, 3, 12), count(rng, 1, 3)
    y, b, C = signs(rng, n), number(rng), pick(rng, 0.02, 0.5, 1.0, 10.0)
    alpha = C * balanced_shares(rng, y, levels)
    gaps = rng.integers(20, size=n) / 10 + 0.05  # so that no margin is 0
    margins = 1 + gaps * (alpha == 0) - gaps * (alpha == C)
    w_squared = alpha @ margins
    if w_squared < 0.1 * C:
        return solved_dual(rng, levels)
    # Lay w along the first axis. The other axes must cancel in Σ αᵢyᵢxᵢ.
    along = (y * margins - b) / np.sqrt(w_squared)
    across, c = numbers(rng, n, d - 1), alpha * y
    across -= np.outer(c, c @ across) / (c @ c)
    rotation, _ = np.linalg.qr(rng.normal(size=(d, d)))
    return np.column_stack([along, across]) @ rotation, y, alpha, b, C
