import numpy as np
import pytest
from scipy.optimize import linprog

from primer_lib.linear_model._logistic import is_separable


def separable_by_linear_programme(X, y, K):
    """Maximise the sum of the margins, keeping each between 0 and 1."""
    unit = np.eye(K)
    margins = np.array(
        [
            np.kron(x, unit[c] - e)
            for x, c in zip(X, y, strict=True)
            for e in unit
        ]
    )
    best = linprog(
        -margins.sum(axis=0),
        A_ub=np.vstack([margins, -margins]),
        b_ub=np.repeat([1, 0], len(margins)),
        bounds=(None, None),
    )
    return -best.fun > 0.5


@pytest.mark.parametrize("K", [2, 3])
def test_agrees_with_a_linear_programme_on_grids_full_of_ties(K):
    rng = np.random.default_rng(0)
    answers = set()
    for _ in range(100):
        n, d = rng.integers(K, 20), rng.integers(1, 5)
        X = np.column_stack([rng.integers(3, size=(n, d)), np.ones(n)])
        y = rng.permutation(np.arange(n) % K)
        expected = separable_by_linear_programme(X, y, K)
        assert is_separable(X, y, K) == expected
        answers.add(expected)
    assert answers == {True, False}


@pytest.mark.parametrize("gap", [1e-7, -1e-7])
def test_tells_a_thin_gap_from_a_thin_overlap(gap):
    X = np.column_stack([[0, 1, 1 + gap, 2], np.ones(4)])
    assert is_separable(X, np.array([0, 0, 1, 1]), 2) == (gap > 0)


def test_finds_one_telling_row_among_thousands():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3000, 6)), rng.integers(2, size=3000)
    assert not is_separable(X, y, 2)
    X[1:, 0] = 0
    assert is_separable(X, y, 2)
