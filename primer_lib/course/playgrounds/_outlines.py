"""Trace the regions into which a function divides the plane."""

from collections.abc import Callable

import numpy as np

from primer_lib._typing import Floats, Integers

_OUTSIDE = -1


def outlines(
    label_of: Callable[[Floats], Integers],
    across: Floats,
    up: Floats,
    halvings: int = 5,
) -> dict[int, list[Floats]]:
    """Return the closed paths around each label's region, by marching squares.

    A hole runs the other way round. A region that holds no node is missed.

    Args:
        label_of: Takes rows of shape (m, 2), and labels each 0, 1, 2, ...
        across: The positions of the grid's lines, in rising order.
        up: The same, for the second axis.
        halvings: How often to halve a side of the grid, to find where on it
            the label changes. It asks only for labels, so it suits any model.
    """
    grid = np.stack(np.meshgrid(across, up, indexing="ij"), axis=-1)
    inner = np.reshape(label_of(grid.reshape(-1, 2)), grid.shape[:2])
    # A border of no label closes every path.
    labels = np.pad(inner.astype(int), 1, constant_values=_OUTSIDE)
    nodes = np.pad(grid, [(1, 1), (1, 1), (0, 0)], "edge").reshape(-1, 2)
    cell, begin, end = _crossed_sides(labels)
    labels = labels.ravel()

    # Two cells share each side, and so the point at which it is crossed.
    pairs = np.minimum(begin, end) * len(nodes) + np.maximum(begin, end)
    pairs, side = np.unique(pairs, return_inverse=True)
    first, second = np.divmod(pairs, len(nodes))
    low, high = nodes[first], nodes[second]
    within = np.flatnonzero((low != high).any(axis=1))
    for _ in range(halvings if len(within) else 0):
        middle = (low[within] + high[within]) / 2
        is_same = label_of(middle) == labels[first[within]]
        low[within[is_same]] = middle[is_same]
        high[within[~is_same]] = middle[~is_same]
    crossings = (low + high)[side] / 2

    # Round a cell, a label's corners begin at one crossing and end at the next.
    start, count = np.searchsorted(cell, cell), np.bincount(cell)[cell]
    turn = (np.arange(len(cell)) - start + 1) % count
    following = (start + turn).astype(int)
    # Where three or four regions meet, all reach to the middle.
    sums = np.column_stack([np.bincount(cell, x) for x in crossings.T])
    points = np.stack([crossings, sums[cell] / count[:, None]], axis=1)
    is_used = np.column_stack([count > 0, count > 2])

    def paths(label: int) -> list[Floats]:
        links = np.flatnonzero(labels[end] == label)
        loops = _loops(side[links], side[following[links]])
        ways = [points[links[x]][is_used[links[x]]] for x in loops]
        return [np.vstack([way, way[:1]]) for way in ways]

    return {k: paths(k) for k in np.unique(inner.astype(int)).tolist()}


def _crossed_sides(labels: Integers) -> tuple[Integers, Integers, Integers]:
    """Go round each cell; return the cell and nodes of each mixed side."""
    node = np.arange(labels.size).reshape(labels.shape)
    corners = [node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]]
    tours = np.stack([*corners, corners[0]], axis=-1).reshape(-1, 5)
    cell, corner = np.nonzero(np.diff(labels.take(tours)))
    return cell, tours[cell, corner], tours[cell, corner + 1]


def _loops(entries: Integers, exits: Integers) -> list[list[int]]:
    """Chain links into loops, in which each enters where the last one left."""
    link_at = {side: i for i, side in enumerate(entries.tolist())}
    exit_of, loops = exits.tolist(), []
    while link_at:
        side, loop = next(iter(link_at)), []
        while side in link_at:
            loop.append(link_at.pop(side))
            side = exit_of[loop[-1]]
        loops.append(loop)
    return loops
