from itertools import product

import numpy as np
import pytest
import sklearn.neural_network
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits, make_circles, make_friedman1
from sklearn.metrics import log_loss
from torch.nn import functional as F

from primer_lib.datasets import load_auto_mpg, load_diabetes, load_penguins
from primer_lib.linear_model import LinearRegression
from primer_lib.model_selection._splitters import validation_split
from primer_lib.neural_network import (
    MLPClassifier,
    MLPRegressor,
    initial_layers,
)
from primer_lib.preprocessing import StandardScaler

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning"
)


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


X = standardised(np.random.default_rng(0).normal(size=(30, 3)))
LABELS = np.arange(30) % 3
# The estimator, its targets, its outputs, and PyTorch's loss and prediction.
TASKS = {
    "regression": (
        MLPRegressor,
        standardised(X[:, 0] * X[:, 1]),
        1,
        lambda Z, y: F.mse_loss(Z[:, 0], y) / 2,
        lambda Z: Z[:, 0],
    ),
    "two classes": (
        MLPClassifier,
        LABELS % 2,
        1,
        lambda Z, y: F.binary_cross_entropy_with_logits(Z[:, 0], y.double()),
        lambda Z: torch.hstack([0 * Z, Z]).softmax(1),
    ),
    "three classes": (
        MLPClassifier,
        LABELS,
        3,
        F.cross_entropy,
        lambda Z: Z.softmax(1),
    ),
}


NETWORKS = [
    ((), "relu", None),
    ((4,), "identity", lambda Z: Z),
    ((4,), "logistic", torch.sigmoid),
    ((6, 5), "relu", torch.relu),
    ((5, 4, 3, 4), "tanh", torch.tanh),
]
# In a linear network on centred X and y, a bias's gradient is all rounding
# error. Adam scales that up to a step, so no two programs agree on it.
CASES = [
    (task, solver, *network)
    for task, solver in product(TASKS, ["adam", "sgd"])
    for network in NETWORKS[2 * ((task, solver) == ("regression", "adam")) :]
]


@pytest.mark.parametrize(("task", "solver", "hidden", "activation", "g"), CASES)
def test_five_epochs_match_pytorch(task, solver, hidden, activation, g):
    kind, y, outputs, mean_loss, prediction = TASKS[task]
    model = kind(hidden, activation, solver=solver, alpha=3.0, max_iter=5)
    model.set_params(learning_rate_init=0.02, random_state=0).fit(X, y)

    is_he = activation == "relu" and kind is MLPClassifier
    scheme = "he" if is_he else "glorot"
    layers = initial_layers([3, *hidden, outputs], scheme, random_state=0)
    Ws = [torch.tensor(W, requires_grad=True) for W, _ in layers]
    bs = [torch.tensor(b, requires_grad=True) for _, b in layers]
    optimizer = torch.optim.Adam(Ws + bs, lr=0.02)
    if solver == "sgd":
        optimizer = torch.optim.SGD(Ws + bs, lr=0.02, momentum=0.9)

    def scores():
        A = torch.tensor(X)
        for W, b in zip(Ws[:-1], bs[:-1], strict=True):
            A = g(A @ W + b)
        return A @ Ws[-1] + bs[-1]

    curve = []
    for _ in range(5):
        penalty = 3.0 / 30 / 2 * sum(W.square().sum() for W in Ws)
        J = mean_loss(scores(), torch.tensor(y)) + penalty
        optimizer.zero_grad()
        J.backward()
        optimizer.step()
        curve.append(J.item())

    assert_allclose(model.loss_curve_, curve, rtol=1e-8)
    fitted = model.coefs_ + model.intercepts_
    for ours, theirs in zip(fitted, Ws + bs, strict=True):
        assert_allclose(ours, theirs.detach().numpy(), atol=1e-8)
    predict = getattr(model, "predict_proba", model.predict)
    expected = prediction(scores()).detach().numpy()
    assert_allclose(predict(X), expected, atol=1e-8)


def digits():
    images, labels = load_digits(return_X_y=True)
    return StandardScaler().fit_transform(images), labels


def friedman():
    rows, y = make_friedman1(1500, n_features=5, noise=1, random_state=0)
    return (rows - 0.5) * np.sqrt(12), (y - y.mean()) / y.std()


@pytest.mark.parametrize(
    ("kind", "data"), [(MLPClassifier, digits), (MLPRegressor, friedman)]
)
def test_scores_match_scikit_learn_within_sampling_error(kind, data):
    rows, y = data()
    kinds = kind, getattr(sklearn.neural_network, kind.__name__)
    settings = {"learning_rate_init": 0.01, "max_iter": 60, "batch_size": 100}
    settings |= {"tol": 1e-4, "n_iter_no_change": 10}
    gaps = []
    for seed in range(8):
        order = np.random.default_rng(seed).permutation(len(y))
        train, test = order[:500], order[500:]
        ours, theirs = (
            each(hidden_layer_sizes=(32,), random_state=seed, **settings)
            .fit(rows[train], y[train])
            .score(rows[test], y[test])
            for each in kinds
        )
        gaps.append(ours - theirs)
    standard_error = np.std(gaps, ddof=1) / np.sqrt(len(gaps))
    assert standard_error < 0.01  # or the comparison would say little
    assert abs(np.mean(gaps)) < 3 * standard_error


def test_alpha_means_what_it_does_in_scikit_learn():
    # With no hidden layer there is one minimum, whatever the first weights.
    y = X @ [1.0, -2.0, 0.5] + 3
    settings = {"solver": "sgd", "alpha": 10.0, "learning_rate_init": 0.1}
    settings |= {"max_iter": 400, "n_iter_no_change": np.inf, "random_state": 0}
    ours = MLPRegressor((), **settings).fit(X, y)
    theirs = sklearn.neural_network.MLPRegressor(
        hidden_layer_sizes=(), **settings
    ).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6)


def test_early_stopping_restores_the_weights_of_the_lowest_held_out_loss():
    rows, y = digits()
    rows, y = rows[:120], y[:120]
    model = MLPClassifier(early_stopping=True, validation_fraction=0.3, tol=0)
    model.set_params(learning_rate_init=0.03, dropout=0.2, random_state=0)
    model.set_params(n_iter_no_change=10)
    curve = model.fit(rows, y).validation_loss_curve_
    best = np.argmin(curve) + 1
    assert model.n_iter_ == len(curve) == best + 10

    _, held = validation_split(120, 0.3, y, np.random.default_rng(0))
    restored = model.predict_proba(rows[held])
    assert log_loss(y[held], restored) == pytest.approx(min(curve))
    model.set_params(max_iter=best).fit(rows, y)
    assert_array_equal(model.predict_proba(rows[held]), restored)


def test_held_out_rows_are_never_trained_on():
    model = MLPRegressor(early_stopping=True, max_iter=3, random_state=0)
    y = X[:, 0].copy()
    curve = model.fit(X, y).loss_curve_
    held_out_curve = model.validation_loss_curve_
    y[validation_split(30, 0.1, None, np.random.default_rng(0))[1]] += 1
    assert model.fit(X, y).loss_curve_ == curve
    assert model.validation_loss_curve_ != held_out_curve


def test_dropout_changes_training_but_predictions_use_every_unit():
    plain = MLPRegressor(max_iter=5, random_state=0).fit(X, X[:, 0])
    model = MLPRegressor(max_iter=5, random_state=0, dropout=0.5)
    assert model.fit(X, X[:, 0]).loss_curve_ != plain.loss_curve_
    (W, V), (b, c) = model.coefs_, model.intercepts_
    assert_allclose(model.predict(X), (np.maximum(X @ W + b, 0) @ V + c)[:, 0])


def test_changing_the_activation_does_not_change_a_fitted_model():
    model = MLPRegressor(max_iter=2, random_state=0).fit(X, X[:, 0])
    before = model.predict(X)
    assert_array_equal(model.set_params(activation="tanh").predict(X), before)


def test_the_curves_and_a_given_tol_are_in_the_squared_units_of_y():
    y = X[:, 0] * X[:, 1]
    model = MLPRegressor(8, early_stopping=True, n_iter_no_change=3)
    model.set_params(learning_rate_init=0.03, random_state=0)
    small = clone(model).set_params(tol=1e-3).fit(X, y)
    large = clone(model).set_params(tol=1e3).fit(X, 1000 * y + 5)
    assert small.n_iter_ > 4 == model.set_params(tol=1e3).fit(X, y).n_iter_
    assert_allclose(large.loss_curve_, 1e6 * np.array(small.loss_curve_))
    _, held = validation_split(30, 0.1, None, np.random.default_rng(0))
    errors = large.predict(X[held]) - (1000 * y[held] + 5)
    lowest = min(large.validation_loss_curve_)
    assert lowest == pytest.approx(np.mean(errors**2) / 2)


def test_the_weights_read_and_predict_the_original_units():
    rows, y = X * [1e4, 1e-3, 1] + [0, 0, 2020], 1e5 * X[:, 0] + 2e5
    model = MLPRegressor(random_state=0).fit(rows, y)
    (W, V), (b, c) = model.coefs_, model.intercepts_
    by_hand = (np.maximum(rows @ W + b, 0) @ V + c)[:, 0]
    assert_allclose(model.predict(rows), by_hand)
    assert model.score(rows, y) > 0.97


def on_new_rows(model, rows, y):
    """Return the score on every fourth row, of a fit to the others."""
    is_new = np.arange(len(y)) % 4 == 0
    return model.fit(rows[~is_new], y[~is_new]).score(rows[is_new], y[is_new])


@pytest.mark.filterwarnings("error")
def test_the_defaults_finish_on_small_and_on_unscaled_tables():
    x = np.linspace(-1.7, 1.7, 100)
    circles = make_circles(150, noise=0.05, random_state=0)
    penguins, cars = load_penguins(), load_auto_mpg()
    classifier = MLPClassifier(random_state=0)
    regressor = MLPRegressor(random_state=0)
    assert on_new_rows(classifier, *circles) > 0.9
    assert on_new_rows(classifier, penguins.data, penguins.target) > 0.95
    assert on_new_rows(regressor, x[:, None], np.sin(3 * x)) > 0.9
    line = on_new_rows(LinearRegression(), cars.data, cars.target)
    assert on_new_rows(regressor, cars.data, cars.target) > line


def test_the_default_regressor_stops_before_it_learns_the_noise():
    diabetes = load_diabetes()
    table = diabetes.data, diabetes.target
    line = on_new_rows(LinearRegression(), *table)
    assert on_new_rows(MLPRegressor(random_state=0), *table) > line - 0.1


@pytest.mark.parametrize(
    ("batch_size", "patience"), [(30, 50), (8, 13), (1, 10)]
)
def test_the_default_patience_is_ten_epochs_and_fifty_steps(
    batch_size, patience
):
    model = MLPClassifier(2, batch_size=batch_size, tol=1e9, random_state=0)
    assert model.fit(X, LABELS).n_iter_ == 1 + patience


def test_a_low_learning_rate_is_not_taken_for_the_end_of_progress():
    model = MLPRegressor(learning_rate_init=1e-4, random_state=0)
    x = np.linspace(-1.7, 1.7, 100)
    assert model.fit(x[:, None], x).score(x[:, None], x) > 0.97
