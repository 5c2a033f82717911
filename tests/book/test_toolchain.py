"""The build and nbval fail when they should, on a one-page copy of the book."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEADER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
# Page
"""
FIGURE = """
from primer_lib.course import Slider, explore, panels

def draw(n):
    fig, ax = panels()
    ax.set_title(str(1 / n))
    return fig

explore(draw, "A title.", n=Slider("n", [2, 1, 0]))
"""
FALSE_CLAIMS = (
    "from primer_lib.course import prose_check, stated",
    "with prose_check():\n    assert 2 < 1, 'a bare assertion'",
    "with prose_check():\n    stated(2, '1')",
)
MOVE_THE_SLIDER = """
from ipywidgets.widgets.widget import _instances
from ipywidgets import SelectionSlider

(slider,) = [w for w in _instances.values() if isinstance(w, SelectionSlider)]
slider.index = {}
"""


@pytest.fixture
def project(tmp_path):
    for folder in ("primer_lib", "book/_ext", "book/_static"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("_config.yml", "pyproject.toml", "book/conftest.py"):
        shutil.copy(ROOT / file, tmp_path / file)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    return tmp_path


def write_page(project, *cells):
    body = "".join(f"\n```{{code-cell}}\n{cell}\n```\n" for cell in cells)
    (project / "book/page.md").write_text(HEADER + body)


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


def test_nbval_fails_on_a_broken_cell_and_on_a_broken_callback(project):
    moves = MOVE_THE_SLIDER.format(1), MOVE_THE_SLIDER.format(2)
    write_page(project, FIGURE, *moves, "undefined_name")
    result = run(project, "pytest", "book/page.md")
    assert result.returncode == 1
    assert "2 failed, 2 passed" in result.stdout
    assert "ZeroDivisionError" in result.stdout
    assert "NameError" in result.stdout


def test_a_false_claim_fails_nbval_and_the_build(project):
    write_page(project, *FALSE_CLAIMS)
    result = run(project, "pytest", "book/page.md")
    assert "2 failed, 1 passed" in result.stdout
    assert "The text says 1, but it is 2" in result.stdout
    result = build(project)
    assert result.returncode != 0
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", result.stdout)
    assert "AssertionError: a bare assertion" in uncoloured


def test_build_fails_when_a_figure_raises_at_a_later_position(project):
    write_page(project, FIGURE)
    result = build(project)
    assert result.returncode != 0
    assert "failed at the position {'n': 0}" in result.stdout


def test_an_edit_to_the_library_reaches_the_site(project):
    write_page(project, "from primer_lib.greeting import WORD\nprint(WORD)")
    page = project / "_build/html/book/page.html"
    for word in ("aardvark", "zebra"):
        (project / "primer_lib/greeting.py").write_text(f"WORD = {word!r}")
        result = build(project)
        assert result.returncode == 0, result.stdout
        assert word in page.read_text("utf8")
    assert "aardvark" not in page.read_text("utf8")
