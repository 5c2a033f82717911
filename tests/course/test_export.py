"""`primer notebooks` writes notebooks that read well, and harms no file."""

import json
import os
import re
import subprocess
import sys

import nbformat
import pytest
from book_pages import PAGES
from own_page import write_own_page

from primer_lib.course._commands import main
from primer_lib.course._export import Contents, chapter_notebook

BOOK = Contents.installed()
MYST = r"(?m)\{[\w:]+\}`[\w-]+`|[`:]{3}\{|\$\$|<details|^\(.*\)=$|^:\w*:? "
CHAPTER = """# Lines

```{prf:theorem} Slope
:label: slope
$$
a = b
$$ (first)
```

By {prf:ref}`slope` and {eq}`first`; see [the start](index.md#top) and
[the API](api.md).

```{exercise} Prove it
:label: prove
Why? See [below](#end).
```

````{solution} prove
:class: dropdown
Because.

```python
swap()
```
````

(end)=
## The last word
"""


def exported(root, chapter):
    """Return the notebook of a chapter in a book of three pages."""
    pages = {"index": "# Hi", "lines": chapter, "api": "```{eval-rst}\n```"}
    for name, text in pages.items():
        (root / f"{name}.md").write_text(text, "utf8")
    parts = [
        {"numbered": 2, "chapters": [{"file": "lines"}]},
        {"chapters": [{"file": "api"}]},
    ]
    toc = root / "_toc.yml"
    toc.write_text(json.dumps({"root": "index", "parts": parts}))
    contents = Contents(root, toc)
    page = contents.pages[(root / "lines.md").resolve()]
    return chapter_notebook(page, contents, contents.pages.values())


def prose(text):
    cells = nbformat.reads(text, as_version=4).cells
    return "\n".join(c.source for c in cells if c.cell_type == "markdown")


def test_references_become_numbers_and_links_lead_to_notebooks(tmp_path):
    text = prose(exported(tmp_path, CHAPTER))
    assert text.startswith("# 1. Lines")
    assert "**Theorem 1.1 (Slope)**" in text
    assert "\\begin{equation*}\na = b\n\\tag{1.1}\n\\end{equation*}" in text
    assert (
        "By Theorem 1.1 and (1.1); see [the start](00-welcome.ipynb) and\n"
        "[the API](api.ipynb)."
    ) in text
    assert "[below](#The-last-word)" in text


def test_a_folded_box_is_a_folded_cell_and_the_text_around_it_is_not(tmp_path):
    text = exported(tmp_path, CHAPTER)
    before, solution, after = nbformat.reads(text, as_version=4).cells
    assert solution.source.startswith("Solution to Exercise 1.1\n\nBecause.")
    assert solution.source.endswith("```python\nswap()\n```")
    assert solution.metadata == {"jupyter": {"source_hidden": True}}
    assert before.metadata == after.metadata == {}
    assert after.source == "## The last word"


def test_ordinary_myst_becomes_plain_markdown(tmp_path):
    write_own_page(tmp_path)
    text = prose(exported(tmp_path, (tmp_path / "guest.md").read_text()))
    for expected in (
        "**Note**\n\nBring a *calculator*.<sup>why</sup>",
        "**Fig. 1.1** A plot of $x^2$.",
        "See Fig. 1.1, (1.1) and",
        "1 + 1 = 2\n\\tag{1.1}",
        "**Warning**\n\n- Mind the step.",
        "**Aside**\n\nIn the margin.",
        "More\n\nFolded away.",
        "**Table 1.1** Marks\n\n| grade | from |\n| --- | --- |\n| A | 70 |",
        "**Rate**\n\nHow far each step goes.",
        '```python\nprint("not run")\n```',
        "Late work loses a mark.",
    ):
        assert expected in text
    assert text.count('<img src="data:image/png;base64,iVBOR') == 2
    assert "remark" not in text
    assert re.findall(MYST, text) == []


def test_a_picture_that_is_missing_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"lines\.md shows a\.png, which is"):
        exported(tmp_path, "# Lines\n\n![A plot](a.png)\n")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    full, handout = (tmp_path_factory.mktemp(n) for n in ("full", "handout"))
    main(["notebooks", str(full)])
    main(["notebooks", str(handout), "--no-solutions"])
    return full, handout


def each_page(test):
    names = [x.notebook_name for x in BOOK.pages.values() if x.name in PAGES]
    return pytest.mark.parametrize("name", names)(test)


@each_page
def test_no_myst_is_left_and_every_link_leads_somewhere(name, written):
    path = written[0] / name
    nbformat.validate(nbformat.read(path, as_version=4))
    text = prose(path.read_text("utf8"))
    assert re.findall(MYST, text) == []
    local_link = r"\]\((?!https?:)([^)\s]+\.(?:md|ipynb)[^)]*)\)"
    for address in re.findall(local_link, text):
        assert (written[0] / address).is_file()
    headings = re.findall(r"(?m)^#+ (.*)", text)
    for anchor in re.findall(r"\]\(#([^)]+)\)", text):
        assert anchor in [heading.replace(" ", "-") for heading in headings]


@each_page
def test_the_handout_lacks_the_solutions_and_nothing_else(name, written):
    full, handout = (nbformat.read(f / name, as_version=4) for f in written)
    assert [cell.source for cell in handout.cells] == [
        cell.source
        for cell in full.cells
        if not cell.source.startswith("Solution to Exercise")
    ]
    assert "```python\ndef " not in prose(nbformat.writes(handout))


def test_no_cell_needs_a_name_from_one_that_was_left_out(written):
    undefined_names = ["check", "--isolated", "--select", "F821", *written]
    ruff = subprocess.run([sys.executable, "-m", "ruff", *undefined_names])
    assert ruff.returncode == 0


def test_a_readers_file_is_kept_and_named(tmp_path, capsys):
    mine = tmp_path / "01-linear-regression.ipynb"
    mine.write_text("my answers")
    main(["notebooks", str(tmp_path), "--no-solutions"])
    assert mine.read_text() == "my answers"
    assert len(list(tmp_path.iterdir())) == len(BOOK.pages)
    report = capsys.readouterr().out
    assert f"Kept {mine}" in report
    assert f"{len(BOOK.pages) - 1} written, 1 kept" in report
    assert "may hold solutions" in report


def test_a_write_that_is_cut_off_leaves_no_broken_notebook(tmp_path):
    # As on a full disk: the welcome page fits, and a chapter does not.
    limited = (
        "import resource, sys; from primer_lib.course._commands import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)); "
        "main(sys.argv[1:])"
    )
    command = [sys.executable, "-B", "-c", limited, "notebooks", tmp_path]
    cut_off = subprocess.run(command, capture_output=True, text=True)
    assert cut_off.returncode == 1
    assert "File too large" in cut_off.stderr
    assert "Traceback" not in cut_off.stderr
    assert 0 < len(list(tmp_path.iterdir())) < len(BOOK.pages)

    main(["notebooks", str(tmp_path)])
    assert len(list(tmp_path.iterdir())) == len(BOOK.pages)
    for path in tmp_path.iterdir():
        nbformat.validate(nbformat.read(path, as_version=4))


def test_a_subset_keeps_its_numbers_and_links_only_to_what_exists(tmp_path):
    alone, linked = tmp_path / "alone", tmp_path / "linked"
    main(["notebooks", str(alone), "--chapters", "1-3,7"])
    site = ["--site", "https://example.org/ml/"]
    main(["notebooks", str(linked), "--chapters", "1-3,7", *site])
    names = sorted(path.name for path in alone.iterdir())
    assert [name[:2] for name in names] == ["01", "02", "03", "07"]

    without, with_site = (
        prose((folder / "07-metrics.ipynb").read_text("utf8"))
        for folder in (alone, linked)
    )
    assert without.startswith("# 7. ")
    assert "\\tag{7.1}" in without
    for text in (without, with_site):
        assert "[Chapter 3](03-logistic-regression.ipynb)" in text
        assert set(re.findall(r"\]\(([^)]+\.ipynb)", text)) <= set(names)
    assert re.search(r"[^[]Chapter 8", without)
    page = "https://example.org/ml/book/generalisation/cross-validation.html"
    assert f"[Chapter 8]({page})" in with_site


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--chapters", "3-1"], "neither a chapter's number nor a rising"),
        (["--chapters", "1,"], "neither a chapter's number nor a rising"),
        (["--chapters", "0"], "There is no chapter 0"),
        (["--site", "example.org"], "not a site's address"),
        (["--site", 'https://a.org/"; import os'], "not a site's address"),
    ],
)
def test_a_bad_option_writes_nothing(options, message, tmp_path, capsys):
    with pytest.raises(SystemExit) as refusal:
        main(["notebooks", str(tmp_path / "out"), *options])
    assert message in f"{refusal.value} {capsys.readouterr().err}"
    assert not (tmp_path / "out").exists()


def test_a_folder_whose_name_the_console_cannot_print(tmp_path):
    program = "from primer_lib.course._commands import main; main()"
    arguments = ["notebooks", tmp_path / "курс", "--chapters", "1"]
    for expected in (b"1 written, 0 kept", b"0 written, 1 kept"):
        done = subprocess.run(
            [sys.executable, "-c", program, *arguments],
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        assert expected in done.stdout


def test_a_folder_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(SystemExit, match=r"File exists.*notes"):
        main(["notebooks", str(tmp_path / "notes")])
