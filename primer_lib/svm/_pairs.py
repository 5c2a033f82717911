"""More than two classes: a machine for each pair of them, and a vote.

On a small problem, a step of SMO spends most of its time in calling NumPy. So
small pairs are stacked, one to a row, and each call steps them all.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from primer_lib import _validation as valid
from primer_lib._typing import Booleans, Floats, Integers
from primer_lib._validation import checked
from primer_lib.svm._dual import (
    LEAST_CURVATURE,
    classification_problem,
    smo_steps,
)
from primer_lib.svm._solve import (
    LARGEST_QUICK_PRICE,
    SMALL_PROBLEM,
    DualSolution,
    last_step,
)

Pair = tuple[int, int]
# A stack is worth making of this many pairs, of classes up to this size.
FEWEST_STACKED, LARGEST_STACKED = 10, 500
# Its classes come from two groups of about this many rows, which bounds its K.
GROUP_ROWS = 1_500
# A pair that needs more steps may need another solver. A plane with many rows
# has a quick one.
MOST_STEPS, MOST_STEPS_FOR_PLANES = 2_000, 400
# The last few pairs are quicker to finish one by one.
STRAGGLERS = 3


def _require_pairs(scores: Floats, n_classes: int) -> None:
    pairs = n_classes * (n_classes - 1) // 2
    if scores.shape[1:] != (pairs,):
        raise ValueError(
            f"For {n_classes} classes, scores must have shape (m, {pairs}): "
            f"a column for each pair. Got {scores.shape}."
        )


@checked(_require_pairs, scores=valid.finite, n_classes="2, 3, ...")
def pairwise_votes(scores: Floats, n_classes: int) -> Floats:
    """Turn the scores of all pairs of classes into votes for each class.

    Args:
        scores: f(x) for m rows, with a column for each pair (0, 1), (0, 2),
            ..., (1, 2), ... A positive score favours the pair's second class.
        n_classes: The number of classes.

    Returns:
        The contests that each class won, of shape (m, n_classes), plus a
        fraction that breaks ties by total score.
    """
    votes = np.zeros((len(scores), n_classes))
    total = np.zeros_like(votes)
    pairs = combinations(range(n_classes), 2)
    for (first, second), score in zip(pairs, scores.T, strict=True):
        votes[:, first] += score <= 0
        votes[:, second] += score > 0
        total[:, first] -= score
        total[:, second] += score
    # The fraction lies within ±1/3, so it cannot overturn a whole vote.
    return votes + total / (3 * (np.abs(total) + 1))


def stacks(sizes: list[int]) -> list[list[Pair]]:
    """Return the pairs that can be fitted together, given each class's size."""
    small = [size if size <= LARGEST_STACKED else 0 for size in sizes]
    group = (np.cumsum(small) // GROUP_ROWS).tolist()
    alike = defaultdict(list)
    for first, second in combinations(range(len(sizes)), 2):
        if (size := max(sizes[first], sizes[second])) <= LARGEST_STACKED:
            # Sizes in a stack differ by a factor of 4 at most, to save padding.
            band = size.bit_length() // 2
            alike[group[first], group[second], band].append((first, second))
    return [pairs for pairs in alike.values() if len(pairs) >= FEWEST_STACKED]


def solve_stack(
    K: Floats,
    classes: Integers,
    pairs: list[Pair],
    C: float,
    tol: float,
    max_iter: int,
    is_plane: bool,
) -> Iterator[tuple[Pair, DualSolution]]:
    """Yield each pair that SMO soon solves, from K for rows sorted by class."""
    # A pair takes two runs of rows, of one width, that hold its two classes.
    # Any other row in a run gets the sign 0, which leaves it no room to move.
    width, wanted = np.bincount(classes).max(), np.array(pairs)[:, :, None]
    begins = np.minimum(np.searchsorted(classes, wanted), len(K) - width)
    runs = begins + np.arange(width)
    signs = np.where(classes[runs] == wanted, [[-1.0], [1.0]], 0)
    rows, y = runs.reshape(len(pairs), -1), signs.reshape(len(pairs), -1)

    limit = MOST_STEPS if max_iter == -1 else min(max_iter, MOST_STEPS)
    is_tall_plane = is_plane and y.shape[1] > SMALL_PROBLEM
    patience = min(MOST_STEPS_FOR_PLANES, limit) if is_tall_plane else limit
    c, slope, n_iter = np.zeros(y.shape), y.copy(), np.zeros(len(y), int)
    busy = np.ones(len(y), dtype=bool)
    while busy.sum() > STRAGGLERS and (left := patience - n_iter.max()):
        state = c[busy], slope[busy]
        steps = _stacked_steps(K, rows[busy], C * y[busy], *state, tol)
        for moved in islice(steps, left):
            n_iter[busy] += moved
            # Finished pairs still cost time, until the stack is rebuilt.
            if np.count_nonzero(moved) < 0.8 * len(moved):
                break
        c[busy], slope[busy] = state
        busy[np.flatnonzero(busy)] = moved
    for k in np.flatnonzero(busy) if busy.sum() <= STRAGGLERS else []:
        pair = classification_problem(K[np.ix_(rows[k], rows[k])], y[k], C)
        start, left = np.abs(c[k]), limit - n_iter[k]
        end, count, done = last_step(smo_steps(pair, tol, start), start, left)
        c[k], n_iter[k], busy[k] = end * y[k], n_iter[k] + count, not done
        slope[k] = y[k] - pair.K @ c[k]

    alpha, figures = np.abs(c), _offsets_and_objectives(c, slope, y, C)
    # Where large terms cancel, a small lead can leave f far from the best.
    is_sound = alpha.max(axis=1) * K.diagonal().max() <= LARGEST_QUICK_PRICE
    for k in np.flatnonzero(~busy & is_sound):
        own, (b, dual, gap) = alpha[k, y[k] != 0], figures[k]
        yield pairs[k], DualSolution(own, b, dual, gap, n_iter[k], "smo")


def _offsets_and_objectives(
    c: Floats, slope: Floats, y: Floats, C: float
) -> Floats:
    """Return `offset`, `dual_objective` and `duality_gap` for every pair."""
    alpha = np.abs(c)
    floor = slope.max(axis=1, where=c < np.maximum(C * y, 0), initial=-np.inf)
    ceiling = slope.min(axis=1, where=c > np.minimum(C * y, 0), initial=np.inf)
    free = (alpha > 0) & (alpha < C)
    b = (floor + ceiling) / 2
    np.divide(np.vecdot(slope, free), free.sum(1), out=b, where=free.any(1))
    w_squared = np.vecdot(c, y - slope)
    dual = alpha.sum(axis=1) - w_squared / 2
    slack = np.maximum(0, y * (slope - b[:, None])).sum(axis=1)
    return np.column_stack([b, dual, w_squared / 2 + C * slack - dual])


def _stacked_steps(
    K: Floats, rows: Integers, cap: Floats, c: Floats, slope: Floats, tol: float
) -> Iterator[Booleans]:
    """Take the steps of `smo_steps` in many problems, and yield which moved.

    Each problem has a row in `rows`, which are two runs of K's rows; in `cap`,
    which is Cy; and in c and `slope`, which change in place.
    """
    diagonal, width = K.diagonal()[rows], rows.shape[1] // 2
    runs, begins = sliding_window_view(K, width, axis=1), rows[:, ::width]
    low, high = np.minimum(cap, 0), np.maximum(cap, 0)
    cannot_rise = np.where(c < high, 0, -np.inf)
    cannot_fall = np.where(c > low, 0, np.inf)
    no_lead, flattest = np.zeros(c.shape), np.full(c.shape, LEAST_CURVATURE)
    # `take` and `put` count through a table row by row, and are quick.
    starts = np.arange(0, c.size, c.shape[1])[:, None]
    while True:
        i = starts + (slope + cannot_rise).argmax(axis=1, keepdims=True)
        lead = np.maximum(slope.take(i) - (slope + cannot_fall), no_lead)
        moves = lead.take(starts + lead.argmax(axis=1, keepdims=True)) > tol
        K_i = runs[rows.take(i), begins].reshape(c.shape)
        curvature = np.maximum(diagonal.take(i) + diagonal - 2 * K_i, flattest)
        j = starts + (lead**2 / curvature).argmax(axis=1, keepdims=True)
        pair, bound = np.array([i, j]), np.array([high.take(i), low.take(j)])
        old = c.take(pair)
        room = np.abs(bound - old)
        best = lead.take(j) / curvature.take(j)
        t = moves * np.minimum(best, np.minimum(*room))
        new = np.where(t == room, bound, old + np.array([t, -t]))
        c.put(pair, new)
        K_j = runs[rows.take(j), begins].reshape(c.shape)
        slope -= t * (K_i - K_j)
        cannot_rise.put(pair, np.where(new < high.take(pair), 0, -np.inf))
        cannot_fall.put(pair, np.where(new > low.take(pair), 0, np.inf))
        yield moves[:, 0]
