"""Estimate how a model will do on new rows, and choose its settings."""

from primer_lib.model_selection._bias_variance import (
    BiasVariance,
    bias_variance,
    bias_variance_terms,
)
from primer_lib.model_selection._cross_validation import (
    cross_val_score,
    learning_curve,
    validation_curve,
)
from primer_lib.model_selection._search import (
    GridSearchCV,
    RandomizedSearchCV,
    grid_candidates,
    random_candidates,
)
from primer_lib.model_selection._splitters import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    fold_numbers,
    group_fold_numbers,
    stratified_fold_numbers,
    time_splits,
    train_test_split,
)

__all__ = [
    "BiasVariance",
    "GridSearchCV",
    "GroupKFold",
    "KFold",
    "RandomizedSearchCV",
    "StratifiedGroupKFold",
    "StratifiedKFold",
    "TimeSeriesSplit",
    "bias_variance",
    "bias_variance_terms",
    "cross_val_score",
    "fold_numbers",
    "grid_candidates",
    "group_fold_numbers",
    "learning_curve",
    "random_candidates",
    "stratified_fold_numbers",
    "time_splits",
    "train_test_split",
    "validation_curve",
]
