"""k-means and Gaussian mixtures, on eight clouds that overlap a little."""

import numpy as np
import sklearn.cluster
import sklearn.mixture
from sklearn.datasets import make_blobs

from benchmarks.harness import Task, Workload
from benchmarks.tasks import Split, fitting
from primer_lib.cluster import KMeans
from primer_lib.mixture import GaussianMixture


def k_means(n: int) -> Task:
    """Run from ten starts until no row moves, and judge by the inertia."""
    data = _clouds(n)
    ours = KMeans(8, random_state=0)
    theirs = sklearn.cluster.KMeans(8, n_init=10, tol=0, random_state=0)
    task, spread = fitting(ours, theirs, data), data.X_test.var(axis=0).sum()
    total = len(data.X_test) * spread
    return Task(task.ours, task.theirs, lambda x: 1 + task.accuracy(x) / total)


def mixture(n: int) -> Task:
    """Run EM, and judge by the mean log-likelihood.

    Both have the same start, since on few rows each start has its own optimum.
    """
    data = _clouds(n)
    means = [data.X[data.y == j].mean(axis=0) for j in range(8)]
    ours = GaussianMixture(8, means_init=means)
    theirs = sklearn.mixture.GaussianMixture(
        8,
        tol=ours.tol,
        max_iter=ours.max_iter,
        means_init=means,
        weights_init=np.full(8, 1 / 8),
        precisions_init=[np.diag(1 / data.X.var(axis=0))] * 8,
    )
    return fitting(ours, theirs, data)


def mixture_from_own_starts(n: int) -> Task:
    """Run EM from each library's own starts, at our default settings."""
    ours = GaussianMixture(8, random_state=0)
    theirs = sklearn.mixture.GaussianMixture(
        8,
        tol=ours.tol,
        max_iter=ours.max_iter,
        n_init=ours.n_init,
        random_state=0,
    )
    return fitting(ours, theirs, _clouds(n))


def _clouds(n: int) -> Split:
    X, y = make_blobs(n + 2_000, 20, centers=8, cluster_std=5, random_state=0)
    return Split(X[:n], y[:n], X[n:], y[n:])


WORKLOADS = [
    Workload("k-means", k_means, 10_000, target=1.5),
    Workload("Gaussian mixture", mixture, 10_000, target=1.5),
    Workload(
        "mixture, own starts",
        mixture_from_own_starts,
        10_000,
        target=1.5,
    ),
]
