"""Decision trees: their impurities, their nodes, and how they are pruned."""

from primer_lib.tree._builder import variance_reduction
from primer_lib.tree._estimators import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
)
from primer_lib.tree._structure import (
    Tree,
    entropy,
    find_leaves,
    gini,
    impurity_importances,
    prune,
    pruning_path,
    weakest_links,
)

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Tree",
    "entropy",
    "find_leaves",
    "gini",
    "impurity_importances",
    "prune",
    "pruning_path",
    "variance_reduction",
    "weakest_links",
]
