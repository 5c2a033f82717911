"""The interior-point method in w and b, which takes any number of rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning

from primer_lib.kernels import linear_kernel
from primer_lib.svm import SVC, SVR
from tests.svm.dual_problems import PRICES, SEEDS


def noisy(n, d, seed=0):
    """Return rows, and a target that is linear in them but for noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, X @ rng.normal(size=d) / np.sqrt(d) + rng.normal(0, 0.5, n)


def assert_optimal(model, X, y):
    """Check the KKT conditions, from the public attributes alone."""
    c = np.zeros(len(X))
    c[model.support_] = model.dual_coef_[0]
    if isinstance(model, SVC):
        C, signs = model.C, np.where(y == model.classes_[1], 1, -1)
        beyond = 1 - signs * model.decision_function(X)
    else:
        C, residuals = model.C_, y - model.predict(X)
        beyond = (np.abs(residuals) - model.epsilon_) / y.std()
        signs = np.sign(residuals)
    alpha = c * signs
    assert 0 <= alpha.min() <= alpha.max() <= C
    assert beyond[alpha < C].max(initial=0) < 1e-6
    assert beyond[alpha > 0].min(initial=0) > -1e-6
    assert np.sum((alpha > 0) & (alpha < C)) <= X.shape[1] + 1
    assert abs(c.sum()) <= 1e-9 * alpha.sum()
    centred = X - X.mean(axis=0)
    error = np.linalg.norm(model.coef_[0] - c @ centred)
    assert error <= 1e-9 * np.linalg.norm(alpha @ np.abs(centred))


def test_4001_rows_with_an_income_among_them():
    X, y = make_classification(6001, 20, n_informative=10, random_state=0)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    X[:, 0] = 50_000 + 20_000 * X[:, 0]
    model = SVC(kernel="linear").fit(X[:4001], y[:4001])
    assert model.score(X[4001:], y[4001:]) == 0.7185
    assert model.dual_objective_[0] == pytest.approx(2654.55, abs=0.005)
    assert model.n_iter_[0] < 30
    assert_optimal(model, X[:4001], y[:4001])


AWKWARD = {
    "one large column": lambda X: X * [1e8, 1, 1],
    "all large": lambda X: X * 1e6,
    "a large offset": lambda X: X + np.array([1.7e9, 2020, 0]),
    "repeated rows": np.round,
    "repeated columns": lambda X: 1e4 * np.column_stack([X, 2 * X[:, 0]]),
    "a constant column": lambda X: np.column_stack([X, np.full(len(X), 0.1)]),
}


@pytest.mark.parametrize("machine", [SVC, SVR])
@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_awkward_columns_past_the_dense_limit(machine, change):
    X, y = noisy(4_100, 3)
    X, y = change(X), y > 0 if machine is SVC else 1e5 * y + 2e5
    assert_optimal(machine(kernel="linear").fit(X, y), X, y)


@pytest.mark.parametrize("machine", [SVC, SVR])
@pytest.mark.parametrize(("n", "d"), [(4_100, 5), (30, 200)])
@pytest.mark.parametrize("C", [1e-6, 1e6, 1e12])
def test_an_extreme_price_on_tall_and_wide_tables(machine, n, d, C):
    X, y = noisy(n, d)
    y = y > 0 if machine is SVC else y
    assert_optimal(machine(kernel="linear", C=C).fit(X, y), X, y)


def test_when_the_best_plane_is_flat_few_rows_support_it():
    X, _ = noisy(2_000, 3)
    y = np.arange(2_000) % 10 == 0
    model = SVC(kernel="linear").fit(X, y)
    assert_allclose(model.coef_, 0, atol=1e-9)
    assert len(model.support_) <= 2 * y.sum() + 4
    assert_optimal(model, X, y)


def test_each_pair_of_many_classes_gets_its_own_optimum():
    X, target = noisy(6_300, 3)
    X, y = X * [2e4, 1, 1], target.argsort().argsort() // 2_100
    model = SVC(kernel="linear").fit(X, y)
    for machine, absent in enumerate([2, 1, 0]):
        rows = y != absent
        pair = SVC(kernel="linear").fit(X[rows], y[rows])
        assert_optimal(pair, X[rows], y[rows])
        assert_allclose(model.coef_[machine], pair.coef_[0], rtol=1e-6)
        assert_allclose(model.intercept_[machine], pair.intercept_, atol=1e-6)


@pytest.mark.parametrize("machine", [SVC, SVR])
@given(SEEDS, st.integers(4, 30), st.integers(1, 8), PRICES, st.booleans())
def test_both_forms_of_the_newton_step_agree(machine, seed, n, d, C, on_grid):
    X, y = noisy(n, d, seed)
    X, y = (
        X.round() if on_grid else X,
        y > np.median(y) if machine is SVC else y,
    )
    by_features = machine(kernel="linear", C=C).fit(X, y)
    by_rows = machine(kernel=lambda A, B: linear_kernel(A, B), C=C).fit(X, y)
    w = by_rows.dual_coef_ @ by_rows.support_vectors_
    assert_allclose(by_features.coef_, w, atol=1e-5)
    assert_allclose(by_features.dual_objective_, by_rows.dual_objective_)
    assert_optimal(by_features, X, y)


class TestPastTheDenseLimit:
    """The limit is lowered, so that SMO does not take long to stall."""

    X = noisy(240, 2)[0] + [6, 3]
    y = np.hypot(*(X - [6, 3]).T) + noisy(240, 1, seed=1)[1] / 3 > 1.1

    @pytest.fixture
    def lower_limit(self, monkeypatch):
        return lambda: monkeypatch.setattr(
            "primer_lib.svm._solve.LARGEST_DENSE", 220
        )

    @pytest.mark.parametrize("machine", [SVC, SVR])
    def test_a_cubic_that_stalls_smo_is_solved(self, machine, lower_limit):
        settings = {"kernel": "poly", "gamma": 3}
        dense = machine(solver="interior-point", **settings).fit(self.X, self.y)
        lower_limit()
        model = machine(**settings).fit(self.X, self.y)
        assert_allclose(model.dual_objective_, dense.dual_objective_, rtol=1e-6)
        assert_array_equal(model.support_, dense.support_)

    def test_a_fit_that_no_solver_can_finish_is_refused(self, lower_limit):
        lower_limit()
        model = SVC(kernel="poly", gamma=1e6)
        with pytest.raises(ValueError, match="Standardise the features"):
            model.fit(self.X, self.y)
        with pytest.warns(ConvergenceWarning, match="after 9 steps"):
            model.set_params(max_iter=9).fit(self.X, self.y)

    @pytest.mark.parametrize(
        "kernel", ["sigmoid", lambda X, Z: -np.abs(X[:, :1] - Z[:, 0])]
    )
    def test_an_indefinite_kernel_is_refused(self, kernel, lower_limit):
        lower_limit()
        model = SVC(kernel=kernel, solver="interior-point")
        with pytest.raises(ValueError, match=r"positive semidefinite.*smo"):
            model.fit(self.X, self.y)
