"""Keep out of the site each page that _toc.yml leaves out, and links to it."""

import shutil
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


def remove_earlier_pages(app: Sphinx) -> None:
    """Sphinx would keep a page of an earlier build, and what it showed."""
    site = Path(app.outdir)
    for page in [*site.glob("*.html"), *site.glob("[!_]*/**/*.html")]:
        page.unlink()
    for folder in ("_downloads", "_images", "_sources"):
        shutil.rmtree(site / folder, ignore_errors=True)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", remove_earlier_pages)
    app.connect("doctree-read", unlink, priority=300)
