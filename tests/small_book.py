"""A copy of the project with none of its pages, to add some and build it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from book_pages import ROOT

HEADER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
# Page
"""
FOLDERS = ["primer_lib", "tools", "book/_ext", "book/_scripts", "book/_static"]
FILES = [
    *("_chapters.yml", "_config.yml", "book/conftest.py", "pyproject.toml"),
    *("LICENSE", "LICENSE-TEXT", "README.md"),
]


def copy_project(target):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, target / folder)
    for file in FILES:
        shutil.copy(ROOT / file, target / file)
    (target / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    return target


def write_page(project, *cells, name="page"):
    body = "".join(f"\n```{{code-cell}}\n{cell}\n```\n" for cell in cells)
    (project / f"book/{name}.md").write_text(HEADER + body)


def run(project, program, *arguments):
    return subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=project,
        env=os.environ | {"PYTHONPATH": str(project)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf8",
    )


def build(project):
    return run(project, "jupyter-book", "build", ".", "-W", "--keep-going")
