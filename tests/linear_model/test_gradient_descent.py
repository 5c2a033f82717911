import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares, linprog
from scipy.stats import median_abs_deviation
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import SGDRegressor

from primer_lib.linear_model import GradientDescentRegressor, largest_curvature
from primer_lib.linear_model._gradient_descent import is_optimal, score_basis
from primer_lib.losses import AbsoluteError, Huber, SquaredError
from primer_lib.optimizers import Adam, InverseTimeDecay

rng = np.random.default_rng(0)
X = rng.normal(size=(50, 2))
y = X @ [3, -2] + 5 + rng.normal(size=50)
y_outliers = y + 40 * (np.arange(50) < 4)
A = np.column_stack([X, np.ones(50)])
BEST = np.linalg.lstsq(A, y)[0]
LAMBDA_MAX = largest_curvature(A)


def weights(model):
    return np.append(model.coef_, model.intercept_)


def least_quantile_loss(targets, q):
    """Solve the dual linear programme of quantile regression."""
    dual = linprog(-targets, A_eq=A.T, b_eq=np.zeros(3), bounds=(q - 1, q))
    return -dual.fun / len(targets)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "rmsprop", "adam"])
@pytest.mark.parametrize("batch_size", [None, 7])
def test_every_optimizer_reaches_least_squares(optimizer, batch_size):
    model = GradientDescentRegressor(
        optimizer=optimizer, batch_size=batch_size, random_state=0
    ).fit(X, y)
    assert_allclose(weights(model), BEST, atol=5e-3)
    assert len(model.loss_curve_) == model.n_iter_
    mse = np.mean((model.predict(X) - y) ** 2)
    assert model.loss_curve_[-1] == pytest.approx(mse)


def test_default_rate_is_one_over_lambda_max_of_the_centred_features():
    model = GradientDescentRegressor(tol=1e-10).fit(X, y)
    centred = np.column_stack([X - X.mean(axis=0), np.ones(50)])
    assert model.learning_rate_ == pytest.approx(1 / largest_curvature(centred))
    assert_allclose(weights(model), BEST, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_absolute_error_reaches_the_linear_programme_in_any_unit(unit):
    model = GradientDescentRegressor("absolute_error").fit(X, unit * y_outliers)
    least = 2 * least_quantile_loss(y_outliers, 0.5)
    assert model.loss_curve_[-1] / unit == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize(
    ("loss", "delta"),
    [("huber", median_abs_deviation(y_outliers)), (Huber(0.2), 0.2)],
)
def test_huber_matches_scipy(loss, delta):
    expected = least_squares(
        lambda w: A @ w - y_outliers, BEST, loss="huber", f_scale=delta
    ).x
    model = GradientDescentRegressor(loss, tol=1e-5).fit(X, y_outliers)
    assert_allclose(weights(model), expected, atol=1e-3)


def test_a_loss_of_the_readers_own_reaches_its_optimum():
    class UpperQuartile:
        def value(self, y, score):
            return (score - y) * self.gradient(y, score)

        def gradient(self, y, score):
            return np.where(score > y, 0.25, -0.75)

    model = GradientDescentRegressor(UpperQuartile()).fit(X, y)
    least = least_quantile_loss(y, 0.75)
    assert model.loss_curve_[-1] == pytest.approx(least, rel=1e-3)


def test_single_rows_in_order_match_scikit_learn_step_for_step():
    centred = y - np.median(y)
    shared = {"shuffle": False, "max_iter": 3, "tol": None}
    ours = GradientDescentRegressor(
        learning_rate=0.01, schedule="constant", batch_size=1, **shared
    ).fit(X, centred)
    theirs = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.02, **shared
    ).fit(X, centred)
    assert_allclose(weights(ours), weights(theirs))


def test_the_schedule_sets_the_rate_of_each_epoch():
    model = GradientDescentRegressor(
        learning_rate=0.1, schedule=InverseTimeDecay(1), max_iter=3, tol=None
    ).fit(X, y)
    w = np.array([0, 0, np.median(y)])
    for eta in 0.1, 0.1 / 2, 0.1 / 3:
        w -= eta * 2 / 50 * A.T @ (A @ w - y)
    assert_allclose(weights(model), w)


def test_a_used_optimizer_is_neither_trusted_nor_changed():
    used = Adam()
    used.step(np.ones(9), np.ones(9), 0.1)
    model = GradientDescentRegressor(optimizer=used).fit(X, y)
    fresh = GradientDescentRegressor(optimizer=Adam()).fit(X, y)
    assert_array_equal(weights(model), weights(fresh))
    assert used.t == 1


def test_the_seed_decides_the_shuffle():
    first, again, other = (
        GradientDescentRegressor(
            batch_size=5, max_iter=2, tol=None, random_state=seed
        ).fit(X, y)
        for seed in (0, 0, 1)
    )
    assert_array_equal(first.coef_, again.coef_)
    assert not np.allclose(first.coef_, other.coef_)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
def test_the_default_rate_is_stable_for_single_wide_rows(optimizer):
    wide = np.random.default_rng(1).normal(size=(100, 30))
    model = GradientDescentRegressor(
        optimizer=optimizer, batch_size=1, max_iter=15, tol=None, random_state=0
    ).fit(wide, wide[:, 0])
    assert_allclose(model.coef_, np.eye(30)[0], atol=0.02)


def test_a_column_of_years_needs_no_preparation():
    years = np.column_stack([X[:, 0], 2020 + np.arange(50) % 5])
    targets = years @ [3, -2] + 4000
    model = GradientDescentRegressor(tol=1e-8).fit(years, targets)
    assert_allclose(weights(model), [3, -2, 4000], rtol=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"max_iter": 2}, {"batch_size": 1}, {"tol": None}]
)
def test_divergence_names_the_rate_and_scaling(options):
    x = np.array([1000, 2000, 3000, 4000])
    model = GradientDescentRegressor(learning_rate=1, **options)
    with pytest.raises(ValueError, match=r"learning rate.*scale"):
        model.fit(x[:, None], x)
    with pytest.raises(NotFittedError):
        model.predict(x[:, None])


@pytest.mark.parametrize(
    ("optimizer", "bound"), [("sgd", 2), ("momentum", 3.8)]
)
def test_slow_divergence_raises_and_a_rate_just_below_does_not(
    optimizer, bound
):
    model = GradientDescentRegressor(optimizer=optimizer, max_iter=200)
    with pytest.raises(ValueError, match="stable"):
        model.set_params(learning_rate=1.00001 * bound / LAMBDA_MAX).fit(X, y)
    model.set_params(learning_rate=0.9 * bound / LAMBDA_MAX).fit(X, y)
    assert_allclose(weights(model), BEST, atol=5e-3)


def test_a_bounded_gradient_can_still_diverge():
    model = GradientDescentRegressor(
        "absolute_error", learning_rate=1e4, schedule="constant", max_iter=51
    )
    with pytest.raises(ValueError, match="loss rose"):
        model.fit(X, y)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "huber"])
@pytest.mark.parametrize(
    "rows",
    [
        X * [1e7, 1],
        X * [1e-9, 1],
        np.column_stack([X[:, 0], X[:, 0] + 1e-7 * X[:, 1]]),
    ],
    ids=["huge", "tiny", "nearly collinear"],
)
def test_a_stall_on_badly_scaled_features_warns(loss, rows):
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        GradientDescentRegressor(loss, max_iter=300).fit(rows, y)


def test_a_tiny_rate_is_not_taken_for_convergence():
    with pytest.warns(ConvergenceWarning, match="max_iter=50"):
        GradientDescentRegressor(learning_rate=1e-20, max_iter=50).fit(X, y)


@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_units_and_offset_of_the_target_do_not_matter(unit, offset):
    model = GradientDescentRegressor().fit(X, unit * y + offset)
    assert_allclose(model.coef_ / unit, BEST[:2], atol=5e-3)


def test_a_huge_outlier_does_not_loosen_the_tolerance():
    far = y_outliers + 1e6 * (np.arange(50) < 4)
    near_fit, far_fit = (
        GradientDescentRegressor("huber").fit(X, targets)
        for targets in (y_outliers, far)
    )
    assert_allclose(weights(far_fit), weights(near_fit), atol=5e-3)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "huber"])
def test_constant_column_constant_target_and_exact_fit(loss):
    rows = [[0, 0.1], [1, 0.1], [2, 0.1], [3, 0.1]]
    model = GradientDescentRegressor(loss)
    model.fit(rows, [100, 102, 104, 106])
    assert_allclose(weights(model), [2, 0, 100], atol=5e-3)
    assert model.coef_[1] == 0
    assert_array_equal(weights(model.fit(rows, [3, 3, 3, 3])), [0, 0, 3])


def test_a_repeated_column_shares_its_weight():
    model = GradientDescentRegressor(tol=1e-8).fit(X[:, [0, 0, 1]], y)
    assert_allclose(model.coef_, BEST[[0, 0, 1]] * [0.5, 0.5, 1], atol=1e-6)


def test_small_integers_do_not_wrap():
    x = np.array([[0], [1], [2]], dtype=np.uint8)
    targets = np.array([200, 110, 20], dtype=np.uint8)
    model = GradientDescentRegressor(tol=1e-8).fit(x, targets)
    assert_allclose(weights(model), [-90, 200], atol=1e-5)


@given(st.integers(0, 1000), st.floats(-4, 0))
def test_an_accepted_fit_is_within_its_slack_of_the_optimum(seed, exponent):
    error = 10**exponent * np.random.default_rng(seed).normal(size=3)
    Q, score, slack = score_basis(X), A @ (BEST + error), 0.03
    if is_optimal(Q, y, score, SquaredError(), slack):
        assert np.sqrt(np.mean((A @ error) ** 2)) <= slack
    else:
        assert np.abs(A @ error).max() > slack
    if is_optimal(Q, y, score, AbsoluteError(), 5 * slack):
        excess = np.abs(score - y).mean() - 2 * least_quantile_loss(y, 0.5)
        assert excess <= 10 * slack


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("loss", "hinge"),
        ("loss", Huber),
        ("optimizer", "newton"),
        ("schedule", 0.5),
        ("learning_rate", 0),
        ("learning_rate", "constant"),
        ("batch_size", 0),
        ("shuffle", "False"),
        ("max_iter", 0),
        ("tol", -1),
        ("random_state", -1),
        ("verbose", "yes"),
    ],
)
def test_impossible_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        GradientDescentRegressor(**{name: value}).fit(X, y)
