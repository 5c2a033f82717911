import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from primer_lib.activations import (
    ACTIVATIONS,
    Activation,
    log_sum_exp,
    one_hot,
    sigmoid,
    softmax,
)
from primer_lib.optimizers import numerical_gradient

scores = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2),
    elements=st.floats(-30, 30) | st.floats(-1e9, 1e9),
)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (sigmoid, special.expit),
        (softmax, lambda Z: special.softmax(Z, axis=1)),
        (log_sum_exp, lambda Z: special.logsumexp(Z, axis=1)),
    ],
)
@given(Z=scores)
def test_agrees_with_scipy_and_leaves_its_input_alone(ours, theirs, Z):
    before = Z.copy()
    assert ours(Z).shape == theirs(Z).shape
    assert_allclose(ours(Z), theirs(Z), rtol=1e-12, atol=1e-14)
    assert_array_equal(Z, before)


@pytest.mark.parametrize("shape", [(5,), (40, 3), (40, 30), (2, 4, 3)])
def test_narrow_wide_and_stacked_scores_agree_with_scipy(shape):
    Z = np.random.default_rng(0).normal(scale=10, size=shape)
    assert_allclose(softmax(Z), special.softmax(Z, axis=-1), rtol=1e-12)
    assert_allclose(log_sum_exp(Z), special.logsumexp(Z, axis=-1), rtol=1e-12)


def test_sigmoid_keeps_its_digits_in_the_lower_tail():
    assert_allclose(sigmoid(-700), np.exp(-700), rtol=1e-14)


def test_sigmoid_reaches_its_limits():
    z = [-np.inf, -1e308, 0, 1e308, np.inf]
    assert_array_equal(sigmoid(z), [0, 0, 0.5, 1, 1])


def test_softmax_shifts_each_row_by_its_own_largest_score():
    Z = [[1000, 1000], [-1000, -1000]]
    assert_array_equal(softmax(Z), np.full((2, 2), 0.5))
    assert_allclose(log_sum_exp(Z), np.array([1000, -1000]) + np.log(2))


def test_unsigned_integers_do_not_wrap():
    Z = np.array([[1, 3]], dtype=np.uint8)
    for function in (sigmoid, softmax, log_sum_exp):
        assert_array_equal(function(Z), function([[1.0, 3.0]]))


def test_one_hot_keeps_a_column_for_an_absent_class():
    assert_array_equal(one_hot([2, 0], 3), [[0, 0, 1], [1, 0, 0]])


@pytest.mark.parametrize(
    "index", [[0, 3], [-1], [0.5], ["a"], [[0, 1], [1, 0]]]
)
def test_one_hot_refuses_what_is_no_class_index(index):
    with pytest.raises(ValueError, match="class_index must"):
        one_hot(index, 3)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("identity", lambda Z: Z),
        ("logistic", special.expit),
        ("tanh", lambda Z: 2 * special.expit(2 * Z) - 1),
        ("relu", lambda Z: (Z + np.abs(Z)) / 2),
    ],
)
@given(Z=scores)
def test_hidden_activations_have_the_right_values(name, theirs, Z):
    A = ACTIVATIONS[name].value(Z)
    assert_allclose(A, theirs(Z), rtol=1e-12, atol=1e-14)
    assert not np.shares_memory(A, Z)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_derivatives_agree_with_finite_differences(name):
    g, z = ACTIVATIONS[name], np.linspace(-6, 6, 20)
    slopes = numerical_gradient(lambda z: g.value(z).sum(), z)
    assert isinstance(g, Activation)
    assert_allclose(g.derivative(g.value(z)), slopes, atol=1e-7)


def test_relu_has_slope_zero_at_its_corner():
    assert ACTIVATIONS["relu"].derivative(0.0) == 0


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_hidden_activations_read_small_integers_as_floats(name):
    g, small = ACTIVATIONS[name], np.array([0, 200], dtype=np.uint8)
    for method in (g.value, g.derivative):
        assert_array_equal(method(small), method([0.0, 200.0]), strict=True)
