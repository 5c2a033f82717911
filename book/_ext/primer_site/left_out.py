"""Turn a link into plain text if _toc.yml leaves its page out."""

from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx


def unlink(app: Sphinx, doctree: nodes.document) -> None:
    for link in list(doctree.findall(addnodes.pending_xref)):
        name = link["reftarget"]
        is_to_a_page = link["reftype"] == "myst" and link["refdomain"] == "doc"
        # A link to a file that does not exist is still an error.
        if (
            is_to_a_page
            and name not in app.env.found_docs
            and Path(app.srcdir, f"{name}.md").is_file()
        ):
            link.replace_self(link.children)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", unlink, priority=300)
