"""The book as the package reads it, parsed once for all who need it."""

import functools
from pathlib import Path

from sphinx.application import Sphinx

from primer_lib.course._export import Contents, Page


@functools.cache
def contents_of(app: Sphinx) -> Contents:
    root = Path(app.srcdir).resolve()
    return Contents(root, root / app.config.external_toc_path)


def lesson_named(app: Sphinx, name: str) -> Page | None:
    """Return the page, if it is a chapter or has cells to run."""
    page = contents_of(app).pages.get(Path(app.env.doc2path(name)).resolve())
    return page if page and (page.number or page.code_cells) else None
