"""Reservoirs, and wide networks beside their tangent kernels."""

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
    random_reservoir,
    reservoir_states,
    standard_normal_layers,
    tangent_kernel,
    trained_layers,
)

# Reservoir

SEQUENCE = np.random.default_rng(0).normal(size=(30, 2))
RESERVOIR = random_reservoir(2, 5, random_state=0)


@pytest.mark.parametrize("start", [None, np.linspace(-1, 1, 5)])
def test_states_are_those_of_pytorchs_recurrent_layer(start):
    W_in, W, b = map(torch.tensor, RESERVOIR)
    layer = torch.nn.RNN(2, 5, dtype=torch.float64)
    layer.load_state_dict(
        {
            "weight_ih_l0": W_in,
            "weight_hh_l0": W,
            "bias_ih_l0": b,
            "bias_hh_l0": torch.zeros(5),
        }
    )
    first = None if start is None else torch.tensor(start)[None]
    expected = layer(torch.tensor(SEQUENCE), first)[0].detach()
    assert_allclose(
        reservoir_states(RESERVOIR, SEQUENCE, start), expected, atol=1e-12
    )


def test_a_sequence_can_be_continued_from_its_last_state():
    whole = reservoir_states(RESERVOIR, SEQUENCE)
    assert_allclose(
        reservoir_states(RESERVOIR, SEQUENCE[10:], whole[9]), whole[10:]
    )


@pytest.mark.parametrize("units", [1, 20])
@pytest.mark.parametrize("radius", [0.5, 1.3])
def test_powers_of_the_matrix_grow_at_the_spectral_radius(units, radius):
    _, W, _ = random_reservoir(1, units, spectral_radius=radius, random_state=0)
    growth = np.linalg.norm(np.linalg.matrix_power(W, 400), 2) ** (1 / 400)
    assert growth == pytest.approx(radius, rel=0.01)


def test_the_input_scale_is_a_standard_deviation():
    W_in, _, b = random_reservoir(50, 200, input_scale=3, random_state=0)
    assert W_in.std() == pytest.approx(3, rel=0.03)
    assert b.std() == pytest.approx(3, rel=0.2)


def test_a_seed_fixes_the_reservoir():
    assert_equal(random_reservoir(2, 5, random_state=0), RESERVOIR)


@pytest.mark.parametrize(
    "bad",
    [
        {"n_features": 0},
        {"n_units": 2.5},
        {"n_units": 3_001},
        {"spectral_radius": -1},
        {"input_scale": np.nan},
        {"random_state": "seed"},
    ],
)
def test_an_impossible_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        random_reservoir(**({"n_features": 1, "n_units": 4} | bad))


@pytest.mark.parametrize(
    ("rows", "start", "cause"),
    [
        (SEQUENCE[:, 0], None, "X must have shape"),
        (SEQUENCE[:0], None, "0 sample"),
        (SEQUENCE[:, :1], None, "1 features in X"),
        ([[np.nan, 0]], None, "NaN"),
        (SEQUENCE, [0.0], r"start must have shape \(5,\)"),
        (SEQUENCE, np.full(5, np.inf), "start contains"),
    ],
)
def test_a_bad_sequence_is_named(rows, start, cause):
    with pytest.raises(ValueError, match=cause):
        reservoir_states(RESERVOIR, rows, start)


def test_tanh_does_not_hide_an_overflow():
    with pytest.raises(ValueError, match="Rescale X"):
        reservoir_states(([[2.0, -3.0]], [[0.0]], [0.0]), [[1e308, 1e308]])


# Tangent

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
