"""Write each lesson's slides as a reveal.js deck, and link its page to it."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.application import Sphinx

from primer_lib.course._scripts import joined

from .contents import lesson_named
from .runtime import REVEAL, Unavailable, runtime_files
from .slides import Slide, slides_of

FOLDER = "slides"
PICTURE = re.compile(r'(?<=")(?:\.\./)*(?=_(?:frames|images)/)')


def write_shared_files(app: Sphinx) -> None:
    root, folder = Path(app.srcdir), Path(app.outdir, FOLDER)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        files = runtime_files(root)
    except Unavailable:  # scripts.py says so, at the end of the build
        return
    folder.mkdir(parents=True)
    for name in REVEAL:
        (folder / name).write_bytes(files[name])
    script = joined(root / "book/_scripts/deck.js")
    (folder / "deck.js").write_text(script, "utf8")


def written(
    app: Sphinx, doctree: nodes.document, slides: Iterator[Slide]
) -> Iterator[dict[str, str]]:
    """Yield the slides as HTML, from the writer that has numbered the page."""
    writer: Any = app.builder.create_translator(doctree, app.builder)

    def html(parts: list[nodes.Node]) -> str:
        box = nodes.container("", *parts)
        # A stray click must not take the lecturer out of the deck.
        for link in list(box.findall(nodes.reference)):
            link.parent.replace(link, link.children)
        # reveal.js would take a theorem's inner section for another slide.
        for inner in list(box.findall(nodes.section)):
            inner.parent.replace(inner, inner.children)
        writer.body = []
        for part in box.children:
            part.walkabout(writer)
        return PICTURE.sub("../", "".join(writer.body))

    for slide in slides:
        title = [part.deepcopy() for part in slide.heading.children]
        yield {
            "kind": slide.kind,
            "title": html(title),
            "body": html(slide.body),
        }


def write_deck(
    app: Sphinx,
    name: str,
    _template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    folder = Path(app.outdir, FOLDER)
    if not (doctree and folder.exists() and (page := lesson_named(app, name))):
        return
    # A page that only holds a playground has nothing to present.
    chapter = doctree.next_node(nodes.section)
    if not chapter or name in {app.config.root_doc, "book/playground"}:
        return
    values = {
        "book": app.config.html_title,
        "title": chapter[0].astext(),
        "number": page.number,
        "page": f"../{quote(name)}.html",
        "mathjax": json.dumps(app.config.mathjax3_config),
        "slides": list(written(app, doctree, slides_of(chapter))),
    }
    html = app.builder.templates.render("deck.html", values)
    (folder / f"{page.stem}.html").write_text(html, "utf8")
    button = {
        "type": "link",
        "url": context["pathto"](f"{FOLDER}/{quote(page.stem)}.html", 1),
        "text": "Slides",
        "tooltip": "Present this chapter",
        "label": "slides-button",
    }
    context["header_buttons"].insert(0, button)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_shared_files)
    app.connect("html-page-context", write_deck, priority=600)
