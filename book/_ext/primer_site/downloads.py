"""Fill the download menu: an .ipynb for each chapter, that saves from disk."""

import json
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from primer_lib.course._export import chapter_notebook

from .contents import contents_of, lesson_named


def add_notebook(
    app: Sphinx, name: str, _template: str, context: dict[str, Any], tree: Any
) -> None:
    page = lesson_named(app, name) if tree else None
    if not page or not page.code_cells:
        return
    contents = contents_of(app)
    # A download is alone, so where there is a site its links lead there.
    beside = [page] if contents.site else contents.pages.values()
    target = Path(app.outdir, "_sources", page.notebook_name)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(chapter_notebook(page, contents, beside).encode())
    context["ipynb_source"] = page.notebook_name


def write_carriers(app: Sphinx, _error: Exception | None) -> None:
    """Put a script beside each download, from which files.js reads it."""
    for path in list(Path(app.outdir, "_sources").rglob("*")):
        if path.suffix in {".ipynb", ".md"}:
            file = json.dumps(
                {"name": path.name, "text": path.read_text("utf8")}
            )
            script = f"Object.assign(document.currentScript.dataset, {file});\n"
            path.with_name(f"{path.name}.js").write_text(script, "utf8")


def setup(app: Sphinx) -> None:
    # Before the theme builds the menu from the context.
    app.connect("html-page-context", add_notebook, priority=400)
    app.connect("build-finished", write_carriers)
