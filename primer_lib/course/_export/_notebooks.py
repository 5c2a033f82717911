"""Assemble a page's blocks into the cells of a notebook."""

import itertools
import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from primer_lib.course._export._contents import Contents, Page
from primer_lib.course._export._inline import Inline
from primer_lib.course._export._markdown import Markdown, is_folded
from primer_lib.course._export._myst import Node, kind_of, tags_of
from primer_lib.course._export._set_up import set_up_code

Cell = dict[str, Any]
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOLDED_TAGS = {"hide-cell", "hide-input", "remove-input", "set-up"}


def chapter_notebook(
    page: Page,
    contents: Contents,
    beside: Collection[Page],
    solutions: bool = True,
) -> str:
    """Return the text of a page's .ipynb file.

    `beside` has the pages whose notebooks will be in the same folder.
    """
    markdown = Markdown(Inline(page, contents, beside), solutions)
    return notebook(cells_of(page.tree.children, markdown), contents)


def cells_of(nodes: Iterable[Node], markdown: Markdown) -> Iterator[Cell]:
    """Yield a cell for each run of text, piece of code and folded box.

    HTML's <details> would not do for a box: JupyterLab's MyST extension,
    which `make lab` has, leaves the maths inside one as raw TeX.
    """

    def own_cell(node: Node) -> Node | None:
        return node if kind_of(node) == "code-cell" or is_folded(node) else None

    for alone, run in itertools.groupby(nodes, key=own_cell):
        if alone is None or kind_of(alone) != "code-cell":
            if text := markdown.blocks(run):
                yield text_cell(text, folded=alone is not None)
            continue
        # The checks of the prose are for authors, and take time to run.
        left_out = {"remove-cell"} | (
            set() if markdown.solutions else {"solution"}
        )
        if not left_out & {*tags_of(alone)}:
            yield code_cell(alone.meta["text"], tags_of(alone))


def text_cell(text: str, folded: bool = False) -> Cell:
    return {
        "cell_type": "markdown",
        "metadata": {"jupyter": {"source_hidden": True}} if folded else {},
        "source": text.splitlines(keepends=True),
    }


def code_cell(code: str, tags: Collection[str] = ()) -> Cell:
    cell = text_cell(code, folded=bool(FOLDED_TAGS & {*tags}))
    if tags:
        cell["metadata"]["tags"] = list(tags)
    return cell | {"cell_type": "code", "execution_count": None, "outputs": []}


def notebook(cells: Iterable[Cell], contents: Contents) -> str:
    """Return a notebook's text. If it has code, a cell sets that up first."""
    cells = list(cells)
    if code := [x["source"] for x in cells if x["cell_type"] == "code"]:
        set_up = set_up_code(contents, "".join(code[0]))
        cells.insert(0, code_cell(set_up, ["set-up"]))
    content = {
        "cells": [x | {"id": f"cell-{i}"} for i, x in enumerate(cells)],
        "metadata": {"kernelspec": KERNEL, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"
