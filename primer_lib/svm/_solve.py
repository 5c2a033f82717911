"""Run a solver to its end, and say so if that is short of the optimum."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from primer_lib._parameters import (
    require_choice,
    require_integer,
    require_number,
)
from primer_lib._progress import Step, progress
from primer_lib._typing import Floats
from primer_lib.svm._ascent import ascent_steps
from primer_lib.svm._interior_point import newton_steps
from primer_lib.svm._matrices import (
    DotProducts,
    KernelMatrix,
    few_features,
    plane_rows,
    sample_block,
)
from primer_lib.svm._newton import FeatureSystem, KernelSystem
from primer_lib.svm._optimality import (
    constant_suffices,
    dual_objective,
    duality_gap,
    offset,
    primal_objective,
)
from primer_lib.svm._problem import DualProblem
from primer_lib.svm._smo import smo_steps

SOLVERS = ("auto", "smo", "interior-point", "ascent")
# Sizes in multipliers. A dense solver holds the whole of K.
SMALL_PROBLEM = 200
LARGEST_DENSE = 4_000


class DualSolution(NamedTuple):
    """Where a solver stopped.

    Attributes:
        alpha: The multipliers, of shape (n,).
        b: The offset.
        objective: The dual objective at `alpha`.
        gap: The duality gap there.
        n_iter: The number of steps that `solver` took.
        solver: The solver that gave this answer.
    """

    alpha: Floats
    b: float
    objective: float
    gap: float
    n_iter: int
    solver: str


class Outcome(NamedTuple):
    """A solution, whether it is optimal, and any weights w found with it."""

    solution: DualSolution
    converged: bool
    w: Floats | None


def solve(
    problem: DualProblem,
    solver: str = "auto",
    *,
    tol: float = 1e-3,
    max_iter: int = -1,
) -> DualSolution:
    """Solve the dual problem, or warn that the solver stopped short.

    It also warns if a sample of up to 200 rows shows that D is not concave,
    because K is not positive semidefinite.

    Args:
        problem: The problem, with a finite C.
        solver: "smo", "interior-point", "ascent" or "auto". That takes the
            interior-point method for up to 200 multipliers, or for the linear
            kernel of `SVC` or `SVR` on up to 200 features; and otherwise SMO,
            unless that stalls. Past 4,000 multipliers ascent is refused, and
            the interior-point method needs a K of low rank. If no solver
            comes near the optimum there, "auto" raises an error, unless
            `max_iter` is given.
        tol: SMO stops when the KKT conditions hold to within this, or
            within this share of the largest margin p if that is below 1.
            Ascent stops when the duality gap is tol² of the objective. The
            interior-point method goes as far as rounding allows, and warns
            unless it passes SMO's test or the gap is tol of the objective.
        max_iter: The most steps, or −1 for a limit that suits the solver.
    """
    return solve_fully(problem, solver, tol, max_iter, verbose=0).solution


def solve_fully(
    problem: DualProblem, solver: str, tol: float, max_iter: int, verbose: int
) -> Outcome:
    """Do the work of `solve`, and keep what an estimator needs besides."""
    require_choice("solver", solver, SOLVERS)
    require_number("C", problem.C, "(0, inf)")
    require_number("tol", tol, "(0, inf)")
    require_integer("max_iter", max_iter, at_least=-1)
    n = len(problem.y)
    if solver == "ascent" and n > LARGEST_DENSE:
        raise ValueError(
            f"The ascent solver takes at most {LARGEST_DENSE:,} multipliers, "
            f"and this problem has {n:,}. Use solver='smo'."
        )
    if solver != "auto":
        outcome = _run(problem, solver, tol, max_iter, verbose)
    else:
        outcome = _run_best(problem, tol, max_iter, verbose)
    solution, converged, _ = outcome
    if _curves_upwards(problem.K):
        warnings.warn(
            "The kernel is not positive semidefinite on these rows, so the "
            "solver may have stopped at a local optimum, and the duality gap "
            "proves nothing. The linear, polynomial and RBF kernels are safe.",
            ConvergenceWarning,
            stacklevel=3,
        )
    if converged:
        return outcome
    stopped = (
        f"The {solution.solver} solver stopped after {solution.n_iter:,} "
        f"steps with a duality gap of {solution.gap:.3g}. Standardise the "
        "features, lower C, or raise max_iter."
    )
    # A gap that large leaves the model free to be no better than a guess.
    is_lost = not abs(solution.gap) <= solution.objective
    if is_lost and n > LARGEST_DENSE and (solver, max_iter) == ("auto", -1):
        raise ValueError(stopped)
    warnings.warn(stopped, ConvergenceWarning, stacklevel=3)
    return outcome


def _curves_upwards(K: KernelMatrix) -> bool:
    """Say whether c·Kc is clearly negative for some c = αy with Σc = 0."""
    block = sample_block(K)
    centred = block - block.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    # Single precision can shift an eigenvalue by up to this much.
    rounding = 1e-7 * len(block) * np.abs(block).max()
    return bool(np.linalg.eigvalsh(centred)[0] < -rounding)


def _run_best(
    problem: DualProblem, tol: float, max_iter: int, verbose: int
) -> Outcome:
    n = len(problem.y)
    X = plane_rows(problem.K)
    equations = n if X is None else min(X.shape)  # in each Newton step
    if equations > SMALL_PROBLEM:
        if max_iter != -1:
            return _run(problem, "smo", tol, max_iter, verbose)
        # By then, the interior-point method would have finished.
        patience = equations**2 // 50 if equations <= LARGEST_DENSE else 10 * n
        outcome = _run(problem, "smo", tol, patience, verbose)
        if outcome.converged:
            return outcome
    with suppress(np.linalg.LinAlgError):  # SMO takes any K
        return _run(problem, "interior-point", tol, max_iter, verbose)
    return _run(problem, "smo", tol, max_iter, verbose)


def _run(
    problem: DualProblem, solver: str, tol: float, max_iter: int, verbose: int
) -> Outcome:
    n = len(problem.y)
    # Targets in tiny units would otherwise pass SMO's test before it starts.
    lead = tol * min(np.abs(problem.p).max(), 1.0)
    if solver == "interior-point":
        return _run_interior_point(problem, tol, lead, max_iter, verbose)
    if solver == "smo":
        steps, limit = smo_steps(problem, lead), max(30_000, 100 * n)
    else:
        problem = problem._replace(K=np.asarray(problem.K))
        steps = _until_gap(problem, ascent_steps(problem), tol**2)
        limit = 30_000
    limit = limit if max_iter == -1 else max_iter
    alpha, n_iter, converged = _last(steps, np.zeros(n), limit, verbose)
    return Outcome(_solution(problem, alpha, n_iter, solver), converged, None)


def _run_interior_point(
    problem: DualProblem, tol: float, lead: float, max_iter: int, verbose: int
) -> Outcome:
    K, y, _, p = problem
    system: KernelSystem | FeatureSystem
    if (X := plane_rows(K)) is not None:
        # Along these axes no feature repeats another, and there are at most
        # as many as there are rows.
        axes = np.linalg.svd(X, full_matrices=False).Vh
        system = FeatureSystem(X @ axes.T, y)
    elif len(y) > LARGEST_DENSE:
        system = FeatureSystem(few_features(K), y)
    else:
        system = KernelSystem(problem)
    start = np.zeros(len(y)), np.zeros(system.n_weights + 1)
    limit = None if max_iter == -1 else max_iter
    steps = newton_steps(problem, system)
    (alpha, model), n_iter, finished = _last(steps, start, limit, verbose)
    if finished and isinstance(system, FeatureSystem):
        alpha = system.sparsest(alpha, problem.C)
    if X is None or not finished:
        solution, w = _solution(problem, alpha, n_iter, "interior-point"), None
    else:
        w = model[:-1] @ axes
        # With w known, all that is left is a problem with no features.
        blank = DotProducts(np.zeros((len(y), 1)))
        problem = problem._replace(K=blank, p=p - y * (X @ w))
        has_free_row = np.any((alpha > 0) & (alpha < problem.C))
        b = float(model[-1]) if has_free_row else offset(problem, alpha)
        dual = float(p @ alpha - w @ w / 2)
        gap = float(w @ w / 2 + primal_objective(problem, alpha, b) - dual)
        solution = DualSolution(alpha, b, dual, gap, n_iter, "interior-point")
        # Neither test below means anything unless w = Σ αᵢyᵢxᵢ.
        error = np.linalg.norm(w - (alpha * y) @ X)
        finished = bool(error <= 1e-6 * np.linalg.norm(alpha @ np.abs(X)))
    # Rounding in a huge K spoils one test, and a huge C the other.
    converged = finished and (
        abs(solution.gap) <= tol * solution.objective
        or _largest_lead(problem, alpha) <= lead
    )
    return Outcome(solution, converged, w)


def _last(
    steps: Iterator[Step], start: Step, limit: int | None, verbose: int
) -> tuple[Step, int, bool]:
    """Return the last step allowed, its number, and whether no more remain."""
    last, count = start, 0
    for step in progress(islice(steps, limit), verbose, "step"):
        last, count = step, count + 1
    return last, count, next(steps, None) is None


def _solution(
    problem: DualProblem, alpha: Floats, n_iter: int, solver: str
) -> DualSolution:
    b, dual = offset(problem, alpha), dual_objective(problem, alpha)
    gap = primal_objective(problem, alpha, b) - dual
    return DualSolution(alpha, b, dual, gap, n_iter, solver)


def _largest_lead(problem: DualProblem, alpha: Floats) -> float:
    """Return the worst breach of the KKT conditions, as SMO measures it."""
    K, y, C, p = problem
    slope = y * p - K @ (alpha * y)
    can_rise = np.where(y > 0, alpha < C, alpha > 0)
    can_fall = np.where(y > 0, alpha > 0, alpha < C)
    return float(slope[can_rise].max() - slope[can_fall].min())


def _until_gap(
    problem: DualProblem, steps: Iterator[Floats], share: float
) -> Iterator[Floats]:
    # Rounding error would never fit within a share of an optimum of 0.
    if constant_suffices(problem):
        return
    for alpha in steps:
        yield alpha
        gap = duality_gap(problem, alpha)
        if gap <= share * dual_objective(problem, alpha):
            return
