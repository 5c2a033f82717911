"""What an exercise consists of, and where the book's exercises are found."""

import difflib
import functools
import importlib
import itertools
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from primer_lib.course import exercises
from primer_lib.course._bans import Ban


@dataclass(frozen=True)
class Exercise:
    """A function for the reader to write, and the means to mark it.

    Attributes:
        name: What the reader passes to `check`.
        solution: A right answer. Feedback uses the names of its parameters.
        cases: Small tuples of arguments, which are tried first.
        mistakes: What to tell the reader, for each known wrong answer.
            `cases` must tell these apart.
        planted_bug: The code that a find-the-bug exercise starts from.
            `check` recognises it, but leaves the finding to the reader.
        rtol: The relative error allowed in a number.
        atol: The absolute error allowed in a number.
        random_case: Draws one more tuple of arguments. It returns None to
            discard a draw on which two right answers could disagree.
        draws: How many random cases to try.
        ban: The calls that an answer may not make.
    """

    name: str
    solution: Callable
    cases: Sequence[tuple]
    mistakes: Mapping[str, Callable] = field(default_factory=dict)
    planted_bug: Callable | None = None
    rtol: float = 1e-6
    atol: float = 1e-9
    random_case: Callable[[np.random.Generator], tuple | None] | None = None
    draws: int = 40
    ban: Ban | None = None

    def random_cases(self, seed: int) -> list[tuple]:
        """Return the random cases that this seed gives."""
        if self.random_case is None:
            return []
        rng = np.random.default_rng(seed)
        drawn = map(self.random_case, itertools.repeat(rng))
        return list(itertools.islice(filter(None, drawn), self.draws))


@functools.cache
def all_exercises() -> dict[str, Exercise]:
    """Return the exercises of every chapter, by name."""
    found: dict[str, Exercise] = {}
    for chapter in pkgutil.iter_modules(exercises.__path__):
        if chapter.name.startswith("_"):
            continue
        module = importlib.import_module(f"{exercises.__name__}.{chapter.name}")
        for exercise in module.EXERCISES:
            if exercise.name in found:
                raise ValueError(f"Two exercises are named {exercise.name!r}.")
            found[exercise.name] = exercise
    return found


def find_exercise(name: str) -> Exercise:
    """Return the exercise of that name, or raise with the nearest names."""
    known = all_exercises()
    if name not in known:
        nearest = difflib.get_close_matches(str(name), known, cutoff=0)
        raise ValueError(
            f"There is no exercise {name!r}. "
            f"The nearest names are: {', '.join(nearest)}."
        )
    return known[name]
