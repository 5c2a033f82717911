"""Turn an estimator's `kernel` parameters into one function, and apply it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from primer_lib import kernels
from primer_lib._arrays import unless_overflowed
from primer_lib._centring import centre
from primer_lib._chunks import row_chunks
from primer_lib._kernel_inputs import (
    checked_gamma,
    distance_factors,
    scaled_gamma,
)
from primer_lib._parameters import (
    require_choice,
    require_integer,
    require_number,
)
from primer_lib._typing import Floats

Kernel = Callable[[Floats, Floats], Floats]


def choose_kernel(
    X: Floats,
    kernel: str | Kernel,
    gamma: str | float | None,
    degree: int,
    coef0: float,
) -> Kernel:
    """Return the kernel for a model that is fitted to the rows X.

    It is a function of tables (m, d) and (n, d), giving shape (m, n). With
    gamma="scale" it depends on no column's origin, nor on a unit that all
    share. "auto" and None mean 1/d.

    A bad setting is refused even if this kernel would ignore it.
    """
    require_integer("degree", degree, at_least=0)
    # With a negative constant, the polynomial has no feature map.
    signs = "(-inf, inf)" if kernel == "sigmoid" else "[0, inf)"
    require_number("coef0", coef0, signs)
    origin = None
    if isinstance(gamma, str):
        require_choice("gamma", gamma, ("scale", "auto"))
        is_scaled = gamma == "scale" and kernel in ("poly", "rbf", "sigmoid")
        # Distances need no origin. Dot products do, and from a distant one
        # all rows point the same way.
        if is_scaled and kernel != "rbf":
            _, origin = centre(X)
        gamma = scaled_gamma(X) if is_scaled else None
    gamma = checked_gamma(gamma, X)
    if callable(kernel):
        return kernel
    named: dict[str, Kernel] = {
        "linear": kernels.linear_kernel,
        "poly": partial(
            kernels.polynomial_kernel, degree=degree, gamma=gamma, coef0=coef0
        ),
        "rbf": partial(kernels.rbf_kernel, gamma=gamma),
        "sigmoid": partial(kernels.sigmoid_kernel, gamma=gamma, coef0=coef0),
    }
    require_choice("kernel", kernel, named)
    if origin is None:
        return named[kernel]
    return partial(_measured_from, origin, named[kernel])


def _measured_from(
    origin: Floats, kernel: Kernel, X: Floats, Z: Floats
) -> Floats:
    return kernel(X - origin, Z - origin)


def evaluate(kernel: Kernel, X: Floats, Z: Floats) -> Floats:
    """Return kernel(X, Z), if it is an (m, n) table of finite numbers."""
    with np.errstate(over="ignore", invalid="ignore"):
        K = np.asarray(kernel(X, Z), dtype=np.float64)
    if K.shape != (len(X), len(Z)):
        raise ValueError(
            f"For tables of {len(X)} and {len(Z)} rows the kernel must return "
            f"shape {len(X), len(Z)}, but it returned {K.shape}."
        )
    if not np.isfinite(K).all():
        raise ValueError("The kernel gave NaN or overflowed. Rescale X.")
    return K


def row_maker(kernel: Kernel, X: Floats) -> Callable[[int], Floats]:
    """Return the function from i to row i of kernel(X, X), of shape (n,)."""
    # Most of the work for one row of the RBF kernel is the same for all.
    if isinstance(kernel, partial) and kernel.func is kernels.rbf_kernel:
        gamma = checked_gamma(kernel.keywords.get("gamma"), X)
        if factors := distance_factors(X, X, gamma):
            left, right = -factors[0], factors[1]
            return lambda i: np.exp(left[i] @ right)
    return lambda i: evaluate(kernel, X[i : i + 1], X)[0]


def kernel_sums(kernel: Kernel, X: Floats, Z: Floats, c: Floats) -> Floats:
    """Return Σⱼ cⱼ k(x, zⱼ) for each row x of X, in bounded memory.

    c has shape (n,), or (n, p) for p sums at once.
    """
    sums = np.zeros((len(X), *c.shape[1:]))
    if len(Z):
        for chunk in row_chunks(len(X), len(Z)):
            with np.errstate(over="ignore", invalid="ignore"):
                sums[chunk] = evaluate(kernel, X[chunk], Z) @ c
    return unless_overflowed(sums, "sum of the kernel's values")
