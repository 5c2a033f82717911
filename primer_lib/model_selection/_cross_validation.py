"""Score a model on rows that it has not seen, one fold at a time."""

from typing import Any

import numpy as np
from sklearn.utils.validation import indexable

from primer_lib._typing import Floats
from primer_lib.model_selection._cv_argument import resolve_cv
from primer_lib.model_selection._fitting import (
    fit_and_score_all,
    report_failures,
    require_estimator,
)
from primer_lib.model_selection._rows import Rows
from primer_lib.model_selection._scoring import Scoring, resolve_scoring


def cross_val_score(
    estimator: Any,
    X: Rows,
    y: Rows = None,
    *,
    groups: Rows = None,
    scoring: Scoring = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Floats:
    """Return each fold's score, from a copy fitted to the other folds.

    A fold whose fit or scoring fails scores NaN, with a warning that gives
    the cause. If every fold fails, the first error is raised.

    Args:
        estimator: A model or a pipeline. It is copied, and never fitted.
        X: An array, list or DataFrame of n rows, passed on unconverted.
        y: The n targets. They are matched to X by position, not by index.
        groups: The group of each row, such as its patient. Folds that divide
            a group are an error. A search inside `estimator` gets them too.
        scoring: None for the model's own `score`; a function of
            `(model, X, y)`; or one of "accuracy", "balanced_accuracy",
            "precision", "recall", "f1", those three with "_macro", "_micro"
            or "_weighted" added, "roc_auc", "roc_auc_ovr",
            "average_precision", "neg_log_loss", "r2",
            "neg_mean_squared_error", "neg_root_mean_squared_error" and
            "neg_mean_absolute_error". Higher is always better. Where a
            metric needs a positive class, it is the label 1, or True; for
            "roc_auc", the class that sorts last. A fold without that class
            scores NaN.
        cv: A number of folds, 5 by default; a splitter; or an iterable of
            pairs of training and validation positions. With a number, the
            folds are unshuffled, keep any groups whole, and are stratified
            for a classifier.
        n_jobs: The number of processes, or -1 for one on each core.
        verbose: Whether to show a progress bar, which counts the fits.

    Returns:
        One score for each split, of shape (k,).

    Differences from scikit-learn:
        Default folds keep groups whole. A split whose two sides share a row,
        or a group, is refused. A fold with no positive row has a precision,
        recall, F1 and average precision of NaN, not 0. "neg_log_loss" accepts
        a fold that lacks a class. If every fold fails, the error keeps its
        own type.
    """
    require_estimator(estimator)
    scorer = resolve_scoring(scoring, estimator)
    X, y, groups = indexable(X, y, groups)
    splits = resolve_cv(cv, estimator, X, y, groups)
    trials = [(estimator, split) for split in splits]
    outcomes = fit_and_score_all(trials, X, y, groups, scorer, n_jobs, verbose)
    report_failures(outcomes)
    return np.array([outcome.validation_score for outcome in outcomes])
