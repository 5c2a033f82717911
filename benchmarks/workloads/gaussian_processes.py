"""Gaussian processes: a fit, and then a prediction with its band."""

from functools import partial
from typing import Any

import numpy as np
import sklearn.gaussian_process
from sklearn.base import clone
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.metrics import r2_score

from benchmarks.harness import Task, Workload
from primer_lib.gaussian_process import GaussianProcessRegressor

QUERIES = 1_000


def fit_and_predict(ours: Any, theirs: Any, n: int) -> Task:
    """Fit n noisy rows of a smooth function of 3 features."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n + QUERIES, 3))
    f = np.sin(2 * X[:, 0]) + X[:, 1] * np.cos(X[:, 2])
    y = f[:n] + 0.3 * rng.normal(size=n)

    def work(model: Any) -> Any:
        return clone(model).fit(X[:n], y).predict(X[n:], return_std=True)

    return Task(
        ours=lambda: work(ours),
        theirs=lambda: work(theirs),
        accuracy=lambda result: float(r2_score(f[n:], result[0])),
    )


def fixed(n: int) -> Task:
    """Give both libraries the same kernel and noise."""
    ours = GaussianProcessRegressor(
        gamma=0.5, amplitude=1, alpha=0.1, centre_y=False
    )
    theirs = sklearn.gaussian_process.GaussianProcessRegressor(
        RBF(1.0), alpha=0.1, optimizer=None
    )
    return fit_and_predict(ours, theirs, n)


def tuned(n: int) -> Task:
    """Let each library tune the same three settings."""
    theirs = sklearn.gaussian_process.GaussianProcessRegressor(
        ConstantKernel() * RBF() + WhiteKernel(), normalize_y=True
    )
    return fit_and_predict(GaussianProcessRegressor(), theirs, n)


# A process factorises its whole kernel matrix, and so takes at most 2,000 rows.
process = partial(Workload, rows=200, target=1.5, time_power=3, memory_power=2)
WORKLOADS = [
    process("Gaussian process, fixed", fixed),
    process("Gaussian process, tuned", tuned),
]
