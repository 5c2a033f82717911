"""A multilayer perceptron on handwritten digits."""

from typing import Any

import numpy as np
import sklearn.neural_network

from benchmarks.harness import Task, Workload
from benchmarks.tasks import Split, fitting, for_fixed_epochs
from primer_lib.datasets import load_digits
from primer_lib.model_selection import train_test_split
from primer_lib.neural_network import MLPClassifier

TRAINING_ROWS = 1_400


def digits(n: int) -> Split:
    """Return n training images, and 397 others to test on.

    Past 1,400 the images repeat, with a little noise added to the repeats.
    """
    images = load_digits()
    X, X_test, y, y_test = train_test_split(
        images.data / 16,
        images.target,
        train_size=TRAINING_ROWS,
        random_state=0,
    )
    rows = np.arange(n) % TRAINING_ROWS
    X, y = X[rows], y[rows]
    repeats = X[TRAINING_ROWS:]
    repeats += np.random.default_rng(0).normal(scale=0.1, size=repeats.shape)
    return Split(X, y, X_test, y_test)


def network(n: int) -> Task:
    """Train the default network for exactly 100 epochs."""
    settings: dict[str, Any] = {
        "max_iter": 100,
        "n_iter_no_change": np.inf,
        "random_state": 0,
    }
    theirs = sklearn.neural_network.MLPClassifier(**settings)
    task = fitting(MLPClassifier(**settings), theirs, digits(n))
    return for_fixed_epochs(task)


WORKLOADS = [
    # The two draw different weights and batches, so their accuracies differ
    # by chance: 0.02 is about two standard errors on 397 images.
    Workload(
        "MLP on digits",
        network,
        TRAINING_ROWS,
        0.7,
        known_miss=1,
        tolerance=0.02,
        is_usual=True,
    ),
]
