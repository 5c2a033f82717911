"""Run a function on one case of an exercise, and compare two results."""

import contextlib
import copy
import io
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from primer_lib.course._advice import advice
from primer_lib.course._bans import Ban, banned_calls
from primer_lib.course._reader_code import line_of, printing


@dataclass(frozen=True)
class Raised:
    """An exception as plain data, which can pass between processes.

    Attributes:
        kind: The name of its class.
        place: The number and the text of the answer's last line on the way to
            it, or None if the answer could not even be called.
        editor_line: That number, if the answer came from a page's editor.
    """

    kind: str
    text: str
    place: tuple[int | None, str | None] | None
    editor_line: int | None
    advice: list[str]

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        # The first frame is our own call; the reader's function comes next.
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [x for x in frames if x.filename == frames[0].filename]
        place = (own[-1].lineno, own[-1].line) if own else None
        kind = type(error).__name__
        return cls(kind, str(error), place, line_of(error), advice(error))


@dataclass(frozen=True)
class Attempt:
    """What a call returned or raised, and what else it did.

    Attributes:
        arguments: Its arguments after the call.
        printed: The start of what it printed.
        banned: The names of the banned functions that it called.
    """

    result: Any
    error: Raised | None
    arguments: tuple
    printed: str
    banned: list[str]

    @property
    def is_blank(self) -> bool:
        """Whether the function did what an untouched stub does."""
        if self.error is not None:
            return self.error.kind == "NotImplementedError"
        return self.result is None or self.result is Ellipsis

    def matches(self, other: "Attempt", rtol: float, atol: float) -> bool:
        """Whether both returned the same, or raised the same kind of error."""
        if self.error is not None and other.error is not None:
            return self.error.kind == other.error.kind
        if self.error is not None or other.error is not None:
            return False
        return same(self.result, other.result, rtol, atol)


def attempt(function: Callable, case: tuple, ban: Ban | None = None) -> Attempt:
    """Call the function on a copy of the case, which later checks reuse."""
    arguments = copy.deepcopy(case)
    result, error = None, None
    with (
        # An overflow shows in the result, and the feedback shows that.
        warnings.catch_warnings(action="ignore", category=RuntimeWarning),
        printing() as printed,
        exit_only_raises(),
    ):
        try:
            with banned_calls(ban) as banned:
                returned = function(*arguments)
            result = _plain(returned)
        except (Exception, SystemExit) as raised:
            error = Raised.of(raised)
    return Attempt(result, error, arguments, printed.getvalue(), banned)


@contextlib.contextmanager
def exit_only_raises() -> Iterator[None]:
    """Make `exit()` raise SystemExit, and do nothing else.

    Python's own closes the standard input first. IPython's raises nothing,
    and asks the shell to shut down.
    """
    with contextlib.ExitStack() as undo:
        undo.callback(setattr, sys, "stdin", sys.stdin)
        sys.stdin = io.StringIO()
        ipython = sys.modules.get("IPython")
        if ipython and (shell := ipython.get_ipython()):
            # The shell's own attribute hides its class's method.
            undo.callback(vars(shell).pop, "ask_exit", None)
            shell.ask_exit = sys.exit
        yield


def _plain(result: Any) -> Any:
    """Turn PyTorch's and pandas's objects into arrays, in any part."""
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    if isinstance(result, list | range):
        return list(map(_plain, result))
    if hasattr(result, "detach"):  # even a tensor that records gradients
        return result.detach().numpy()
    if hasattr(result, "to_numpy"):
        result = result.to_numpy()
    if isinstance(result, np.matrix):  # whose rows are matrices too
        return np.asarray(result)
    if isinstance(result, np.ndarray) and result.dtype == object:
        # pandas holds text, and columns of mixed types, as Python objects.
        with contextlib.suppress(ValueError):  # ragged
            return np.array(result.tolist())
    return result


def same(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Whether two results agree in shape and, within tolerance, in value."""
    if isinstance(expected, tuple | list):
        parts = parts_of(actual)
        return (
            parts is not None
            and len(parts) == len(expected)
            and all(
                same(part, wanted, rtol, atol)
                for part, wanted in zip(parts, expected, strict=True)
            )
        )
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and actual.keys() == expected.keys()
            and all(same(actual[k], expected[k], rtol, atol) for k in expected)
        )
    try:
        ours, theirs = np.asarray(expected), np.asarray(actual)
        if ours.shape != theirs.shape:
            return False
        if ours.dtype.kind in "biuf":
            return np.allclose(theirs, ours, rtol, atol, equal_nan=True)
        return bool(np.all(theirs == ours))
    except (TypeError, ValueError, OverflowError):  # ragged, text, or 10**400
        return False


def parts_of(value: Any) -> list | None:
    """Return the entries of a tuple, a list or an array, or else None."""
    if isinstance(value, tuple | list):
        return list(value)
    return list(value) if isinstance(value, np.ndarray) and value.ndim else None
