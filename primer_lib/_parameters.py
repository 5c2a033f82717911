"""Refuse an impossible parameter, with an error that names it."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from primer_lib._typing import Seed


def require_integer(name: str, value: Any, *, at_least: int = 1) -> None:
    """Raise unless `value` is a whole number, `at_least` or more."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_integer and value >= at_least):
        raise ValueError(
            f"{name} must be an integer of at least {at_least}; got {value!r}."
        )


def require_number(name: str, value: Any, interval: str) -> None:
    """Raise unless `value` lies in `interval`, written as "(0, 1]".

    A square bracket includes its end, so "(0, inf]" admits infinity and
    "(0, inf)" does not. NaN lies in no interval.
    """
    low, high = (float(end) for end in interval[1:-1].split(","))
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    number = float(value) if is_number else math.nan
    above = number >= low if interval[0] == "[" else number > low
    below = number <= high if interval[-1] == "]" else number < high
    if not (above and below):
        raise ValueError(
            f"{name} must be a number in {interval}; got {value!r}."
        )


def require_choice(
    name: str, value: Any, choices: Collection[str | None]
) -> None:
    """Raise unless `value` is one of `choices`."""
    if not (isinstance(value, str | None) and value in choices):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}; got {value!r}.")


def require_flag(name: str, value: Any) -> None:
    """Raise unless `value` is True or False: the text "False" is truthy."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")


def random_generator(random_state: Seed) -> np.random.Generator:
    """Return a generator: for None, the one that `np.random.seed` seeds."""
    if random_state is None:
        # This shares NumPy's global state, which only a draw moves.
        shared = np.random.get_bit_generator()  # type: ignore[attr-defined]
        return np.random.Generator(shared)
    generators = np.random.Generator | np.random.RandomState
    if not isinstance(random_state, generators):
        require_integer("random_state", random_state, at_least=0)
    return np.random.default_rng(random_state)
