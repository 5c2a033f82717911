"""Take a chapter's exercise cells apart, to set them without a notebook."""

import ast
import re
import sys
from typing import NamedTuple

_CHECK = re.compile(r'(.*?)\s*^check\("(\w+)", (\w+)\)\s*', re.S | re.M)
_BEYOND_NUMPY = ("primer_lib.course.", "primer_lib.svm.primal.")


class Stub(NamedTuple):
    """The code to start from, its exercise, and the function that is marked."""

    code: str
    name: str
    function: str


def read_stub(cell: str) -> Stub:
    """Split a cell that ends in `check("name", function)`."""
    if not (found := _CHECK.fullmatch(cell)):
        raise ValueError('An exercise must end in check("name", function).')
    return Stub(*found.groups())


def numpy_imports(cell: str) -> str:
    """Return those of a cell's imports that work where there is only NumPy."""
    kept = []
    for node in ast.parse(cell).body:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        home = node.module if isinstance(node, ast.ImportFrom) else None
        for alias in node.names:
            full_name = f"{home}.{alias.name}." if home else f"{alias.name}."
            package = full_name.partition(".")[0]
            is_there = package in {
                "numpy",
                "primer_lib",
                *sys.stdlib_module_names,
            }
            if is_there and not full_name.startswith(_BEYOND_NUMPY):
                start = f"from {home} " if home else ""
                kept.append(f"{start}import {ast.unparse(alias)}")
    return "\n".join(kept)
