"""Transformers, each fitted to some rows and then applied to them."""

from typing import Any

import numpy as np
import sklearn.feature_selection
import sklearn.preprocessing
from sklearn.base import clone

from benchmarks.harness import Task, Workload
from benchmarks.tasks import Split, classification
from primer_lib.feature_selection import SelectKBest
from primer_lib.preprocessing import StandardScaler


def transforming(ours: Any, theirs: Any, data: Split) -> Task:
    """Time `fit` and `transform`, and judge by the mean size of the output."""
    return Task(
        ours=lambda: clone(ours).fit_transform(data.X, data.y),
        theirs=lambda: clone(theirs).fit_transform(data.X, data.y),
        accuracy=lambda Z: float(np.abs(Z).mean()),
    )


def scaling(n: int) -> Task:
    """Standardise 50 features."""
    theirs = sklearn.preprocessing.StandardScaler()
    return transforming(StandardScaler(), theirs, classification(n, d=50))


def selection(n: int) -> Task:
    """Keep the 10 features of 500 that best tell two classes apart."""
    theirs = sklearn.feature_selection.SelectKBest()
    return transforming(SelectKBest(), theirs, classification(n, d=500))


WORKLOADS = [
    Workload("standard scaler", scaling, 100_000),
    Workload("feature selection", selection, 10_000, multiples=(1, 0.1)),
]
