"""A problem sheet stands alone, and gives no solution."""

import re
import subprocess
import sys

import nbformat
import pytest
from chapters import LESSONS, each, sources
from submissions import answered

from primer_lib.course._commands import main
from primer_lib.course._export import Contents

BOOK = Contents.installed()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets")
    main(["notebooks", str(path), "--exercises-only"])
    return path


@pytest.fixture
def sheet(folder, page):
    path = folder / f"{BOOK.pages[page.resolve()].stem}-exercises.ipynb"
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook


def prose(sheet):
    return "\n".join(x.source for x in sheet.cells if x.cell_type != "code")


@each(LESSONS)
def test_it_has_every_exercise_and_hint_and_no_solution(page, sheet):
    chapter, text = "\n".join(sources(page, "markdown")), prose(sheet)
    count = chapter.count("{exercise}")
    numbers = re.findall(r"(?m)^### Exercise (?:\d+\.)?(\d+)", text)
    assert numbers == [str(k + 1) for k in range(count)]
    assert len(re.findall(r"(?m)^Hint [12]$", text)) == 2 * count
    code = [x.source for x in sheet.cells if x.cell_type == "code"]
    assert code[2:] == sources(page, "code", "exercise")
    assert "Solution to" not in text


@each(LESSONS)
def test_it_quotes_all_that_it_cites(page, sheet):
    text = prose(sheet)
    words = re.sub(r"(?s)\\begin.*?\\end|\$.*?\$|`.*?`", "", text)
    number = r"((?:\d+\.)?\d+)"
    cited = set(re.findall(rf"(?<![\w)])\({number}\)", words))
    assert cited <= set(re.findall(rf"\\tag\{{{number}\}}", text))
    theorems = set(re.findall(rf"Theorem {number}", words))
    assert theorems <= set(re.findall(rf"\*\*Theorem {number}", text))
    assert set(re.findall(r"\]\((?!http)([^)\s]*)\)", words)) <= {
        "#From-the-chapter"
    }


def test_a_passage_is_quoted_under_the_words_that_cite_it(folder):
    text = prose(nbformat.read(folder / "17-soft-margins-exercises.ipynb", 4))
    asked, _, quoted = text.partition("## From the chapter")
    assert "[the table of roles](#From-the-chapter)" in asked
    assert "**The table of roles**" in quoted
    assert "| multiplier | margin | role |" in quoted


def test_its_imports_are_enough_for_the_solutions(folder, tmp_path):
    for page in LESSONS:
        name = f"{BOOK.pages[page.resolve()].stem}-exercises.ipynb"
        text = answered((folder / name).read_text("utf8"), page)
        (tmp_path / name).write_text(text, "utf8")
    undefined_names = ["check", "--isolated", "--select", "F821", tmp_path]
    ruff = subprocess.run([sys.executable, "-m", "ruff", *undefined_names])
    assert ruff.returncode == 0
