"""Find a student's answer, and the statements that it needs in order to run.

Nothing else in the notebook is run. So the chapter's figures take no time, and
a fault elsewhere costs the answer nothing.
"""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from primer_lib.course._marking._statements import Statement, statements_of
from primer_lib.course._marking._tasks import Task


@dataclass(frozen=True)
class Answer:
    """Statements that leave a student's function under the name `function`."""

    function: str
    statements: list[Statement]


def find_answer(
    cells: Sequence[str], task: Task
) -> Answer | SyntaxError | None:
    """Return the answer, or the error in its cell, or None if there is none."""
    statements = _readable([task.imports, *cells])
    stub = {ast.dump(each.node) for each in _readable([task.stub])}

    def definitions(name: str) -> list[Statement]:
        return [x for x in statements if name in x.binds and not x.is_import]

    # The last version counts, but an untouched stub hides no real answer.
    written = (
        (name, each)
        for name in [*_checked_names(statements, task.name), task.function]
        for each in reversed(definitions(name))
        if ast.dump(each.node) not in stub
    )
    name, last = next(written, (task.function, None))
    if last is None:
        if error := _error_in_cell_of(cells, name, task.name):
            return error
        if not definitions(name):
            return None
        last = definitions(name)[-1]
    answer = Answer(name, _needed_by(last, statements))
    return _broken_helper(cells, answer) or answer


def _readable(cells: Sequence[str]) -> list[Statement]:
    parsed = map(statements_of, cells)
    return [x for cell in parsed if isinstance(cell, tuple) for x in cell]


def _checked_names(statements: list[Statement], exercise: str) -> Iterator[str]:
    """Yield what the student passes to `check`, the latest first."""
    for statement in reversed(statements):
        if "check" not in statement.reads:
            continue
        for node in ast.walk(statement.node):
            match node:
                case ast.Call(
                    func=ast.Name(id="check"),
                    args=[ast.Constant(value=checked), ast.Name(id=name)],
                ) if checked == exercise:
                    yield name


def _needed_by(
    answer: Statement, statements: list[Statement]
) -> list[Statement]:
    """Return the answer, and all that gives the names in it their values."""
    place = {statement: i for i, statement in enumerate(statements)}
    # The student checks the answer when its whole cell has run.
    end = 1 + max(i for x, i in place.items() if x.cell is answer.cell)
    needed = {answer, *(x for x in statements[:end] if "*" in x.binds)}
    pending = [answer]
    while pending:
        statement = pending.pop()
        here = place[statement]
        # A function's body reads its names later, when it is called.
        moments = [(name, here) for name in statement.reads_at_once] + [
            (name, max(here, end))
            for name in statement.reads - statement.binds
            if statement.is_definition
        ]
        for name, moment in moments:
            found = _setting(name, statements[:moment])
            if not found:  # the cells were run in another order
                found = _setting(name, statements)
                place |= {each: -1 for each in found if each.is_import}
            pending += set(found) - needed
            needed.update(found)
    return sorted(needed, key=place.__getitem__)


def _setting(name: str, statements: list[Statement]) -> list[Statement]:
    """Return those that made the name what it is after the last of them."""
    found: list[Statement] = []
    for statement in statements:
        if name in statement.binds and statement.is_import:
            # `import a.b` and `import a.c` both add to `a`.
            found = [*(x for x in found if x.is_import), statement]
        elif name in statement.binds:
            found = (
                [statement] if statement.starts_afresh else [*found, statement]
            )
        elif name in statement.changes and found and not found[-1].is_import:
            found.append(statement)
    return found


def _broken_helper(cells: Sequence[str], answer: Answer) -> SyntaxError | None:
    """Return the error in a cell that should have defined a missing name."""
    known = {name for each in answer.statements for name in each.binds}
    known |= {*vars(builtins)}
    wanted = {name for each in answer.statements for name in each.reads}
    errors = (_error_in_cell_of(cells, name) for name in sorted(wanted - known))
    return next(filter(None, errors), None)


def _error_in_cell_of(
    cells: Sequence[str], function: str, exercise: str = "(?!)"
) -> SyntaxError | None:
    sign = re.compile(rf"""\bdef\s*{function}\b|check\(\s*["']{exercise}["']""")
    parsed = [statements_of(cell) for cell in cells if sign.search(cell)]
    return next((x for x in parsed if isinstance(x, SyntaxError)), None)
