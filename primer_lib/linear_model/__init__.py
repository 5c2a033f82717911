"""Models whose score is w·x + b."""

from primer_lib.linear_model._elastic_net import (
    ElasticNet,
    Lasso,
    coordinate_sweep,
    enet_path,
    lasso_path,
    soft_threshold,
)
from primer_lib.linear_model._gradient_descent import (
    GradientDescentRegressor,
    descend_one_epoch,
    gradient_descent,
    largest_curvature,
    mse_gradient,
)
from primer_lib.linear_model._least_squares import (
    LinearRegression,
    least_squares,
    minimum_norm_solution,
    solve_normal_equations,
)
from primer_lib.linear_model._logistic import (
    LogisticRegression,
    logistic_objective,
    softmax_objective,
)
from primer_lib.linear_model._perceptron import (
    Perceptron,
    PerceptronStep,
    perceptron_steps,
)
from primer_lib.linear_model._ridge import Ridge, ridge_path, ridge_solution

__all__ = [
    "ElasticNet",
    "GradientDescentRegressor",
    "Lasso",
    "LinearRegression",
    "LogisticRegression",
    "Perceptron",
    "PerceptronStep",
    "Ridge",
    "coordinate_sweep",
    "descend_one_epoch",
    "enet_path",
    "gradient_descent",
    "largest_curvature",
    "lasso_path",
    "least_squares",
    "logistic_objective",
    "minimum_norm_solution",
    "mse_gradient",
    "perceptron_steps",
    "ridge_path",
    "ridge_solution",
    "soft_threshold",
    "softmax_objective",
    "solve_normal_equations",
]
