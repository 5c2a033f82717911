"""The exercises of the chapter on convolution and Green's functions."""

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    measurements,
    numbers,
    pick,
)
from primer_lib.diffusion import convolve, diffusion_green, poisson_green


def filter_gradient(u: Floats, upstream: Floats, size: int) -> Floats:
    # The output is linear in the filter, so try one weight at a time.
    return np.array([upstream @ convolve(u, unit) for unit in np.eye(size)])


def wrapped_gradient(u: Floats, upstream: Floats, size: int) -> Floats:
    offsets = np.arange(size) - size // 2
    return np.array([upstream @ np.roll(u, m) for m in offsets])


def drift_and_diffusion(x: Floats, t: float) -> tuple[float, float]:
    return x.mean() / t, x.var() / (2 * t)


def grid(s: Floats) -> tuple[Floats, float]:
    """Return the points between the walls, and their spacing."""
    dx = 1 / (len(s) + 1)
    return np.linspace(dx, 1 - dx, len(s)), dx


def steady_density(s: Floats) -> Floats:
    x, dx = grid(s)
    return poisson_green(x[:, None], x) @ s * dx


def with_the_bell(s: Floats) -> Floats:
    x, dx = grid(s)
    return diffusion_green(x[:, None] - x, t=1, D=1) @ s * dx


def with_one_side(s: Floats) -> Floats:
    x, dx = grid(s)
    return np.outer(x, 1 - x) @ s * dx


def with_no_walls(s: Floats) -> Floats:
    x, dx = grid(s)
    return -np.abs(x[:, None] - x) / 2 @ s * dx


def random_signal(rng: Generator) -> tuple:
    n = count(rng, 2, 12)
    return measurements(rng, n), numbers(rng, n), 2 * count(rng, 0, n - 1) + 1


def random_walkers(rng: Generator) -> tuple:
    return measurements(rng, count(rng, 2, 30)), pick(rng, 0.1, 1.0, 2.5, 40.0)


def random_source(rng: Generator) -> tuple:
    return (measurements(rng, count(rng, 1, 30)),)


EXERCISES = [
    Exercise(
        "filter_gradient",
        filter_gradient,
        cases=[
            (np.array([1.0, 2, 4]), np.array([0.0, 1, 0]), 3),
            (np.array([1.0, 2, 4]), np.array([3.0, -1, 2]), 1),
            (np.array([2.0, -1, 3, 5]), np.array([1.0, 4, -2, 3]), 3),
            (np.array([1.0, 0, 2, -3, 4, 6]), np.arange(1.0, 7), 5),
        ],
        random_case=random_signal,
        mistakes={
            "The entries are back to front. The weight at offset m "
            "multiplies u[i − m], not u[i + m].": (
                lambda u, upstream, size: filter_gradient(upstream, u, size)
            ),
            "The signal wraps round at its ends. It should be zero beyond "
            "them.": wrapped_gradient,
            "The positions are averaged. A shared weight gets the sum of "
            "their contributions.": (
                lambda u, upstream, size: (
                    filter_gradient(u, upstream, size) / len(u)
                )
            ),
        },
    ),
    Exercise(
        "drift_and_diffusion",
        drift_and_diffusion,
        cases=[
            (np.array([-1.0, 5]), 2.0),
            (np.array([-3.0, 1, 2]), 0.5),
            (np.array([-7.0, -2, -4, 1, -5]), 3.0),
        ],
        random_case=random_walkers,
        mistakes={
            "The mean square includes the drift. Use the variance, which is "
            "measured from the mean.": (
                lambda x, t: (x.mean() / t, np.mean(x**2) / (2 * t))
            ),
            "D is twice too large: the variance is 2Dt.": (
                lambda x, t: (x.mean() / t, x.var() / t)
            ),
            "D is half what it should be. The variance is 2Dt; 4Dt belongs "
            "in the exponent.": lambda x, t: (x.mean() / t, x.var() / (4 * t)),
            "It is the variance that equals 2Dt, not the standard "
            "deviation.": lambda x, t: (x.mean() / t, x.std() / (2 * t)),
            "This variance divides by n − 1. That is a fair estimate too, "
            "but here divide by n.": (
                lambda x, t: (x.mean() / t, x.var(ddof=1) / (2 * t))
            ),
            "The two are swapped. Return v first.": (
                lambda x, t: drift_and_diffusion(x, t)[::-1]
            ),
        },
    ),
    Exercise(
        "steady_density",
        steady_density,
        cases=[
            (np.array([8.0]),),
            (np.array([4.0, 0, 0]),),
            (np.array([1.0, 1, 1, 1]),),
            (np.array([0.0, 3, -1, 2, 5, 0, 1]),),
        ],
        random_case=random_source,
        planted_bug=with_the_bell,
        mistakes={
            "The sum stands for an integral, so it needs the factor dx.": (
                lambda s: steady_density(s) * (len(s) + 1)
            ),
            "The sign is flipped. The equation is −u″ = s, so a positive "
            "source gives a positive density.": lambda s: -steady_density(s),
            "x (1 − x′) holds only to the left of the source. Use the smaller "
            "and the larger of the two.": with_one_side,
            "This has the right kinks, but is not zero at the walls.": (
                with_no_walls
            ),
        },
    ),
]
