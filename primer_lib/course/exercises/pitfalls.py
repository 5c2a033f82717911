"""The exercises of the chapter on pitfalls."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    grouping,
    is_well_conditioned,
    measurements,
    numbers,
    pick,
)
from primer_lib.feature_selection import SelectKBest
from primer_lib.linear_model import LinearRegression
from primer_lib.metrics import mean_squared_error

Tables = tuple[Floats, Floats]


def shares(amounts: Floats) -> Floats:
    return amounts / amounts.sum()


def distance_shares(X: Floats) -> Floats:
    return shares(X.var(axis=0))


def yearly_errors(
    X: Floats, y: Floats, year: Integers, trains: Callable
) -> list[float]:
    """Score each year after the first; `trains(year, now)` picks the rows."""
    errors = []
    for now in np.unique(year)[1:]:
        train, held = trains(year, now), year == now
        model = LinearRegression().fit(X[train], y[train])
        errors.append(mean_squared_error(y[held], model.predict(X[held])))
    return errors


def forward_errors(X: Floats, y: Floats, year: Integers) -> list[float]:
    return yearly_errors(X, y, year, operator.lt)


def keep_best(
    X_train: Floats, y_train: Integers, X_test: Floats, y_test: Integers, k: int
) -> Tables:
    selector = SelectKBest(k=k).fit(X_train, y_train)
    return selector.transform(X_train), selector.transform(X_test)


def each_for_itself(
    X_train: Floats, y_train: Integers, X_test: Floats, y_test: Integers, k: int
) -> Tables:
    keep = SelectKBest(k=k).fit_transform
    return keep(X_train, y_train), keep(X_test, y_test)


def chosen_by_all_rows(
    X_train: Floats, y_train: Integers, X_test: Floats, y_test: Integers, k: int
) -> Tables:
    selector = SelectKBest(k=k).fit(
        np.vstack([X_train, X_test]), np.concatenate([y_train, y_test])
    )
    return selector.transform(X_train), selector.transform(X_test)


def chosen_by_test_rows(
    X_train: Floats, y_train: Integers, X_test: Floats, y_test: Integers, k: int
) -> Tables:
    selector = SelectKBest(k=k).fit(X_test, y_test)
    return selector.transform(X_train), selector.transform(X_test)


def years_case(*years: int) -> tuple:
    rng = np.random.default_rng(len(years))
    year = rng.permutation(np.repeat(years, 3))
    X = rng.normal(size=(len(year), 1)).round(1)
    return (
        X,
        (X[:, 0] + year - years[0] + rng.normal(size=len(X))).round(1),
        year,
    )


def tables_case(n: int, d: int, k: int) -> tuple:
    """Return tables whose two parts favour different columns."""
    X_train, X_test = np.random.default_rng(d).normal(size=(2, n, d)).round(1)
    y = np.arange(n) % 2
    X_train[:, :k] += 4 * y[:, None]
    X_test[:, -1] += 9 * y
    X_test[:, :k] -= 4 * y[:, None]
    return X_train.round(1), y, X_test.round(1), y, k


def random_features(rng: Generator) -> tuple | None:
    n = count(rng, 2, 15)
    X = np.column_stack([measurements(rng, n) for _ in range(count(rng, 1, 6))])
    return (X,) if X.std(axis=0).max() > 0.05 else None


def random_years(rng: Generator) -> tuple | None:
    d, years = count(rng, 1, 3), int(rng.integers(2, 7))
    calendar = pick(rng, 0, 70, 1995) + rng.integers(1, 4, size=years).cumsum()
    rows_a_year = [d + count(rng, 2, 4), *rng.integers(1, 5, size=years - 1)]
    year = rng.permutation(np.repeat(calendar, rows_a_year))
    X = numbers(rng, len(year), d)
    if not is_well_conditioned(X[year == year.min()], intercept=True):
        return None
    return X, measurements(rng, len(year)), year


def random_tables(rng: Generator) -> tuple:
    n, m, d = count(rng, 9, 16), count(rng, 4, 10), count(rng, 2, 6)
    classes = pick(rng, 2, 3)
    y_train, y_test = grouping(rng, n, classes), grouping(rng, m, classes)
    # Three decimal places, so that no two columns score the same.
    X = rng.normal(size=(n + m, d)).round(3) * rng.choice([1, 10], size=d)
    return X[:n], y_train, X[n:], y_test, count(rng, 1, d)


EXERCISES = [
    Exercise(
        "distance_shares",
        distance_shares,
        cases=[
            (np.array([[1.0, 10], [3, 16], [2, 10]]),),
            (np.array([[5.0, 0, 7], [5, 4, 8], [5, 2, 9], [5, 6, 4]]),),
        ],
        random_case=random_features,
        mistakes={
            "You used standard deviations. Squared distances add variances.": (
                lambda X: shares(X.std(axis=0))
            ),
            "These are the variances. Divide them by their sum.": (
                lambda X: X.var(axis=0)
            ),
            "You have one share for each row. Take variances along axis 0.": (
                lambda X: shares(X.var(axis=1))
            ),
            "You squared the values without centring them. An offset cancels "
            "in a difference.": lambda X: shares((X**2).sum(axis=0)),
        },
    ),
    Exercise(
        "forward_errors",
        forward_errors,
        cases=[years_case(1, 2, 3), years_case(70, 71, 74, 75)],
        random_case=random_years,
        mistakes={
            "The year that you score is among the training rows.": partial(
                yearly_errors, trains=operator.le
            ),
            "You train on all the other years, and so on the future.": partial(
                yearly_errors, trains=operator.ne
            ),
            "You train on the previous year alone. Use all earlier ones.": (
                partial(
                    yearly_errors,
                    trains=lambda year, now: year == year[year < now].max(),
                )
            ),
        },
        draws=10,
    ),
    Exercise(
        "keep_best",
        keep_best,
        cases=[tables_case(4, 2, 1), tables_case(8, 4, 2)],
        random_case=random_tables,
        planted_bug=each_for_itself,
        mistakes={
            "The columns now match, but the test labels helped to choose "
            "them.": chosen_by_all_rows,
            "The columns now match, but the test rows chose them. Fit the "
            "selector to the training rows.": chosen_by_test_rows,
        },
        draws=15,
    ),
]
