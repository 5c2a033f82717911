"""What an exercise consists of, and where the book's exercises are found."""

import difflib
import functools
import importlib
import inspect
import itertools
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from primer_lib.course import exercises
from primer_lib.course._attempts import same
from primer_lib.course._bans import Ban

MOST_TRIES = 200  # for each random case that is wanted


def _caller() -> str:
    """Return the file and the line at which an exercise is being made."""
    frame = sys._getframe(2)  # past this function, and __init__
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    file = frame.f_globals.get("__file__", "a notebook's cell")
    return f"{file}, line {frame.f_lineno}"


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
        statement: The task in Markdown, for a sheet of your own exercises.
            The book's statements are in its chapters.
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
    statement: str = ""
    place: str = field(default_factory=_caller, init=False, compare=False)

    def random_cases(self, seed: int) -> list[tuple]:
        """Return the random cases that this seed gives."""
        if self.random_case is None:
            return []
        rng = np.random.default_rng(seed)
        tries = itertools.repeat(rng, MOST_TRIES * self.draws)
        kept = (x for x in map(self.random_case, tries) if x is not None)
        return list(itertools.islice(kept, self.draws))

    @classmethod
    def from_examples(
        cls,
        name: str,
        parameters: Sequence[str],
        cases: Sequence[tuple],
        results: Sequence[Any],
        mistakes: Mapping[str, Sequence[Any]],
        **others: Any,
    ) -> "Exercise":
        """Return an exercise that knows results, and no code that gives them.

        A sheet of a teacher's own exercises uses this. `results` has the right
        result for each case, and `mistakes` the results of each wrong answer.
        """

        def looking_up(values: Sequence[Any]) -> Callable:
            def function(*arguments: Any) -> Any:
                found = [same(arguments, case, 0, 0) for case in cases]
                return values[found.index(True)]

            kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
            function.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
                [inspect.Parameter(x, kind, default=None) for x in parameters]
            )
            return function

        wrong = {text: looking_up(x) for text, x in mistakes.items()}
        return cls(name, looking_up(results), cases, wrong, **others)


# Those of `add_exercises`, by name.
added: dict[str, Exercise] = {}


@functools.cache
def _packaged() -> dict[str, list[Exercise]]:
    """Return all that the chapters' modules define under each name."""
    found: dict[str, list[Exercise]] = {}
    for chapter in pkgutil.iter_modules(exercises.__path__):
        if chapter.name.startswith("_"):
            continue
        module = importlib.import_module(f"{exercises.__name__}.{chapter.name}")
        for exercise in module.EXERCISES:
            found.setdefault(exercise.name, []).append(exercise)
    return found


def all_exercises() -> dict[str, Exercise]:
    """Return the exercises of every chapter, by name."""
    return {name: found[0] for name, found in _packaged().items()}


def find_exercise(name: str) -> Exercise:
    """Return the exercise of that name, or raise with the nearest names."""
    if name in added:
        return added[name]
    if name not in _packaged():
        names = [*_packaged(), *added]
        nearest = difflib.get_close_matches(str(name), names, cutoff=0)
        raise ValueError(
            f"There is no exercise {name!r}. "
            f"The nearest names are: {', '.join(nearest)}."
        )
    exercise, *others = _packaged()[name]
    if others:
        raise clash(exercise, others[0])
    return exercise


def clash(first: Exercise, second: Exercise) -> ValueError:
    return ValueError(
        f"Two exercises are named {first.name!r}: one at {first.place}, and "
        f"one at {second.place}. Rename yours."
    )
