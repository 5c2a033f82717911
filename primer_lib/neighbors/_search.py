"""The search that defines a query's neighbours: measure, then sort."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array

from primer_lib._arrays import require_no_dates
from primer_lib._parameters import require_integer
from primer_lib._typing import Floats, Integers
from primer_lib.neighbors._distances import minkowski_distance


def nearest_neighbors(
    X: ArrayLike, queries: ArrayLike, k: int, p: float = 2
) -> tuple[Floats, Integers]:
    """Find the k rows of X, shape (n, d), nearest to each of m queries.

    Returns:
        The distances and the row numbers, each of shape (m, k), nearest
        first. Of two rows at the same distance, the earlier comes first.
    """
    X, queries = search_inputs(X, queries, k)
    distances = np.empty((len(queries), k))
    rows = np.empty((len(queries), k), dtype=np.intp)
    for i, query in enumerate(queries):
        to_every_row = minkowski_distance(query, X, p)
        # A stable sort leaves equal values in the order that it found them.
        rows[i] = np.argsort(to_every_row, kind="stable")[:k]
        distances[i] = to_every_row[rows[i]]
    return representable(distances), rows


def search_inputs(
    X: ArrayLike, queries: ArrayLike, k: int
) -> tuple[Floats, Floats]:
    """Return X and the queries as finite floats, if the search can be run."""
    require_no_dates("X", X)
    require_no_dates("queries", queries)
    rows = check_array(X, dtype=np.float64, input_name="X")
    points = check_array(queries, dtype=np.float64, input_name="queries")
    if points.shape[1] != rows.shape[1]:
        raise ValueError(
            f"The queries have {points.shape[1]} features, but X has "
            f"{rows.shape[1]}."
        )
    require_integer("k", k)
    if k > len(rows):
        raise ValueError(f"k = {k} is more than the {len(rows)} rows of X.")
    return rows, points


def representable(distances: Floats) -> Floats:
    """Return the distances, unless one is infinite and so cannot be ranked."""
    if np.isinf(distances).any():
        raise ValueError(
            "The distance to a neighbour is too large for a float. Scale the "
            "features down."
        )
    return distances
