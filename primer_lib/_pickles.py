"""Open what earlier releases pickled: moved modules, and added attributes.

An added parameter needs no entry, since its default is a class attribute.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

# A pickle names the private file that defined each class and function. These
# files are gone, and the public module above each now offers its names.
MOVED = {
    "datasets": "clouds dataset files loaders",
    "diffusion": "convolution finite_differences greens_functions walkers",
    "ensemble": "bagging boosting_stages",
    "linear_model": "coordinate_descent descent_steps paths",
    "losses": "cross_entropy margin protocol regression",
    "metrics": "areas classification curves probabilities rates regression",
    "model_selection": "candidates curves train_test",
    "neighbors": "distances estimators fast_search search votes",
    "neural_network": "estimators layers passes stopping training",
    "optimizers": "batches finite_differences schedules update_rules",
    "svm": "ascent optimality problem smo svc svr",
    "tree": "impurity pruning",
    "wide_models": "network reservoir tangent",
}


class _MovedModule(ModuleType):
    """Looks each name up in the public module, without importing it sooner."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as asked by tools that scan all modules
            raise AttributeError(name)
        public = self.__name__.rpartition(".")[0]
        return getattr(importlib.import_module(public), name)


def forward_moved_modules() -> None:
    """Let `pickle` import each module in `MOVED`."""
    for public, files in MOVED.items():
        for file in files.split():
            name = f"primer_lib.{public}._{file}"
            sys.modules[name] = _MovedModule(name)


def with_added_attributes(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """Return a pickled estimator's attributes, with those added since."""
    if "dual_coef_" not in state:
        return state
    lineage = {base.__name__ for base in kind.__mro__}
    # KernelRidge's rows were not moved, and an SVM's w came from its α.
    added: dict[str, Any] = {"_origin": 0.0}
    if lineage & {"SVC", "SVR"}:
        added["_found_weights"] = ()
    if "SVR" in lineage:  # both were always numbers
        added |= {"C_": state["C"], "epsilon_": state["epsilon"]}
    return added | state
