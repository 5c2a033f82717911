"""Repairs to the theme."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config


def drop_unused_scripts(
    app: Sphinx, _page: str, _template: str, context: dict[str, Any], _tree: Any
) -> None:
    """Remove Thebe, whose script throws on load, and the toggle buttons."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if not re.search(
            "thebe|toggle", f"{script.filename} {script.attributes.get('body')}"
        )
    ]


def add_templates(_app: Sphinx, config: Config) -> None:
    folder = Path(__file__).with_name("templates")
    config.templates_path = [str(folder), *config.templates_path]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", add_templates)
    app.connect("html-page-context", drop_unused_scripts, priority=900)
