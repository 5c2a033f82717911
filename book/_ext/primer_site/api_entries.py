"""Put each module's entries under its heading in the API reference.

The page holds no directive for them, because JupyterLab shows the same file
and could not run one.
"""

import re

from sphinx.application import Sphinx

PAGE = "book/reference/api"
MODULE_SECTION = re.compile(r"^## `([\w.]+)`\n.*?(?=^## |\Z)", re.M | re.S)
WITH_ENTRIES = r"\g<0>\n```{eval-rst}\n.. automodule:: primer_lib.\1\n```\n\n"


def add_entries(_app: Sphinx, page: str, source: list[str]) -> None:
    if page == PAGE:
        source[0] = MODULE_SECTION.sub(WITH_ENTRIES, source[0])


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_entries)
