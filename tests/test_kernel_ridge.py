import tracemalloc

import numpy as np
import pytest
import sklearn.kernel_ridge
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import NotFittedError

from primer_lib.kernel_ridge import KernelRidge, kernel_ridge_solution
from primer_lib.kernels import rbf_kernel, sigmoid_kernel
from primer_lib.linear_model import Ridge

EITHER_WAY = pytest.mark.parametrize("fit_intercept", [False, True])
LINE = np.arange(4.0)[:, None]


def sample(n=40, d=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, 3 + np.sin(X.sum(axis=1)) + rng.normal(scale=0.1, size=n)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kernel": "rbf"},
        {"kernel": "rbf", "gamma": None},
        {"kernel": "rbf", "gamma": 2.0, "alpha": 1e-3},
        {"kernel": "poly"},
        {"kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 0, "alpha": 9},
        {"kernel": "sigmoid", "gamma": 0.01},
        {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.01},
    ],
    ids=str,
)
def test_agrees_with_scikit_learn(settings):
    (X, y), (queries, _) = sample(), sample(seed=1)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    ours = KernelRidge(**settings, fit_intercept=False).fit(X, y)
    theirs = sklearn.kernel_ridge.KernelRidge(**settings).fit(X, y)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, strict=True)
    assert_allclose(ours.predict(queries), theirs.predict(queries), strict=True)
    assert_array_equal(ours.X_fit_, theirs.X_fit_)


@EITHER_WAY
@pytest.mark.parametrize(("n", "d"), [(1, 2), (5, 30), (40, 3)])
def test_the_linear_kernel_is_ridge(n, d, fit_intercept):
    (X, y), (queries, _) = sample(n, d), sample(7, d, seed=1)
    ours = KernelRidge(0.7, fit_intercept=fit_intercept).fit(X, y)
    ridge = Ridge(0.7, fit_intercept=fit_intercept).fit(X, y)
    assert_allclose(ours.predict(queries), ridge.predict(queries))


@EITHER_WAY
def test_a_quadratic_kernel_is_ridge_on_its_features(fit_intercept):
    X, y = sample(d=2)
    features = np.column_stack([X**2, np.sqrt(2) * X.prod(axis=1)])
    ridge = Ridge(2, fit_intercept=fit_intercept).fit(features, y)
    ours = KernelRidge(
        2, kernel=lambda X, Z: (X @ Z.T) ** 2, fit_intercept=fit_intercept
    )
    assert_allclose(ours.fit(X, y).predict(X), ridge.predict(features))


@pytest.mark.parametrize("seed", range(20))
def test_each_coefficient_is_its_residual_over_alpha_and_they_balance(seed):
    rng = np.random.default_rng(seed)
    X, y = sample(rng.integers(2, 60), rng.integers(1, 5), seed)
    alpha, gamma = 10 ** rng.uniform(-3, 2, size=2)
    model = KernelRidge(alpha, kernel="rbf", gamma=gamma, fit_intercept=True)
    residuals = y - model.fit(X, y).predict(X)
    assert_allclose(alpha * model.dual_coef_, residuals, atol=1e-9)
    assert residuals.sum() == pytest.approx(0, abs=1e-8)


@EITHER_WAY
def test_without_a_penalty_the_fit_passes_through_every_row(fit_intercept):
    X, y = sample()
    model = KernelRidge(0, kernel="rbf", gamma=1, fit_intercept=fit_intercept)
    assert_allclose(model.fit(X, y).predict(X), y)


def test_the_intercept_is_not_penalised():
    model = KernelRidge(5, fit_intercept=True).fit(LINE, [100, 102, 104, 106])
    assert model.intercept_ == pytest.approx(101.5)
    assert_allclose(model.dual_coef_ @ LINE, [1])


def test_a_constant_column_changes_nothing():
    X = np.column_stack([LINE, np.full(4, 4)])
    model = KernelRidge(5, fit_intercept=True).fit(X, [100, 102, 104, 106])
    assert_allclose(model.dual_coef_ @ X, [1, 0], atol=1e-12)


def test_a_constant_target_goes_wholly_into_the_intercept():
    model = KernelRidge(kernel="rbf", fit_intercept=True)
    model.fit(LINE[:3], [0.1, 0.1, 0.1])
    assert_array_equal(model.dual_coef_, 0)
    assert model.intercept_ == 0.1


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e99, 0), (1, 1e9)])
def test_the_units_and_offset_of_the_target_do_not_matter(scale, shift):
    y = np.array([1.0, 1, 3, 3])
    model = KernelRidge(0.1, kernel="rbf", fit_intercept=True)
    expected = model.fit(LINE, y).dual_coef_
    model.fit(LINE, scale * y + shift)
    assert_allclose(model.dual_coef_ / scale, expected, rtol=1e-12)


def test_the_rbf_kernel_ignores_an_offset_in_the_features():
    model, y = KernelRidge(0.1, kernel="rbf"), [1, 1, 3, 3]
    expected = model.fit(LINE, y).predict(LINE + 0.5)
    model.fit(LINE + 1.7e9, y)
    assert_allclose(model.predict(LINE + 1.7e9 + 0.5), expected)


@pytest.mark.parametrize("offset", [2020, 1e6, 1.7e9])
def test_a_plane_ignores_an_offset_in_the_features(offset):
    X, y = sample()
    predicted = KernelRidge().fit(X + offset, y).predict(X + offset)
    assert_allclose(predicted, Ridge().fit(X, y).predict(X), atol=1e-4)


def test_without_an_intercept_an_offset_gives_three_digits_or_an_error():
    X, y = sample()
    refused = []
    for offset in 10 ** np.arange(0, 10, 0.25):
        model = KernelRidge(fit_intercept=False)
        try:
            predicted = model.fit(X + offset, y).predict(X + offset)
        except ValueError as error:
            refused.append((offset, str(error)))
        else:
            ridge = Ridge(fit_intercept=False).fit(X + offset, y)
            assert_allclose(predicted, ridge.predict(X + offset), rtol=1e-3)
    assert refused[0][0] > 1e4
    assert all("Standardise" in message for _, message in refused)


def test_repeated_rows_get_their_mean_target():
    model = KernelRidge(1e-8, kernel="rbf").fit([[0], [0], [1]], [1, 3, 7])
    assert_allclose(model.predict([[0], [1]]), [2, 7], rtol=1e-6)


@EITHER_WAY
@pytest.mark.parametrize(
    ("settings", "X"),
    [
        ({"alpha": 0, "kernel": "rbf"}, [[0], [0], [1], [2]]),
        ({"alpha": 0}, LINE),
        ({"alpha": 0}, np.zeros((4, 1))),
        ({}, [[0, 0], [1e7, 0], [0, 1], [1e7, 1]]),
        ({"kernel": "poly", "gamma": 1}, 1e4 + LINE),
    ],
)
def test_a_singular_system_is_refused(settings, X, fit_intercept):
    model = KernelRidge(**settings, fit_intercept=fit_intercept)
    with pytest.raises(ValueError, match=r"singular.*raise alpha"):
        model.fit(X, [0, 1, 5, 6])
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_an_indefinite_kernel_warns_and_solves_the_system():
    X, y = sample()
    with pytest.warns(LinAlgWarning, match="not positive semidefinite"):
        model = KernelRidge(0.1, kernel="sigmoid", gamma=1).fit(X, y)
    c = model.dual_coef_
    assert_allclose(
        sigmoid_kernel(X, gamma=1) @ c + 0.1 * c, y - model.intercept_
    )


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (lambda X, Z: np.exp(X - Z.T), "symmetric"),
        (lambda X, Z: np.sum(X * Z), "shape"),
        (lambda X, Z: np.exp(1e3 * X @ Z.T), "overflowed"),
    ],
)
def test_a_bad_kernel_function_is_named(kernel, cause):
    with pytest.raises(ValueError, match=cause):
        KernelRidge(kernel=kernel).fit(LINE, [0, 1, 5, 6])


@EITHER_WAY
def test_overflowing_coefficients_are_named(fit_intercept):
    model = KernelRidge(1e-6, fit_intercept=fit_intercept)
    with pytest.raises(ValueError, match="overflow"):
        model.fit(LINE, [1e305, -1e305, 1e305, -1e305])


def test_a_polynomial_with_a_negative_constant_is_refused():
    with pytest.raises(ValueError, match="coef0"):
        KernelRidge(kernel="poly", coef0=-1).fit(LINE, [0, 1, 5, 6])


def test_too_many_rows_are_refused_before_the_kernel_is_called():
    model = KernelRidge(kernel=lambda X, Z: pytest.fail("It was called."))
    with pytest.raises(ValueError, match=r"7,000 rows.*3\.2 GB.*20,000.*SVR"):
        model.fit(np.zeros((20_000, 1)), np.zeros(20_000))


def test_a_fit_in_chunks_is_right_and_holds_two_matrices():
    X, y = sample(n=2_000)
    tracemalloc.start()
    model = KernelRidge(kernel="rbf").fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.5 * 8 * len(X) ** 2
    assert_allclose(model.predict(X) + model.dual_coef_, y)


def test_predictions_keep_the_kernel_of_the_fit():
    X, y = sample()
    model = KernelRidge(kernel="rbf").fit(X, y)
    before = model.predict(X)
    assert_array_equal(model.set_params(gamma=50).predict(X), before)


@EITHER_WAY
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_solution_leaves_its_arguments_alone(order, fit_intercept):
    X, y = sample()
    K, targets = rbf_kernel(X).copy(order), y.copy()
    kernel_ridge_solution(K, targets, 1, fit_intercept)
    assert_array_equal(K, rbf_kernel(X))
    assert_array_equal(targets, y)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.eye(2), [1, 2, 3], 1), "shape"),
        ((np.eye(2), np.eye(2), 1), "shape"),
        ((np.eye(0), [], 1), "K is empty"),
        ((np.eye(2), [1, np.nan], 1), "NaN"),
        (([[np.inf]], [1], 1), "infinity"),
        ((np.eye(2), [1, 2], -1), "alpha"),
        ((np.eye(2), [1, 2], 1, "False"), "fit_intercept"),
    ],
)
def test_the_solution_names_bad_input(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        kernel_ridge_solution(*arguments)


def test_a_weakly_penalised_plane_far_from_the_origin_is_ridge():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 3)) + 1e8, rng.normal(size=40)
    expected = Ridge(1e-8).fit(X, y).predict(X)
    assert_allclose(KernelRidge(1e-8).fit(X, y).predict(X), expected, atol=1e-4)
