import numpy as np
import pytest
import scipy.integrate
import scipy.stats
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel

from primer_lib.diffusion import (
    diffusion_green,
    diffusion_kernel,
    finite_differences,
    poisson_green,
    propagate,
    random_walks,
)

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
