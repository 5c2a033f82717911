"""Chunks keep to the budget, and norms and centring keep their digits."""

import numpy as np
import pytest

from primer_lib._numerics import BUDGET_BYTES, centre, norm, row_chunks


@pytest.mark.parametrize("n_rows", [0, 1, 7, 1000])
@pytest.mark.parametrize("floats_per_row", [0, 1, 5000, 10**9])
def test_chunks_cover_each_row_once_in_order(n_rows, floats_per_row):
    covered = [
        row
        for chunk in row_chunks(n_rows, floats_per_row)
        for row in range(chunk.start, chunk.stop)
    ]
    assert covered == list(range(n_rows))


def test_chunks_are_as_large_as_the_budget_allows():
    *full, last = (c.stop - c.start for c in row_chunks(1000, 5000))
    (size,) = set(full)
    assert size * 5000 * 8 <= BUDGET_BYTES < (size + 1) * 5000 * 8
    assert 0 < last <= size


def test_a_row_over_the_budget_goes_alone():
    assert list(row_chunks(2, BUDGET_BYTES)) == [slice(0, 1), slice(1, 2)]


@pytest.mark.parametrize("unit", [1e-200, 1e-160, 1, 1e160, 1e200])
def test_a_norm_survives_squares_that_leave_the_range(unit):
    table = np.array([[3 * unit, 5, 0], [-4 * unit, 12, 0]])
    assert norm(table) == pytest.approx([5 * unit, 13, 0], rel=1e-15, abs=0)
    assert norm(table[:, 0]) == pytest.approx(5 * unit, rel=1e-15, abs=0)


@pytest.mark.parametrize("n", [1, 1024, 1025, 3000])
def test_centring_does_not_depend_on_the_layout(n):
    X = np.random.default_rng(0).normal(5, size=(n, 3))
    centred, mean = centre(X)
    assert centred == pytest.approx(X - X.mean(axis=0), abs=1e-12)
    assert mean == pytest.approx(X.mean(axis=0))
    assert centre(np.asfortranarray(X))[0].tolist() == centred.tolist()
