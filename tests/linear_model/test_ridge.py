"""Ridge regression, against exact arithmetic and scikit-learn."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import sklearn.linear_model
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.linear_model import LinearRegression, Ridge, ridge_solution

LINE = np.arange(4.0)[:, None]


def exact_ridge(X, y, alpha):
    """Solve the centred ridge equations in fractions, with no rounding."""
    X, y = (np.vectorize(Fraction)(np.asarray(a, float)) for a in (X, y))
    X, y = X - X.sum(axis=0) / len(X), y - y.sum() / len(y)
    d = X.shape[1]
    penalty = Fraction(alpha) * np.eye(d, dtype=object)
    system = np.column_stack([X.T @ X + penalty, X.T @ y])
    for j in range(d):
        pivot_row = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot_row)
        system[j] = pivot_row
    return system[:, -1].astype(float)


def random_problem(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + 3, rng.normal(size=n) + 5


@pytest.mark.parametrize("shape", [(40, 6), (6, 6), (6, 40), (1, 3)], ids=str)
@pytest.mark.parametrize("alpha", [0.01, 1, 1000])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_agrees_with_scikit_learn(shape, alpha, fit_intercept):
    X, y = random_problem(*shape)
    ours = Ridge(alpha, fit_intercept=fit_intercept).fit(X, y)
    theirs = sklearn.linear_model.Ridge(alpha, fit_intercept=fit_intercept)
    theirs.fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-8, atol=1e-12)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


@given(
    n=st.integers(2, 9),
    d=st.integers(1, 8),
    power=st.integers(-40, 30),
    decades=st.sampled_from([0, 3, 8]),
    repeat_a_column=st.booleans(),
    seed=st.integers(0, 10_000),
)
def test_agrees_with_exact_arithmetic(
    n, d, power, decades, repeat_a_column, seed
):
    X, y = random_problem(n, d, seed)
    X *= 10 ** np.random.default_rng(seed).uniform(-decades, decades, size=d)
    if repeat_a_column:
        X = np.column_stack([X, -2 * X[:, 0]])
    w = Ridge(10.0**power).fit(X, y).coef_
    assert_allclose(w, exact_ridge(X, y, 10.0**power), rtol=1e-6)


@pytest.mark.parametrize("alpha", [1e-12, 1e-16, 1e-24])
def test_a_tiny_alpha_on_ill_conditioned_columns(alpha):
    x = np.linspace(0, 1, 25)
    X, y = x[:, None] ** np.arange(1, 13), np.cos(20 * x)
    exact = exact_ridge(X, y, alpha)
    assert_allclose(Ridge(alpha).fit(X, y).coef_, exact, rtol=1e-6)

    centred = X - X.mean(axis=0)
    gram = centred.T @ centred + alpha * np.eye(12)
    textbook = np.linalg.solve(gram, centred.T @ y)
    assert not np.allclose(textbook, exact, rtol=1e-6)


@pytest.mark.parametrize("alpha", [0, 1e-30, 1e-18])
def test_rounding_noise_is_not_taken_for_signal(alpha):
    celsius = np.array([20.1, 20.7, 21.2, 22.6])
    X = np.column_stack([celsius, celsius + 273.15])
    assert_allclose(Ridge(alpha).fit(X, [1, 2, 2, 4]).coef_, 0.579179, 1e-6)


@pytest.mark.parametrize("alpha", [0, 1e-25])
def test_wide_data_tends_to_the_minimum_norm_solution(alpha):
    X, y = random_problem(20, 60)
    X *= np.logspace(-3, 3, 60)
    shortest = LinearRegression().fit(X, y).coef_
    assert_allclose(Ridge(alpha).fit(X, y).coef_, shortest, rtol=1e-7)


@pytest.mark.parametrize("alpha", [1, 1e-12])
def test_wide_data_needs_no_d_by_d_matrix(alpha):
    X, y = random_problem(10, 5000)
    tracemalloc.start()
    Ridge(alpha).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


def test_the_intercept_is_not_penalised():
    model = Ridge(alpha=5).fit(LINE, [100, 102, 104, 106])
    assert model.coef_ == pytest.approx([1])
    assert model.intercept_ == pytest.approx(101.5)


def test_a_large_offset_changes_no_weight():
    model = Ridge(alpha=5).fit(LINE + 1.7e9, 2 * LINE[:, 0] + 1e9)
    assert model.coef_ == pytest.approx([1], rel=1e-12)


@pytest.mark.parametrize("alpha", [0, 1e-300, 5])
def test_a_constant_column_or_target_gets_no_weight(alpha):
    X = np.column_stack([LINE, np.full(4, 0.1)])
    assert Ridge(alpha).fit(X, [1, 3, 2, 7]).coef_[1] == 0
    assert Ridge(alpha).fit(X[:, 1:], [1, 3, 2, 7]).coef_[0] == 0
    model = Ridge(alpha).fit(X, [3, 3, 3, 3])
    assert_array_equal(model.coef_, [0, 0])
    assert model.intercept_ == 3


def test_the_largest_features_outweigh_the_penalty():
    model = Ridge().fit(LINE * 1e99, [0, 2, 4, 6])
    assert_allclose(model.coef_, [2e-99])


def test_weights_that_overflow_are_refused():
    with pytest.raises(ValueError, match="overflow"):
        Ridge(1e-300).fit(LINE * 1e-100, LINE[:, 0] * 1e300)


def test_the_function_takes_integers_and_a_column_of_targets():
    X = np.array([[100], [200]], dtype=np.uint8)
    assert_allclose(ridge_solution(X, X, 50_000), [0.5], strict=True)


def test_the_function_names_bad_input():
    with pytest.raises(ValueError, match="alpha"):
        ridge_solution(LINE, LINE[:, 0], -1)
    with pytest.raises(ValueError, match="NaN"):
        ridge_solution(LINE, [0, 1, np.nan, 3], 1)
