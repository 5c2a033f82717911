"""Least squares, against exact rational arithmetic and scikit-learn."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import sklearn.linear_model
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from primer_lib.datasets import load_auto_mpg, load_longley
from primer_lib.linear_model import (
    LinearRegression,
    least_squares,
    minimum_norm_solution,
    solve_normal_equations,
)
from primer_lib.preprocessing import PolynomialFeatures

CELSIUS = np.array([20.1, 20.7, 21.2, 22.6])
SEEDS = st.integers(0, 2**32 - 1)

rational = np.vectorize(Fraction, otypes=[object])


def solve_exactly(A, b):
    """Gauss–Jordan elimination on a positive definite matrix of fractions."""
    table = np.column_stack([A, b])
    for i in range(len(A)):
        pivot_row = table[i] / table[i, i]
        table -= np.outer(table[:, i], pivot_row)
        table[i] = pivot_row
    return table[:, -1]


def exact_fit(X, y):
    """Return (b, w₁, w₂, …) for independent columns, rounded only once."""
    A = rational(np.column_stack([np.ones(len(X)), X]))
    return solve_exactly(A.T @ A, A.T @ rational(y)).astype(float)


def fitted(X, y):
    model = LinearRegression().fit(X, y)
    return np.r_[model.intercept_, model.coef_]


def awkward_polynomial():
    x = np.linspace(3, 9, 40)
    return x[:, None] ** np.arange(1, 11), np.sin(x) + 0.1 * np.cos(9 * x)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_agrees_with_scikit_learn(fit_intercept):
    cars = load_auto_mpg()
    ours, theirs = (
        kind(fit_intercept=fit_intercept).fit(cars.data, cars.target)
        for kind in (LinearRegression, sklearn.linear_model.LinearRegression)
    )
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-9)
    assert_allclose(ours.intercept_, theirs.intercept_, rtol=1e-9)
    assert_allclose(ours.predict(cars.data), theirs.predict(cars.data))
    assert ours.rank_ == theirs.rank_ == 6


def test_longley_gets_eleven_digits():
    longley = load_longley()
    X, y = longley.data, longley.target
    assert_allclose(fitted(X, y), exact_fit(X, y), rtol=1e-11)


def test_an_ill_conditioned_polynomial_defeats_only_the_normal_equations():
    X, y = awkward_polynomial()
    exact = exact_fit(X, y)
    assert_allclose(fitted(X, y), exact, rtol=1e-5)
    textbook = solve_normal_equations(np.c_[np.ones(len(X)), X], y)
    assert not np.allclose(textbook, exact, rtol=1e-2)


def test_the_three_functions_agree_on_small_integers_that_could_wrap():
    X = np.array([[1, 10], [1, 200], [1, 90], [1, 250]], dtype=np.uint8)
    y = np.array([200, 10, 150, 30], dtype=np.uint8)
    exact = exact_fit(X[:, 1:].astype(float), y.astype(float))
    w, b, _ = least_squares(X[:, 1:], y)
    assert_allclose([b, *w], exact)
    assert_allclose(minimum_norm_solution(X, y)[0], exact)
    assert_allclose(solve_normal_equations(X, y), exact)


@pytest.mark.parametrize(
    "solve", [solve_normal_equations, minimum_norm_solution, least_squares]
)
def test_the_functions_name_bad_input(solve):
    with pytest.raises(ValueError, match="NaN"):
        solve([[0], [1]], [0, np.nan])
    with pytest.raises(ValueError, match="X has n = 2"):
        solve([[0], [1]], [0, 1, 2])


@pytest.mark.parametrize("unit", [1e7, 1e-7, 1e100, 1e-100])
def test_units_do_not_hide_a_column(unit):
    X = [[0, 0], [unit, 0], [0, 1], [unit, 1]]
    w, b, rank = least_squares(X, [0, 1, 5, 6])
    assert_allclose(w, [1 / unit, 5])
    assert b == pytest.approx(0, abs=1e-12)
    assert rank == 2


@pytest.mark.parametrize("offset", [1.7e9, 1.7e12, 1e15])
def test_an_offset_does_not_hide_a_column(offset):
    X = np.array([[0, 0], [3, 0], [0, 1], [3, 1]]) + np.array([offset, 0])
    w, _, rank = least_squares(X, np.array([0, 6, 5, 11]) + offset)
    assert_allclose(w, [2, 5])
    assert rank == 2


@pytest.mark.parametrize(
    "offsets", [(0, 273.15), (0, 1e6), (0, 1.7e9), (1e6, -1e9)]
)
def test_a_shifted_copy_shares_the_weight(offsets):
    w, _, rank = least_squares(CELSIUS[:, None] + offsets, [1, 2, 2, 4])
    assert_allclose(w, [0.579179, 0.579179], atol=1e-6)
    assert rank == 1


@pytest.mark.parametrize(
    "constant", [[0.1] * 3, [0] * 3, [1e20 / 3] * 3, [0.3, 0.1 + 0.2, 0.3]]
)
def test_a_constant_column_gets_no_weight(constant):
    w, b, rank = least_squares(np.c_[[0, 1, 2], constant], [1, 4, 5])
    assert_allclose(w, [2, 0])
    assert b == pytest.approx(4 / 3)
    assert rank == 1


@pytest.mark.parametrize(
    ("X", "y", "b"),
    [
        ([[0.1], [0.1], [0.1]], [1, 2, 6], 3),
        ([[0.3], [0.1 + 0.2]], [0, 1], 0.5),
        ([[0], [1], [3]], [0.1, 0.1, 0.1], 0.1),
        ([[4]], [7], 7),
    ],
)
def test_with_nothing_to_learn_the_mean_is_predicted(X, y, b):
    assert fitted(X, y).tolist() == [b, 0]


@pytest.mark.parametrize("decades", [0, 3, 12])
def test_a_wide_matrix_gets_the_shortest_weights_in_its_own_units(decades):
    rng = np.random.default_rng(0)
    units = 2.0 ** np.round(3.3 * decades * rng.uniform(-1, 1, 60))
    X = (rng.integers(-99, 99, (20, 60)) + 10**6) * units
    y = rng.integers(-99, 99, 20).astype(float)
    # An exact fit matches each row's difference from the first row.
    A, differences = rational(X[1:] - X[0]), rational(y[1:] - y[0])
    exact = (A.T @ solve_exactly(A @ A.T, differences)).astype(float)
    w, _, rank = least_squares(X, y)
    assert_allclose(w, exact, rtol=1e-7)
    assert rank == 19


@given(SEEDS, st.sampled_from([0, 3, 10, 50]))
def test_copies_share_their_weight_whatever_the_other_units(seed, decades):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12, 4)) * 10 ** rng.uniform(-decades, decades, 4)
    y = rng.normal(size=12)
    source = rng.permutation(np.r_[0:4, rng.integers(0, 4, 5)])
    factors = 10 ** rng.uniform(-2, 2, len(source))
    # Copies k₁x, k₂x, … of a column get weights in proportion to k.
    shares = factors / np.bincount(source, factors**2)[source]
    w, _, rank = least_squares(X[:, source] * factors, y)
    assert_allclose(w, exact_fit(X, y)[1:][source] * shares, rtol=1e-7)
    assert rank == 4


@pytest.mark.parametrize("copied", [0, 4, 9])
def test_a_copy_among_nearly_dependent_columns_gets_half(copied):
    X, y = awkward_polynomial()
    expected = exact_fit(X, y)
    expected[1 + copied] /= 2
    expected = np.r_[expected, expected[1 + copied]]
    assert_allclose(fitted(np.c_[X, X[:, copied]], y), expected, rtol=1e-4)


def test_powers_of_a_binary_column_change_no_prediction():
    cars = load_auto_mpg()
    X = np.c_[cars.columns("weight"), cars.columns("cylinders") > 4]
    expand = PolynomialFeatures(4, include_bias=False).fit(X)
    products, distinct = expand.transform(X), expand.powers_[:, 1] <= 1
    b, *w = exact_fit(products[:, distinct], cars.target)
    model = LinearRegression().fit(products, cars.target)
    assert_allclose(model.predict(products), products[:, distinct] @ w + b)
    assert model.rank_ == distinct.sum()


@pytest.mark.parametrize(
    ("degree", "interval"),
    [
        *itertools.product([15, 25, 40], [(-1, 1), (0, 1), (0, 10)]),
        # The next power of 5,000 is beyond the library's range.
        *itertools.product([15, 25, 27], [(1600, 5000)]),
    ],
)
def test_too_high_a_degree_still_fits_a_smooth_curve(degree, interval):
    x = np.linspace(*interval, 60)
    y = np.sin(np.linspace(0, 3, 60))
    X = x[:, None] ** np.arange(1, degree + 1)
    assert_allclose(LinearRegression().fit(X, y).predict(X), y, atol=1e-6)


@given(SEEDS, st.integers(1, 8), st.integers(1, 8), st.integers(1, 8))
def test_matches_the_pseudoinverse_at_any_shape_and_rank(seed, n, d, inner):
    rng = np.random.default_rng(seed)
    X = rng.integers(-4, 5, (n, inner)) @ rng.integers(-4, 5, (inner, d))
    y = rng.normal(size=n)
    w, rank = minimum_norm_solution(X, y)
    assert_allclose(w, np.linalg.pinv(X, rtol=1e-12) @ y, atol=1e-9)
    assert rank == np.linalg.matrix_rank(X)


def test_the_steepest_line_in_range_is_fitted():
    model = LinearRegression().fit([[0], [1e-100]], [0, 1e100])
    assert_allclose(model.coef_, [1e200])
