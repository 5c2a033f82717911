"""The lasso and the elastic net, against their optimality conditions."""

import tracemalloc
import warnings

import numpy as np
import pytest
import sklearn.linear_model
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from primer_lib.linear_model import ElasticNet, Lasso, LinearRegression, Ridge

LINE = np.arange(4.0)[:, None]


def random_problem(n, d, shared=0.0, seed=0):
    """Return columns whose correlation is shared² / (1 + shared²)."""
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(n, d))
    y = own[:, :3].sum(axis=1) + rng.normal(size=n) + 5
    return own + shared * rng.normal(size=(n, 1)) + 2, y


def largest_alpha(X, y):
    return np.abs((X - X.mean(axis=0)).T @ (y - y.mean())).max() / len(X)


def assert_optimal(model, X, y):
    """Check each weight's condition, in units of its own column."""
    w, r = model.coef_, y - model.predict(X)
    l1 = model.alpha * model.l1_ratio
    l2 = model.alpha * (1 - model.l1_ratio)
    pulls = (X - X.mean(axis=0)).T @ r / len(X) - l2 * w
    misses = np.where(w, np.abs(pulls - l1 * np.sign(w)), np.abs(pulls) - l1)
    assert np.all(misses <= 1e-9 * np.sqrt(X.var(axis=0) + l2) * y.std())
    assert abs(r.mean()) <= 1e-9 * y.std()


@settings(max_examples=200)
@given(
    n=st.sampled_from([3, 8, 40]),
    d=st.sampled_from([1, 5, 20, 60]),
    shared=st.sampled_from([0, 1, 30, 1000]),
    decades=st.sampled_from([0, 2, 8]),
    add_dependent_columns=st.booleans(),
    l1_ratio=st.sampled_from([1, 0.999999, 0.5, 0.01]),
    share=st.sampled_from([0, 1e-20, 1e-8, 1e-3, 0.1, 0.9, 2]),
    seed=st.integers(0, 10_000),
)
def test_the_optimality_conditions_hold(
    n, d, shared, decades, add_dependent_columns, l1_ratio, share, seed
):
    X, y = random_problem(n, d, shared, seed)
    X *= 10 ** np.random.default_rng(seed).uniform(-decades, decades, size=d)
    if add_dependent_columns:
        X = np.column_stack([X, X[:, :3], -X[:, 0], X[:, :2].mean(axis=1)])
    model = ElasticNet(share * largest_alpha(X, y), l1_ratio=l1_ratio)
    with warnings.catch_warnings():
        if share <= 1e-8:  # such a penalty can be smaller than rounding error
            warnings.filterwarnings("ignore", ".*rounding error decides")
        model.fit(X, y)
    assert_optimal(model, X, y)


@pytest.mark.parametrize("shape", [(2500, 8), (50, 8), (15, 40)], ids=str)
@pytest.mark.parametrize("shared", [0, 3])
@pytest.mark.parametrize("l1_ratio", [1, 0.3])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_agrees_with_scikit_learn(shape, shared, l1_ratio, fit_intercept):
    X, y = random_problem(*shape, shared)
    options = {"l1_ratio": l1_ratio, "fit_intercept": fit_intercept}
    ours = ElasticNet(0.1, **options).fit(X, y)
    theirs = sklearn.linear_model.ElasticNet(
        0.1, tol=1e-13, max_iter=10**6, **options
    ).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-8)
    assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


@pytest.mark.parametrize("kind", [Lasso, ElasticNet])
def test_the_default_alpha_is_a_hundredth_on_a_standardised_target(kind):
    X, y = random_problem(50, 8)
    theirs = getattr(sklearn.linear_model, kind.__name__)(0.01, tol=1e-13)
    expected = theirs.fit(X, y / y.std()).coef_ * y.std()
    assert_allclose(kind().fit(X, y).coef_, expected, atol=1e-8)


@pytest.mark.parametrize("decades", [0, 4])
@pytest.mark.parametrize("l1_ratio", [1, 0.01])
def test_wide_data_needs_no_d_by_d_matrix(l1_ratio, decades):
    X, y = random_problem(20, 3000)
    X[:, :5] *= np.logspace(-decades, decades, 5)
    tracemalloc.start()
    model = ElasticNet(0.05, l1_ratio=l1_ratio).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * X.nbytes
    assert_optimal(model, X, y)
    used = np.count_nonzero(model.coef_)
    assert used < 20 if l1_ratio == 1 else used > 200


def test_a_repeated_column_changes_no_prediction_of_the_lasso():
    X, y = random_problem(30, 4)
    twice = np.column_stack([X, X[:, 0]])
    expected = Lasso(0.1).fit(X, y).predict(X)
    assert_allclose(Lasso(0.1).fit(twice, y).predict(twice), expected)


@pytest.mark.parametrize("seed", range(8))
def test_a_copy_gets_no_crumb_of_weight(seed):
    x, y = random_problem(30, 1, seed=seed)
    w = Lasso(0.1).fit(np.hstack([x, x, -x]), y).coef_
    assert np.count_nonzero(w) == 1


@pytest.mark.filterwarnings("ignore:.*rounding error decides")
@pytest.mark.parametrize("shape", [(30, 4), (5, 300)], ids=str)
@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_a_tiny_alpha_gives_copies_no_huge_opposite_weights(shape, l1_ratio):
    X, y = random_problem(*shape)
    X = np.column_stack([X, X, -X])
    model = ElasticNet(1e-22, l1_ratio=l1_ratio).fit(X, y)
    assert_optimal(model, X, y)
    assert np.abs(model.coef_).max() < 100


def test_the_elastic_net_shares_equally_between_copies():
    X, y = random_problem(30, 4)
    w = ElasticNet(0.1, l1_ratio=0.99).fit(X[:, [0, 1, 2, 0]], y).coef_
    assert w[0] > 0.1
    assert w[0] == pytest.approx(w[3])


@pytest.mark.parametrize("l1_ratio", [1, 0.3])
def test_every_weight_is_zero_from_the_largest_alpha_on(l1_ratio):
    X, y = random_problem(30, 6, shared=1)
    largest = largest_alpha(X, y) / l1_ratio
    for factor, used in (1 - 1e-9, 1), (1, 0), (2, 0), (1e300, 0):
        model = ElasticNet(factor * largest, l1_ratio=l1_ratio).fit(X, y)
        assert np.count_nonzero(model.coef_) == used
        assert model.intercept_ == pytest.approx(y.mean())


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)], ids=str)
def test_without_an_l1_part_it_is_least_squares_or_ridge(shape):
    X, y = random_problem(*shape)
    assert_allclose(
        Lasso(0).fit(X, y).coef_, LinearRegression().fit(X, y).coef_
    )
    ridge = Ridge(len(X) * 0.2).fit(X, y)
    assert_allclose(ElasticNet(0.2, l1_ratio=0).fit(X, y).coef_, ridge.coef_)


def test_the_intercept_is_not_penalised():
    model = Lasso(alpha=1.25).fit(LINE, [100, 102, 104, 106])
    assert model.coef_ == pytest.approx([1])
    assert model.intercept_ == pytest.approx(101.5)


@pytest.mark.parametrize("constant", [4, 0.1])
def test_a_constant_column_or_target_gets_no_weight(constant):
    X = np.column_stack([LINE, np.full(4, constant)])
    assert_allclose(Lasso(1.25).fit(X, [100, 102, 104, 106]).coef_, [1, 0])
    model = Lasso(1.25).fit(X, [3, 3, 3, 3])
    assert_array_equal(model.coef_, [0, 0])
    assert model.intercept_ == 3


def test_a_large_offset_changes_no_weight():
    X, y = random_problem(3000, 4)
    X = np.round(X * 64) / 64  # so that adding the offset rounds nothing
    expected = Lasso(0.1).fit(X - 2, y).coef_
    assert_allclose(Lasso(0.1).fit(X + 1.7e9, y).coef_, expected, rtol=1e-11)


@pytest.mark.parametrize("x_unit", [1e-99, 1, 1e99])
@pytest.mark.parametrize("y_unit", [1e-98, 1e98])
def test_units_only_rescale_the_answer(x_unit, y_unit):
    X, y = random_problem(30, 6)
    model = Lasso(0.2 * x_unit * y_unit).fit(X * x_unit, y * y_unit)
    assert_allclose(model.coef_ * x_unit / y_unit, Lasso(0.2).fit(X, y).coef_)


def test_running_out_of_rounds_warns():
    X, y = random_problem(20, 60, shared=3)
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        assert Lasso(1e-3, max_iter=1).fit(X, y).n_iter_ == 1


def test_zeros_that_rounding_decides_are_reported():
    x = np.linspace(0, 1, 40)
    with pytest.warns(ConvergenceWarning, match="rounding error decides"):
        Lasso(1e-15).fit(x[:, None] ** np.arange(1, 21), np.cos(20 * x))
    with pytest.warns(ConvergenceWarning, match="rounding error decides"):
        Lasso(1e-22).fit(*random_problem(5, 30))


def test_overflow_is_refused():
    with pytest.raises(ValueError, match=r"alpha.*overflows"):
        Lasso(1e308).fit(LINE, LINE[:, 0])
