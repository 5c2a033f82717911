"""Trace the regions into which a function divides the plane."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from primer_lib._typing import Floats, Integers

Side = tuple[int, int]  # the two nodes at its ends, the lower first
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
    cells = _crossed_sides(labels)
    labels = labels.ravel()

    sides = sorted({_side(*ends) for cell in cells for ends in cell})
    first, second = np.transpose(sides)
    low, high = nodes[first], nodes[second]
    within = np.flatnonzero((low != high).any(axis=1))
    for _ in range(halvings if len(within) else 0):
        middle = (low[within] + high[within]) / 2
        is_same = label_of(middle) == labels[first[within]]
        low[within[is_same]] = middle[is_same]
        high[within[~is_same]] = middle[~is_same]
    crossing = dict(zip(sides, ((low + high) / 2).tolist(), strict=True))

    # Round a cell, a label's corners begin at one crossing and end at the next.
    links: dict[int, dict[Side, tuple[list, Side]]] = defaultdict(dict)
    for cell in cells:
        crossings = [crossing[_side(*ends)] for ends in cell]
        # Where three or four regions meet, all reach to the middle.
        meeting = [np.mean(crossings, axis=0)] if len(cell) > 2 else []
        for point, (entry, leave) in zip(
            crossings, pairwise([*cell, cell[0]]), strict=True
        ):
            link = [point, *meeting], _side(*leave)
            links[int(labels[entry[1]])][_side(*entry)] = link
    del links[_OUTSIDE]
    return {label: _paths(links[label]) for label in sorted(links)}


def _side(a: int, b: int) -> Side:
    return (a, b) if a < b else (b, a)


def _crossed_sides(labels: Integers) -> list[list[tuple[int, int]]]:
    """For each cell of mixed labels, list in turn the sides that differ."""
    node = np.arange(labels.size).reshape(labels.shape)
    corners = [node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]]
    cells = np.stack([*corners, corners[0]], axis=-1).reshape(-1, 5)
    cells = cells[np.ptp(labels.take(cells), axis=1) > 0]
    label = labels.ravel().tolist()
    return [
        [(a, b) for a, b in pairwise(cell) if label[a] != label[b]]
        for cell in cells.tolist()
    ]


def _paths(links: dict[Side, tuple[list, Side]]) -> list[Floats]:
    paths = []
    while links:
        side, path = next(iter(links)), []
        while side in links:
            points, side = links.pop(side)
            path += points
        paths.append(np.array([*path, path[0]]))
    return paths
