"""The exercises of the chapter on regularisation."""

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    linear_model,
    measurements,
    numbers,
    pick,
    whole_numbers,
)
from primer_lib.linear_model import Ridge, ridge_solution, soft_threshold


def ridge_by_svd(X: Floats, y: Floats, taus: Floats) -> Floats:
    return np.column_stack([ridge_solution(X, y, tau) for tau in taus])


def path_with_top(X: Floats, y: Floats, taus: Floats, power: int) -> Floats:
    """Return the path with this power of s in place of s on top."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ ((s**power * (U.T @ y))[:, None] / (s[:, None] ** 2 + taus))


def lasso_step(
    X: Floats, y: Floats, w: Floats, tau: float, eta: float
) -> Floats:
    return soft_threshold(w + eta * X.T @ (y - X @ w), eta * tau)


def hard_step(
    X: Floats, y: Floats, w: Floats, tau: float, eta: float
) -> Floats:
    moved = lasso_step(X, y, w, 0, eta)
    return np.where(np.abs(moved) > eta * tau, moved, 0)


def fit_ridge(X: Floats, y: Floats, tau: float) -> tuple[Floats, float]:
    model = Ridge(tau).fit(X, y)
    return model.coef_, model.intercept_


def fit_with_penalised_intercept(
    X: Floats, y: Floats, tau: float
) -> tuple[Floats, float]:
    weights = ridge_solution(np.column_stack([X, np.ones(len(X))]), y, tau)
    return weights[:-1], weights[-1]


def lasso_objective(
    X: Floats, y: Floats, w: Floats, b: float, lam: float
) -> float:
    return float(np.mean((y - X @ w - b) ** 2) + lam * np.abs(w).sum())


LINE = np.array([[1.0], [2], [4]])
TABLE = np.array([[1.0, 0, 2], [2, 1, -1], [3, 5, 0], [-1, 2, 2]])
TARGETS = np.array([4.0, -1, 7, 2])


def random_table(rng: Generator) -> tuple[Floats, Floats]:
    """Draw a tall or wide X, whose columns may be dependent, and y."""
    n, d = count(rng, 2, 10), count(rng, 1, 6)
    X = numbers(rng, n, d) + pick(rng, 0, 0, 5)
    X[:, -1] = X[:, pick(rng, 0, -1, -1)]
    return X, measurements(rng, n)


def random_path(rng: Generator) -> tuple:
    taus = rng.permutation([0.01, 0.1, 0.5, 1, 3, 20, 1000])
    return *random_table(rng), taus[: count(rng, 1, 5)]


def random_step(rng: Generator) -> tuple:
    X, y = random_table(rng)
    w = whole_numbers(rng, X.shape[1]) / 4
    tau, eta = pick(rng, 0.0, 0.5, 3.0, 20.0), pick(rng, 0.01, 0.05, 0.2)
    return X, y, w, tau, eta


def random_ridge(rng: Generator) -> tuple:
    return *random_table(rng), pick(rng, 0.1, 0.5, 3.0, 50.0)


def random_lasso(rng: Generator) -> tuple:
    X, w, b = linear_model(rng)
    return X, measurements(rng, len(X)), w, b, pick(rng, 0.0, 0.1, 0.7, 8.0)


EXERCISES = [
    Exercise(
        "ridge_by_svd",
        ridge_by_svd,
        cases=[
            (LINE, np.array([1.0, 3, 2]), np.array([3.0, 7])),
            (TABLE, TARGETS, np.array([0.5, 10])),
            (TABLE[:2], TARGETS[:2], np.array([0.1, 1, 2, 30])),
        ],
        random_case=random_path,
        mistakes={
            "The table is transposed: give each τ a column.": (
                lambda X, y, taus: ridge_by_svd(X, y, taus).T
            ),
            "Uᵀy is multiplied by the share kept, s² / (s² + τ). That is a "
            "share of the least-squares weight, so divide by s as well.": (
                lambda X, y, taus: path_with_top(X, y, taus, 2)
            ),
            "The factor s on top of s / (s² + τ) is missing.": (
                lambda X, y, taus: path_with_top(X, y, taus, 0)
            ),
            "The data is centred, which fits an intercept. Use X and y as "
            "they are given.": (
                lambda X, y, taus: ridge_by_svd(
                    X - X.mean(axis=0), y - y.mean(), taus
                )
            ),
            "τ is multiplied by n. It already includes that factor.": (
                lambda X, y, taus: ridge_by_svd(X, y, len(X) * taus)
            ),
        },
        ban=does_the_work("Ridge", "ridge_path", "ridge_solution"),
    ),
    Exercise(
        "lasso_step",
        lasso_step,
        cases=[
            (LINE, np.array([1.0, 3, 2]), np.array([0.5]), 2.0, 0.04),
            (TABLE, TARGETS, np.array([0.5, -2, -0.2]), 9.0, 0.02),
            (TABLE, -TARGETS, np.zeros(3), 20.0, 0.01),
        ],
        random_case=random_step,
        mistakes={
            "The threshold is τ. It must shrink with the step, to ητ.": (
                lambda X, y, w, tau, eta: lasso_step(X, y, w, tau / eta, eta)
            ),
            "The step goes uphill: the gradient is −Xᵀ(y − Xw).": (
                lambda X, y, w, tau, eta: lasso_step(X, y, w, -tau, -eta)
            ),
            "This is the gradient of the mean squared error. That of "
            "½‖y − Xw‖² has no factor 2/n.": (
                lambda X, y, w, tau, eta: soft_threshold(
                    lasso_step(X, y, w, 0, 2 * eta / len(X)), eta * tau
                )
            ),
            "Small weights are zeroed, but the others are left as they are. "
            "Soft thresholding moves them towards zero too.": hard_step,
            "This subtracts ητ sign(w), which steps over zero and does not "
            "stop there. Use the soft threshold.": (
                lambda X, y, w, tau, eta: (
                    lasso_step(X, y, w, 0, eta) - eta * tau * np.sign(w)
                )
            ),
        },
    ),
    Exercise(
        "fit_ridge",
        fit_ridge,
        cases=[
            (np.arange(4.0)[:, None], np.array([100.0, 102, 104, 106]), 5.0),
            (TABLE, TARGETS, 2.0),
        ],
        random_case=random_ridge,
        planted_bug=fit_with_penalised_intercept,
        mistakes={
            "The weights are right, but b = ȳ holds only for centred "
            "features. Subtract w·x̄.": (
                lambda X, y, tau: (fit_ridge(X, y, tau)[0], y.mean())
            ),
            "Only y is centred. Centre X too, and then b = ȳ − w·x̄.": (
                lambda X, y, tau: (
                    ridge_solution(X, y - y.mean(), tau),
                    y.mean(),
                )
            ),
            "The penalty has gone from the weights as well. Spare only b.": (
                lambda X, y, tau: fit_ridge(X, y, 0)
            ),
        },
        ban=does_the_work("Ridge"),
    ),
    Exercise(
        "lasso_objective",
        lasso_objective,
        cases=[
            (LINE, np.array([1.0, 3, 2]), np.array([2.0]), 1.0, 0.5),
            (TABLE, TARGETS, np.array([3.0, -4, 0]), -2.0, 3.0),
        ],
        random_case=random_lasso,
        planted_bug=lambda X, y, w, b, lam: (
            lasso_objective(X, y, w, b, 0) + lam * np.linalg.norm(w)
        ),
        mistakes={
            "Weights of opposite signs cancel. Take absolute values before "
            "the sum.": (
                lambda X, y, w, b, lam: (
                    lasso_objective(X, y, w, b, 0) + lam * w.sum()
                )
            ),
            "The weights are squared, as in ridge. The L1 norm adds up their "
            "absolute values.": (
                lambda X, y, w, b, lam: (
                    lasso_objective(X, y, w, b, 0) + lam * w @ w
                )
            ),
            "The intercept is penalised. Charge for w alone.": (
                lambda X, y, w, b, lam: (
                    lasso_objective(X, y, w, b, lam) + lam * abs(b)
                )
            ),
        },
    ),
]
