"""Link each entry of the API reference to its chapters and its classes."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sphinx.application import Sphinx

from .contents import contents_of

PRINTED, USED = "Printed in", "Used in"
CLASS_NAME = re.compile(r"(?<![:`\w])`([A-Z][A-Za-z]{2,})`(?!`)")


def mentions(code: str) -> Iterator[tuple[str, str]]:
    """Yield (dotted name, PRINTED or USED) for the library's names in code."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError:  # such as a magic
        return
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        and (node.module or "").startswith("primer_lib")
        for alias in node.names
    }
    yield from ((name, USED) for name in imported.values())
    for node in nodes:
        if (
            isinstance(node, ast.Call)
            and ast.unparse(node.func) == "show_source"
        ):
            for argument in node.args:
                first = ast.unparse(argument).split(".")[0]
                if first in imported:
                    yield imported[first], PRINTED


@functools.cache
def chapter_links(app: Sphinx) -> dict[tuple[str, str], list[str]]:
    """Return reST links to the chapters, for each result of `mentions`."""
    links = defaultdict(list)
    for page in contents_of(app).pages.values():
        if page.number is None:
            continue
        code = "\n".join(cell.meta["text"] for cell in page.code_cells)
        for mention in set(mentions(code)):
            links[mention].append(f":doc:`{page.number} </{page.name}>`")
    return dict(links)


def add_links(
    app: Sphinx, _kind: str, name: str, _of: Any, _options: Any, lines: list
) -> None:
    if name.startswith("primer_lib.course"):  # every chapter uses these
        return
    # An estimator may leave its parameters to another. Sphinx links each name
    # that it knows, and sets the rest as code.
    lines[:] = [CLASS_NAME.sub(r":py:class:`~.\1`", line) for line in lines]
    links = chapter_links(app)
    sentences = [
        f"{how} Chapter{'s' * (len(found) > 1)} {', '.join(found)}."
        for how in (PRINTED, USED)
        if (found := links.get((name, how)))
        and (how == PRINTED or found != links.get((name, PRINTED)))
    ]
    if sentences:
        after_summary = lines.index("") if "" in lines else len(lines)
        lines[after_summary:after_summary] = ["", " ".join(sentences)]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", add_links)
