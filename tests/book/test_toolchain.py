"""The build and nbval fail when they should, on a small copy of the book."""

import ast
import re
import shutil
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from book_pages import ROOT
from small_book import build, copy_project, run, write_page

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
TWO_PAGES = """
format: jb-book
root: book/one
parts:
- chapters:
  - file: book/two
"""
EXERCISE = """
from primer_lib.course._exercise import Exercise

EXERCISES = [Exercise({name!r}, lambda: {answer}, [()])]
"""
ATTEMPT = """
from primer_lib.course import check

with open("runs.log", "a") as log:
    print({name!r}, file=log)
check({name!r}, lambda: 1)
"""


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path)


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


def test_an_edit_to_an_exercise_runs_its_page_alone(project):
    (project / "_toc.yml").write_text(TWO_PAGES)
    log = project / "book/runs.log"

    def set_answer(name, answer):
        module = project / f"primer_lib/course/exercises/{name}.py"
        module.write_text(EXERCISE.format(name=name, answer=answer))

    def pages_run(*, fails=False):
        log.write_text("")
        result = build(project)
        assert (result.returncode != 0) == fails, result.stdout
        return set(log.read_text().split())

    def shown(name):
        return (project / f"_build/html/book/{name}.html").read_text("utf8")

    for name in ("one", "two"):
        write_page(project, ATTEMPT.format(name=name), name=name)
        set_answer(name, "1")
    assert pages_run() == {"one", "two"}
    assert "Correct on" in shown("two")

    set_answer("two", "1 + 1")
    assert pages_run() == {"two"}
    assert "Correct on" in shown("one")
    assert "Not yet" in shown("two")

    # The last good output must not stand in for a run that fails.
    set_answer("two", "1 +")
    assert pages_run(fails=True) == {"two"}


def test_without_npm_the_book_builds_and_says_so(project, monkeypatch):
    for file in ("package-lock.json", "requirements-page.txt"):
        shutil.copy(ROOT / file, project / file)
    write_page(
        project, "from primer_lib.course import playground", "playground()"
    )
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    result = build(project)
    assert result.returncode == 0, result.stdout
    assert "without Python in its pages: npm is not on PATH" in result.stdout
    site = project / "_build/html"
    assert "primer-poster" in (site / "book/page.html").read_text("utf8")
    assert '"python": null' in (site / "_static/primer.js").read_text("utf8")


def test_what_the_extension_imports_is_pinned():
    imported = {
        (getattr(node, "module", None) or alias.name).partition(".")[0]
        for path in (ROOT / "book/_ext").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        and not getattr(node, "level", 0)
        for alias in node.names
    } - {"primer_lib", *sys.stdlib_module_names}
    providers = packages_distributions()
    needed = {providers[name][0].lower().replace("_", "-") for name in imported}
    requirements = (ROOT / "requirements.txt").read_text("utf8")
    assert "sphinx" in needed
    assert needed <= set(re.findall(r"(?m)^(\S+)==", requirements))
