"""Convolution, and three solutions of the diffusion equation."""

import numpy as np
import pytest
import scipy.integrate
import scipy.signal
import scipy.stats
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

from primer_lib.diffusion import (
    convolution_layer,
    convolve,
    diffusion_green,
    diffusion_kernel,
    finite_differences,
    poisson_green,
    propagate,
    random_walks,
)

# Convolution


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


# Walkers


def test_paths_start_at_zero_and_take_steps_of_one_length():
    paths = random_walks(7, 20, dt=0.5, D=9, random_state=0)
    assert paths.shape == (21, 7)
    assert not paths[0].any()
    assert set(np.diff(paths, axis=0).ravel()) == {-3, 3}


@pytest.mark.parametrize("v", [0, -1.5])
def test_mean_is_vt_and_variance_is_2dt(v):
    n, D, t = 20_000, 0.7, 0.1 * np.arange(1, 51)
    paths = random_walks(n, 50, dt=0.1, D=D, v=v, random_state=0)[1:]
    # Both tolerances are four standard errors.
    assert np.all(abs(paths.mean(axis=1) - v * t) < 4 * np.sqrt(2 * D * t / n))
    assert_allclose(paths.var(axis=1), 2 * D * t, rtol=4 * np.sqrt(2 / n))


def test_without_diffusion_motion_is_ballistic():
    assert_allclose(random_walks(1, 3, dt=0.5, D=0, v=4)[:, 0], [0, 2, 4, 6])


def test_the_seed_fixes_the_paths():
    first, again, other = (
        random_walks(5, 30, dt=1, D=1, random_state=seed) for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"n_walkers": 0}, "n_walkers must"),
        ({"n_steps": 2.5}, "n_steps must"),
        ({"dt": 0}, "dt must"),
        ({"D": -1}, "D must"),
        ({"v": np.nan}, "v must"),
        ({"n_walkers": 10**6, "n_steps": 10**6}, "limit is 100,000,000"),
    ],
)
def test_a_bad_walk_is_named(change, cause):
    settings = {"n_walkers": 2, "n_steps": 2, "dt": 1, "D": 1}
    with pytest.raises(ValueError, match=cause):
        random_walks(**settings | change)


# Finite differences

DX = 0.02
INSIDE = DX * np.arange(1, 50)


def test_a_sine_between_walls_decays_at_its_known_rate():
    u = np.sin(np.pi * INSIDE)
    later = finite_differences(u, dx=DX, t=0.2, D=0.3)
    assert_allclose(later, np.exp(-0.3 * np.pi**2 * 0.2) * u, rtol=2e-4)


def test_a_uniform_source_settles_to_a_parabola():
    settled = finite_differences(0 * INSIDE, dx=DX, t=1, D=2, source=3)
    assert_allclose(settled, 3 / 2 * INSIDE * (1 - INSIDE) / 2, rtol=1e-7)


@pytest.mark.parametrize("t", [1e-9, 0.2, 0.26, 0.6, 3])
def test_a_spike_keeps_its_mass_and_gains_variance_2dt(t):
    x = np.arange(-20.0, 21)
    u = finite_differences(x == 0, dx=1, t=t, D=1)
    assert u.min() >= 0
    assert_allclose([u.sum(), u @ x**2], [1, 2 * t])


def test_no_time_changes_nothing_and_the_input_is_left_alone():
    u = np.array([1.0, 5, 2])
    assert_array_equal(finite_differences(u, dx=1, t=0, D=1), u)
    finite_differences(u, dx=1, t=1, D=1)
    assert_array_equal(u, [1, 5, 2])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"u": np.eye(2)}, "u must have shape"),
        ({"dx": 0}, "dx must"),
        ({"t": -1}, "t must"),
        ({"D": 0}, "D must"),
        ({"source": [[1], [2]]}, r"source.*\(2,\)"),
        ({"dx": 1e-4}, "limit is 1,000,000"),
        ({"dx": 1e-200}, "limit is 1,000,000"),
    ],
)
def test_a_bad_grid_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        finite_differences(**{"u": [1, 2], "dx": 1, "t": 1, "D": 1} | change)


# Green's functions

each_setting = pytest.mark.parametrize(
    ("t", "D"), [(0.3, 1.7), (2.0, 0.2), (1.0, 1.0)]
)


@each_setting
@pytest.mark.parametrize("d", [1, 2, 3])
def test_kernel_solves_the_diffusion_equation(t, D, d):
    rng = np.random.default_rng(0)
    X, Z, h = rng.normal(size=(20, d)), rng.normal(size=(5, d)), 1e-4

    def k(shift=0, wait=0):
        return diffusion_kernel(X + shift, Z, t=t + wait, D=D)

    rate = (k(wait=h) - k(wait=-h)) / (2 * h)
    curvature = sum(k(e) - 2 * k() + k(-e) for e in h * np.eye(d)) / h**2
    assert abs(rate).max() > 0.01
    assert_allclose(rate, D * curvature, atol=1e-6)


@each_setting
def test_green_has_unit_area_and_variance_2dt(t, D):
    x = np.linspace(-20, 20, 801)
    G = diffusion_green(x, t=t, D=D)
    assert_allclose(np.trapezoid([G, x**2 * G], x), [1, 2 * D * t])


@each_setting
def test_finite_differences_converge_on_green_at_second_order(t, D):
    errors = []
    for dx in (0.1, 0.05):
        x = dx * np.arange(-round(12 / dx), round(12 / dx) + 1)
        stepped = finite_differences((x == 0) / dx, dx=dx, t=t, D=D)
        errors.append(abs(stepped - diffusion_green(x, t=t, D=D)).max())
    assert errors[1] < 1e-4
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.05)


@each_setting
def test_walkers_follow_green(t, D):
    n, m = 20_000, 200
    ends = random_walks(n, m, dt=t / m, D=D, random_state=0)[-1]
    # After an even number of steps, nobody is an odd number from the start.
    edges = np.sqrt(2 * D * t / m) * np.arange(-39, 40, 6)
    x = np.linspace(edges[:-1], edges[1:], 50)
    expected = n * np.trapezoid(diffusion_green(x, t=t, D=D), x, axis=0)
    counts = np.histogram(ends, edges)[0]
    assert np.all(abs(counts - expected) < 4 * np.sqrt(expected))


@each_setting
def test_kernel_is_a_product_of_greens_and_a_multiple_of_rbf(t, D):
    X = np.random.default_rng(0).normal(size=(6, 3))
    K = diffusion_kernel(X, t=t, D=D)
    assert_allclose(K, diffusion_green(X[:, None] - X, t=t, D=D).prod(axis=2))
    assert_allclose(K / K[0, 0], rbf_kernel(X, gamma=1 / (4 * D * t)))


def test_kernel_does_not_depend_on_the_origin():
    X = np.array([[0.0], [1], [3]])
    far = diffusion_kernel(X + 1.7e9, t=1, D=1)
    assert_allclose(far, diffusion_kernel(X, t=1, D=1))


@each_setting
def test_propagate_matches_the_closed_form_and_finite_differences(t, D):
    x = np.linspace(-12, 12, 481)
    u = scipy.stats.norm.pdf(x, loc=2, scale=0.5)
    later = propagate(u, dx=0.05, t=t, D=D)
    exact = scipy.stats.norm.pdf(x, loc=2, scale=np.sqrt(0.25 + 2 * D * t))
    assert_allclose(later, exact, atol=1e-12)
    assert_allclose(later, finite_differences(u, dx=0.05, t=t, D=D), atol=1e-4)


def test_propagate_reaches_the_far_end_and_has_no_walls():
    later = propagate([2, 0, 0, 0], dx=0.5, t=3, D=1)
    assert_allclose(later, diffusion_green([0, 0.5, 1, 1.5], t=3, D=1))


def test_propagate_keeps_the_mass_at_the_narrowest_width_allowed():
    later = propagate(np.eye(41)[20], dx=0.1, t=0.005, D=1)
    assert later.sum() == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize(
    "solve",
    [
        lambda k: diffusion_green([0, 300], t=k, D=k),
        lambda k: diffusion_kernel([[0], [300]], t=k, D=k),
        lambda k: propagate([0, 1, 0], dx=k, t=k, D=k),
        lambda k: finite_differences([0, 1, 0], dx=k, t=k, D=k),
        lambda k: random_walks(2, 3, dt=k, D=k, v=k, random_state=0),
    ],
)
def test_small_integer_settings_do_not_wrap(solve):
    assert_allclose(solve(np.uint8(200)), solve(200.0))


def test_poisson_green_inverts_the_second_difference():
    n, dx = 19, 0.05
    x = dx * np.arange(1, n + 1)
    A = (2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)) / dx**2
    assert_allclose(poisson_green(x[:, None], x) * dx, np.linalg.inv(A))


@pytest.mark.parametrize("x", [0, 0.2, 0.75, 1])
def test_poisson_green_solves_a_known_problem(x):
    u = scipy.integrate.quad(
        lambda z: poisson_green(x, z) * 6 * z, 0, 1, points=[x]
    )[0]
    assert u == pytest.approx(x - x**3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: diffusion_green(0, t=0, D=1), "t must"),
        (lambda: diffusion_green(0, t=-1, D=-1), "t must"),
        (lambda: diffusion_green(np.nan, t=1, D=1), "x contains NaN"),
        (lambda: diffusion_kernel([[0]], t=1, D=0), "D must"),
        (lambda: diffusion_kernel([[0]], [[0, 1]], t=1, D=1), "X has d = 1"),
        (lambda: diffusion_kernel(np.ones((1, 784)), t=1, D=1), "height"),
        (lambda: diffusion_kernel(np.ones((1, 784)), t=1e-3, D=1), "height"),
        (lambda: propagate([0, 1], dx=1, t=0.1, D=1), "finer grid"),
        (lambda: propagate([0, 1], dx=-1, t=1, D=1), "dx must"),
        (lambda: propagate(np.eye(2), dx=1, t=1, D=1), "u must have shape"),
        (lambda: poisson_green(1.5, 0.5), "x must lie between the walls"),
        (lambda: poisson_green(0.5, -0.1), "z must lie between the walls"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
