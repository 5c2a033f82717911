"""An interior-point method, for planes and for small or awkward problems.

With s the surplus over the margin and ξ the slack, the KKT conditions are::

    Qα + by − p = s − ξ,    α·y = 0,    αs = 0,    (C − α)ξ = 0,

where Qᵢⱼ = yᵢyⱼKᵢⱼ. Newton's method solves them with a positive τ in place of
the last two zeros, and τ shrinks at every step.

For a diagonal D and a vector `push`, a step changes α and the model so that::

    (the change in each row's margin) + D Δα = push,    (α + Δα)·y = 0.

A row whose D is infinite keeps its α. `KernelSystem` and `FeatureSystem` are
two forms of those equations.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from primer_lib import _validation as valid
from primer_lib._linalg import cholesky_in_place, cholesky_solve, triangle
from primer_lib._typing import Floats
from primer_lib.svm._dual import DualProblem, constant_suffices
from primer_lib.svm._matrices import NOT_SEMIDEFINITE

MOST_STEPS = 100
PRECISION = 1e-13
# A row that misses its margin by this share is not worth a long move.
DAMPING = 1e-9
# From `push`, to the changes in α and in the model.
Solver = Callable[[Floats], tuple[Floats, Floats]]
EPS = np.finfo(float).eps


def interior_point_steps(problem: DualProblem) -> Iterator[Floats]:
    """Yield α after each Newton step, and last with its bounds made exact.

    C must be finite. `numpy.linalg.LinAlgError` is raised if K is found not
    to be positive semidefinite.
    """
    for alpha, _ in newton_steps(problem, KernelSystem(problem)):
        yield alpha


def newton_steps(
    problem: DualProblem, system: KernelSystem | FeatureSystem
) -> Iterator[tuple[Floats, Floats]]:
    """Yield those α, each with its model: any weights w, and then b."""
    _, y, C, p = problem
    valid.number("C", C, "(0, inf)")
    n, model = len(y), np.zeros(system.n_weights + 1)
    # An optimum at α = 0 would set no scale to measure the gap against.
    if constant_suffices(problem):
        yield np.zeros(n), model
        return
    unit = np.abs(p).max()
    same_sign = np.where(y > 0, np.sum(y > 0), np.sum(y < 0))
    alpha = C / 2 * same_sign.min() / same_sign
    excess = system.margins(alpha, model) - p
    # The rows of `room` are α and C − α; those of `price` are s and ξ.
    room = np.array([alpha, C - alpha])
    price = np.maximum([excess, -excess], 0) + unit + np.abs(excess).mean()
    falling = np.zeros((2, n), dtype=bool)
    for _ in range(MOST_STEPS):
        alpha, gap = room[0], np.sum(room * price)
        if gap <= PRECISION * unit * max(alpha.sum(), 1e-20 * C):
            break
        solver = system.solver(np.sum(price / room, axis=0), alpha, model)
        state = (solver, system.margins(alpha, model) - p, room, price)
        # Mehrotra's rule: a trial step towards τ = 0 shows how far to aim.
        d_room, d_price, _, t = _newton_step(*state, np.zeros((2, n)))
        reached = np.sum((room + t * d_room) * (price + t * d_price))
        tau = (reached / gap) ** 3 * gap / (2 * n)
        aim = tau - d_room * d_price
        d_room, d_price, d_model, t = _newton_step(*state, aim)
        # Of each pair, the factor that falls faster is the one bound for 0.
        falling = d_room / room < d_price / price
        room, price = room + t * d_room, price + t * d_price
        model = model + t * d_model
        yield room[0], model
    # Where the optimum is not unique, a factor can fall and yet stay large.
    at_bound = falling & (room / room[0].max() < price / unit)
    snapped = np.select(list(at_bound), [0, C], room[0]), model
    # Rounding can spoil either ending, so each must earn its place.
    endings = [on_margins(problem, system, *snapped), snapped]
    balanced = [(a, m) for a, m in endings if abs(a @ y) <= 1e-8 * a.sum()]
    yield min(
        balanced,
        key=lambda end: _breach(problem, end[0], system.margins(*end)),
        default=(room[0], model),
    )


def _breach(problem: DualProblem, alpha: Floats, margins: Floats) -> float:
    """Return the most by which a margin is on the wrong side for its α."""
    excess = margins - problem.p
    return np.max([excess * (alpha > 0), -excess * (alpha < problem.C)])


def _newton_step(
    solver: Solver, excess: Floats, room: Floats, price: Floats, aim: Floats
) -> tuple[Floats, Floats, Floats, float]:
    """Return the changes that aim at room × price = aim, and a safe length."""
    d_alpha, d_model = solver(aim[0] / room[0] - aim[1] / room[1] - excess)
    d_room = np.array([d_alpha, -d_alpha])
    d_price = (aim - price * d_room) / room - price
    fastest_fall = -min(np.min(d_room / room), np.min(d_price / price))
    return d_room, d_price, d_model, 0.99 / max(fastest_fall, 0.99)


def on_margins(
    problem: DualProblem,
    system: KernelSystem | FeatureSystem,
    alpha: Floats,
    model: Floats,
) -> tuple[Floats, Floats]:
    """Move the free multipliers so as to put their rows on their margins.

    One that meets a bound on the way stays there, and the rest move on.
    """
    _, _, C, p = problem
    free = (alpha > 0) & (alpha < C)
    near = 10 * PRECISION * alpha.max()
    whole_steps = 0
    # A second whole step mends the rounding error of the first.
    while free.any() and whole_steps < 2:
        damping = DAMPING * np.abs(p).max() / alpha.max()
        solver = system.solver(np.where(free, damping, np.inf), alpha, model)
        d_alpha, d_model = solver(p - system.margins(alpha, model))
        room = np.where(d_alpha < 0, alpha, C - alpha)
        blocked = np.abs(d_alpha) > room
        t = np.min(room[blocked] / np.abs(d_alpha[blocked]), initial=1)
        alpha, model = alpha + t * d_alpha, model + t * d_model
        too_low, too_high = free & (alpha <= near), free & (alpha >= C - near)
        alpha[too_low], alpha[too_high] = 0, C
        whole_steps = 0 if (too_low | too_high).any() else whole_steps + 1
        free &= ~(too_low | too_high)
    return alpha, model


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
            R = cholesky_in_place(matrix + np.diag(jitter + D[moving]))
        except np.linalg.LinAlgError as error:
            raise np.linalg.LinAlgError(NOT_SEMIDEFINITE) from error
        # For a few rows, one inverse costs less than three substitutions.
        inverse = np.linalg.inv(R) if len(R) <= 128 else None

        def divided(v: Floats) -> Floats:
            if inverse is None:
                return cholesky_solve(R, v)
            return inverse @ (v @ inverse)

        per_b = divided(y)

        def solve(push: Floats) -> tuple[Floats, Floats]:
            free_move = divided(push[moving])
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
    return triangle(B)
