"""Ask a fitted model which features it relies on."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from primer_lib import _validation as valid
from primer_lib._sklearn import Bunch
from primer_lib._training import progress
from primer_lib._typing import Floats, Integers, Rows, Seed
from primer_lib._validation import checked, random_generator
from primer_lib.model_selection._cross_validation import require_estimator
from primer_lib.model_selection._scoring import Scoring, resolve_scoring

__all__ = ["permutation_importance", "score_drops"]


def score_drops(
    score: Callable[[Rows], float],
    X: Rows,
    n_repeats: int,
    rng: np.random.Generator,
    verbose: int = 0,
) -> Floats:
    """Return score(X) − score(X with column j shuffled), for each column j.

    The result has shape (d, n_repeats): one column for each shuffle.
    """
    n, d = X.shape
    baseline = score(X)
    drops = np.empty((d, n_repeats))
    for repeat in progress(range(n_repeats), verbose, "repeat"):
        order = rng.permutation(n)
        for j in range(d):
            drops[j, repeat] = baseline - score(_reorder_column(X, j, order))
    return drops


@checked(n_repeats="1, 2, ...", verbose=valid.verbosity)
def permutation_importance(
    estimator: Any,
    X: Rows,
    y: Rows,
    *,
    scoring: Scoring = None,
    n_repeats: int = 5,
    random_state: Seed = None,
    verbose: int = 0,
) -> Bunch:
    """Return how far the score falls when each column of X is shuffled.

    On held-out rows, this measures what the model's score on new data owes
    to each feature. A feature with a close substitute can score low however
    well it predicts the target.

    Args:
        estimator: A fitted model or pipeline. It is not fitted again.
        X: An array, list or DataFrame of n rows and d columns. A DataFrame
            keeps its names and types, so a pipeline may take text and NaN.
        y: The n targets. They are matched to X by position, not by index.
        scoring: As for `cross_val_score`. By default, the model's `score`.
        n_repeats: The number of times that each column is shuffled.
        random_state: Seeds the shuffles.
        verbose: Whether to show a progress bar, which counts the repeats.

    Returns:
        An object with three attributes. `importances` holds each fall in the
        score, with shape (d, n_repeats). `importances_mean` and
        `importances_std`, of shape (d,), are taken over the shuffles: the
        spread leaves out the luck of which rows are in X.

    Differences from scikit-learn:
        The same seed gives other shuffles. A single row, or a score that is
        NaN or infinite, is an error. `scoring` names one metric only.
    """
    require_estimator(estimator)
    scorer = resolve_scoring(scoring, estimator)
    rng = random_generator(random_state)
    table = _as_table(X)
    valid.require_same_length(table, y)

    def score(rows: Rows) -> float:
        # A pipeline may transform its input in place, so it gets a copy.
        value = scorer(estimator, rows.copy(), y)
        if not (isinstance(value, Real) and np.isfinite(float(value))):
            raise ValueError(
                f"scoring must return one finite number; got {value!r}."
            )
        return float(value)

    drops = score_drops(score, table, n_repeats, rng, verbose)
    return Bunch(
        importances=drops,
        importances_mean=drops.mean(axis=1),
        importances_std=drops.std(axis=1),
    )


def _reorder_column(X: Rows, j: int, order: Integers) -> Rows:
    """Return a copy of an array or DataFrame, with column j in this order."""
    changed = X.copy()
    if hasattr(X, "iloc"):
        # With its own index, pandas would put the column back as it was.
        changed.isetitem(j, X.iloc[order, j].set_axis(X.index))
    else:
        changed[:, j] = X[order, j]
    return changed


def _as_table(X: Rows) -> Rows:
    """Return X as an array or DataFrame that has something to shuffle."""
    if hasattr(X, "toarray"):
        raise ValueError("X must be dense, not sparse: pass X.toarray().")
    table = X if hasattr(X, "iloc") else np.asarray(X)
    if isinstance(X, list | tuple) and table.dtype.kind == "U":
        # NumPy has turned any numbers that stand beside text into text.
        table = np.array(X, dtype=object)
    if table.ndim != 2 or len(table) < 2:
        raise ValueError(
            "X must be a table of shape (n, d), with at least two rows to "
            f"shuffle; got shape {table.shape}."
        )
    return table
