import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_equal

from primer_lib.wide_models import random_reservoir, reservoir_states

X = np.random.default_rng(0).normal(size=(30, 2))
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
    expected = layer(torch.tensor(X), first)[0].detach()
    assert_allclose(reservoir_states(RESERVOIR, X, start), expected, atol=1e-12)


def test_a_sequence_can_be_continued_from_its_last_state():
    whole = reservoir_states(RESERVOIR, X)
    assert_allclose(reservoir_states(RESERVOIR, X[10:], whole[9]), whole[10:])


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
        (X[:, 0], None, "X must have shape"),
        (X[:0], None, "0 sample"),
        (X[:, :1], None, "1 features in X"),
        ([[np.nan, 0]], None, "NaN"),
        (X, [0.0], r"start must have shape \(5,\)"),
        (X, np.full(5, np.inf), "start contains"),
    ],
)
def test_bad_input_is_named(rows, start, cause):
    with pytest.raises(ValueError, match=cause):
        reservoir_states(RESERVOIR, rows, start)


def test_tanh_does_not_hide_an_overflow():
    with pytest.raises(ValueError, match="Rescale X"):
        reservoir_states(([[2.0, -3.0]], [[0.0]], [0.0]), [[1e308, 1e308]])
