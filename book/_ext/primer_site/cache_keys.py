"""Hash what a page's output depends on, apart from its own cells.

The sources are read and not imported, so that a broken exercise is reported
by the chapter that runs it. Where they leave a doubt, a page depends on more.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name
from pathlib import Path

EXERCISES = "primer_lib.course.exercises"
REGISTRY = "primer_lib.course._exercise"
# What no cell's output depends on.
UNREAD = {
    "__pycache__",
    "view",
    "_commands",
    "_export",
    "_marking",
    "_printing",
}


class CacheKeys:
    """The digests of the library under `root`.

    Attributes:
        library: The digest of what every page depends on: the pins, and all
            of the library but the chapters' modules of exercises.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        folder = root / EXERCISES.replace(".", "/")
        self.modules = set(folder.glob("[!_]*.py"))
        shared = {
            path
            for path in [*root.glob("primer_lib/**/*"), *root.glob("*.txt")]
            if path.is_file() and not UNREAD & {*path.relative_to(root).parts}
        } - self.modules
        self.homes: dict[object, set[Path]] = defaultdict(set)
        for module in self.modules:
            for name in exercise_names(nodes_in(module)):
                self.homes[name].add(module)
        # A module that shared code imports can change any page.
        sources = [path for path in shared if path.suffix == ".py"]
        self.library = self.digest(shared | self.imported_from(sources))

    def exercises(self, cells: Iterable[str]) -> str:
        """Return the digest of the modules of exercises that cells use."""
        return self.digest(self.used_by(cells))

    def used_by(self, cells: Iterable[str]) -> set[Path]:
        """Return the modules that cells check against, or import."""
        try:
            nodes = list(ast.walk(ast.parse("\n".join(cells))))
        except SyntaxError:  # such as a magic, which could do anything
            return self.modules
        imports = set(imported_names(nodes, package=""))
        if any(f"{name}.".startswith(f"{REGISTRY}.") for name in imports):
            return self.modules
        if EXERCISES in imports:
            return self.modules
        used = self.named_in(imports)
        for name in checked_names(nodes):
            used |= self.homes.get(name, self.modules)
        return used | self.imported_from(used)

    def imported_from(self, sources: Iterable[Path]) -> set[Path]:
        """Return the modules that these files import, however indirectly."""
        found: set[Path] = set()
        pending = list(sources)
        while pending:
            path = pending.pop()
            package = ".".join(path.parent.relative_to(self.root).parts)
            new = self.named_in(imported_names(nodes_in(path), package)) - found
            found |= new
            pending += new
        return found

    def named_in(self, imports: Iterable[str]) -> set[Path]:
        stems = {
            name.removeprefix(f"{EXERCISES}.").partition(".")[0]
            for name in imports
            if name.startswith(f"{EXERCISES}.")
        }
        return {module for module in self.modules if module.stem in stems}

    def digest(self, paths: Iterable[Path]) -> str:
        digest = hashlib.sha256()
        for path in sorted(paths):
            digest.update(path.relative_to(self.root).as_posix().encode())
            digest.update(path.read_bytes())
        return digest.hexdigest()[:12]


def nodes_in(path: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(path.read_bytes())))
    except SyntaxError:
        return []


def imported_names(nodes: list[ast.AST], package: str) -> Iterator[str]:
    """Yield the full name of each thing that is imported."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            module = resolve_name(module, package) if package else module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def exercise_names(nodes: list[ast.AST]) -> set[object]:
    """Return the names that are written out in calls of `Exercise`."""
    return {
        name
        for callee, name in literal_arguments(nodes).items()
        if ast.unparse(callee) == "Exercise"
    }


def checked_names(nodes: list[ast.AST]) -> Iterator[object]:
    """Yield the exercise of each use of `check`, or None if it is unclear."""
    names = literal_arguments(nodes)
    for node in nodes:
        match node:
            case ast.Name(id="check") | ast.Attribute(attr="check"):
                yield names.get(node)
            case ast.alias(name="check", asname=str()):
                yield None


def literal_arguments(nodes: list[ast.AST]) -> dict[ast.AST, object]:
    """Map what is called to its first argument, where that is a constant."""
    return {
        node.func: node.args[0].value
        for node in nodes
        if isinstance(node, ast.Call)
        and node.args
        and isinstance(node.args[0], ast.Constant)
    }
