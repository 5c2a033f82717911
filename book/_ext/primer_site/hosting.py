"""Serve the wheel, and give each lesson a button that opens it in Colab."""

import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx
from sphinx.errors import ConfigError
from sphinx.util.osutil import relative_uri

from primer_lib.course._export import chapter_notebook
from primer_lib.course._export._set_up import WHEEL_FOLDER, wheel_name

from .contents import contents_of, lesson_named

# Colab opens a notebook only from GitHub, so the workflow pushes this folder
# of the build to a branch of the same name.
BRANCH = "launch"
ON_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?")


def github_name(app: Sphinx) -> str | None:
    """Return OWNER/NAME, if a repository is configured."""
    if not (address := contents_of(app).repository):
        return None
    if not (found := ON_GITHUB.fullmatch(address)):
        raise ConfigError(
            "Colab opens notebooks only from GitHub, so repository.url must "
            f"be https://github.com/OWNER/NAME, or empty. It is {address}."
        )
    return found[1]


def write_files(app: Sphinx) -> None:
    wheels = Path(app.outdir, WHEEL_FOLDER)
    launch = Path(app.outdir).with_name(BRANCH)
    for folder in (wheels, launch):
        shutil.rmtree(folder, ignore_errors=True)
    builder = WheelBuilder(str(app.srcdir))
    (_wheel,) = builder.build(directory=str(wheels), versions=["standard"])
    if github_name(app):
        launch.mkdir()
        contents = contents_of(app)
        for page in contents.pages.values():
            # In Colab a link to another notebook leads nowhere.
            text = chapter_notebook(page, contents, beside=[page])
            (launch / page.notebook_name).write_bytes(text.encode())


def wheel_role(
    _name: str, _raw: str, text: str, _line: int, inliner: Any, *_: Any
) -> tuple[list[nodes.Node], list[nodes.Node]]:
    """{wheel}`text` is a link to the wheel."""
    page = inliner.document.settings.env.docname
    address = relative_uri(page, f"{WHEEL_FOLDER}/{wheel_name()}")
    return [nodes.reference(text, text, refuri=address)], []


def add_button(
    app: Sphinx, name: str, _template: str, context: dict[str, Any], tree: Any
) -> None:
    page = lesson_named(app, name) if tree else None
    if page and page.code_cells and (repository := github_name(app)):
        file = f"{repository}/blob/{BRANCH}/{quote(page.notebook_name)}"
        button = {
            "type": "link",
            "url": f"https://colab.research.google.com/github/{file}",
            "text": "Colab",
            "tooltip": "Run this chapter in Google Colab",
            "label": "launch-button",
        }
        context["header_buttons"].insert(0, button)


def setup(app: Sphinx) -> None:
    app.add_role("wheel", wheel_role)
    app.connect("builder-inited", write_files)
    app.connect("html-page-context", add_button, priority=600)
