"""The week in docs/instructors.md works as written, from an installed wheel."""

import re
import shlex
import shutil

import pytest
from book_pages import ROOT
from chapters import BOOK
from environment import Environment
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader
from submissions import answered, hand_in, rows_of

GUIDE = (ROOT / "docs/instructors.md").read_text("utf8")
WEEK = GUIDE.partition("## One week")[2].partition("\n## ")[0]
CHAPTER = BOOK / "first-models/linear-regression.md"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs `chromium`")
def test_one_week(published, tmp_path):
    blocks = re.findall(r"```\w+\n\s*(.*?)\n\s*```", WEEK, re.DOTALL)
    install, (deck,), sheet, marks, pdf = (
        shlex.split(block.replace("https://example.org/ml", published))
        for block in blocks
    )
    lecturer = Environment(tmp_path)
    lecturer.run(*install)
    assert "numpy" in lecturer.packages()
    assert not {"torch", "jupyterlab"} & lecturer.packages().keys()

    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        tab = playwright.chromium.launch(executable_path=program).new_page()
        tab.goto(deck)
        expect(tab.locator(".present h1")).to_contain_text("Linear regression")

    lecturer.run(*sheet)
    (written,) = (tmp_path / "week-1").iterdir()
    blank = written.read_text("utf8")
    assert f"{published}/_package/" in blank
    assert "Solution to" not in blank

    work = {"right.ipynb": answered(blank, CHAPTER), "blank.ipynb": blank}
    hand_in(tmp_path / "handed-in", work)
    lecturer.run(*marks)
    rows = rows_of(tmp_path / "week-1/marks.csv")
    assert [rows[name]["fit_line"] for name in work] == ["1", "0"]
    assert int(rows["right.ipynb"]["total"]) == blank.count('check(\\"')
    assert rows["blank.ipynb"]["total"] == "0"
    assert len(list((tmp_path / "week-1/marks-feedback").iterdir())) == 2

    lecturer.run(*pdf)
    pages = PdfReader(tmp_path / "week-1/01-linear-regression.pdf").pages
    assert "Linear regression" in pages[0].extract_text()
    assert "Solution to" in "".join(x.extract_text() for x in pages[-3:])
