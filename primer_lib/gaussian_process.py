"""Gaussian processes: a prediction with an error band, from a kernel."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib import kernels
from primer_lib._base import Regressor
from primer_lib._linalg import cholesky_in_place, solve_triangular
from primer_lib._numerics import centre_if, row_chunks
from primer_lib._typing import ArrayLike, Floats, Seed
from primer_lib._validation import checked, parameter, random_generator
from primer_lib.kernels import Kernel, evaluate, require_symmetric

__all__ = [
    "GaussianProcessRegressor",
    "condition",
    "log_marginal_likelihood",
    "posterior",
]

_MOST_ROWS = 2_000
# Up to this many rows, the band allows for doubt about the tuned settings.
_FEW_ROWS = 50
# The least noise, as a share of the kernel's size. Less would be rounded away.
_LEAST_NOISE = 1e-10


@checked(require_symmetric, K="n n", y="n", noise="[0, inf)")
def condition(K: Floats, y: Floats, noise: float) -> tuple[Floats, Floats]:
    """Return the triangular L with LLᵀ = K + noise · I, and z = L⁻¹y."""
    L = cholesky_in_place(K + noise * np.eye(len(y))).T
    return L, solve_triangular(L, y, lower=True)


def _require_factor(L: Floats, **given: Any) -> None:
    if np.triu(L, 1).any() or L.diagonal().min() <= 0:
        raise ValueError("L must be lower triangular, its diagonal positive.")
    if given.get("prior") is not None:
        V = solve_triangular(L, given["cross"], lower=True)
        if np.any(np.sum(V**2, axis=0) > 1.001 * given["prior"]):
            raise ValueError("cross is too large for prior: s² is negative.")


@checked(_require_factor, L="n n", z="n", cross="n m", prior="m")
def posterior(
    L: Floats, z: Floats, cross: Floats, prior: Floats | None = None
) -> tuple[Floats, Any]:
    """Return the mean and the variance of f at m queries, both of shape (m,).

    `cross` holds k(xᵢ, q), of shape (n, m), and `prior` holds each k(q, q).
    """
    if prior is None:  # a short cut to the mean alone, as a sum of bumps
        return solve_triangular(L.T, z) @ cross, None
    V = solve_triangular(L, cross, lower=True)
    return z @ V, np.maximum(prior - np.sum(V**2, axis=0), 0)


@checked(_require_factor, L="n n", z="n")
def log_marginal_likelihood(L: Floats, z: Floats) -> float:
    """Return log p(y), given the L and z of `condition`."""
    misfit, width = z @ z / 2, np.log(L.diagonal()).sum()
    return float(-misfit - width - len(z) / 2 * np.log(2 * np.pi))


def score_pairs(
    K: Floats, y: Floats, amplitudes: Floats, noises: Floats, rescale: bool
) -> tuple[Floats, Floats, Floats]:
    """Return log p(y) for each pair of an amplitude and a noise, and the pairs.

    K has amplitude 1. With `rescale`, each pair is given its best multiple.
    """
    values, U = np.linalg.eigh(K)
    t, n = y @ U, len(y)
    v = np.outer(amplitudes, values.clip(0)) + noises[:, None]
    misfit, width = (1 / v) @ t**2, np.log(v).sum(axis=1)
    m = misfit / n if rescale else 1
    scores = -(misfit / m + width + n * np.log(2 * np.pi * m)) / 2
    return scores, m * amplitudes, m * noises


def find_peak(score: Callable[[float], float], grid: Floats) -> float:
    """Return where the score is highest, starting from an even grid."""
    best, step = max(grid, key=score), grid[1] - grid[0]
    for _ in range(5):
        step /= 2
        if score(best - step) > score(best):
            best -= step
        elif score(best + step) > score(best):
            best += step
    return best


def error_of_centring(L: Floats, cross: Floats) -> Floats:
    """Return (1 − Σ wᵢ) times the standard deviation of ȳ, for each query."""
    z_of_ones = solve_triangular(L, np.ones(len(L)), lower=True)
    total_weight, _ = posterior(L, z_of_ones, cross)
    return (1 - total_weight) * np.linalg.norm(L.mean(axis=0))


def pick_rivals(scores: Floats, ratios: Floats) -> Any:
    """Return the positions of 20 settings, from their log p(y) and σ² / a."""
    belief = np.exp(scores - scores.max()) * np.sqrt(ratios) / (1 + ratios)
    totals = belief.cumsum() / belief.sum()
    return totals.searchsorted(np.arange(0.025, 1, 0.05))


def doubt_among(rivals: list[Any], X: ArrayLike, mean: Floats) -> Floats:
    """Return the root of s² + δ², averaged over the rival models."""
    answers = [rival.predict(X, return_std=True) for rival in rivals]
    squares = [s**2 + (theirs - mean) ** 2 for theirs, s in answers]
    return np.sqrt(np.mean(squares, axis=0))


@dataclass(eq=False, repr=False)
class GaussianProcessRegressor(Regressor):
    """Predict a function f, with an error band, from y = f(x) + noise.

    Before any data, f has a constant mean, and the covariance
    `amplitude` · k(x, x′). Each setting that is "tune" takes the value with
    the highest marginal likelihood. A fit stores the whole kernel matrix, and
    its time grows as n³, so it takes at most 2,000 rows.

    Args:
        kernel: "rbf", "linear" or "poly"; or a positive semidefinite function
            of two tables, as for `KernelRidge`.
        gamma: The γ of the RBF and polynomial kernels.
        amplitude: What multiplies the kernel, in the units of y².
        alpha: The variance of the noise, in the units of y².
        centre_y: Whether the prior mean is that of the targets, or 0. If it
            is theirs, the named kernels measure the rows from their mean too.
        degree: The power in the polynomial kernel.
        coef0: The constant in the polynomial kernel.

    Attributes:
        gamma_: The γ that is used.
        amplitude_: The amplitude that is used.
        noise_: The noise variance that is used: at least 1e-10 times the
            largest prior variance.
        prior_mean_: The prior mean that is used.
        log_marginal_likelihood_value_: log p(y), with those settings.
        X_train_: The training rows, of shape (n, d).

    Differences from scikit-learn:
        Kernels are this library's, and not objects. By default y is centred,
        and the noise is tuned, where scikit-learn takes it to be almost 0. The
        band is always for f; with a `WhiteKernel`, scikit-learn's is for a new
        y. It allows for the error in the mean of y, if that is used, and on up
        to 50 rows for the error in tuned settings. There is one target and
        one `alpha`, no `return_cov`, and no prediction before a fit.
    """

    kernel: str | Kernel = "rbf"
    _: KW_ONLY
    gamma: str | float = parameter("tune", "(0, inf)")
    amplitude: str | float = parameter("tune", "(0, inf)")
    alpha: str | float = parameter("tune", "[0, inf)")
    centre_y: bool = True
    degree: int = 3
    coef0: float = 1.0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Condition on X, of shape (n, d), and y, of shape (n,)."""
        X, y = self._training_data(X, y)
        _require_few(X, "rows", "Fit a sample of them, or use SVR")
        y, mean = centre_if(self.centre_y, y)
        self.X_train_, self.prior_mean_ = X.copy(), float(mean)
        moves = self.centre_y and not callable(self.kernel)
        self._origin = centre_if(moves, X)[1]
        self._rows, self._rivals = X - self._origin, list[Self]()
        self._is_blind = "tune" in (self.amplitude, self.alpha) and not y.any()
        self._require_covariance()
        best, rivals = self._tune(y)
        self._rivals = [copy(self)._use(y, *each) for each in rivals]
        self._use(y, *best)._require_room_for_noise(y)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the mean of f, (m,), and if asked its standard deviation.

        That is the doubt about f. For a new y, add `noise_` to its square.
        """
        Q, L, z = self._query_rows(X) - self._origin, self._L, self._z
        if return_std and self._is_blind:
            raise ValueError(
                "The targets do not vary, so they cannot say how wide the band "
                "is. Add rows, or give amplitude and alpha as numbers."
            )
        mean, variance = np.empty((2, len(Q)))
        for rows in row_chunks(len(Q), 2 * _MOST_ROWS):
            cross = self._k(self._rows, Q[rows])
            if not return_std:
                mean[rows], _ = posterior(L, z, cross)
                continue
            prior = np.full(cross.shape[1], self.amplitude_)
            if self.kernel != "rbf":
                prior = self._k(Q[rows], Q[rows]).diagonal()
            mean[rows], variance[rows] = posterior(L, z, cross, prior)
            if self.centre_y:
                variance[rows] += error_of_centring(L, cross) ** 2
        mean += self.prior_mean_
        if return_std and self._rivals:
            return mean, doubt_among(self._rivals, X, mean)
        return (mean, np.sqrt(variance)) if return_std else mean

    def sample_y(
        self, X: ArrayLike, n_samples: int = 1, random_state: Seed = 0
    ) -> Floats:
        """Draw f, with no noise, at up to 2,000 rows: shape (m, n_samples)."""
        Q = self._query_rows(X) - self._origin
        _require_few(Q, "queries at once", "Use fewer")
        shape = len(Q), valid.integer("n_samples", n_samples)
        valid.require_room(*shape, "Lower n_samples")
        mean, _ = self.predict(X, return_std=True)
        models, total = self._rivals or [self], np.zeros((len(Q), len(Q)))
        for each in models:  # the band's terms, for every pair of queries
            cross = each._k(self._rows, Q)
            V = solve_triangular(each._L, cross, lower=True)
            error = self.centre_y * error_of_centring(each._L, cross)
            E = np.array([error, each.predict(X) - mean])
            total += each._k(Q, Q) - V.T @ V + E.T @ E
        variances, axes = np.linalg.eigh(total / len(models))
        root = axes * np.sqrt(variances.clip(0)) @ axes.T
        draws = random_generator(random_state).normal(size=shape)
        return mean[:, None] + root @ draws

    def _kernel_at(self, gamma: float) -> Kernel:
        settings = self.kernel, gamma, self.degree, self.coef0
        return kernels.choose_kernel(self._rows, *settings)

    def _k(self, X: Floats, Z: Floats) -> Floats:
        return self.amplitude_ * evaluate(self._kernel, X, Z)

    def _use(self, y: Floats, gamma: float, a: float, noise: float) -> Self:
        """Condition on y, with this γ, amplitude and noise."""
        self.gamma_, self.amplitude_ = float(gamma), float(a)
        self._kernel = self._kernel_at(gamma)
        K = self._k(self._rows, self._rows)
        self._least_noise = _LEAST_NOISE * K.max()
        self.noise_ = float(max(noise, self._least_noise))
        L, z = self._L, self._z = condition(K, y, self.noise_)
        self.log_marginal_likelihood_value_ = log_marginal_likelihood(L, z)
        return self

    def _tune(self, y: Floats) -> tuple[Any, Any]:
        """Return the best (γ, amplitude, noise), and its plausible rivals."""
        X, n, given = self._rows, len(y), (self.amplitude, self.alpha)
        is_open = self.gamma == "tune"
        unit: Any = kernels.scaled_gamma(X) if is_open else self.gamma
        searches = is_open and self.kernel in ("rbf", "poly")
        if not (searches or "tune" in given):
            return (unit, *given), []
        rescale = given == ("tune", "tune") and bool(y.any())

        @cache
        def table(power: float) -> Floats:
            """Return rows of (score, noise ratio, γ, amplitude, noise)."""
            gamma = unit * 10**power
            K = evaluate(self._kernel_at(gamma), X, X)
            top = K.max() or 1
            pairs = _pairs_to_try(*given, y @ y / n or 1, top)
            scores, a, noise = score_pairs(K, y, *pairs, rescale)
            return np.c_[scores, noise / a / top, [gamma] * len(a), a, noise]

        grid, power = np.zeros(1), 0.0
        if searches:  # up to the γ at which neighbours lose touch
            D = kernels.scaled_squared_distances(X, X, unit)
            nearest = np.median(D.min(axis=1, where=D > 1e-12, initial=1))
            step = 1 if n > _FEW_ROWS else 0.5  # the rivals need a finer grid
            grid = np.arange(-4, np.log10(5 / nearest), step)
            power = find_peak(lambda p: table(p)[:, 0].max(), grid)
        best = table(power)[table(power)[:, 0].argmax(), 2:]
        if n > _FEW_ROWS:
            return best, []
        tried = np.vstack([table(p) for p in grid])
        rivals = tried[pick_rivals(tried[:, 0], tried[:, 1]), 2:]
        if rescale:  # the multiple's posterior mean, capped if it is infinite
            rivals[:, 1:] *= n / (n - 3) if n > 3 else 50
        return best, rivals

    def _require_covariance(self) -> None:
        if not callable(self.kernel):
            valid.choice("kernel", self.kernel, ("rbf", "linear", "poly"))
            return
        K = evaluate(self._kernel_at(1), self._rows, self._rows)
        require_symmetric(K)
        if np.linalg.eigvalsh(K)[0] < -1e-6 * K.max():
            raise ValueError(
                "The kernel is not positive semidefinite on these rows, so it "
                "cannot be a covariance. Choose another."
            )

    def _require_room_for_noise(self, y: Floats) -> None:
        """Raise if the fit needs noise that only the least noise supplies."""
        is_free = self.kernel == "rbf" and self.alpha == "tune"
        if is_free or self.noise_ > 1.01 * self._least_noise:
            return
        misses = self.noise_ * solve_triangular(self._L.T, self._z)
        if np.abs(misses).max() > 0.01 * np.abs(y).max():
            raise ValueError(
                "K + alpha I is singular, or too nearly so: rows that the "
                "kernel cannot tell apart have different targets. Raise alpha, "
                "or standardise the features."
            )


def _pairs_to_try(
    amplitude: Any, noise: Any, size: Any, top: float
) -> tuple[Floats, Floats]:
    """Vary the amplitude, or else the noise, given mean(y²) and max(K)."""
    ratios = np.geomspace(_LEAST_NOISE, 1e4, 401)
    if noise == "tune":
        noise = size if amplitude == "tune" else size * ratios
    if amplitude == "tune":
        # Any higher, and the least noise would stand in for the given one.
        most = max(noise, 1e-6 * size) / _LEAST_NOISE
        amplitude = np.minimum(size / ratios, most) / top
    noises = np.atleast_1d(np.maximum(noise, _LEAST_NOISE * top * amplitude))
    return np.broadcast_to(amplitude, noises.shape), noises


def _require_few(X: Floats, what: str, advice: str) -> None:
    if len(X) > _MOST_ROWS:
        raise ValueError(
            f"GaussianProcessRegressor takes at most {_MOST_ROWS:,} {what}, as "
            f"its time grows with their cube; got {len(X):,}. {advice}."
        )
