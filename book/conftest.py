"""Let nbval, which collects only .ipynb files, run the MyST chapters."""

import os
from types import SimpleNamespace
from unittest import mock

import jupytext
from nbval.plugin import IPyNbFile


class ChapterFile(IPyNbFile):
    def collect(self):
        notebook = jupytext.read(self.path, fmt="md:myst")
        reader = SimpleNamespace(read=lambda path, as_version: notebook)
        with mock.patch("nbval.plugin.nbformat", reader):
            return list(super().collect())

    def setup(self):
        # The kernel starts here, and inherits this: a false claim must fail.
        with mock.patch.dict(os.environ, PRIMER_STRICT="1"):
            super().setup()


def pytest_collect_file(file_path, parent):
    is_markdown = file_path.suffix == ".md"
    if is_markdown and "```{code-cell}" in file_path.read_text("utf8"):
        return ChapterFile.from_parent(parent, path=file_path)
    return None
