"""Write each folded box as a <details> element, which needs no script."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.locale import admonitionlabels
from sphinx.writers.html5 import HTML5Translator

FOLDING = {"dropdown", "toggle"}


class details(nodes.General, nodes.Element):
    """A box that shows only its first child, a summary, until it is opened."""


class summary(nodes.General, nodes.TextElement):
    """The title of a folded box."""


def is_folded(node: nodes.Node) -> bool:
    is_box = isinstance(node, nodes.Admonition | nodes.container)
    return is_box and bool(FOLDING & {*node["classes"]})


def fold_boxes(_app: Sphinx, doctree: nodes.document, _page: str) -> None:
    for box in list(doctree.findall(is_folded)):
        assert isinstance(box, nodes.Element)
        title, *body = box.children
        if not isinstance(title, nodes.Titular):  # as in a {note} or a {toggle}
            name = admonitionlabels.get(box.tagname, "Show more")
            title, body = nodes.title("", str(name)), box.children
        # A link in the title would take the click that should open the box.
        for link in list(title.findall(nodes.reference)):
            link.parent.replace(link, link.children)
        heading = summary("", "", *title.children, classes=["admonition-title"])
        classes = ["admonition", "primer-fold"]
        classes += [name for name in box["classes"] if name not in FOLDING]
        # Print gathers these at the end.
        classes += ["primer-hint"] * ("hint" in box["classes"])
        fold = details("", heading, *body, ids=box["ids"], classes=classes)
        box.parent.replace(box, fold)


def open_tag(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(writer.starttag(node, node.tagname, ""))


def close_tag(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(f"</{node.tagname}>\n")


def setup(app: Sphinx) -> None:
    for kind in (details, summary):
        app.add_node(kind, html=(open_tag, close_tag))
    app.connect("doctree-resolved", fold_boxes)
