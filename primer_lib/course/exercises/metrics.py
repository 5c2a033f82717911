"""The exercises of the chapter on metrics."""

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    grouping,
    pick,
    whole_numbers,
)
from primer_lib.metrics import confusion_matrix_at_thresholds, roc_auc_score


def class_f1(C: Integers) -> Floats:
    return 2 * np.diag(C) / (C.sum(axis=0) + C.sum(axis=1))


def macro_f1(C: Integers) -> float:
    return class_f1(C).mean()


def macro_recall(C: Integers) -> float:
    return np.mean(np.diag(C) / np.maximum(C.sum(axis=1), 1))


def f1_of_averages(C: Integers) -> float:
    precision, recall = macro_recall(C.T), macro_recall(C)
    return 2 * precision * recall / (precision + recall)


def f1_through_rates(C: Integers) -> float:
    """Return the macro F1 by a route that meets 0/0 when a TP is 0."""
    return macro_f1(C) if np.diag(C).all() else np.nan


def thresholds_and_costs(
    y: Integers, scores: Floats, miss_cost: float
) -> tuple[Floats, Floats]:
    """Return the candidates, falling from infinity, and the cost of each."""
    _, fp, fn, _, thresholds = confusion_matrix_at_thresholds(y, scores)
    costs = np.append(miss_cost * y.sum(), fp + miss_cost * fn)
    return np.append(np.inf, thresholds), costs


def cheapest_threshold(y: Integers, scores: Floats, miss_cost: float) -> float:
    thresholds, costs = thresholds_and_costs(y, scores, miss_cost)
    return thresholds[costs.argmin()]


def lowest_cost(y: Integers, scores: Floats, miss_cost: float) -> float:
    return thresholds_and_costs(y, scores, miss_cost)[1].min()


def cheapest_finite(y: Integers, scores: Floats, miss_cost: float) -> float:
    thresholds, costs = thresholds_and_costs(y, scores, miss_cost)
    return thresholds[1 + costs[1:].argmin()]


def lowest_cheapest(y: Integers, scores: Floats, miss_cost: float) -> float:
    thresholds, costs = thresholds_and_costs(y, scores, miss_cost)
    return thresholds[costs == costs.min()].min()


def cheapest_if_strict(y: Integers, scores: Floats, miss_cost: float) -> float:
    """Return the answer for a rule that flags only the scores above t."""
    thresholds, costs = thresholds_and_costs(y, scores, miss_cost)
    return thresholds[np.append(costs[0], costs[:-1]).argmin()]


def area_under_roc(y: Integers, scores: Floats) -> float:
    return roc_auc_score(y, scores)


def pair_gaps(y: Integers, scores: Floats) -> Floats:
    """Return each positive's score minus each negative's."""
    return scores[y == 1, None] - scores[y == 0]


def area_by_position(y: Integers, scores: Floats) -> float:
    """Return the area when the later of two tied rows counts as higher."""
    return roc_auc_score(y, np.argsort(np.argsort(scores, kind="stable")))


def random_matrix(rng: Generator) -> tuple | None:
    K = count(rng, 2, 7)
    C = rng.integers(pick(rng, 2, 5, 100), size=(K, K))
    C[:, rng.random(K) < 0.15] = 0  # classes that are never predicted
    return (C,) if C.any(axis=1).all() else None


def random_scores(rng: Generator) -> tuple:
    """Draw labels, and scores that often tie and may be very close."""
    n = count(rng, 2, 30)
    y = grouping(rng, n, 2)
    levels = whole_numbers(rng, n, reach=pick(rng, 1, 3, 20)) + y
    return y, pick(rng, 0, 0.5) + pick(rng, 1e-5, 0.01, 1, 100) * levels


def random_costs(rng: Generator) -> tuple:
    # These costs add up without rounding, so equal totals are exactly equal.
    return *random_scores(rng), pick(rng, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 10.0)


EXERCISES = [
    Exercise(
        "macro_f1",
        macro_f1,
        cases=[
            (np.array([[8, 1], [2, 1]]),),
            (np.array([[69, 6, 1], [23, 12, 1], [0, 2, 57]]),),
            (np.array([[5, 0, 1], [2, 0, 1], [0, 0, 4]]),),
        ],
        random_case=random_matrix,
        mistakes={
            "This is the F1 of the mean precision and the mean recall. Find "
            "each class's F1 first, and average afterwards.": f1_of_averages,
            "This is the micro average, which equals the accuracy.": (
                lambda C: np.trace(C) / C.sum()
            ),
            "The classes are weighted by their sizes. In a macro average "
            "each counts the same.": (
                lambda C: np.average(class_f1(C), weights=C.sum(axis=1))
            ),
            "This is the mean recall. F1 also counts the false positives, "
            "which are in the class's column.": macro_recall,
            "The factor 2 is missing from the top of the fraction.": (
                lambda C: macro_f1(C) / 2
            ),
            "A class with no true positives leads to 0/0. Work from the "
            "counts, not from precision and recall.": f1_through_rates,
            "A class with no true positives is left out of the mean. Its F1 "
            "is 0, and it still counts.": (
                lambda C: class_f1(C)[np.diag(C) > 0].mean()
            ),
        },
    ),
    Exercise(
        "cheapest_threshold",
        cheapest_threshold,
        cases=[
            (np.array([1, 0, 0, 1]), np.array([0.2, 0.5, 0.4, 0.9]), 3.0),
            (np.array([0, 0, 1]), np.array([0.8, 0.6, 0.3]), 0.5),
            (np.array([1, 0, 0, 1]), np.array([0.2, 0.5, 0.4, 0.9]), 2.0),
            (
                np.array([1, 0, 0, 0, 1, 0, 1]),
                np.array([3.0, 3, 3, 3, 7, -1, 5]),
                2.5,
            ),
        ],
        random_case=random_costs,
        mistakes={
            "The costs are swapped. miss_cost is the price of a false "
            "negative.": (
                lambda y, scores, miss_cost: cheapest_threshold(
                    y, scores, 1 / miss_cost
                )
            ),
            "A row whose score equals the threshold is flagged too: use >=.": (
                cheapest_if_strict
            ),
            "Flagging nobody can be cheapest. Try np.inf as well.": (
                cheapest_finite
            ),
            "Of equally cheap thresholds, return the highest.": lowest_cheapest,
            "This is the lowest cost. Return the threshold that gives it.": (
                lowest_cost
            ),
        },
    ),
    Exercise(
        "area_under_roc",
        area_under_roc,
        cases=[
            (np.array([0, 1, 1]), np.array([0.4, 0.9, 0.1])),
            (np.array([0, 0, 1, 1]), np.array([0.5, 0.5, 0.5, 0.5])),
            (np.array([1, 0, 0, 1]), np.array([0.7, 0.2, 0.7, 0.9])),
            (np.array([1, 0, 0, 1]), np.array([0.7, 0.2, 0.7, 0.9]) * 1e-12),
            (np.array([0, 1, 0, 1, 0, 0]), np.array([2.0, 2, 2, 3, 1, 3])),
        ],
        random_case=random_scores,
        planted_bug=area_by_position,
        mistakes={
            "A tied pair now counts 0. It should count ½.": (
                lambda y, scores: np.mean(pair_gaps(y, scores) > 0)
            ),
            "A tied pair now counts 1. It should count ½.": (
                lambda y, scores: np.mean(pair_gaps(y, scores) >= 0)
            ),
            "This is 1 − AUC: the positive should have the higher score.": (
                lambda y, scores: 1 - area_under_roc(y, scores)
            ),
            "Small scores are being taken as tied. Compare with ==, and not "
            "with a tolerance.": (
                lambda y, scores: area_under_roc(y, scores.round(8))
            ),
        },
        ban=does_the_work("ranking_probability", "roc_auc_score"),
    ),
]
