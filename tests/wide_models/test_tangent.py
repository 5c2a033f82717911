import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_equal

from primer_lib.activations import Logistic, ReLU, Tanh
from primer_lib.neural_network import flatten_layers
from primer_lib.wide_models import (
    linearised_prediction,
    network_output,
    standard_normal_layers,
    tangent_kernel,
    trained_layers,
)

rng = np.random.default_rng(0)
X, Z, y = rng.normal(size=(6, 2)), rng.normal(size=(4, 2)), rng.normal(size=6)
LAYERS = standard_normal_layers([2, 5, 1], 0)
RUN = {"eta": 0.05, "steps": 20}

pairs = pytest.mark.parametrize(
    ("ours", "theirs"),
    [(Tanh(), torch.tanh), (ReLU(), torch.relu), (Logistic(), torch.sigmoid)],
    ids=["tanh", "relu", "logistic"],
)
shapes = pytest.mark.parametrize(
    "sizes", [[2, 1], [2, 5, 1], [2, 4, 3, 1]], ids=str
)


def torch_output(theta, sizes, rows, g):
    A = torch.tensor(rows)
    for k, units in enumerate(sizes[1:]):
        inputs = sizes[k]
        W, b, theta = theta.tensor_split([inputs * units, (inputs + 1) * units])
        A = (g(A) if k else A) @ W.reshape(inputs, units) / inputs**0.5 + b
    return A[:, 0]


def jacobian(theta, sizes, rows, g):
    return torch.autograd.functional.jacobian(
        lambda theta: torch_output(theta, sizes, rows, g), theta
    )


def descend(model, theta):
    for _ in range(RUN["steps"]):
        theta = theta.detach().requires_grad_()
        loss = torch.mean((model(theta) - torch.tensor(y)) ** 2)
        theta = theta - RUN["eta"] * torch.autograd.grad(loss, theta)[0]
    return theta.detach()


def start(sizes):
    layers = standard_normal_layers(sizes, 1)
    return layers, torch.tensor(flatten_layers(layers))


@pairs
@shapes
def test_output_and_kernel_agree_with_pytorch(sizes, ours, theirs):
    layers, theta = start(sizes)
    expected = torch_output(theta, sizes, X, theirs)
    assert_allclose(network_output(layers, X, ours), expected)
    J_x, J_z = (jacobian(theta, sizes, rows, theirs) for rows in (X, Z))
    assert_allclose(tangent_kernel(layers, X, Z, ours), J_x @ J_z.T)


@pairs
@shapes
def test_training_agrees_with_pytorch(sizes, ours, theirs):
    layers, theta = start(sizes)
    expected = descend(lambda t: torch_output(t, sizes, X, theirs), theta)
    trained = trained_layers(layers, X, y, ours, **RUN)
    assert_allclose(flatten_layers(trained), expected)


@pairs
@shapes
def test_the_prediction_is_descent_on_the_taylor_model(sizes, ours, theirs):
    layers, theta = start(sizes)
    f_x, f_z = (torch_output(theta, sizes, rows, theirs) for rows in (X, Z))
    J_x, J_z = (jacobian(theta, sizes, rows, theirs) for rows in (X, Z))
    move = descend(lambda move: f_x + J_x @ move, torch.zeros_like(theta))
    predicted = linearised_prediction(layers, X, y, Z, ours, **RUN)
    assert_allclose(predicted, f_z + J_z @ move)


def test_a_wide_relu_network_has_the_kernel_of_the_closed_form():
    # For inputs at an angle t, both units are on with chance (π − t) / 2π.
    S = X @ X.T / 2 + 1
    lengths = np.sqrt(np.outer(S.diagonal(), S.diagonal()))
    t = np.arccos(np.clip(S / lengths, -1, 1))
    limit = 1 + (lengths * np.sin(t) + 2 * (np.pi - t) * S) / (2 * np.pi)
    layers = standard_normal_layers([2, 100_000, 1], 0)
    assert_allclose(tangent_kernel(layers, X, X, ReLU()), limit, rtol=0.03)


def train(layers=LAYERS, X=X, y=y, **run):
    return trained_layers(layers, X, y, Tanh(), **(RUN | run))


def linearise(layers=LAYERS, X=X, y=y, **run):
    return linearised_prediction(layers, X, y, Z, Tanh(), **(RUN | run))


both = pytest.mark.parametrize("run", [train, linearise])


@both
def test_no_argument_changes(run):
    arguments = copy.deepcopy((LAYERS, X, y))
    run(*arguments)
    assert_equal(arguments, (LAYERS, X, y))


@both
def test_a_column_of_targets_does_not_broadcast(run):
    assert_equal(run(y=y[:, None]), run())


@both
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"eta": 0}, "eta"),
        ({"eta": 50}, "eta=50"),
        ({"steps": -1}, "steps"),
        ({"y": y[1:]}, "X has n = 6"),
        ({"y": y * np.nan}, "NaN"),
        ({"X": X * np.inf}, "infinity"),
        ({"X": X[:, :1]}, "1 features|X has d = 1"),
        ({"layers": []}, "one unit"),
        ({"layers": LAYERS[:1]}, "one unit"),
        ({"layers": [([[np.nan], [0]], [0])]}, "layers contains NaN"),
    ],
)
def test_bad_input_is_named(run, bad, cause):
    with pytest.raises(ValueError, match=cause):
        run(**bad)


def test_the_rate_is_refused_just_where_descent_stops_converging():
    K = tangent_kernel(LAYERS, X[:1], X[:1], Tanh())
    limit, row = 1 / K[0, 0], (LAYERS, X[:1], y[:1], X[:1], Tanh())
    fitted = linearised_prediction(*row, eta=0.99 * limit, steps=1_000)
    assert_allclose(fitted, y[:1], atol=1e-6)
    with pytest.raises(ValueError, match="cannot converge"):
        linearised_prediction(*row, eta=1.01 * limit, steps=1)


@pytest.mark.parametrize("activation", ["tanh", Tanh, np.tanh])
def test_what_is_no_activation_is_named(activation):
    with pytest.raises(TypeError, match="activation must be"):
        tangent_kernel(LAYERS, X, X, activation)


def test_an_overflow_is_named():
    deep = [([[1e100]], [0.0])] * 3
    with pytest.raises(ValueError, match="kernel overflowed"):
        tangent_kernel(deep, [[1.0]], [[1.0]], ReLU())
    with pytest.raises(ValueError, match="output overflowed"):
        network_output(deep, [[1e100]], ReLU())


def test_a_kernel_past_the_limit_is_refused():
    rows = np.zeros((5_001, 2))
    with pytest.raises(ValueError, match="5,001 by 5,001"):
        tangent_kernel(LAYERS, rows, rows, Tanh())
