"""Ridge, the lasso and the elastic net."""

from functools import partial
from typing import Any

import numpy as np
import sklearn.linear_model

import primer_lib.linear_model
from benchmarks.harness import Task, Workload
from benchmarks.tasks import Split, fitting, regression


def penalised(
    n: int, *, model: str, d: int = 50, mixing: float = 0, offset: float = 0
) -> Task:
    """Fit the estimator named `model` to n rows, with alpha = 1.

    Any two columns have the correlation `mixing`, and `offset` is their mean.
    """
    X, y, X_test, y_test = regression(n, d=d)
    # A square root of the wanted correlation matrix.
    own, shared = np.sqrt(1 - mixing), np.sqrt(1 - mixing + d * mixing)
    root = own * np.eye(d) + (shared - own) / d
    data = Split(X @ root + offset, y, X_test @ root + offset, y_test)
    ours = getattr(primer_lib.linear_model, model)(alpha=1.0)
    return fitting(ours, getattr(sklearn.linear_model, model)(alpha=1.0), data)


def wide_lasso(n: int) -> Task:
    """Fit 2,000 features, and judge by the objective reached.

    In its default 1,000 sweeps scikit-learn does not converge.
    """
    data = regression(n, d=2_000)

    def log_objective(model: Any) -> float:
        loss = np.mean((data.y - model.predict(data.X)) ** 2) / 2
        return float(np.log(loss + np.abs(model.coef_).sum()))

    theirs = sklearn.linear_model.Lasso(alpha=1.0, max_iter=100_000)
    task = fitting(primer_lib.linear_model.Lasso(alpha=1.0), theirs, data)
    return Task(task.ours, task.theirs, log_objective)


ridge = partial(penalised, model="Ridge")
lasso = partial(penalised, model="Lasso")
elastic_net = partial(penalised, model="ElasticNet")

WORKLOADS = [
    Workload("ridge", ridge, 10_000, target=1, is_usual=True),
    Workload("ridge, correlated", partial(ridge, mixing=0.2), 10_000, target=1),
    Workload("ridge, offset", partial(ridge, offset=9), 10_000, target=1),
    Workload(
        "lasso, independent", lasso, 10_000, 1, known_miss=1.3, is_usual=True
    ),
    Workload(
        "lasso, correlated", partial(lasso, mixing=0.2), 10_000, target=0.5
    ),
    Workload("lasso, offset", partial(lasso, offset=9), rows=10_000),
    Workload(
        "lasso, 500 features", partial(lasso, d=500), 2_000, known_miss=10
    ),
    Workload("lasso, wide", wide_lasso, rows=100, multiples=(1,)),
    Workload("elastic net", elastic_net, rows=10_000),
]
