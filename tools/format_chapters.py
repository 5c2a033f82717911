"""Format and lint chapters: python -m tools.format_chapters [PAGE ...].

Runs ruff on the cells and the solutions, folds in JupyterLab the cells that the
site folds or hides, and writes the file as jupytext would, so that saving it
there changes nothing.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import yaml

from primer_lib.course._files import write_whole

FOLDED_TAGS = {"hide-input", "remove-cell", "remove-input"}
HEADER = {
    "jupytext": {
        "notebook_metadata_filter": (
            "-jupytext.text_representation.jupytext_version"
        ),
        "text_representation": {"extension": ".md", "format_name": "myst"},
    },
    "kernelspec": {
        "display_name": "Python 3 (ipykernel)",
        "language": "python",
        "name": "python3",
    },
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
# A solution redefines its exercise's function, and zip(strict=) is noise
# in a five-line cell.
UNWANTED_RULES = "F811,B905"
LISTING = re.compile(
    r"(?<=^```python\n).*?(?=\n```$)", re.MULTILINE | re.DOTALL
)
SOLUTION = re.compile(r"^````\{solution\}.*?^````$", re.MULTILINE | re.DOTALL)


def printed_solutions(page: Path) -> list[str]:
    boxes = SOLUTION.findall(page.read_text("utf8"))
    return [code for box in boxes for code in LISTING.findall(box)]


def notebook_pages() -> list[Path]:
    """Return the book's own pages that have cells to run."""
    groups = yaml.safe_load(Path("_chapters.yml").read_bytes()).values()
    pages = [Path(f"{name}.md") for group in groups for name in group]
    return [x for x in pages if "```{code-cell}" in x.read_text("utf8")]


def ruff(
    notebook: nbformat.NotebookNode, page: Path, *arguments: str
) -> subprocess.CompletedProcess[str]:
    """Run ruff on the cells, with a cell added for each listing in the text."""
    name = str(page.with_suffix(".ipynb"))
    listings = [
        nbformat.v4.new_code_cell(code)
        for cell in notebook.cells
        for code in LISTING.findall(cell.source)
    ]
    notebook = nbformat.from_dict(
        notebook | {"cells": notebook.cells + listings}
    )
    return subprocess.run(
        [sys.executable, "-m", "ruff", *arguments, "--stdin-filename", name],
        input=nbformat.writes(notebook),
        stdout=subprocess.PIPE,
        encoding="utf8",
    )


def formatted(page: Path) -> nbformat.NotebookNode:
    notebook = jupytext.read(page, fmt="md:myst")
    notebook.metadata = nbformat.from_dict(HEADER)
    for cell in notebook.cells:
        cell.metadata.pop("jupyter", None)
        if FOLDED_TAGS & set(cell.metadata.get("tags", [])):
            cell.metadata["jupyter"] = {"source_hidden": True}
    for step in (["check", "-q", "--select", "I", "--fix"], ["format"]):
        result = ruff(notebook, page, *step)
        result.check_returncode()
        cells = nbformat.reads(result.stdout, as_version=4).cells
        notebook.cells = with_listings_put_back(cells, len(notebook.cells))
    return notebook


def with_listings_put_back(
    cells: list[nbformat.NotebookNode], count: int
) -> list[nbformat.NotebookNode]:
    """Return the first `count` cells, with the rest as their listings."""
    listings = iter(cells[count:])
    for cell in cells[:count]:
        cell.source = LISTING.sub(lambda _: next(listings).source, cell.source)
    return cells[:count]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path)
    parser.add_argument("--check", action="store_true", help="change nothing")
    options = parser.parse_args()
    faults = 0
    for page in options.pages or notebook_pages():
        notebook = formatted(page)
        text = jupytext.writes(notebook, fmt="md:myst")
        if not options.check:
            write_whole(page, text)
        elif text != page.read_text("utf8"):
            print(f"{page} is not formatted; run `make format`.")
            faults += 1
        lint = ruff(notebook, page, "check", "-q", "--ignore", UNWANTED_RULES)
        print(lint.stdout, end="")
        faults += lint.returncode
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
