"""The program of a student's process: python _worker.py FOLDER.

It runs the answers in FOLDER/job. For the nth it writes n.started, and then
n.done with what the function did on each case. It is given no solution.
"""

import ast
import contextlib
import dataclasses
import linecache
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

from primer_lib.course import _checking, _exercise, _reader_code
from primer_lib.course._attempts import Raised, exit_only_raises

PLAIN = (bool, int, float, complex, str, bytes, type(None), type(...))


def main(folder: Path) -> None:
    answers = pickle.loads((folder / "job").read_bytes())
    _hide_the_solutions()
    for number, (function, statements, cases) in enumerate(answers):
        # A notebook has `display` without importing it.
        namespace = {"__name__": "__main__", "display": print}
        # A large library is slow to load, which is not the answer's doing.
        for node, cell in statements:
            if isinstance(node, ast.Import | ast.ImportFrom):
                with contextlib.suppress(Exception):  # it fails again below
                    _execute(node, cell, {})
        (folder / f"{number}.started").touch()
        try:
            with exit_only_raises():
                for node, cell in statements:
                    _execute(node, cell, namespace)
            answer = _reader_code.defined(function, namespace)
            attempts = [
                dataclasses.replace(
                    x,
                    result=_portable(x.result),
                    arguments=_portable(x.arguments),
                )
                for x in _checking.try_cases(answer, cases)
            ]
            outcome: Any = attempts, _checking.has_a_body(answer)
        except BaseException as error:
            error.__traceback__ = _from_the_answer(error)
            outcome = Raised.of(error)
        draft = folder / "draft"
        draft.write_bytes(pickle.dumps(outcome))
        draft.replace(folder / f"{number}.done")


def _hide_the_solutions() -> None:
    """Make it an error to import the book's answer in place of writing one."""
    home = _exercise.exercises.__name__
    for name in [home, *(x for x in sys.modules if x.startswith(home))]:
        sys.modules[name] = None  # type: ignore[assignment]
    del sys.modules["primer_lib.course"].exercises, _exercise.exercises


def _execute(node: ast.stmt, cell: str, namespace: dict[str, Any]) -> None:
    name = f"<cell {hash(cell)}>"
    linecache.cache[name] = len(cell), None, cell.splitlines(True), name
    exec(compile(ast.Module([node], []), name, "exec"), namespace)


def _from_the_answer(error: BaseException) -> Any:
    """Return the traceback from our last frame before the student's code."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        if entry.tb_next.tb_frame.f_code.co_filename != __file__:
            break
        entry = entry.tb_next
    return entry


def _portable(value: Any) -> Any:
    """Return the value as data that holds none of the student's classes."""
    if type(value) in PLAIN:
        return value
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return np.array(value) if isinstance(value, np.ndarray) else value
    for kind in (tuple, list, set, frozenset):
        if isinstance(value, kind):
            return kind(map(_portable, value))
    if isinstance(value, dict):
        return {_portable(k): _portable(v) for k, v in value.items()}
    with contextlib.suppress(Exception):  # what `check` would make of it
        if (array := np.asarray(value)).dtype != object:
            return array
    return f"<{type(value).__name__} object>"


if __name__ == "__main__":
    main(Path(sys.argv[1]))
