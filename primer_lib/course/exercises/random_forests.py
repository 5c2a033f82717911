"""The exercises of the chapter on random forests."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import count, measurements, numbers
from primer_lib.metrics import mean_squared_error

Predict = Callable[[Floats], Floats]


def one_hot(shares: Floats) -> Floats:
    return np.eye(shares.shape[2])[shares.argmax(axis=2)]


def tally(ballots: Floats, voters: np.ndarray) -> Floats:
    return np.sum(ballots * voters[:, :, None], axis=0)


def winners(ballots: Floats, voters: np.ndarray, counts: Integers) -> Integers:
    return np.where(counts.all(axis=0), -1, tally(ballots, voters).argmax(1))


def out_of_bag_vote(shares: Floats, counts: Integers) -> Integers:
    return winners(one_hot(shares), counts == 0, counts)


def vote_by_those_that_drew(shares: Floats, counts: Integers) -> Integers:
    return out_of_bag_vote(shares, (counts == 0).astype(int))


def group_importance(
    predict: Predict, X: Floats, y: Floats, columns: list[int], order: Integers
) -> float:
    shuffled = X.copy()
    shuffled[:, columns] = X[order][:, columns]
    before = mean_squared_error(y, predict(X))
    return mean_squared_error(y, predict(shuffled)) - before


def row_sums(X: Floats) -> Floats:
    """the function X ↦ X.sum(axis=1)"""
    return X.sum(axis=1)


def forest_splits(gains: Floats, shuffles: Integers, m: int) -> Integers:
    return shuffles[np.arange(len(gains)), best_places(gains, shuffles, m)]


def best_places(gains: Floats, shuffles: Integers, m: int) -> Integers:
    return np.take_along_axis(gains, shuffles[:, :m], axis=1).argmax(axis=1)


def first_times_total(X: Floats) -> Floats:
    """the function X ↦ X[:, 0] * X.sum(axis=1)"""
    return X[:, 0] * X.sum(axis=1)


def random_forest(rng: Generator) -> tuple:
    B, n, K = count(rng, 1, 7), count(rng, 1, 6), count(rng, 2, 4)
    shares = rng.multinomial(4, np.full(K, 1 / K), size=(B, n)) / 4
    return shares, rng.multinomial(n, np.full(n, 1 / n), size=B)


def random_shuffle(rng: Generator) -> tuple:
    n, d = count(rng, 3, 12), count(rng, 2, 5)
    X, y = numbers(rng, n, d), measurements(rng, n)
    columns = rng.permutation(d)[: count(rng, 1, d)].tolist()
    return first_times_total, X, y, columns, rng.permutation(n)


def random_nodes(rng: Generator) -> tuple:
    nodes, d = count(rng, 1, 8), count(rng, 2, 7)
    gains = [rng.permutation(50)[:d] / 100 for _ in range(nodes)]  # no ties
    shuffles = [rng.permutation(d) for _ in range(nodes)]
    return np.array(gains), np.array(shuffles), count(rng, 1, d)


EXERCISES = [
    Exercise(
        "out_of_bag_vote",
        out_of_bag_vote,
        cases=[
            (
                np.array([[[1.0, 0], [0, 1]], [[0, 1], [1, 0]]]),
                np.array([[2, 0], [0, 2]]),
            ),
            (
                np.array(
                    [
                        [[0.4, 0.6], [0.0, 1.0]],
                        [[0.4, 0.6], [0.2, 0.8]],
                        [[1.0, 0.0], [0.3, 0.7]],
                    ]
                ),
                np.array([[0, 2], [0, 2], [0, 2]]),
            ),
            (
                np.array(
                    [
                        [[0.0, 0, 1], [0, 1, 0], [1, 0, 0]],
                        [[0.0, 1, 0], [0, 1, 0], [0, 0, 1]],
                        [[1.0, 0, 0], [0, 0, 1], [0, 0, 1]],
                    ]
                ),
                np.array([[0, 3, 0], [0, 1, 2], [2, 0, 1]]),
            ),
        ],
        random_case=random_forest,
        mistakes={
            "This is a soft vote. Let each tree name one class, then count.": (
                lambda shares, counts: winners(shares, counts == 0, counts)
            ),
            "Every tree votes. Count only those whose count is 0.": (
                lambda shares, counts: winners(
                    one_hot(shares), counts >= 0, counts
                )
            ),
            "The voters are the trees that drew the row. Use the others.": (
                vote_by_those_that_drew
            ),
            "A row with no voter gets class 0, the argmax of an empty tally. "
            "Give it −1.": (
                lambda shares, counts: out_of_bag_vote(shares, counts).clip(0)
            ),
        },
    ),
    Exercise(
        "group_importance",
        group_importance,
        cases=[
            (
                row_sums,
                np.array([[0.0, 1], [2, 5]]),
                np.array([2.0, 7]),
                [0],
                np.array([1, 0]),
            ),
            (
                row_sums,
                np.array([[1.0, 1, 0], [2, 2, 3], [4, 4, 1]]),
                np.array([3.0, 7, 7]),
                [0, 1],
                np.array([1, 2, 0]),
            ),
            (
                row_sums,
                np.array([[1.0, 0, 2], [0, 3, 1], [5, 1, 4], [2, 2, 0]]),
                np.array([4.0, 4, 8, 5]),
                [0, 2],
                np.array([2, 0, 3, 1]),
            ),
        ],
        random_case=random_shuffle,
        mistakes={
            "The sign is flipped: an error rises where a score falls.": (
                lambda predict, X, y, columns, order: (
                    -group_importance(predict, X, y, columns, order)
                )
            ),
            "This is the error after the shuffle. Subtract the one before.": (
                lambda predict, X, y, columns, order: (
                    group_importance(predict, X, y, columns, order)
                    + mean_squared_error(y, predict(X))
                )
            ),
            "The squared errors are summed. Take their mean.": (
                lambda predict, X, y, columns, order: (
                    len(X) * group_importance(predict, X, y, columns, order)
                )
            ),
            "The columns are shuffled one at a time. Move them together.": (
                lambda predict, X, y, columns, order: sum(
                    group_importance(predict, X, y, [j], order) for j in columns
                )
            ),
            "Whole rows are shuffled. Leave the other columns in place.": (
                lambda predict, X, y, columns, order: group_importance(
                    predict, X, y, list(range(X.shape[1])), order
                )
            ),
            "The order is inverted: row i takes its values from order[i].": (
                lambda predict, X, y, columns, order: group_importance(
                    predict, X, y, columns, order.argsort()
                )
            ),
        },
    ),
    Exercise(
        "forest_splits",
        forest_splits,
        cases=[
            (np.array([[0.1, 0.4], [0.3, 0.2]]), np.array([[0, 1], [1, 0]]), 1),
            (
                np.array([[0.5, 0.1, 0.3], [0.4, 0.2, 0.1], [0.1, 0.2, 0.6]]),
                np.array([[1, 2, 0], [2, 0, 1], [0, 1, 2]]),
                2,
            ),
            (
                np.array([[0.1, 0.2, 0.3, 0.4], [0.4, 0.1, 0.3, 0.2]]),
                np.array([[0, 2, 1, 3], [3, 1, 0, 2]]),
                3,
            ),
        ],
        random_case=random_nodes,
        planted_bug=lambda gains, shuffles, m: forest_splits(
            gains, shuffles[[0] * len(gains)], m
        ),
        mistakes={
            "Every node searches all the features, which is plain bagging.": (
                lambda gains, shuffles, m: gains.argmax(axis=1)
            ),
            "These are places within the subset. Return the features there.": (
                best_places
            ),
            "Each node takes the first feature drawn. Take the best of m.": (
                lambda gains, shuffles, m: shuffles[:, 0]
            ),
        },
    ),
]
