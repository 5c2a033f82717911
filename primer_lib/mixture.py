"""Gaussian mixtures, fitted by expectation–maximisation (EM)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from primer_lib import _validation as valid
from primer_lib import cluster
from primer_lib._base import Estimator
from primer_lib._numerics import mean_and_deviation
from primer_lib._sklearn import ConvergenceWarning, DensityMixin
from primer_lib._typing import ArrayLike, Floats, Integers, Seed
from primer_lib._validation import checked, parameter, random_generator, warn
from primer_lib.activations import log_sum_exp, one_hot, softmax

__all__ = ["GaussianMixture", "Mixture", "e_step", "em_steps", "m_step"]

# On more rows, the crawl of EM from a poor start takes a noticeable time.
_MANY_ROWS = 2_000


class Mixture(NamedTuple):
    """k Gaussians: weights (k,), means (k, d) and covariances (k, d, d)."""

    weights: Floats
    means: Floats
    covariances: Floats


def _shares(R: Floats, name: str = "R", **_: Any) -> None:
    if np.abs(valid.not_negative(name, R).sum(axis=-1) - 1).max() > 1e-6:
        raise ValueError(f"{name} must add up to 1 over the components.")


def _mixture(name: str, value: Any) -> Mixture:
    return Mixture(*(valid.finite(name, part) for part in value))


def _suits(X: Floats, mixture: Mixture, **_: Any) -> None:
    k, d = mixture.weights.size, X.shape[1]
    if (shapes := [x.shape for x in mixture]) != [(k,), (k, d), (k, d, d)]:
        raise ValueError(
            "mixture must hold arrays of shapes (k,), (k, d) and (k, d, d), "
            f"where X has d = {d}; got {shapes}."
        )
    _shares(mixture.weights, "The weights")
    S = mixture.covariances
    if np.abs(S - S.mT).max() > 1e-9 * np.abs(S).max():
        raise ValueError("Each covariance must be symmetric.")
    if not mixture.weights.all():
        raise ValueError("Leave out any component whose weight is 0.")


@checked(_suits, X="n d", mixture=_mixture)
def e_step(X: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
    """Return the responsibilities R, (n, k), and each row's log p(x), (n,)."""
    scores = []  # log(πⱼ Nⱼ(x)), for each component j
    for weight, mean, covariance in zip(*mixture, strict=True):
        variances, V = np.linalg.eigh(covariance)
        if np.any(variances <= 0):
            raise ValueError("A component has collapsed: a variance is ≤ 0.")
        U = (X - mean) @ (V / np.sqrt(variances))  # the cloud, made round
        log_peak = np.log(weight) - np.log(2 * np.pi * variances).sum() / 2
        scores.append(log_peak - np.vecdot(U, U) / 2)
    Z = np.array(scores).T
    return softmax(Z), log_sum_exp(Z)


@checked(_shares, X="n d", R="n k", floor="[0, inf)")
def m_step(X: Floats, R: Floats, floor: float = 1e-6) -> Mixture:
    """Return the likeliest mixture, if row i counts Rᵢⱼ times in component j.

    No component may have a variance below `floor`, in any direction.
    """
    sizes = R.sum(axis=0) + 1e-300  # a component may be left with no rows
    means, covariances = R.T @ X / sizes[:, None], []
    for r, size, mean in zip(R.T, sizes, means, strict=True):
        gaps = X - mean
        variances, V = np.linalg.eigh((r * gaps.T) @ gaps / size)
        variances = np.maximum(variances, 1e-14 * variances[-1:])  # rounding
        covariances.append(V * np.maximum(variances, floor) @ V.T)
    return Mixture(sizes / len(X), means, np.array(covariances))


@checked(_suits, X="n d", mixture=_mixture, floor="[0, inf)")
def em_steps(
    X: Floats, mixture: Mixture, floor: float = 1e-6
) -> Iterator[tuple[Mixture, Floats, float]]:
    """Yield the mixture, R and the mean log-likelihood, and improve them."""
    while True:
        R, log_p = e_step(X, mixture)
        yield mixture, R, float(log_p.mean())
        mixture = m_step(X, R, floor)


@dataclass(eq=False, repr=False)
class GaussianMixture(DensityMixin, Estimator):
    """Model the rows as drawn from k Gaussians: p(x) = Σⱼ πⱼ N(x; μⱼ, Σⱼ).

    EM starts from k-means on standardised columns, so no column's units
    matter. The start with the least collapse wins, and then the likeliest.
    One that is far behind another, and climbing slowly, is dropped.

    Args:
        n_components: k. X must have that many distinct rows.
        tol: Stop when a step adds less than this to the mean log-likelihood.
        reg_covar: The least variance of a component in any direction, in the
            units of X. Against rounding there is always a floor of 1e-10 of
            a column's variance, or less if the clusters are very tight.
        max_iter: The most steps of EM, from each start.
        n_init: The number of starts, unless the means are given. Over 2,000
            rows get one more, from 2k clusters that are merged into k.
        means_init: The first means, of shape (k, d). EM then starts with equal
            weights, and with the columns' variances as every covariance.
        random_state: The seed of the starts.

    Attributes:
        weights_: The πⱼ, of shape (k,).
        means_: The μⱼ, of shape (k, d).
        covariances_: The Σⱼ, of shape (k, d, d).
        lower_bound_: The mean log-likelihood of the training rows.
        converged_: Whether EM stopped because of `tol`.
        n_iter_: The steps from the best start.

    Differences from scikit-learn:
        Covariances are always full. `reg_covar` is a floor and is not added,
        so no step lowers the likelihood, and it is 0 by default. There are
        more starts and steps, and `tol` is smaller. A collapse is reported.
        A constant column has variance 0, and no part in p(x) or the BIC.
        `means_init` settles the whole start. There is no `aic` or `sample`.
    """

    n_components: int = parameter(1, "1, 2, ...")
    _: KW_ONLY
    tol: float = parameter(1e-6, "[0, inf)")
    reg_covar: float = parameter(0.0, "[0, inf)")
    max_iter: int = parameter(1000, "1, 2, ...")
    n_init: int = parameter(10, "1, 2, ...")
    means_init: Sequence[Any] | None = parameter(None, valid.table)
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit the mixture to X, of shape (n, d); y is ignored."""
        X, k = self._training_rows(X), self.n_components
        self._origin, spread = mean_and_deviation(X)
        self._varies, self._unit = spread > 0, spread[spread > 0]
        spread, rows = self._unit, self._in_units(X)
        if self.means_init is None:
            groupings = [_k_means(rows, x) for x in self._first_centres(rows)]
        else:
            given = cluster.given_centres("means_init", self.means_init, k, X)
            groupings = [cluster.nearest_centres(rows, self._in_units(given))]
        # From here on, each column is in the unit that makes its floor 1.
        finest = spread * _finest_deviation(rows, groupings[0])
        self._unit = np.maximum(finest, np.sqrt(self.reg_covar))
        rows = self._in_units(X)
        if self.means_init is None:
            distinct = {labels.tobytes(): labels for labels in groupings}
            starts = [m_step(rows, one_hot(x, k), 1) for x in distinct.values()]
        else:
            wide = [np.diag(np.maximum(spread / self._unit, 1) ** 2)] * k
            weights = np.full(k, 1 / k)
            starts = [Mixture(weights, self._in_units(given), np.array(wide))]
        best = self._best_run(rows, starts, self._unit / finest)
        flat, likelihood, self.n_iter_, self.converged_, self._mixture = best
        # A takes a point back to the columns and the units of X.
        A = np.eye(X.shape[1])[self._varies] * self._unit[:, None]
        self.weights_, means, covariances = self._mixture
        self.means_ = self._origin + means @ A
        self.covariances_ = A.T @ covariances @ A
        self.lower_bound_ = likelihood - np.log(self._unit).sum()
        self._report(flat, len(X))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each component's responsibility for each row: (m, k)."""
        return self._e_step(X)[0]

    def predict(self, X: ArrayLike) -> Integers:
        """Return the likeliest component of each row, of shape (m,)."""
        return self.predict_proba(X).argmax(axis=1)

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None) -> Integers:
        """Fit to X, and return the likeliest component of each of its rows."""
        return self.fit(X).predict(X)

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return log p(x) for each row, of shape (m,)."""
        return self._e_step(X)[1] - np.log(self._unit).sum()

    def score(self, X: ArrayLike, y: ArrayLike | None = None) -> float:
        """Return the mean of log p(x) over the rows of X."""
        return float(self.score_samples(X).mean())

    def bic(self, X: ArrayLike) -> float:
        """Return −2 Σ log p(x) + (free parameters) log n. Lower is better."""
        log_p = self.score_samples(X)
        k, d = self._mixture.means.shape
        free = k * (1 + d + d * (d + 1) // 2) - 1
        return float(free * np.log(len(log_p)) - 2 * log_p.sum())

    def _in_units(self, X: Floats) -> Floats:
        return (X - self._origin)[:, self._varies] / self._unit

    def _e_step(self, X: ArrayLike) -> tuple[Floats, Floats]:
        rows = self._query_rows(X)
        with np.errstate(over="ignore", invalid="ignore"):
            R, log_p = e_step(self._in_units(rows), self._mixture)
        return R, valid.unless_overflowed(log_p, "distance to a component")

    def _first_centres(self, X: Floats) -> Iterator[Floats]:
        k, rng = self.n_components, random_generator(self.random_state)
        for _ in range(self.n_init):
            yield cluster.greedy_centres(X, k, rng)
        if len(X) > _MANY_ROWS:
            with suppress(ValueError):  # X may lack 2k distinct rows
                yield _merged(X, cluster.greedy_centres(X, 2 * k, rng), k)

    def _best_run(self, X: Floats, starts: list, stretch: Floats) -> tuple:
        """Run the likeliest starts first, so that the rest can be dropped."""
        runs, goal = [], -np.inf
        for start in sorted(starts, key=lambda x: -e_step(X, x)[1].sum()):
            before = -np.inf
            for count, step in enumerate(em_steps(X, start, 1)):
                mixture, R, likelihood = step
                gain, before = likelihood - before, likelihood
                # A slow run may be on a plateau, so drop it only if far behind.
                is_lost = goal - likelihood > max(1000 * gain, 100 / len(X))
                if gain < self.tol or count == self.max_iter or is_lost:
                    break
            flat = _flat_directions(X * stretch, R)
            runs.append((flat, likelihood, count, gain < self.tol, mixture))
            if not flat.any():
                goal = max(goal, likelihood)
        return min(runs, key=lambda run: (run[0].sum(), -run[1]))

    def _report(self, flat: Integers, n: int) -> None:
        if flat.any():
            j = flat.argmax()
            warn(
                f"Component {j} has collapsed: its "
                f"{n * self.weights_[j]:.0f} row(s) have no spread in "
                "some direction, so the likelihood and the BIC mean nothing. "
                "Look for an outlier, repeated values, dependent columns, or "
                "too few rows for n_components.",
                ConvergenceWarning,
            )
        if not self.converged_:
            warn("EM did not converge. Raise max_iter.", ConvergenceWarning)


def _merged(X: Floats, seeds: Floats, k: int) -> Floats:
    """Merge the seeds' clusters into k, by the pairs that add least inertia."""
    # k seeds often miss one cloud and split another. Spare seeds miss none.
    labels = cluster.nearest_centres(X, seeds)
    means, sizes = cluster.cluster_means(X, labels, seeds), np.bincount(labels)
    while len(means) > k:
        costs = cluster.squared_distances(means, means)
        costs /= 1 / sizes + 1 / sizes[:, None]
        np.fill_diagonal(costs, np.inf)
        i, j = divmod(costs.argmin(), len(means))
        sizes[i] += sizes[j]
        means[i] += (means[j] - means[i]) * sizes[j] / sizes[i]
        means, sizes = np.delete(means, j, axis=0), np.delete(sizes, j)
    return means


def _k_means(X: Floats, start: Floats) -> Integers:
    """Return one run's labels, numbered in their order of appearance."""
    *_, labels = cluster.run_lloyd(X, start, 300)
    _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[labels]


def _flat_directions(X: Floats, R: Floats) -> Integers:
    """Count each component's variances below 1, which a floor would hide."""
    variances = np.linalg.eigvalsh(m_step(X, R, 0).covariances)
    return np.sum(variances < np.maximum(1, 2e-14 * variances[:, -1:]), axis=1)


def _finest_deviation(X: Floats, labels: Integers) -> Floats:
    """Return the root of each standardised column's floor, of shape (d,)."""
    _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
    within = np.sqrt(np.mean((X - X[first[labels]]) ** 2, axis=0))
    return 1e-5 * np.where(within > 1e-12, np.minimum(1, 100 * within), 1)
