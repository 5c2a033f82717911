"""Put beside each stub what the page needs in order to check an answer."""

import json
from html import escape

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from primer_lib.course._stubs import numpy_imports, read_stub

logger = logging.getLogger(__name__)


def source_of(cell: nodes.Element) -> str:
    return next(cell.findall(nodes.literal_block)).astext()


def add_answer_boxes(app: Sphinx, doctree: nodes.document) -> None:
    """Also list the page's exercises in its metadata, for the sidebar."""
    cells = [
        cell
        for cell in doctree.findall(nodes.container)
        if cell.get("nb_element") == "cell_code"
    ]
    for cell in (cell for cell in cells if "tag_exercise" in cell["classes"]):
        try:
            stub = read_stub(source_of(cell))
        except ValueError as error:
            logger.warning(str(error), location=cell)
            continue
        needs_torch = "tag_needs-torch" in cell["classes"]
        scope = numpy_imports(source_of(cells[0]))
        data = stub._asdict() | {"scope": scope, "needs_torch": needs_torch}
        box = (
            '<div class="primer-ui primer-answer" '
            f'data-exercise="{escape(json.dumps(data))}"></div>'
        )
        after = cell.parent.index(cell) + 1
        cell.parent.insert(after, nodes.raw("", box, format="html"))
        if not needs_torch:
            metadata = app.env.metadata[app.env.docname]
            metadata.setdefault("exercises", []).append(stub.name)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", add_answer_boxes)
