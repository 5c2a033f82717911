"""A problem sheet of a teacher's own exercises, which holds no solution.

In place of each function it lists what that function returns on the written
cases. That is enough for `check`, and marking draws other cases.
"""

import inspect
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from primer_lib.course._attempts import attempt
from primer_lib.course._exercise import Exercise
from primer_lib.course._export._contents import Contents
from primer_lib.course._export._notebooks import code_cell, notebook, text_cell
from primer_lib.course._own_exercises import stub_of

HOW_TO_ANSWER = (
    "Run the cells in order. Write each function in its cell, keep its name, "
    "and run the cell to check it on a few examples. It will be marked on "
    "other inputs too."
)
IMPORTS = """\
import numpy as np

from primer_lib.course import Ban, Exercise, add_exercises, check"""


def own_sheet(
    title: str, exercises: Sequence[Exercise], contents: Contents
) -> str:
    """Return the text of the sheet's .ipynb file."""
    listed = textwrap.indent("".join(map(_examples, exercises)), " " * 4)
    examples = f"# The examples that check uses.\nadd_exercises([\n{listed}])"
    cells = [
        text_cell(f"# {title}\n\n{HOW_TO_ANSWER}"),
        code_cell(IMPORTS),
        code_cell(examples, ["hide-input"]),
    ]
    for number, exercise in enumerate(exercises, 1):
        name, statement = exercise.name, inspect.cleandoc(exercise.statement)
        code = f'{stub_of(exercise)}\n\n\ncheck("{name}", {name})'
        cells += [
            text_cell(f"## Exercise {number}: `{name}`\n\n{statement}".strip()),
            code_cell(code, ["exercise"]),
        ]
    return notebook(cells, contents)


def _examples(exercise: Exercise) -> str:
    """Return the code of a twin that knows only the written cases."""

    def results(function: Callable) -> list | None:
        tried = [attempt(function, case) for case in exercise.cases]
        return (
            None if any(x.error for x in tried) else [x.result for x in tried]
        )

    arguments = {
        "name": exercise.name,
        "parameters": list(inspect.signature(exercise.solution).parameters),
        "cases": list(exercise.cases),
        "results": results(exercise.solution),
        "mistakes": {
            description: wrong
            for description, function in exercise.mistakes.items()
            if (wrong := results(function))
        },
        "rtol": exercise.rtol,
        "atol": exercise.atol,
    }
    try:
        lines = [f"{k}={_literal(v)}," for k, v in arguments.items()]
    except TypeError as error:
        raise ValueError(
            f"{exercise.name!r} cannot be handed out: {error}"
        ) from None
    # A ban with a condition is code, so it applies only in marking.
    if (ban := exercise.ban) and ban.when is None:
        lines.append(f"ban=Ban({list(ban.patterns)!r}, {ban.reason!r}),")
    body = textwrap.indent("\n".join(lines), " " * 4)
    return f"Exercise.from_examples(\n{body}\n),\n"


def _literal(value: Any) -> str:
    """Return code that gives this value exactly."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        entries = _literal(value.tolist())
        shape = f".reshape{value.shape!r}" if value.size == 0 else ""
        dtype = "str" if value.dtype.kind == "U" else value.dtype.name
        return f'np.array({entries}, dtype="{dtype}"){shape}'
    if isinstance(value, np.generic):
        return _literal(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        pairs = (f"{_literal(k)}: {_literal(v)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    raise TypeError(
        f"a case or a result holds a {type(value).__name__}. A sheet can hold "
        "numbers, text, arrays of those, lists, tuples and dictionaries."
    )
