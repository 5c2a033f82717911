"""The exercises of the chapter that takes a project from start to finish."""

from collections.abc import Callable

import numpy as np
from numpy import nan
from numpy.random import Generator

from primer_lib._typing import Floats, Labels
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    measurements,
    pick,
    whole_numbers,
)


def encode_categories(seen: Labels, new: Labels) -> Floats:
    return matches(new, np.unique(seen))


def matches(new: Labels, values: Labels) -> Floats:
    return (new[:, None] == values).astype(float)


def in_order_of_appearance(seen: Labels, new: Labels) -> Floats:
    return matches(new, np.array(list(dict.fromkeys(seen))))


def unknown_as_first(seen: Labels, new: Labels) -> Floats:
    Z = encode_categories(seen, new)
    return np.eye(Z.shape[1])[Z.argmax(axis=1)]


def fill_by_group(x: Floats, groups: Labels) -> Floats:
    return fill(x, groups, np.median, np.nanmedian(x))


def fill(
    x: Floats, groups: Labels, statistic: Callable, fallback: float
) -> Floats:
    filled = x.copy()
    for i in np.flatnonzero(np.isnan(x)):
        peers = x[~np.isnan(x) & (groups == groups[i])]
        filled[i] = statistic(peers) if len(peers) else fallback
    return filled


def fallback_after_filling(x: Floats, groups: Labels) -> Floats:
    partly = fill(x, groups, np.median, nan)
    return with_median_of(partly, partly)


def with_median_of(source: Floats, x: Floats) -> Floats:
    return np.where(np.isnan(x), np.nanmedian(source), x)


def scaled_like(source: Floats, x: Floats) -> Floats:
    return (x - np.nanmean(source)) / np.nanstd(source)


def prepare_column(train: Floats, new: Floats) -> Floats:
    return scaled_like(with_median_of(train, train), with_median_of(train, new))


def arrays(*lists: list) -> tuple:
    return tuple(map(np.array, lists))


WORDS = ["ash", "birch", "elm", "fir", "oak", "pine", "pineapple", "yew"]


def random_categories(rng: Generator) -> tuple:
    known = rng.permutation(WORDS)[: count(rng, 1, 8)].tolist()
    seen = [pick(rng, *known) for _ in range(count(rng, 1, 15))]
    return arrays(seen, [pick(rng, *WORDS) for _ in range(count(rng, 1, 8))])


def with_gaps(rng: Generator, x: Floats) -> Floats:
    return np.where(rng.random(len(x)) < pick(rng, 0, 0.3, 0.3, 0.6), nan, x)


def random_groups(rng: Generator) -> tuple | None:
    n = count(rng, 2, 25)
    x = with_gaps(rng, whole_numbers(rng, n, reach=9) / 2)
    names = pick(rng, WORDS, [7, 2, 0, 11, 3])[: count(rng, 2, 5)]
    return None if np.isnan(x).all() else (x, rng.choice(names, size=n))


def random_columns(rng: Generator) -> tuple | None:
    n, m = count(rng, 3, 20), count(rng, 1, 8)
    train, new = np.split(with_gaps(rng, measurements(rng, n + m)), [n])
    has_spread = len(np.unique(train[~np.isnan(train)])) > 2
    return (train, new) if has_spread else None


EXERCISES = [
    Exercise(
        "encode_categories",
        encode_categories,
        cases=[
            arrays(["b", "a"], ["a"]),
            arrays(["a", "b", "a"], ["b", "c"]),
            arrays(["red", "blue", "green", "red"], ["red", "red", "blue"]),
            arrays(["y", "x", "z"], ["z", "w", "x", "y", "z"]),
        ],
        random_case=random_categories,
        mistakes={
            "The columns come from the new rows. A model needs the columns "
            "that it was trained on: take them from seen.": (
                lambda seen, new: matches(new, np.unique(new))
            ),
            "A value that only the new rows have gets a column, for which the "
            "model has no weight. Give such a row all zeros.": (
                lambda seen, new: matches(new, np.union1d(seen, new))
            ),
            "There is a column for each training row. Make one for each "
            "distinct value.": lambda seen, new: matches(new, seen),
            "The columns are in order of appearance. Sort them.": (
                in_order_of_appearance
            ),
            "An unknown value is coded as the first category. Give it all "
            "zeros.": unknown_as_first,
            "This is transposed. Each new value needs a row.": (
                lambda seen, new: encode_categories(seen, new).T
            ),
        },
        ban=does_the_work("OneHotEncoder", "get_dummies"),
    ),
    Exercise(
        "fill_by_group",
        fill_by_group,
        cases=[
            arrays([1, nan, 9], ["a", "a", "b"]),
            arrays([1, 2, 9, nan, 20], ["a", "a", "a", "a", "b"]),
            arrays([1, nan, nan, 4, 9, nan], ["a", "a", "a", "b", "b", "c"]),
            arrays([nan, 3, 8, nan, 5, 40], [2, 7, 2, 7, 7, 7]),
        ],
        random_case=random_groups,
        mistakes={
            "Every gap gets the median of all the rows. Use its own group's.": (
                lambda x, groups: with_median_of(x, x)
            ),
            "These are means. Use medians.": (
                lambda x, groups: fill(x, groups, np.mean, float(np.nanmean(x)))
            ),
            "A group with no known value is still NaN. Give it the median of "
            "all the known values.": (
                lambda x, groups: fill(x, groups, np.median, nan)
            ),
            "The median of all the rows counts values that you filled in. "
            "Take it from the original x.": fallback_after_filling,
            "The gaps are still there. NaN equals nothing, so find it with "
            "np.isnan; and a median that includes a NaN is NaN.": (
                lambda x, groups: x
            ),
        },
    ),
    Exercise(
        "prepare_column",
        prepare_column,
        cases=[
            arrays([1.0, 2, 6], [nan, 5]),
            arrays([1, nan, 2, 9], [4.0, 0]),
            arrays([nan, 3, 10, 4, nan, 1], [7, nan, 9, nan]),
        ],
        random_case=random_columns,
        planted_bug=lambda train, new: scaled_like(
            train, with_median_of(new, new)
        ),
        mistakes={
            "The filling is right now. But the scaler comes after the "
            "imputer: what does it see in the training column?": (
                lambda train, new: scaled_like(
                    train, with_median_of(train, new)
                )
            ),
            "The scaling is right now. But the gaps are filled from the new "
            "rows themselves.": lambda train, new: scaled_like(
                with_median_of(train, train), with_median_of(new, new)
            ),
            "The new rows are scaled by their own mean and spread. Both must "
            "come from the training rows.": lambda train, new: scaled_like(
                with_median_of(train, new), with_median_of(train, new)
            ),
        },
    ),
]
