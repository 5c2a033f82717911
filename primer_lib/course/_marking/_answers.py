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

BUILT_IN = {*vars(builtins)}
MOST_ANSWERS = 3  # to one exercise


@dataclass(frozen=True)
class Answer:
    """Statements that leave a student's function under the name `function`."""

    function: str
    statements: list[Statement]


def find_answers(
    cells: Sequence[str], task: Task
) -> list[Answer] | SyntaxError:
    """Return the answers, or else the error in the cell that should hold one.

    A student may check a second function, to mend the first or to see a wrong
    one fail. Which was meant cannot be known, so each is an answer.
    """
    statements = _readable([task.imports, *cells])
    stub = {ast.dump(each.node) for each in _readable([task.stub])}
    checked = [x for each in statements for x in _checked_in(each, task.name)]
    names = dict.fromkeys([task.function, *reversed(checked)])
    versions = {name: _versions(name, statements, task.name) for name in names}
    # The last version counts, but a stub hides no real answer.
    last = {
        name: each
        for name in names
        for each in versions[name]
        if ast.dump(each.node) not in stub and not _is_empty(each.node)
    }
    if not last:
        if error := _error_in_cell_of(cells, task.function, task.name):
            return error
        if not versions[task.function]:
            return []
        last = {task.function: versions[task.function][-1]}
    answers = [
        Answer(name, _needed_by(each, statements))
        for name, each in list(last.items())[:MOST_ANSWERS]
    ]
    errors = [_broken_helper(cells, answer) for answer in answers]
    sound = [x for x, error in zip(answers, errors, strict=True) if not error]
    return sound or next(filter(None, errors), None) or []


def lookalikes(cells: Sequence[str], task: Task) -> list[str]:
    """Return the student's other functions whose names hold the exercise's."""

    def plain(name: str) -> str:
        return name.replace("_", "").lower()

    return sorted(
        {
            name
            for each in _readable(cells)
            for name in each.binds - task.chapters_names - {task.function}
            if each.is_definition and plain(task.function) in plain(name)
        }
    )


def _readable(cells: Sequence[str]) -> list[Statement]:
    parsed = map(statements_of, cells)
    return [x for cell in parsed if isinstance(cell, tuple) for x in cell]


def _checked_in(statement: Statement, exercise: str) -> Iterator[str]:
    """Yield the names that the statement passes to `check`."""
    for node in ast.walk(statement.node) if "check" in statement.reads else []:
        match node:
            case ast.Call(
                func=ast.Name(id="check"),
                args=[ast.Constant(value=checked), ast.Name(id=name)],
            ) if checked == exercise:
                yield name


def _versions(
    name: str, statements: list[Statement], exercise: str
) -> list[Statement]:
    """Return the statements that put a function under this name.

    Once it is defined, students reuse its name for a result. So an assignment
    after that counts only if it is a lambda, or if it is checked.
    """
    versions: list[Statement] = []
    unchecked: list[Statement] = []
    for each in statements:
        if name in each.binds and not each.is_import:
            is_lambda = isinstance(getattr(each.node, "value", 0), ast.Lambda)
            if each.is_definition or is_lambda or _is_blank(versions):
                versions, unchecked = [*versions, each], []
            else:
                unchecked.append(each)
        if name in _checked_in(each, exercise):
            versions, unchecked = versions + unchecked, []
    return versions


def _is_blank(versions: list[Statement]) -> bool:
    return all(_is_empty(each.node) for each in versions)


def _is_empty(node: ast.stmt) -> bool:
    """Whether it is a function of only a docstring, `...` or `pass`."""
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in node.body
    )


def _needed_by(
    answer: Statement, statements: list[Statement]
) -> list[Statement]:
    """Return the answer, and all that gives the names in it their values."""
    place = {statement: i for i, statement in enumerate(statements)}
    # The student tries the answer at its `check`, or at the end of its cell.
    rest = [x for x in statements[place[answer] :] if x.cell is answer.cell]
    end = 1 + place[next((x for x in rest if "check" in x.reads), rest[-1])]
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
            if not found and name not in BUILT_IN:  # run in another order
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
    known |= BUILT_IN
    wanted = {name for each in answer.statements for name in each.reads}
    errors = (_error_in_cell_of(cells, name) for name in sorted(wanted - known))
    return next(filter(None, errors), None)


def _error_in_cell_of(
    cells: Sequence[str], function: str, exercise: str = "(?!)"
) -> SyntaxError | None:
    sign = re.compile(rf"""\bdef\s*{function}\b|check\(\s*["']{exercise}["']""")
    parsed = [statements_of(cell) for cell in cells if sign.search(cell)]
    return next((x for x in parsed if isinstance(x, SyntaxError)), None)
