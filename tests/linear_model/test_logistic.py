import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import brentq
from scipy.special import expit
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from primer_lib.activations import one_hot
from primer_lib.datasets import load_breast_cancer, load_iris, load_penguins
from primer_lib.linear_model import (
    LogisticRegression,
    logistic_objective,
    softmax_objective,
)
from primer_lib.optimizers import numerical_gradient


def overlapping(n_classes=2, n=120, d=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    scores = X @ rng.normal(size=(d, n_classes)) / np.sqrt(d)
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def newton(X, y, **parameters):
    return linear_model.LogisticRegression(
        solver="newton-cholesky", tol=1e-12, **parameters
    ).fit(X, y)


def assert_same_weights(ours, theirs):
    scale = np.abs(theirs).max()
    assert ours.shape == theirs.shape
    assert_allclose(ours, theirs, rtol=0, atol=1e-3 * scale)


@pytest.mark.parametrize("lam", [0.0, 0.7])
@pytest.mark.parametrize("K", [2, 4])
def test_gradients_match_finite_differences(K, lam):
    X, y = overlapping(K)
    rng = np.random.default_rng(1)
    if K == 2:
        objective, w, b = logistic_objective, rng.normal(size=3), 0.3
    else:
        objective, y = softmax_objective, one_hot(y, K)
        w, b = rng.normal(size=(3, K)), rng.normal(size=K)
    _, for_w, for_b = objective(X, y, w, b, lam)
    along_w = numerical_gradient(lambda w: objective(X, y, w, b, lam)[0], w)
    along_b = numerical_gradient(lambda b: objective(X, y, w, b, lam)[0], b)
    assert_allclose(for_w, along_w, atol=1e-8)
    assert_allclose(for_b, along_b, atol=1e-8)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("C", [0.01, 1.0, np.inf])
@pytest.mark.parametrize("K", [2, 3])
def test_agrees_with_newtons_method(K, C, fit_intercept):
    X, y = overlapping(K)
    ours = LogisticRegression(C=C, fit_intercept=fit_intercept, tol=1e-7)
    ours.fit(X + 1, y)
    theirs = newton(X + 1, y, C=C, fit_intercept=fit_intercept)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-5)
    for method in ("predict_proba", "decision_function", "predict"):
        expected = getattr(theirs, method)(X)
        assert_allclose(getattr(ours, method)(X), expected, atol=1e-4)


@pytest.mark.parametrize("C", [1.0, 1e4])
@pytest.mark.parametrize("load", [load_breast_cancer, load_iris, load_penguins])
def test_defaults_reach_the_minimum_on_unscaled_data(load, C):
    table = load()
    ours = LogisticRegression(C=C).fit(table.data, table.target)
    centred = table.data - table.data.mean(axis=0)
    theirs = newton(centred, table.target, C=C)
    assert_same_weights(ours.coef_, theirs.coef_)
    assert_allclose(
        ours.predict_proba(table.data), theirs.predict_proba(centred), atol=1e-3
    )


@given(
    powers=st.lists(st.integers(-100, 90), min_size=3, max_size=3),
    offset=st.sampled_from([0, 5, 1.7e9]),
    K=st.sampled_from([2, 3]),
)
def test_units_and_offsets_do_not_change_an_unpenalised_fit(powers, offset, K):
    X, y = overlapping(K)
    units = 10.0 ** np.array(powers)
    plain = LogisticRegression(C=np.inf).fit(X, y)
    moved = LogisticRegression(C=np.inf).fit((X + offset) * units, y)
    assert_same_weights(moved.coef_ * units, plain.coef_)
    assert_allclose(
        moved.predict_proba((X + offset) * units),
        plain.predict_proba(X),
        atol=1e-3,
    )


def test_an_offset_does_not_change_a_penalised_fit():
    X, y = overlapping()
    ours = LogisticRegression(C=0.1).fit(X + 1.7e9, y)
    assert_same_weights(ours.coef_, newton(X, y, C=0.1).coef_)


def test_the_intercept_is_not_penalised():
    model = LogisticRegression(C=1e-12).fit([[0], [1], [2], [3]], [0, 1, 1, 1])
    assert_allclose(model.intercept_, np.log(3), rtol=1e-3)


@pytest.mark.parametrize("C", [1.0, np.inf])
def test_a_constant_column_gets_no_weight_and_copies_share_theirs(C):
    X, y = overlapping(d=1)
    padded = np.hstack([X, X + 273.15, np.full_like(X, 0.1)])
    half = newton(X, y, C=2 * C).coef_.item() / 2
    ours = LogisticRegression(C=C).fit(padded, y)
    assert_same_weights(ours.coef_, np.array([[half, half, 0]]))


@pytest.mark.parametrize("C", [1.0, np.inf])
def test_nothing_to_fit(C):
    model = LogisticRegression(C=C, fit_intercept=False)
    model.fit(np.zeros((3, 2)), [0, 1, 1])
    assert_array_equal(model.predict_proba([[1, 2]]), [[0.5, 0.5]])


def test_a_far_row_on_its_own_side_does_not_hide_its_column():
    X, y = overlapping()
    expected = newton(X, y).coef_
    far = [999_999 * np.sign(expected[0, 0]), 0, 0]
    ours = LogisticRegression().fit(np.vstack([X, far]), np.append(y, 1))
    assert_same_weights(ours.coef_, expected)


@pytest.mark.parametrize("C", [1.0, np.inf])
def test_a_rare_column_is_fitted_though_sampled_rows_miss_it(C):
    X, y = overlapping(n=4000)
    rare = np.zeros(4000)
    rare[[1, 17, 33]], y[[1, 17, 33]] = 1, [0, 1, 1]
    X = np.column_stack([X, rare])
    ours = LogisticRegression(C=C, tol=1e-5).fit(X, y)
    assert_same_weights(ours.coef_, newton(X, y, C=C).coef_)


@pytest.mark.parametrize("d", [60, 600])
def test_more_columns_than_rows(d):
    X, y = overlapping(n=20, d=d)
    ours = LogisticRegression().fit(X + 3, y)
    assert_same_weights(ours.coef_, newton(X, y).coef_)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("K", [2, 3])
def test_many_independent_columns_reach_the_minimum(K, fit_intercept):
    X, y = overlapping(K, n=600, d=210)
    X += 0.2
    options = {"C": 0.01, "fit_intercept": fit_intercept}
    ours = LogisticRegression(**options).fit(X, y)
    assert_same_weights(ours.coef_, newton(X, y, **options).coef_)


@pytest.mark.parametrize("d", [210, 510])
def test_a_narrow_valley_among_many_columns_is_followed(d):
    X, y = overlapping(n=2000, d=d)
    noise = np.random.default_rng(1).normal(size=len(y))
    X[:, 1] = X[:, 0] + 1e-4 * (y + noise)  # only their difference tells
    ours = LogisticRegression(C=1e8).fit(X, y)
    assert_same_weights(ours.coef_, newton(X, y, C=1e8).coef_)
    assert ours.n_iter_ < 100


@pytest.mark.parametrize("size", [1, 1000])
def test_reaches_the_minimum_when_only_the_sampled_rows_are_separable(size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 2))
    y = X[:, 0] > 0
    # Sampling at an even stride sees none of these contrary rows.
    X[1::40] *= -size
    ours = LogisticRegression().fit(X, y)
    assert_same_weights(ours.coef_, newton(X, y).coef_)


def test_huge_scores_do_not_overflow():
    x = np.array([-2000, -1000, 1000, 2000])
    model = LogisticRegression().fit(x[:, np.newaxis], [0, 0, 1, 1])
    assert_array_equal(model.predict_proba([[-1e6], [1e6]]), np.eye(2))
    w = brentq(lambda w: w - abs(x) @ expit(-w * abs(x)), 0, 1)
    assert_allclose(model.coef_, w, rtol=1e-3)


@pytest.mark.parametrize(
    "y", [[3, 3, 8, 8], ["no", "no", "yes", "yes"], [True, True, False, False]]
)
def test_predicts_the_original_labels_from_small_integers(y):
    X = np.array([[0], [10], [200], [250]], dtype=np.uint8)
    predicted = LogisticRegression().fit(X, y).predict(X)
    assert predicted.tolist() == y
    assert predicted.dtype == np.array(y).dtype


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0], [1], [2], [3]], [0, 0, 1, 1]),
        ([[0], [1], [1], [2]], [0, 0, 1, 1]),
        (load_iris().data, load_iris().target),
        (load_breast_cancer().data, load_breast_cancer().target),
    ],
    ids=["wholly", "but for a tie", "one class of three", "breast cancer"],
)
def test_warns_of_separable_classes_and_still_separates_them(X, y):
    with pytest.warns(ConvergenceWarning, match="separable.*finite C"):
        model = LogisticRegression(C=np.inf).fit(X, y)
    assert np.isfinite(model.predict_proba(X)).all()
    assert model.score(X, y) >= LogisticRegression().fit(X, y).score(X, y)


def test_warns_when_it_runs_out_of_steps():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = LogisticRegression(max_iter=2).fit(*overlapping(3))
    assert_array_equal(model.n_iter_, [2])


def test_a_tolerance_of_zero_stops_at_rounding_error():
    X, y = overlapping()
    ours = LogisticRegression(tol=0).fit(X, y)
    assert_allclose(ours.coef_, newton(X, y).coef_, atol=1e-7)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", np.nan),
        ("tol", -1),
        ("max_iter", 0),
        ("fit_intercept", "no"),
    ],
)
def test_refuses_an_impossible_parameter(name, value):
    with pytest.raises(ValueError, match=name):
        LogisticRegression(**{name: value}).fit(*overlapping())


def test_refuses_a_single_class():
    with pytest.raises(ValueError, match="one class"):
        LogisticRegression().fit([[0], [1]], [1, 1])


def test_many_separable_columns_with_no_penalty_take_few_steps():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 250))
    with pytest.warns(ConvergenceWarning, match="separable"):
        model = LogisticRegression(C=np.inf).fit(X, rng.integers(2, size=300))
    assert model.n_iter_[0] < 150
