"""Exercises that a teacher writes, in a file that is outside the package."""

import ast
import inspect
import keyword
import os
import re
import runpy
import textwrap
import traceback
from collections.abc import Iterable
from pathlib import Path

from primer_lib.course._attempts import attempt
from primer_lib.course._exercise import Exercise, added, all_exercises, clash

SHEET_COLUMNS = {"file", "total", "notes"}
# What Python makes of \alpha, \beta, \frac, \vec, \rho and \theta.
LOST_BACKSLASH = re.compile(r"[\a\x08\f\v]|\r(?!\n)|[^\n\t]\t[a-z]")


def add_exercises(source: str | os.PathLike | Iterable[Exercise]) -> None:
    """Make exercises of your own known to `check`.

    A name that clashes raises an error, which gives both places, and then
    nothing is added. To add a file or to run a cell again is no clash.

    Args:
        source: Exercises, or a Python file that lists some as `EXERCISES`.
    """
    is_file = isinstance(source, str | os.PathLike)
    new = read_exercises(Path(source)) if is_file else _sound(source)  # type: ignore[arg-type]
    for exercise in new:
        earlier = added.get(exercise.name)
        if earlier and _file_of(earlier) != _file_of(exercise):
            raise clash(earlier, exercise)
    added.update({exercise.name: exercise for exercise in new})


def read_exercises(path: Path) -> list[Exercise]:
    """Run a teacher's file, and return its exercises if they are sound."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file of exercises at {path}.")
    name = str(path.resolve())
    try:
        listed = runpy.run_path(name).get("EXERCISES")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {x.lineno}" for x in frames if x.filename == name]
        raise ValueError(
            f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        ) from error
    if not isinstance(listed, list | tuple) or not listed:
        raise ValueError(f"{path} must define a list named EXERCISES.")
    return _sound(listed)


def say_which_are_not_random(exercises: Iterable[Exercise]) -> None:
    for exercise in exercises:
        if exercise.random_case is None:
            print(
                f"{exercise.name} has no random_case, so it is marked only on "
                "the cases whose results its sheet gives."
            )


def stub_of(exercise: Exercise) -> str:
    """Return the code to start from: the planted bug, or an empty function."""
    if exercise.planted_bug is not None:
        code = textwrap.dedent(inspect.getsource(exercise.planted_bug))
        old = f"def {exercise.planted_bug.__name__}("
        if old not in code:
            raise ValueError(f"Write the bug of {exercise.name!r} with def.")
        return code.replace(old, f"def {exercise.name}(", 1).rstrip()
    parameters = inspect.signature(exercise.solution).parameters.values()
    bare = [x.replace(annotation=x.empty) for x in parameters]
    stub = ast.parse(f"def {exercise.name}{inspect.Signature(bare)}: ...")
    is_function = inspect.isfunction(exercise.solution)
    if is_function and (text := inspect.getdoc(exercise.solution)):
        text = text.replace("\n", "\n    ") + "\n    " * ("\n" in text)
        assert isinstance(stub.body[0], ast.FunctionDef)
        stub.body[0].body.insert(0, ast.Expr(ast.Constant(text)))
    return ast.unparse(stub)


def _sound(exercises: Iterable[Exercise]) -> list[Exercise]:
    known, listed = all_exercises(), list(exercises)
    for exercise in listed:
        if not isinstance(exercise, Exercise):
            raise ValueError(f"Expected an Exercise, but got {exercise!r}.")
        if exercise.name in known:
            raise clash(known[exercise.name], exercise)
        if fault := _fault(exercise):
            raise ValueError(
                f"{exercise.name!r}, at {exercise.place}, {fault}."
            )
        known[exercise.name] = exercise
    return listed


def _fault(exercise: Exercise) -> str | None:
    name = exercise.name
    if not str(name).isidentifier() or keyword.iskeyword(name):
        return "needs a name that a function could have"
    if name in SHEET_COLUMNS:
        return "has the name of a column of the sheet of marks"
    if not exercise.cases:
        return "needs at least one case"
    if LOST_BACKSLASH.search(exercise.statement):
        return 'has a statement that lost a backslash. Write it as r"..."'
    try:
        drawn = exercise.random_cases(0)
    except Exception as error:
        return f"cannot draw a case: {type(error).__name__}: {error}"
    if exercise.random_case and len(drawn) < exercise.draws:
        return "has a random_case that discards nearly every draw"
    for case in [*exercise.cases, *drawn]:
        if not isinstance(case, tuple):
            return "has a case that is no tuple. Write one argument as (x,)"
        tried = attempt(exercise.solution, case)
        if tried.error:
            reason = f"{tried.error.kind}: {tried.error.text}"
            return f"has a solution that fails on a case, with {reason}"
        if tried.is_blank:
            return "has a solution that returns nothing"
        again = attempt(exercise.solution, case)
        if not tried.matches(again, exercise.rtol, exercise.atol):
            return "has a solution that does not agree with itself on a case"
    return _fault_of_a_mistake(exercise)


def _fault_of_a_mistake(exercise: Exercise) -> str | None:
    right = [attempt(exercise.solution, case) for case in exercise.cases]
    for description, function in exercise.mistakes.items():
        tried = [attempt(function, case) for case in exercise.cases]
        for error in filter(None, (x.error for x in tried)):
            if error.kind in {"AttributeError", "NameError"}:
                return (
                    f"has a slip in the mistake {description!r}: {error.text}"
                )
        if all(
            x.matches(y, exercise.rtol, exercise.atol)
            for x, y in zip(tried, right, strict=True)
        ):
            return f"has no case on which the mistake {description!r} is wrong"
    return None


def _file_of(exercise: Exercise) -> str:
    return exercise.place.rpartition(", line ")[0]
