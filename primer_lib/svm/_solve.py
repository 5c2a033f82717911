"""Run a solver to its end, and say so if that is short of the optimum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from primer_lib import _validation as valid
from primer_lib._sklearn import ConvergenceWarning
from primer_lib._training import Step, progress, progress_bar
from primer_lib._typing import Floats
from primer_lib._validation import checked, warn
from primer_lib.kernels import linear_kernel
from primer_lib.svm._dual import (
    DualProblem,
    ascent_steps,
    constant_suffices,
    dual_objective,
    duality_gap,
    largest_lead,
    movable_slopes,
    offset,
    primal_objective,
    smo_steps,
)
from primer_lib.svm._interior_point import (
    FeatureSystem,
    KernelSystem,
    newton_steps,
    on_margins,
)
from primer_lib.svm._matrices import (
    KernelMatrix,
    LazyMatrix,
    block,
    few_features,
    plane_rows,
    sample_rows,
    undoubled,
)

SOLVERS = ("auto", "smo", "interior-point", "ascent")
# Sizes in multipliers. A dense solver holds the whole of K.
SMALL_PROBLEM = 200
LARGEST_STORED = 1_000
LARGEST_DENSE = 4_000
# An SMO step moves α by about 1/K, so it needs more of them as C·K grows.
LARGEST_QUICK_PRICE = 10_000
# A working set has the worst rows of each kind, and the latest free ones.
WORST_ROWS, KEPT_ROWS = 200, 300
# The other rows will move too, so a set's lead is only cut to this share.
LEAD_LEFT = 0.15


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


@checked(solver=SOLVERS, tol="(0, inf)", max_iter="-1, 0, ...")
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
        solver: "smo", "interior-point", "ascent" or "auto". That tries SMO,
            and turns to the interior-point method if SMO stalls, as it would
            on a small problem whose C times Kᵢᵢ passes 10⁴. Up to 200
            multipliers the answer is exact. Above that, the linear kernel of
            `SVC` or `SVR`, on up to 200 features, goes straight to the
            interior-point method. Past 4,000 multipliers ascent is refused, and
            the interior-point method needs a K of low rank. If no solver comes
            near the optimum there, "auto" raises an error, unless `max_iter`
            is given.
        tol: SMO stops when the KKT conditions hold to within this, or
            within this share of the largest margin p if that is below 1;
            "auto" ignores it up to 200 multipliers, which it solves exactly.
            Ascent stops when the duality gap is tol² of the objective. The
            interior-point method goes as far as rounding allows, and warns
            unless it passes SMO's test or the gap is tol of the objective.
        max_iter: The most steps, or −1 for a limit that suits the solver.
    """
    valid.number("C", problem.C, "(0, inf)")
    solution = solve_fully(problem, solver, tol, max_iter, verbose=0).solution
    warn_if_indefinite(problem.K)
    return solution


def solve_fully(
    problem: DualProblem, solver: str, tol: float, max_iter: int, verbose: int
) -> Outcome:
    """Do the work of `solve`, and keep what an estimator needs besides."""
    n = len(problem.y)
    if solver == "ascent" and n > LARGEST_DENSE:
        raise ValueError(
            f"The ascent solver takes at most {LARGEST_DENSE:,} multipliers, "
            f"and this problem has {n:,}. Use solver='smo'."
        )
    outcome: Outcome | None
    if solver != "auto":
        outcome = _run(problem, solver, tol, max_iter, verbose)
    else:
        outcome = _try_smo(problem, tol, max_iter, verbose)
        with suppress(np.linalg.LinAlgError):
            outcome = outcome or _run(
                problem, "interior-point", tol, max_iter, verbose
            )
        # SMO takes any K, even one that is not positive semidefinite.
        outcome = outcome or _run(problem, "smo", tol, max_iter, verbose)
    solution, converged, _ = outcome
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
    warn(stopped, ConvergenceWarning)
    return outcome


def warn_if_indefinite(K: KernelMatrix) -> None:
    """Warn if c·Kc is clearly negative for some c = αy with Σc = 0."""
    sample = block(K, sample_rows(K))
    centred = sample - sample.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    # Single precision can shift an eigenvalue by up to this much.
    rounding = 1e-7 * len(sample) * np.abs(sample).max()
    try:
        np.linalg.cholesky(centred + (rounding or 1.0) * np.eye(len(sample)))
    except np.linalg.LinAlgError:
        warn(
            "The kernel is not positive semidefinite on these rows, so the "
            "solver may have stopped at a local optimum, and the duality gap "
            "proves nothing. The linear, polynomial and RBF kernels are safe.",
            ConvergenceWarning,
        )


def _try_smo(
    problem: DualProblem, tol: float, max_iter: int, verbose: int
) -> Outcome | None:
    """Return SMO's answer, or None if Newton's method is the quicker way."""
    K, y, C, p = problem
    n, X = len(y), plane_rows(K)
    if n > SMALL_PROBLEM:
        equations = n if X is None else min(X.shape)  # in each Newton step
        if equations <= SMALL_PROBLEM:
            return None
        # By then, the interior-point method would have finished.
        patience = equations**2 // 50 if equations <= LARGEST_DENSE else 10 * n
        limit = patience if max_iter == -1 else max_iter
        outcome = _run(problem, "smo", tol, limit, verbose)
        return outcome if outcome.converged or max_iter != -1 else None
    if C * K.diagonal().max() > LARGEST_QUICK_PRICE:
        return None
    # A small problem is solved exactly. SMO finds which rows are free, and
    # linear equations then put those on their margins.
    unit, patience = np.abs(p).max(), 500 + 3 * n
    limit = patience if max_iter == -1 else min(patience, max_iter)
    alpha, n_iter, _ = _smo(problem, 1e-5 * unit, limit, verbose)
    b = np.array([offset(problem, alpha)])
    try:
        alpha, _ = on_margins(problem, KernelSystem(problem), alpha, b)
    except np.linalg.LinAlgError:
        return None
    is_balanced = abs(alpha @ y) <= 1e-12 * alpha.sum()
    is_exact = is_balanced and largest_lead(problem, alpha) <= 1e-11 * unit
    # Copies of a row can all be free. A plane needs only d + 1 of them.
    most_free = n if X is None else X.shape[1] + 1
    if is_exact and np.sum((alpha > 0) & (alpha < C)) <= most_free:
        return Outcome(_solution(problem, alpha, n_iter, "smo"), True, None)
    return None


def _run(
    problem: DualProblem, solver: str, tol: float, max_iter: int, verbose: int
) -> Outcome:
    n = len(problem.y)
    # Targets in tiny units would otherwise pass SMO's test before it starts.
    lead = tol * min(np.abs(problem.p).max(), 1.0)
    if solver == "interior-point":
        return _run_interior_point(problem, tol, lead, max_iter, verbose)
    if solver == "smo":
        limit = max(30_000, 100 * n) if max_iter == -1 else max_iter
        alpha, n_iter, converged = _smo(problem, lead, limit, verbose)
    else:
        limit = 30_000 if max_iter == -1 else max_iter
        steps = _ascend_until_gap(problem, tol**2)
        alpha, n_iter, converged = last_step(steps, np.zeros(n), limit, verbose)
    return Outcome(_solution(problem, alpha, n_iter, solver), converged, None)


def _smo(
    problem: DualProblem, tol: float, limit: int, verbose: int
) -> tuple[Floats, int, bool]:
    K, n = problem.K, len(problem.y)
    if n <= LARGEST_STORED:
        problem = problem._replace(K=np.asarray(K))
    elif type(undoubled(K)) is LazyMatrix:  # it keeps none of its rows
        return _smo_by_working_sets(problem, tol, limit, verbose)
    return last_step(smo_steps(problem, tol), np.zeros(n), limit, verbose)


def _smo_by_working_sets(
    problem: DualProblem, tol: float, limit: int, verbose: int
) -> tuple[Floats, int, bool]:
    """Return α, the number of steps, and whether they were enough.

    Each round runs `smo_steps` on the few rows that most need to move, with
    the other multipliers fixed. So K is never stored, and is made in blocks.
    """
    K, y, C, _ = problem
    alpha, n_iter, kept = np.zeros(len(y)), 0, np.arange(0)
    with progress_bar(None, verbose, "step") as advance:
        while True:
            slope, rising, falling = movable_slopes(problem, alpha)
            lead = rising.max() - falling.min()
            if lead <= tol:
                return alpha, n_iter, True
            highest = np.argpartition(-rising, WORST_ROWS)[:WORST_ROWS]
            lowest = np.argpartition(falling, WORST_ROWS)[:WORST_ROWS]
            listed = [*highest.tolist(), *lowest.tolist(), *kept.tolist()]
            rows = np.array(list(dict.fromkeys(listed)))
            # These margins give each row the slope that it has in the whole.
            K_set, y_set, start = block(K, rows), y[rows], alpha[rows]
            p_set = y_set * (slope[rows] + K_set @ (start * y_set))
            part = DualProblem(K_set, y_set, C, p_set)
            goal = max(LEAD_LEFT * lead, 0.9 * tol)
            steps, end = smo_steps(part, goal, start), start
            for step in islice(steps, limit - n_iter):
                end, n_iter = step, n_iter + 1
                advance()
            if end is start:
                return alpha, n_iter, False
            alpha[rows] = end
            # Without these, successive sets would undo each other's work.
            kept = rows[(end > 0) & (end < C)][:KEPT_ROWS]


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
    (alpha, model), n_iter, finished = last_step(steps, start, limit, verbose)
    if finished and isinstance(system, FeatureSystem):
        alpha = system.sparsest(alpha, problem.C)
    if X is None or not finished:
        solution, w = _solution(problem, alpha, n_iter, "interior-point"), None
    else:
        w = model[:-1] @ axes
        # With w known, all that is left is a problem with no features.
        blank = LazyMatrix(linear_kernel, np.zeros((len(y), 1)))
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
        or largest_lead(problem, alpha) <= lead
    )
    return Outcome(solution, converged, w)


def last_step(
    steps: Iterator[Step], start: Step, limit: int | None, verbose: int = 0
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


def _ascend_until_gap(problem: DualProblem, share: float) -> Iterator[Floats]:
    # Rounding error would never fit within a share of an optimum of 0.
    if constant_suffices(problem):
        return
    problem = problem._replace(K=np.asarray(problem.K))
    for alpha in ascent_steps(problem):
        yield alpha
        gap = duality_gap(problem, alpha)
        if gap <= share * dual_objective(problem, alpha):
            return
