"""The built wheel works in a new environment, away from the checkout."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from environment import Environment

from primer_lib.course._export import Contents

ROOT = Path(__file__).parents[2]
FIT = """
from primer_lib.datasets import load_penguins
from primer_lib.svm import SVC

penguins = load_penguins()
print(SVC().fit(penguins.data, penguins.target).classes_)
"""
ANSWER = """
import numpy as np
from primer_lib.course import check

def fit_line(x, y):
    centred = x - np.mean(x)
    slope = centred @ y / (centred @ centred)
    return slope, np.mean(y) - slope * np.mean(x)

check("fit_line", fit_line)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = ["pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT]
    subprocess.run([sys.executable, "-m", *build], check=True)
    (built,) = folder.iterdir()
    return built


def test_the_library_alone_works_and_names_the_extras(wheel, tmp_path):
    alone = Environment(tmp_path)
    alone.run("pip", "install", wheel)
    packages = alone.run("pip", "list").lower()
    for heavy in ("torch", "jupyter", "matplotlib", "pandas"):
        assert heavy not in packages
    assert "Gentoo" in alone.run("python", "-c", FIT)

    assert "--no-solutions" in alone.run("primer", "notebooks", "--help")
    refusal = alone.run("primer", "notebooks", "course", fails=True)
    assert "'notebooks' extra" in refusal
    assert "Traceback" not in refusal
    assert "Correct" in alone.run("python", "-c", ANSWER)
    figures = "from primer_lib.course import explore"
    assert "'notebooks' extra" in alone.run("python", "-c", figures, fails=True)
    primal = "import primer_lib.svm.primal"
    assert "'torch' extra" in alone.run("python", "-c", primal, fails=True)


def test_the_wheel_writes_notebooks_that_run(wheel, tmp_path):
    course = Environment(tmp_path)
    # The version that the book is tested with, in place of the newest.
    torch = f"torch=={version('torch').partition('+')[0]}"
    course.run("pip", "install", f"{wheel}[notebooks]", torch)
    course.run("primer", "notebooks", "course")
    pages = Contents.installed().pages.values()
    assert {path.name for path in (tmp_path / "course").iterdir()} == {
        page.notebook_name for page in pages
    }

    chapter = tmp_path / "course/14-backpropagation.ipynb"
    course.run("jupyter", "execute", "--inplace", chapter)
    assert "jupyter.widget-view" in chapter.read_text("utf8")
