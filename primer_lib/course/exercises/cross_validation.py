"""The exercises of the chapter on cross-validation and tuning."""

import itertools
from collections.abc import Callable, Iterable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._bans import Ban
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    grouping,
    measurements,
    pick,
)
from primer_lib.model_selection import fold_numbers
from primer_lib.neighbors import minkowski_distance

Scaling = Callable[[Floats, Floats], tuple[Floats, Floats]]


def scaled_like(reference: Floats, *tables: Floats) -> tuple:
    mean, spread = reference.mean(axis=0), reference.std(axis=0)
    return tuple((X - mean) / np.where(spread, spread, 1) for X in tables)


def distances(train: Floats, held: Floats) -> Floats:
    return minkowski_distance(held[:, None], train)


def by_training_rows(train: Floats, held: Floats) -> tuple[Floats, Floats]:
    return scaled_like(train, train, held)


def by_all_rows(train: Floats, held: Floats) -> tuple[Floats, Floats]:
    return scaled_like(np.vstack([train, held]), train, held)


def each_by_itself(train: Floats, held: Floats) -> tuple[Floats, Floats]:
    return scaled_like(train, train)[0], scaled_like(held, held)[0]


def training_rows_only(train: Floats, held: Floats) -> tuple[Floats, Floats]:
    return scaled_like(train, train)[0], held


def predict_folds(
    X: Floats, y: Floats, fold: Integers, scale: Scaling
) -> Floats:
    predictions = np.empty(len(y))
    for j in np.unique(fold):
        train, held = scale(X[fold != j], X[fold == j])
        predictions[fold == j] = y[fold != j][distances(train, held).argmin(1)]
    return predictions


def out_of_fold(X: Floats, y: Floats, fold: Integers) -> Floats:
    return predict_folds(X, y, fold, by_training_rows)


def nested_score(inner: Floats, outer: Floats) -> float:
    return score_of(inner.mean(axis=2).argmax(axis=1), outer)


def score_of(chosen: Integers, outer: Floats) -> float:
    """Average the outer scores of the candidate chosen in each outer fold."""
    return float(outer[np.arange(len(outer)), chosen].mean())


def validation_folds(n: int, k: int) -> list[list[int]]:
    return runs(np.bincount(fold_numbers(n, k)), n)


def runs(sizes: Iterable[int], n: int) -> list[list[int]]:
    """Cut the rows 0 to n − 1 into runs of these sizes, while they last."""
    ends = itertools.accumulate(sizes, initial=0)
    return [list(range(n)[a:b]) for a, b in itertools.pairwise(ends)]


def table_case(n: int, k: int) -> tuple:
    """Return columns of unlike scales, with one far row to sway a scaler."""
    rng = np.random.default_rng(n)
    X = (rng.normal(size=(n, 2)) * [1, 100]).round(1)
    X[0, 0] = 20
    return X, 10.0 * np.arange(1, n + 1), np.arange(n) % k


def scores_case(k: int, candidates: int, inner_folds: int) -> tuple:
    rng = np.random.default_rng(k)
    inner = rng.uniform(0.5, 1, size=(k, candidates, inner_folds))
    return inner.round(3), rng.uniform(0.5, 1, size=(k, candidates)).round(3)


def random_folds(rng: Generator) -> tuple | None:
    n, d = count(rng, 7, 24), count(rng, 2, 4)
    X = np.column_stack([measurements(rng, n) for _ in range(d)])
    fold = grouping(rng, n, count(rng, 2, 4))
    for j in np.unique(fold):
        train, held = X[fold != j], X[fold == j]
        if len(train) < 3 or np.ptp(train, axis=0).min() == 0:
            return None
        nearest = np.sort(distances(*by_training_rows(train, held)), axis=1)
        if np.isclose(nearest[:, 0], nearest[:, 1]).any():
            return None
    return X, measurements(rng, n), fold


def random_scores(rng: Generator) -> tuple | None:
    k, T, inner_folds = count(rng, 2, 5), count(rng, 1, 6), count(rng, 2, 5)
    origin = pick(rng, 0, -5)  # a score may be minus an error
    inner = origin + rng.random((k, T, inner_folds)).round(2)
    if np.isclose(np.diff(np.sort(inner.mean(axis=2))), 0).any():
        return None
    return inner, origin + rng.random((k, T)).round(2)


def random_sizes(rng: Generator) -> tuple:
    k = count(rng, 2, 12)
    return count(rng, k, 60), k


EXERCISES = [
    Exercise(
        "out_of_fold",
        out_of_fold,
        cases=[table_case(6, 2), table_case(8, 3), table_case(13, 4)],
        random_case=random_folds,
        mistakes={
            "The scaler has seen the validation rows. Fit it inside the "
            "loop, to the training rows alone.": (
                lambda X, y, fold: predict_folds(X, y, fold, by_all_rows)
            ),
            "The validation rows have a scaler of their own. Transform them "
            "with the one that was fitted to the training rows.": (
                lambda X, y, fold: predict_folds(X, y, fold, each_by_itself)
            ),
            "Only the training rows are standardised. Transform the "
            "validation rows too, with the same scaler.": (
                lambda X, y, fold: predict_folds(X, y, fold, training_rows_only)
            ),
            "The features are not standardised.": (
                lambda X, y, fold: predict_folds(X, y, fold, lambda *xs: xs)
            ),
            "Each row is its own nearest neighbour: the model was fitted to "
            "the fold that it predicts.": lambda X, y, fold: y,
            "The predictions are grouped by fold. Put each one at the "
            "position of its row.": (
                lambda X, y, fold: out_of_fold(X, y, fold)[
                    np.argsort(fold, kind="stable")
                ]
            ),
        },
        draws=10,
        ban=Ban(
            ["sklearn.pipeline.*"],
            "This exercise asks you to do without Pipeline.",
        ),
    ),
    Exercise(
        "nested_score",
        nested_score,
        cases=[
            scores_case(2, 2, 2),
            scores_case(3, 4, 2),
            scores_case(5, 4, 3),
            scores_case(4, 9, 3),
        ],
        random_case=random_scores,
        mistakes={
            "The outer scores choose the candidate in each fold. They may "
            "only judge it: choose by the inner scores.": (
                lambda inner, outer: outer.max(axis=1).mean()
            ),
            "This is the best outer mean, as in a search with no nesting. "
            "Choose by the inner scores.": (
                lambda inner, outer: outer.mean(axis=0).max()
            ),
            "These are the winners' inner scores, which are optimistic. "
            "Report their outer scores.": (
                lambda inner, outer: inner.mean(axis=2).max(axis=1).mean()
            ),
            "One candidate is chosen for all outer folds, so every row has "
            "a say in the choice. Choose afresh in each.": (
                lambda inner, outer: outer[
                    :, inner.mean(axis=(0, 2)).argmax()
                ].mean()
            ),
            "This averages every candidate. In each outer fold, only the one "
            "with the best mean inner score counts.": (
                lambda inner, outer: outer.mean()
            ),
            "The lowest score is chosen, but higher is better.": (
                lambda inner, outer: nested_score(-inner, outer)
            ),
        },
    ),
    Exercise(
        "validation_folds",
        validation_folds,
        cases=[(4, 2), (5, 2), (5, 3), (7, 5), (7, 7), (19, 10)],
        random_case=random_sizes,
        planted_bug=lambda n, k: runs([n // k] * k, n),
        mistakes={
            "The last fold takes the whole remainder, and can be many times "
            "the size of the others. Give one row to each of the first "
            "n % k folds.": lambda n, k: runs([n // k] * (k - 1) + [n], n),
            "The size is rounded up, which can leave the last folds short or "
            "empty. Only the first n % k folds get the extra row.": (
                lambda n, k: runs([-(-n // k)] * k, n)
            ),
            "These folds are even, but the larger ones should come first.": (
                lambda n, k: runs(np.bincount(fold_numbers(n, k))[::-1], n)
            ),
            "Every row is in a fold, but KFold gives the extra rows to the "
            "first n % k folds.": lambda n, k: [
                list(range(j * n // k, (j + 1) * n // k)) for j in range(k)
            ],
            "These folds are even, but each should be a run of neighbouring "
            "rows.": lambda n, k: [list(range(j, n, k)) for j in range(k)],
        },
        ban=Ban(
            ["primer_lib.*", "sklearn.*"],
            "The exercise is to mend this without calling the library.",
        ),
    ),
]
