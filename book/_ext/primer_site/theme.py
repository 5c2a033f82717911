"""Repairs to the theme."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config


def drop_unused_files(
    app: Sphinx, _page: str, _template: str, context: dict[str, Any], _tree: Any
) -> None:
    """Remove Thebe, whose script throws on load, and what no box here uses."""
    unused = "thebe|toggle"
    if not re.search(r'class="[^"]*\bsd-', context.get("body", "")):
        unused += "|design"
    for files in context["script_files"], context["css_files"]:
        files[:] = [
            file
            for file in files
            if not re.search(
                unused, f"{file.filename} {file.attributes.get('body')}"
            )
        ]


def add_templates(_app: Sphinx, config: Config) -> None:
    folder = Path(__file__).with_name("templates")
    config.templates_path = [str(folder), *config.templates_path]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", add_templates)
    app.connect("html-page-context", drop_unused_files, priority=900)
