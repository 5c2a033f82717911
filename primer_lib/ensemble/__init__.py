"""Many trees, averaged or added up."""

from primer_lib.ensemble._boosting import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    best_constant,
    boost,
    curvature,
    newton_leaves,
)
from primer_lib.ensemble._forest import (
    RandomForestClassifier,
    RandomForestRegressor,
    bootstrap_counts,
    out_of_bag_mean,
)

__all__ = [
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "best_constant",
    "boost",
    "bootstrap_counts",
    "curvature",
    "newton_leaves",
    "out_of_bag_mean",
]
