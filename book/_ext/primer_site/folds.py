"""Write each folded box as a <details> element, which needs no script."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


class details(nodes.General, nodes.Element):
    """A box that shows only its first child, a summary, until it is opened."""


class summary(nodes.General, nodes.TextElement):
    """The title of a folded box."""


def fold_boxes(_app: Sphinx, doctree: nodes.document, _page: str) -> None:
    for box in list(doctree.findall(nodes.Admonition)):
        assert isinstance(box, nodes.Element)
        if "dropdown" not in box["classes"]:
            continue
        title, *body = box.children
        # A link in the title would take the click that should open the box.
        for link in list(title.findall(nodes.reference)):
            link.parent.replace(link, link.children)
        heading = summary("", "", *title.children, classes=["admonition-title"])
        classes = ["admonition", "primer-fold", *box["classes"]]
        classes.remove("dropdown")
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
