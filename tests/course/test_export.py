"""`primer notebooks` writes notebooks that read well, and harms no file."""

import json
import re
import subprocess
import sys

import nbformat
import pytest

from primer_lib.course._commands import main
from primer_lib.course._export import Contents, to_notebook

BOOK = Contents.installed()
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


def write_book(root, chapter):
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
    return contents.pages[(root / "lines.md").resolve()], contents


def prose(text):
    cells = nbformat.reads(text, as_version=4).cells
    return "\n".join(c.source for c in cells if c.cell_type == "markdown")


def test_references_become_numbers_and_links_lead_to_notebooks(tmp_path):
    text = prose(to_notebook(*write_book(tmp_path, CHAPTER)))
    assert text.startswith("# 1. Lines")
    assert "**Theorem 1.1 (Slope)**" in text
    assert "\\begin{equation*}\na = b\n\\tag{1.1}\n\\end{equation*}" in text
    assert (
        "By Theorem 1.1 and (1.1); see [the start](00-welcome.ipynb) and\n"
        "the API."
    ) in text
    assert "[below](#The-last-word)" in text


def test_a_folded_box_is_a_folded_cell_and_the_text_around_it_is_not(tmp_path):
    text = to_notebook(*write_book(tmp_path, CHAPTER))
    before, solution, after = nbformat.reads(text, as_version=4).cells
    assert solution.source.startswith("Solution to Exercise 1.1\n\nBecause.")
    assert solution.source.endswith("```python\nswap()\n```")
    assert solution.metadata == {"jupyter": {"source_hidden": True}}
    assert before.metadata == after.metadata == {}
    assert after.source == "## The last word"


def test_a_box_that_cannot_be_converted_is_refused(tmp_path):
    book = write_book(tmp_path, "# Lines\n\n```{margin}\nAside\n```\n")
    with pytest.raises(ValueError, match=r"lines\.md has a \{margin\}"):
        to_notebook(*book)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    full, handout = (tmp_path_factory.mktemp(n) for n in ("full", "handout"))
    main(["notebooks", str(full)])
    main(["notebooks", str(handout), "--no-solutions"])
    return full, handout


def each_page(test):
    names = [page.notebook_name for page in BOOK.pages.values()]
    return pytest.mark.parametrize("name", names)(test)


@each_page
def test_no_myst_is_left_and_every_link_leads_somewhere(name, written):
    path = written[0] / name
    nbformat.validate(nbformat.read(path, as_version=4))
    text = prose(path.read_text("utf8"))
    myst = r"(?m)\{[\w:]+\}`[\w-]+`|[`:]{3}\{|\$\$|<details|^\(.*\)=$|^:\w*:? "
    assert re.findall(myst, text) == []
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


def test_a_folder_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(SystemExit, match=r"File exists.*notes"):
        main(["notebooks", str(tmp_path / "notes")])
