"""Awkward problems end with the right answer, or a warning that says why."""

from itertools import product

import numpy as np
import pytest
import sklearn.svm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from primer_lib.datasets import load_iris, load_penguins
from primer_lib.model_selection import KFold, StratifiedKFold
from primer_lib.svm import SVC, SVR, solve
from tests.svm.dual_problems import assert_kkt, problems

EACH_SOLVER = pytest.mark.parametrize(
    "solver", ["auto", "smo", "interior-point", "ascent"]
)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def quadrants(n):
    X = np.random.default_rng(0).normal(size=(n, 2))
    return X, X[:, 0] * X[:, 1] > 0


def test_the_cubic_on_unscaled_iris_reaches_its_optimum():
    iris = load_iris()
    rows = 50 + np.random.RandomState(0).permutation(100)[:90]
    model = SVC(kernel="poly", gamma=10)
    model.fit(iris.data[rows, :2], iris.target[rows])
    assert model.dual_objective_[0] == pytest.approx(55.849, abs=5e-4)
    assert abs(model.duality_gap_[0]) < 1e-3
    assert model.n_iter_[0] < 40


@EACH_SOLVER
def test_with_no_free_support_vector_the_offset_is_the_middle_one(solver):
    model = SVC(kernel="linear", C=0.01, solver=solver)
    model.fit(column(0, 1, 3, 8), [0, 0, 1, 1])
    assert_allclose(model.coef_, [[0.1]])
    assert_allclose(model.intercept_, [-0.4])
    assert "on margin" not in model.roles_


@EACH_SOLVER
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("y", "epsilon", "middle"),
    [
        ([1, 2, 6], 5, 3.5),
        ([3, 3, 3], 0, 3),
        ([0.1, 0.2, 0.7], 0.3, 0.4),
        ([0, 0, -1, -1, 1, 0, -1], 1, 0),
    ],
)
def test_a_tube_that_holds_every_row_has_no_support_vector(
    solver, kernel, y, epsilon, middle
):
    model = SVR(kernel=kernel, epsilon=epsilon, solver=solver)
    model.fit(column(*range(len(y))), y)
    assert model.support_vectors_.shape == (0, 1)
    assert_allclose(model.predict(column(-4, 9)), middle)
    assert set(model.roles_) == {"inside"}


@EACH_SOLVER
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("y", "score"), [([0, 1], 0), ([0, 1, 1], 1)])
def test_one_point_with_both_labels_follows_the_majority(
    solver, kernel, y, score
):
    model = SVC(kernel=kernel, solver=solver).fit(np.ones((len(y), 1)), y)
    assert_allclose(model.decision_function([[1], [9]]), score, atol=1e-6)
    assert_allclose(model.dual_objective_, 2, rtol=1e-6)


@pytest.mark.parametrize("solver", ["smo", "interior-point"])
@pytest.mark.parametrize("C", [10, 1e6, 1e9])
def test_twins_with_opposite_labels_pay_in_full_and_cancel(solver, C):
    model = SVC(C=C, solver=solver).fit(column(0, 1, 1, 2), [0, 0, 1, 1])
    assert_array_equal(model.dual_coef_[0, 1:3], [-C, C])
    scores = model.decision_function(column(0, 1, 2))
    assert_allclose(scores, [-1, 0, 1], atol=1e-3)


@pytest.mark.parametrize("machine", [SVC, SVR])
@pytest.mark.parametrize("kernel", ["sigmoid", lambda X, Z: -X @ Z.T])
@pytest.mark.parametrize(
    ("solver", "n"), [("auto", 40), ("auto", 600), ("smo", 40), ("ascent", 40)]
)
def test_an_indefinite_kernel_warns(machine, kernel, solver, n):
    model = machine(kernel=kernel, gamma=2, solver=solver)
    with pytest.warns(ConvergenceWarning, match="not positive semidefinite"):
        model.fit(*quadrants(n))
    assert model.dual_objective_[0] > 0


def test_the_interior_point_method_refuses_an_indefinite_kernel():
    model = SVC(kernel="sigmoid", gamma=2, solver="interior-point")
    with pytest.raises(ValueError, match=r"positive semidefinite.*smo"):
        model.fit(*quadrants(40))


@pytest.mark.parametrize(
    ("solver", "most_steps"), [("auto", 101), ("smo", 30_000)]
)
def test_a_cubic_too_large_for_floats_gives_up_and_warns(solver, most_steps):
    model = SVC(kernel="poly", gamma=1, solver=solver)
    with pytest.warns(ConvergenceWarning, match="Standardise the features"):
        model.fit(column(100, 200, 300, 400), [0, 1, 0, 1])
    assert model.n_iter_[0] <= most_steps


@pytest.mark.parametrize(
    ("per_mm", "per_gram"), list(product([1, 0.1, 1e-3], [1e3, 1, 1e-3]))
)
def test_penguins_in_any_units_reach_the_optimum(per_mm, per_gram):
    # Mass swamps bill length, and many masses repeat: α is far from unique.
    penguins = load_penguins()
    X = penguins.columns("bill_length_mm", "body_mass_g") * [per_mm, per_gram]
    y = penguins.target
    for folds in (StratifiedKFold(5), KFold(5, shuffle=True, random_state=0)):
        for train, test in folds.split(X, y):
            ours = SVC().fit(X[train], y[train])
            gamma = 1 / X[train].var(axis=0).sum()
            theirs = sklearn.svm.SVC(gamma=gamma, tol=1e-6, break_ties=True)
            theirs.fit(X[train], y[train])
            assert np.all(ours.duality_gap_ < 1e-3 * ours.dual_objective_)
            assert_array_equal(ours.predict(X[test]), theirs.predict(X[test]))


def test_a_plane_through_unscaled_penguins_reaches_the_optimum():
    penguins = load_penguins()
    model = SVC(kernel="linear").fit(penguins.data, penguins.target)
    assert_allclose(model.duality_gap_, 0, atol=1e-6)


@given(problems(prices=st.sampled_from([1e-12, 1e-9, 1e-6, 1e4])))
def test_an_extreme_price_still_meets_the_kkt_conditions(problem):
    solution = solve(problem)
    assert_kkt(problem, solution.alpha, solution.b, tol=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("unit", "shift"), [(1e-9, 0), (1e9, 0), (1, 1.7e9)])
def test_the_units_and_origin_of_x_do_not_matter(kernel, unit, shift):
    X, _ = quadrants(40)
    y, moved = X[:, 0] > X[:, 1] ** 2, unit * X + shift
    plain = SVC(kernel=kernel).fit(X, y)
    # A plane's ‖w‖² has units, and C must share them.
    C = unit**-2 if kernel == "linear" else 1
    model = SVC(kernel=kernel, C=C).fit(moved, y)
    assert_allclose(
        model.decision_function(moved), plain.decision_function(X), atol=1e-5
    )


@pytest.mark.parametrize("solver", ["smo", "interior-point"])
@pytest.mark.parametrize(("unit", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_the_units_and_origin_of_y_do_not_matter(solver, unit, shift):
    X, _ = quadrants(40)
    model = SVR(C=unit, epsilon=0.1 * unit, solver=solver)
    predictions = model.fit(X, unit * X[:, 0] + shift).predict(X)
    plain = SVR(C=1, epsilon=0.1).fit(X, X[:, 0]).predict(X)
    assert_allclose((predictions - shift) / unit, plain, atol=5e-3)


@pytest.mark.parametrize("settings", [{}, {"kernel": "poly", "gamma": 1}])
def test_overflow_is_named(settings):
    with pytest.raises(ValueError, match="Rescale X"):
        SVC(**settings).fit(column(1e200, -1e200), [0, 1])
