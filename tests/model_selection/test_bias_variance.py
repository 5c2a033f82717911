"""The simulated terms match closed forms, and add up to a measured error."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

from primer_lib.linear_model import LinearRegression, LogisticRegression
from primer_lib.model_selection import bias_variance, bias_variance_terms
from primer_lib.neighbors import KNeighborsRegressor
from primer_lib.preprocessing import PolynomialFeatures, StandardScaler

SIGMA = 0.5
ROWS = np.linspace(-1, 1, 20)[:, None]
QUERIES = np.linspace(-0.97, 0.93, 15)[:, None]


def wave(X):
    return np.sin(3 * X[:, 0])


def uniform_rows(rng):
    return rng.uniform(-1, 1, size=(30, 1))


def simulate(**changes):
    arguments = {
        "estimator": LinearRegression(),
        "f": wave,
        "draw_rows": lambda rng: ROWS,
        "queries": QUERIES,
        "noise_std": SIGMA,
        "n_repeats": 5,
        "random_state": 0,
    }
    return bias_variance(**(arguments | changes))


def assert_matches_weighted_sum(estimator, S, R=300):
    """Compare with the exact terms for predictions S y, at fixed rows."""
    result = simulate(estimator=estimator, n_repeats=R)
    m = len(QUERIES)
    bias = S @ wave(ROWS) - wave(QUERIES)
    C = SIGMA**2 * S @ S.T
    # The exact sampling variances, for Gaussian predictions of covariance C.
    linear, quadratic = 4 * bias @ C @ bias / m**2, 2 * np.sum(C**2) / m**2
    bias_error = np.sqrt(linear / R + quadratic / (R * (R - 1)))
    assert abs(result.bias_squared - np.mean(bias**2)) < 4 * bias_error
    variance_error = np.sqrt(quadratic / (R - 1))
    assert abs(result.variance - np.trace(C) / m) < 4 * variance_error
    assert result.noise == SIGMA**2
    total_error = np.sqrt((linear + quadratic) / R)
    assert result.standard_error == pytest.approx(total_error, rel=0.3)


@pytest.mark.parametrize("degree", [1, 6])
def test_least_squares_matches_its_closed_form(degree):
    A, B = (np.vander(X[:, 0], degree + 1) for X in (ROWS, QUERIES))
    model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
    assert_matches_weighted_sum(model, B @ np.linalg.pinv(A))


@pytest.mark.parametrize("k", [1, 8])
def test_nearest_neighbours_match_their_closed_form(k):
    ranks = np.abs(QUERIES - ROWS.T).argsort(axis=1).argsort(axis=1)
    assert_matches_weighted_sum(KNeighborsRegressor(k), (ranks < k) / k)


@pytest.mark.parametrize(
    "model",
    [LinearRegression(), KNeighborsRegressor(2), DecisionTreeRegressor()],
    ids=lambda model: type(model).__name__,
)
def test_the_terms_add_up_to_the_error_of_new_fits_on_new_targets(model):
    R = 300
    result = simulate(estimator=model, draw_rows=uniform_rows, n_repeats=R)
    rng = np.random.default_rng(1)
    errors = []
    for _ in range(R):
        X = uniform_rows(rng)
        model.fit(X, rng.normal(wave(X), SIGMA))
        fresh = rng.normal(wave(QUERIES), SIGMA)
        errors.append(np.mean((fresh - model.predict(QUERIES)) ** 2))
    allowed = 4 * np.hypot(result.standard_error, np.std(errors) / np.sqrt(R))
    assert abs(result.total - np.mean(errors)) < allowed
    assert allowed < max(result.bias_squared, result.variance) / 3


def test_terms_by_hand():
    bias_squared, variance = bias_variance_terms([[1, 5], [3, 5]], [0, 2])
    assert_allclose(variance, [2, 0])
    assert_allclose(bias_squared, [3, 9])


@pytest.mark.parametrize("R", [2, 3])
def test_terms_are_exactly_right_on_average(R):
    # Each column is one of the equally likely ways for R fits to come out.
    outcomes = np.array([0.0, 1, 5])
    table = np.transpose(list(itertools.product(outcomes, repeat=R)))
    bias_squared, variance = bias_variance_terms(table, np.full(3**R, 0.5))
    assert bias_squared.mean() == pytest.approx((outcomes.mean() - 0.5) ** 2)
    assert variance.mean() == pytest.approx(outcomes.var())


def test_small_integers_do_not_wrap():
    table = np.array([[10], [200]], dtype=np.uint8)
    terms = bias_variance_terms(table, np.array([250], dtype=np.uint8))
    assert_allclose(terms, [[12_000], [18_050]])


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1, 1e9)])
def test_units_and_offsets(scale, shift):
    plain = simulate()
    moved = simulate(
        f=lambda X: scale * wave(X) + shift, noise_std=scale * SIGMA
    )
    for name in ["bias_squared", "variance", "noise", "standard_error"]:
        expected = scale**2 * getattr(plain, name)
        assert_allclose(getattr(moved, name), expected, rtol=1e-4)


def test_a_column_of_targets_does_not_broadcast():
    column = simulate(f=lambda X: np.sin(3 * X))
    assert_array_equal(column.predictions, simulate().predictions)
    assert column.total == simulate().total


def test_without_noise_only_the_rows_make_variance():
    assert simulate(noise_std=0).variance == pytest.approx(0, abs=1e-25)
    assert simulate(noise_std=0, draw_rows=uniform_rows).variance > 1e-3


def test_a_pipeline_gets_its_data_frame():
    def draw_rows(rng):
        return pd.DataFrame({"kind": ["a", "b"] * 4, "x": rng.normal(size=8)})

    encode = make_column_transformer(
        (OneHotEncoder(), ["kind"]), remainder="passthrough"
    )
    result = simulate(
        estimator=make_pipeline(encode, LinearRegression()),
        f=lambda X: 2 * X["x"] + (X["kind"] == "b"),
        draw_rows=draw_rows,
        queries=pd.DataFrame({"kind": ["b", "a"], "x": [1, 3]}, index=[7, 2]),
        noise_std=0,
    )
    assert_allclose(result.predictions, [[3, 6]] * 5)


def test_the_seed_decides_and_the_estimator_stays_unfitted():
    model = LinearRegression()
    first, again, other = (
        simulate(estimator=model, draw_rows=uniform_rows, random_state=seed)
        for seed in [3, 3, 4]
    )
    assert first.total == again.total != other.total
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimator": LogisticRegression()}, "must be a regressor"),
        ({"estimator": StandardScaler()}, "must be a regressor"),
        ({"f": wave(QUERIES)}, "f must be a function"),
        ({"f": lambda X: 1.0}, "one value per row; got 1 for 15"),
        ({"f": lambda X: np.hstack([X, X])}, "one value per row"),
        ({"f": lambda X: wave(X) * np.nan}, r"f\(queries\) contains NaN"),
        ({"draw_rows": ROWS}, "lambda rng: X"),
        ({"queries": QUERIES[:0]}, "at least one row"),
        ({"queries": np.ones((3, 2))}, "2 features"),
        ({"noise_std": -1}, "noise_std"),
        ({"n_repeats": 1}, "n_repeats"),
        ({"random_state": "0"}, "random_state"),
    ],
)
def test_bad_simulations_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        simulate(**changes)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ([[1, 2]], "fits must be .* at least 2"),
        ([1, 2], "got shape"),
        ([[1], [2]], "predictions has m = 1"),
        ([[1, 2], [3, np.inf]], "infinity"),
    ],
)
def test_bad_predictions_are_refused(predictions, message):
    with pytest.raises(ValueError, match=message):
        bias_variance_terms(predictions, [0, 0])
