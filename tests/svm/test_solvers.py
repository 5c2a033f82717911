"""The three solvers reach the same optimum, and the gap certifies it."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from primer_lib.datasets import make_clouds
from primer_lib.kernels import linear_kernel, rbf_kernel
from primer_lib.svm import (
    ascent_steps,
    classification_problem,
    dual_objective,
    duality_gap,
    interior_point_steps,
    offset,
    point_roles,
    primal_objective,
    project,
    regression_problem,
    smo_steps,
    solve,
)
from tests.svm.dual_problems import (
    SEEDS,
    assert_feasible,
    assert_kkt,
    problems,
    scores,
)

EACH_SOLVER = pytest.mark.parametrize(
    "solver", ["smo", "interior-point", "ascent"]
)
# Ascent needs about as many steps as the problem's condition number.
GENTLE = problems(st.just(rbf_kernel), st.sampled_from([0.01, 0.3, 1.0]))


def clouds(C=1.0):
    X, y = make_clouds(random_state=0)
    return classification_problem(rbf_kernel(X), y, C)


def random_signs(rng, n):
    return np.append([1.0, -1.0], rng.choice([1.0, -1.0], n - 2))


@given(
    SEEDS,
    st.integers(2, 30),
    st.sampled_from([0.1, 1, 10, np.inf]),
    st.sampled_from([1e-12, 1, 1e12]),
)
def test_the_projection_is_feasible_and_no_move_comes_nearer(seed, n, C, unit):
    rng = np.random.default_rng(seed)
    y, v, C = random_signs(rng, n), unit * rng.normal(size=n), unit * C
    alpha = project(v, y, C)
    assert 0 <= alpha.min() <= alpha.max() <= C
    assert abs(alpha @ y) <= 1e-13 * unit
    # Every feasible move is a sum of moves that raise one αy and lower one.
    pull, near = y * (v - alpha), 1e-13 * unit
    above_zero, below_C = alpha > near, alpha < C - near
    can_rise = np.where(y > 0, below_C, above_zero)
    can_fall = np.where(y > 0, above_zero, below_C)
    assert pull[can_rise].max() <= pull[can_fall].min() + near
    assert_allclose(project(alpha, y, C), alpha, atol=near)


@pytest.mark.parametrize(
    ("v", "nearest"),
    [
        ([3, 0.2, 0], [1, 0, 1]),
        ([0.5, 0.4, 0.3], [0.3, 0.2, 0.5]),
        ([0, 0, 0], [0, 0, 0]),
        ([-1, -2, -3], [0, 0, 0]),
    ],
)
def test_projections_worked_by_hand(v, nearest):
    alpha = project(np.array(v, float), np.array([1.0, 1, -1]), 1)
    assert_allclose(alpha, nearest, atol=1e-14)


@pytest.mark.parametrize("solver", ["smo", "interior-point"])
@given(problem=problems())
def test_solutions_meet_the_kkt_conditions(solver, problem):
    solution = solve(problem, solver, tol=1e-6)
    assert_kkt(problem, solution.alpha, solution.b, tol=1e-6)


@given(GENTLE)
def test_the_three_solvers_agree(problem):
    best = solve(problem, "interior-point")
    for solver, tol in [("smo", 1e-8), ("ascent", 1e-3)]:
        other = solve(problem, solver, tol=tol)
        assert_feasible(problem, other.alpha)
        assert other.objective == pytest.approx(best.objective, rel=1e-6)
        # D falls by at least ½‖w − w*‖², and k(x, x) = 1.
        distance = np.sqrt(2e-6 * best.objective) + 1e-9
        assert_allclose(
            scores(problem, other.alpha),
            scores(problem, best.alpha),
            atol=distance,
        )


def test_ascent_meets_the_kkt_conditions():
    problem = clouds()
    solution = solve(problem, "ascent", tol=1e-4)
    assert_kkt(problem, solution.alpha, solution.b, tol=1e-4)


@pytest.mark.parametrize("steps", [ascent_steps, smo_steps])
@given(problem=problems())
def test_every_step_is_feasible_and_none_lowers_the_dual(steps, problem):
    last = 0.0
    for alpha in list(islice(steps(problem), 15)):
        assert_feasible(problem, alpha)
        dual = dual_objective(problem, alpha)
        assert dual >= last - 1e-11
        last = dual


@given(problems(), SEEDS)
def test_the_optimum_lies_between_any_dual_and_any_primal(problem, seed):
    rng = np.random.default_rng(seed)
    _, y, C, _ = problem
    alpha = project(rng.uniform(0, C, len(y)), y, C)
    optimum = solve(problem).objective
    dual = dual_objective(problem, alpha)
    assert dual - 1e-9 <= optimum <= dual + duality_gap(problem, alpha) + 1e-9
    assert optimum <= primal_objective(problem, alpha, rng.normal()) + 1e-9


@EACH_SOLVER
@pytest.mark.parametrize(
    ("C", "alpha", "optimum"), [(10, 0.5, 0.5), (0.25, 0.25, 0.375)]
)
def test_two_points_worked_by_hand(solver, C, alpha, optimum):
    problem = classification_problem(linear_kernel([[1], [3]]), [-1, 1], C)
    solution = solve(problem, solver, tol=1e-6)
    assert_allclose(solution.alpha, alpha, rtol=1e-6)
    assert solution.b == pytest.approx(-4 * alpha)
    assert solution.objective == pytest.approx(optimum)
    assert solution.gap == pytest.approx(0, abs=1e-9)
    assert solution.solver == solver


def test_smo_steps_solve_a_hard_margin():
    K = linear_kernel([[0], [1], [3], [8]])
    problem = classification_problem(K, [-1, -1, 1, 1], np.inf)
    assert duality_gap(problem, np.zeros(4)) == np.inf
    *_, alpha = smo_steps(problem, tol=1e-12)
    assert_allclose(alpha, [0, 0.5, 0.5, 0], atol=1e-12)
    assert offset(problem, alpha) == pytest.approx(-2)


def test_smo_steps_go_on_from_a_start():
    problem = clouds()
    first, *_, whole = smo_steps(problem, tol=1e-9)
    *_, resumed = smo_steps(problem, tol=1e-9, start=first)
    assert_allclose(resumed, whole, atol=1e-6)
    assert list(smo_steps(problem, start=whole)) == []


def test_the_interior_point_method_ends_exactly_on_the_bounds():
    problem = clouds()
    *inside, last = interior_point_steps(problem)
    assert all(alpha.min() > 0 for alpha in inside)
    smo = solve(problem, "smo", tol=1e-10).alpha
    assert_array_equal(last == 0, smo == 0)
    assert_array_equal(last == 1, smo == 1)


def test_each_role():
    roles = point_roles(np.array([0, 1, 2, 2]), np.array([3, 1, 0.5, -1]), 2)
    assert list(roles) == ["outside", "on margin", "inside", "misclassified"]


@pytest.mark.parametrize(
    ("n", "degree", "solver"),
    [
        (200, 1, "smo"),
        (201, 1, "smo"),
        (200, 3, "interior-point"),
        (201, 3, "interior-point"),
    ],
)
def test_auto_takes_smo_unless_it_would_stall(n, degree, solver):
    rng = np.random.default_rng(0)
    X, y = rng.normal(5, size=(n, 2)), random_signs(rng, n)
    K = rbf_kernel(X) if degree == 1 else linear_kernel(X) ** degree
    assert solve(classification_problem(K, y, 1)).solver == solver


@EACH_SOLVER
@pytest.mark.parametrize("steps", [0, 2])
def test_running_out_of_steps_warns(solver, steps):
    with pytest.warns(ConvergenceWarning, match=f"{solver} .* {steps} steps"):
        solution = solve(clouds(), solver, max_iter=steps)
    assert solution.n_iter == steps
    assert solution.gap > 1


def test_finishing_on_the_last_step_allowed_does_not_warn():
    free = solve(clouds(), "smo")
    limited = solve(clouds(), "smo", max_iter=free.n_iter)
    assert_array_equal(limited.alpha, free.alpha)


@pytest.mark.parametrize(
    ("solver", "limit"),
    [("interior-point", "at most 4 features"), ("ascent", "at most 4,000")],
)
def test_a_dense_solver_refuses_a_large_problem(solver, limit, monkeypatch):
    monkeypatch.setattr("primer_lib.svm._matrices.LARGEST_FACTOR", 10_000)
    problem = regression_problem(np.eye(2_001), np.arange(2_001), 1, 0.1)
    with pytest.raises(ValueError, match=f"{limit}.*smo"):
        solve(problem, solver)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"K": np.ones((2, 3))}, "square"),
        ({"K": np.ones((0, 0))}, "empty"),
        ({"K": [[1, np.nan], [np.nan, 1]]}, "NaN"),
        ({"K": [[1, 0], [1, 1]]}, "symmetric"),
        ({"y": [0, 1]}, r"−1 and \+1"),
        ({"y": [1, 1]}, "both"),
        ({"y": [-1, 1, 1]}, "one for each row"),
        ({"C": 0}, "C"),
        ({"C": np.inf}, "C"),
    ],
)
def test_a_bad_problem_is_named(change, cause):
    arguments = {"K": np.eye(2), "y": [-1, 1], "C": 1} | change
    with pytest.raises(ValueError, match=cause):
        solve(classification_problem(**arguments))
