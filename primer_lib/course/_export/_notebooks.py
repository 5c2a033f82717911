"""Assemble the notebooks, and write those that are not there yet."""

from pathlib import Path

import jupytext
import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from primer_lib.course._export._contents import Contents, Page
from primer_lib.course._export._markup import PlainMarkup
from primer_lib.course._files import write_whole

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOLDED = {"jupyter": {"source_hidden": True}}


def to_notebook(page: Page, contents: Contents, solutions: bool = True) -> str:
    """Return the text of a page's .ipynb file."""
    plain = PlainMarkup(page, contents, solutions)
    cells = []
    for cell in jupytext.read(page.path, fmt="md:myst").cells:
        if cell.cell_type == "markdown":
            cells += [
                new_markdown_cell(text, metadata=FOLDED if is_folded else {})
                for text, is_folded in plain.cells(cell.source)
                if text
            ]
        # The checks of the prose are for authors, and take time to run.
        elif "remove-cell" not in cell.metadata.get("tags", []):
            cells.append(cell)
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook = new_notebook(cells=cells, metadata=metadata)
    return nbformat.writes(notebook) + "\n"


def write_notebooks(
    folder: Path, solutions: bool = True
) -> tuple[list[Path], list[Path]]:
    """Write every page into `folder`; return the files written and kept."""
    contents = Contents.installed()
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for page in contents.pages.values():
        path = folder / page.notebook_name
        text = to_notebook(page, contents, solutions)
        if path.exists():
            kept.append(path)
        else:
            write_whole(path, text)
            written.append(path)
    return written, kept
