"""Convolution, random walks, diffusion, and two Green's functions.

The diffusion equation ∂u/∂t = D ∂²u/∂x² is solved in three independent
ways: by `random_walks`, by `finite_differences`, and by `propagate`, which
convolves with its Green's function.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from primer_lib import _validation as valid
from primer_lib._typing import ArrayLike, Floats, Seed
from primer_lib._validation import checked, random_generator
from primer_lib.kernels import rbf_kernel

__all__ = [
    "convolution_layer",
    "convolve",
    "diffusion_green",
    "diffusion_kernel",
    "finite_differences",
    "poisson_green",
    "propagate",
    "random_walks",
]

MAX_POSITIONS = 10**8
MAX_TIME_STEPS = 10**6


def _require_filter(u: Floats, g: Floats) -> None:
    """Raise unless both are vectors or tables, and g has a middle."""
    if u.ndim != g.ndim or u.ndim not in {1, 2}:
        raise ValueError(
            "u and g must be both vectors or both tables; got shapes "
            f"{u.shape} and {g.shape}."
        )
    if any(side % 2 == 0 for side in g.shape):
        raise ValueError(
            "A filter needs a middle entry, so its sides must be odd; got "
            f"shape {g.shape}."
        )


@checked(_require_filter, u="...", g="...")
def convolve(u: Floats, g: Floats) -> Floats:
    """Return (g ∗ u)ᵢ = Σⱼ gᵢ₋ⱼ uⱼ, which has the shape of u.

    Args:
        u: A vector or an image, taken to be zero beyond its edges.
        g: The filter, with as many axes as u and odd sides. Its middle
            entry is g₀.
    """
    image, g = np.atleast_2d(u, g)  # a vector is an image with one row
    padded = np.pad(image, [(side // 2, side // 2) for side in g.shape])
    patches = sliding_window_view(padded, g.shape)  # one around each pixel
    # As j rises, i − j falls: the filter meets each patch back to front.
    return np.einsum("rcpq,pq->rc", patches, np.flip(g)).reshape(u.shape)


@checked(
    lambda image, filters, **_: _require_filter(image, filters[0]),
    image="height width",
    filters="m p q",
)
def convolution_layer(
    image: Floats, filters: Floats, biases: ArrayLike = 0.0
) -> Floats:
    """Return max(0, g ∗ image + b) for each filter g and its bias b.

    PyTorch's `conv2d` does not flip its filters, so flip them to match it.

    Args:
        image: Shape (height, width).
        filters: Shape (m, p, q), with p and q odd.
        biases: Shape (m,), or one number for all.

    Returns:
        An image for each filter: shape (m, height, width).
    """
    biases = valid.one_or_each("biases", biases, len(filters))
    scores = np.array([convolve(image, g) for g in filters])
    return np.maximum(scores + biases[:, None, None], 0)


@checked(
    n_walkers="1, 2, ...",
    n_steps="1, 2, ...",
    dt="(0, inf)",
    D="[0, inf)",
    v="(-inf, inf)",
)
def random_walks(
    n_walkers: int,
    n_steps: int,
    *,
    dt: float,
    D: float,
    v: float = 0.0,
    random_state: Seed = None,
) -> Floats:
    """Return paths from 0 whose steps are v dt ± √(2D dt), by a fair coin.

    The result has shape (n_steps + 1, n_walkers), and row m holds the
    positions at time m dt. More than 10⁸ positions are refused.
    """
    if (count := n_walkers * (n_steps + 1)) > MAX_POSITIONS:
        raise ValueError(
            f"The paths would hold {count:,} positions, and the limit is "
            f"{MAX_POSITIONS:,}. Use fewer walkers, or fewer, longer steps."
        )
    drift, a = v * dt, np.sqrt(2.0 * D * dt)
    rng = random_generator(random_state)
    heads = rng.integers(2, size=(n_steps, n_walkers), dtype=bool)
    steps = np.where(heads, drift + a, drift - a)
    paths = np.zeros((n_steps + 1, n_walkers))
    np.cumsum(steps, axis=0, out=paths[1:])
    return paths


@checked(u="n", dx="(0, inf)", t="[0, inf)", D="(0, inf)")
def finite_differences(
    u: Floats, *, dx: float, t: float, D: float, source: ArrayLike = 0.0
) -> Floats:
    """Return u after a time t of ∂u/∂t = D ∂²u/∂x² + source: shape (n,).

    Args:
        u: The starting density, of shape (n,). One grid point beyond each
            end is a wall, where the density is held at zero.
        dx: The spacing of the grid.
        t: The time to run for. More than 10⁶ steps are refused.
        D: The diffusion coefficient.
        source: The density added in unit time: shape (n,), or one number.
    """
    walled = np.pad(u, 1)
    left, here, right = walled[:-2], walled[1:-1], walled[2:]  # views
    source = valid.one_or_each("source", source, len(here))
    # With r above 1/2 a zigzag grows. Up to 1/4 it dies without flipping.
    n_steps = _whole_steps(4.0 * D * t / dx / dx)
    dt = t / n_steps
    r = D * dt / dx / dx
    for _ in range(n_steps):
        here += r * (left - 2 * here + right) + dt * source
    return here


@checked(x="...", t="(0, inf)", D="(0, inf)")
def diffusion_green(x: Floats, *, t: float, D: float) -> Floats:
    """Return G(x, t) = exp(−x² / 4Dt) / √(4πDt), for each entry of x."""
    variance = 2.0 * D * t
    return np.exp(-(x**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def _require_resolved(dx: float, t: float, D: float, **_: Any) -> None:
    """Raise if the bell is too narrow for a sum to stand for its integral."""
    # At a width of one cell, the sum is still right to 1e-8.
    width = math.sqrt(2.0 * D * t)
    if width < dx and not math.isclose(width, dx):
        raise ValueError(
            f"The bell's width √(2Dt) = {width:.3g} is less than the grid's "
            f"spacing dx = {dx:.3g}. Use a finer grid, or finite_differences."
        )


@checked(_require_resolved, u="n", dx="(0, inf)", t="(0, inf)", D="(0, inf)")
def propagate(u: Floats, *, dx: float, t: float, D: float) -> Floats:
    """Return Σⱼ G(xᵢ − xⱼ, t) uⱼ dx: the density u after diffusing for t.

    u and the result have shape (n,), on a grid of spacing dx, which must
    be at most √(2Dt). The line has no walls, and starts empty off the grid.
    """
    # These are all the xᵢ − xⱼ.
    offsets = np.arange(1 - len(u), len(u), dtype=np.float64) * dx
    return convolve(u, diffusion_green(offsets, t=t, D=D) * dx)


@checked(X="m d", Z="n d", t="(0, inf)", D="(0, inf)")
def diffusion_kernel(
    X: Floats, Z: Floats | None = None, *, t: float, D: float
) -> Floats:
    """Return k(x, z) = exp(−‖x − z‖² / 4Dt) / (4πDt)^(d/2): shape (m, n).

    X has shape (m, d). Z has shape (n, d), and defaults to X. A height
    k(x, x) that a float cannot hold, as with many features, is refused.
    """
    log_height = -X.shape[1] / 2 * np.log(4 * np.pi * D * t)
    if abs(log_height) > 700:
        raise ValueError(
            f"The kernel's height, exp({log_height:.0f}), is beyond a float. "
            "Use rbf_kernel with gamma = 1/(4Dt), whose height is 1."
        )
    return np.exp(log_height) * rbf_kernel(X, Z, gamma=1 / (4 * D * t))


def _between_walls(name: str, values: ArrayLike) -> Floats:
    array = valid.finite(name, values)
    if array.min() < 0 or array.max() > 1:
        raise ValueError(
            f"{name} must lie between the walls at 0 and 1; got values from "
            f"{array.min():g} to {array.max():g}. Rescale it."
        )
    return array


@checked(x=_between_walls, z=_between_walls)
def poisson_green(x: Floats, z: Floats) -> Floats:
    """Return min(x, z) (1 − max(x, z)), with x and z broadcast together.

    This solves −u″ = δ(x − z) with u(0) = u(1) = 0, for x and z in [0, 1].
    """
    return np.minimum(x, z) * (1 - np.maximum(x, z))


def _whole_steps(needed: float) -> int:
    """Round a number of time steps up, or raise if it is too many."""
    if needed > MAX_TIME_STEPS:
        raise ValueError(
            f"This needs {needed:.3g} time steps, and the limit is "
            f"{MAX_TIME_STEPS:,}. Use a larger dx or a smaller t."
        )
    return max(math.ceil(needed), 1)
