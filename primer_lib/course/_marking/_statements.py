"""Split a cell into statements, each with the names that it sets and reads."""

import ast
import copy
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

# These run the rest of their cell as Python, in the notebook's own names.
TRANSPARENT_MAGIC = re.compile(r"\A\s*%%(?:capture|prun|time)\b.*")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True, eq=False)
class Statement:
    """One statement at the top level of a cell.

    Attributes:
        binds: The names that it gives a value. "*" is for `import *`.
        changes: Those whose object it may change, as `table[0] = 1` does.
        reads: Those that it uses, at once or when its functions are called.
        reads_at_once: Those of them that it uses as it runs.
    """

    node: ast.stmt
    cell: str
    binds: frozenset[str]
    changes: frozenset[str]
    reads: frozenset[str]
    reads_at_once: frozenset[str]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @property
    def starts_afresh(self) -> bool:
        """Whether it makes earlier values of its names irrelevant."""
        is_plain = self.is_definition or isinstance(self.node, ast.Assign)
        return is_plain and not self.binds & self.reads_at_once


@functools.lru_cache(maxsize=4096)  # a class's notebooks share most cells
def statements_of(cell: str) -> tuple[Statement, ...] | SyntaxError:
    """Return a cell's statements, or the error that stops it from running."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code, tree = _parsed(cell)
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            compile(tree, "", "exec", flags, dont_inherit=True)
            return tuple(_described(node, code) for node in _one_by_one(tree))
    except SyntaxError as error:
        return error
    except (MemoryError, RecursionError, ValueError) as error:
        return SyntaxError(str(error))


def _parsed(cell: str) -> tuple[str, ast.Module]:
    try:
        return cell, ast.parse(cell)
    except SyntaxError:
        code = TRANSPARENT_MAGIC.sub("pass", cell)
        code = TransformerManager().transform_cell(code)
        return code, ast.parse(code)


def _one_by_one(tree: ast.Module) -> Iterator[ast.stmt]:
    """Part an import's names, so that `check` does not bring the figures."""
    for node in tree.body:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            yield node
            continue
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            yield single


def _described(node: ast.stmt, cell: str) -> Statement:
    top = symtable.symtable(ast.unparse(node), "", "exec")
    binds = {
        symbol.get_name()
        for symbol in top.get_symbols()
        if symbol.is_assigned() or symbol.is_imported()
    }
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    changes = set() if isinstance(node, DEFINITIONS) else set(_changed(node))
    at_once = reads = set(_read_in(top)) | changes
    if isinstance(node, DEFINITIONS):
        at_once = {x.get_name() for x in top.get_symbols() if x.is_referenced()}
    names = map(frozenset, (binds, changes, reads, at_once))
    return Statement(node, cell, *names)


def _read_in(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _read_in(inner)


def _changed(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case (
                ast.AugAssign(target=owner)
                | ast.Attribute(ctx=ast.Store(), value=owner)
                | ast.Subscript(ctx=ast.Store(), value=owner)
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=owner)))
            ):
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                if isinstance(owner, ast.Name):
                    yield owner.id
