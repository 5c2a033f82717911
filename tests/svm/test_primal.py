"""The PyTorch primal reaches the optimum that the dual solvers reach."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import sklearn.svm
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from public_api import PACKAGE
from sklearn.exceptions import ConvergenceWarning

from primer_lib.datasets import load_breast_cancer, make_clouds
from primer_lib.losses import Hinge, SquaredHinge
from primer_lib.svm import (
    classification_problem,
    dual_objective,
    offset,
    smo_steps,
    solve,
)
from primer_lib.svm.primal import (
    hinge,
    minimise,
    objective,
    rounded_hinge,
    solve_primal,
    squared_hinge,
)

BOTH_LOSSES = pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
REFERENCE = {"hinge": Hinge(), "squared_hinge": SquaredHinge()}
CLOUDS = make_clouds(random_state=0)


@st.composite
def problems(draw):
    """Draw (X, y, C): tall or wide, and on a grid if rows are to coincide."""
    n, d = draw(st.integers(2, 25)), draw(st.integers(1, 6))
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    y = np.append([1.0, -1.0], rng.choice([1.0, -1.0], n - 2))
    X = rng.normal(size=(n, d)) + draw(st.sampled_from([0, 1, 3])) * y[:, None]
    if draw(st.booleans()):
        X = X.round()
    return X, y, draw(st.sampled_from([0.01, 0.3, 1.0, 9.0]))


def value(w, b, X, y, C, loss):
    return w @ w / 2 + C * REFERENCE[loss].value(y, X @ w + b).sum()


def dual_problem(X, y, C, loss):
    if loss == "hinge":
        return classification_problem(X @ X.T, y, C)
    return classification_problem(X @ X.T + np.eye(len(y)) / (2 * C), y, np.inf)


def leaf(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize("solver", ["smo", "interior-point"])
@given(problems())
def test_the_hinge_agrees_with_the_dual_solvers(solver, problem):
    X, y, C = problem
    primal = solve_primal(X, y, C, "hinge")
    dual = solve(dual_problem(X, y, C, "hinge"), solver, tol=1e-7)
    assert primal.objective == pytest.approx(dual.objective, rel=2e-6)
    # Each w is within √(2 gap) of the optimum. The offset need not be unique.
    reach = np.sqrt(2 * primal.gap) + np.sqrt(2 * abs(dual.gap))
    assert np.linalg.norm(primal.w - (dual.alpha * y) @ X) <= reach + 1e-7


def test_the_hinge_agrees_with_projected_ascent():
    X, y = CLOUDS
    primal = solve_primal(X, y, 0.1, "hinge")
    dual = solve(dual_problem(X, y, 0.1, "hinge"), "ascent")
    assert primal.objective == pytest.approx(dual.objective, rel=2e-6)
    assert_allclose(primal.w, (dual.alpha * y) @ X, atol=3e-3)


@given(problems())
def test_the_squared_hinge_is_a_hard_margin_with_a_heavier_diagonal(problem):
    X, y, C = problem
    primal = solve_primal(X, y, C, "squared_hinge")
    dual = dual_problem(X, y, C, "squared_hinge")
    *_, alpha = smo_steps(dual, tol=1e-9)
    assert primal.objective == pytest.approx(dual_objective(dual, alpha))
    assert_allclose(primal.w, (alpha * y) @ X, atol=1e-5)
    assert_allclose(primal.b, offset(dual, alpha), atol=1e-5)
    assert_allclose(primal.alpha, alpha, atol=1e-4 * alpha.max())


@BOTH_LOSSES
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(problems(), st.sampled_from([1, 3, 15]))
def test_the_gap_is_a_true_bound_even_far_from_the_end(loss, problem, steps):
    X, y, C = problem
    found = solve_primal(X, y, C, loss, max_iter=steps)
    dual = dual_problem(X, y, C, loss)
    assert found.n_iter <= steps
    assert 0 <= found.alpha.min() <= found.alpha.max() <= dual.C
    assert found.alpha @ y == pytest.approx(0, abs=1e-9)
    P = value(found.w, found.b, X, y, C, loss)
    assert found.objective == pytest.approx(P)
    gap = P - dual_objective(dual, found.alpha)
    assert found.gap == pytest.approx(gap, abs=1e-9)


def test_the_squared_hinge_agrees_with_scikit_learn():
    # A large intercept_scaling all but removes its penalty on the offset.
    theirs = sklearn.svm.LinearSVC(C=9, intercept_scaling=1e3, tol=1e-12)
    theirs.fit(*CLOUDS)
    ours = solve_primal(*CLOUDS, C=9)
    assert_allclose(ours.w, theirs.coef_[0], atol=1e-5)
    assert_allclose(ours.b, theirs.intercept_[0], atol=1e-5)


@pytest.mark.parametrize(
    ("loss", "function"), [("hinge", hinge), ("squared_hinge", squared_hinge)]
)
@given(problems())
def test_autograd_gives_the_gradient_derived_by_hand(loss, function, problem):
    X, y, C = problem
    start = np.linspace(-0.5, 1, X.shape[1])  # some rows land on the corner
    w, b = leaf(start), leaf(0.5)
    P = objective(w, b, torch.tensor(X), torch.tensor(y), C, function)
    P.backward()
    scores = (torch.tensor(X) @ w + b).detach().numpy()
    slopes = C * REFERENCE[loss].gradient(y, scores)
    assert P.item() == pytest.approx(value(start, 0.5, X, y, C, loss))
    assert_allclose(w.grad, start + slopes @ X, atol=1e-9)
    assert_allclose(b.grad, slopes.sum(), atol=1e-9)


@pytest.mark.parametrize("h", [0.01, 0.5, 3])
def test_the_rounded_hinge_is_close_below_and_has_a_ramp_for_a_slope(h):
    grid = np.append(np.linspace(-4, 2, 601), [1, 1 - h])
    margins = leaf(grid)
    rounded = rounded_hinge(margins, h)
    rounded.sum().backward()
    below = (hinge(margins) - rounded).detach()
    assert below.min() == 0
    assert below.max() == pytest.approx(h / 2)
    assert_allclose(-margins.grad, np.clip((1 - grid) / h, 0, 1), atol=1e-12)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_minimise_finds_the_end_of_rosenbrocks_valley_in_any_units(scale):
    u, v = leaf(-1.2), leaf(1.0)
    minimise(lambda: scale * ((1 - u) ** 2 + 100 * (v - u**2) ** 2), [u, v])
    assert_allclose([u.item(), v.item()], 1, atol=1e-7)
    assert u.grad is None


@BOTH_LOSSES
@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e4, 0), (1, 1e6)])
def test_units_and_origin_change_only_the_price(loss, scale, shift):
    X, y = CLOUDS
    plain = solve_primal(X, y, 1, loss)
    rows = scale * X + shift
    moved = solve_primal(rows, y, 1 / scale**2, loss)
    assert_allclose(rows @ moved.w + moved.b, X @ plain.w + plain.b, atol=1e-4)


@BOTH_LOSSES
def test_features_in_mixed_units_converge(loss):
    cancer = load_breast_cancer()
    X, y = cancer.data, np.where(cancer.target == cancer.target[0], 1, -1)
    found = solve_primal(X, y, 0.01, loss)
    lower = dual_objective(dual_problem(X, y, 0.01, loss), found.alpha)
    P = value(found.w, found.b, X, y, 0.01, loss)
    assert lower == pytest.approx(P, rel=2e-6)


def test_with_no_free_support_vector_any_optimal_offset_will_do():
    found = solve_primal([[0], [1], [3], [8]], [-1, -1, 1, 1], 0.01, "hinge")
    assert found.w == pytest.approx([0.1], abs=1e-6)
    assert -1 - 1e-6 <= found.b <= 0.2 + 1e-6


@pytest.mark.parametrize(
    ("loss", "b", "P"), [("hinge", 1, 2), ("squared_hinge", 1 / 3, 8 / 3)]
)
def test_one_point_with_both_labels_leaves_only_the_offset(loss, b, P):
    found = solve_primal([[2, 5]] * 3, [1, 1, -1], 1, loss)
    assert_allclose(found.w, 0, atol=1e-9)
    assert (found.b, found.objective) == pytest.approx((b, P), abs=1e-5)


@BOTH_LOSSES
def test_running_out_of_steps_warns(loss):
    with pytest.warns(ConvergenceWarning, match="after 2 steps.*max_iter"):
        solve_primal(*CLOUDS, 9, loss, max_iter=2)


def test_the_callers_data_and_torch_settings_are_left_alone():
    X, y = (part.copy() for part in CLOUDS)
    with torch.no_grad():
        found = solve_primal(X, y)
        assert not torch.is_grad_enabled()
    assert_array_equal(found.w, solve_primal(*CLOUDS).w)
    assert_array_equal(X, CLOUDS[0])
    assert torch.get_default_dtype() == torch.float32


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": [[np.nan], [1]]}, "NaN"),
        ({"X": [0, 1]}, "X must have shape"),
        ({"y": [0, 1]}, "−1 and \\+1"),
        ({"y": [1, 1]}, "−1 and \\+1"),
        ({"y": ["no", "yes"]}, "−1 and \\+1"),
        ({"y": [-1, 1, 1]}, "inconsistent"),
        ({"C": 0}, "C must"),
        ({"C": np.inf}, "C must"),
        ({"loss": "log"}, "loss must"),
        ({"tol": 0}, "tol must"),
        ({"max_iter": 0}, "max_iter must"),
    ],
)
def test_bad_input_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        solve_primal(**{"X": [[0], [1]], "y": [-1, 1]} | change)


@pytest.mark.parametrize("column", ["w", "y"])
def test_a_column_does_not_broadcast(column):
    X, y = map(torch.tensor, CLOUDS)
    parts = {"w": leaf([1, 0]), "b": leaf(0), "X": X, "y": y}
    parts[column] = parts[column][:, None]
    with pytest.raises(ValueError, match="must have shapes"):
        objective(**parts, C=1, loss=hinge)


def test_a_corner_of_no_width_is_refused():
    with pytest.raises(ValueError, match="h must"):
        rounded_hinge(leaf([0]), 0)


@pytest.mark.parametrize(
    ("w", "cause"),
    [
        (torch.ones((), requires_grad=True), "float64"),
        (torch.ones((), dtype=torch.float64), "requires_grad"),
        (leaf(np.nan), "became nan"),
    ],
)
def test_minimise_names_what_it_cannot_descend(w, cause):
    with pytest.raises(ValueError, match=cause):
        minimise(partial(torch.square, w), [w])


def test_without_torch_the_dual_works_and_the_primal_names_the_extra():
    script = (
        "from primer_lib.svm import SVC\n"
        "print(SVC().fit([[0], [1]], [3, 8]).predict([[1]]))\n"
        "import sys; assert 'torch' not in sys.modules\n"
        "sys.modules['torch'] = None\n"  # as if it were not installed
        "import primer_lib.svm.primal"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        cwd=PACKAGE.parent,
    )
    assert run.stdout == "[8]\n"
    assert "'torch' extra" in run.stderr
