"""Support vector machines: one dual problem, and three ways to solve it."""

from primer_lib.svm._dual import (
    DualProblem,
    ascent_steps,
    classification_problem,
    dual_objective,
    duality_gap,
    offset,
    point_roles,
    primal_objective,
    project,
    regression_problem,
    smo_steps,
)
from primer_lib.svm._estimators import SVC, SVR
from primer_lib.svm._interior_point import interior_point_steps
from primer_lib.svm._pairs import pairwise_votes
from primer_lib.svm._solve import DualSolution, solve

__all__ = [
    "SVC",
    "SVR",
    "DualProblem",
    "DualSolution",
    "ascent_steps",
    "classification_problem",
    "dual_objective",
    "duality_gap",
    "interior_point_steps",
    "offset",
    "pairwise_votes",
    "point_roles",
    "primal_objective",
    "project",
    "regression_problem",
    "smo_steps",
    "solve",
]
