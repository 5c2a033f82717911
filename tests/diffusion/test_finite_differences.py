import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from primer_lib.diffusion import finite_differences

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
def test_bad_input_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        finite_differences(**{"u": [1, 2], "dx": 1, "t": 1, "D": 1} | change)
