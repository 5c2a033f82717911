"""The exercises of the chapter on nearest neighbours."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers, Labels
from primer_lib.course._bans import Ban
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    NUMPY_ALONE,
    count,
    measurements,
    pick,
    whole_numbers,
)
from primer_lib.neighbors import (
    KNeighborsRegressor,
    minkowski_distance,
    nearest_neighbors,
)


def distance_table(queries: Floats, X: Floats, p: float) -> Floats:
    return minkowski_distance(queries[:, None], X, p)


def table_without_absolute_values(
    queries: Floats, X: Floats, p: float
) -> Floats:
    return np.sum((queries[:, None] - X) ** p, axis=2) ** (1 / p)


def weighted_prediction(X: Floats, y: Floats, query: Floats, k: int) -> float:
    model = KNeighborsRegressor(k, weights="distance").fit(X, y)
    return float(model.predict([query])[0])


def weigh_by_power(
    X: Floats, y: Floats, query: Floats, k: int, power: int
) -> float:
    """Weigh each neighbour by its distance to a power, even a distance of 0."""
    distances, rows = nearest_neighbors(X, np.array([query]), k)
    # Not `weighted_mean`, which refuses the infinite weight of a distance of 0.
    weights = distances**power
    return float(np.sum(weights * y[rows]) / np.sum(weights))


def copy_first_match(X: Floats, y: Floats, query: Floats, k: int) -> float:
    has_match = (query == X).all(axis=1).any()
    return weighted_prediction(X, y, query, 1 if has_match else k)


def leave_one_out(X: Floats, y: Floats, k: int) -> Floats:
    return y[nearest_others(X, k)].mean(axis=1)


def nearest_others(X: Floats, k: int, p: float = 2) -> Integers:
    distances = distance_table(X, X, p)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def mean_of_ranks(X: Floats, y: Floats, start: int, stop: int) -> Floats:
    """Average a stretch of each row's neighbours, itself being one of them."""
    _, rows = nearest_neighbors(X, X, stop)
    return y[rows[:, start:]].mean(axis=1)


def neighbour_sets(distances: Floats, k: int) -> list[Integers]:
    """Return every set of k rows that leaves no nearer row out."""
    smallest = np.sort(distances)[:k]
    sets = map(np.array, itertools.combinations(range(len(distances)), k))
    return [s for s in sets if np.array_equal(np.sort(distances[s]), smallest)]


def leaders(
    labels: Labels, sets: Iterable[Integers], *, first_only: bool = False
) -> list[str]:
    """Return the labels that have the top vote in any of the sets of rows."""
    found: set[str] = set()
    for rows in sets:
        names, votes = np.unique(labels[rows], return_counts=True)
        top = names[votes == votes.max()].tolist()
        found.update(top[:1] if first_only else top)
    return sorted(found)


def possible_winners(distances: Floats, labels: Labels, k: int) -> list[str]:
    return leaders(labels, neighbour_sets(distances, k))


def within_radius(distances: Floats, k: int) -> Integers:
    return np.flatnonzero(distances <= np.sort(distances)[k - 1])


def vote_case(distances: list[float], labels: str, k: int) -> tuple:
    return np.array(distances, dtype=float), np.array(list(labels)), k


_PLANE = np.array([[0.0, 0], [3, 4], [1, 0], [-2, 2], [6, 1]])
_TARGETS = np.array([2.0, 9, 4, -1, 7])


def random_tables(rng: Generator) -> tuple:
    d, unit = count(rng, 1, 5), pick(rng, 1 / 8, 1, 16)
    queries = unit * whole_numbers(rng, count(rng, 1, 5), d, reach=9)
    X = unit * whole_numbers(rng, count(rng, 1, 7), d, reach=9)
    return queries, X, pick(rng, 1, 1.5, 2, 3, 4, 7)


def random_query(rng: Generator) -> tuple | None:
    n, d = count(rng, 2, 14), count(rng, 1, 4)
    unit, k = pick(rng, 1 / 16, 1, 16), count(rng, 1, n)
    X, query = unit * whole_numbers(rng, n, d), unit * whole_numbers(rng, d)
    X[rng.integers(n, size=pick(rng, 0, 0, 0, 1, 3))] = query
    distances = np.sort(minkowski_distance(X, query))
    if k < n and np.isclose(distances[k - 1], distances[k]):
        return None  # the exercise gives no rule for a tie in k-th place
    return X, measurements(rng, n), query, k


def random_rows(rng: Generator) -> tuple:
    # NumPy's default sort may keep ties in order on up to 16 rows.
    n, unit = count(rng, 3, 30), pick(rng, 1 / 8, 1, 1, 1024)
    X = unit * whole_numbers(rng, n, count(rng, 1, 4))
    return X, measurements(rng, n), count(rng, 1, n - 1)


def random_vote(rng: Generator) -> tuple:
    n = count(rng, 3, 9)
    distances = rng.integers(pick(rng, 2, 3, 4), size=n) / 2
    labels = rng.choice(list(pick(rng, "AB", "ABC", "BDEF")), size=n)
    return distances, labels, int(rng.integers(1, n + 1))


EXERCISES = [
    Exercise(
        "distance_table",
        distance_table,
        cases=[
            (np.array([[0.0, 0]]), np.array([[3.0, 4], [1, 0]]), 2),
            (np.array([[1.0, 1], [2, -1]]), _PLANE[:3], 1),
            (np.array([[1.0, 0, 2], [0, 5, 1]]), np.eye(3), 3),
        ],
        random_case=random_tables,
        mistakes={
            "The table is transposed: it needs one row for each query.": (
                lambda queries, X, p: distance_table(X, queries, p)
            ),
            "This is the sum of powers. Take its p-th root.": (
                lambda queries, X, p: distance_table(queries, X, p) ** p
            ),
            "The gaps keep their signs, which cancel when p is odd. Take "
            "absolute values first.": table_without_absolute_values,
            "This is the Euclidean distance, whatever p is.": (
                lambda queries, X, p: distance_table(queries, X, 2)
            ),
            "The root is a square root, whatever p is. Use the power 1 / p.": (
                lambda queries, X, p: distance_table(queries, X, p) ** (p / 2)
            ),
        },
        ban=Ban(
            [
                "*.minkowski*",
                "*nearest_neighbors",
                "*.cdist",
                "*.pairwise_distance*",
                "scipy.spatial.*",
            ],
            "This exercise asks for no library distance.",
        ),
    ),
    Exercise(
        "weighted_prediction",
        weighted_prediction,
        cases=[
            (np.array([[0.0], [4]]), np.array([10.0, 30]), np.array([1.0]), 2),
            (
                np.array([[1.0], [2], [1]]),
                np.array([4.0, 20, 6]),
                np.array([1.0]),
                3,
            ),
            (_PLANE, _TARGETS, np.array([2.0, 1]), 3),
            (_PLANE, _TARGETS, np.array([3.0, 4]), 2),
            (_PLANE[[1, 0, 1, 1, 2]], _TARGETS, np.array([3.0, 4]), 4),
        ],
        random_case=random_query,
        mistakes={
            "This is the plain mean. Weigh each neighbour by 1 / distance.": (
                lambda X, y, query, k: weigh_by_power(X, y, query, k, 0)
            ),
            "The far neighbours weigh the most. Divide by the distance.": (
                lambda X, y, query, k: weigh_by_power(X, y, query, k, 1)
            ),
            "A neighbour at distance 0 gets an infinite weight, and ∞ / ∞ is "
            "not a number. Treat that case separately.": (
                lambda X, y, query, k: weigh_by_power(X, y, query, k, -1)
            ),
            "Several neighbours can be at distance 0. Average them all.": (
                copy_first_match
            ),
            "Every row takes part. Keep only the k nearest.": (
                lambda X, y, query, k: weighted_prediction(X, y, query, len(X))
            ),
        },
        ban=NUMPY_ALONE,
    ),
    Exercise(
        "leave_one_out",
        leave_one_out,
        cases=[
            (np.array([[0.0], [1], [3]]), np.array([5.0, 7, 12]), 1),
            (np.array([[2.0], [2], [7], [9]]), np.array([1.0, 3, 8, 6]), 1),
            (np.array([[0.0], [1], [2], [5]]), np.array([4.0, 9, 1, 6]), 1),
            (_PLANE, _TARGETS, 2),
            (np.array([[0.0, 0], [2, 2], [3, 0]]), np.array([1.0, 5, 9]), 1),
            (_PLANE, _TARGETS, 3),
        ],
        random_case=random_rows,
        mistakes={
            "Each row is among its own neighbours. Leave it out.": (
                lambda X, y, k: mean_of_ranks(X, y, 0, k)
            ),
            "The nearest row is dropped, but that need not be the row itself: "
            "a copy of it is just as near. Leave it out by its row number.": (
                lambda X, y, k: mean_of_ranks(X, y, 1, k + 1)
            ),
            "Of two rows at the same distance, the later is chosen. Prefer "
            'the earlier, by sorting with kind="stable".': (
                lambda X, y, k: leave_one_out(X[::-1], y[::-1], k)[::-1]
            ),
            "The neighbours' targets are added up. Take their mean.": (
                lambda X, y, k: k * leave_one_out(X, y, k)
            ),
            "This is the median of the neighbours' targets. Take their mean.": (
                lambda X, y, k: np.median(y[nearest_others(X, k)], axis=1)
            ),
            "This is the Manhattan distance. The Euclidean one squares the "
            "gaps before adding them.": (
                lambda X, y, k: y[nearest_others(X, k, p=1)].mean(axis=1)
            ),
        },
        ban=Ban(
            ["*Neighbors*.predict", "*Neighbors*.kneighbors"],
            "Given no queries, it leaves each row out for you. That is the "
            "step which this exercise asks you to write.",
            when=lambda arguments: arguments.get("X", ...) is None,
        ),
    ),
    Exercise(
        "possible_winners",
        possible_winners,
        cases=[
            vote_case([1, 2], "BA", 2),
            vote_case([1, 2, 2], "BBA", 1),
            vote_case([1, 1, 1, 1], "AABB", 3),
            vote_case([2, 1, 2, 1, 2], "BABAB", 3),
            vote_case([3, 3, 3, 3, 3, 5], "AABCCB", 1),
        ],
        random_case=random_vote,
        planted_bug=lambda distances, labels, k: leaders(
            labels, [np.argsort(distances, kind="stable")[:k]]
        ),
        mistakes={
            "All the tied rows vote at once, which makes more than k voters. "
            "Try each way to choose among them.": (
                lambda distances, labels, k: leaders(
                    labels, [within_radius(distances, k)]
                )
            ),
            "Some of the sets leave out a nearer row. Only the rows that tie "
            "with the k-th are optional.": (
                lambda distances, labels, k: leaders(
                    labels,
                    map(
                        np.array,
                        itertools.combinations(within_radius(distances, k), k),
                    ),
                )
            ),
            "When the vote is tied, only the first label is kept. Keep all "
            "that share the top vote.": (
                lambda distances, labels, k: leaders(
                    labels, neighbour_sets(distances, k), first_only=True
                )
            ),
        },
    ),
]
