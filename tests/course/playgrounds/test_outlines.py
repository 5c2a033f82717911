"""The traced paths enclose each label's region, and nothing else."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from primer_lib.course.playgrounds._outlines import outlines

GRID = np.linspace(-3, 3, 31)


def area(paths):
    """The shoelace formula, in which a hole counts against its region."""
    x, y = 0, 1
    return abs(
        sum(p[:-1, x] @ p[1:, y] - p[1:, x] @ p[:-1, y] for p in paths) / 2
    )


def test_a_disc_and_the_square_with_its_hole():
    found = outlines(lambda X: np.hypot(*X.T) < 2, GRID, GRID)
    assert area(found[1]) == pytest.approx(4 * np.pi, rel=0.005)
    assert area(found[0]) == pytest.approx(36 - area(found[1]))
    np.testing.assert_allclose(np.hypot(*found[1][0].T), 2, atol=0.2 / 32)


@given(st.integers(0, 2**32 - 1), st.integers(1, 3))
def test_the_regions_tile_the_window(seed, n_labels):
    table = np.random.default_rng(seed).integers(n_labels, size=(31, 31))

    def label_of(X):
        return table[tuple(np.rint((X.T + 3) * 5).astype(int))]

    found = outlines(label_of, GRID, GRID)
    assert set(found) == set(range(n_labels))
    assert sum(map(area, found.values())) == pytest.approx(36)
    assert all((p[0] == p[-1]).all() for paths in found.values() for p in paths)
