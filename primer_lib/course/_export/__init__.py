"""The book's pages as notebooks that any Jupyter can show and run."""

from primer_lib.course._export._contents import Contents, Page, number_chapters
from primer_lib.course._export._notebooks import chapter_notebook
from primer_lib.course._export._own_sheet import own_sheet
from primer_lib.course._export._sheet import problem_sheet

__all__ = [
    "Contents",
    "Page",
    "chapter_notebook",
    "number_chapters",
    "own_sheet",
    "problem_sheet",
]
