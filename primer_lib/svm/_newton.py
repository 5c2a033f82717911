"""The linear system of one interior-point step, in two forms.

For a diagonal D and a vector `push`, the step changes α and the model so that::

    (the change in each row's margin) + D Δα = push,    (α + Δα)·y = 0.

A row whose D is infinite keeps its α.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from primer_lib._typing import Floats
from primer_lib.svm._matrices import NOT_SEMIDEFINITE
from primer_lib.svm._problem import DualProblem

# From `push`, to the changes in α and in the model.
Solver = Callable[[Floats], tuple[Floats, Floats]]
EPS = np.finfo(float).eps


class KernelSystem:
    """One equation for each row: (Q + D) Δα + y Δb = push.

    Here Qᵢⱼ = yᵢyⱼKᵢⱼ. As α fixes w, the model is just (b,).
    """

    n_weights = 0

    def __init__(self, problem: DualProblem) -> None:
        self.y = problem.y
        self.Q = np.outer(self.y, self.y) * np.asarray(problem.K)

    def margins(self, alpha: Floats, model: Floats) -> Floats:
        return self.Q @ alpha + model * self.y

    def solver(self, D: Floats, alpha: Floats, model: Floats) -> Solver:
        moving = np.isfinite(D)
        matrix, y = self.Q[moving][:, moving], self.y[moving]
        # Rounding can make a semidefinite Q slightly indefinite.
        jitter = len(D) * EPS * np.abs(matrix.diagonal())
        try:
            factor = cho_factor(matrix + np.diag(jitter + D[moving]))
        except np.linalg.LinAlgError as error:
            raise np.linalg.LinAlgError(NOT_SEMIDEFINITE) from error
        per_b = cho_solve(factor, y)

        def solve(push: Floats) -> tuple[Floats, Floats]:
            free_move = cho_solve(factor, push[moving])
            d_b = (self.y @ alpha + y @ free_move) / (y @ per_b)
            d_alpha = np.zeros(len(D))
            d_alpha[moving] = free_move - d_b * per_b
            return d_alpha, np.array([d_b])

        return solve


class FeatureSystem:
    """One equation for each feature, however many rows there are.

    The model is (w, b), and row i of A is yᵢ(xᵢ, 1), so the margins are
    A (w, b). Put Δα = D⁻¹(push − A Δ(w, b)) into w = Σ αᵢyᵢxᵢ and α·y = 0::

        (E + AᵀD⁻¹A) Δ(w, b) = Aᵀ(α + D⁻¹ push) − (w, 0),

    where E is the identity with a 0 in b's place. w is an unknown of its own
    because, for large features or a large C, Σ αᵢyᵢxᵢ is a small difference
    of large numbers.
    """

    def __init__(self, features: Floats, y: Floats) -> None:
        self.n_weights = features.shape[1]
        self.A = y[:, None] * np.column_stack([features, np.ones(len(y))])
        self.E = np.append(np.ones(self.n_weights), 0)

    def margins(self, alpha: Floats, model: Floats) -> Floats:
        return self.A @ model

    def solver(self, D: Floats, alpha: Floats, model: Floats) -> Solver:
        A, E = self.A, self.E
        R = _gram_root(np.vstack([A / np.sqrt(D)[:, None], np.diag(E)]))
        R_inverse = np.linalg.inv(R)

        def solve(push: Floats) -> tuple[Floats, Floats]:
            d_alpha, d_model = push / D, np.zeros(len(E))
            for _ in range(2):  # the second pass mends the first's rounding
                right = (alpha + d_alpha) @ A - E * (model + d_model)
                change = R_inverse @ (right @ R_inverse)
                d_alpha, d_model = d_alpha - A @ change / D, d_model + change
            return d_alpha, d_model

        return solve

    def sparsest(self, alpha: Floats, C: float) -> Floats:
        """Return an α with the same model and at most d + 1 free rows.

        Where more rows than that lie on their margins, as copies of a row
        do, many α are optimal, and Newton's method shares the weight out.
        """
        alpha, size = alpha.copy(), len(self.E)
        while len(free := np.flatnonzero((alpha > 0) & (alpha < C))) > size:
            rows = free[: size + max(size, 64)]
            # No move along these changes Aᵀα, which is (w, α·y).
            moves = np.linalg.qr(self.A[rows], mode="complete").Q.T[size:]
            alpha[rows] = _moved_to_bounds(alpha[rows], moves, C)
        return alpha


def _moved_to_bounds(alpha: Floats, moves: Floats, C: float) -> Floats:
    """Follow each move until a multiplier meets a bound, and keep it there."""
    while len(moves):
        move, moves = moves[0], moves[1:]
        bound = np.where(move > 0, C, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            is_real = np.abs(move) > 1e-12 * np.abs(move).max()
            reach = np.where(is_real, (bound - alpha) / move, np.inf)
        i = reach.argmin()
        moved = alpha + reach[i] * move * is_real
        alpha = np.where(reach <= reach[i] * (1 + 1e-12), bound, moved)
        moves = moves - np.outer(moves[:, i], move / move[i])
    return alpha


def _gram_root(B: Floats) -> Floats:
    """Return the upper triangular R with RᵀR = BᵀB."""
    # Forming BᵀB is quick, but where a few rows dwarf the rest it rounds the
    # rest away. That shows as a diagonal entry of R far below its column.
    with suppress(np.linalg.LinAlgError):
        R = np.linalg.cholesky(B.T @ B).T
        if np.all(R.diagonal() > 1e-4 * np.abs(R).max(axis=0)):
            return np.asarray(R)
    return np.asarray(np.linalg.qr(B, mode="r"))
