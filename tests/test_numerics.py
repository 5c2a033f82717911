"""Chunks cover every row once, and keep to the budget."""

import pytest

from primer_lib._numerics import BUDGET_BYTES, row_chunks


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
