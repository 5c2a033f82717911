"""Find the pages that have cells, and read their parts."""

import ast

import jupytext
import pytest
from book_pages import GROUPS, PAGES, ROOT

from primer_lib.course._stubs import read_stub
from tools.format_chapters import printed_solutions

BOOK = ROOT / "book"
NOTEBOOKS = [
    page
    for page in (ROOT / f"{name}.md" for name in PAGES)
    if "```{code-cell}" in page.read_text("utf8")
]
CHAPTERS = [ROOT / f"{name}.md" for name in GROUPS["numbers"]]
# The pages that teach: the chapters, and two that come before Part I.
LESSONS = [*(ROOT / f"{name}.md" for name in GROUPS["opening"]), *CHAPTERS]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def sources(page, kind, tag=None):
    return [
        cell.source
        for cell in jupytext.read(page, fmt="md:myst").cells
        if cell.cell_type == kind
        and (tag is None or tag in cell.metadata.get("tags", []))
    ]


def calls(page, name):
    tree = ast.parse("\n".join(sources(page, "code")))
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == name
    ]


def pasted_solutions(page):
    """Return each solution above its stub's `check`, as a reader puts it."""
    stubs = sources(page, "code", "exercise")
    return [
        solution + stub[stub.rindex("\ncheck(") :]
        for stub, solution in zip(stubs, printed_solutions(page), strict=True)
    ]


def exercises_without_torch(page):
    """Return {name: (stub, solution)} for those that a page can check."""
    stubs = sources(page, "code", "exercise")
    return {
        read_stub(stub).name: (stub, solution)
        for stub, solution in zip(stubs, pasted_solutions(page), strict=True)
        if stub not in sources(page, "code", "needs-torch")
    }
