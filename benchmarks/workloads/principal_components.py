"""Principal component analysis, on tall tables and on wide ones."""

from functools import partial
from typing import Any

import numpy as np
import sklearn.decomposition

from benchmarks.harness import Task, Workload
from primer_lib.decomposition import PCA


def compressing(
    n: int, *, d: int, k: int | None, offset: float = 0, blank: int = 0
) -> Task:
    """Find k components of n rows, and judge by the variance that they hold.

    The columns have the mean `offset`, and `blank` of them are constant.
    """
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(n, 30)) / np.arange(1, 31)
    X = causes @ rng.normal(size=(30, d)) + 0.2 * rng.normal(size=(n, d))
    X[:, :blank] = 0
    X += offset

    def share_held(model: Any) -> float:
        return float(model.transform(X).var(axis=0).sum() / X.var(axis=0).sum())

    return Task(
        ours=lambda: PCA(k).fit(X),
        theirs=lambda: sklearn.decomposition.PCA(k, random_state=0).fit(X),
        accuracy=share_held,
    )


tall = partial(compressing, d=50, k=10)

WORKLOADS = [
    Workload("PCA", tall, rows=10_000, target=1.5),
    Workload("PCA, offset", partial(tall, offset=9), rows=10_000, target=1.5),
    Workload(
        "PCA, all, blank columns",
        partial(compressing, d=64, k=None, blank=3),
        rows=2_000,
        target=1.5,
    ),
    Workload(
        "PCA, wide",
        partial(compressing, d=2_000, k=20),
        rows=50,
        target=1.5,
        time_power=2,
    ),
    Workload(
        "PCA, long and wide", partial(compressing, d=2_000, k=10), rows=2_000
    ),
]
