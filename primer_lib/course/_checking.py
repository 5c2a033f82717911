"""Mark a reader's answer to an exercise, and say what went wrong."""

import inspect
import itertools
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from primer_lib.course import _feedback
from primer_lib.course._attempts import Attempt, attempt, same
from primer_lib.course._bans import Ban
from primer_lib.course._exercise import Exercise, find_exercise

PLANTED_BUG = "The bug that you were given is still there."
NO_RETURN = (
    "Not yet. The function returns nothing. End it with `return` and the "
    "result:\nto compute or print the result is not enough."
)
Trial = tuple[tuple, Attempt]  # a case, and what the answer did with it


@dataclass(frozen=True)
class Verdict:
    """The outcome of `check`. It is true only if the answer is correct.

    Attributes:
        status: "correct", "wrong", "error" or "not attempted".
        message: The feedback that was printed.
        mistake: The known mistake that the answer matches, if there is one.
        line: In a page's editor, the line at which the answer raised an error.
    """

    status: Literal["correct", "wrong", "error", "not attempted"]
    message: str
    mistake: str | None = None
    line: int | None = None

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _ipython_display_(self) -> None:
        """Show nothing at the end of a cell: `check` has printed it."""


def check(name: str, function: Callable) -> Verdict:
    """Run your function on the named exercise's inputs, and print feedback.

    A few small inputs come first, then random ones, which are the same on
    every run. A wrong answer gets a small input on which it fails, what it
    printed there, and the name of the mistake if it is a known one. An
    exception gets its line shown. A library call that does the exercise for
    you is refused.
    """
    exercise = find_exercise(name)
    if not callable(function):
        raise TypeError(
            "check needs the function itself, not its result: write "
            f'check("{name}", my_function), with no brackets after the name.'
        )
    verdict = mark(exercise, function)
    print(verdict.message)
    return verdict


def mark(exercise: Exercise, function: Callable, seed: int = 0) -> Verdict:
    """Return the verdict on one answer. The seed draws the random cases."""
    cases = cases_of(exercise, seed)
    attempts = try_cases(function, cases)
    return judge(exercise, cases, attempts, has_a_body(function))


def cases_of(exercise: Exercise, seed: int) -> list[tuple[tuple, Ban | None]]:
    """Return each case in its turn, with the calls to watch for on it."""
    written = sorted(exercise.cases, key=_size)
    drawn = sorted(exercise.random_cases(seed), key=_size)
    # Watching for banned calls is slow, so only the written cases are watched.
    return [(x, exercise.ban) for x in written] + [(x, None) for x in drawn]


def try_cases(
    function: Callable, cases: Iterable[tuple[tuple, Ban | None]]
) -> Iterator[Attempt]:
    """Run the answer on each case, but not before its attempt is wanted."""
    return (attempt(function, case, ban) for case, ban in cases)


def judge(
    exercise: Exercise,
    cases: Sequence[tuple[tuple, Ban | None]],
    attempts: Iterable[Attempt],
    has_body: bool,
) -> Verdict:
    """Return the verdict on what an answer did, without running it."""
    pending = zip((case for case, _ in cases), attempts, strict=True)
    trials = list(itertools.islice(pending, len(exercise.cases)))
    # A print is how a beginner looks at the arguments, so it is never lost.
    first_print = "".join(
        f"\n{line}"
        for line in _feedback.describe_printed(
            trials[0][1].printed, "the first"
        )
    )
    if all(tried.is_blank for _, tried in trials):
        if has_body:
            return Verdict("wrong", NO_RETURN + first_print)
        message = "Not attempted: the function returns nothing yet."
        return Verdict("not attempted", message + first_print)
    for case, tried in trials:
        if (failure := _failure(exercise, case, tried, trials)) is not None:
            return failure
    written = trials.copy()
    for trial in pending:
        trials.append(trial)
        failure = _failure(exercise, *trial, [*written, trial])
        if failure is not None:
            return failure
    for case, tried in trials:
        if fault := _broken_rule(exercise, case, tried):
            message = (
                f"Not yet. The results are right, but the function {fault}"
            )
            return Verdict("wrong", message + first_print)
    inputs = f"all {len(trials)} inputs" if len(trials) > 1 else "the one input"
    message = f"Correct on {inputs}."
    return Verdict("correct", message + first_print)


def has_a_body(function: Callable) -> bool:
    """Whether it uses any name beyond its arguments, as no blank stub does."""
    if (code := getattr(function, "__code__", None)) is None:
        return False
    names = {*code.co_names, *code.co_varnames} - {"NotImplementedError"}
    return bool(names - {*inspect.signature(function).parameters})


def _size(value: Any) -> int:
    if isinstance(value, tuple | list):
        return sum(map(_size, value))
    return np.size(value)


def _named(exercise: Exercise, case: tuple) -> dict[str, Any]:
    return dict(inspect.signature(exercise.solution).bind(*case).arguments)


def _failure(
    exercise: Exercise, case: tuple, tried: Attempt, evidence: list[Trial]
) -> Verdict | None:
    """Return the verdict on a wrong result, or None if the result is right."""
    right = attempt(exercise.solution, case)
    if right.error is not None:
        raise ValueError(
            f"The solution of {exercise.name!r}, at {exercise.place}, raises "
            f"{right.error.kind} on one of its cases: {right.error.text}"
        )
    if tried.matches(right, exercise.rtol, exercise.atol):
        return None
    inputs = _named(exercise, case)
    lines = ["Not yet. It fails on the input"]
    lines += _feedback.describe_inputs(inputs)
    lines += _feedback.describe_printed(tried.printed, "this")
    if tried.error is not None:
        lines += _feedback.describe_error(tried.error, list(inputs))
    else:
        lines += _feedback.describe_result(
            tried.result, right.result, exercise.rtol, exercise.atol
        )
    if mistake := _known_mistake(exercise, evidence):
        lines.append(textwrap.fill(mistake, width=76))
    status: Literal["wrong", "error"] = "error" if tried.error else "wrong"
    line = tried.error.editor_line if tried.error else None
    return Verdict(status, "\n".join(lines), mistake, line)


def _known_mistake(exercise: Exercise, evidence: list[Trial]) -> str | None:
    """Name a mistake only if it explains every trial, and not one by luck."""
    suspects = {PLANTED_BUG: exercise.planted_bug, **exercise.mistakes}
    for description, wrong in suspects.items():
        if wrong is not None and all(
            tried.matches(attempt(wrong, case), exercise.rtol, exercise.atol)
            for case, tried in evidence
        ):
            return description
    return None


def _broken_rule(exercise: Exercise, case: tuple, tried: Attempt) -> str | None:
    """Say what the function did that a right result does not excuse."""
    if exercise.ban is not None and tried.banned:
        reason = textwrap.fill(exercise.ban.reason, width=76)
        return f"calls {tried.banned[0]}.\n{reason}"
    after = _named(exercise, tried.arguments)
    for name, before in _named(exercise, case).items():
        is_array = isinstance(before, np.ndarray)
        if is_array and not same(after[name], before, rtol=0, atol=0):
            return (
                f"changes the caller's {name}.\nAn operator such as += works "
                "in place: build a new array, or copy first."
            )
    return None
