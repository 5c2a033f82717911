"""The area under the ROC curve."""

from functools import partial

import numpy as np
import sklearn.metrics

from benchmarks.harness import Task, Workload
from primer_lib.metrics import roc_auc_score


def roc_auc(n: int, *, decimals: int | None = None) -> Task:
    """Rank n scores of two overlapping classes. Rounding them makes ties."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n)
    scores = y + rng.normal(size=n)
    if decimals is not None:
        scores = scores.round(decimals)
    return Task(
        ours=lambda: roc_auc_score(y, scores),
        theirs=lambda: sklearn.metrics.roc_auc_score(y, scores),
        accuracy=float,
    )


WORKLOADS = [
    Workload(
        "ROC AUC", roc_auc, 1_000_000, 0.3, tolerance=1e-12, is_usual=True
    ),
    Workload(
        "ROC AUC, tied scores",
        partial(roc_auc, decimals=1),
        rows=1_000_000,
        multiples=(1,),
        tolerance=1e-12,
    ),
]
