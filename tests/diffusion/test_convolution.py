import numpy as np
import pytest
import scipy.signal
import torch
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.diffusion import convolution_layer, convolve


@pytest.mark.parametrize(
    ("shape", "filter_shape"),
    [
        ((9,), (3,)),
        ((4,), (11,)),
        ((1,), (1,)),
        ((6, 7), (3, 5)),
        ((2, 1), (5, 3)),
    ],
)
def test_convolve_matches_scipy(shape, filter_shape):
    rng = np.random.default_rng(0)
    u, g = rng.normal(size=shape), rng.normal(size=filter_shape)
    expected = scipy.signal.convolve(u, g, mode="same", method="direct")
    assert_allclose(convolve(u, g), expected, atol=1e-12, strict=True)


def test_a_spike_returns_the_filter_unflipped():
    assert_array_equal(convolve([0, 0, 1, 0], [1, 2, 3]), [0, 1, 2, 3])


def test_small_integers_do_not_wrap():
    u, g = np.uint8([200, 200]), np.uint8([1, 2, 1])
    assert_array_equal(convolve(u, g), [600, 600])


def test_layer_matches_pytorch_with_flipped_filters():
    rng = np.random.default_rng(0)
    image, filters = rng.normal(size=(6, 8)), rng.normal(size=(4, 3, 5))
    biases = rng.normal(size=4)
    expected = torch.nn.functional.conv2d(
        torch.tensor(image)[None],
        torch.tensor(filters).flip(1, 2)[:, None],
        torch.tensor(biases),
        padding="same",
    ).relu()
    ours = convolution_layer(image, filters, biases)
    assert_allclose(ours, expected.numpy(), atol=1e-12, strict=True)


def test_shifting_the_image_shifts_the_layer():
    rng = np.random.default_rng(0)
    image = np.pad(rng.normal(size=(4, 4)), 4)
    filters = rng.normal(size=(2, 3, 3))
    shifted = convolution_layer(np.roll(image, (2, -1), (0, 1)), filters, 0.3)
    unshifted = convolution_layer(image, filters, 0.3)
    assert_allclose(shifted, np.roll(unshifted, (2, -1), (1, 2)))


@pytest.mark.parametrize(
    ("u", "g", "cause"),
    [
        ([1, 2], [1, 1], "must be odd"),
        ([[1, 2]], [1], "both vectors or both tables"),
        (1, 1, "both vectors or both tables"),
        ([], [1], "u is empty"),
        ([1, np.nan], [1], "u contains NaN"),
        ([1], [np.inf], "g contains NaN or infinity"),
        (["ink"], [1], "u must hold numbers"),
        ([1j], [1], "must be real"),
    ],
)
def test_convolve_names_bad_input(u, g, cause):
    with pytest.raises(ValueError, match=cause):
        convolve(u, g)


@pytest.mark.parametrize(
    ("image", "filters", "biases", "cause"),
    [
        (np.ones(64), np.ones((2, 3, 3)), 0, "image must have shape"),
        (np.ones((8, 8)), np.ones((3, 3)), 0, "filters must have shape"),
        (np.ones((8, 8)), np.ones((2, 3, 3)), [0, 0, 0], r"biases.*\(2,\)"),
    ],
)
def test_layer_names_bad_input(image, filters, biases, cause):
    with pytest.raises(ValueError, match=cause):
        convolution_layer(image, filters, biases)
