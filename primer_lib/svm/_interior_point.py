"""An interior-point method, for planes and for small or awkward problems.

With s the surplus over the margin and ξ the slack, the KKT conditions are::

    Qα + by − p = s − ξ,    α·y = 0,    αs = 0,    (C − α)ξ = 0,

where Qᵢⱼ = yᵢyⱼKᵢⱼ. Newton's method solves them with a positive τ in place of
the last two zeros, and τ shrinks at every step.
"""

from collections.abc import Iterator

import numpy as np

from primer_lib._parameters import require_number
from primer_lib._typing import Floats
from primer_lib.svm._newton import FeatureSystem, KernelSystem, Solver
from primer_lib.svm._optimality import constant_suffices
from primer_lib.svm._problem import DualProblem

MOST_STEPS = 100
PRECISION = 1e-13
# A row that misses its margin by this share is not worth a long move.
DAMPING = 1e-9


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
    require_number("C", C, "(0, inf)")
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
    endings = [_on_margins(problem, system, *snapped), snapped]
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


def _on_margins(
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
