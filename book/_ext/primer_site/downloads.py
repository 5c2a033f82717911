"""Fill the download menu: an .ipynb for each chapter, that saves from disk."""

import json
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from primer_lib.course._export import Contents, to_notebook


def add_notebook(
    app: Sphinx, name: str, _template: str, context: dict[str, Any], _tree: Any
) -> None:
    if "kernelspec" not in app.env.metadata.get(name, {}):
        return
    root = Path(app.srcdir)
    contents = Contents(root, root / app.config.external_toc_path)
    page = contents.pages[Path(app.env.doc2path(name)).resolve()]
    target = Path(app.outdir, "_sources", page.notebook_name)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(to_notebook(page, contents), "utf8")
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
