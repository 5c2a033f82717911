"""Find a picture whose name has a space, as a screenshot's does."""

from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from docutils import nodes
from sphinx.application import Sphinx


def restore_names(app: Sphinx, doctree: nodes.document) -> None:
    """Markdown writes such a space as %20, and a directive drops it."""
    for image in doctree.findall(nodes.image):
        _, written = app.env.relfn2path(image["uri"])
        if ":" in image["uri"] or Path(written).exists():
            continue
        name = PurePosixPath(unquote(image["uri"]))
        _, folder = app.env.relfn2path(str(name.parent))
        for file in Path(folder).glob("*"):
            if name.name in {file.name, "".join(file.name.split())}:
                image["uri"] = str(name.with_name(file.name))


def setup(app: Sphinx) -> None:
    # Before Sphinx looks for the files.
    app.connect("doctree-read", restore_names, priority=400)
